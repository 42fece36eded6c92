"""How alike two tenders are in what is bought, whoever buys it and for however much.

A ranking only needs an order. This is on a fixed scale, to decide what is shown at all and what may be claimed of it.
"""

from tenderlens.indexer.arrays import Array
from tenderlens.indexer.models import Models

RELATED, CLOSE = 0.17, 0.3
_WITHOUT_CATEGORY = 0.4
"""What is left of a likeness of text between different kinds of work, as when both name the town hall."""


def subject(terms: Array, meaning: Array, categories: Array, models: Models) -> Array:
    text: Array = 0.4 * terms + 0.6 * meaning if models.semantic else terms
    return text * (_WITHOUT_CATEGORY + (1 - _WITHOUT_CATEGORY) * categories) if models.categories else text
