"""What comes back about risk."""

from typing import Literal

from msgspec import Struct

from tenderlens.moments import Moment
from tenderlens.risk.requests import Attribute, Finding, Outcome, Recipe

NOTICE = "A score sets an order for review. It is no accusation, and no evidence of wrongdoing."


class Factor(Struct):
    subject: str
    text: str
    weight: float
    """What it adds to the log-odds."""


class RedFlag(Struct):
    code: str
    name: str
    state: Literal["raised", "clear", "not_computable"]
    detail: str


class Verdict(Struct, kw_only=True):
    tender_id: str
    title: str = ""
    verdict: Finding
    note: str
    reviewer: str
    given: Moment
    score: float | None
    model: str
    """The title, the score and the model are those of the time."""


class Score(Struct, kw_only=True):
    id: str
    score: float
    factors: list[str]


class Risk(Struct, kw_only=True):
    id: str
    title: str
    score: float | None
    """The probability of the `outcome`; null until a model has been trained."""
    outcome: Outcome | None
    factors: list[Factor]
    buyer_record: str = ""
    red_flags: list[RedFlag]
    verdicts: list[Verdict]
    """The newest first."""
    model: str
    warnings: list[str]
    notice: str = NOTICE


class Queued(Struct, kw_only=True):
    id: str
    title: str
    score: float
    reasons: list[str]
    rank: int
    review: bool
    """Whether it is within the day's share."""
    group: str
    """Under the attribute that the queue is balanced over."""
    red_flags: list[RedFlag]
    verdict: Finding | None
    buyer: str
    method: str
    value: float | None
    currency: str
    deadline: Moment | None


class Balance(Struct):
    """What balancing the queue over an attribute did on past tenders."""

    attribute: Attribute
    share: int
    recall: float
    balanced_recall: float
    parity: float | None
    balanced_parity: float | None


class Queue(Struct, kw_only=True):
    total: int
    next: str | None
    results: list[Queued]
    date: str
    earlier: str | None
    later: str | None
    """The nearest days that have tenders."""
    share: int
    to_review: int
    balance: Balance | None
    outcome: Outcome
    model: str
    warnings: list[str]
    notice: str = NOTICE


class GroupFigures(Struct):
    name: str
    tenders: int
    outcomes: int
    selection_rate: float
    recall: float | None
    too_few: bool
    """To judge: such a group counts for nothing in parity."""


class Equity(Struct):
    attribute: Attribute
    groups: list[GroupFigures]
    parity: float | None
    """The lowest group's selection rate over the highest's; null without two groups large enough."""
    balanced_parity: float | None
    balanced_recall: list[float]


class CalibrationBin(Struct):
    tenders: int
    predicted: float
    observed: float


class Evaluation(Struct, kw_only=True):
    """Lists of recall run from 1% reviewed to 100%. The other figures are at `share`."""

    first: str
    last: str
    tenders: int
    outcomes: int
    share: int
    recall: list[float]
    recall_by_value: list[float]
    recall_at_random: list[float]
    methods: list[GroupFigures]
    equity: list[Equity]
    calibration: list[CalibrationBin]
    importance: dict[str, float]
    """Each subject's share in moving the scores, the largest first."""
    beats_value: bool
    conclusion: str


class ModelCard(Struct, kw_only=True):
    id: str
    name: str
    trained: Moment
    as_of: str
    outcome: Outcome
    recipe: Recipe
    blind_gap: int
    tenders: int
    outcomes: int
    evaluation: Evaluation | None
    """On tenders later than all that the recipe was given; null where there were too few."""
    warnings: list[str]
    in_production: bool = False


class Chart(Struct):
    id: str
    title: str
    caption: str
    svg: str
    """Escaped markup with no styles or scripts. Its text and axes take the page's colour."""


class Trial(Struct, kw_only=True):
    model: str
    name: str
    recall: float
    parity: float | None
    beats_value: bool
    winner: bool = False


class ExperimentResult(Struct, kw_only=True):
    name: str
    folds: list[str]
    """Their reference dates."""
    reused: int
    """How many fits an earlier run had finished."""
    trials: list[Trial]
    """The best recall first."""
    conclusion: str
    folder: str
    report: str
