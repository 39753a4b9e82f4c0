"""What every format gives, and where a table starts and ends among its rows."""

import re
import unicodedata
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa

from evalreport.plan.model import Format
from evalreport.sample import Ints
from evalreport.tables.arrays import Column
from evalreport.tables.parsing.text import SPACES

HEAD_ROWS = 200  # how far down the header may stand, and how many rows a preview holds
FOOT_ROWS = 50  # how many rows of notes may follow a table

_ROW_COUNT = re.compile(r"\(\d+ rows?[ ()a-z]*\)$|\d+ rows? (selected|in set|affected)", re.IGNORECASE)
_NOTE = re.compile(r"(sources?|notes?|quelle|generated|exported|printed|created|completion time)\b.*:|©", re.IGNORECASE)

RowNamer: TypeAlias = Callable[[int], str]  # where the user finds a row, such as "line 12"


@dataclass(frozen=True)
class Stretch:
    """Some of a file's rows: by byte in a text file, and by row group in Parquet."""

    start: int
    stop: int
    rows_before: int  # in a text file, lines
    top: int = 0  # in a text file, the bytes that tell its header and its delimiter


@dataclass(frozen=True)
class RawFile:
    content: pa.Buffer
    path: str
    written: Format
    names: Collection[str]  # the columns that tell which row is the header
    optional: Collection[str]  # the others that will be read
    stretch: Stretch | None = None


@dataclass(frozen=True)
class Flaw:
    """Cells whose value the file does not hold. They matter only in a column that is used."""

    marker: str  # the text that stands in them
    cause: str
    remedy: str


@dataclass(frozen=True)
class Grid:
    """An opened file, whose header is known and whose body is yet to be read."""

    header: list[str]
    # From the positions of the columns to read, and of those among them that should hold numbers.
    read: Callable[[Sequence[int], Collection[int]], tuple[list[Column], RowNamer]]
    preview: Callable[[], Sequence[Sequence[str]]]  # each column's first cells
    # Which of some columns may hold a match of a pattern. It spares reading the rest, and must never miss one.
    may_match: Callable[[Sequence[int], str], Sequence[int]] = lambda positions, pattern: positions
    delimiter: str | None = None
    sheet: str | None = None
    flaws: frozenset[Flaw] = frozenset()
    aliases: Mapping[str, str] = field(default_factory=dict)  # further names of a column

    def positions(self, name: str) -> list[int]:
        return positions_of(self.aliases.get(name, name), self.header)


def counted_from(word: str, first: int) -> RowNamer:
    return lambda row: f"{word} {first + row}"


def numbered(word: str, numbers: Ints) -> RowNamer:
    number_of = compactly(numbers)
    return lambda row: f"{word} {number_of(row)}"


def compactly(numbers: Ints) -> Callable[[int], int]:
    """Looks up numbers that mostly count up by one, holding only their jumps."""
    jumps = np.flatnonzero(np.diff(numbers, prepend=-2) != 1)
    ahead = numbers[jumps] - jumps
    return lambda position: int(position + ahead[jumps.searchsorted(position, "right") - 1])


def tidy_name(name: Any) -> str:
    return unicodedata.normalize("NFC", str(name).strip(SPACES))


@lru_cache(maxsize=4096)
def loose_name(name: str) -> str:
    return re.sub(r"[\s_]+", "_", tidy_name(name).casefold())


def positions_of(name: str, header: Sequence[str]) -> list[int]:
    """The columns that have this name or, failing that, have it in another letter case or spacing."""
    tidy, loose = tidy_name(name), loose_name(name)
    if header.count(tidy) == 1:  # a table of draws has thousands of columns, each looked up several times
        return [header.index(tidy)]
    exact = [position for position, found in enumerate(header) if found == tidy]
    return exact or [position for position, found in enumerate(header) if loose_name(found) == loose]


def find_header(rows: Sequence[Sequence[str]], names: Collection[str]) -> tuple[int, tuple[int, ...]]:
    """The first row with the most of the names, and a rating by which to choose among delimiters or sheets.

    With none of the names to go by, it is the first row about as full as the rest. Decimal commas also split the
    rows evenly, but not the header, so the higher header rates better.
    """
    wanted = {loose_name(name) for name in names}
    best, most = 0, 0
    for position, row in enumerate(rows if wanted else ()):
        hits = len(wanted.intersection(map(loose_name, row)))
        if hits > most:
            best, most = position, hits
        if most == len(wanted):
            break
    if most:
        return best, (most, len(rows[best]))
    filled = [sum(bool(cell.strip()) for cell in row) for row in rows]
    usual = sorted(filter(None, filled))[sum(map(bool, filled)) // 2] if any(filled) else 0
    # A header may leave one column unnamed, as pandas does its index.
    best = next((position for position, width in enumerate(filled) if width >= max(usual - 1, min(usual, 2))), 0)
    return best, (0, usual > 1, -best, usual)


def footer_length(upwards: Iterable[Sequence[str]], width: int) -> int:
    """How many of a table's last rows are notes under it: prose below a blank row, a source or a count of rows."""
    length, has_words = 0, False
    for taken, row in enumerate(upwards, 1):
        filled = [cell.strip() for cell in row if cell.strip()]
        if not filled:
            length = taken if has_words and width > 1 else length
            continue
        is_short = len(row) < width and not any(re.fullmatch(r"[-+\d.,]+", cell) for cell in filled)
        if (_ROW_COUNT.match(filled[0]) or _NOTE.match(filled[0])) and (len(filled) == 1 or len(filled) < width - 1):
            length = taken
        elif not ((len(filled) == 1 or is_short) and re.search(r"[^\W\d].*[ :]", filled[0])):
            break
        has_words = True
    return length
