"""Why a tender is like another, in a vendor's words. Only signals that counted, and are strong, are given."""

from tenderlens.indexer.arrays import Array
from tenderlens.indexer.models import Probe
from tenderlens.indexer.snapshot import Snapshot
from tenderlens.recommend.blend import Candidates, Signal
from tenderlens.recommend.paging import Explain

_SHARED_WORDS = 3
_PHRASES = [
    (int(Signal.MEANING), 0.45, "close in meaning"),
    (int(Signal.CATEGORIES), 0.7, "same kind of work"),
    (int(Signal.SUPPLIERS), 0.25, "likely to draw the same suppliers"),
    (int(Signal.BUYER), 1, "same buyer"),
    (int(Signal.REGION), 1, "same region"),
    (int(Signal.VALUE), 0.7, "similar value"),
]


def likeness(candidates: Candidates, weights: Array, probe: Probe | None, snapshot: Snapshot) -> Explain:
    def explain(places: list[int]) -> list[list[str]]:
        if not probe or not snapshot.models:
            return [["shares its rarer words"] for _ in places]
        counted = weights.tolist()
        phrases = [phrase for phrase in _PHRASES if counted[phrase[0]]]
        strengths = candidates.signals.take(places, 0).tolist()
        found = []
        for words, signals in zip(candidates.shared_words(places, _SHARED_WORDS), strengths, strict=True):
            reasons = [text for signal, strong, text in phrases if signals[signal] >= strong]
            found.append([f"shares: {', '.join(words)}", *reasons] if words else reasons)
        if counted[Signal.TOPICS] == 1:
            topics, own = snapshot.models.topics, snapshot.curation().topic_names
            for reasons, topic in zip(found, candidates.shared_topic(places), strict=True):
                reasons += [f"same topic: {topics.name(topic, own)}"] if topic >= 0 else []
        return [reasons or ["loosely related"] for reasons in found]

    return explain
