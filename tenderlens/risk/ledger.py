"""Every stored procurement as a case, kept current from the store's log."""

from collections.abc import Sequence
from threading import Lock

from msgspec import structs

from tenderlens import store
from tenderlens.procurement import AWARD_LISTING, Procurement, Stored
from tenderlens.risk.cases import Case, Cases, case_of
from tenderlens.store.risk import numbered
from tenderlens.tender import Tender


class Ledger:
    def __init__(self, database: store.Database) -> None:
        self._database, self._tenders = database, store.Tenders(database)
        self._lock = Lock()
        self._read = "", 0
        self._by_number: dict[int, Case] = {}
        self._cases = Cases([])

    def cases(self) -> Cases:
        """The same object until something changes."""
        with self._lock:
            name, position = self._tenders.log()
            if (name, position) != self._read:
                if name != self._read[0] or position < self._read[1]:  # a backup has been restored
                    self._read, self._by_number = (name, 0), {}
                with self._tenders.changes(self._read[1]) as changes:
                    for number in changes.numbers:
                        self._by_number.pop(number, None)
                    for batch in changes.batches():
                        self._by_number.update(
                            (one.number, case) for one, case in zip(batch, self.of(batch), strict=True)
                        )
                    self._read = name, changes.position
                self._cases = Cases(sorted(self._by_number.values(), key=lambda case: (case.day, case.id)))
            return self._cases

    def of(self, procurements: list[Procurement]) -> list[Case]:
        return [case_of(one, first) for one, first in zip(procurements, self._first(procurements), strict=True)]

    def notices(self, cases: Sequence[Case]) -> list[Tender]:
        """Each case's notice as first published; a blank one if it has been deleted since."""
        present = numbered(self._database, [case.number for case in cases])
        stored = [Stored(case.number, present.get(case.number) or Tender(id=case.id)) for case in cases]
        return self._first([Procurement([notice]) for notice in stored])

    def _first(self, procurements: list[Procurement]) -> list[Tender]:
        """An amendment may be the answer to a complaint, so it must not pass for what was known at first."""
        earlier = store.earlier_states(self._database, procurements)
        found = []
        for procurement in procurements:
            present = procurement.notices[0].tender
            states = (state for state in earlier.get(procurement.number, ()) if state.notice_type != AWARD_LISTING)
            first = next((state for state in states if state.published), None)
            found.append(structs.replace(first, id=present.id) if first else present)
        return found
