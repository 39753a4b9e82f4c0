"""The numbers in one model's table, converted as its config declares."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from evalreport.cases.adjustments import converted, raise_to_floor, unlogged
from evalreport.cases.alignment.matching import Match, ModelTable
from evalreport.errors import DataError, Problem
from evalreport.plan.model import Model, Transform
from evalreport.sample import Flags, Floats, Ints
from evalreport.tables.arrays import gather, in_batches
from evalreport.tables.table import Rows, at_rows, rows_at


@dataclass(frozen=True)
class ModelValues:
    own: ModelTable
    model: Model
    match: Match

    @property
    def transform(self) -> Transform | None:
        return self.model.transform or self.own.dataset.transform

    @property
    def needed(self) -> Flags:
        """A case that will not be scored may have half a forecast."""
        outcomes = self.own.outcomes
        known: Flags = ~np.isnan(outcomes.actual)
        return known if outcomes.weight is None else known & (outcomes.weight != 0)

    def as_written(self, column: str, rows: Rows, problems: list[Problem], room: Floats | None = None) -> Floats:
        """Values that must be gathered go to `room`, if it is given."""
        numbers = self.own.table.numbers(column)
        problems += self.own.table.faulty(column, numbers.faults, rows)
        return numbers.values if rows is None else gather(numbers.values, rows, room)

    def converted(self, values: Floats, column: str, rows: Rows, problems: list[Problem]) -> Floats:
        """All but the floor. `values` stand in these rows of the column."""
        values = unlogged(values, self.transform, self.own.table, column, rows, problems, self.model.scale)
        return converted(values, None, offset=self.model.offset)

    def read(self, column: str, rows: Rows, problems: list[Problem]) -> Floats:
        return self.converted(self.as_written(column, rows, problems), column, rows, problems)

    def place(self, values: Floats, by_case: Floats) -> Floats:
        """From the order of the matched rows to that of the cases, with NaN for a case that has no row."""
        cases = self.match.cases
        if cases is None:
            by_case[:] = values
        else:
            by_case.fill(np.nan)
            in_batches(lambda batch: by_case.put(cases[batch], values[batch]), len(cases))
        return by_case

    def columns(self, names: Sequence[str]) -> Floats:
        """By column and case. Stops at the first with a fault, since a thousand others may repeat it."""
        values, rows = np.empty((len(names), len(self.own.outcomes))), self.match.rows
        problems: list[Problem] = []
        for name, by_case in zip(names, values, strict=True):
            written = self.as_written(name, rows, problems, room=by_case if self.match.cases is None else None)
            self.place(self.converted(written, name, rows, problems), by_case)
            if problems:
                raise DataError(*problems)
        return values

    def rows_of(self, chosen: Flags) -> Ints:
        """The table's rows that hold these cases, ascending."""
        return np.sort(rows_at(self.match.rows, np.flatnonzero(at_rows(chosen, self.match.cases))))

    def raise_to_floor(self, values: Floats) -> Flags:
        floor = self.model.floor
        return np.zeros(values.shape[-1], bool) if floor is None else raise_to_floor(floor, values)
