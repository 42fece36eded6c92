"""The mapping and the queries, which are the same for Elasticsearch and OpenSearch."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypeAlias

from tenderlens.clauses import FACETS, MEASURES, AllOf, Among, AnyOf, Between, Clause, Has, Mentions, Not
from tenderlens.indexer.engines.base import REFERENCE_SCORE, Keywords, Word
from tenderlens.requests import Sort

Body: TypeAlias = dict[str, Any]
_NOTHING: Body = {"match_none": {}}


def mappings(languages: Iterable[str]) -> Body:
    """Ranking reads `lemmas`, which holds every language, so that a term has one rarity, as in the embedded engine."""
    texts = {name: {"type": "text", "analyzer": f"lemmas_{name}", "index_options": "offsets"} for name in languages}
    return {
        "dynamic": "strict",
        "_source": {"includes": ["id", "text"]},
        "properties": {
            "id": {"type": "keyword", "doc_values": False},
            "number": {"type": "long"},
            "text": {"properties": texts},
            "lemmas": {"type": "text", "analyzer": "whitespace", "index_options": "freqs"},
            "words": {"type": "text", "analyzer": "folding"},
            "title": {"type": "text", "analyzer": "folding", "index_options": "docs", "norms": False},
            **{name: {"type": "keyword", "doc_values": False} for name in ("reference", "tag")},
            **{name: {"type": "keyword"} for name in FACETS},
            **{name: {"type": "double"} for name in MEASURES},
        },
    }


def order(sort: Sort) -> list[Body]:
    """The number breaks ties, and is how a hit names its tender."""
    direction = {"order": "desc" if sort.startswith("-") else "asc", "missing": "_last"}
    return [{"_score": {"order": "desc"}} if sort == "relevance" else {sort.lstrip("-"): direction}, {"number": "asc"}]


def within(clause: Clause, *must: Body) -> Body:
    return {"bool": {"must": list(must), "filter": [condition(clause)]}}


def condition(clause: Clause) -> Body:
    match clause:
        case Has(tag, keys):
            return {"terms": {"tag": [f"{tag}:{key}" for key in keys]}}
        case Among(numbers):
            return {"terms": {"number": numbers}}
        case Between(measure, low, high):
            bounds = {"gte": low, "lte": high}
            return {"range": {measure: {name: bound for name, bound in bounds.items() if bound is not None}}}
        case Mentions(lemmas, phrases):
            alone: Body = {"terms": {"lemmas": [together[0] for together in lemmas if not together[1:]]}}
            sets = [[{"term": {"lemmas": lemma}} for lemma in together] for together in lemmas if together[1:]]
            return _any([alone, *({"bool": {"filter": terms}} for terms in sets), *map(_phrase, phrases)])
        case Not(excluded):
            return {"bool": {"must_not": [condition(excluded)]}}
        case AllOf(clauses):
            return {"bool": {"filter": [condition(one) for one in clauses]}}
        case AnyOf(clauses):
            return _any([condition(one) for one in clauses])


def matching(keywords: Keywords, clause: Clause) -> Body:
    words = [_word(word) for word in keywords.words]
    must = [*([_any(words)] if words and not keywords.every else words), *map(_phrase, keywords.phrases)]
    if keywords.reference:
        cited = {"constant_score": {"filter": {"term": {"reference": keywords.reference}}, "boost": REFERENCE_SCORE}}
        must = [_any([cited, *([{"bool": {"must": must}}] if must else [])])]
    query = within(clause, *must)
    unwanted = [term for word in keywords.without for term, _ in word.terms]
    query["bool"]["must_not"] = [{"terms": {"lemmas": unwanted}}] if unwanted else []
    query["bool"]["must_not"] += map(_phrase, keywords.without_phrases)
    return query


def more_like(terms: Mapping[str, float]) -> Body:
    """`more_like_this` takes no weights, so there is one for each. Its defaults would drop a short text's terms."""
    by_weight = defaultdict(list)
    for term, weight in terms.items():
        by_weight[float(f"{weight:.2g}")].append(term)
    lenient = {"fields": ["lemmas"], "min_term_freq": 1, "min_doc_freq": 1, "minimum_should_match": 1}
    return _any(
        [
            {"more_like_this": lenient | {"like": " ".join(alike), "max_query_terms": len(alike), "boost": weight}}
            for weight, alike in by_weight.items()
        ]
    )


def title_starting(words: Sequence[str]) -> Body:
    return {"match_bool_prefix": {"title": {"query": " ".join(words), "operator": "and"}}}


def spelling(form: str, edits: int, fixed_letters: int) -> Body:
    """The suggester's defaults would skip short words, common words and words that some tender has."""
    always = {"suggest_mode": "always", "min_word_length": 1, "max_term_freq": 2**30, "size": 100}
    return {"text": form, "term": {"field": "words", "max_edits": edits, "prefix_length": fixed_letters} | always}


def marking(terms: Iterable[str], tags: tuple[str, str]) -> Body:
    """Whole texts, since both engines cut their snippets by the same rule."""
    return {
        "fields": {"text.*": {}},
        "highlight_query": {"match": {"lemmas": " ".join(terms)}},
        "require_field_match": False,
        "number_of_fragments": 0,
        "pre_tags": [tags[0]],
        "post_tags": [tags[1]],
    }


def _any(queries: list[Body]) -> Body:
    return {"bool": {"should": queries, "minimum_should_match": 1}} if queries else _NOTHING


def _word(word: Word) -> Body:
    terms = [{"term": {"lemmas": {"value": term, "boost": weight}}} for term, weight in word.terms]
    return terms[0] if len(terms) == 1 else {"dis_max": {"queries": terms}}


def _phrase(phrase: Sequence[str]) -> Body:
    return {"match_phrase": {"words": " ".join(phrase)}}
