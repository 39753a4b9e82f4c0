"""Column widths from the length of their text.

Left to itself the PDF renderer measures every cell several times, and still lets a wide table run off the page.
"""

import re
import unicodedata
from typing import NamedTuple

from evalreport.report.layout.blocks import Cell, Header, NumberHeader, PlotHeader, TableBlock
from evalreport.support.phrases import unmarked

# All lengths are in digits' widths. This many fit across a printed page.
_PAGE = 104
_FRONT_PAGE = 92  # whose type is larger
_PHONE = 46
_NARROW_TABLE = 0.66  # of the page
_PADDING = 1.9
_SMALL = 0.88
_LONGEST_WORD = 16
_LONGEST_LINE = 110
_PLOT = 20
_SIDES_CLAIM = 6  # times the spare room of any other column, so that short intervals can be seen


class Layout(NamedTuple):
    shares: list[float]  # of the table's width, in percent
    type_size: float  # 1, or less where the figures would not fit otherwise
    width: int  # in percent of the page: a few short columns would drift apart across all of it
    fits_a_phone: bool  # if not, each of its rows is stacked there


def layout(table: TableBlock) -> Layout:
    needs, wants = zip(*_columns(table), strict=True)
    room = _FRONT_PAGE if table.style == "standings" else _PAGE
    page = max(room if sum(wants) > room / 2 or table.style else room * _NARROW_TABLE, sum(needs))
    # Wrapped text gets the spare room first, and what is then left is shared out.
    granted = min(1, (page - sum(needs)) / (sum(wants) - sum(needs) or 1))
    widths = [need + granted * (want - need) for need, want in zip(needs, wants, strict=True)]
    claims = [_SIDES_CLAIM if header.has_sides else 1 for header in table.headers]
    spare = (page - sum(widths)) / sum(claims)
    shares = [round(100 * (width + claim * spare) / page, 2) for width, claim in zip(widths, claims, strict=True)]
    fits = sum(needs) + (sum(wants) - sum(needs)) / 4 <= _PHONE
    return Layout(shares, min(round(room / page, 3), 1), min(round(100 * page / room), 100), fits)


def fits_unwrapped(table: TableBlock) -> bool:
    return sum(want for _, want in _columns(table)) <= _PAGE


def _columns(table: TableBlock) -> list[tuple[float, float]]:
    return [_column(*column) for column in zip(table.headers, zip(*table.rows, strict=True), strict=True)]


def pieces(text: str) -> list[str]:
    """The text cut after each underscore of a word that is too long for a column."""
    return re.split("(?<=_)(?=.)", text) if max(map(len, text.split(" "))) > _LONGEST_WORD - 2 else [text]


def length(text: str) -> float:
    """About how wide the text is in a sans-serif face."""
    return sum(map(_letter, unmarked(text)))


def _letter(letter: str) -> float:
    if letter in " .,:;'()-/ijlftrI":
        return 0.55
    if not letter.isascii() and unicodedata.east_asian_width(letter) in "WF":
        return 1.8
    return 1.5 if letter in "mwMW%@…" else 1.25 if letter.isupper() else 1.05 if letter > "z" else 1


def _column(header: Header, cells: tuple[Cell, ...]) -> tuple[float, float]:
    """The width that the column needs, and the width at which nothing wraps."""
    if header.has_sides:
        return _PLOT * 0.95, _PLOT * 1.2
    if isinstance(header, PlotHeader):
        return max(_PLOT * 0.7, _SMALL * length(header.note) + 2 * _PADDING), _PLOT * 1.25
    is_text = not isinstance(header, NumberHeader)
    wrapped = [header, *cells] if is_text else [header]
    need = max(min(_longest_word(cell), _LONGEST_WORD) for cell in wrapped)
    want = max(min(_line(cell), _LONGEST_LINE if is_text else 20) for cell in wrapped)
    if not is_text:
        need = max(need, 3.5, *map(_line, cells))
    padding = _PADDING + 1 if is_text else _PADDING
    return need + padding, max(need, want) + padding


def _swatch(cell: Cell) -> float:
    return 1 if cell.colour else 0


def _line(cell: Cell) -> float:
    return max(1.08 * length(cell.text) + _swatch(cell), _SMALL * length(cell.note))


def _longest_word(cell: Cell) -> float:
    words = [1.08 * length(word) for word in re.split("[ -]", cell.text)]
    return max(max(words) + _swatch(cell), *(_SMALL * length(word) for word in cell.note.split(" ")))
