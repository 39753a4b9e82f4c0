"""One of the user's files, and what kind of thing each of its columns holds."""

import os
import re
from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import Literal, NamedTuple, Self, TypeAlias

import numpy as np

from evalreport.cases.distributions.quantile_levels import levels_by_code
from evalreport.errors import ConfigError, DataError, Problem
from evalreport.plan.model import Format
from evalreport.plan.rules import nearest
from evalreport.sample import Flags, Floats, Ints
from evalreport.starter.guessing import names
from evalreport.tables.arrays import from_strings
from evalreport.tables.files import open_path
from evalreport.tables.formats.grid import HEAD_ROWS, positions_of
from evalreport.tables.layouts.across import cells_as_rows
from evalreport.tables.parsing.numbers import read_numbers
from evalreport.tables.parsing.times import looks_like_dates
from evalreport.tables.paths import format_name, without_packing
from evalreport.tables.reading import ColumnRequest, read_table
from evalreport.tables.table import Rows, Table, at_rows

_LONG_RUN = 10
_FEWEST_PERIODS_ACROSS = 3
_CODED_PERIOD = re.compile(r"(19|20)\d{2,4}")

Allowed: TypeAlias = list[str] | dict[Literal["from", "to"], str]  # values, or a range


class RowLabel(NamedTuple):
    """The column that tells apart the rows of one forecast. The arrays have an entry for each such row."""

    column: str
    levels: Floats | None  # None for draws
    row_of: Ints  # the row that is kept for its forecast

    @classmethod
    def of(cls, table: Table, column: str, is_draw: bool, row_of: Ints) -> Self:
        return cls(column, None if is_draw else levels_by_code(table, column)[table.categories(column).codes], row_of)

    def levels_among(self, rows: Rows) -> frozenset[float]:
        if self.levels is None:
            return frozenset()
        found = np.unique(self.levels if rows is None else self.levels[np.isin(self.row_of, rows)])
        return frozenset(found[~np.isnan(found)].tolist())


