"""Fit a generation's models on the stored tenders, or on an even sample of very many."""

from collections.abc import Iterable

import numpy as np
from msgspec import structs

from tenderlens.analyzers import Analyzer
from tenderlens.batches import batched
from tenderlens.errors import UnavailableError
from tenderlens.indexer.models.advisor import Example, fit_advisor
from tenderlens.indexer.models.categories import fit_categories, kind_of
from tenderlens.indexer.models.classifier import Features, facts_of, fit_classifier
from tenderlens.indexer.models.lda import fit_topics
from tenderlens.indexer.models.models import Models, meaning_of, summary
from tenderlens.indexer.models.semantic import distil
from tenderlens.indexer.models.subjects import Notice, subject_weights
from tenderlens.indexer.models.topic_ids import identified
from tenderlens.indexer.models.vocabulary import Vocabulary, VocabularyLearner
from tenderlens.procurement import Procurement
from tenderlens.progress import Progress
from tenderlens.settings import Settings
from tenderlens.store.taxonomy import Taxonomy, TopicMemory

SAMPLE = 100_000
_FEWEST_WINS, _MOST_SUPPLIERS = 3, 1_000
_COMMON_TERMS = 10_000


def train(
    procurements: Iterable[Procurement], settings: Settings, analyzer: Analyzer, taxonomy: Taxonomy, progress: Progress
) -> tuple[Models | None, list[str]]:
    """The models, unless there is nothing to learn from, and warnings about any that had to be left out."""
    learner = VocabularyLearner(analyzer)
    titles, summaries, facts, kinds, wins = [], [], [], [], []
    notices: list[Notice] = []
    coded: list[Example] = []
    languages: set[str] = set()
    for row, procurement in enumerate(procurements):
        tender = procurement.versions()[-1].tender
        passages = analyzer.passages(tender)
        learner.add(passages)
        titles.append(passages[0].title)
        summaries.append(summary(passages[0]))
        notices.append(Notice.of(tender, summaries[-1], passages[0].language))
        facts.append(facts_of(tender))
        kinds.append(kind_of(tender))
        if tender.categories:
            coded.append(Example(row, procurement.number, structs.replace(tender, description="", lots=(), extra={})))
        languages.update(passage.language for passage in passages)
        winners = {award.supplier_id or award.supplier for award in procurement.awards} - {""}
        wins += [(row, winner) for winner in sorted(winners)]
        if row % 1_000 == 0:
            progress("Learning words", row, None)
    if not summaries:
        return None, []
    vocabulary, texts = learner.finish()
    slots, weights = map(np.vstack, zip(*map(vocabulary.weigh, batched(texts, 2_000)), strict=True))

    progress("Learning meaning", 0, None)
    semantic, warnings = None, []
    if settings.semantic_model != "none":
        try:
            words = _worth_embedding(vocabulary, analyzer, languages)

            def lesson(row: int) -> str:
                own = vocabulary.in_place_of_boilerplate(texts[row][1])
                return summaries[row] if own is None else f"{titles[row]}. {own}"

            semantic = distil(settings.semantic_model, words, slots, weights, lesson, len(vocabulary.terms))
        except UnavailableError as error:
            warnings.append(f"{error} Everything works without meaning; run `tenderlens reindex` to try again.")
    progress("Learning topics", 0, None)
    subjects = subject_weights(slots, weights, [title for title, _ in texts], notices, vocabulary, analyzer)
    topics = fit_topics(slots, subjects, vocabulary, semantic, taxonomy.read(TopicMemory))
    with taxonomy.editing(TopicMemory) as memory:
        topics = identified(topics, vocabulary, memory)
    progress("Learning categories and suppliers", 0, None)
    features = Features.of(slots, weights, meaning_of(semantic, slots, weights), facts)
    suppliers = fit_classifier(features, wins, fewest=_FEWEST_WINS, most_labels=_MOST_SUPPLIERS)
    categories, advisor = fit_categories(features, kinds), fit_advisor(features, coded)
    return Models(vocabulary, semantic, topics, categories, suppliers, advisor), warnings


def _worth_embedding(vocabulary: Vocabulary, analyzer: Analyzer, languages: set[str]) -> dict[int, str]:
    """The transformer can say nothing useful about a rare name or code."""
    return {
        number: form
        for number, (term, form) in enumerate(zip(vocabulary.terms, vocabulary.forms, strict=True))
        if term and (number < _COMMON_TERMS or any(analyzer.language(code).knows(term) for code in languages))
    }
