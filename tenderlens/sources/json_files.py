"""The objects in a JSON or JSON Lines file of any size, out of whatever lists and packages hold them."""

import io
from collections.abc import Iterator
from contextlib import suppress
from itertools import accumulate
from typing import Any, TextIO

import ijson
import msgspec

from tenderlens.errors import SourceError
from tenderlens.sources.columns import is_row
from tenderlens.sources.files import LONGEST_ROW, MOST_VALUES, TOO_LONG, File, values_in
from tenderlens.sources.options import ReadOptions
from tenderlens.sources.table import Broken, Objects, flattened

HELD_WHOLE = 2**22
"""A JSON value longer than this is streamed."""
DEEPEST = 100
_BUFFER = 2**19
"""ijson reads an unfinished string again with each buffer, so small ones make a long string slow."""
_STEPS = bytes.maketrans(b"[{]}", bytes([1, 1, 255, 255]))
_NO_STEP = bytes(set(range(256)) - set(b'[{]}"'))
_PACKAGES = ("releases", "records", "opportunitiesData")
_USUAL_LISTS = (*_PACKAGES, "results", "data", "rows", "tenders", "notices", "opportunities")
_RELEASE_PARTS = {"tender", "planning", "parties", "awards", "contracts", "bids", "compiledRelease", "versionedRelease"}


class _Guarded:
    """Passes JSON on unless a value is too long to hold, or so deep that ijson's memory would grow with its square."""

    def __init__(self, text: TextIO, name: str) -> None:
        self._text, self._name = text, name
        self._depth, self._unfinished = 0, b""
        self._characters = self._values = 0

    def release(self) -> None:
        """Say that nothing which has been read is still held."""
        self._characters = self._values = 0

    def read(self, size: int) -> bytes:
        if self._characters > LONGEST_ROW or self._values > MOST_VALUES:
            raise SourceError(f"{self._name} has a JSON value of {TOO_LONG}.")
        text = self._text.read(size)
        self._characters += len(text)
        self._values += values_in(text)
        block = text.encode()
        unescaped = (self._unfinished + block).replace(b"\\\\", b"").replace(b'\\"', b"")
        parts = unescaped.translate(_STEPS, _NO_STEP).split(b'"')  # every other part is inside a string
        depths = list(accumulate(memoryview(b"".join(parts[::2])).cast("b"), initial=self._depth))
        if max(depths) > DEEPEST:
            raise SourceError(f"{self._name} is JSON nested more than {DEEPEST} deep, which no tender needs.")
        self._depth = depths[-1]
        self._unfinished = b'"' * (1 - len(parts) % 2) + b"\\" * unescaped.endswith(b"\\")
        return block


def objects(file: File, options: ReadOptions) -> Objects:
    head = _head(file)
    if _is_lines(head):
        return ((number, found) for number, line in enumerate(file.lines(), 1) for found in _line(line, options))
    prefix = _long_list(_Guarded(io.StringIO(head), file.name)) if len(head) == HELD_WHOLE else ""
    unwrapped = (found for value in _values(file, prefix) for found in _unwrapped(value, options, bool(prefix)))
    return enumerate(unwrapped, 1)


def next_page(file: File) -> Any:
    """What `links.next` says, in a file that is known to be valid."""
    with file.text() as text, suppress(ijson.JSONError):
        guarded = _Guarded(text, file.name)
        for path, _, value in ijson.parse(guarded, buf_size=_BUFFER):
            guarded.release()
            if path == "links.next":
                return value
    return None


def is_empty_package(file: File) -> bool:
    """Whether a reply says in so many words that it has no releases."""
    with suppress(msgspec.DecodeError, RecursionError):
        package = msgspec.json.decode(_head(file))
        return isinstance(package, dict) and package.get("releases", package.get("records")) == []
    return False


def _head(file: File) -> str:
    with file.text() as text:
        return text.read(HELD_WHOLE)


def _values(file: File, prefix: str) -> Iterator[Any]:
    with file.text() as text:
        guarded = _Guarded(text, file.name)
        try:
            for value in ijson.items(guarded, prefix, multiple_values=True, buf_size=_BUFFER):
                guarded.release()
                yield value
        except ijson.JSONError as error:
            detail = error.args[0].decode(errors="replace") if isinstance(error.args[0], bytes) else str(error)
            cause = " ".join(detail.partition("(right here)")[0].split())
            raise SourceError(f"{file.name} is not valid JSON, or is cut short: {cause}") from error


def _is_lines(head: str) -> bool:
    """Whether there are several lines, and one of the first two is a whole object that starts at the margin."""
    lines = [line for line in head.lstrip().split("\n", 20) if line.strip()]
    whole = [line.startswith("{") and line.rstrip().endswith("}") for line in lines[:2]]
    return len(lines) > 1 and (whole[0] or (whole[1] and lines[0].startswith('{"') and "[" not in lines[0]))


def _line(line: str, options: ReadOptions) -> list[dict[str, Any] | Broken]:
    try:
        return list(_unwrapped(msgspec.json.decode(line), options)) if line.strip() else []
    except (msgspec.DecodeError, RecursionError) as error:
        return [Broken(f"the line is not valid JSON: {error}", line)]


def _long_list(head: _Guarded) -> str:
    """Where the items are of the list that makes a document long. If its first value ends within `head`, nowhere."""
    open_lists: list[str] = []
    finished: set[str] = set()
    with suppress(ijson.IncompleteJSONError):
        for prefix, event, _ in ijson.parse(head):
            if event == "start_array":
                open_lists.append(f"{prefix}.item".lstrip("."))
            elif event == "end_array":
                open_lists.pop()
            if event in ("end_map", "end_array"):
                if not prefix:
                    return ""
                finished.add(prefix)
    packaged = [path for path in open_lists if not _RELEASE_PARTS & {*path.split(".")}]
    return next((path for path in packaged if path in finished), packaged[0] if packaged else "")


def _unwrapped(value: Any, options: ReadOptions, listed: bool = False) -> Iterator[dict[str, Any] | Broken]:
    if isinstance(value, list):
        for item in value:
            yield from _unwrapped(item, options, True)
    elif not isinstance(value, dict):
        yield Broken("this is not a JSON object", str(value))
    elif "ocid" not in value and (inside := _contents(value, options, listed)) is not None:
        yield from _unwrapped(inside, options)
    else:
        yield value


def _contents(wrapper: dict[str, Any], options: ReadOptions, listed: bool) -> list[Any] | None:
    """The list that an object is only an envelope for, if it is one."""
    for name in _PACKAGES:
        if isinstance(wrapper.get(name), list):
            return list(wrapper[name])
    flat = flattened(wrapper)
    lists = {name: value for name, value in flat.items() if isinstance(value, list)}
    if not lists:
        return None
    if listed or is_row(tuple(flat), options):  # an envelope may have a name or a title of its own
        lists = {name: value for name, value in lists.items() if name.rpartition(".")[2].lower() in _USUAL_LISTS}
    return max((value for value in lists.values() if value and isinstance(value[0], dict)), key=len, default=None)
