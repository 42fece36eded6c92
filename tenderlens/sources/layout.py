"""Publishers' own tables. Each is declared by a file in `layouts/`."""

import tomllib
from functools import cache
from pathlib import Path

import msgspec

from tenderlens.sources.options import DateOrder
from tenderlens.tender import Status


class Layout(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    name: str = ""
    source: str = ""
    signature: tuple[str, ...] = ()
    """The headings by which the layout is known."""
    columns: dict[str, str | tuple[str, ...]] = {}
    """Where each field is. Of several columns, the first that states a value counts."""
    patterns: dict[str, str] = {}
    """The part of a column's text to read."""
    statuses: dict[str, Status] = {}
    suppliers: str = ""
    """A pattern for each supplier packed in one cell, with the groups `supplier` and `supplier_id`."""
    timezone: str = ""
    currency: str = ""
    language: str = ""
    dates: DateOrder | None = None
    escaped: bool = False
    """Whether text holds HTML entities."""
    dated_id: bool = False
    """Whether an id is only unique together with the day of publication."""
    zero_is_unstated: bool = False
    row_per_language: bool = False


@cache
def layouts() -> list[Layout]:
    files = sorted((Path(__file__).parent / "layouts").glob("*.toml"))
    return [msgspec.convert(tomllib.loads(file.read_text("utf-8")), Layout) for file in files]
