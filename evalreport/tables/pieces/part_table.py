"""Some of a table's rows, whose cells are read as they would be among all the others."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import pyarrow as pa
import pyarrow.compute as pc

from evalreport.plan.model import Format
from evalreport.sample import Ints
from evalreport.support import overall
from evalreport.tables.arrays import TEXT, Column, chunks, from_numpy, to_flags, whole
from evalreport.tables.parsing.numbers import Fault, Numbers, read_numbers
from evalreport.tables.parsing.text import Categories, categories
from evalreport.tables.parsing.times import Times, read_times
from evalreport.tables.table import Table


@dataclass(frozen=True)
class Elsewhere:
    """What one column holds in the whole table."""

    cells: Column  # as the survey found them
    is_complete: bool  # they are all its distinct cells
    written: Format
    codes: Sequence[float]


class PartTable(Table):
    """Reads each column below the cells from elsewhere, and then drops those."""

    elsewhere: dict[int, Elsewhere]

    def numbers_as_written(self, position: int) -> Numbers:
        if self.raw(position).type != TEXT:
            return super().numbers_as_written(position)
        column, skipped = self._with_elsewhere(position)
        numbers = read_numbers(column, self.elsewhere[position].written, self._delimiter)
        return Numbers(numbers.values[skipped:], _below(numbers.faults, skipped))

    def codes_for_blanks(self, position: int, numbers: Numbers) -> list[float]:
        return list(self.elsewhere[position].codes)

    def _read_times(self, position: int) -> Times:
        column, skipped = self._with_elsewhere(position)
        times = read_times(column, self.written.date_format)
        return replace(times, codes=times.codes[skipped:], faults=_below(times.faults, skipped))

    def _read_categories(self, position: int) -> Categories:
        column, skipped = self._with_elsewhere(position)
        found = categories(column)
        return replace(found, codes=found.codes[skipped:])

    def with_times(self, rows: Ints, name: str, times: Times, spelled: Column) -> "PartTable":
        """Labels that no part has a row left for are forgotten, as they are in a whole table."""
        table = super().with_times(rows, name, times, spelled)
        assert isinstance(table, PartTable)
        table.source_rows = self.source_rows[rows] if self.source_rows is not None else None
        table.elsewhere = dict(self.elsewhere)
        for position, known in self.elsewhere.items():
            if known.is_complete:
                is_own = to_flags(pc.is_in(known.cells, whole(table.columns[position])))
                is_used = overall.largest(("labels with forecasts", position), is_own)
                table.elsewhere[position] = replace(known, cells=known.cells.filter(from_numpy(is_used)))
        return table

    def _with_elsewhere(self, position: int) -> tuple[Column, int]:
        own = self.raw(position)
        cells = self.elsewhere[position].cells if position in self.elsewhere else own[:0]
        return pa.chunked_array([*chunks(cells), *chunks(own)], own.type), len(cells)


def _below(faults: Iterable[Fault], skipped: int) -> list[Fault]:
    return [replace(fault, rows=fault.rows[fault.rows >= skipped] - skipped) for fault in faults]
