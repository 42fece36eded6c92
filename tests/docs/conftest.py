import shutil
import threading
import tomllib
from contextlib import ExitStack
from importlib.resources import files

import pytest
from msgspec import structs

from tenderlens.service import Tenderlens
from tenderlens.settings import FILE, Settings
from tests.docs.desk import FIXTURES, Desk
from tests.harness import free_port, serving
from tests.sources.replay import Replay, Reply, page
from tests.vendors.mailbox import Mailbox


@pytest.fixture(scope="package")
def example_home(tmp_path_factory):
    """Without the transformer, which would take most of the time. The Python example has it."""
    (home := tmp_path_factory.mktemp("example")).joinpath(FILE).write_text('semantic_model = "none"')
    with Tenderlens(home) as lens:
        lens.load("example")
    return home


@pytest.fixture(scope="package")
def publishers():
    """A feed in CanadaBuys' layout, and one of OCDS."""
    with ExitStack() as stack:
        urls = []
        for reply in (Reply((FIXTURES / "canadabuys.csv").read_bytes()), page("ocds-1")):
            (server := stack.enter_context(Replay())).replies.append(reply)
            threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
            stack.callback(server.shutdown)
            urls.append(server.url)
        yield urls


@pytest.fixture(scope="package")
def mailbox():
    (mailbox := Mailbox()).start()
    yield mailbox
    mailbox.stop()


@pytest.fixture(scope="package")
def new_desk(example_home, publishers, mailbox, tmp_path_factory):
    """Each has a copy of the loaded example for its home."""
    canadabuys, ocds = publishers
    names = tomllib.loads((files("tenderlens.sources") / "publishers.toml").read_text("utf-8"))

    def make():
        folder = tmp_path_factory.mktemp("desk")
        settings = Settings.load(
            home=shutil.copytree(example_home, folder / "home"),
            port=free_port(),
            mirrors=dict.fromkeys(names, ocds) | {"canadabuys": canadabuys},
            smtp_url=f"smtp://127.0.0.1:{mailbox.port}",
        )
        stand_ins = {
            "https://example.org": ocds,
            "postgresql://me@db/buying": f"sqlite:///{folder}/buying.db",
            "/backups": folder,
            "/var/lib": folder,
            "/tmp": folder,
            "SET_FOLDER": files("tenderlens") / "example",
            " 100000": " 30",
            " 1000000": " 1000",
        }
        return Desk(folder, settings, stand_ins)

    return make


@pytest.fixture
def desk(new_desk):
    return new_desk()


@pytest.fixture(scope="package")
def served(new_desk):
    """A desk at which `tenderlens serve` is running."""
    desk = new_desk()
    with serving(structs.replace(desk.settings, workers=1)) as desk.client:
        address = desk.client.base_url.netloc.decode()
        desk.stand_ins |= {"localhost:8000": address, "127.0.0.1:8000": address}
        yield desk
