import re
from copy import copy

import pytest

from tenderlens.service import alerts
from tenderlens.store.allowances import Allowance
from tests.harness import Site
from tests.portal.reading import link, listed, read, send, text
from tests.vendors.helpers import offer, won
from tests.vendors.mailbox import Mailbox


def secret(site):
    return site.client.get_cookie("tenderlens_profile").value


def test_looking_makes_no_profile(visitor):
    for path in ("/feed", "/feed/profile", "/feed/saved", "/feed/following", "/feed/feed.csv", "/feed/profile.json"):
        assert visitor.client.get(path, follow_redirects=True).mimetype == "text/html"
    assert not visitor.client.get_cookie("tenderlens_profile")


def test_one_saved_tender_starts_a_feed(visitor):
    assert send(visitor, "/feed/feedback", tender="T-375", action="save", next="/tenders/T-375").status_code == 303
    assert read(visitor, "/tenders/T-375").xpath("//button[@aria-pressed='true']")
    assert "which you saved" in text(read(visitor, "/feed"))


def test_a_form_changes_only_its_own_fields(visitor):
    send(visitor, "/feed/profile", keywords="roof, gutter;\r\n", regions="Val-Brumeux, Est; North", value_min="")
    send(visitor, "/feed/profile", supplier="S-SLATE")
    profile = visitor.lens.profiles.get(secret(visitor))
    assert (profile.keywords, profile.regions) == (("roof", "gutter"), ("Val-Brumeux, Est", "North"))
    assert profile.supplier == "S-SLATE"


def test_a_refused_profile_keeps_what_was_typed(visitor):
    response = send(visitor, "/feed/profile", description="We mend roofs", value_min="5000")
    assert response.status_code == 400
    assert all(part in response.text for part in ("currency", "We mend roofs", 'value="5000"'))


def test_only_a_tender_opened_from_the_feed_counts(visitor):
    send(visitor, "/feed/profile", keywords="roof")
    read(visitor, "/tenders/T-355", headers={"Referer": "http://localhost/?q=roof"})
    read(visitor, "/tenders/T-375", headers={"Referer": "http://localhost/feed?ranker=blend"})
    assert [(one.tender, one.action) for one in visitor.lens.profiles.feedback(secret(visitor))] == [("T-375", "open")]


def test_the_feeds_pages_and_spreadsheet_repeat_nothing(visitor):
    send(visitor, "/feed/profile", regions="North; South; Midlands")
    first = read(visitor, "/feed", status=200)
    second = read(visitor, link(first, "Next"))
    assert listed(second) and set(listed(first)).isdisjoint(listed(second))
    rows = visitor.client.get(link(second, "CSV")).text.splitlines()[1:]
    assert [row.partition(",")[0] for row in rows][:20] == listed(first)


def test_a_search_is_followed_once_with_its_filters(visitor):
    (action,) = read(visitor, "/?q=roof&region=North&sort=-value").xpath(
        "//form[contains(@action, 'following')]/@action"
    )
    for _ in range(2):
        send(visitor, action, name="Roofs")
    page = read(visitor, "/feed/following")
    assert link(page, "Roofs") == "/?q=roof&region=North"
    (stop,) = page.xpath("//form[button/@name='delete']/@action")
    send(visitor, stop, delete="")
    assert not visitor.lens.alerts.searches(secret(visitor))


def test_the_code_opens_a_feed_on_another_device(visitor):
    send(visitor, "/feed/profile", keywords="roof")
    (code,) = read(visitor, "/feed/profile").xpath("//input[@name='secret']/@value")
    other = copy(visitor)
    other.client = visitor.client.application.test_client()
    assert send(other, "/feed/restore", secret="wrong").status_code == 404
    send(visitor, "/feed/leave")
    send(other, "/feed/restore", secret=code)
    assert listed(read(other, "/feed"))
    assert not listed(read(visitor, "/feed"))


@pytest.fixture
def mailing(new_settings):
    (mailbox := Mailbox()).start()
    site = Site(new_settings(smtp_url=f"smtp://127.0.0.1:{mailbox.port}", public_url="http://tenders.example"))
    with site.lens:
        yield site, mailbox
    mailbox.stop()


def test_a_digest_is_asked_for_on_the_page_and_confirmed_by_mail(mailing):
    site, mailbox = mailing
    send(site, "/feed/following?q=roof")
    page = read(site, "/feed/following")
    assert page.xpath("//input[@name='address']/@value")[0].startswith("http://tenders.example/api/")
    send(site, page.xpath("//form[.//input/@name='email']/@action")[0], email="vendor@example.org")
    assert "link that was mailed" in text(read(site, "/feed/following"))
    (letter,) = mailbox.take()
    site.client.post(re.search(r"/api/\S+", letter.get_content())[0])
    assert "is confirmed" in text(read(site, "/feed/following"))


def test_the_links_in_mail_lead_to_pages_that_keep_their_token(mailing):
    site, mailbox = mailing
    site.lens.alerts.save(site.lens.profiles.create({}).secret, {"name": "Buy my pills", "email": "vendor@example.org"})
    confirm = re.search(r"/api/\S+", mailbox.take()[0].get_content())[0]
    leave = confirm.replace("confirm", "unsubscribe")
    for path in (confirm, leave):
        headers = site.client.get(path).headers
        assert (headers["Referrer-Policy"], headers["Cache-Control"]) == ("no-referrer", "no-store")
        assert "pills" not in text(read(site, path))
    assert text(read(site, confirm, headers={"Accept-Language": "fr"}).find(".//form[@method]")) == "Confirmer"
    assert "are confirmed" in site.client.post(confirm).text
    assert "Buy my pills" in text(read(site, leave))
    assert "are unsubscribed" in site.client.post(leave).text
    assert "Este enlace" in text(read(site, leave, 404, lang="es"))


def test_following_counts_against_the_clients_address(site, monkeypatch):
    monkeypatch.setattr(alerts, "_SAVES", Allowance("saved searches an hour", 1, 3_600))
    assert send(site, "/feed/following?q=roof").status_code == 303
    refused = send(site, "/feed/following?q=lift")
    assert (refused.status_code, "Retry-After" in refused.headers) == (429, True)
    assert "too much at once" in refused.text


def test_a_profile_outlives_its_company(site):
    site.add(won("Roof repairs", "Slate Ltd"), won("Lift repairs", "Hoist Ltd"), offer("Roofing"))
    send(site, "/feed/profile", supplier="Slate Ltd")
    site.lens.delete("1")
    assert send(site, "/feed/profile", keywords="roof").status_code == 303
    assert listed(read(site, "/feed", status=200))
    assert read(site, "/feed/profile").xpath("//button[@name='supplier'][@value='']")
