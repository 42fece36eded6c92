import os
import shutil
import threading
from contextlib import contextmanager
from copy import copy

import pytest
from playwright.sync_api import expect, sync_playwright
from werkzeug.serving import make_server

from tenderlens.web.app import create_app
from tests.harness import Site

QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@pytest.fixture(scope="session")
def staffed(new_settings):
    """The example with a risk model and a sector. It is apart from `example`, since pages write to it."""
    site = Site(new_settings())
    with site.lens:
        site.lens.load("example")
        site.lens.risk.models.train()
        site.lens.sectors.add("Winter", "snow")
        yield site


@pytest.fixture
def visitor(staffed):
    """That installation, through a client with cookies of its own."""
    site = copy(staffed)
    site.client = staffed.client.application.test_client()
    return site


@pytest.fixture(scope="package")
def browser():
    path = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if not path:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not on the PATH.")
    expect.set_options(timeout=30_000)  # only so that a failure does not hang
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=QUIET)


@pytest.fixture(scope="session")
def hosting():
    @contextmanager
    def host(app):
        server = make_server("127.0.0.1", 0, app, threaded=True)
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield f"http://127.0.0.1:{server.port}"
        server.shutdown()

    return host


@pytest.fixture(scope="session")
def address(staffed, hosting):
    with hosting(create_app(staffed.lens)) as address:
        yield address


@pytest.fixture
def new_page(browser, address):
    """Opens a fresh browser's tab. An error in its console, or a request to another host, fails the test."""
    contexts, faults = [], []

    def open_page(**options):
        contexts.append(context := browser.new_context(**{"base_url": address} | options))
        context.on("console", lambda message: faults.append(message.text) if message.type == "error" else None)
        context.on("weberror", lambda error: faults.append(error.error))
        context.on("request", lambda sent: None if sent.url.startswith("http://127.0.0.1:") else faults.append(sent))
        page = context.new_page()
        page.faults = faults
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert not faults


@pytest.fixture
def page(new_page):
    return new_page()
