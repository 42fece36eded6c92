import json

import msgspec
import pytest

from tenderlens import sources
from tenderlens.errors import InvalidInputError
from tests.sources.stores import FIXTURES


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ({"title": ""}, "needs a title or a description"),
        ({"value": "1,000"}, "value '1,000' is not an amount"),
        ({"value": float("inf")}, "not an amount"),
        ({"deadline": "03/04/2031"}, "deadline '03/04/2031' is not a date"),
        ({"lots": [{"deadline": "soon"}]}, "lots .* is not a date"),
        ({"status": "live"}, "one of open"),
        ({"bids": -1}, "not a count"),
        ({"buyer": {"name": "x"}}, "a single value"),
        ({"categories": [{"label": "x"}]}, "missing required field `code`"),
        ({"id": "x" * 501}, "longer than 500"),
        ({"awards": [{"date": "May"}]}, "not a date"),
    ],
)
def test_a_bad_field_is_named(body, message):
    with pytest.raises(InvalidInputError, match=message):
        sources.records_from({"title": "Roof"} | body)


def test_unknown_fields_are_kept_and_the_stated_status_wins():
    tender = sources.tender_from({"title": "Roof", "ward": 3, "status": "closed", "stated_status": None, "topics": [1]})
    assert (tender.extra, tender.status) == ({"ward": 3}, None)


def test_what_the_api_shows_loads_back_whole(kept):
    for name in ("ocds.json", "eforms-notice.xml", "canadabuys.csv", "sam-gov.json", "tenders.csv"):
        kept.load(FIXTURES / name)
    before = kept.notices()
    shown = [
        msgspec.to_builtins(notice.tender)
        | {"status": "closed", "stated_status": notice.tender.status, "awards": msgspec.to_builtins(notice.awards)}
        | {"category": notice.tender.categories[0].code if notice.tender.categories else None, "keywords": ["a"]}
        for notice in before.values()
    ]
    shown = json.loads(json.dumps(shown))
    for body, notice in zip(shown, before.values(), strict=True):
        assert sources.records_from(body) == [notice.tender, *notice.awards]
    report = kept.load_text(json.dumps(shown), "export.json")
    assert (report.unchanged, report.awards, kept.notices()) == (len(before), 2, before)
