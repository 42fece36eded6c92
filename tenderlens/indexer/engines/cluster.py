"""Elasticsearch or OpenSearch. Each generation is an index, and the namespace is an alias of the live one."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from typing import Any

import msgspec
from rapidfuzz.distance import OSA

from tenderlens.analyzers import Analyzer
from tenderlens.analyzers.highlighter import CLOSE, OPEN, snippet_at
from tenderlens.clauses import Among, Clause, Facet
from tenderlens.errors import UnavailableError
from tenderlens.indexer.engines import bodies
from tenderlens.indexer.engines.analysis import OTHER, analysis
from tenderlens.indexer.engines.base import FACET_VALUES, Keywords, Matches, MissingIndexError, document, highlighter
from tenderlens.indexer.engines.bodies import Body
from tenderlens.indexer.engines.connection import READ_SECONDS, WRITE_SECONDS, Connection
from tenderlens.indexer.entry import Entry
from tenderlens.requests import DEEPEST_RESULT, Sort
from tenderlens.settings import Settings

_BULK_BYTES = 4 * 2**20
_MOST_NUMBERS = 2**20
_TAGS = f"[{OPEN}]", f"[{CLOSE}]"
"""No text holds these. The brackets keep the cluster from trimming them as white space."""
_TAG = re.compile("|".join(map(re.escape, _TAGS)))
_LINES = msgspec.json.Encoder().encode_lines


class ClusterEngine:
    def __init__(self, settings: Settings, analyzer: Analyzer, generation: str) -> None:
        self._settings, self._analyzer = settings, analyzer
        self._alias, self._index = settings.namespace, f"{settings.namespace}-{generation}"
        self._connection = Connection(settings)
        self._request = self._connection.request

    def create(self, words: Mapping[str, Iterable[str]]) -> None:
        index = {
            "number_of_shards": self._settings.search_shards,
            "auto_expand_replicas": f"0-{self._settings.search_replicas}",
            "refresh_interval": "-1",  # `write` refreshes when it is done
            "max_terms_count": _MOST_NUMBERS,
            "analysis": analysis(self._analyzer, words),
        }
        body = {"settings": {"index": index}, "mappings": bodies.mappings([*self._analyzer.languages, OTHER])}
        self._request("PUT", f"/{self._index}", body, seconds=WRITE_SECONDS)

    def publish(self) -> None:
        holders = self._request("GET", f"/{self._alias}-*/_alias")
        actions = [
            {"remove": {"index": index, "alias": self._alias}}
            for index, found in holders.items()
            if self._alias in found["aliases"] and index != self._index
        ]
        if self._alias not in holders.get(self._index, {}).get("aliases", ()):
            actions.append({"add": {"index": self._index, "alias": self._alias}})
        if actions:
            self._request("POST", "/_aliases", {"actions": actions}, seconds=WRITE_SECONDS)

    def drop(self) -> None:
        with suppress(MissingIndexError):
            self._request("DELETE", f"/{self._index}", seconds=WRITE_SECONDS)

    def write(self, stale: Sequence[int] | None, entries: Iterable[Entry], lasting: bool) -> None:
        self.count()  # fails at once if the cluster is down, or has lost the index, which `_bulk` would make anew
        if stale is None:
            self._make_visible()
            everything: Body = {"query": {"match_all": {}}}
            if self._request("POST", f"/{self._index}/_delete_by_query", everything, seconds=WRITE_SECONDS)["failures"]:
                raise UnavailableError(f"The search cluster could not empty the index {self._index}.")
        # The cluster indexes one batch while the next is made.
        with ThreadPoolExecutor(1) as sender:
            sending: Future[None] = sender.submit(lambda: None)
            for batch in _batches(self._actions(set(stale or ()), entries)):
                sending.result()
                sending = sender.submit(self._connection.bulk, self._index, batch)
            sending.result()
        self._make_visible()

    def refresh(self) -> None:
        """Nothing to do, so tenders can be read by id while the cluster is down."""

    def count(self) -> int:
        return int(self._search({"size": 0, "track_total_hits": True})["hits"]["total"]["value"])

    def search(
        self, keywords: Keywords, clause: Clause, limit: int, *, sort: Sort = "relevance", count: bool = False
    ) -> Matches:
        return self._top(bodies.matching(keywords, clause), limit, sort, count)

    def like(self, terms: Mapping[str, float], clause: Clause, limit: int) -> Matches:
        return self._top(bodies.within(clause, bodies.more_like(terms)), limit)

    def numbers(self, clause: Clause) -> list[int]:
        body = {"query": bodies.within(clause), "sort": [{"number": "asc"}], "size": DEEPEST_RESULT}
        body |= {"track_total_hits": False, "stored_fields": "_none_"}
        numbers: list[int] = []
        while True:
            after = {"search_after": numbers[-1:]} if numbers else {}
            hits = self._search(body | after, filter_path="hits.hits.sort").get("hits", {}).get("hits", ())
            numbers += [hit["sort"][0] for hit in hits]
            if len(hits) < DEEPEST_RESULT:
                return numbers

    def facets(self, keywords: Keywords, clause: Clause, names: Sequence[Facet]) -> dict[Facet, dict[str, int]]:
        wanted = {name: {"terms": {"field": name, "size": FACET_VALUES}} for name in names}
        found = self._search({"size": 0, "query": bodies.matching(keywords, clause), "aggs": wanted})["aggregations"]
        return {name: {bucket["key"]: bucket["doc_count"] for bucket in found[name]["buckets"]} for name in names}

    def frequencies(self, terms: Sequence[str]) -> list[int]:
        if not terms:
            return []
        counts = [{"size": 0, "track_total_hits": True, "query": {"term": {"lemmas": term}}} for term in terms]
        lines = _LINES(line for count in counts for line in ({"preference": self._index}, count))
        replies = self._request("POST", f"/{self._index}/_msearch", lines)["responses"]
        # Asked again alone, one that failed raises the right error.
        return [
            (self._search(count) if "error" in reply else reply)["hits"]["total"]["value"]
            for count, reply in zip(counts, replies, strict=True)
        ]

    def spellings(self, form: str, edits: int) -> list[tuple[str, int, int]]:
        # A slip in the first letter is rare, so it is only looked for as the one slip.
        asked = {"first": bodies.spelling(form, 1, 0), "later": bodies.spelling(form, edits, 1)}
        found = self._search({"size": 0, "track_total_hits": False, "suggest": asked})["suggest"]
        near = {one["text"]: one["freq"] for tokens in found.values() for token in tokens for one in token["options"]}
        return [(word, OSA.distance(form, word), count) for word, count in near.items() if word.isalpha()]

    def titles_starting(self, words: Sequence[str], clause: Clause, limit: int) -> list[int]:
        return self._top(bodies.within(clause, bodies.title_starting(words)), limit, "-published").numbers

    def highlight(self, keywords: Keywords, texts: Mapping[int, str], languages: Sequence[str]) -> list[str]:
        here = highlighter(keywords, self._analyzer, languages)
        marks: dict[int, list[tuple[int, int]]] = defaultdict(list)
        if here.terms and texts:
            asked = {"query": bodies.condition(Among(tuple(texts))), "highlight": bodies.marking(here.terms, _TAGS)}
            for hit in self._search(asked | {"size": len(texts), "_source": False})["hits"]["hits"]:
                number = int(hit["_id"])
                for marked in (text for field in hit.get("highlight", {}).values() for text in field):
                    marks[number] += _marks(marked, texts[number])
        # The cluster has no rules for inflections that came after its index was made.
        own = iter(here.snippets(text for at, text in texts.items() if not marks[at]))
        return [snippet_at(text, sorted(marks[at])) if marks[at] else next(own) for at, text in texts.items()]

    def _search(self, body: Body, **parameters: str) -> Any:
        """The same copy of each shard answers every time, so that pages agree. Half an answer is an error."""
        if self._settings.search_shards > 1:
            parameters["search_type"] = "dfs_query_then_fetch"  # one rarity for a term, whatever the shard
        parameters |= {"preference": self._index, "allow_partial_search_results": "false"}
        return self._request("POST", f"/{self._index}/_search", body, seconds=READ_SECONDS, **parameters)

    def _top(self, query: Body, limit: int, sort: Sort = "relevance", count: bool = False) -> Matches:
        body = {"query": query, "sort": bodies.order(sort), "size": min(limit, DEEPEST_RESULT)}
        body |= {"track_total_hits": count, "stored_fields": "_none_"}
        found = self._search(body, filter_path="hits.total.value,hits.hits.sort").get("hits", {})
        keys = [hit["sort"] for hit in found.get("hits", ())]
        scores = [float(score) if sort == "relevance" else 0.0 for score, _ in keys]
        return Matches([number for _, number in keys], scores, found["total"]["value"] if count else len(keys))

    def _actions(self, stale: set[int], entries: Iterable[Entry]) -> Iterator[bytes]:
        """Indexing replaces, so only what does not come again is deleted."""
        for entry in entries:
            stale.discard(entry.number)
            texts = defaultdict(list)
            for passage, text in zip(entry.passages, entry.texts, strict=True):
                texts[passage.language if passage.language in self._analyzer.languages else OTHER].append(text)
            source = document(entry, self._analyzer) | {"id": entry.tender.id, "text": texts}
            yield _LINES([{"index": {"_id": str(entry.number)}}, source])
        for number in stale:
            yield _LINES([{"delete": {"_id": str(number)}}])

    def _make_visible(self) -> None:
        shards = self._request("POST", f"/{self._index}/_refresh", seconds=WRITE_SECONDS)["_shards"]
        if shards["failed"] or not shards["successful"]:
            raise UnavailableError(f"The search cluster could not refresh the index {self._index}.")


def _batches(actions: Iterable[bytes]) -> Iterator[list[bytes]]:
    batch, size = [], 0
    for action in actions:
        batch.append(action)
        if (size := size + len(action)) >= _BULK_BYTES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _marks(marked: str, text: str) -> list[tuple[int, int]]:
    """Where the marked words of one passage stand in the whole text; nowhere if the tender has just changed."""
    pieces = _TAG.split(marked)
    if (place := text.find("".join(pieces))) < 0:
        return []
    ends = [place := place + len(piece) for piece in pieces]
    return list(zip(ends[::2], ends[1::2], strict=False))
