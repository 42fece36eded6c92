"""The same tenders and requests on OpenSearch and Meilisearch, for the features that they have."""

import json
import os
import subprocess
import uuid
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx

from benchmarks.timing import Client, FailedError, Request
from benchmarks.wide.cases import api
from benchmarks.wide.draw import TEXTS
from benchmarks.wide.rounds import asking, in_turns
from tenderlens.batches import batched
from tests.harness import eventually, free_port

SHOWN = ["id", "title", "buyer", "category", "published"]
FEATURES = {
    "search": api("/search?q={words}"),
    "phrase": api("/search?q=%22{phrase}%22"),
    "typo": api("/search?q={typo}"),
    "long query": api("/search?q={long_query}"),
    "one buyer": api("/search?q={words}&buyer={buyer}"),
    "90 days": api("/search?q={words}&published_from={earlier}&published_to={day}"),
    "facets": api("/search?q={common}&facets=buyer,category"),
    "sorted": api("/search?q={common}&sort=-published"),
    "100 results": api("/search?q={common}&limit=100"),
    "deep page": api("/search?q={common}&cursor={after_1000}"),
    "a buyer's newest": api("/search?buyer={buyer}"),
    "completion": api("/suggest?q={prefix}"),
    "one tender": api("/tenders/{id}"),
    "similar": api("/tenders/{id}/similar"),
    "similar, one buyer": api("/tenders/{id}/similar?buyer={buyer}"),
    "draft": api("/drafts/similar", "{draft}"),
    "long draft": api("/drafts/similar", "{long_draft}"),
}


class OpenSearch:
    def __init__(self, http, index):
        self.http, self.index = http, f"/{index}"

    def load(self, documents):
        english, keyword = {"type": "text", "analyzer": "english"}, {"type": "keyword"}
        fields = dict.fromkeys(TEXTS, english) | {"buyer": keyword, "category": keyword, "day": {"type": "integer"}}
        self.http.put(self.index, json={"mappings": {"dynamic": False, "properties": fields}}).raise_for_status()
        for batch in batched(documents, 2_000):
            lines = "".join(f"{json.dumps({'index': {'_id': one['number']}})}\n{json.dumps(one)}\n" for one in batch)
            self.http.post(f"{self.index}/_bulk", content=lines, headers={"Content-Type": "application/x-ndjson"})

    def count(self):
        self.http.post(f"{self.index}/_refresh")
        return self.http.get(f"{self.index}/_count").json()["count"]

    def requests(self, number_of):
        def hits(query, *filters, **more):
            body = {"query": {"bool": {"must": query, "filter": filters}}, "_source": SHOWN, **more}
            return Request.json("POST", f"{self.index}/_search", body)

        def search(q, *filters, match=(), **more):
            snippet = {"fields": {"description": {"number_of_fragments": 1}}}
            query = {"multi_match": {"query": q, "fields": TEXTS, **dict(match)}}
            return hits(query, *filters, highlight=snippet, **more)

        def like(what, *filters):
            tuning = {"min_term_freq": 1, "min_doc_freq": 2, "minimum_should_match": 1}
            return hits({"more_like_this": {"like": what, "fields": TEXTS, **tuning}}, *filters)

        def buyer(d):
            return {"term": {"buyer": d.buyer}}

        facets = {name: {"terms": {"field": name, "size": 20}} for name in ("buyer", "category")}
        return {
            "search": lambda d: search(d.words),
            "phrase": lambda d: search(d.phrase, match={"type": "phrase"}),
            "typo": lambda d: search(d.typo, match={"fuzziness": "AUTO"}),
            "long query": lambda d: search(d.long_query),
            "one buyer": lambda d: search(d.words, buyer(d)),
            "90 days": lambda d: search(d.words, {"range": {"day": {"gte": _day(d.earlier), "lte": _day(d.day)}}}),
            "facets": lambda d: search(d.common, aggs=facets),
            "sorted": lambda d: search(d.common, sort={"day": "desc"}),
            "100 results": lambda d: search(d.common, size=100),
            "deep page": lambda d: search(d.common, **{"from": 1_000}),
            "a buyer's newest": lambda d: hits([], buyer(d), sort={"day": "desc"}),
            "completion": lambda d: hits({"match_bool_prefix": {"title": d.prefix}}),
            "one tender": lambda d: Request("GET", f"{self.index}/_doc/{number_of[d.id]}"),
            "similar": lambda d: like({"_id": number_of[d.id]}),
            "similar, one buyer": lambda d: like({"_id": number_of[d.id]}, buyer(d)),
            "draft": lambda d: like([d.draft[name] for name in TEXTS]),
            "long draft": lambda d: like([d.long_draft[name] for name in TEXTS]),
        }


