"""The script that `isolated.py` runs: a file on standard input, to pickled batches of its rows on standard output."""

import io
import pickle
import re
import sys
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import IO, Any, TypeAlias

Rows: TypeAlias = Iterator[tuple[int, dict[Any, Any]]]
Parts: TypeAlias = Iterator[tuple[str, Rows]]

_BATCH = 200
_LONG_RUN = re.compile(rb'( table:number-(?:rows|columns)-repeated)="\d{4,}"')


def parquet(file: IO[bytes]) -> Parts:
    from arro3.io import read_parquet

    def rows() -> Iterator[dict[str, Any]]:
        for batch in read_parquet(file):
            names, columns = batch.schema.names, [column.to_pylist() for column in batch.columns]
            yield from (dict(zip(names, cells, strict=True)) for cells in zip(*columns, strict=True))

    yield "", enumerate(rows(), 1)


def calamine(file: IO[bytes]) -> Parts:
    """Any kind of workbook, and quickly, but it holds the whole rectangle of a sheet, empty cells and all."""
    from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    workbook = CalamineWorkbook.from_filelike(file)
    for about in workbook.sheets_metadata:
        if about.visible == SheetVisibleEnum.Visible and about.typ == SheetTypeEnum.WorkSheet:
            sheet = workbook.get_sheet_by_name(about.name, load_merged_cells=False)
            if sheet.height:
                yield about.name, _filled(sheet.iter_rows(), {""})
            del sheet


def openpyxl(file: IO[bytes]) -> Parts:
    """Only `.xlsx`, and slowly, but a row at a time."""
    from openpyxl import load_workbook
    from openpyxl.cell.cell import ERROR_CODES

    for sheet in load_workbook(file, read_only=True, data_only=True).worksheets:
        if sheet.sheet_state == "visible":
            sheet.reset_dimensions()  # or every row would be padded to the furthest cell
            yield sheet.title, _filled(sheet.iter_rows(values_only=True), {"", None, *ERROR_CODES})


def without_gaps(file: IO[bytes]) -> Parts:
    """Only `.ods`, with each run of a thousand like rows or cells cut short. Rows below one get lower numbers."""
    with zipfile.ZipFile(file) as original, zipfile.ZipFile(shorter := io.BytesIO(), "w") as copy:
        for name in ("mimetype", "META-INF/manifest.xml", "content.xml"):
            copy.writestr(name, _LONG_RUN.sub(rb'\1="256"', original.read(name)))
    shorter.seek(0)
    return calamine(shorter)


def _filled(rows: Iterable[Sequence[Any]], blanks: set[Any]) -> Rows:
    for number, row in enumerate(rows, 1):
        if not blanks.issuperset(row):
            yield number, {at: cell for at, cell in enumerate(row) if cell not in blanks}


def _cap(memory: int, seconds: int, output: int) -> None:
    with suppress(ImportError):  # Windows has no such caps
        import resource

        caps = {"DATA": memory, "CPU": seconds, "FSIZE": output, "CORE": 0}
        for name, most in caps.items():
            with suppress(ValueError):  # a lower one is in force
                resource.setrlimit(getattr(resource, f"RLIMIT_{name}"), (most, most))


def main(reader: str, *caps: str) -> None:
    _cap(*map(int, caps))
    read = {one.__name__: one for one in (parquet, calamine, openpyxl, without_gaps)}[reader]
    try:
        for name, rows in read(sys.stdin.buffer):
            while batch := list(islice(rows, _BATCH)):
                pickle.dump((name, batch), sys.stdout.buffer)
    except MemoryError:
        sys.exit(2)
    except BaseException as error:  # a panic in Rust has no class to import
        sys.exit(str(error).partition("\n")[0] or "it is damaged")


if __name__ == "__main__":
    main(*sys.argv[1:])
