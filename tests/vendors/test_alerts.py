import re
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, date, datetime
from unittest.mock import Mock

import feedparser
import icalendar
import pytest

from tenderlens import sources, store
from tenderlens.alerts.matching import FIRST_LOOK
from tenderlens.errors import UnavailableError
from tenderlens.service.post import LONGEST_DIGEST
from tests.harness import Site, run
from tests.vendors.helpers import OTHER_WORK, Clock, Visitor, offer
from tests.vendors.mailbox import Mailbox

SITE = "https://tenders.example"


@pytest.fixture
def mailbox():
    mailbox = Mailbox()
    mailbox.start()
    yield mailbox
    mailbox.stop()


@pytest.fixture
def site(new_settings, mailbox):
    site = Site(new_settings(smtp_url=f"smtp://127.0.0.1:{mailbox.port}", public_url=SITE, semantic_model="none"))
    site.lens.now = Clock("2031-05-01")
    with site.lens:
        yield site.add(*OTHER_WORK)


def link(message):
    return re.search(rf"{SITE}(/api/\S+)", message.get_content())[1]


def subscribe(site, mailbox, address="vendor@example.org", **search):
    saved = Visitor(site).follow(address, **search)
    [request] = mailbox.take()
    assert site.client.post(link(request)).status_code == 200
    return saved


def digests(site, mailbox):
    site.lens.alerts.run()
    return [message.get_content() for message in mailbox.take()]


def entries(site, saved):
    feed = feedparser.parse(site.client.get(saved["atom"]).data)
    assert not feed.bozo and feed.version == "atom10"
    return [entry.title for entry in feed.entries]


def test_a_match_is_told_once_and_a_new_deadline_as_a_change(site, mailbox):
    saved = subscribe(site, mailbox, q="roof")
    roof = offer("Roof repiars", id="R", buyer="Alderwick", reference="KT-1")
    site.add(roof)
    [digest] = digests(site, mailbox)
    assert "Roof repiars" in digest and f"{SITE}/tenders/R" in digest
    site.add(roof := roof | {"title": "Roof repairs"})
    assert digests(site, mailbox) == []
    site.lens.reindex()
    site.add(roof | {"id": "R0", "published": "2031-04-01"}, roof | {"id": "R2", "published": "2031-04-25"})
    assert digests(site, mailbox) == []
    site.add(roof | {"id": "R3", "published": "2031-04-28", "deadline": "2031-07-01"})
    [digest] = digests(site, mailbox)
    assert "Deadline changed: Roof repairs" in digest and "2031-07-01 (was 2031-06-12)" in digest
    site.add(roof | {"id": "R4", "published": "2031-04-29", "deadline": "2031-07-01"})
    assert digests(site, mailbox) == []
    assert entries(site, saved) == ["Deadline changed: Roof repairs", "Roof repiars"]


def test_new_means_new_to_the_subscriber_and_nothing_closed_is_sent(site, mailbox):
    subscribe(site, mailbox, q="roof", not_buyer="Brackenmoor", status="all")
    site.lens.now.set("2031-07-08")
    assert digests(site, mailbox) == []
    site.lens.now.set("2031-07-09")
    late = {"published": "2031-07-02", "deadline": "2031-08-01"}
    site.add(offer("Late roof", **late), offer("Closed roof"), offer("Other roof", buyer="Brackenmoor", **late))
    [digest] = digests(site, mailbox)
    assert "Late roof" in digest and "Closed" not in digest and "Other" not in digest
    assert digests(site, mailbox) == []


def test_nothing_is_sent_before_confirming_or_after_unsubscribing(site, mailbox):
    visitor = Visitor(site)
    saved = visitor.follow("vendor@example.org", name="=?utf-8?q?=0D=0AX:_y?=\r\nBcc: a@example.org é", q="roof")
    [request] = mailbox.take()
    assert "Bcc" not in request.as_string()
    site.add(offer("Roof one"), offer("Roof gone", deadline="2031-05-02"))
    assert "<form" in site.client.get(link(request)).text
    assert digests(site, mailbox) == []
    assert link(request).split("/")[-2] not in str(visitor.get("/export"))
    site.lens.now.set("2031-05-03")
    site.client.post(link(request))
    site.lens.alerts.run()
    [digest] = mailbox.take()
    assert "gone" not in digest.get_content()
    assert "Roof one" in digest.get_content() and not digest["Bcc"] and not digest["X"]
    assert f"<{SITE}{link(digest)}>" in dict(digest.raw_items())["List-Unsubscribe"]
    assert visitor.follow("vendor@example.org", q="vrblk")["confirmed"] and not mailbox.take()
    assert site.client.post(link(digest), data={"List-Unsubscribe": "One-Click"}).status_code == 200
    site.add(offer("Roof two"))
    assert digests(site, mailbox) == []
    assert site.client.post(link(request)).status_code == 404
    assert sorted(entries(site, saved)) == ["Roof gone", "Roof one", "Roof two"]


def test_a_failed_delivery_is_retried_and_holds_up_no_other(site, mailbox):
    for address in ("a@example.org", "b@example.org"):
        subscribe(site, mailbox, address, q="roof")
    mailbox.stop()
    site.add(offer("Roof one"))
    report = site.lens.alerts.run()
    assert (report.mailed, report.waiting) == (0, 2) and "mail server" in report.problems[0]
    failed = run(site.settings, "alerts", "run", check=False)
    assert failed.returncode and "Nothing is lost" in failed.stderr
    mailbox.start()
    mailbox.refusals["a@example.org"] = "451 Try later"
    site.lens.alerts.run()
    assert [message["To"] for message in mailbox.take()] == ["b@example.org"]
    mailbox.refusals["a@example.org"] = "552 Mailbox full"
    assert digests(site, mailbox) == []
    mailbox.refusals.clear()
    site.lens.now.set("2031-05-02")
    assert ["Roof one" in digest for digest in digests(site, mailbox)] == [True]
    assert digests(site, mailbox) == []