class Meilisearch:
    """It reads only a query's first ten words, and finds similar documents only by embeddings that it is given."""

    def __init__(self, http, index):
        self.http, self.index = http, f"/indexes/{index}"

    def load(self, documents):
        settings = {
            "searchableAttributes": TEXTS,
            "filterableAttributes": ["buyer", "category", "day"],
            "sortableAttributes": ["day"],
            "pagination": {"maxTotalHits": 1_010},
            "faceting": {"maxValuesPerFacet": 20},
        }
        self.http.patch(f"{self.index}/settings", json=settings).raise_for_status()
        for batch in batched(documents, 10_000):
            self.http.post(f"{self.index}/documents?primaryKey=number", json=batch).raise_for_status()

    def count(self):
        eventually(lambda: not self.http.get("/tasks?statuses=enqueued,processing").json()["results"], 3_600)
        return self.http.get(f"{self.index}/stats").json()["numberOfDocuments"]

    def requests(self, number_of):
        def hits(**more):
            return Request.json("POST", f"{self.index}/search", {"limit": 10, "attributesToRetrieve": SHOWN} | more)

        def search(q, **more):
            return hits(q=q, attributesToCrop=["description"], attributesToHighlight=["description"], **more)

        def buyer(d):
            return f"buyer = {json.dumps(d.buyer, ensure_ascii=False)}"

        return {
            "search": lambda d: search(d.words),
            "phrase": lambda d: search(f'"{d.phrase}"'),
            "typo": lambda d: search(d.typo),
            "one buyer": lambda d: search(d.words, filter=buyer(d)),
            "90 days": lambda d: search(d.words, filter=f"day {_day(d.earlier)} TO {_day(d.day)}"),
            "facets": lambda d: search(d.common, facets=["buyer", "category"]),
            "sorted": lambda d: search(d.common, sort=["day:desc"]),
            "100 results": lambda d: search(d.common, limit=100),
            "deep page": lambda d: search(d.common, offset=1_000),
            "a buyer's newest": lambda d: hits(filter=buyer(d), sort=["day:desc"]),
            "completion": lambda d: hits(q=d.prefix),
            "one tender": lambda d: Request("GET", f"{self.index}/documents/{number_of[d.id]}"),
        }


def beside(stage, options):
    """The systems' names, and the timings by feature and system. Each peer gets an index that is deleted afterwards."""
    documents = [
        {name: one.get(name, "") for name in TEXTS + SHOWN} | {"number": number, "day": _day(one["published"])}
        for number, one in enumerate(stage.material.tenders)
    ]
    number_of = {one["id"]: one["number"] for one in documents}
    systems = {"tenderlens": (stage.client, {feature: case.request for feature, case in FEATURES.items()})}
    with ExitStack() as stack:
        peers = []
        for kind, given in ((Meilisearch, options.meilisearch), (OpenSearch, options.opensearch)):
            if given:
                url = given if "://" in given else stack.enter_context(_started(kind, given))
                http = stack.enter_context(httpx.Client(base_url=url, timeout=600, trust_env=False))
                peers.append(peer := kind(http, f"tenderlens-benchmark-{uuid.uuid4().hex[:8]}"))
                stack.callback(http.delete, peer.index)
                peer.load(documents)
        for peer in peers:
            if (count := peer.count()) != len(documents):
                raise FailedError(f"{type(peer).__name__} holds {count:,} of {len(documents):,} tenders.")
            systems[type(peer).__name__] = (
                stack.enter_context(closing(Client(peer.http.base_url))),
                peer.requests(number_of),
            )

        def trials(purpose):
            return {
                (feature, system): asking(stage, client, requests[feature], f"{purpose} {feature}")
                for feature in FEATURES
                for system, (client, requests) in systems.items()
                if feature in requests
            }

        in_turns(trials("warming"), 3 * options.requests, options.seconds)  # a JVM starts slowly
        return list(systems), in_turns(trials("timed"), options.requests, options.seconds)


@contextmanager
def _started(kind, program):
    with TemporaryDirectory() as folder:
        Path(folder).chmod(0o755)  # OpenSearch refuses to run as root, so another user must get in
        url = f"http://127.0.0.1:{(port := free_port())}"
        arguments = {
            OpenSearch: ["--opensearch", f"{folder}/data", str(port)],
            Meilisearch: ["--no-analytics", "--log-level", "OFF", "--http-addr", url.removeprefix("http://")],
        }
        command = [Path(program).absolute() if os.sep in program else program, *arguments[kind]]
        log = Path(folder, "log")
        with log.open("w") as said, subprocess.Popen(command, cwd=folder, stdout=said, stderr=said) as process:
            try:
                eventually(lambda: process.poll() is not None or httpx.get(url, trust_env=False).is_success, 900)
                if process.poll() is not None:
                    raise FailedError(f"{program} has exited: {log.read_text()[-500:]}")
                yield url
            finally:
                process.kill()


def _day(moment):
    return int(moment[:10].replace("-", "") or 0)