class File:
    """Kinds are told from the first rows, so a file of predictions is seldom read further."""

    def __init__(self, path: Path, written: Format) -> None:
        self.path, self.written = path, written
        self.stem = _stem(path)
        self.where: dict[str, Allowed] = {}  # what its rows were narrowed to
        self.row_label: RowLabel | None = None
        self.grid = open_path(str(path), written)
        self.across = "period" if _has_periods_across(self.grid.header) else None
        if self.across:
            self.grid = cells_as_rows(self.grid, str(path), self.across, (), ["value"])
        # A heading that wraps in a spreadsheet is found under its name with spaces, which a config can hold.
        spelled = [name if name.isprintable() else " ".join(name.split()) for name in self.grid.header]
        self._first_cells = {
            name: [cell for cell in cells if cell.strip()]
            for name, cells in zip(spelled, self.grid.preview(), strict=False)
            if name
        }
        if not any(self._first_cells.values()):
            remedy = "It needs a row of column names, and a row for each case."
            raise DataError(Problem("there is no data under a named column", str(path), remedy))

    @cached_property
    def table(self) -> Table:
        return read_table(self.grid, str(self.path), self.written, ColumnRequest(optional=set(self.grid.header)))

    @cached_property
    def cells(self) -> dict[str, list[str]]:
        """Some filled cells of each column that has any."""

        def further_down(name: str) -> list[str]:
            return [cell for cell in self.table.categories(name).names[:HEAD_ROWS].to_pylist() if cell]

        return {name: filled for name, first in self._first_cells.items() if (filled := first or further_down(name))}

    @cached_property
    def dates(self) -> list[str]:
        return [name for name, cells in self.cells.items() if looks_like_dates(name, cells)]

    @cached_property
    def numbers(self) -> dict[str, Floats]:
        """A stray word does not make a column text: `check` will name it."""
        found = {}
        for name, cells in self.cells.items():
            read = read_numbers(from_strings(cells), self.written, self.grid.delimiter)
            values = read.values[~np.isnan(read.values)]
            unread = sum(int(np.isnan(read.values[fault.rows]).sum()) for fault in read.faults)
            if name not in self.dates and len(values) >= 3 * unread:
                found[name] = values
        return found

    @cached_property
    def whole_numbers(self) -> list[str]:
        return [name for name, values in self.numbers.items() if (values == np.round(values)).all()]

    @cached_property
    def labels(self) -> list[str]:
        return [name for name in self.cells if name not in self.numbers and name not in self.dates]

    @cached_property
    def amounts(self) -> list[str]:
        """The numeric columns that could be outcomes or predictions, being no id, period or fold."""
        counters = "|".join((names.ID, names.GROUP, names.FOLD, names.LEAD, names.TIME, names.ORIGIN))
        counting = names.named(counters, self.whole_numbers)
        # Under `model`, a few numbers that recur name the models, and many are one model's predictions.
        models = names.named(names.MODEL, self.whole_numbers)
        counting += [name for name in models if 4 * self.variety(name) <= len(self.table)]
        return without(self.numbers, [*counting, *self.coded_periods, *self.serials, *self.row_numbers])

    @cached_property
    def coded_periods(self) -> list[str]:
        """Such as 202301 under `week`."""
        periods = names.named(names.PERIOD, self.whole_numbers)
        return [name for name in periods if all(map(_CODED_PERIOD.fullmatch, self.cells[name]))]

    @cached_property
    def folds(self) -> list[str]:
        """The columns that number the folds and repeats of a cross-validation."""
        by_values = [name for name in self.labels if not names.unnamed(names.FOLD_LABEL, self.cells[name])]
        return without([*names.named(names.FOLD, [*self.whole_numbers, *self.labels]), *by_values], [])

    @cached_property
    def row_numbers(self) -> list[str]:
        """Such as a saved pandas index. It may have been reset, so it is no id to match files by."""
        return names.named(names.ROW_NUMBER, self.whole_numbers)

    @cached_property
    def serials(self) -> list[str]:
        """The first column, if it counts upward."""
        name = next(iter(self.cells), "")
        values = self.numbers[name] if name in self.whole_numbers else np.zeros(0)
        return [name] if len(values) >= _LONG_RUN and (np.diff(values) == 1).all() else []

    def keep(self, rows: Rows) -> None:
        kept = np.zeros(len(self.table), bool)
        kept[slice(None) if rows is None else rows] = True
        self.table.keep_rows(kept)
        self._see_anew({name: [] for name in self._first_cells} if kept.any() else {})

    def hide(self, columns: Iterable[str]) -> None:
        self._see_anew({name: self._first_cells[name] for name in without(self._first_cells, columns)})

    def _see_anew(self, first_cells: dict[str, list[str]]) -> None:
        self._first_cells = first_cells
        for name, attribute in vars(File).items():
            if isinstance(attribute, cached_property) and name != "table":
                vars(self).pop(name, None)

    def blank(self, column: str) -> Flags:
        """R writes NA for no value. It is taken so where those rows also lack an amount."""
        blank = self.table.categories(column).blank
        rows = self.table.select([(column, ("NA",))])
        if rows is not None and any(np.isnan(self.table.numbers(name).values[rows]).all() for name in self.amounts):
            blank[rows] = True
        return blank

    def find(self, name: str) -> str | None:
        """The column that a config would get by this name."""
        columns = list(self.cells)
        return next((columns[at] for at in positions_of(name, columns)), None)

    def require(self, name: str, option: str) -> str:
        if (found := self.find(name)) is None:
            raise ConfigError(Problem(f"{self.path} has no column {name!r}", option, nearest(name, self.cells)))
        return found

    def values(self, column: str, rows: Rows = None) -> list[str]:
        found = self.table.categories(column)
        among = found.names if rows is None else found.names.take(np.unique(found.codes[rows]))
        return [value for value in among.to_pylist() if value]

    def variety(self, column: str) -> int:
        """How many different values the column has."""
        return len(self.table.categories(column).names)

    def combinations(self, columns: Sequence[str], rows: Rows = None) -> tuple[Ints, int]:
        """For each row, the number of its combination of values; and how many combinations there are."""
        codes, size = np.zeros(len(self.table if rows is None else rows), np.int64), 1
        for column in columns:
            codes = codes * self.variety(column) + at_rows(self.table.categories(column).codes, rows)
            size *= self.variety(column)
            if size > 4 * len(codes):
                distinct, codes = np.unique(codes, return_inverse=True)
                size = len(distinct)
        return codes, int(np.count_nonzero(np.bincount(codes)))

    def key(self, candidates: Sequence[str], rows: Rows = None, beside: Sequence[str] = ()) -> list[str]:
        """Candidates that, with `beside`, tell all rows apart, and none to spare. The earlier are preferred."""

        def suffices(columns: Sequence[str]) -> bool:
            codes, distinct = self.combinations([*beside, *columns], rows)
            return distinct == len(codes)

        for length in range(1, len(candidates) + 1):
            if suffices(key := list(candidates[:length])):
                for column in reversed(key[:-1]):
                    if suffices(fewer := without(key, [column])):
                        key = fewer
                return [column for column in self.cells if column in key]
        return []


def _stem(path: Path) -> str:
    """A pattern goes by its last step without a `*`."""
    plain = [step for step in Path(os.path.abspath(path)).parts if "*" not in step]
    if path.is_dir() and not format_name(path.name):
        return plain[-1]
    return Path(without_packing(plain[-1])).stem or "data"


def _has_periods_across(header: Sequence[str]) -> bool:
    periods = [name for name in header if _CODED_PERIOD.fullmatch(name) or looks_like_dates("date", [name])]
    return len(periods) >= max(_FEWEST_PERIODS_ACROSS, len(header) / 2)


def without(columns: Iterable[str], others: Iterable[str | None]) -> list[str]:
    taken = set(others)
    return [column for column in dict.fromkeys(columns) if column not in taken]
