"""Versions of one purchase: which tenders belong together, and what they add up to."""

import re
from collections.abc import Iterable, Mapping
from hashlib import blake2b
from itertools import filterfalse
from typing import Any, Self

from msgspec import Struct, structs
from rapidfuzz import fuzz

from tenderlens import moments
from tenderlens.moments import ALWAYS, NEVER
from tenderlens.status import Timeline, timeline
from tenderlens.tender import Award, Complaint, Status, Tender

AWARD_LISTING = "award listing"
"""The `notice_type` of a tender that is known only from a table of awards."""
CHANGE_NOTICE = "change"
"""The `notice_type` of a notice that amends another, and so follows it even if their dates are the same."""

_WORD = re.compile(r"[^\W_]+")
_VERSION_MARK = re.compile(
    r"\b(?:amend(?:ment|ed)?|addend(?:um|a)|corrigendum|correction|revis(?:ion|ed)|updated?|cancell?(?:ed|ation)"
    r"|award(?:ed)?(?: notice)?|extension|extended|modifi(?:cation|ed|é)|rectificatif|enmienda|modificación)\b"
    r"(?:\W*(?:no\b)?\W*\d+)?"
)
_OWN_FIELDS = {"id", "status", "notice_type", "published", "amended"}
_WATCHED = (
    *("title", "description", "buyer", "deadline", "value", "currency", "status", "method"),
    *("regions", "categories", "lots", "documents"),
)
_INHERITED = [name for name in Tender.__struct_fields__ if name not in _OWN_FIELDS]
_BLANK: tuple[object, ...] = (None, "", (), {})
_SIMILAR_TITLE = 85
_RECENT_PROCUREMENTS = 200
"""How many of a reference's procurements a notice is compared with, so that a catch-all reference stays linear."""


class Stored(Struct, frozen=True):
    """A tender as the store holds it. Its `number` never changes and is what indexes know it by."""

    number: int
    tender: Tender
    awards: tuple[Award, ...] = ()
    complaints: tuple[Complaint, ...] = ()


class Change(Struct, frozen=True):
    """A description's text is not repeated, and of lots and documents only their number, if that changed."""

    field: str
    before: Any = None
    after: Any = None


class Version(Struct, frozen=True):
    """A tender in the light of its procurement."""

    number: int
    tender: Tender
    """The state of the procurement as of this notice: what it leaves blank, earlier versions fill in."""
    timeline: Timeline
    superseded_at: int
    procurement: "Procurement"


class Procurement(Struct, frozen=True):
    notices: list[Stored]
    """Oldest first."""

    @property
    def number(self) -> int:
        return self.notices[0].number

    @property
    def awards(self) -> list[Award]:
        """Every version's awards, without those that a later version only repeats."""
        found: list[Award] = []
        for notice in self.notices:
            known = {_substance(award) for award in found}
            found += [award for award in notice.awards if _substance(award) not in known]
        return found

    @property
    def complaints(self) -> list[Complaint]:
        return [complaint for notice in self.notices for complaint in notice.complaints]

    def states(self, earlier: Mapping[int, list[Tender]]) -> list[Tender]:
        """What the procurement said after each notice, and in each of a notice's `earlier` states, by its number."""
        found: list[Tender] = []
        for notice in self.notices:
            inherited = found[-1] if found else None
            for state in (*earlier.get(notice.number, ()), notice.tender):
                state = structs.replace(state, id=notice.tender.id)
                found.append(_amended(inherited, state) if inherited else state)
        return found

    def versions(self) -> list[Version]:
        awarded: list[tuple[int, Status]] = [(_instant(award.date), "awarded") for award in self.awards]
        announced = [
            (place, (_instant(notice.tender.published), status))
            for place, notice in enumerate(self.notices)
            if (status := notice.tender.status) in ("awarded", "cancelled")
        ]
        ends = [*(_instant(notice.tender.published) for notice in self.notices[1:]), NEVER]
        versions: list[Version] = []
        for place, (notice, superseded_at) in enumerate(zip(self.notices, ends, strict=True)):
            state = _amended(versions[-1].tender, notice.tender) if versions else notice.tender
            decisions = awarded + [decision for at, decision in announced if at > place]
            versions.append(Version(notice.number, state, timeline(state, decisions), superseded_at, self))
        return versions


def prefixed_id(id: str, source: str) -> str:
    """The id of a tender whose own is already in use by another source."""
    return f"{source or 'local'}:{id}"


def published_id(id: str, source: str) -> str:
    return id.removeprefix(prefixed_id("", source))


def link(tender: Tender) -> str | None:
    """A key that all versions of a procurement share. A reference without a digit (`N/A`, `TBC`) links nothing."""
    reference = "".join(_WORD.findall(tender.reference.casefold()))
    if tender.procurement:
        parts = [tender.source, tender.procurement]
    elif tender.buyer and any(map(str.isdigit, reference)):
        parts = [tender.source, " ".join(tender.buyer.casefold().split()), reference]
    else:
        return None
    return blake2b("\0".join(parts).encode(), digest_size=12).hexdigest()


