import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec import structs

from tenderlens import moments
from tenderlens.procurement import Procurement, Stored
from tenderlens.risk.cases import Cases, case_of
from tenderlens.risk.history import History
from tenderlens.risk.ledger import Ledger
from tenderlens.risk.requests import GROUPS
from tenderlens.risk.tally import NEVER, Tally
from tenderlens.risk.yardsticks import Yardsticks
from tenderlens.tender import Award, Category, Complaint, Tender
from tests.risk.histories import keep, on

DAYS = st.integers(0, 900)
WAITS = st.integers(0, 60)


@st.composite
def stored(draw):
    day = draw(DAYS)
    tender = Tender(
        id="",
        title=draw(st.sampled_from(["Lift maintenance", "Road salt", "Roof repairs"])),
        buyer=draw(st.sampled_from(["A", "B", "Town of C", ""])),
        method=draw(st.sampled_from(["open", "direct"])),
        categories=(Category(draw(st.sampled_from(["50750000", "34927100"])), "CPV"),),
        value=draw(st.none() | st.floats(1, 1e9)),
        currency="GBP",
        published=on(day),
        deadline=on(day + draw(WAITS)),
        bids=draw(st.none() | st.integers(1, 3)),
        items=draw(st.integers(1, 4)),
    )
    verdicts = st.sampled_from(["upheld", "rejected", "withdrawn", None])
    complaints = tuple(
        Complaint(tender_id="", filed=on(day + filed), verdict=verdict, decided=on(day + filed + decided))
        for filed, verdict, decided in draw(st.lists(st.tuples(WAITS, verdicts, WAITS), max_size=2))
    )
    wins = draw(st.lists(st.tuples(WAITS, st.sampled_from("XY")), max_size=2))
    return Stored(
        0, tender, tuple(Award(tender_id="", supplier=name, date=on(day + wait)) for wait, name in wins), complaints
    )


def as_known_before(day, notice):
    complaints = tuple(
        one if one.decided < day else structs.replace(one, verdict=None, decided=None)
        for one in notice.complaints
        if one.filed < day
    )
    tender = notice.tender if notice.tender.deadline < day else structs.replace(notice.tender, bids=None)
    return Stored(0, tender, tuple(award for award in notice.awards if award.date < day), complaints)


def cases_of(notices):
    return Cases(case_of(Procurement([notice]), notice.tender) for notice in notices)


def features(notices, asked):
    cases = cases_of(notices)
    history = History(cases, Yardsticks.of(cases, NEVER), "upheld_complaint")
    return {name: column[0] for name, column in history.features(cases_of([Stored(0, asked)]), GROUPS).items()}


@settings(max_examples=40)
@given(st.lists(stored(), min_size=8, max_size=25), st.integers(0, 7))
def test_later_events_never_change_an_earlier_tenders_features(trained, notices, place):
    _, model = trained.lens.risk.models.production()
    day = notices[place].tender.published
    then = [as_known_before(day, notice) for notice in notices if notice.tender.published < day]
    before, after = (
        model.describe(model.history(cases_of(known)), cases_of([asked]), [asked.tender]).columns
        for known, asked in ((then, as_known_before(day, notices[place])), (notices, notices[place]))
    )
    np.testing.assert_equal(before, after)


@given(st.lists(st.tuples(st.integers(0, 3), DAYS, st.integers(-9, 9)), min_size=1), DAYS, WAITS)
def test_a_tally_is_the_sum_over_the_window(events, day, window):
    tally = Tally.of(*np.array(events).T)
    expected = sum(amount for key, when, amount in events if key == 1 and day - window <= when < day)
    assert tally.before(np.array([1]), np.array([day]), window).item() == expected


def test_the_example_has_every_feature(trained):
    _, model = trained.lens.risk.models.production()
    assert {name.split(":")[0] for name in model.design.columns} == set(GROUPS) - {"identity"}
    assert all(model.design.identities.values())
    assert {
        "counts:buyer:withdrawn_complaints_lately",
        "counts:method:bidders",
        "counts:category:items",
        "network:suppliers:concentration",
        "network:cluster:buyers",
        "rates:risky_categories:used",
        "tender:buyer_type:municipality",
    } <= set(model.design.columns)


@pytest.mark.parametrize(
    ("day", "filed", "upheld"), [(5, 0, 0), (6, 2, 0), (20, 2, 0), (21, 2, 1), (35, 2, 1), (36, 2, 2)]
)
def test_an_outcome_counts_once_decided_which_is_30_days_on_unless_stated(day, filed, upheld):
    complaint = Complaint(tender_id="", filed=on(5), verdict="upheld")
    tender = Tender(id="", buyer="A", published=on(0))
    notices = [Stored(0, tender, (), (complaint, structs.replace(complaint, decided=on(20))))]
    found = features(notices, structs.replace(tender, published=on(day)))
    counts = np.expm1(
        [found[f"counts:buyer:{name}"] for name in ("complaints", "upheld_complaints", "tenders_with_complaint")]
    )
    assert counts.round().tolist() == [filed, upheld, min(filed, 1)]


def test_the_network_knows_concentration_repeat_winners_and_clusters():
    wins = ["AX", "AX", "AX", "AY", "BX", "BX", "CY", "CY"]
    notices = [
        Stored(0, Tender(id="", buyer=buyer, published=on(day)), (Award(tender_id="", supplier=won, date=on(day)),))
        for day, (buyer, won) in enumerate(wins)
    ]
    found = features(notices, Tender(id="", buyer="A", published=on(50)))
    assert found["network:suppliers:concentration"] == pytest.approx((3**2 + 1) / (4 + 5) ** 2)
    assert found["network:suppliers:repeat_winners"] == pytest.approx(2 / (4 + 5))
    assert np.expm1(found["network:cluster:buyers"]) == pytest.approx(2)


def test_values_are_compared_only_within_a_currency():
    amounts = [(10, "EUR"), (60_000, "EUR"), (70_000, "HUF"), (9e7, "HUF")]
    cases = cases_of(Stored(0, Tender(id="", value=value, currency=unit, published=on(0))) for value, unit in amounts)
    assert Yardsticks.of(cases, NEVER).sizes(cases)[1].tolist() == [0, 1, 0, 1]


def test_an_amendment_does_not_pass_for_what_was_first_published(site):
    first = Tender(id="1", title="Roof", value=10, published=on(0), deadline=on(10))
    keep(site, [first])
    ledger = Ledger(site.lens.database)
    assert ledger.cases().rows[0].days_open == 10
    keep(site, [structs.replace(first, title="Roof, after a protest", value=99, deadline=on(40), bids=1)])
    (case,) = ledger.cases().rows
    assert (case.value, case.days_open, case.bids, case.bids_day) == (10, 10, 1, moments.day(on(40)))
    assert ledger.notices([case])[0].title == "Roof"


def test_the_ledger_follows_complaints_and_deletions(site):
    ledger = Ledger(site.lens.database)
    keep(site, [Tender(id=id, title="Roof", published=on(0)) for id in "12"])
    assert len(ledger.cases()) == 2
    keep(site, [Complaint(tender_id="2", filed=on(3))])
    site.lens.delete("1")
    assert [(case.id, len(case.complaints)) for case in ledger.cases().rows] == [("2", 1)]


def test_a_column_with_the_documents_text_is_read(trained):
    _, model = trained.lens.risk.models.production()
    terms = model.wording.terms([Tender(id="", title="Lift", extra={"Document text": "roofs", "clerk": "salt"})])
    assert {model.wording.vocabulary.terms[term] for term in terms.slots[0] if term} == {"lift", "roof"}
