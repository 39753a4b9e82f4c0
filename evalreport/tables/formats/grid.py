"""What every format gives, and how a header is found among the first rows."""

import re
import unicodedata
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, TypeAlias

from evalreport.sample import Ints
from evalreport.tables.arrays import Column
from evalreport.tables.parsing.text import SPACES

HEAD_ROWS = 200  # how far down the header may stand, and how many rows a preview holds

# The number that the user sees for each row: the first row's where they run on, else all of them.
RowNumbers: TypeAlias = int | Ints


@dataclass(frozen=True)
class Grid:
    """An opened file, whose header is known and whose body is yet to be read."""

    header: list[str]
    # From the positions of the columns to read, and of those among them that should hold numbers.
    read: Callable[[Sequence[int], Collection[int]], tuple[list[Column], RowNumbers]]
    preview: Callable[[], Sequence[Sequence[str]]]  # each column's first cells
    row_word: str = "row"
    delimiter: str | None = None
    sheet: str | None = None


def tidy_name(name: Any) -> str:
    return unicodedata.normalize("NFC", str(name).strip(SPACES))


@lru_cache(maxsize=4096)
def loose_name(name: str) -> str:
    return re.sub(r"[\s_]+", "_", tidy_name(name).casefold())


def positions_of(name: str, header: Sequence[str]) -> list[int]:
    """The columns that have this name or, failing that, have it in another letter case or spacing."""
    tidy, loose = tidy_name(name), loose_name(name)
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