def procurements(linked: Iterable[Stored]) -> list[Procurement]:
    """Sort tenders that share a `link` into purchases. Buyers reuse references, so the titles must agree too."""
    found: list[tuple[_Title, Procurement]] = []
    for notice in sorted(linked, key=_place):
        tender, title = notice.tender, _Title.of(notice.tender)
        for first, procurement in found[: -_RECENT_PROCUREMENTS - 1 : -1]:
            if _same_link(procurement.notices[-1].tender, tender) if tender.procurement else first.goes_on_as(title):
                procurement.notices.append(notice)
                break
        else:
            found.append((title, Procurement([notice])))
    return [procurement for _, procurement in found]


def changes(before: Tender, after: Tender) -> list[Change]:
    """What a bidder would want to know of an amendment."""
    found = []
    for field in _WATCHED:
        old, new = (_compared(field, getattr(tender, field)) for tender in (before, after))
        if old == new or (field == "status" and new is None):  # which leaves it to the dates and awards
            continue
        if field == "deadline" and old and new and moments.end(old) == moments.end(new):
            continue
        if field in ("lots", "documents"):
            old, new = len(old), len(new)
        found.append(Change(field) if field == "description" or old == new else Change(field, old, new))
    return found


def _compared(field: str, value: Any) -> Any:
    """Publishers reorder their lists from one day to the next."""
    if field in ("regions", "categories"):
        return sorted(getattr(item, "code", item) for item in value)
    return set(value) if field in ("lots", "documents") else value


def revised(states: list[Tender], arrivals: list[Tender]) -> list[Tender]:
    """The states of one id, oldest first, after more have arrived. The last is the one that stands.

    An arrival takes over unless the publisher dates it before the one that stands, or it is a mere award listing.
    """
    states = list(states)
    if len(arrivals) > 1 and not all(arrival.amended for arrival in arrivals):
        # Nothing tells these rows apart as amendments, so they add no history.
        arrivals = [max(reversed(arrivals), key=lambda arrival: arrival.notice_type != AWARD_LISTING)]
    for arrival in arrivals:
        if states and states[-1].notice_type == AWARD_LISTING:
            states.pop()
        elif states and arrival.notice_type == AWARD_LISTING:
            continue
        place = len(states)
        while place and arrival.amended and _instant(states[place - 1].amended) > _instant(arrival.amended):
            place -= 1
        if place < len(states) and arrival in states:
            continue
        repeats = place and not changes(states[place - 1], arrival)
        states[place - bool(repeats) : place] = [arrival]
    return states


def _place(notice: Stored) -> tuple[int, bool, int]:
    return _instant(notice.tender.published), notice.tender.notice_type == CHANGE_NOTICE, notice.number


def _same_link(earlier: Tender, later: Tender) -> bool:
    """The publisher's link is trusted, unless neither the buyer nor the title agrees: ids do get copied."""
    pairs = ((earlier.buyer, later.buyer), (earlier.title, later.title))
    return any(
        not one or not other or fuzz.token_set_ratio(one.casefold(), other.casefold()) >= _SIMILAR_TITLE
        for one, other in pairs
    )


class _Title(Struct, frozen=True, gc=False):
    words: list[str]
    distinct: set[str]
    numbers: set[str]
    day: str

    @classmethod
    def of(cls, tender: Tender) -> Self:
        words = _WORD.findall(_VERSION_MARK.sub(" ", tender.title.casefold()))
        return cls(words, set(words), set(filterfalse(str.isalpha, words)), (tender.published or "")[:10])

    def goes_on_as(self, later: Self) -> bool:
        if self.words == later.words or not self.words or not later.words:
            return True
        if self.day and self.day == later.day:  # one notice for many works, each with a title of its own
            return False
        before, after = self.distinct, later.distinct
        if before <= after or after <= before:
            return min(len(before), len(after)) * 3 >= max(len(before), len(after))
        # Words were swapped. That is a correction if they are spelt alike, but "lot 1" is not "lot 2".
        if self.numbers != later.numbers:
            return False
        return fuzz.ratio(" ".join(sorted(before - after)), " ".join(sorted(after - before))) >= _SIMILAR_TITLE


def _amended(earlier: Tender, later: Tender) -> Tender:
    blanks = [name for name in _INHERITED if getattr(later, name) in _BLANK]
    return structs.replace(later, **{name: getattr(earlier, name) for name in blanks})


def _substance(award: Award) -> tuple[object, ...]:
    return award.supplier_id, award.supplier, award.date, award.value


def _instant(when: str | None) -> int:
    return moments.start(when) if when else ALWAYS
