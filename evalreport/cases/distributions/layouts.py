"""A forecast's several values, from a column for each or from a row for each."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from evalreport.cases.alignment.values import ModelValues
from evalreport.errors import DataError, Problem
from evalreport.sample import Flags, Floats, Ints
from evalreport.support import overall
from evalreport.support.phrases import count
from evalreport.tables.table import rows_at
from evalreport.tables.wording import listing, quoted

WHOLE_OR_NOTHING = "`missing: common` and `fallback` cover only a case that lacks its whole forecast."


def point_column(reader: ModelValues) -> str | None:
    """Beside a distribution in columns, the one that is named after the model is optional."""
    table, source = reader.own.table, reader.own.source
    if source.column_is_given:
        return source.column
    is_free = table.has(source.column) and not reader.own.is_outcome(source.column)
    return source.column if is_free and not is_unused(reader, source.column) else None


def is_unused(reader: ModelValues, column: str) -> bool:
    """Whether the column is blank in all the model's rows, as when it serves other models in one table."""
    problems: list[Problem] = []
    is_blank = np.isnan(reader.as_written(column, reader.match.rows, problems)).all()
    return overall.every((reader.own.name, "leaves blank", column), is_blank and not problems)


def from_columns(reader: ModelValues, names: Sequence[str], noun: str) -> tuple[Floats, Floats | None]:
    """The values by column and case, and the point forecast if there is one."""
    point = point_column(reader)
    columns = [*names, point] if point else list(names)
    values = reader.columns(columns)
    partial, lacks_first = np.zeros(values.shape[1], bool), np.isnan(values[0])
    for column in values[1:]:
        partial |= np.isnan(column) != lacks_first
    if (refused := partial & reader.needed).any():
        first = next(at for at, column in enumerate(values) if np.isnan(column[refused]).any())
        rows = reader.rows_of(refused & np.isnan(values[first]))
        remedy = f"{reader.own.name!r} has other {noun}s there, so fill it in. {WHOLE_OR_NOTHING}"
        raise DataError(*reader.own.table.blank(columns[first], rows, remedy))
    values[:, partial] = np.nan
    return values[: len(names)], values[-1] if point else None


@dataclass(frozen=True)
class LongRows:
    """The rows of a long table that hold a value."""

    reader: ModelValues
    rows: Ints
    cases: Ints
    values: Floats
    labels: Ints  # the codes of their levels, or of their draws' names

    @classmethod
    def read(cls, reader: ModelValues, label_column: str, noun: str) -> "LongRows":
        table, column = reader.own.table, reader.own.source.column
        every = reader.match.every_row
        assert every is not None and every.cases is not None
        rows, cases = rows_at(every.rows, np.arange(len(every.cases))), every.cases
        problems: list[Problem] = []
        values = reader.read(column, every.rows, problems)
        if problems:
            raise DataError(*problems)
        labels = table.categories(label_column)
        is_blank, is_unlabelled = np.isnan(values), labels.blank[rows]
        remedy = f"Give every row its {noun}. If these are rows of another kind, leave them out with `where`."
        problems += table.blank(label_column, rows[is_unlabelled & ~is_blank], remedy)
        if is_blank.any():
            is_begun = np.bincount(cases[~is_blank], minlength=len(reader.own.outcomes)) > 0
            refused = is_blank & ~is_unlabelled & (is_begun & reader.needed)[cases]
            remedy = f"{reader.own.name!r} has other {noun}s of that case, so fill it in. {WHOLE_OR_NOTHING}"
            problems += table.blank(column, rows[refused], remedy)
            rows, cases, values = rows[~is_blank], cases[~is_blank], values[~is_blank]
        if problems:
            raise DataError(*problems)
        return cls(reader, rows, cases, values, labels.codes[rows])

    def repeats(self, cells: Ints, repeated: Ints, label_column: str, noun: str) -> Problem:
        """`cells` tells each row's case and label, and `repeated` are those that several rows have."""
        own, table = self.reader.own, self.reader.own.table
        affected = np.flatnonzero(np.isin(cells, repeated))
        same = self.rows[cells == cells[affected[0]]]
        message = (
            f"{own.name!r} repeats the {noun} {table.cell(label_column, same[0])} for "
            f"{quoted(own.outcomes.describe(int(self.cases[affected[0]])))} "
            f"({listing(map(table.row_name, same), len(same), 3)})"
        )
        if more := len(np.unique(self.cases[affected])) - 1:
            message += f". It has such repeats in {count(more, 'more case')}"
        remedy = (
            f"Keep one row for each case and {noun}. If the rows are different forecasts, add the column that tells "
            "them apart to `id`, or choose among them with `where`."
        )
        return Problem(message, table.where(same[0]), remedy)

    def examples(self, chosen: Flags) -> tuple[str, str]:
        """Where the first of these cases stands, and a list of them with their first rows."""
        own = self.reader.own
        positions = np.flatnonzero(chosen[self.cases])
        firsts = positions[np.sort(np.unique(self.cases[positions], return_index=True)[1])]
        named = (
            f"{quoted(own.outcomes.describe(int(self.cases[at])))} ({own.table.row_name(self.rows[at])})"
            for at in firsts
        )
        return own.table.where(self.rows[firsts[0]]), listing(named, len(firsts))
