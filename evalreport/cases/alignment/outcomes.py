"""A dataset's own file: its cases, their outcomes, and what else is known about each."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow.compute as pc

from evalreport.cases.adjustments import unlogged
from evalreport.cases.alignment.due import KnownSpan
from evalreport.cases.alignment.ids import IdColumns, Roster, repeats
from evalreport.cases.alignment.keys import spelled
from evalreport.cases.alignment.pooling import first_ids, listed_ids, values_by_column
from evalreport.cases.distributions.quantile_levels import as_table_spells
from evalreport.cases.reading.requests import DatasetRequests, cost_columns, label_columns
from evalreport.errors import DataError, Problem
from evalreport.plan.model import Dataset, Plan
from evalreport.sample import Flags, Floats, Ints
from evalreport.support import overall
from evalreport.support.phrases import count
from evalreport.tables.arrays import Column, pick
from evalreport.tables.parsing.text import Categories
from evalreport.tables.parsing.times import UNKNOWN, Times
from evalreport.tables.table import Rows, Table, at_rows, rows_at
from evalreport.tables.wording import EXAMPLES, listing, quoted

OFFER_COMMON = "To score only the cases that the outcomes and every model have, add `missing: common` to the dataset."


@dataclass
class Outcomes:
    """Every array has one entry for each case of the roster."""

    roster: Roster
    table_rows: int
    row_name: Callable[[int], str]
    as_written: Floats  # before the dataset's `transform`
    actual: Floats
    id_columns: IdColumns
    id_times: list[Times | None] = field(default_factory=list)  # for each id column that is `time` or `origin`
    other_ids: dict[str, Categories] = field(default_factory=dict)  # a compound id's columns but time, origin and group
    totals: Flags | None = None  # the cases that are rows of totals, which is a problem
    added: Flags | None = None  # the cases that have no row, and an outcome of 0
    not_yet_due: Flags | None = None  # the cases of a backtest that lie after the last outcome
    weight: Floats | None = None
    group: Categories | None = None
    time: Times | None = None
    origin: Times | None = None
    history_time: Times | None = None  # where each case stands on the history's time axis
    segments: dict[str, Categories] = field(default_factory=dict)  # and the columns that levels add up by
    costs: dict[str, Floats] = field(default_factory=dict)
    source_rows: Rows = None  # as the table's

    def __len__(self) -> int:
        return self.roster.size

    @cached_property
    def id_values(self) -> list[Column]:
        """The distinct values of each id column among the cases."""
        return values_by_column("ids of cases", self.roster.keys, len(self.id_columns.names))

    @cached_property
    def removed_id_values(self) -> list[Column]:
        """For each id column, the values that only rows removed by `where` have."""
        assert self.roster.index is not None
        in_table = values_by_column("ids of rows", self.roster.index.keys, len(self.id_columns.names))
        pairs = zip(in_table, self.id_values, strict=True)
        return [values.filter(pc.invert(pc.is_in(values, kept))) for values, kept in pairs]

    def describe(self, case: int) -> str:
        if self.roster.keys is not None:
            return spelled(self.roster.keys, case)
        return self.row_name(case if self.roster.rows is None else int(self.roster.rows[case]))

    def examples(self, chosen: Flags) -> str:
        """The first few in canonical order, so that the words do not depend on the order of the rows."""
        cases = np.flatnonzero(chosen)
        name = str if self.roster.keys is None else quoted
        return listing((name(self.describe(int(case))) for case in cases), len(cases))

    def examples_overall(self, topic: str, chosen: Flags, total: int) -> str:
        """As `examples`, from all the parts."""
        cases = np.flatnonzero(chosen)[:EXAMPLES]
        if self.roster.keys is not None:
            return listed_ids(first_ids((topic, "examples"), pick(self.roster.keys, cases)), total)
        rows = rows_at(self.source_rows, rows_at(self.roster.rows, cases)).tolist()
        own = list(zip(rows, map(self.describe, cases.tolist()), strict=True))
        first = overall.merged((topic, "examples"), own, lambda earlier, later: sorted(earlier + later)[:EXAMPLES])
        return listing((name for _, name in first), total)


def read_outcomes(plan: Plan, name: str, requests: DatasetRequests, table: Table, problems: list[Problem]) -> Outcomes:
    """Adds to `problems` whatever does not keep the predictions from being checked too."""
    dataset = plan.datasets[name]
    columns = IdColumns.of(dataset, dataset.id)
    long_models = requests.long_inline
    # Without ids, a long table's cases are the rows of its first model.
    conditions = [*requests.where, *(requests.sources[long_models[0]].where if long_models and not dataset.id else ())]
    level_columns = [source.quantile_column for source in requests.sources.values() if source.quantile_column]
    conditions = as_table_spells(conditions, table, level_columns)
    if unmatched := list(table.unmatched(conditions)):
        raise DataError(*unmatched)
    selected = table.select(conditions)
    overall.require_some("cases", selected is None or len(selected))
    if selected is not None and not len(selected):
        raise DataError(Problem("no row meets all the conditions of `where` at once", table.place, "Loosen one."))
    problems += table.totals_among(selected)
    roster = Roster.of(table, columns, selected)
    reader = _CaseColumns(table, roster, problems)
    if dataset.id:
        problems += columns.problems(table, selected)
        if roster.size < len(table if selected is None else selected):
            if long_models:
                reader.case_of_selected = roster.cases_of_rows(selected)
            else:
                problems += repeats(table, columns, selected, roster.cases_of_rows(selected))

    not_yet_due = _not_yet_due(dataset, table, roster.rows)
    reader.needed = True if not_yet_due is None else ~not_yet_due
    blank_remedy = f"Fill it in. {OFFER_COMMON}" if dataset.missing == "error" else None
    written = reader.numbers(dataset.actual, blank_remedy)
    actual = unlogged(written, dataset.transform, table, dataset.actual, roster.rows, problems)
    outcomes = Outcomes(roster, len(table), table.row_namer(), written, actual, columns, not_yet_due=not_yet_due)
    outcomes.source_rows = table.source_rows
    if len(table.totals):
        outcomes.totals = np.isin(rows_at(roster.rows, np.arange(roster.size)), table.totals)
    for column, is_time in zip(dataset.id, columns.temporal, strict=True):
        times = table.times(column) if is_time else None
        outcomes.id_times.append(times and replace(times, codes=at_rows(times.codes, roster.rows)))
        if len(dataset.id) > 1 and not is_time and column != dataset.group:
            found = table.categories(column)
            outcomes.other_ids[column] = replace(found, codes=at_rows(found.codes, roster.rows))
    reader.needed = ~np.isnan(written)
    if dataset.weight:
        outcomes.weight = reader.amounts(dataset.weight, "weight")
        if not overall.some("weights", np.any(outcomes.weight)):
            message = f"every weight in the column {quoted(dataset.weight)} is zero, from this row on"
            problems.append(
                Problem(message, table.where(0 if selected is None else selected[0]), "Give some case a weight.")
            )
    outcomes.costs = {side: reader.amounts(column, "cost") for side, column in cost_columns(plan).items()}
    outcomes.group = reader.groups(dataset.group) if dataset.group else None
    outcomes.segments = {column: reader.categories(column) for column in label_columns(dataset)}
    outcomes.time = outcomes.history_time = reader.times(dataset.time) if dataset.time else None
    if dataset.history and dataset.history.time and not dataset.time and table.has(dataset.history.time):
        outcomes.history_time = reader.times(dataset.history.time)
    if dataset.origin and dataset.time and outcomes.time:
        outcomes.origin = reader.times(dataset.origin)
        problems += _origin_problems(table, roster.rows, dataset.time, outcomes.time, dataset.origin, outcomes.origin)
    return outcomes


def _not_yet_due(dataset: Dataset, table: Table, rows: Rows) -> Flags | None:
    actual = table.numbers(dataset.actual).values
    if not (dataset.origin and dataset.time and overall.some("blank outcomes", np.isnan(actual).any())):
        return None
    times = table.times(dataset.time).among(rows)
    return KnownSpan.of(times, at_rows(actual, rows)).ends_before(times.values)


@dataclass
class _CaseColumns:
    """Reads a column's value for each case."""

    table: Table
    roster: Roster
    problems: list[Problem]
    case_of_selected: Ints | None = None  # in a long table, where a case has several rows
    needed: Flags | bool = True  # a case without an outcome needs nothing else

    def numbers(self, column: str, blank_remedy: str | None) -> Floats:
        numbers = self.table.numbers(column)
        self.problems += self.table.faulty(column, numbers.faults, self.roster.selected)
        values: Floats = self._per_case(column, numbers.values)
        if blank_remedy:
            self._refuse_blank(column, np.isnan(values), blank_remedy, numbers.faults)
        return values

    def amounts(self, column: str, noun: str) -> Floats:
        values = self.numbers(column, f"Give every case a {noun}; it may be 0.")
        if len(rows := self._rows(values < 0)):
            cells = listing((f"{self.table.cell(column, row)} ({self.table.row_name(row)})" for row in rows), len(rows))
            message = f"the column {quoted(column)} has {count(len(rows), f'negative {noun}')}: {cells}"
            self.problems.append(Problem(message, self.table.where(rows[0]), f"A {noun} must be 0 or more."))
        return values

    def groups(self, column: str) -> Categories:
        groups = self.categories(column)
        self._refuse_blank(column, groups.blank, "Give every case its group: it decides which cases are independent.")
        return groups

    def times(self, column: str) -> Times:
        times = self.table.times(column)
        self.problems += self.table.faulty(column, times.faults, self.roster.selected)
        codes = self._per_case(column, times.codes)
        if times.distinct[0] == UNKNOWN:
            self._refuse_blank(column, codes == 0, "Give every case its time.", times.faults)
        return replace(times, codes=codes)

    def categories(self, column: str) -> Categories:
        found = self.table.categories(column)
        return replace(found, codes=self._per_case(column, found.codes))

    def _rows(self, chosen: Flags) -> Ints:
        return np.sort(rows_at(self.roster.rows, np.flatnonzero(chosen & self.needed)))

    def _refuse_blank(self, column: str, blank: Flags, remedy: str, faults: Iterable[Any] = ()) -> None:
        self.problems += self.table.blank(column, self._rows(blank), remedy, faults)

    def _per_case(self, column: str, values: Any) -> Any:
        if self.case_of_selected is not None:
            self.problems += disagreements(self.table, self.roster, self.case_of_selected, column, values)
        return at_rows(values, self.roster.rows)


