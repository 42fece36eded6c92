from itertools import permutations

from msgspec.structs import replace

from tenderlens.procurement import Change, changes
from tenderlens.store.history import earlier_states
from tenderlens.tender import Award, Tender

NOTICE = Tender(
    id="N",
    reference="KT-2031-0417",
    buyer="Kestrel",
    title="Library roof repairs",
    description="Slates.",
    published="2031-03-01",
    deadline="2031-04-01",
)


def histories(kept):
    return earlier_states(kept.database, list(kept.reads.procurements()))


def test_amendments_with_their_own_ids_are_one_procurement_in_any_order(kept):
    extended = replace(
        NOTICE, id="A1", title="Amendment 1: Library roof repairs", published="2031-03-10", deadline="2031-04-15"
    )
    priced = replace(NOTICE, id="A2", description="", published="2031-03-20", deadline=None, value=9.0)
    for tender in (priced, NOTICE, extended):
        kept.put(tender)
    [procurement] = kept.reads.procurements()
    first, second, third = (version.tender for version in procurement.versions())
    assert (third.id, third.deadline, third.description) == ("A2", "2031-04-15", "Slates.")
    assert Change("deadline", "2031-04-01", "2031-04-15") in changes(first, second)


def test_unrelated_tenders_under_one_reference_stay_apart(kept):
    kept.put(NOTICE, replace(NOTICE, id="2", title="School meals"))
    kept.put(replace(NOTICE, id="3", reference="N/A"), replace(NOTICE, id="4", reference="N/A"))
    assert len(list(kept.reads.procurements())) == 4


def test_an_award_notice_adds_the_award_and_logs_every_version(kept):
    kept.put(NOTICE)
    _, position = kept.reads.log()
    result = Tender(
        id="R", reference=NOTICE.reference, buyer="Kestrel", title="Award: Library roof repairs", published="2031-05-01"
    )
    kept.put(result, Award(tender_id="R", supplier="Slate Ltd"))
    latest = kept.reads.version("R")
    assert (latest.tender.description, len(kept.reads.version("N").procurement.awards)) == ("Slates.", 1)
    with kept.reads.changes(position) as changed:
        assert changed.numbers == [1, 2]


def test_an_update_keeps_what_it_changed(kept):
    kept.put(NOTICE)
    kept.put(replace(NOTICE, extra={"views": 4}))
    assert histories(kept) == {}
    kept.put(replace(NOTICE, deadline="2031-04-15"))
    assert [state.deadline for state in histories(kept)[1]] == ["2031-04-01"]


def test_dated_amendments_of_one_id_end_the_same_in_any_order(kept):
    states = [replace(NOTICE, amended=f"2031-03-0{n}", deadline=f"2031-04-0{n}") for n in (1, 2, 3)]
    for number, order in enumerate(permutations(states), 1):
        arrivals = [replace(state, source=f"s{number}") for state in order]
        for some in (arrivals[:1], arrivals[1:], arrivals):
            kept.put(*some)
        assert kept.tenders()[-1].deadline == "2031-04-03"
        assert [state.deadline for state in histories(kept)[number]] == ["2031-04-01", "2031-04-02"]


def test_the_same_instant_in_another_zone_is_no_change():
    one, other = (replace(NOTICE, deadline=when) for when in ("2031-04-01T12:00:00+01:00", "2031-04-01T11:00:00+00:00"))
    assert changes(one, other) == []


def test_a_reordered_list_is_no_change():
    one, other, more = (replace(NOTICE, regions=tuple(regions)) for regions in ("AB", "BA", "CAB"))
    assert (changes(one, other), changes(one, more)) == ([], [Change("regions", ["A", "B"], ["A", "B", "C"])])
