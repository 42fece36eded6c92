"""Past each stated limit the answer is a refusal, which costs little. Bad files end nothing but their own load."""

import bz2
import io
import lzma
import random
import resource
import subprocess
import zipfile

import psutil
import pytest
from arro3.core import Array, DataType, Table
from arro3.io import write_parquet

from tenderlens import sources
from tenderlens.errors import SourceError
from tests.faults.furniture import bearer
from tests.faults.processes import spawned
from tests.harness import COMMAND, Site, environment, eventually, serving

MB = 2**20
pytestmark = pytest.mark.embedded


def peak_bytes(process):
    with open(f"/proc/{process.pid}/status") as status:  # noqa: PTH123
        return next(int(line.split()[1]) * 1_024 for line in status if line.startswith("VmHWM"))


@pytest.mark.skipif(not psutil.LINUX, reason="It reads a process's peak memory from /proc.")
def test_a_server_refuses_what_is_too_large_at_little_cost(site):
    key = bearer(site.add("Lift repairs").lens.create_key("write"))
    draft, deep = "/api/v1/drafts/similar", '{"title": "x", "a": ' + "[" * 500_000
    with serving(site.settings, "--workers", 1) as client:
        (worker,) = spawned(psutil.Process(client.process.pid))
        client.get("/").raise_for_status()
        memory, seconds = peak_bytes(worker), sum(worker.cpu_times()[:2])

        def post(path, **sent):
            """A server that refuses a body unread closes the connection, which now and then overtakes its answer."""
            return eventually(lambda: client.post(path, **sent), 10)

        for status, named, answer in [
            (413, "1048576 bytes", post(draft, json={"title": "x" * MB})),
            (413, "1048576 bytes", post(draft, content=[b" " * 2**16] * 20)),  # of no stated length
            (413, "33554432 bytes", post("/api/v1/tenders", content=bytes(33 * MB), headers=key)),
            (401, "key", post("/api/v1/tenders", content=bytes(MB))),
            (413, "", post("/sign-in", data={"key": "x" * MB})),
            (400, "10000", client.post("/api/v1/tenders", json=[{"title": "x"}] * 10_001, headers=key)),
            (400, "nested", client.post(draft, content=deep)),
            (400, "`q`", client.get("/api/v1/search", params={"q": "lift " * 201})),
            (400, "`buyer`", client.get("/api/v1/search", params={"buyer": ["a"] * 5_000})),
            (400, "`limit`", client.get("/api/v1/search", params={"limit": 101})),
        ]:
            assert (answer.status_code, named in answer.text) == (status, True), answer.text
        assert peak_bytes(worker) - memory < 30 * MB
        assert sum(worker.cpu_times()[:2]) - seconds < 2  # of the processor, whatever else the machine is doing
        assert client.post(draft, content=iter([b'{"title":', b'"Lift"}'])).json()["results"]


def test_anonymous_writes_are_limited_whatever_address_they_claim(plain_settings):
    def statuses(site, claims):
        sent = ({"X-Forwarded-For": claim} for claim in claims)
        answers = [site.client.post("/api/v1/profiles", json={"keywords": ["roof"]}, headers=one) for one in sent]
        assert all(int(answer.headers["Retry-After"]) > 0 for answer in answers if answer.status_code == 429)
        return [answer.status_code for answer in answers]

    direct, proxied = (Site(plain_settings(profiles_an_hour=2, proxies=proxies)) for proxies in (0, 1))
    assert statuses(direct, ["192.0.2.1", "192.0.2.2", "192.0.2.3"]) == [201, 201, 429]
    forged = [f"192.0.2.{number}, 198.51.100.1" for number in range(3)]
    assert statuses(proxied, [*forged, "198.51.100.2"]) == [201, 201, 429, 201]


def zipped(content):
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        archive.writestr("tenders.csv.bz2", content)
    return packed.getvalue()


@pytest.mark.parametrize("kind", ["bz2", "xz", "zip"])
def test_a_file_that_unpacks_to_gigabytes_is_refused_under_a_cap(plain_settings, tmp_path, kind):
    compress = lzma.compress if kind == "xz" else bz2.compress
    content = compress(b"title\n") + compress(b"a" * 8 * MB) * (100 if kind == "xz" else 2_000)
    (path := tmp_path / f"tenders.{kind}").write_bytes(zipped(content) if kind == "zip" else content)

    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (1_024 * MB,) * 2)
        resource.setrlimit(resource.RLIMIT_CPU, (20, 20))

    variables = environment(plain_settings()) | {"OPENBLAS_NUM_THREADS": "1"}
    done = subprocess.run([COMMAND, "load", path], env=variables, preexec_fn=cap, capture_output=True, text=True)
    assert (done.returncode, "unpacks to over 1,000 times" in done.stderr) == (1, True), done.stderr


def test_a_parquet_file_that_is_damaged_inside_is_refused_or_read(tmp_path, full):
    chance, refused = random.Random(0), set()
    titles = Array([f"Supply of batch {number}" for number in range(50)], DataType.string())
    write_parquet(Table.from_pydict({"title": titles}), packed := io.BytesIO())
    sound = packed.getvalue()
    fatal = sound.index(b"\x1c\x18\x0cARROW:schema")  # a list's length; arro3 aborts when it cannot allocate that much
    for place in (fatal, *chance.sample(range(5, len(sound) - 16), 300 if full else 8)):
        content = sound[:place] + b"\xfc\xff\xff\xff\xff\x07" + sound[place + 6 :]
        (path := tmp_path / "tenders.parquet").write_bytes(content)
        try:
            list(sources.read(str(path), sources.ReadOptions()))
        except SourceError as error:
            assert str(path) in str(error)
            refused.add(place)
    assert fatal in refused
