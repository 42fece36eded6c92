"""Merging what is plainly a slip. A real word is never taken for one, so "food" and "floods" stay apart."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping

from rapidfuzz import process
from rapidfuzz.distance import OSA

from tenderlens.analyzers import fold, split
from tenderlens.indexer.entry import key

_SHORTEST, _LONG = 5, 10
"""Letters. A shorter word is too close to too many others, and a long one may have two slips."""
_RARER, _MOST_SLIPS = 5, 5
"""A misspelt keyword is this many times rarer than the right one, and occurs at most so often."""
Knows = Callable[[str], bool]


def label_names(labels: Iterable[str], aliases: Mapping[str, str], knows: Knows) -> dict[str, str]:
    """The sector that each label stands for. `aliases` maps labels to sectors whose names are not like them."""
    written = Counter(labels)
    uses: Counter[str] = Counter()
    for label, count in written.items():
        uses[_plain(label)] += count
    names = {_plain(label): label for label, _ in reversed(written.most_common())}
    given = {_plain(name): name for name in aliases.values()} | {_plain(one): name for one, name in aliases.items()}
    names |= given
    standing = list(given)
    for label in sorted(uses.keys() - given, key=lambda one: (not all(map(knows, one.split())), -uses[one], one)):
        near = process.extract(label, standing, scorer=OSA.distance, score_cutoff=2, limit=None)
        meant = {names[other] for other, _, _ in near if _is_slip(label, other, knows)}
        if len(meant) == 1:
            names[label] = meant.pop()
        else:
            standing.append(label)
    return {label: names[_plain(label)] for label in written}


def keyword_slips(uses: Mapping[str, int], knows: Knows) -> dict[str, str]:
    """The word that each rare misspelling stands for, where only one is a single edit away."""
    right = [word for word, count in uses.items() if count >= _RARER and len(word) >= _SHORTEST and knows(word)]
    slips = {}
    for word, count in uses.items():
        if count <= _MOST_SLIPS and len(word) >= _SHORTEST and word.isalpha() and not knows(word):
            near = process.extract(word, right, scorer=OSA.distance, score_cutoff=1, limit=2)
            if len(near) == 1 and uses[near[0][0]] >= _RARER * count and near[0][0][0] == word[0]:
                slips[word] = near[0][0]
    return slips


def _plain(label: str) -> str:
    return " ".join(split(fold(label))) or key(label)


def _is_slip(label: str, other: str, knows: Knows) -> bool:
    if label.replace(" ", "") == other.replace(" ", ""):
        return True
    words, others = label.split(), other.split()
    return len(words) == len(others) and all(map(_same_word, words, others, [knows] * len(words)))


def _same_word(word: str, other: str, knows: Knows) -> bool:
    if word == other or (len(other) >= _SHORTEST - 1 and (word == f"{other}s" or other == f"{word}s")):
        return True
    edits = 0 if max(len(word), len(other)) < _SHORTEST else 1 if len(other) < _LONG else 2
    return word.isalpha() and other.isalpha() and not knows(word) and OSA.distance(word, other) <= edits
