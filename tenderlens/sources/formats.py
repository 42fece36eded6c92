"""From a file, folder or archive to the reader that its content calls for. Readers are imported on use."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain
from pathlib import Path

from tenderlens.errors import SourceError
from tenderlens.progress import Progress
from tenderlens.sources import cells, code_lists, columns, delimited, rows
from tenderlens.sources.files import File, NoTendersError, is_data, legible
from tenderlens.sources.options import ReadOptions
from tenderlens.sources.table import Table
from tenderlens.tender import Record, Rejected, Remark

DEEPEST_ARCHIVE = 3


class Reader:
    """Reads the parts of one source."""

    def __init__(self, options: ReadOptions, progress: Progress, downloaded: bool = False) -> None:
        self._options, self._progress, self._downloaded = options, progress, downloaded
        self._headings: dict[str, None] = {}

    def path(self, path: Path, name: str) -> Iterator[Record]:
        if not path.is_dir():
            return self.file(File(path, name, self._options.encoding, self._progress))
        found = sorted(
            file for file in path.rglob("*") if file.is_file() and is_data(file.relative_to(path).as_posix())
        )
        named = ((file, legible(str(Path(name, file.relative_to(path))))) for file in found)
        return _each(name, ((label, partial(self.path, file, label)) for file, label in named))

    def file(self, file: File, depth: int = 0) -> Iterator[Record]:
        match file.format():
            case "zip" | "tar":
                if depth == DEEPEST_ARCHIVE:
                    raise SourceError(f"{file.name} is inside {DEEPEST_ARCHIVE} other archives. Unpack it first.")
                yield from _each(file.name, ((one.name, partial(self.file, one, depth + 1)) for one in file.members()))
            case "workbook":
                from tenderlens.sources import workbooks

                sheets = workbooks.tables(file, self._options)
                yield from _each(file.name, ((sheet.name, partial(self.table, sheet)) for sheet in sheets), Remark)
            case "parquet":
                from tenderlens.sources import json_files, parquet

                yield from self.table(json_files.table(file.name, partial(parquet.objects, file)))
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
        return self.table(json_files.table(file.name, read))


def _each(
    whole: str, parts: Iterable[tuple[str, Callable[[], Iterator[Record]]]], report: type[Rejected | Remark] = Rejected
) -> Iterator[Record]:
    """A part that holds no tenders is reported and passed over, unless all are like it."""
    passed_over: list[str] = []
    count = 0
    for count, (name, read) in enumerate(parts, 1):  # noqa: B007
        try:
            yield from read()
        except NoTendersError as error:
            passed_over.append(str(error))
            cause = str(error).removeprefix(f"{name} ")
            yield Rejected(name, 0, f"it {cause}", "") if report is Rejected else Remark(name, f"not read: it {cause}")
    if count == len(passed_over):
        raise NoTendersError(" ".join(passed_over[:3]) or f"{whole} holds no tables, JSON or XML.")


def _assumed_encoding(file: File) -> Iterator[Record]:
    if not file.stated_encoding and file.encoding() == "cp1252":
        yield Remark(file.name, "not UTF-8, so read as Windows-1252; if letters look wrong, give --encoding")
