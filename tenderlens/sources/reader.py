"""From a file, folder or archive to the reader that its content calls for. Readers are imported on use."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from tenderlens.errors import SourceError
from tenderlens.progress import Progress
from tenderlens.sources import cells, code_lists, columns, delimited, rows
from tenderlens.sources.files import File, NoTendersError, is_data
from tenderlens.sources.formats import format_of
from tenderlens.sources.options import ReadOptions
from tenderlens.sources.table import Table, of_objects
from tenderlens.tender import Record, Rejected, Remark

if TYPE_CHECKING:
    from tenderlens.sources.archives import Unpacker

Part = TypeVar("Part", File, Table)


class Reader:
    """Reads the parts of one source."""

    def __init__(self, options: ReadOptions, progress: Progress, downloaded: bool = False) -> None:
        self._options, self._progress, self._downloaded = options, progress, downloaded
        self._headings: dict[str, None] = {}

    def path(self, path: Path, name: str) -> Iterator[Record]:
        if not path.is_dir():
            return self.file(File(path, name, self._options.encoding, self._progress))
        inside = sorted(file.relative_to(path) for file in path.rglob("*") if file.is_file())
        files = (
            File(path / one, str(name / one), self._options.encoding, self._progress)
            for one in inside
            if is_data(one.as_posix())
        )
        return _each(name, files, self.file, _rejected)

    def file(self, file: File, unpacker: "Unpacker | None" = None) -> Iterator[Record]:
        match format_of(file):
            case "zip" | "tar" as kind:
                from tenderlens.sources.archives import Unpacker

                unpacker = unpacker or Unpacker(file)
                members = unpacker.members(file, kind == "zip")
                yield from _each(file.name, members, partial(self.file, unpacker=unpacker), _rejected)
            case "workbook":
                from tenderlens.sources import workbooks

                yield from _each(file.name, workbooks.tables(file, self._options), self.table, _remarked)
            case "parquet":
                from tenderlens.sources import isolated

                with isolated.parts(file, "parquet", "Parquet") as parts:
                    tables = (of_objects(file.name, part.rows) for part in parts.values())
                    yield from _each(file.name, tables, self.table, _remarked)
            case "xml":
                from tenderlens.sources import eforms

                yield from eforms.records(file, self._options)
            case "json":
                yield from chain(self._json(file), _assumed_encoding(file))
            case "delimited":
                yield from chain(self.table(delimited.table(file, self._options)), _assumed_encoding(file))

    def table(self, table: Table) -> Iterator[Record]:
        self._headings |= dict.fromkeys(table.header)
        if scheme := code_lists.scheme_of(table, self._options):
            return code_lists.labels(table, scheme)
        found = columns.recognise(table.header, self._options)
        if found.kind is None:
            names = ", ".join(name[:60] for name in table.header[:60] if name and name.isprintable())
            raise NoTendersError(
                f"{table.name} has no column that is known as a title or a description. "
                f"Name one with --map title=COLUMN. Its columns are: {names or 'none that can be read'}."
            )
        return rows.records(table, found, self._options, self._downloaded)

    def check_mapping(self) -> None:
        """Once all is read: a column that `--map` names must have been in some table."""
        keys = {*map(cells.key, self._headings)}
        for field, name in self._options.columns.items():
            if name and cells.key(name) not in keys:
                known = f"The columns are: {', '.join(self._headings)}" if keys else "Only tables can be mapped"
                raise SourceError(f"--map {field}={name} names a column that is not there. {known}.")

    def _json(self, file: File) -> Iterator[Record]:
        from tenderlens.sources import json_files, ocds

        read = partial(json_files.objects, file, self._options)
        first = next((found for _, found in read() if isinstance(found, dict)), None)
        if first is None:
            raise NoTendersError(f"{file.name} holds no tenders: its JSON lists no objects.")
        if ocds.is_ocds(first):
            return ocds.releases(file.name, read(), self._options, self._downloaded)
        return self.table(of_objects(file.name, read))


def _each(
    whole: str, parts: Iterable[Part], read: Callable[[Part], Iterator[Record]], report: Callable[[str, str], Record]
) -> Iterator[Record]:
    """A part that holds no tenders is reported and passed over, unless all are like it."""
    passed_over: list[str] = []
    any_read = False
    for part in parts:
        try:
            yield from read(part)
            any_read = True
        except NoTendersError as error:
            passed_over.append(str(error))
            yield report(part.name, f"it {str(error).removeprefix(f'{part.name} ')}")
    if not any_read:
        raise NoTendersError(" ".join(passed_over[:3]) or f"{whole} holds no tables, JSON or XML.")


def _rejected(name: str, cause: str) -> Record:
    return Rejected(name, 0, cause, "")


def _remarked(name: str, cause: str) -> Record:
    return Remark(name, f"not read: {cause}")


def _assumed_encoding(file: File) -> Iterator[Record]:
    if not file.stated_encoding and file.encoding == "cp1252":
        yield Remark(file.name, "not UTF-8, so read as Windows-1252; if letters look wrong, give --encoding")
