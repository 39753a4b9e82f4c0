"""What the pieces of a table must know of each other, so that every part reads its cells as the whole table would."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from evalreport.sample import Floats, Ints
from evalreport.tables.arrays import TEXT, Column, encode, pick, whole
from evalreport.tables.layouts.parts import ColumnKey, keyed
from evalreport.tables.parsing.codes import is_suspect
from evalreport.tables.parsing.numbers import shapes_of
from evalreport.tables.reading import RowsRead
from evalreport.tables.totals import rivals_the_sum, sum_of

Key = TypeVar("Key")
Value = TypeVar("Value")

_MOST_SHAPES = 10_000  # a column with more does not hold numbers


@dataclass(frozen=True)
class Cells:
    """Distinct cells of one type, and how many rows each stands for."""

    values: Column
    counts: Ints

    @classmethod
    def of(cls, column: Column, counts: Ints | None = None) -> "Cells":
        codes, values = encode(column)
        return cls(whole(values), np.bincount(codes, counts).astype(np.int64))

    def __add__(self, other: "Cells") -> "Cells":
        return Cells.of(pa.concat_arrays([self.values, other.values]), np.append(self.counts, other.counts))

    def commonest(self, most: int) -> "Cells":
        chosen = np.argsort(-self.counts, kind="stable")[:most]
        return Cells(pick(self.values, chosen), self.counts[chosen])


@dataclass(frozen=True)
class Range:
    """Of a column of numbers. An end is suspect if it may be a code for a missing value."""

    total: float
    least: tuple[float, bool]  # and whether it is beyond suspicion
    largest: tuple[float, bool]  # and whether it is suspect

    @classmethod
    def of(cls, values: Floats) -> "Range":
        least, largest = float(np.fmin.reduce(values, initial=np.inf)), float(np.fmax.reduce(values, initial=-np.inf))
        return cls(sum_of(values), (least, not is_suspect(least, values)), (largest, is_suspect(largest, values)))

    def __add__(self, other: "Range") -> "Range":
        return Range(self.total + other.total, min(self.least, other.least), max(self.largest, other.largest))

    @property
    def may_hold_code(self) -> bool:
        return not self.least[1] or self.largest[1]

    @property
    def may_hold_total(self) -> bool:
        return rivals_the_sum((self.largest if self.total > 0 else self.least)[0], self.total)


@dataclass(frozen=True)
class Survey:
    # For labels and times, every distinct cell. For numbers as text, their shapes. Otherwise one cell of each type.
    cells: Mapping[tuple[ColumnKey, pa.DataType], Cells]
    ranges: Mapping[ColumnKey, Range]
    has_label_of_total: bool

    @classmethod
    def of(cls, rows: RowsRead, labels: Collection[int]) -> "Survey":
        """`labels` are the columns whose distinct cells every part needs."""
        table, cells, ranges = rows.table, {}, {}
        for key, at in keyed(tuple(table.header)).items():
            if (column := table.columns.get(at)) is None or not len(column):
                continue
            if at in labels:
                cells[key, column.type] = Cells.of(column)
            elif at in rows.numeric and column.type == TEXT:
                cells[key, TEXT] = Cells.of(shapes_of(column, table.written)).commonest(_MOST_SHAPES)
            elif column.null_count < len(column):
                cells[key, column.type] = Cells.of(pc.drop_null(column)[:1])
            if at in rows.numeric:
                ranges[key] = Range.of(table.numbers_as_written(at).values)
        return cls(cells, ranges, rows.may_be_summed and rows.has_label_of_total())

    def __add__(self, other: "Survey") -> "Survey":
        cells, ranges = _added(self.cells, other.cells, Cells.__add__), _added(self.ranges, other.ranges, Range.__add__)
        return Survey(cells, ranges, self.has_label_of_total or other.has_label_of_total)

    @property
    def may_hold_totals(self) -> bool:
        return self.has_label_of_total or any(found.may_hold_total for found in self.ranges.values())


def _added(
    first: Mapping[Key, Value], second: Mapping[Key, Value], add: Callable[[Value, Value], Value]
) -> dict[Key, Value]:
    return {**first, **{key: add(first[key], value) if key in first else value for key, value in second.items()}}
