"""`absent: zero`: makes a case with an outcome of 0 of every hole among the outcomes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from evalreport.cases.alignment.codes import combined, determines
from evalreport.cases.alignment.due import KnownSpan
from evalreport.cases.alignment.holes import Holes, examples_of
from evalreport.cases.alignment.ids import Roster
from evalreport.cases.alignment.keys import Index, concatenated, split
from evalreport.cases.alignment.matching import ModelTable
from evalreport.cases.alignment.outcomes import Outcomes
from evalreport.cases.alignment.pooling import with_all_names
from evalreport.cases.reading.requests import DatasetRequests, cost_columns
from evalreport.errors import DataError, Problem
from evalreport.plan.model import Dataset, Plan
from evalreport.sample import Floats, Ints
from evalreport.support import overall
from evalreport.support.phrases import count
from evalreport.tables.arrays import Column, encode, from_numpy, pick, to_flags, to_numpy, whole
from evalreport.tables.parsing.text import Categories, categories
from evalreport.tables.parsing.times import UNKNOWN, Times
from evalreport.tables.table import Table, rows_at
from evalreport.tables.wording import quoted

# Each gives a column's value in some rows of a table, or null where there is none to use.
CellReader = Callable[[Table, str, Ints], Column]


def _labels(table: Table, column: str, rows: Ints) -> Column:
    found = table.categories(column)
    return pick(found.names, found.codes[rows])


def _groups(table: Table, column: str, rows: Ints) -> Column:
    found = table.categories(column)
    return whole(found.names.take(from_numpy(found.codes[rows], found.blank[rows])))


def _moments(table: Table, column: str, rows: Ints) -> Column:
    values = table.times(column).values[rows]
    return from_numpy(values, values == UNKNOWN)


def _amounts(table: Table, column: str, rows: Ints) -> Column:
    values = table.numbers(column).values[rows]
    return from_numpy(values, ~(values >= 0))


def with_zeros(plan: Plan, table: Table, outcomes: Outcomes, found: Sequence[tuple[ModelTable, Holes]]) -> Outcomes:
    """`table` is that of the outcomes, and `found` holds each model's holes."""
    span = KnownSpan.of(outcomes.time, outcomes.actual) if outcomes.time else None
    if found:
        with overall.alone():  # some parts have no holes, and could not take part in a question
            outcomes = _with_holes(plan, table, found, span)
    # A hole may bring a label that the other parts have not met.
    group = outcomes.group and with_all_names("groups with zeros", outcomes.group)
    segments = {name: with_all_names((name, "with zeros"), labels) for name, labels in outcomes.segments.items()}
    return replace(outcomes, group=group, segments=segments)


def _with_holes(
    plan: Plan, table: Table, found: Sequence[tuple[ModelTable, Holes]], span: KnownSpan | None
) -> Outcomes:
    first = found[0][0]
    dataset, requests, outcomes = first.dataset, first.requests, first.outcomes
    holes = _HoleColumns.of(table, found)
    holes = holes.only(_kept_by_where(holes, requests))
    if dataset.time and span:
        times = to_numpy(holes.read(dataset.time, _moments), np.int64)
        holes = holes.only(np.flatnonzero(span.holds(times)))
    if not len(holes.keys):
        return outcomes
    if requests.inline:
        message = (
            f"{min(requests.inline)!r} stands in the rows of the outcomes, so it has no forecast for the "
            f"{count(len(holes.keys), 'case')} that `absent: zero` adds"
        )
        raise DataError(Problem(message, table.place, "Give it a file of its own, with every forecast."))
    extended = _extended(plan, dataset, outcomes, holes)
    _refuse_known_outcomes(extended, table.place)
    return extended


@dataclass(frozen=True)
class _HoleColumns:
    """Finds what a hole's row would have held: beside its forecast, or in the outcomes of its series or its date."""

    table: Table
    found: Sequence[tuple[ModelTable, Holes]]
    chosen: Ints  # each distinct hole, as a position among all the models' holes
    keys: Column

    @classmethod
    def of(cls, table: Table, found: Sequence[tuple[ModelTable, Holes]]) -> "_HoleColumns":
        index = Index(concatenated([holes.keys for _, holes in found]))
        return cls(table, found, index.first_row, index.keys)

    def only(self, positions: Ints) -> "_HoleColumns":
        return replace(self, chosen=self.chosen[positions], keys=pick(self.keys, positions))

    def read(self, column: str, reader: CellReader) -> Column:
        values = self.read_or_null(column, reader)
        self.require(column, values)
        return values

    def read_or_null(self, column: str, reader: CellReader) -> Column:
        kind = reader(self.table, column, np.zeros(1, np.intp)).type
        parts = []
        for own, holes in self.found:
            name = dict(zip(own.dataset.id, own.ids.names, strict=True)).get(column, column)
            parts.append(
                reader(own.table, name, holes.rows) if own.table.has(name) else pa.nulls(len(holes.rows), kind)
            )
        values = pick(pa.concat_arrays(parts), self.chosen)
        return (
            self._inferred(values, reader(self.table, column, np.arange(len(self.table))))
            if values.null_count
            else values
        )

    def require(self, column: str, values: Column) -> None:
        if values.null_count:
            unknown = pick(self.keys, np.flatnonzero(to_flags(values.is_null())))
            message = (
                f"the column {quoted(column)} is unknown for {count(len(unknown), 'case')} that `absent: zero` adds: "
                f"{examples_of(unknown)}"
            )
            remedy = "Add that column to the predictions, or give these cases a row of their own with an outcome of 0."
            raise DataError(Problem(message, self.table.place, remedy))

    def _inferred(self, values: Column, in_table: Column) -> Column:
        """Fills in from an id column whose values each recur with one value of this column."""
        ids = self.found[0][0].outcomes.id_columns
        size = len(ids.names)
        table_parts = self.table.cached(("id parts", ids), lambda: list(map(encode, split(ids.keys(self.table), size))))
        value_codes = encode(in_table)[0]
        for part, (codes, distinct) in zip(split(self.keys, size), table_parts, strict=True):
            if len(codes) >= 1.25 * len(distinct) and determines(codes, value_codes):
                row_of = np.empty(len(distinct), np.intp)
                row_of[codes] = np.arange(len(codes))
                values = pc.coalesce(values, pick(in_table, row_of).take(pc.index_in(part, distinct)))
        return values


