"""What calamine cannot do for an .xlsx sheet: tell its span before holding it, or tell a formula from a value."""

import io
import re
import zipfile
from xml.etree import ElementTree

from evalreport.errors import DataError, Problem
from evalreport.tables.formats.grid import Flaw
from evalreport.tables.wording import quoted

MAX_UNPACKED_WORKBOOK = 10**9
# The whole rectangle that a sheet's cells span is held in memory, at about 40 bytes a cell.
MAX_SPAN, _ANY_SPAN, _SPAN_PER_CELL = 10**8, 2 * 10**6, 100

UNCALCULATED = Flaw(
    "#UNCALCULATED!",
    "holds a formula that was never calculated",
    "Open the workbook in Excel and save it, or write the values in place of the formulas.",
)

_FORMULA_CELL = re.compile(
    rb"<(?P<prefix>(?:\w+:)?)c(?P<attributes> [^<>]*|)><(?:\w+:)?f\b(?:[^<>]*/>|[^<>]*>[^<]*</(?:\w+:)?f>)"
    rb"(?:<(?:\w+:)?v ?/>|<(?:\w+:)?v>(?P<value>[^<]*)</(?:\w+:)?v>)?</(?:\w+:)?c>"
)
# A number of days that no date or duration can have, such as milliseconds in a column styled as time.
_STYLE_OF_HUGE_NUMBER = re.compile(rb' s="\d+"(?=[^<>]*><(?:\w+:)?v>-?(?:\d{9}|[\d.]+[eE]\+?(?:0?9|0?[1-9]\d)))')


class WorkbookArchive:
    def __init__(self, content: bytes, path: str) -> None:
        self._path, self._archive = path, zipfile.ZipFile(io.BytesIO(content))
        if sum(member.file_size for member in self._archive.infolist()) > MAX_UNPACKED_WORKBOOK:
            raise DataError(Problem("the workbook unpacks to over 1 GB, which is the limit", path, "Save it as CSV."))
        self._members = {name.lower().replace("\\", "/"): name for name in self._archive.namelist()}

    def mended(self, sheet: str, plain_huge_numbers: bool) -> io.BytesIO | None:
        """A copy of the workbook with the sheet's uncalculated formulas marked, or None if it needs no change."""
        member = self._member(sheet)
        xml = self._archive.read(member)
        self._limit_span(sheet, xml)
        mended = self._with_formulas_marked(xml)
        if plain_huge_numbers:
            mended = _STYLE_OF_HUGE_NUMBER.sub(b"", mended)
        if mended == xml:
            return None
        copy = io.BytesIO()
        with zipfile.ZipFile(copy, "w") as archive:
            for name in self._members.values():
                archive.writestr(name, mended if name == member else self._archive.read(name))
        copy.seek(0)
        return copy

    def _with_formulas_marked(self, xml: bytes) -> bytes:
        """Libraries leave a formula's value out, or write 0 and ask for the workbook to be calculated on loading."""
        if not any(tag in xml for tag in (b"<f>", b"<f ", b":f>", b":f ")):
            return xml
        awaits_calculation = re.search(rb'fullCalcOnLoad="(1|true)"', self._read("xl/workbook.xml"))
        with_results = {_column(cell) for cell in _FORMULA_CELL.finditer(xml) if cell["value"] not in (None, b"", b"0")}

        def marked(cell: re.Match[bytes]) -> bytes:
            is_empty = not cell["value"] and b't="str"' not in cell["attributes"]
            is_placeholder = cell["value"] == b"0" and awaits_calculation and _column(cell) not in with_results
            if not (is_empty or is_placeholder):
                return cell[0]
            prefix, kept = cell["prefix"].decode(), re.sub(r' t="\w+"', "", cell["attributes"].decode())
            return f'<{prefix}c{kept} t="str"><{prefix}v>{UNCALCULATED.marker}</{prefix}v></{prefix}c>'.encode()

        return _FORMULA_CELL.sub(marked, xml)

    def _limit_span(self, sheet: str, xml: bytes) -> None:
        last_cell = xml.rfind(b' r="', 0, max(xml.rfind(b"</c>"), xml.rfind(b":c>"), 0))
        if not (place := re.match(rb' r="[A-Z]+(\d+)"', xml[last_cell : last_cell + 30])):
            return
        far_columns = set(re.findall(rb' r="([A-Z]{2,3})\d+"[^>/]*>', xml))
        rows, columns = int(place[1]), max(map(_column_number, far_columns), default=26)
        if rows * columns <= _ANY_SPAN:
            return
        cells = xml.count(b"</c>") + xml.count(b":c>")
        if rows * columns > min(MAX_SPAN, _SPAN_PER_CELL * cells):
            reach = f" and column {max(far_columns, key=_column_number).decode()}" if far_columns else ""
            message = f"the sheet {quoted(sheet)} spans over the limit: its {cells:,} cells reach row {rows}{reach}"
            raise DataError(Problem(message, self._path, "Delete stray cells far from the table, or save it as CSV."))

    def _read(self, name: str) -> bytes:
        return self._archive.read(self._members[name])

    def _member(self, sheet: str) -> str:
        listed = ElementTree.fromstring(self._read("xl/workbook.xml")).iterfind(".//{*}sheet")
        attributes = {entry.get("name"): entry.attrib for entry in listed}[sheet]
        link = [value for key, value in attributes.items() if key.endswith("}id")][-1]
        links = ElementTree.fromstring(self._read("xl/_rels/workbook.xml.rels"))
        target = {entry.get("Id"): entry.attrib["Target"] for entry in links}[link].lower()
        return self._members["xl/" + target.removeprefix("/").removeprefix("xl/")]


def _column(cell: re.Match[bytes]) -> bytes:
    found = re.search(rb' r="([A-Z]+)', cell["attributes"])
    return found[1] if found else b""


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters)))
