"""Tantivy, in process. Text is lemmatised before it gets here, since Tantivy's own analyzers only stem."""

import shutil
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from string import ascii_lowercase
from typing import Any

import msgspec
import tantivy
from rapidfuzz import process
from rapidfuzz.distance import OSA
from tantivy import Occur, Query

from tenderlens.analyzers import Analyzer
from tenderlens.clauses import FACETS, MEASURES, AllOf, Among, AnyOf, Between, Clause, Facet, Has, Mentions, Not
from tenderlens.indexer.engines.base import (
    FACET_VALUES,
    REFERENCE_SCORE,
    Keywords,
    Matches,
    Word,
    document,
    highlighter,
)
from tenderlens.indexer.entry import Entry
from tenderlens.requests import Sort

# One thread with plenty of room writes few segments, and a search pays for each. With less, little is left to commit.
_LASTING_BYTES, _PASSING_BYTES = 768 * 2**20, 32 * 2**20
_COMPLETED_WORDS = 12
_FEW_TERMS = 100
Parts = list[tuple[Occur, Query]]


class TantivyEngine:
    def __init__(self, folder: Path, analyzer: Analyzer) -> None:
        self._folder, self._analyzer, self._schema = folder, analyzer, _schema()
        words = tantivy.TextAnalyzerBuilder(tantivy.Tokenizer.whitespace())
        self._folding = words.filter(tantivy.Filter.lowercase()).filter(tantivy.Filter.ascii_fold()).build()
        self._index: tantivy.Index | None = None
        self._filter = lru_cache(256)(self._filter_parts)
        self._words_from = lru_cache(64)(self._read_words)

    def create(self, words: Mapping[str, Iterable[str]]) -> None:
        self._folder.mkdir(parents=True)
        tantivy.Index(self._schema, str(self._folder))

    def publish(self) -> None:
        """The manifest is all that names a folder."""

    def drop(self) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)

    def write(self, stale: Sequence[int] | None, entries: Iterable[Entry], lasting: bool) -> None:
        writer = self._open().writer(_LASTING_BYTES if lasting else _PASSING_BYTES, 1)
        try:
            writer.garbage_collect_files()  # a commit that was killed leaves files under the names that this one needs
            if stale is None:
                writer.delete_all_documents()
            elif stale:
                writer.delete_documents_by_query(self._query(Among(tuple(stale))))
            for entry in entries:
                writer.add_json(msgspec.json.encode(document(entry, self._analyzer)).decode())
            writer.commit()
        finally:
            writer.wait_merging_threads()  # which also lets go of the lock

    def refresh(self) -> None:
        index = self._open()
        index.reload()
        self._searcher = index.searcher()
        self._words_from.cache_clear()

    def count(self) -> int:
        return self._searcher.num_docs

    def search(
        self, keywords: Keywords, clause: Clause, limit: int, *, sort: Sort = "relevance", count: bool = False
    ) -> Matches:
        return self._top(self._keyword_parts(keywords), clause, limit, sort, count)

    def like(self, terms: Mapping[str, float], clause: Clause, limit: int) -> Matches:
        alike = Query.boolean_query([(Occur.Should, self._term(term, weight)) for term, weight in terms.items()])
        return self._top([(Occur.Must, alike)], clause, limit)

    def numbers(self, clause: Clause) -> list[int]:
        return self._top([], clause, max(self._top([], clause, 1, count=True).total, 1)).numbers

    def facets(self, keywords: Keywords, clause: Clause, names: Sequence[Facet]) -> dict[Facet, dict[str, int]]:
        wanted = {name: {"terms": {"field": name, "size": FACET_VALUES}} for name in names}
        found = self._searcher.aggregate(_all(self._keyword_parts(keywords) + self._filter(clause)), wanted)
        return {name: {bucket["key"]: bucket["doc_count"] for bucket in found[name]["buckets"]} for name in names}

    def frequencies(self, terms: Sequence[str]) -> list[int]:
        return [self._searcher.doc_freq("lemmas", term) for term in terms]

    def spellings(self, form: str, edits: int) -> list[tuple[str, int, int]]:
        by_length = self._words_from(form[0])
        pool = [
            word for length in range(len(form) - edits, len(form) + edits + 1) for word in by_length.get(length, ())
        ]
        # A slip in the first letter is rare, so it is only looked for as the one slip.
        pool += [form[1:], form[1] + form[0] + form[2:]]
        pool += [letter + rest for letter in ascii_lowercase for rest in (form, form[1:])]
        near = {w: d for w, d, _ in process.extract(form, pool, scorer=OSA.distance, score_cutoff=edits, limit=None)}
        counted = ((word, int(distance), self._searcher.doc_freq("words", word)) for word, distance in near.items())
        return [spelling for spelling in counted if spelling[2]]

    def titles_starting(self, words: Sequence[str], clause: Clause, limit: int) -> list[int]:
        *whole, begun = self._folding.analyze(" ".join(words))
        parts = [(Occur.Must, Query.term_query(self._schema, "title", word, "basic")) for word in whole]
        if whole:  # few titles are left, so any ending is worth finding
            endings = self._searcher.terms_with_prefix("title", begun, limit=20 * _COMPLETED_WORDS)
        else:
            endings = self._searcher.terms_with_prefix("title", begun, limit=_COMPLETED_WORDS)
        parts.append((Occur.Must, self._any_of("title", [word for word, _ in endings])))
        return self._top(parts, clause, limit, "-published").numbers

    def highlight(self, keywords: Keywords, texts: Mapping[int, str], languages: Sequence[str]) -> list[str]:
        return highlighter(keywords, self._analyzer, languages).snippets(texts.values())

    def _open(self) -> tantivy.Index:
        if self._index is None:
            index = tantivy.Index.open(str(self._folder))
            index.register_tokenizer("folding", self._folding)
            index.config_reader("Manual")
            self._index = index
        return self._index

    def _top(self, parts: Parts, clause: Clause, limit: int, sort: Sort = "relevance", count: bool = False) -> Matches:
        query, searcher = _all(parts + self._filter(clause)), self._searcher
        if sort == "relevance":
            found = searcher.search(query, limit, count)
        else:
            order = tantivy.Order.Desc if sort.startswith("-") else tantivy.Order.Asc
            found = searcher.search(query, limit, count, order_by_field=sort.lstrip("-"), order=order)
        keys, addresses = zip(*hits, strict=False) if (hits := found.hits) else ((), ())
        numbers: list[Any] = searcher.fast_field_values("number", list(addresses))
        scores = list(keys) if sort == "relevance" else [0.0] * len(hits)
        return Matches(numbers, scores, found.count if count else len(hits))  # type: ignore[attr-defined]

    def _keyword_parts(self, keywords: Keywords) -> Parts:
        words = [self._word(word) for word in keywords.words]
        if words and not keywords.every:
            words = [Query.boolean_query([(Occur.Should, word) for word in words])]
        parts = [(Occur.Must, query) for query in (*words, *map(self._phrase, keywords.phrases))]
        if keywords.reference and self._searcher.doc_freq("reference", keywords.reference):
            cited = Query.term_query(self._schema, "reference", keywords.reference, "basic")
            either = [Query.const_score_query(cited, REFERENCE_SCORE), *([_all(parts)] if parts else [])]
            parts = [(Occur.Must, Query.boolean_query([(Occur.Should, query) for query in either]))]
        parts += [(Occur.MustNot, self._word(word)) for word in keywords.without]
        return parts + [(Occur.MustNot, self._phrase(phrase)) for phrase in keywords.without_phrases]

    def _term(self, term: str, weight: float) -> Query:
        query = Query.term_query(self._schema, "lemmas", term, "freq")
        return query if weight == 1 else Query.boost_query(query, weight)

    def _word(self, word: Word) -> Query:
        terms = [self._term(term, weight) for term, weight in word.terms]
        return terms[0] if len(terms) == 1 else Query.disjunction_max_query(terms)

    def _phrase(self, phrase: Sequence[str]) -> Query:
        words: list[Any] = self._folding.analyze(" ".join(phrase))
        if len(words) == 1:
            return Query.term_query(self._schema, "words", words[0], "freq")
        return Query.phrase_query(self._schema, "words", words)

    def _filter_parts(self, clause: Clause) -> Parts:
        """Flat, since excluding the few is far cheaper than intersecting with all but them."""
        match clause:
            case AllOf(clauses):
                return [part for one in clauses for part in self._filter_parts(one)]
            case Not(excluded):
                return [(Occur.MustNot, self._query(excluded))]
        return [(Occur.Must, Query.const_score_query(self._query(clause), 0.0))]

    def _query(self, clause: Clause) -> Query:
        match clause:
            case Has(tag, keys):
                return self._any_of("tag", [f"{tag}:{key}" for key in keys])
            case Among(numbers):
                return self._any_of("number", numbers)
            case Between(measure, low, high):
                low, high = (None if bound is None else float(bound) for bound in (low, high))
                return Query.range_query(self._schema, measure, tantivy.FieldType.Float, low, high)
            case Mentions(lemmas, phrases):
                sets = [_all([(Occur.Must, self._term(lemma, 1)) for lemma in together]) for together in lemmas]
                return Query.boolean_query([(Occur.Should, one) for one in (*sets, *map(self._phrase, phrases))])
            case AnyOf(clauses):
                return Query.boolean_query([(Occur.Should, self._query(one)) for one in clauses])
        return _all(self._filter_parts(clause))

    def _any_of(self, field: str, values: Sequence[str | int]) -> Query:
        """A set of terms is compiled to an automaton for each search, which only pays for many."""
        if len(values) > _FEW_TERMS:
            return Query.term_set_query(self._schema, field, values)
        terms = [Query.term_query(self._schema, field, value, "basic") for value in values]
        return terms[0] if len(terms) == 1 else Query.boolean_query([(Occur.Should, term) for term in terms])

    def _read_words(self, initial: str) -> dict[int, list[str]]:
        by_length = defaultdict(list)
        for word, _ in self._searcher.terms_with_prefix("words", initial):
            if word.isalpha():
                by_length[len(word)].append(word)
        return by_length


def _all(parts: Parts) -> Query:
    """Tantivy matches nothing where there are only exclusions."""
    if not parts or (parts[0][0] == Occur.MustNot and all(occur == Occur.MustNot for occur, _ in parts)):
        parts = [(Occur.Must, Query.const_score_query(Query.all_query(), 0.0)), *parts]
    return parts[0][1] if len(parts) == 1 else Query.boolean_query(parts)


def _schema() -> tantivy.Schema:
    builder = tantivy.SchemaBuilder()
    builder.add_integer_field("number", indexed=True, fast=True)
    builder.add_text_field("lemmas", tokenizer_name="whitespace", index_option="freq")
    builder.add_text_field("words", tokenizer_name="folding", index_option="position")
    builder.add_text_field("title", tokenizer_name="folding", index_option="basic")
    for name in ("reference", "tag"):
        builder.add_text_field(name, tokenizer_name="raw", index_option="basic")
    for facet in FACETS:
        builder.add_text_field(facet, fast=True, tokenizer_name="raw", index_option="basic")
    for measure in MEASURES:
        builder.add_float_field(measure, fast=True)
    return builder.build()
