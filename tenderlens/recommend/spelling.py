"""Typo tolerance. A word is corrected only to words that the tenders use, and numbers never are."""

from tenderlens.indexer.engines import Engine, Word

_SHORTEST, _TWO_SLIPS_FROM = 4, 8
_ESTABLISHED = 3
"""A spelling that this many tenders use is left alone."""
_TIMES_COMMONER = 10
_MOST = 3


def corrections(word: Word, real: bool, engine: Engine) -> list[str]:
    """Folded spellings to search for as well, the likeliest first. `real` says that a dictionary has the word."""
    form = word.forms[0]
    if len(form) < _SHORTEST:
        return []
    uses = sum(engine.frequencies([term for term, _ in word.terms]))
    if uses >= (1 if real else _ESTABLISHED):
        return []
    edits = 2 if len(form) >= _TWO_SLIPS_FROM and not uses and not real else 1
    near = [
        (distance, -count, spelling)
        for spelling, distance, count in engine.spellings(form, edits)
        # "trail" may be a slip for "trial", but whoever types "boats" does not want coats.
        if distance and count >= uses * _TIMES_COMMONER and (not real or sorted(spelling) == sorted(form))
    ]
    return [spelling for distance, _, spelling in sorted(near)[:_MOST] if distance == min(near)[0]]
