"""Text to words and lemmas, by language. One definition drives every engine and model."""

from tenderlens.analyzers.analyzer import Analyzer
from tenderlens.analyzers.text import clean, fold, split, unescaped

__all__ = ["Analyzer", "clean", "fold", "split", "unescaped"]