def _kept_by_where(holes: _HoleColumns, requests: DatasetRequests) -> Ints:
    verdicts = {}
    for column, allowed in requests.where:

        def meets(table: Table, name: str, rows: Ints, allowed: tuple[str, ...] = allowed) -> Column:
            selected = table.select([(name, allowed)])
            assert selected is not None
            return from_numpy(np.isin(rows, selected))

        verdicts[column] = holes.read_or_null(column, meets)
    kept = np.ones(len(holes.keys), bool)
    for verdict in verdicts.values():
        kept &= to_flags(verdict) | to_flags(verdict.is_null())
    positions = np.flatnonzero(kept)
    for column, verdict in verdicts.items():
        holes.only(positions).require(column, pick(verdict, positions))
    return positions


def _extended(plan: Plan, dataset: Dataset, outcomes: Outcomes, holes: _HoleColumns) -> Outcomes:
    """As if the holes were further rows of the table, so that the cases come in the order that their ids give."""
    table, old, added = holes.table, outcomes.roster, len(holes.keys)
    new_rows = np.arange(len(table), len(table) + added)
    index = Index(concatenated([outcomes.id_columns.keys(table), holes.keys]))
    roster = Roster.of_index(index, None if old.selected is None else np.append(old.selected, new_rows))
    position_of_row = np.empty(len(table) + added, np.intp)
    position_of_row[np.append(rows_at(old.rows, np.arange(old.size)), new_rows)] = np.arange(old.size + added)
    order = position_of_row[rows_at(roster.rows, np.arange(roster.size))]

    def merged(known: Any, new: Any) -> Any:
        return np.append(known, new)[order]

    def amounts(known: Floats, column: str) -> Any:
        return merged(known, to_numpy(holes.read(column, _amounts), np.float64))

    def labels(known: Categories, column: str, reader: CellReader = _labels) -> Categories:
        both = categories(pa.concat_arrays([whole(known.names), holes.read(column, reader)]))
        return Categories(merged(both.codes[known.codes], both.codes[len(known.names) :]), both.names)

    def times(known: Times | None, column: str | None) -> Times | None:
        if not (known and column):
            return None
        new = to_numpy(holes.read(column, _moments), np.int64)
        distinct, codes = np.unique(merged(known.values, new), return_inverse=True)
        return replace(known, codes=codes.astype(np.int32), distinct=distinct)

    time = times(outcomes.time, dataset.time)
    history_column = dataset.history.time if dataset.history else None
    return replace(
        outcomes,
        roster=roster,
        added=order >= old.size,
        not_yet_due=None if outcomes.not_yet_due is None else merged(outcomes.not_yet_due, np.zeros(added, bool)),
        as_written=merged(outcomes.as_written, np.full(added, np.nan if dataset.transform else 0)),
        actual=merged(outcomes.actual, np.zeros(added)),
        id_times=[times(known, column) for known, column in zip(outcomes.id_times, dataset.id, strict=True)],
        other_ids={column: labels(known, column) for column, known in outcomes.other_ids.items()},
        weight=amounts(outcomes.weight, dataset.weight) if dataset.weight and outcomes.weight is not None else None,
        group=labels(outcomes.group, dataset.group, _groups) if dataset.group and outcomes.group else None,
        time=time,
        origin=times(outcomes.origin, dataset.origin),
        history_time=time or times(outcomes.history_time, history_column),
        segments={column: labels(known, column) for column, known in outcomes.segments.items()},
        costs={side: amounts(outcomes.costs[side], column) for side, column in cost_columns(plan).items()},
    )


def _refuse_known_outcomes(outcomes: Outcomes, place: str) -> None:
    """In a backtest, a time may lack its row under one origin, and have an outcome other than 0 under another."""
    if not (outcomes.origin and outcomes.time and outcomes.added is not None):
        return
    cells = outcomes.time.codes
    for series in filter(None, [outcomes.group, *outcomes.other_ids.values()]):
        cells = combined(cells, series.codes)
    if (known := outcomes.added & np.isin(cells, cells[np.abs(outcomes.actual) > 0])).any():
        message = (
            f"`absent: zero` would make 0 of {count(int(known.sum()), 'outcome')} that another origin's row gives as "
            f"something else: {outcomes.examples(known)}"
        )
        raise DataError(Problem(message, place, "Add their rows."))
