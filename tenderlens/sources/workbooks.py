"""Excel and OpenDocument workbooks: a table for each visible sheet."""

from collections.abc import Iterator
from itertools import islice

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from tenderlens.errors import SourceError
from tenderlens.sources.columns import HeaderFinder, find_header
from tenderlens.sources.files import File
from tenderlens.sources.options import ReadOptions
from tenderlens.sources.table import HEADER_DEPTH, Row, Table, below_header


def tables(file: File, options: ReadOptions, find: HeaderFinder = find_header) -> Iterator[Table]:
    try:
        with file.open() as stream:
            workbook = CalamineWorkbook.from_filelike(stream)
        for about in workbook.sheets_metadata:
            if about.visible == SheetVisibleEnum.Visible and about.typ == SheetTypeEnum.WorkSheet:
                sheet = workbook.get_sheet_by_name(about.name, load_merged_cells=False)
                if sheet.height:
                    yield _table(sheet, f"{file.name}, sheet {about.name}", options, find)
    except CalamineError as error:
        raise SourceError(f"Cannot read {file.name} as a workbook: {error}.") from error


def _table(sheet: CalamineSheet, name: str, options: ReadOptions, find: HeaderFinder) -> Table:
    def rows() -> Iterator[Row]:
        return enumerate(sheet.iter_rows(), 1)

    header = find(islice(rows(), HEADER_DEPTH), options)
    return Table(name, header.names, lambda: below_header(rows(), header.line, header.cells))
