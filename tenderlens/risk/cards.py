"""A model's card: what it learned from, how it did, and what its users should be warned of."""

from hashlib import blake2b

import msgspec

from tenderlens.moments import Moment
from tenderlens.risk.cases import date_of
from tenderlens.risk.requests import Recipe
from tenderlens.risk.results import Evaluation, ModelCard
from tenderlens.risk.training import FEWEST_OUTCOMES, Lesson


def card_of(
    packed: bytes, name: str, recipe: Recipe, lesson: Lesson, evaluation: Evaluation | None, now: Moment
) -> ModelCard:
    warnings = []
    if not lesson.teaches:
        warnings.append(
            f"Too little to learn from ({lesson.outcomes} of {len(lesson.cases)} settled tenders had the outcome; "
            f"{FEWEST_OUTCOMES} with and {FEWEST_OUTCOMES} without are needed), so the scores only follow value and "
            "are not calibrated. Load complaints or counts of bids, and train again."
        )
    elif not evaluation:
        warnings.append("There were too few outcomes to test the model on later tenders.")
    elif not evaluation.beats_value:
        warnings.append(evaluation.conclusion)
    card = ModelCard(
        id="",
        name=name,
        trained=now,
        as_of=date_of(lesson.as_of),
        outcome=lesson.history.outcome,
        recipe=recipe,
        blind_gap=lesson.gap,
        tenders=len(lesson.cases),
        outcomes=lesson.outcomes,
        evaluation=evaluation,
        warnings=warnings,
    )
    return msgspec.structs.replace(card, id=blake2b(packed + msgspec.json.encode(card), digest_size=5).hexdigest())
