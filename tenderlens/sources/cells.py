"""Single cells as people fill them in. A cell is text, or whatever JSON, a workbook or a database holds."""

import math
import re
import unicodedata
from collections.abc import Callable, Iterable
from datetime import date, datetime
from decimal import Decimal
from functools import lru_cache
from typing import Any, TypeAlias, TypeVar

import msgspec

from tenderlens.errors import InvalidInputError
from tenderlens.tender import Status, Verdict

T = TypeVar("T")
Parser: TypeAlias = Callable[[Any], Any]
"""Gives a cell's value, or `None` if it states nothing. Raises `ValueError` with what the cell should have been."""

_UNSTATED = {
    *("", "-", "--", "–", "—", "?", "n/a", "n.a.", "#n/a", "nan", "nat", "<na>", "null", "none", "nil", "\\n"),
    *("tbc", "tbd", "tba", "unknown", "not stated", "not specified", "not applicable", "not available", "undisclosed"),
    *("not disclosed", "not provided", "confidential", "to be confirmed", "to be determined", "ongoing", "rolling"),
    *("s/o", "s.o.", "n/d", "n.d.", "n/c", "aucun", "néant", "inconnu", "non précisé", "s/d", "no aplica", "ninguno"),
    *("k.a.", "keine angabe", "n.v.t.", "open until filled", "until further notice"),
}
_STATUS_WORDS: dict[Status, str] = {
    "open": "open active live current published ouvert ouverte actif encours publie abierto abierta activo activa "
    "vigente publicado publicada enplazo acceptingbids offen aktiv aperta aperto incorso aberta aberto",
    "closed": "closed expired archived evaluation underevaluation ferme fermee clos cloture cloturee expire expiree "
    "cerrado cerrada vencido vencida enevaluacion pendingaward geschlossen abgelaufen scaduta chiusa "
    "encerrada gesloten",
    "awarded": "awarded complete completed contracted attribue attribuee adjuge octroye adjudicado adjudicada "
    "vergeben aggiudicata homologada gegund",
    "cancelled": "cancelled canceled withdrawn unsuccessful terminated annule annulee infructueux sanssuite retire "
    "cancelado cancelada anulado anulada desierto desierta aufgehoben annullata revocata deserta revogada ingetrokken",
    "unknown": "unknown",
}
_VERDICT_WORDS: dict[Verdict, str] = {
    "upheld": "true t yes y 1 upheld sustained partlyupheld oui vrai accueillie fondee si verdadero estimado conlugar",
    "rejected": "false f no n 0 rejected denied dismissed notupheld non faux rejetee falso desestimado sinlugar",
    "withdrawn": "withdrawn retiree retire desistido retirado",
}
_STATUSES = {word: status for status, words in _STATUS_WORDS.items() for word in words.split()}
_VERDICTS = {word: verdict for verdict, words in _VERDICT_WORDS.items() for word in words.split()}
_LANGUAGE_NAMES = {
    "anglais": "en",
    "ingles": "en",
    "francais": "fr",
    "frances": "fr",
    "espanol": "es",
    "espagnol": "es",
}
_ITEM_BREAK = re.compile(r"[;|\r\n]")
_ANY_BREAK = re.compile(r"[;|\r\n]|,(?![^()]*\))")


def parsed(name: str, parse: Callable[..., T], cell: Any, *arguments: Any) -> T:
    try:
        return parse(cell, *arguments)
    except ValueError as error:
        raise refusal(name, cell, error) from None


def refusal(name: str, cell: Any, error: ValueError) -> InvalidInputError:
    return InvalidInputError(f"{name} {str(cell)[:80]!r} is not {error}")


def text(cell: Any) -> str:
    if isinstance(cell, str):
        return unicodedata.normalize("NFC", cell.replace("\0", "")).strip()  # PostgreSQL refuses NUL
    if isinstance(cell, list | dict):
        raise ValueError("a single value")
    if isinstance(cell, float | Decimal) and abs(float(cell)) < 10**18 and cell == int(cell):
        return str(int(cell))  # a spreadsheet holds the id 12 as 12.0
    return "" if cell is None else cell.isoformat() if isinstance(cell, date) else str(cell)