def disagreements(table: Table, roster: Roster, cases: Ints, column: str, values: Any) -> Iterator[Problem]:
    """The problem of a case whose rows in a long table differ in this column."""
    own, first = at_rows(values, roster.selected), values[roster.rows][cases]
    differing = np.flatnonzero(own != first)
    differing = differing[~(np.isnan(own[differing]) & np.isnan(first[differing]))]
    if len(differing):
        case, row = cases[differing[0]], rows_at(roster.selected, differing[:1])[0]
        earlier = rows_at(roster.rows, np.array([case]))[0]
        message = (
            f"the case {quoted(spelled(roster.keys, case))} has two values in the column {quoted(column)}: "
            + " and ".join(f"{table.cell(column, at)} ({table.row_name(at)})" for at in (earlier, row))
        )
        if (affected := len(np.unique(cases[differing]))) > 1:
            message += f". The same goes for {count(affected - 1, 'more case')}"
        remedy = "Make a case's rows agree. If they are different cases, add the column that tells them apart to `id`."
        yield Problem(message, table.where(row), remedy)


def _origin_problems(
    table: Table, rows: Rows, time_name: str, time: Times, name: str, origin: Times
) -> Iterator[Problem]:
    if time.kind != origin.kind:
        message = f"the column {quoted(name)} holds {origin.kind}, but {quoted(time_name)} holds {time.kind}"
        yield Problem(message, table.place, "Write `origin` and `time` the same way.")
        return
    when = time.values
    if len(early := np.sort(rows_at(rows, np.flatnonzero((when < origin.values) & (when != UNKNOWN))))):
        message = (
            f"the time {table.cell(time_name, early[0])} is before its origin {table.cell(name, early[0])}"
            f" ({count(len(early), 'case')} in all)"
        )
        remedy = "`origin` is when a forecast was made, and `time` is what it is for. Check that they are not swapped."
        yield Problem(message, table.where(early[0]), remedy)
