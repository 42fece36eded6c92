"""From labelled text to a keyword list for each sector."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from msgspec import Struct, structs

from tenderlens.analyzers import Analyzer, clean
from tenderlens.analyzers.analyzer import Passage
from tenderlens.errors import InvalidInputError
from tenderlens.indexer.arrays import Array
from tenderlens.indexer.entry import key
from tenderlens.sources.labelled import Labelled
from tenderlens.store.taxonomy import SectorList
from tenderlens.taxonomy.candidates import Candidates
from tenderlens.taxonomy.misspellings import Knows, label_names
from tenderlens.taxonomy.requests import LearnRequest
from tenderlens.taxonomy.sectors import MOST_SECTORS, Merge

_DOUBT, _FEWEST_HITS = 3.0, 3
"""Each of a keyword's words is charged with so many false matches beyond those seen, and it must find so many entries
that the others miss. A few lucky entries then do not elect it."""
_AMPLE = 12
"""A sector with fewer entries cannot afford all of that doubt."""
_TELLING = 0.7


class Learned(Struct):
    sectors: list[SectorList]
    merges: list[Merge]


def learn(entries: Sequence[Labelled], request: LearnRequest, analyzer: Analyzer) -> Learned:
    def knows(word: str) -> bool:
        return any(language.knows(word) for language in analyzer.languages.values())

    names = _sector_names(entries, request, knows)
    members: dict[str, Array] = {name: np.zeros(len(entries), bool) for name in sorted(set(names.values()), key=key)}
    for row, entry in enumerate(entries):
        for label in names.keys() & entry.labels:
            members[names[label]][row] = True
    texts = [clean(entry.text) for entry in entries]
    passages = [
        Passage.of(entry.language or analyzer.detect(text), "", text)
        for entry, text in zip(entries, texts, strict=True)
    ]
    candidates = Candidates(passages, request, analyzer, knows)
    lengths = np.array([len(passage.description_words) for passage in passages])
    chosen = {name: _best(candidates, inside, lengths, request) for name, inside in members.items()}
    keywords = candidates.keywords({column for best in chosen.values() for column, _, _ in best})
    sectors = [
        SectorList(name, [structs.replace(keywords[column], count=count, score=score) for column, count, score in best])
        for name, best in chosen.items()
    ]
    merges = [Merge("label", label, name) for label, name in sorted(names.items()) if label != name]
    merges += [Merge("keyword", slip, one.text) for one in keywords.values() for slip in one.misspellings]
    return Learned(sectors, merges)


def _sector_names(entries: Sequence[Labelled], request: LearnRequest, knows: Knows) -> dict[str, str]:
    """The sector of each label that is to be learned."""
    aliases = {}
    for pair in request.alias:
        label, _, name = map(str.strip, pair.partition("="))
        if not label or not name:
            raise InvalidInputError(f"Bad `alias`: {pair!r} should be LABEL=SECTOR, such as Water=WASH.")
        aliases[label] = name
    labels = Counter(label for entry in entries for label in entry.labels)
    if not labels:
        raise InvalidInputError("No entry has both text and a label, so there is nothing to learn from.")
    if len(labels) > 5 * MOST_SECTORS:
        raise InvalidInputError(f"There are {len(labels):,} different labels. Is that the right column?")
    names = label_names(labels.elements(), aliases, knows if request.merge else lambda _: True)
    found = {key(name): name for name in names.values()}
    for name in request.sector:
        if key(name) not in found:
            raise InvalidInputError(f"No entry is labelled {name!r}. The labels are: {', '.join(found.values())}.")
    wanted = set(map(key, request.sector)) or found
    return {label: name for label, name in names.items() if key(name) in wanted}


def _best(candidates: Candidates, inside: Array, lengths: Array, request: LearnRequest) -> list[tuple[int, int, float]]:
    """Columns with their counts and scores, the best first."""
    own = candidates.counts[inside]
    entries = own.getnnz(0)
    counts = np.asarray(own.sum(0)).ravel().astype(np.int64) if request.repeats else entries
    if request.score == "distinct":
        scores = _distinct(candidates, inside, entries > 0, request.top)
    else:
        shares = {"words": counts / max(lengths[inside].sum(), 1), "entries": entries / inside.sum()}
        scores = shares.get(request.score, counts)
    kept = np.flatnonzero((scores > 0) & (scores >= request.threshold)).tolist()
    kept.sort(key=lambda column: (-scores[column], len(candidates.grams[column]), candidates.grams[column]))
    return [(column, int(counts[column]), round(float(scores[column]), 6)) for column in kept[: request.top]]


def _distinct(candidates: Candidates, inside: Array, eligible: Array, most: int) -> Array:
    """For the keywords that together best tell the sector apart, the F1 that each has alone.

    One match files a text, so keywords are judged as a team: each round adds the one that most raises the list's F1.
    Words that add nothing here but are right nearly every time then follow, for the texts that lack the others.
    """
    columns = np.flatnonzero(eligible)
    scores = np.zeros(len(eligible))
    matched, size = candidates.matched[:, columns], int(inside.sum())
    by_entry = matched.tocsr()
    hits, matches = by_entry[inside].getnnz(0), by_entry.getnnz(0)
    grams, caution = [set(candidates.grams[column]) for column in columns], min(size / _AMPLE, 1)
    doubt = _DOUBT * caution * np.array([len(gram) for gram in grams])
    new_hits, new_matches, unmatched = hits.copy(), matches.copy(), np.ones(len(inside), bool)
    found = filed = 0
    team: list[int] = []
    while len(team) < min(most, len(columns)):
        gains = (found + new_hits) / (size + filed + new_matches + doubt) - found / (size + filed)
        gains *= new_hits >= _FEWEST_HITS * caution
        if gains[best := int(gains.argmax())] <= 0:
            break
        team.append(best)
        found, filed = found + new_hits[best], filed + new_matches[best]
        rows = matched[:, best].indices
        rows = rows[unmatched[rows]]
        unmatched[rows] = False
        new_hits -= by_entry[rows[inside[rows]]].getnnz(0)
        new_matches -= by_entry[rows].getnnz(0)
    sureness = hits / (matches + doubt)
    for at in np.argsort(-sureness, kind="stable")[: np.count_nonzero(sureness >= _TELLING)].tolist():
        if len(team) < most and len(grams[at]) == 1 and not any(grams[at] <= grams[other] for other in team):
            team.append(at)
    scores[columns[team]] = 2 * hits[team] / (matches[team] + size)
    return scores
