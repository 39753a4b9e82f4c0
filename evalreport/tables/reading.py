"""From an opened file to a Table of the columns that are wanted."""

import operator
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import compress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from evalreport.errors import DataError, Problem
from evalreport.plan.model import Format
from evalreport.sample import Flags
from evalreport.support import overall
from evalreport.tables.arrays import TEXT, Column, from_numpy, from_strings, matches
from evalreport.tables.formats.grid import HEAD_ROWS, Grid
from evalreport.tables.layouts.across import cells_as_rows
from evalreport.tables.layouts.parts import keyed
from evalreport.tables.parsing.numbers import USUAL_BLANKS
from evalreport.tables.parsing.text import as_text, is_blank
from evalreport.tables.table import Table
from evalreport.tables.totals import SUMMARY_LABEL, bare_totals, labelled_totals, may_hold_bare_total, may_name_total
from evalreport.tables.wording import quoted


@dataclass
class ColumnRequest:
    """The columns to read from one table."""

    required: set[str] = field(default_factory=set)  # these tell which row is the header
    optional: set[str] = field(default_factory=set)
    numeric: set[str] = field(default_factory=set)
    textual: set[str] = field(default_factory=set)
    value_names: set[str] = field(default_factory=set)  # what the cells may be called, under `format.across`
    preview: bool = False


def read_table(grid: Grid, path: str, written: Format, wanted: ColumnRequest) -> Table:
    """Reads the wanted columns without the blank rows, and marks the rows that look like totals."""
    rows = read_rows(grid, path, written, wanted)
    if rows.may_be_summed:
        rows.table.mark_totals(rows.totals())
    return rows.table


def read_rows(grid: Grid, path: str, written: Format, wanted: ColumnRequest) -> "RowsRead":
    if written.across:
        grid = cells_as_rows(grid, path, written.across, wanted.textual | wanted.numeric, wanted.value_names)

    def located(names: set[str]) -> set[int]:
        return {position for name in names for position in grid.positions(name)}

    positions = sorted(located(wanted.required | wanted.optional))
    numeric, textual = located(wanted.numeric), located(wanted.textual)
    columns, namer = grid.read(positions, numeric - textual) if positions else ([], str)
    table = Table(path, written, grid, dict(zip(positions, columns, strict=True)), namer)
    _refuse_flaws(table, grid, sorted(numeric | textual))
    cells = _CellsAsWritten(grid, {at: column for at, column in table.columns.items() if at not in numeric - textual})
    if not len(table):
        return RowsRead(table, sorted(numeric), cells)
    if wanted.preview:
        table.preview = _preview(grid, cells)
    if (blank := _blank_rows(table, cells, numeric)).any():
        table.keep_rows(~blank)
        cells.kept = ~blank
    return RowsRead(table, sorted(numeric), cells)


@dataclass
class _CellsAsWritten:
    """Any of a file's columns, read on demand. Numbers come as text, where `NaN` is not an empty cell."""

    grid: Grid
    held: dict[int, Column]
    kept: Flags | None = None

    def columns(self, positions: list[int]) -> list[Column]:
        if unread := [at for at in positions if at not in self.held]:
            self.held.update(zip(unread, self.grid.read(unread, ())[0], strict=True))
        columns = [self.held[at] for at in positions]
        return columns if self.kept is None else [column.filter(from_numpy(self.kept)) for column in columns]


@dataclass
class RowsRead:
    """A table, or a piece of one, whose totals are yet to be found."""

    table: Table
    numeric: list[int]
    _cells: _CellsAsWritten

    @property
    def may_be_summed(self) -> bool:
        return bool(self.numeric and len(self.table)) and self.table.written.totals != "keep"

    def has_label_of_total(self) -> bool:
        return any(matches(column, SUMMARY_LABEL).any() for column in self._cells.columns(self._worded()))

    def totals(self) -> Flags:
        blank = np.broadcast_to(np.nan, len(self.table))
        amounts = [blank if at is None else self.table.numbers(at).values for at in self._in_every_piece(self.numeric)]
        found = np.zeros(len(self.table), bool)
        if labels := self._columns(self._worded()):
            found = labelled_totals(amounts, list(map(as_text, labels)))
        if not overall.some("labelled totals", found.any()) and any(map(may_hold_bare_total, amounts)):
            found = bare_totals(amounts, self._columns(self._others()))
        return found

    def _others(self) -> list[int]:
        return sorted(set(range(len(self.table.header))).difference(self.numeric))

    def _worded(self) -> list[int]:
        """The columns in which some cell may have the label of a total."""
        cells, others = self._cells, self._others()
        unread = [at for at in others if at not in cells.held]
        worded = [at for at in others if at in cells.held] + list(cells.grid.may_match(unread, SUMMARY_LABEL))
        return list(compress(worded, map(may_name_total, cells.columns(worded))))

    def _columns(self, positions: list[int]) -> list[Column]:
        wanted = self._in_every_piece(positions)
        present = iter(self._cells.columns([at for at in wanted if at is not None]))
        return [pa.nulls(len(self.table), TEXT) if at is None else next(present) for at in wanted]

    def _in_every_piece(self, positions: list[int]) -> Sequence[int | None]:
        """These columns and those that other pieces choose, in one order. None for one that this piece lacks."""
        if not overall.is_divided():
            return positions
        at = keyed(tuple(self.table.header))
        own = {key for key, position in at.items() if position in positions}
        return [at.get(key) for key in sorted(own | overall.merged("columns", own, operator.or_))]


def _refuse_flaws(table: Table, grid: Grid, used: list[int]) -> None:
    problems = []
    for flaw in grid.flaws:
        for at in used:
            if table.raw(at).type == TEXT and (flawed := matches(as_text(table.raw(at)), flaw.marker)).any():
                message = f"the cell in the column {quoted(grid.header[at])} {flaw.cause}"
                problems.append(Problem(message, table.where(int(flawed.argmax())), flaw.remedy))
    if problems:
        raise DataError(*problems)


def _preview(grid: Grid, cells: _CellsAsWritten) -> list[tuple[str, Sequence[str]]]:
    """Each column's first cells or, where those are all blank, its first filled ones."""
    first = dict(enumerate(grid.preview()))
    late = [at for at, top in first.items() if set(map(str.strip, top)).issubset(USUAL_BLANKS)]
    for at, column in zip(late, cells.columns(late), strict=True):
        text = as_text(column)
        first[at] = text.filter(pc.invert(pc.is_in(text, from_strings(USUAL_BLANKS))))[:HEAD_ROWS].to_pylist()
    return [(grid.header[at], top) for at, top in first.items()]


def _blank_rows(table: Table, cells: _CellsAsWritten, numeric: set[int]) -> Flags:
    # In a lone column a blank row is a blank value, and to drop it would shift the rows that are matched by position.
    blank = np.full(len(table), len(table.header) > 1)
    for position in sorted(table.columns, key=lambda position: position not in numeric):
        if blank.any():
            blank &= is_blank(table.columns[position])
    if blank.any():  # only the whole row tells a blank row from a case without values
        for column in cells.columns(list(range(len(table.header)))):
            blank &= is_blank(column)
    return blank
