"""The objects in a JSON or JSON Lines file of any size, out of whatever lists and packages hold them."""

import codecs
import io
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from itertools import accumulate
from typing import IO, Any, TypeAlias

import ijson
import msgspec

from tenderlens.errors import SourceError
from tenderlens.sources.columns import is_row
from tenderlens.sources.files import File
from tenderlens.sources.options import ReadOptions
from tenderlens.sources.table import Broken, Table

Objects: TypeAlias = Iterator[tuple[int, dict[str, Any] | Broken]]
"""Each under its line in JSON Lines, and otherwise under its place in the file."""

HELD_WHOLE = 2**22
"""A JSON value longer than this is streamed."""
DEEPEST = 100
_STEPS = bytes.maketrans(b"[{]}", bytes([1, 1, 255, 255]))
_NO_STEP = bytes(set(range(256)) - set(b'[{]}"'))
_PACKAGES = ("releases", "records", "opportunitiesData")
_USUAL_LISTS = (*_PACKAGES, "results", "data", "rows", "tenders", "notices", "opportunities")
_RELEASE_PARTS = {"tender", "planning", "parties", "awards", "contracts", "bids", "compiledRelease", "versionedRelease"}


class _Shallow:
    """Passes JSON on unless it is nested too deep, since ijson's memory grows with the square of the depth."""

    def __init__(self, stream: IO[bytes], name: str) -> None:
        self._stream, self._name = stream, name
        self._depth, self._unfinished = 0, b""

    def read(self, size: int) -> bytes:
        block = self._stream.read(size)
        unescaped = (self._unfinished + block).replace(b"\\\\", b"").replace(b'\\"', b"")
        parts = unescaped.translate(_STEPS, _NO_STEP).split(b'"')  # every other part is inside a string
        depths = list(accumulate(memoryview(b"".join(parts[::2])).cast("b"), initial=self._depth))
        if max(depths) > DEEPEST:
            raise SourceError(f"{self._name} is JSON nested more than {DEEPEST} deep, which no tender needs.")
        self._depth = depths[-1]
        self._unfinished = b'"' * (1 - len(parts) % 2) + b"\\" * unescaped.endswith(b"\\")
        return block


def objects(file: File, options: ReadOptions) -> Objects:
    with _utf8(file) as stream:
        head = stream.read(HELD_WHOLE)
    with _utf8(file) as stream:
        if _is_lines(head):
            for number, line in enumerate(stream, 1):
                yield from ((number, found) for found in _line(line, options))
            return
        try:
            prefix = _long_list(_Shallow(io.BytesIO(head), file.name)) if len(head) == HELD_WHOLE else ""
            values = ijson.items(_Shallow(stream, file.name), prefix, multiple_values=True)
            yield from enumerate((found for value in values for found in _unwrapped(value, options, bool(prefix))), 1)
        except ijson.JSONError as error:
            detail = error.args[0].decode(errors="replace") if isinstance(error.args[0], bytes) else str(error)
            cause = " ".join(detail.partition("(right here)")[0].split())
            raise SourceError(f"{file.name} is not valid JSON, or is cut short: {cause}") from error


def member(file: File, path: str) -> Any:
    """The value at a dotted path of a file that is known to be valid, such as `links.next`."""
    with _utf8(file) as stream, suppress(ijson.JSONError):
        return next(ijson.items(_Shallow(stream, file.name), path), None)
    return None


def is_empty_package(file: File) -> bool:
    """Whether a reply says in so many words that it has no releases."""
    with _utf8(file) as stream, suppress(msgspec.DecodeError, UnicodeError, RecursionError):
        package = msgspec.json.decode(stream.read(HELD_WHOLE))
        return isinstance(package, dict) and package.get("releases", package.get("records")) == []
    return False


def table(name: str, read: Callable[[], Objects]) -> Table:
    """Objects as rows. Any of them may bring a new key, so the header takes a pass of its own."""
    header = list({column: None for _, found in read() if isinstance(found, dict) for column in _flat(found)})

    def cells(found: dict[str, Any] | Broken) -> list[Any] | Broken:
        return found if isinstance(found, Broken) else list(map(_flat(found).get, header))

    return Table(name, header, lambda: ((number, cells(found)) for number, found in read()))


def _flat(found: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for name, value in found.items():
        if isinstance(value, dict) and name != "extra" and prefix.count(".") < 5:
            flat |= _flat(value, f"{prefix}{name}.")
        else:
            flat[prefix + name] = value
    return flat


@contextmanager
def _utf8(file: File) -> Iterator[IO[bytes]]:
    is_utf8 = file.is_utf8()
    with file.open() as stream:
        if is_utf8:
            stream.seek(3 if stream.read(3) == codecs.BOM_UTF8 else 0)
        yield stream if is_utf8 else codecs.EncodedFile(stream, "utf-8", file.encoding(), "replace")


def _is_lines(head: bytes) -> bool:
    """Whether there are several lines, and one of the first two is a whole object that starts at the margin."""
    lines = [line for line in head.lstrip().split(b"\n", 20) if line.strip()]
    whole = [line.startswith(b"{") and line.rstrip().endswith(b"}") for line in lines[:2]]
    return len(lines) > 1 and (whole[0] or (whole[1] and lines[0].startswith(b'{"') and b"[" not in lines[0]))


def _line(line: bytes, options: ReadOptions) -> list[dict[str, Any] | Broken]:
    try:
        return list(_unwrapped(msgspec.json.decode(line), options)) if line.strip() else []
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        return [Broken(f"the line is not valid JSON: {error}", line.decode(errors="replace"))]


def _long_list(head: _Shallow) -> str:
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
    flat = _flat(wrapper)
    lists = {name: value for name, value in flat.items() if isinstance(value, list)}
    if not lists:
        return None
    if listed or is_row(tuple(flat), options):  # an envelope may have a name or a title of its own
        lists = {name: value for name, value in lists.items() if name.rpartition(".")[2].lower() in _USUAL_LISTS}
    return max((value for value in lists.values() if value and isinstance(value[0], dict)), key=len, default=None)
