import pytest
from hypothesis import given
from hypothesis import strategies as st

from tenderlens.portal.formats import Formats
from tenderlens.portal.treemap import Tile, tiles
from tests.portal.reading import link, read, send, sign_in, text


@pytest.mark.parametrize("scope", ["", "write"])
def test_risk_shows_to_no_one_without_the_review_scope(visitor, scope):
    if scope:
        sign_in(visitor, scope)
    for path in ("/review", "/review/model", "/review/verdicts", "/review/tenders/T-375"):
        assert read(visitor, path, 403).xpath("//input[@name='next']/@value") == [path]
    assert send(visitor, "/review/tenders/T-2", verdict="escalated").status_code == 403
    assert not visitor.lens.risk.verdicts(tender="T-2").total
    for path in ("/tenders/T-375", "/buyers?tender=T-375"):
        assert "risk" not in text(read(visitor, path)).lower()


def test_a_reviewer_sees_a_drafts_risk(visitor):
    sign_in(visitor, "review")
    assert "chance of an upheld complaint" in send(visitor, "/buyers", title="Roof repairs").text


def test_the_list_of_verdicts_names_each_tender_and_says_what_a_score_is(visitor):
    sign_in(visitor, "review")
    send(visitor, "/review/tenders/T-3", verdict="escalated", note="One brand is named.")
    page = read(visitor, "/review/verdicts")
    assert link(page, visitor.lens.tender("T-3").title) == "/review/tenders/T-3"
    assert "One brand is named." in text(page) and "no accusation" in text(page)


def test_a_reviewer_is_told_when_a_buyer_is_too_new_to_judge(visitor):
    sign_in(visitor, "review")
    assert "too little history" in send(visitor, "/buyers", title="Roof repairs", buyer="Newtown").text


def test_no_score_is_shown_as_impossible():
    assert [Formats("en_GB").chance(score) for score in (0.0002, 0.0314)] == ["<0.1%", "3.1%"]


def test_editing_needs_the_write_scope(visitor):
    topic = visitor.lens.topics.all().results[0]
    sign_in(visitor, "review")
    assert send(visitor, "/sectors", sector="Winter", delete="").status_code == 403
    assert send(visitor, f"/topics/{topic.id}", name="Mine").status_code == 403
    sign_in(visitor, "write")
    assert text(read(visitor, send(visitor, f"/topics/{topic.id}", name="Mine").location).find(".//h1")) == "Mine"
    send(visitor, f"/topics/{topic.id}", name="")
    assert visitor.lens.topics.get(topic.id).name == topic.name


def test_a_sector_is_made_used_and_deleted(visitor):
    sign_in(visitor, "write")
    page = read(visitor, send(visitor, "/sectors", sector="Lifts / hoists", add="lift").location)
    assert "Remove the filter Sector Lifts / hoists" in text(read(visitor, link(page, "See all results")))
    assert {text(one) for one in page.find_class("reasons")} == {"Shares: lift"}
    assert "Lifts / hoists · lift" in text(read(visitor, "/sectors", text="Servicing of lifts"))
    send(visitor, "/sectors", sector="Lifts / hoists", delete="")
    read(visitor, "/sectors/Lifts / hoists", 404)


@given(st.lists(st.floats(1, 1_000), min_size=1, max_size=40))
def test_tiles_share_out_the_map_by_area_without_overlap(areas):
    found = tiles(areas, Tile(0, 0, 1_000, 600))
    assert [one.width * one.height for one in found] == pytest.approx([600_000 * one / sum(areas) for one in areas])
    for place, (x, y, width, height) in enumerate(found):
        for other in found[:place]:
            across = min(x + width, other.x + other.width) - max(x, other.x)
            down = min(y + height, other.y + other.height) - max(y, other.y)
            assert min(across, down) < 1e-6
