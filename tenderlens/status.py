"""A tender's status at any moment, without reloading or reindexing it."""

from msgspec import Struct

from tenderlens import moments
from tenderlens.moments import ALWAYS, DAY, NEVER
from tenderlens.tender import Status, Tender

OPEN_WITHOUT_DEADLINE = 90 * DAY


class Timeline(Struct, frozen=True, array_like=True, gc=False):
    """Open until `lapses_at` has passed and `lapse` from then on; but `outcome` from `decided_at`, whatever else."""

    lapses_at: int
    lapse: Status
    decided_at: int = NEVER
    outcome: Status = "awarded"

    def status(self, now: int) -> Status:
        if now >= self.decided_at:
            return self.outcome
        return "open" if now <= self.lapses_at else self.lapse


def timeline(tender: Tender, decisions: list[tuple[int, Status]]) -> Timeline:
    """`decisions` are the awards and cancellations known from outside the notice, each with its instant."""
    if tender.status in ("cancelled", "awarded"):
        decisions = [(ALWAYS, tender.status)]
    decision = min(decisions, default=(NEVER, "awarded"))
    if tender.status == "closed":
        return Timeline(ALWAYS, "closed", *decision)
    if tender.deadline:
        return Timeline(moments.end(tender.deadline), "closed", *decision)
    if tender.status == "open" or not tender.published:
        return Timeline(NEVER, "unknown", *decision)
    return Timeline(moments.start(tender.published) + OPEN_WITHOUT_DEADLINE - 1, "unknown", *decision)
