"""Lists of category codes with their labels, in one language or several."""

import re
from collections.abc import Iterator
from pathlib import PurePosixPath

from tenderlens import codes
from tenderlens.errors import SourceError
from tenderlens.sources import cells, headings
from tenderlens.sources.fields import SCHEMES
from tenderlens.sources.options import ReadOptions
from tenderlens.sources.table import Broken, Table
from tenderlens.tender import Label, Record, Remark

_SCHEME = re.compile(rf"(?<![a-z])({'|'.join(SCHEMES)})(?![a-z])")
_CODE = re.compile(rf"(?:\d{{4}})?(?:{'|'.join(SCHEMES)})?(?:us)?(?:code|codigo)?(?:{'|'.join(SCHEMES)})?")
_LABEL = re.compile(r"label|title|name|description|libelle|intitule|nombre|descripcion")


def scheme_of(table: Table, options: ReadOptions) -> str | None:
    """The scheme that a table lists, if it has codes and labels and its name or headings say whose they are."""
    if options.codes:
        return options.codes.upper()
    code, labels = _columns(table)
    if code is None or not labels:
        return None
    others = [name for at, name in enumerate(table.header) if name and at != code and at not in labels.values()]
    if headings.places(others, set()).keys() - {"title", "description"}:
        return None
    # Beside columns that we don't know, a heading like `CPV code` may as well be a tender's.
    named = _SCHEME.search(" ".join([PurePosixPath(table.name).name, *([] if others else table.header)]).lower())
    return named[1].upper() if named else None


def labels(table: Table, scheme: str) -> Iterator[Record]:
    code, languages = _columns(table)
    if code is None or not languages:
        raise SourceError(f"{table.name} needs a column named code, and one named label or after a language, like fr.")
    yield Remark(
        table.name, f"labels of {scheme} codes, from {', '.join(table.header[at] for at in languages.values())}"
    )
    for line, row in table.rows():
        if isinstance(row, Broken):
            yield row.rejected(table.name, line)
        elif listed := codes.canonical(cells.text(row[code]), scheme):
            texts = {language: cells.text(row[at]) for language, at in languages.items()}
            yield from (Label(scheme, listed, language, text) for language, text in texts.items() if text)


def _columns(table: Table) -> tuple[int | None, dict[str, int]]:
    """Where the code is, and where the label in each language; one in no stated language is under `""`."""
    keys = [cells.key(name) for name in table.header]
    code = next((at for at, key in enumerate(keys) if key and _CODE.fullmatch(key)), None)
    languages: dict[str, int] = {}
    for at, key in enumerate(keys):
        rest = _LABEL.sub("", key)
        if at != code and key != "id" and (len(rest) == 2 or (rest != key and _CODE.fullmatch(rest))):
            languages.setdefault(rest if len(rest) == 2 else "", at)
    return code, languages