def stated(cell: Any) -> str | None:
    """The text, unless it is a way of saying nothing."""
    words = text(cell)
    return None if words.casefold() in _UNSTATED else words


def identifier(cell: Any) -> str:
    """An id as it was before a spreadsheet had it."""
    written = text(cell)
    if written.startswith('="') and written.endswith('"'):  # which keeps its leading zeros
        return written[2:-1]
    if "E+" in written and re.fullmatch(r"\d[.,]\d+E\+\d\d", written):
        raise ValueError("whole: a spreadsheet has rounded it. Format the column as text")
    return written


def key(name: str) -> str:
    """A name without its case, accents, spaces and punctuation."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", name.replace("#", "no")).casefold()))


def plain(cell: Any) -> Any:
    """A cell as JSON can hold it."""
    if isinstance(cell, str):
        return text(cell)
    if isinstance(cell, datetime) and cell.tzinfo is None and cell.time() == datetime.min.time():
        return cell.date().isoformat()
    if isinstance(cell, float | Decimal):
        number = float(cell)
        return int(number) if number.is_integer() and abs(number) < 2**53 else number if math.isfinite(number) else None
    if isinstance(cell, dict):
        return {str(name): plain(value) for name, value in cell.items()}
    return list(map(plain, cell)) if isinstance(cell, list | tuple) else msgspec.to_builtins(cell, enc_hook=str)


def items(cell: Any, commas: bool = False) -> list[str]:
    """The entries of a list, or of several packed in one cell, perhaps each behind a `*`."""
    if isinstance(cell, str) and cell.startswith('["'):
        cell = nested(list[str])(cell)
    parts = cell if isinstance(cell, list) else (_ANY_BREAK if commas else _ITEM_BREAK).split(text(cell))
    return [item for part in parts if (item := (stated(part) or "").lstrip("* "))]


def regions(cell: Any) -> tuple[str, ...]:
    starred = isinstance(cell, str) and cell.startswith("*")
    return tuple(dict.fromkeys(items(cell, commas=not starred)))


def count(cell: Any) -> int | None:
    if (words := stated(cell)) is None:
        return None
    if not (match := re.fullmatch(r"(\d{1,9})(?:[.,]0{1,2})?", words)):
        raise ValueError("a count")
    return int(match[1])


def greatest_count(written: Iterable[str]) -> int | None:
    """Of those that are plain numbers."""
    return max((int(one) for one in written if one.isdecimal() and len(one) < 10), default=None)


def status(cell: Any) -> Status | None:
    return _STATUSES.get(key(text(cell)))


def verdict(cell: Any) -> Verdict | None:
    word = key(stated(cell) or "")
    if word not in _VERDICTS and word not in ("", "pending", "undecided", "encours", "pendiente"):
        raise ValueError("true, false or withdrawn")
    return _VERDICTS.get(word)


@lru_cache(maxsize=1024)
def language(name: str) -> str:
    """ISO 639-1 for `EN`, `en-GB`, `fre`, `French` or `français`; blank if unknown, so that it is detected."""
    code = key(re.split(r"[-_(,;/ ]", name.strip())[0])
    if len(code) in (0, 2):
        return code
    import iso639

    known = next(filter(iso639.is_language, (code, code.title())), None)
    return _LANGUAGE_NAMES.get(code) or (iso639.Lang(known).pt1 if known else "")


def nested(kind: Any) -> Parser:
    """Reads a structure, or its JSON as a CSV export holds it."""

    def parse(cell: Any) -> Any:
        try:
            return msgspec.json.decode(cell, type=kind) if isinstance(cell, str) else msgspec.convert(plain(cell), kind)
        except msgspec.DecodeError as error:
            raise ValueError(f"well formed: {error}") from None

    return parse
