"""URLs and publishers, against a local server. No test calls a real service."""

import gzip
import json
import time
from datetime import datetime, timedelta
from email.utils import formatdate
from itertools import pairwise

import pytest
from msgspec.structs import replace

from tenderlens import sources
from tenderlens.errors import SourceError
from tenderlens.sources import locations
from tenderlens.sources.publisher import publishers
from tenderlens.tender import Checkpoint, Release
from tests.sources.replay import Reply, page
from tests.sources.stores import FIXTURES, SHARED, needs_shared

TABLE = (FIXTURES / "tenders.csv").read_bytes()
OPEN_LIST = (FIXTURES / "canadabuys.csv").read_bytes()
NOW = datetime.fromisoformat("2031-07-01T12:00:00Z")


def from_publisher(replay, name, hours=1, **options):
    options = {"since": NOW - timedelta(hours=hours), "until": NOW, "mirrors": {name: f"{replay.url}/api"}} | options
    return list(sources.read(name, sources.ReadOptions(**options)))


def trail(records):
    return [
        one.ocid if isinstance(one, Release) else one.position for one in records if type(one) in (Release, Checkpoint)
    ]


@pytest.mark.parametrize(
    "reply",
    [
        Reply(TABLE),
        Reply(gzip.compress(TABLE)),
        Reply(gzip.compress(gzip.compress(TABLE)), headers=[("Content-Encoding", "gzip")]),
    ],
    ids=["plain", "gzipped", "gzipped twice"],
)
def test_a_url_is_read_like_a_file(kept, replay, reply):
    replay.replies = [Reply(status=302, headers=[("Location", "/moved")]), Reply(status=503), reply]
    assert kept.load(f"{replay.url}/latest").added == 3


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        (Reply(b""), "empty"),
        (Reply(OPEN_LIST.splitlines()[0]), "without any tenders"),
        (Reply(OPEN_LIST[:-90], headers=[("Content-Length", len(OPEN_LIST))]), "cut short"),
        (Reply(OPEN_LIST[:-90], headers=[("Content-Length", None)]), "cut short"),
        (Reply(gzip.compress(OPEN_LIST)[:-4], headers=[("Content-Length", None)]), "cut short"),
        (Reply(b"<html><body>Down for maintenance"), "web page"),
        (Reply(b'{"error": "busy"}'), "no column"),
        (Reply(status=404), "answered 404"),
        (Reply(status=500), "answered 500"),
        (Reply(status=429, headers=[("Retry-After", 86400)]), "asking for 86400 s"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_faulty_reply_is_a_failure_and_closes_nothing(kept, replay, reply, message):
    replay.replies = [Reply(OPEN_LIST), reply]
    kept.load("canadabuys", mirrors={"canadabuys": replay.url})
    with pytest.raises(SourceError, match=message):
        kept.load("canadabuys", mirrors={"canadabuys": replay.url})
    assert [tender.status for tender in kept.tenders()] == ["open"] * 3


def test_a_notice_that_leaves_the_open_list_is_closed(kept, replay):
    replay.replies = [Reply(OPEN_LIST), Reply(OPEN_LIST[: OPEN_LIST.index(b"Foghorn")])]
    reports = [kept.load("canadabuys", mirrors={"canadabuys": replay.url}) for _ in range(3)]
    assert ([report.closed for report in reports], kept["cb-3"].status) == ([0, 1, 0], "closed")


def test_an_unchanged_list_is_not_downloaded_again(replay):
    replay.replies = [Reply((FIXTURES / "sam-gov.csv").read_bytes(), headers=[("ETag", '"v1"')]), Reply(status=304)]
    [position] = trail(from_publisher(replay, "sam-gov"))
    [remark] = from_publisher(replay, "sam-gov", position=position)
    assert (replay.headers[1]["If-None-Match"], remark.text) == ('"v1"', "not changed since the last load")


def test_pages_are_followed_with_a_checkpoint_after_each(replay):
    replay.replies = [page("a", next="HERE/api?cursor=1+2"), page(next="?cursor=3"), page("b", next="?cursor=3")]
    records = sources.read(f"{replay.url}/api", sources.ReadOptions())
    assert trail(records) == ["a", f"{replay.url}/api?cursor=1%2B2", f"{replay.url}/api?cursor=3", "b", ""]


def test_an_expired_cursor_starts_again(replay):
    replay.replies = [Reply(status=400), page("a")]
    assert trail(sources.read(f"{replay.url}/api", sources.ReadOptions(position=f"{replay.url}/api?old"))) == ["a", ""]
    assert replay.asked == ["/api?old", "/api"]


def test_an_api_with_no_releases_at_all_is_a_failure(kept, replay):
    replay.replies = [page()]
    with pytest.raises(SourceError, match="holds no tenders"):
        kept.load(replay.url)


def test_a_next_page_on_another_server_is_not_fetched(kept, replay):
    replay.replies = [page("a", next=f"http://localhost:{replay.server_port}/other")]
    with pytest.raises(SourceError, match="another server"):
        kept.load(replay.url)
    assert replay.asked == ["/"]


@pytest.mark.parametrize(
    ("name", "hours", "asked"),
    [
        (
            "find-a-tender",
            7,
            [
                "/api?updatedFrom=2031-07-01T06:00:00&updatedTo=2031-07-01T12:00:00&limit=100",
                "/api?updatedFrom=2031-07-01T12:00:00&updatedTo=2031-07-01T13:00:00&limit=100",
            ],
        ),
        ("contracts-finder", 7, ["/api?publishedFrom=2031-07-01T06:00:00&publishedTo=2031-07-01T13:00:00&limit=100"]),
        (
            "austender",
            8 * 24,
            ["/api/2031-06-23T12:00:00Z/2031-06-30T12:00:00Z", "/api/2031-06-30T12:00:00Z/2031-07-01T12:00:00Z"],
        ),
    ],
)
def test_publishers_are_asked_in_their_own_windows(replay, name, hours, asked):
    replay.replies = [page("a"), page()]
    records = from_publisher(replay, name, hours)
    assert (replay.asked, records[0].source, records[-1]) == (asked, name, Checkpoint(name, NOW.isoformat()))


def test_austenders_error_for_a_quiet_week_is_no_failure(replay):
    replay.replies = [
        Reply(b'{"errorCode": 100, "message": "No Records found for Date Range"}', 400),
        Reply(b"Bad", 400),
    ]
    assert trail(from_publisher(replay, "austender")) == [NOW.isoformat()]
    with pytest.raises(SourceError, match="400"):
        from_publisher(replay, "austender")


@pytest.mark.parametrize("as_date", [False, True])
def test_retry_after_is_honoured(replay, as_date):
    asked = formatdate(time.time() + 2, usegmt=True) if as_date else "1"
    replay.replies = [Reply(status=429, headers=[("Retry-After", asked)]), page("a")]
    assert "a" in trail(from_publisher(replay, "find-a-tender"))
    assert replay.times[1] - replay.times[0] > 0.5


def test_contracts_finders_403_means_wait(replay, monkeypatch):
    monkeypatch.setitem(publishers(), "contracts-finder", replace(publishers()["contracts-finder"], forbidden_wait=0.1))
    replay.replies = [Reply(status=403), page("a")]
    assert "a" in trail(from_publisher(replay, "contracts-finder"))
    assert replay.times[1] - replay.times[0] >= 0.1


def test_requests_keep_to_the_publishers_rate(replay, monkeypatch):
    monkeypatch.setitem(publishers(), "find-a-tender", replace(publishers()["find-a-tender"], rate=(2, 0.2)))
    replay.replies = [page("a")]
    from_publisher(replay, "find-a-tender", hours=30)
    assert [later - earlier >= 0.2 for earlier, later in pairwise(replay.times[::2])] == [True, True]


def test_secrets_stay_out_of_messages(kept, replay):
    replay.replies = [Reply(status=401)]
    with pytest.raises(SourceError) as failure:
        kept.load(f"http://me:hunter2@127.0.0.1:{replay.server_port}/?api_key=hunter2&page=1")
    assert "hunter2" not in str(failure.value)
    assert locations.shown("postgresql://me:p@ss/w@db/x?sslmode=require") == "postgresql://me:***@db/x?sslmode=require"


@needs_shared
def test_replays_of_real_replies(kept, replay):
    lists = sorted(SHARED.glob("formats/canadabuys/open-tenders-202[56]-?[12]-*.csv"))
    replay.replies = [Reply(path.read_bytes()) for path in lists]
    for _ in lists:
        kept.load("canadabuys", mirrors={"canadabuys": replay.url})
    assert (len(kept.tenders()), sum(tender.status == "open" for tender in kept.tenders())) == (27, 8)

    package = json.loads((SHARED / "formats/contracts-finder/ocds-search-2025-01-23.json").read_bytes())
    package["links"]["next"] = "HERE/?" + package["links"]["next"].partition("?")[2]
    replay.replies = [Reply(json.dumps(package).encode()), page()]
    assert kept.put(*from_publisher(replay, "contracts-finder")).added == 94
    assert "+" not in replay.asked[-1]
