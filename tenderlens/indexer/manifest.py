"""Which generation is live and how much of it is committed. Replacing this one file is the commit."""

import os
from pathlib import Path

import msgspec

FORMAT = 8
"""Of derived files only. Raise it when they or the analyzers change, and every home rebuilds them."""
KEYWORDS, ROWS = "keywords", "rows"
"""The folders of a generation that change after it is built."""


class Recipe(msgspec.Struct, frozen=True):
    """The settings that a generation was built with. It goes on using them until one with the new ones is ready."""

    languages: tuple[str, ...]
    stop_words: dict[str, tuple[str, ...]]
    synonyms: tuple[tuple[str, ...], ...]
    semantic_model: str


class Manifest(msgspec.Struct, frozen=True, kw_only=True):
    generation: str
    origin: str
    """The format and the store that it belongs to. A generation of another origin is useless."""
    recipe: Recipe
    position: int = 0
    """How far the store's log has been applied."""
    sizes: dict[str, int] = {}
    sums: dict[str, tuple[int, int]] = {}
    """The committed length and the checksum of each file."""
    hollow: bool = False
    """Whether it stands in for a lost index and holds nothing yet, so that a search of it would be wrong."""
    trained: bool = False
    """Whether it was built whole, with models if there was anything to learn from."""
    sealed: int = 0
    """The rows that it was built with."""
    changes: int = 0
    """Tenders added, changed or deleted since."""
    languages: tuple[str, ...] = ()
    currencies: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()


def manifest_path(home: Path) -> Path:
    return home / "index" / "manifest.json"


def generation_path(home: Path, generation: str) -> Path:
    return home / "index" / generation


def read_manifest(home: Path) -> Manifest | None:
    """`None` if it is missing or damaged, which comes to the same: start afresh."""
    try:
        return msgspec.json.decode(manifest_path(home).read_bytes(), type=Manifest)
    except (FileNotFoundError, msgspec.DecodeError):
        return None


def write_manifest(home: Path, manifest: Manifest) -> None:
    draft = manifest_path(home).with_suffix(".draft")
    with draft.open("wb") as file:
        file.write(msgspec.json.encode(manifest))
        file.flush()
        os.fsync(file.fileno())
    draft.replace(manifest_path(home))
