"""Many files as one table. Columns are matched by name, and `key=value` folders are columns too."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

import pyarrow as pa

from evalreport.errors import DataError, Problem
from evalreport.tables.arrays import TEXT, Column, chunks, text_scalar, whole
from evalreport.tables.formats.cells import stacked
from evalreport.tables.formats.grid import HEAD_ROWS, Grid, RowNamer, loose_name, positions_of
from evalreport.tables.paths import Part
from evalreport.tables.wording import listing, quoted

_SMALL_CHUNK = 10_000  # rows, under which a call for each chunk costs more than copying them into one

ColumnKey = tuple[str, int]  # a name, and how many columns before it have the same


class Heading(NamedTuple):
    file: str
    header: Sequence[str]
    delimiter: str | None


def united(path: str, headings: Sequence[Heading], used: Collection[str]) -> dict[ColumnKey, str]:
    """The columns of all the files, each of which must have those that are used."""
    names: dict[ColumnKey, str] = {}
    for header in dict.fromkeys(tuple(heading.header) for heading in headings):
        names |= {key: name for key, name in zip(keyed(header), header, strict=True) if key not in names}
    keys, united_header = list(names), list(names.values())
    _require_alike(path, headings, {keys[at]: name for name in used for at in positions_of(name, united_header)})
    return names


def joined_parts(path: str, grids: Mapping[Part, Grid], used: Collection[str]) -> Grid:
    parts = [_OpenPart(part, grid) for part, grid in grids.items()]
    names = united(path, [Heading(part.name, part.header, part.grid.delimiter) for part in parts], used)
    keys, header = list(names), list(names.values())

    def read(positions: Sequence[int], numeric: Collection[int]) -> tuple[list[Column], RowNamer]:
        wanted, amounts = [keys[at] for at in positions], [keys[at] for at in numeric]
        pieces, namers = zip(*(part.read(wanted, amounts) for part in parts), strict=True)
        columns = [stacked([piece[order] for piece in pieces], at in numeric) for order, at in enumerate(positions)]
        starts = list(accumulate((len(piece[0]) for piece in pieces), initial=0))
        return list(map(_compacted, columns)), _namer([part.name for part in parts], starts, namers)

    def preview() -> list[list[str]]:
        cells: dict[ColumnKey, list[str]] = {key: [] for key in keys}
        for part in parts:
            for key, first in zip(part.positions, part.preview(), strict=False):
                cells[key] += first
            if max(map(len, cells.values())) >= HEAD_ROWS:
                break
        return [first[:HEAD_ROWS] for first in cells.values()]

    def may_match(positions: Sequence[int], pattern: str) -> list[int]:
        found = {key for part in parts for key in part.may_match([keys[at] for at in positions], pattern)}
        return [at for at in positions if keys[at] in found]

    flaws = frozenset(flaw for grid in grids.values() for flaw in grid.flaws)
    return Grid(header, read, preview, may_match, parts[0].grid.delimiter, flaws=flaws)


class _OpenPart:
    def __init__(self, part: Part, grid: Grid) -> None:
        self.name, self.grid = part.name, grid
        labels = {key: value for key, value in part.labels if not positions_of(key, grid.header)}
        self.header = [*grid.header, *labels]
        self.positions = keyed(tuple(self.header))
        self._labels = dict(enumerate(labels.values(), len(grid.header)))

    def read(self, keys: Sequence[ColumnKey], numeric: Collection[ColumnKey]) -> tuple[list[Column], RowNamer]:
        stored = self._stored(keys) or [0]  # some column must tell how many rows there are
        columns, namer = self.grid.read(stored, self._stored(numeric))
        found, length = dict(zip(stored, columns, strict=True)), len(columns[0])

        def column(at: int) -> Column:
            if at in self._labels:
                return pa.repeat(text_scalar(self._labels[at]), length)
            return found[at] if at in found else pa.nulls(length, TEXT)

        return [column(self.positions.get(key, -1)) for key in keys], namer

    def preview(self) -> list[Sequence[str]]:
        stored = list(self.grid.preview())
        length = max(map(len, stored), default=0)
        stored += [[] for _ in self.grid.header[len(stored) :]]
        return [*stored, *([label] * length for label in self._labels.values())]

    def may_match(self, keys: Sequence[ColumnKey], pattern: str) -> list[ColumnKey]:
        found = set(self.grid.may_match(self._stored(keys), pattern))
        found.update(at for at, label in self._labels.items() if re.search(pattern, label, re.IGNORECASE))
        return [key for key in keys if self.positions.get(key) in found]

    def _stored(self, keys: Collection[ColumnKey]) -> list[int]:
        return sorted(at for key in keys if (at := self.positions.get(key)) is not None and at not in self._labels)


@lru_cache(maxsize=16)
def keyed(header: tuple[str, ...]) -> dict[ColumnKey, int]:
    """Each column's position. Letter case and spacing count only where they tell two columns apart."""
    alike, seen = Counter(map(loose_name, header)), Counter[str]()
    positions = {}
    for at, name in enumerate(header):
        name = name if alike[loose_name(name)] > 1 else loose_name(name)
        positions[name, seen[name]] = at
        seen[name] += 1
    return positions


def _require_alike(path: str, headings: Sequence[Heading], used: Mapping[ColumnKey, str]) -> None:
    remedy = "Write all the parts alike, or give a pattern that leaves this file out."
    for file, header, delimiter in headings:
        own = keyed(tuple(header))
        if lacking := [quoted(name) for key, name in used.items() if key not in own]:
            message = f"the file lacks {listing(lacking, len(lacking))}, which other parts have"
            raise DataError(Problem(message, f"{path}, {file}", remedy))
        if delimiter != headings[0].delimiter:  # its decimal mark may differ as well
            message = f"the file has {delimiter!r} between its fields, unlike {headings[0].file}"
            raise DataError(Problem(message, f"{path}, {file}", remedy))


def _compacted(column: Column) -> Column:
    return whole(column) if len(column) < _SMALL_CHUNK * len(chunks(column)) else column


def _namer(names: Sequence[str], starts: Sequence[int], namers: Sequence[RowNamer]) -> RowNamer:
    def name(row: int) -> str:
        part = bisect_right(starts, row) - 1
        return f"{names[part]}, {namers[part](row - starts[part])}"

    return name
