"""The likeliest official codes for a tender.

The classifier tells the top two levels. The most alike of the coded tenders vote on those too, and alone tell the rest.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping

import numpy as np
from msgspec import Struct

from tenderlens.clauses import CODED, SUPERSEDED, AllOf, Has, Not
from tenderlens.indexer.arrays import Array
from tenderlens.indexer.catalogue import PROCUREMENT, TWIN
from tenderlens.indexer.models import Probe
from tenderlens.indexer.models.categories import scheme_and_code
from tenderlens.indexer.snapshot import Snapshot
from tenderlens.recommend.blend import Candidates, Signal, weighting
from tenderlens.taxonomy.hierarchy import depth, path
from tenderlens.tender import Category

VOTERS = AllOf((Has("state", (CODED,)), Not(Has("state", (SUPERSEDED,)))))
_NEIGHBOURS = 100
_LIKENESS = weighting({Signal.TERMS: 1.0, Signal.MEANING: 1.0, Signal.BUYER: 0.25, Signal.VALUE: 0.1})
_SHARPNESS = 12.0
_VOTE_SHARE = 0.2
_DOUBT = 0.02
_STRANGER = 0.12
"""With no coded tender more like it than this, a tender is as likely as not of a kind that none is."""
_CLEAR = 0.7
"""A code gives way to those beneath it when one of them has this share of its probability."""
_LEAST_CHANCE = 0.005
_WORDS = 4


class Suggestion(Struct, kw_only=True):
    id: str
    """The code."""
    title: str
    """Its label, where a notice or a loaded code list gives one."""
    scheme: str
    score: float
    """The probability that it, or a code beneath it, is right."""
    words: list[str]
    reasons: list[str]


class Poll:
    """The coded tenders most like one, and the weight of each one's vote. Its own versions and twins have none."""

    def __init__(self, probe: Probe, traits: tuple[int, int, int, int], own: Array | None, snapshot: Snapshot) -> None:
        rows, catalogue = snapshot.nearest("blend", probe, VOTERS, _NEIGHBOURS, 2), snapshot.catalogue
        if own is not None:
            rows = rows[(catalogue.facts[rows][:, [PROCUREMENT, TWIN]] != own[[PROCUREMENT, TWIN]]).all(1)]
        self._candidates = Candidates(snapshot, rows, probe)
        self._candidates.add_traits(traits)
        cards = [catalogue.card(facts) for facts in self._candidates.facts.tolist()]
        self.stated = [Category(card.hit.category, card.scheme, card.hit.category_label) for card in cards]
        self._paths = [path(one.scheme, one.code) for one in self.stated]
        self.likeness = self._candidates.signals @ _LIKENESS
        self._weights = np.exp(_SHARPNESS * (self.likeness - self.likeness.max(initial=0)))

    @property
    def familiarity(self) -> float:
        return float(1 / (1 + np.exp(2 * _SHARPNESS * (_STRANGER - self.likeness.max(initial=0)))))

    def votes(self) -> dict[tuple[Category, ...], float]:
        """By the path to each stated code."""
        votes: dict[tuple[Category, ...], float] = defaultdict(float)
        for way, weight in zip(self._paths, self._weights.tolist(), strict=True):
            votes[way] += weight
        return votes

    def label(self, code: Category) -> str:
        return next((one.label for one in self.stated if one.label and Category(one.code, one.scheme) == code), "")

    def evidence(self, code: Category) -> tuple[list[str], int]:
        """The words shared with the voters for a code, and how many those are."""
        places = [place for place, way in enumerate(self._paths) if code in way]
        words: Counter[str] = Counter()
        for place, shared in zip(places, self._candidates.shared_words(places, _WORDS), strict=True):
            for rank, word in enumerate(shared, 1):
                words[word] += self._weights[place] / rank
        return [word for word, _ in words.most_common(_WORDS)], len(places)


class Chances:
    """A probability for each code in the hierarchy. `advice` is the classifier's, by scheme and group."""

    def __init__(self, poll: Poll, advice: Mapping[str, float]) -> None:
        groups = {path(*scheme_and_code(group)): chance for group, chance in advice.items()}
        self.of: dict[Category, float] = defaultdict(float)
        self._beneath: dict[Category | None, dict[Category, None]] = defaultdict(dict)
        self._familiarity, votes = poll.familiarity, poll.votes()
        share = _VOTE_SHARE if groups else 1.0
        total = sum(votes.values()) + _DOUBT
        by_group: dict[tuple[Category, ...], float] = defaultdict(float)
        for way, weight in votes.items():
            self._add(way, share * weight / total)
            by_group[way[:2]] += weight
        for group, chance in groups.items():
            self._add(group, (1 - share) * chance)
        for way, weight in votes.items():
            # What the classifier gives a group is handed down as the group's voters would.
            self._add(way, (1 - share) * groups.get(way[:2], 0) * weight / (by_group[way[:2]] + _DOUBT), 2)

    def likeliest(self, digits: int | None) -> list[Category]:
        """Codes of which none lies beneath another: the broadest with `digits`, or as deep as the evidence goes."""
        found = [code for top in self._beneath[None] for code in self._descend(top, digits)]
        found.sort(key=lambda code: (-self.of[code], code.code))
        return [code for rank, code in enumerate(found) if not rank or self.of[code] >= _LEAST_CHANCE]

    def _add(self, way: tuple[Category, ...], chance: float, skipped: int = 0) -> None:
        for above, code in list(zip((None, *way), way, strict=False))[skipped:]:
            self.of[code] += chance * self._familiarity
            self._beneath[above][code] = None

    def _descend(self, code: Category, digits: int | None) -> Iterator[Category]:
        beneath = self._beneath.get(code, {})
        if depth(code) < digits if digits else any(self.of[one] > _CLEAR * self.of[code] for one in beneath):
            for one in beneath:
                yield from self._descend(one, digits)
        else:
            yield code


def highest_chance_beside(division: Category, advice: Mapping[str, float]) -> float:
    """The most that `Chances` can give any other division on this advice, which is with every vote."""
    advised: dict[Category, float] = defaultdict(float)
    for group, chance in advice.items():
        advised[path(*scheme_and_code(group))[0]] += chance
    advised[division] = 0
    return _VOTE_SHARE + (1 - _VOTE_SHARE) * max(advised.values())


def explained(code: Category, label: str, chances: Chances, poll: Poll) -> Suggestion:
    words, voters = poll.evidence(code)
    reasons = [f"words: {', '.join(words)}"] if words else []
    reasons += [f"the code of {voters} similar tender{'s' * (voters > 1)}"] if voters else []
    return Suggestion(
        id=code.code,
        title=label,
        scheme=code.scheme,
        score=round(chances.of[code], 4),
        words=words,
        reasons=reasons or ["usual for this kind of text and buyer"],
    )
