"""Excel workbooks."""

import io
import zipfile
import zlib
from collections.abc import Collection, Sequence
from itertools import chain
from typing import Any
from xml.etree import ElementTree

from python_calamine import CalamineError, CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

from evalreport.errors import DataError, Problem
from evalreport.plan.rules import nearest
from evalreport.tables.arrays import Column
from evalreport.tables.formats.cells import cell_text, column_of
from evalreport.tables.formats.grid import (
    FOOT_ROWS,
    HEAD_ROWS,
    Grid,
    RawFile,
    RowNamer,
    counted_from,
    find_header,
    footer_length,
    positions_of,
    tidy_name,
)
from evalreport.tables.formats.sheet_xml import UNCALCULATED, WorkbookArchive
from evalreport.tables.wording import listing, quoted

_DAMAGED = (CalamineError, zipfile.BadZipFile, zlib.error, ElementTree.ParseError, LookupError, EOFError, RuntimeError)


def open_file(file: RawFile) -> Grid:
    try:
        sheet, rows = _chosen_sheet(_Workbook(file.content.to_pybytes(), file.path), file.written.sheet, file.names)
    except (*_DAMAGED, ValueError, OSError, OverflowError) as error:
        remedy = "Save it again as .xlsx, without a password. If it is text, name it .csv."
        raise DataError(Problem(f"the file cannot be read as a workbook: {error}", file.path, remedy)) from None
    if not rows:
        raise DataError(Problem(f"the sheet {quoted(sheet)} is empty", file.path, "Name another with `format.sheet`."))
    at = find_header(_top(rows), file.names)[0]
    header, body = [tidy_name(cell_text(cell)) for cell in rows[at]], rows[at + 1 :]
    del body[len(body) - footer_length(reversed(_top(body[1:][-FOOT_ROWS:])), len(header)) :]

    def read(positions: Sequence[int], numeric: Collection[int]) -> tuple[list[Column], RowNamer]:
        columns = [column_of([row[column] for row in body], column in numeric) for column in positions]
        return columns, counted_from("row", at + 2)

    def may_match(positions: Sequence[int], pattern: str) -> list[int]:
        return [column for column in positions if any(type(row[column]) is str and row[column] for row in body)]

    def preview() -> list[tuple[str, ...]]:
        return list(zip(*_top(body), strict=True))

    return Grid(header, read, preview, may_match, sheet=sheet, flaws=frozenset([UNCALCULATED]))


def _top(rows: list[list[Any]]) -> list[list[str]]:
    return [[cell_text(cell) for cell in row] for row in rows[:HEAD_ROWS]]


def _chosen_sheet(book: "_Workbook", named: str | None, names: Collection[str]) -> tuple[str, list[list[Any]]]:
    """The sheet that is named, or else the only visible one that has the columns."""
    if named is not None:
        found = positions_of(named, book.sheets)
        if len(found) != 1:
            raise DataError(Problem(f"there is no sheet {quoted(named)}", book.path, nearest(named, book.sheets)))
        return book.sheets[found[0]], book.rows(book.sheets[found[0]])
    sheets = {sheet: book.rows(sheet) for sheet in book.visible or book.sheets}
    ratings = {sheet: find_header(_top(rows), names)[1] for sheet, rows in sheets.items()}
    best = max(ratings, key=lambda sheet: ratings[sheet][:2])
    rivals = [quoted(sheet) for sheet in sheets if ratings[sheet][0] == ratings[best][0] > 0]
    if len(rivals) > 1:
        message = f"the sheets {listing(rivals, len(rivals))} all have these columns"
        raise DataError(Problem(message, book.path, f"Name one, as in `format: {{sheet: {rivals[0]}}}`."))
    return best, sheets[best]


class _Workbook:
    def __init__(self, content: bytes, path: str) -> None:
        self.path = path
        self._archive = WorkbookArchive(content, path) if content.startswith(b"PK") else None  # .xls is no archive
        self._book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        tables = [sheet for sheet in self._book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        self.sheets = [sheet.name for sheet in tables]
        self.visible = [sheet.name for sheet in tables if sheet.visible == SheetVisibleEnum.Visible]

    def rows(self, sheet: str) -> list[list[Any]]:
        try:
            rows = self._cells(sheet, plain_huge_numbers=False)
        except OverflowError:  # a number styled as a time that Python cannot hold
            rows = self._cells(sheet, plain_huge_numbers=True)
        if CellError in map(type, chain.from_iterable(rows)):
            return [[cell.value if isinstance(cell, CellError) else cell for cell in row] for row in rows]
        return rows

    def _cells(self, sheet: str, plain_huge_numbers: bool) -> list[list[Any]]:
        mended = self._archive.mended(sheet, plain_huge_numbers) if self._archive else None
        book = CalamineWorkbook.from_filelike(mended) if mended else self._book
        cells = book.get_sheet_by_name(sheet, load_merged_cells=False)
        return cells.to_python(skip_empty_area=False, preserve_errors=True)
