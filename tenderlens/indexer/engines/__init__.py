"""Keyword engines behind one interface."""

from pathlib import Path

from tenderlens.analyzers import Analyzer
from tenderlens.indexer.engines.base import Engine, Keywords, Matches, Word
from tenderlens.indexer.manifest import KEYWORDS
from tenderlens.settings import Settings

__all__ = ["Engine", "Keywords", "Matches", "Word", "open_engine"]


def open_engine(settings: Settings, analyzer: Analyzer, generation: Path) -> Engine:
    """The keyword index of one generation. Nothing is touched until it is created or read."""
    if settings.search_url:  # a worker's memory holds one engine's libraries, never both
        from tenderlens.indexer.engines.cluster import ClusterEngine

        return ClusterEngine(settings, analyzer, generation.name)
    from tenderlens.indexer.engines.embedded import TantivyEngine

    return TantivyEngine(generation / KEYWORDS, analyzer)
