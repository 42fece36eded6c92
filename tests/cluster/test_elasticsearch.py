"""The official client's path, and our requests against its classes, which come from Elasticsearch's specification."""

import inspect
import json
from urllib.parse import parse_qs, urlsplit

import pytest
from elasticsearch import Elasticsearch
from elasticsearch.dsl import aggs, field, query, types

from tenderlens.errors import UnavailableError
from tests.cluster.proxy import proxying

BY_FIELD = {
    "term": types.TermQuery,
    "match": types.MatchQuery,
    "match_phrase": types.MatchPhraseQuery,
    "match_bool_prefix": types.MatchBoolPrefixQuery,
    "range": lambda gte, lte: None,
    "terms": None,
}


def check(given, declared):
    names = {name.lstrip("_") for name in given}
    assert names <= inspect.signature(declared).parameters.keys() - {"kwargs"}, declared


def kinds_checked(body):
    [(kind, options)] = body.items()
    yield kind
    if kind in BY_FIELD:
        [value] = options.values()
        if isinstance(value, dict):
            check(value, BY_FIELD[kind])
        return
    check(options, query.Query.get_dsl_class(kind).__init__)
    for name in options.keys() & {"must", "must_not", "should", "filter", "queries"}:
        for inner in options[name] if isinstance(options[name], list) else [options[name]]:
            yield from kinds_checked(inner)


def check_properties(properties):
    for mapping in properties.values():
        check(mapping.keys() - {"type"}, field.Field.get_dsl_class(mapping.get("type", "object")).__init__)
        check_properties(mapping.get("properties", {}))


def use_everything(site):
    salt = {"title": "Road salt", "reference": "KT-2031", "buyer": "Alderwick", "value": 5, "published": "2020-01-01"}
    site.add("Raking of leaves", "Leaf collection", salt, "Road repairs").lens.delete("4")
    site.lens.reindex()
    assert set(site.search("leaves")) == {"1", "2"}
    assert site.search("kt-2031") == site.search('"road salt" -leaf', value_min=1, sort="value") == ["3"]
    assert site.get("/search", q="colection")["results"][0]["snippet"] == "Leaf <mark>collection</mark>"
    assert site.get("/search", facets="buyer")["facets"]["buyer"][0]["count"] == 1
    assert site.similar("1", ranker="mlt") == ["2"]
    assert site.get("/suggest", q="road sa")["results"][0]["id"] == "road salt"


@pytest.mark.parametrize("major", [8, 9])
def test_the_official_client_speaks_the_servers_version(servers, new_site, major):
    with proxying(servers.search_url, elasticsearch=major) as proxy:
        use_everything(new_site(search_url=proxy.url))
    accepted = {request.headers["accept"] for request in proxy.requests if request.target != "/"}
    assert accepted == {f"application/vnd.elasticsearch+json; compatible-with={major}"}


def test_requests_follow_the_specification(servers, new_site):
    with proxying(servers.search_url, elasticsearch=9) as proxy:
        use_everything(new_site(search_url=proxy.url, search_shards=2))
    kinds = set()
    for request in proxy.requests:
        url = urlsplit(request.target)
        if request.method == "PUT":
            check_properties(json.loads(request.body)["mappings"]["properties"])
        elif url.path.endswith("/_search"):
            body = json.loads(request.body)
            check([*body, *parse_qs(url.query)], Elasticsearch.search)
            check(highlight := body.get("highlight", {}), types.Highlight)
            for one in filter(None, [body.get("query"), highlight.get("highlight_query")]):
                kinds.update(kinds_checked(one))
            for aggregation in body.get("aggs", {}).values():
                check(aggregation["terms"], aggs.Terms)
    assert kinds == {*BY_FIELD, "bool", "constant_score", "dis_max", "more_like_this"}


def test_an_old_server_or_another_product_is_named(servers, new_site):
    with proxying(servers.search_url, elasticsearch=7) as proxy:
        with pytest.raises(UnavailableError, match="runs Elasticsearch 7"):
            new_site(search_url=proxy.url).add("Catering")
        proxy.interfere = lambda _: (200, "A dashboard")
        with pytest.raises(UnavailableError, match="neither Elasticsearch nor OpenSearch"):
            new_site(search_url=proxy.url).add("Catering")
