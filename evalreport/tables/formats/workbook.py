"""Excel workbooks."""

import io
import re
import zipfile
import zlib
from collections.abc import Collection, Sequence
from typing import Any
from xml.etree import ElementTree

import pyarrow as pa
from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from evalreport.errors import DataError, Problem
from evalreport.plan.model import Format
from evalreport.plan.rules import nearest
from evalreport.tables.arrays import Column
from evalreport.tables.formats.cells import cell_text, column_of
from evalreport.tables.formats.grid import HEAD_ROWS, Grid, RowNumbers, find_header, positions_of, tidy_name
from evalreport.tables.wording import listing, quoted

MAX_UNPACKED = 10**9
MAX_CELLS = 10**8  # in the rectangle that a sheet's cells span, all of which is held in memory

_DAMAGED = (CalamineError, zipfile.BadZipFile, zlib.error, ElementTree.ParseError, LookupError, EOFError, RuntimeError)
_ERROR_CELL = re.compile(rb"<(?:\w+:)?c ([^>]*\bt=\"e\"[^>]*)>.{0,9000}?<(?:\w+:)?v>([^<]*)<", re.DOTALL)


def open_workbook(content: pa.Buffer, path: str, written: Format, names: Collection[str]) -> Grid:
    try:
        sheet, rows = _chosen_sheet(_Workbook(content.to_pybytes(), path), written.sheet, names)
    except (*_DAMAGED, ValueError, OSError) as error:
        remedy = "Save it again as .xlsx, without a password. If it is text, name it .csv."
        raise DataError(Problem(f"the file cannot be read as a workbook: {error}", path, remedy)) from None
    if not rows:
        raise DataError(Problem(f"the sheet {quoted(sheet)} is empty", path, "Name another with `format.sheet`."))
    at = find_header(_top(rows), names)[0]
    header, body = [tidy_name(cell_text(cell)) for cell in rows[at]], rows[at + 1 :]

    def read(positions: Sequence[int], numeric: Collection[int]) -> tuple[list[Column], RowNumbers]:
        return [column_of([row[column] for row in body], column in numeric) for column in positions], at + 2

    return Grid(header, read, lambda: list(zip(*_top(body), strict=True)), sheet=sheet)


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
        self._archive = zipfile.ZipFile(io.BytesIO(content))
        if sum(member.file_size for member in self._archive.infolist()) > MAX_UNPACKED:
            raise DataError(Problem("the workbook unpacks to over 1 GB, which is the limit", path, "Save it as CSV."))
        self._book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        tables = [sheet for sheet in self._book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        self.sheets = [sheet.name for sheet in tables]
        self.visible = [sheet.name for sheet in tables if sheet.visible == SheetVisibleEnum.Visible]

    def rows(self, sheet: str) -> list[list[Any]]:
        errors = self._inspect(sheet)
        cells = self._book.get_sheet_by_name(sheet, load_merged_cells=False)
        rows: list[list[Any]] = cells.to_python(skip_empty_area=False)
        for row, column, text in errors:
            rows[row][column] = text
        return rows

    def _inspect(self, sheet: str) -> list[tuple[int, int, str]]:
        """Holds the sheet to the limit, and finds cells such as #DIV/0!, which calamine gives as blanks."""
        xml = self._archive.read(self._member(sheet))
        far = re.findall(rb' r="([A-Z]{2,3})\d+"[^>/]*>', xml)
        if far and _last_row(xml) * max(map(_column_number, set(far))) > MAX_CELLS:
            message = f"the sheet {quoted(sheet)} spans over {MAX_CELLS:,} cells, which is the limit"
            raise DataError(Problem(message, self.path, "Delete stray cells far from the table, or save it as CSV."))
        errors = []
        for attributes, text in _ERROR_CELL.findall(xml) if b't="e"' in xml else ():
            if place := re.search(rb'\br="([A-Z]+)(\d+)"', attributes):
                errors.append((int(place[2]) - 1, _column_number(place[1]) - 1, text.decode()))
        return errors

    def _member(self, sheet: str) -> str:
        listed = ElementTree.fromstring(self._archive.read("xl/workbook.xml")).iterfind(".//{*}sheet")
        attributes = {entry.get("name"): entry.attrib for entry in listed}[sheet]
        link = [value for key, value in attributes.items() if key.endswith("}id")][-1]
        links = ElementTree.fromstring(self._archive.read("xl/_rels/workbook.xml.rels"))
        target = {entry.get("Id"): entry.attrib["Target"] for entry in links}[link]
        return target[1:] if target.startswith("/") else f"xl/{target}"


def _last_row(xml: bytes) -> int:
    found = re.match(rb'row r="(\d+)"', xml[xml.rfind(b'row r="') :][:30])
    return int(found[1]) if found else 0


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters)))
