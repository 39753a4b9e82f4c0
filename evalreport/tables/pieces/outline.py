"""A whole table without its rows: what each part of it is made from, beside its fragments."""

from bisect import bisect_right
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate

import numpy as np
import pyarrow as pa

from evalreport.plan.model import Format
from evalreport.sample import Ints
from evalreport.tables.arrays import TEXT, Column, pick, whole
from evalreport.tables.formats.cells import stacked
from evalreport.tables.formats.grid import Grid, RowNamer
from evalreport.tables.layouts.parts import ColumnKey, Heading, keyed
from evalreport.tables.parsing.numbers import USUAL_BLANKS, with_disputed_mark
from evalreport.tables.pieces.fragments import Fragment
from evalreport.tables.pieces.part_table import Elsewhere, PartTable
from evalreport.tables.pieces.survey import Cells, Survey
from evalreport.tables.table import at_rows


@dataclass(frozen=True)
class PieceRead:
    """What became of one piece."""

    heading: Heading
    sheet: str | None
    types: Mapping[ColumnKey, pa.DataType]  # of the columns that were read
    numeric: Collection[ColumnKey]  # those that are read as nothing else
    rows: int
    row_name: RowNamer
    preview: Sequence[tuple[str, Sequence[str]]]
    totals: Ints
    skipped_totals: int


@dataclass(frozen=True)
class Outline:
    path: str
    written: Format
    names: Mapping[ColumnKey, str]
    labels: Collection[ColumnKey]  # the columns of which the survey has every distinct cell
    pieces: Sequence[PieceRead]
    survey: Survey
    codes: Mapping[ColumnKey, Sequence[float]] = field(default_factory=dict)  # that stand for no value

    @cached_property
    def starts(self) -> list[int]:
        """Each piece's first row in the whole table, and then the table's length."""
        return list(accumulate((piece.rows for piece in self.pieces), initial=0))

    def table(self, fragments: Sequence[Fragment]) -> PartTable:
        rows, found = zip(*map(self._unpacked, fragments), strict=True) if fragments else ((), ())
        source_rows = np.concatenate([np.zeros(0, np.int64), *rows])
        order = None if (np.diff(source_rows) > 0).all() else source_rows.argsort(kind="stable")
        source_rows, columns, elsewhere = at_rows(source_rows, order), {}, {}
        for position, key in enumerate(self.names):
            if key in self._cells:
                own = [some.get(key, pa.nulls(len(at), TEXT)) for at, some in zip(rows, found, strict=True)]
                column, elsewhere[position] = self._column(key, own)
                columns[position] = column if order is None else pick(column, order)
        first = self.pieces[0]
        grid = Grid(list(self.names.values()), _unreadable, list, delimiter=first.heading.delimiter, sheet=first.sheet)
        table = PartTable(self.path, self.written, grid, columns, self._namer(source_rows))
        table.elsewhere, table.source_rows, table.preview = elsewhere, source_rows, self._preview()
        totals = np.concatenate([start + piece.totals for start, piece in zip(self.starts, self.pieces, strict=False)])
        table.totals = np.flatnonzero(np.isin(source_rows, totals))
        table.skipped_totals = sum(piece.skipped_totals for piece in self.pieces)
        return table

    def _unpacked(self, fragment: Fragment) -> tuple[Ints, dict[ColumnKey, Column]]:
        rows, columns = fragment.unpacked()
        keys = list(self.names)
        if fragment.piece is not None:
            rows, keys = (
                self.starts[fragment.piece] + rows,
                list(keyed(tuple(self.pieces[fragment.piece].heading.header))),
            )
        return rows, {keys[position]: column for position, column in columns.items()}

    @cached_property
    def _cells(self) -> Mapping[ColumnKey, list[Cells]]:
        """For each column that was read."""
        found: dict[ColumnKey, list[Cells]] = {key: [] for piece in self.pieces for key in piece.types}
        for (key, _), cells in self.survey.cells.items():
            found[key].append(cells)
        return found

    def _column(self, key: ColumnKey, own: Sequence[Column]) -> tuple[Column, Elsewhere]:
        """Stacked with cells of every type that the pieces have, it has one type in all the parts."""
        known, is_numeric = self._cells[key], any(key in piece.numeric for piece in self.pieces)
        both = stacked([*(cells.values for cells in known), *own], is_numeric)
        counts = np.concatenate([np.zeros(0, np.int64), *(cells.counts for cells in known)])
        cells, written = whole(both[: len(counts)]), self.written
        if is_numeric and both.type == TEXT:
            written = with_disputed_mark(written, cells, counts)
        return whole(both[len(counts) :]), Elsewhere(cells, key in self.labels, written, self.codes.get(key, ()))

    def _namer(self, source_rows: Ints) -> RowNamer:
        starts, namers = self.starts, [piece.row_name for piece in self.pieces]

        def name(row: int) -> str:
            piece = bisect_right(starts, source_rows[row]) - 1
            return namers[piece](int(source_rows[row]) - starts[piece])

        return name

    def _preview(self) -> list[tuple[str, Sequence[str]]]:
        """Each column's cells from the first piece in which it has any."""
        found: dict[ColumnKey, tuple[str, Sequence[str]]] = {}
        for piece in self.pieces:
            for key, (name, cells) in zip(keyed(tuple(piece.heading.header)), piece.preview, strict=False):
                if key not in found or set(found[key][1]) <= set(USUAL_BLANKS):
                    found[key] = name, cells
        return list(found.values())


def _unreadable(positions: Sequence[int], numeric: Collection[int]) -> tuple[list[Column], RowNamer]:
    raise AssertionError("a part has all its columns from the start")
