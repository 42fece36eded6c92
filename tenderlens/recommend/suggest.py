"""Completions, taken from the titles that a search would find, so that none leads nowhere."""

from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from tenderlens.analyzers import clean, fold, split
from tenderlens.indexer.snapshot import Snapshot
from tenderlens.recommend.filters import scope_of
from tenderlens.recommend.query import MOST_WORDS, read_query
from tenderlens.requests import SuggestRequest
from tenderlens.results import Completion, Page

_TITLES = 100
_folded = lru_cache(20_000)(fold)
_LONGEST_BRIDGE = 2
"""Stop words that may lead on to the next word, as in "déneigement de la route"."""


def suggest(request: SuggestRequest, snapshot: Snapshot, now: int) -> Page[Completion]:
    clause = scope_of(request, snapshot, now).clause
    typed = split(clean(request.q))[-MOST_WORDS:]
    numbers = snapshot.engine.titles_starting(typed, clause, _TITLES) if typed else []
    if typed and not numbers and (corrected := read_query(request.q, snapshot).corrected):
        typed = split(corrected)[-MOST_WORDS:]
        numbers = snapshot.engine.titles_starting(typed, clause, _TITLES)
    stop_words = frozenset().union(*(snapshot.analyzer.language(code).stop_words for code in snapshot.languages))
    rows = snapshot.catalogue.rows(numbers)
    cards = map(snapshot.catalogue.card, snapshot.catalogue.facts[rows[rows >= 0]].tolist())
    counts: Counter[str] = Counter()
    spellings: dict[str, str] = {}
    so_far = _Text(typed, list(map(fold, typed)))
    for titles, tenders in Counter((card.hit.title, *card.titles.values()) for card in cards).items():
        for text in {text for title in titles for text in _completions(so_far, _read(title), stop_words)}:
            counts[folded := fold(text)] += tenders
            spellings[folded] = max(text, spellings.get(folded, ""))  # accented letters sort last
    best = sorted(counts, key=lambda folded: (-counts[folded], folded))[: request.limit]
    results = [Completion(spellings[one], spellings[one], round(counts[one] / len(numbers), 5)) for one in best]
    return Page(total=len(results), next=None, results=results)


class _Text(NamedTuple):
    words: list[str]
    forms: list[str]


@lru_cache(2_048)  # each keystroke finds many of the last one's titles again
def _read(text: str) -> _Text:
    words = split(clean(text))
    return _Text(words, list(map(_folded, words)))


def _completions(typed: _Text, title: _Text, stop_words: frozenset[str]) -> Iterator[str]:
    """What was typed with its last word finished, and that again with the title's next word."""
    (words, forms), (*already, begun) = title, typed.forms
    before = [words[forms.index(form)] if form in forms else typed.words[at] for at, form in enumerate(already)]
    for place in [place for place, form in enumerate(forms) if form.startswith(begun)]:
        ahead = range(place + 1, min(place + 2 + _LONGEST_BRIDGE, len(forms)))
        following = next((later for later in ahead if forms[later] not in stop_words), place)
        for last in {place, following} if forms[following] not in already else {place}:
            if forms[last] not in stop_words and (last == place or (forms[last].isalpha() and forms[last][1:])):
                yield " ".join([*before, *words[place : last + 1]]).lower()
