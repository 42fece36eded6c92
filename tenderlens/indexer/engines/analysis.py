"""The cluster's lemmatising analyzers, generated from `analyzers` out of filters that every distribution has.

Spanish alone would take 630,000 rules, or 15 MB of cluster state for each index. So an index gets the rules for the
words that its tenders use, and the regular plural for the rest.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from itertools import islice, product
from typing import Any

from tenderlens.analyzers import Analyzer, clean, fold, split
from tenderlens.analyzers.analyzer import Synonym
from tenderlens.analyzers.language import Language
from tenderlens.analyzers.text import LONGEST_WORD

MOST_RULES = 50_000
"""For each language."""
OTHER = "other"
"""Stands for any language that is not configured."""
_MOST_INFLECTIONS = 32
_PLURAL = rf"^([a-z]{{3,{LONGEST_WORD - 2}}}[a-hj-rtv-z])s$"
_LETTER, _WORD_PART = r"\p{L}", r"[\p{L}\p{N}_]"


def analysis(analyzer: Analyzer, words: Mapping[str, Iterable[str]]) -> dict[str, Any]:
    """An index's `analysis` settings. `words` are those that its tenders use, by language, the commoner first."""
    placeholders = {f"0synonym{number}": synonym for number, synonym in enumerate(analyzer.synonyms)}
    filters: dict[str, Any] = {
        "regular_plural": {"type": "pattern_replace", "pattern": _PLURAL, "replacement": "$1"},
        "each_reading": {"type": "pattern_capture", "patterns": ["([^|]+)"], "preserve_original": False},
        "word_length": {"type": "length", "max": LONGEST_WORD},
        # The tokenizer would split a synonym's own term, so it takes that name last.
        "synonym_terms": _overrides({name: one.term for name, one in placeholders.items()}),
    }
    analyzers: dict[str, Any] = {"folding": {"tokenizer": "whitespace", "filter": ["lowercase", "asciifolding"]}}
    for name, language in {**analyzer.languages, OTHER: analyzer.language("")}.items():
        members = [word for synonym in analyzer.synonyms for member in synonym.members for word in split(clean(member))]
        known = list(dict.fromkeys([*members, *_irregular_plurals(language.code), *words.get(language.code, ())]))
        stopped = {word: f"~{word}" for word in sorted(filter(str.isalnum, language.stop_words))}
        synonyms = list(_synonym_rules(language, placeholders, known))
        filters |= {
            f"acronyms_{name}": _overrides({word.upper(): word for word in sorted(language.acronyms)}),
            f"lemmas_{name}": _overrides(dict(islice(_lemmas(language, known), MOST_RULES)) | stopped),
            f"synonyms_{name}": {"type": "synonym", "synonyms": synonyms, "lenient": True} if synonyms else None,
            f"stop_{name}": {"type": "stop", "stopwords": list(stopped.values())} if stopped else None,
        }
        # A word stays one token, with its readings between bars, until synonyms have been found.
        steps = [f"acronyms_{name}", "lowercase", "asciifolding", f"lemmas_{name}"]
        steps += ["regular_plural"] if language.code else []
        steps += [f"synonyms_{name}", f"stop_{name}", "each_reading", "word_length", "synonym_terms"]
        used = [step for step in steps if filters.get(step, True)]
        analyzers[f"lemmas_{name}"] = {"char_filter": ["initials"], "tokenizer": "words", "filter": used}
    initials = rf"[.&](?<=(?<!{_WORD_PART}){_LETTER}.)(?={_LETTER}(?!{_WORD_PART}))"
    return {
        "char_filter": {"initials": {"type": "pattern_replace", "pattern": initials, "replacement": ""}},
        "tokenizer": {"words": {"type": "pattern", "pattern": r"[^\p{L}\p{N}]+"}},
        "filter": {name: definition for name, definition in filters.items() if definition},
        "analyzer": {name: {"type": "custom"} | definition for name, definition in analyzers.items()},
    }


def _overrides(replacements: Mapping[str, str]) -> dict[str, Any] | None:
    rules = [f"{old} => {new}" for old, new in replacements.items()]
    return {"type": "stemmer_override", "rules": rules} if rules else None


def _lemmas(language: Language, words: Iterable[str]) -> Iterator[tuple[str, str]]:
    """For the words that folding and the regular plural would get wrong."""
    seen = set(language.stop_words)
    for word in words:
        form = fold(word)
        form = form if form.isascii() else word.lower()  # the cluster folds only the Latin script
        if form.isalnum() and form not in seen and (token := "|".join(language.lemmas(word))):
            seen.add(form)
            if token != (re.sub(_PLURAL, r"\1", form) if language.code else form) and "," not in token:
                yield form, f"{token}|" if re.match(_PLURAL, token) else token


def _synonym_rules(language: Language, synonyms: Mapping[str, Synonym], words: Sequence[str]) -> Iterator[str]:
    """The cluster analyses these rules too, so it takes one for each inflection that has readings of its own."""
    inflections: dict[str, dict[str, str]] = defaultdict(dict)
    for word in words if synonyms else ():
        inflections[language.main_lemma[word] or fold(word)].setdefault(language.all_lemmas[word], word)
    for placeholder, synonym in synonyms.items():
        for phrase in filter(None, (split(clean(member)) for member in synonym.members)):
            choices = [inflections[language.main_lemma[word] or fold(word)].values() for word in phrase]
            for written in map(" ".join, islice(product(*choices), _MOST_INFLECTIONS)):
                yield f"{written} => {written}, {placeholder}"


@cache
def _irregular_plurals(code: str) -> list[str]:
    language = Language(code)
    endings = tuple(many for many, _ in language.plurals)
    return [form for form in language.dictionary.forms() if form.endswith(endings)] if endings else []