def test_a_digest_that_one_address_refused_goes_to_the_next(site, mailbox):
    saved = (visitor := Visitor(site)).follow("old@example.org", q="roof")
    site.client.post(link(*mailbox.take()))
    mailbox.refusals["old@example.org"] = "550 Gone away"
    site.add(offer("Roof one"))
    assert digests(site, mailbox) == []
    visitor.send("PATCH", f"/searches/{saved['id']}", email="new@example.org")
    site.client.post(link(*mailbox.take()))
    assert ["Roof one" in digest for digest in digests(site, mailbox)] == [True]


def test_a_followed_topic_waits_for_the_models(new_settings):
    site = Site(new_settings(semantic_model="none"))
    with site.lens:
        store.load(site.lens.database, sources.read("example", sources.ReadOptions()))
        site.lens.indexer.catch_up()
        saved = Visitor(site).follow(topic="1")
        site.lens.indexer.update()
        assert len(entries(site, saved)) == len(site.search(topic="1", status="open", fold=False, limit=100)) > 0


def test_a_search_is_saved_though_its_first_look_must_wait(site, mailbox, monkeypatch):
    site.add(offer("Roof one"))
    with monkeypatch.context() as busy:
        busy.setattr(store.searches, "record", Mock(side_effect=UnavailableError("A load holds the store.")))
        saved = subscribe(site, mailbox, q="roof")
    assert entries(site, saved) == ["Roof one"]


def test_runs_at_once_send_each_of_many_matches_once(site, mailbox):
    saved = subscribe(site, mailbox, q="roof")
    site.lens.alerts.run()
    site.add(*(offer(f"Roof {number}") for number in range(LONGEST_DIGEST + 20)))
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(lambda _: site.lens.alerts.run(), range(3)))
    sent = re.findall(r"Roof \d+", "".join(digests(site, mailbox)))
    assert len(sent) == len(set(sent)) == len(entries(site, saved)) == LONGEST_DIGEST + 20
    assert len(entries(site, Visitor(site).follow(q="roof"))) == FIRST_LOOK


def test_a_followed_feed_tells_only_close_matches(site):
    saved = Visitor(site, keywords=["cleaning"]).follow(kind="feed")
    assert entries(site, saved) == []
    site.add(offer("Window <b>cleaning</b> & \x0b more"), offer("Snow ploughs"))
    assert ["cleaning" in title for title in entries(site, saved)] == [True]


def test_requests_to_confirm_are_limited_and_wait_for_the_server(site, mailbox):
    mailbox.stop()
    visitor = Visitor(site)
    for number in range(5):
        visitor.follow(f"some.one+{number}@example.org")
    assert Visitor(site).send("POST", "/searches", email="SomeOne@example.org").status_code == 429
    mailbox.start()
    mailbox.refusals["some.one+0@example.org"] = "550 No such user"
    report = site.lens.alerts.run()
    assert (report.mailed, report.waiting, len(mailbox.take())) == (4, 0, 4)


@pytest.mark.parametrize(
    ("body", "named"),
    [
        ({"parameters": {"contry": "FR"}}, "contry"),
        ({"parameters": {"as_of": "2031-01-01"}}, "as_of"),
        ({"parameters": {"status": [1]}}, "status"),
        ({"parameters": {"buyer": [{"a": 1}]}}, "buyer"),
        ({"parameters": {"buyer": ["x" * 20_000]}}, "bytes"),
        ({"email": "a@example.org\n"}, "email"),
        ({"email": "a@example.org, b@example.org"}, "email"),
        ({"email": "a@example.org"}, "smtp_url"),
    ],
)
def test_a_bad_saved_search_is_refused_by_name(example, body, named):
    response = (visitor := Visitor(example)).send("POST", "/searches", **body)
    assert response.status_code == 400 and named in response.json["detail"]
    assert visitor.get("/searches") == []


def test_saved_deadlines_are_a_calendar_that_follows_amendments(site):
    roof = offer("Roofs; gutters,\r\nEND:VEVENT", id="R", buyer="Alderwick", reference="KT-1")
    site.add(roof, offer("Lifts", id="L", deadline="2031-06-12T18:00-07:00"), {"id": "N", "title": "No deadline"})
    visitor = Visitor(site)
    for id in "RLN":
        visitor.react(id, "save")

    def events():
        calendar = icalendar.Calendar.from_ical(site.client.get(visitor.profile["calendar"]).data)
        return {event["uid"]: event.start for event in calendar.events}

    before = events()
    assert set(before.values()) == {date(2031, 6, 12), datetime(2031, 6, 13, 1, tzinfo=UTC)}
    site.add(roof | {"id": "R2", "published": "2031-04-25", "deadline": "2031-07-01"})
    assert events().keys() == before.keys() and date(2031, 7, 1) in events().values()
    site.add(offer("Framework", id="F", deadline="9999-12-31T23:59:59-05:00"))
    visitor.react("F", "save")
    assert datetime(9999, 12, 31, 23, 59, 59, tzinfo=UTC) in events().values()
