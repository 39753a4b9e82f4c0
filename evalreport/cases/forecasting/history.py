"""Past outcomes, and MASE's scale."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pyarrow.compute as pc

from evalreport.cases.adjustments import unlogged
from evalreport.cases.alignment.outcomes import Outcomes
from evalreport.cases.forecasting.calendar import period_numbers
from evalreport.cases.forecasting.observed import Observed
from evalreport.cases.model import Note
from evalreport.cases.reading.requests import DatasetRequests
from evalreport.errors import DataError, Problem
from evalreport.plan.model import Dataset
from evalreport.sample import Flags, Floats, Ints
from evalreport.support.phrases import count
from evalreport.tables.arrays import Column, Names, from_strings, pick, ranked, to_numpy
from evalreport.tables.parsing.times import UNKNOWN, Kind
from evalreport.tables.table import Rows, Table, at_rows
from evalreport.tables.wording import listing, quoted


@dataclass(frozen=True)
class History:
    """Sorted by group and time. Groups are the dataset's codes; without a time column, the row is the time."""

    group: Ints
    time: Ints
    value: Floats  # NaN where blank
    kind: Kind | None  # None without a time column
    repeat: Problem | None  # two rows for one period, so that the rows are not a series
    strangers: Column  # the names of groups that were not used

    @cached_property
    def _ranked(self) -> tuple[Ints, Ints]:
        times, ranks = ranked(self.time)
        return times, self.group.astype(np.int64) * (len(times) + 1) + ranks

    def before(self, group: Ints, time: Ints) -> tuple[Ints, Ints]:
        """Where each group's rows from before each time start and stop."""
        times, keys = self._ranked
        starts = np.searchsorted(self.group, np.arange(int(group.max()) + 1))
        # A search for sorted values stays in the cache.
        asked, ranks = ranked(group.astype(np.int64) * (len(times) + 1) + np.searchsorted(times, time))
        return starts[group], np.searchsorted(keys, asked)[ranks]


def in_order(group: Ints, time: Ints) -> Ints:
    """The stable order by group and time, which takes one pass where the rows already stand in it."""
    times, ranks = ranked(time)
    return np.argsort(group.astype(np.int64) * len(times) + ranks, kind="stable")


def observed_of(outcomes: Outcomes) -> Observed:
    group = outcomes.group.codes if outcomes.group else None
    return Observed(outcomes.actual, group, outcomes.time, outcomes.origin, outcomes.history_time)


def first_times(outcomes: Observed) -> Ints:
    """For each group, the time of its first case: history from then on would peek."""
    groups = outcomes.series
    first = np.full(int(groups.max()) + 1, np.iinfo(np.int64).max)
    if outcomes.history_time:
        times = outcomes.history_time.values
        np.minimum.at(first, groups[times != UNKNOWN], times[times != UNKNOWN])
    return first


def read_history(dataset: Dataset, needs: DatasetRequests, table: Table, outcomes: Outcomes) -> History:
    assert dataset.history is not None and needs.history is not None
    column = dataset.history.time or dataset.time
    own_table = len({(Path(need.path), need.format.sheet) for need in (needs.history, needs.outcomes)}) == 1
    if own_table and not outcomes.history_time:
        message = "the history is the dataset's own table, so without a `time` it would hold the outcomes being scored"
        raise DataError(Problem(message, table.place, "Add `time: COLUMN`, or put the history in a file of its own."))
    times = table.times(column) if column else None
    if times and outcomes.history_time and times.kind != outcomes.history_time.kind:
        message = f"the history's times are {times.kind}, but the dataset's are {outcomes.history_time.kind}"
        raise DataError(Problem(message, table.place, "Write the times the same way in both files."))
    time = times.values if times else np.arange(len(table))
    group, strangers = _groups(dataset, table, outcomes)
    first = first_times(observed_of(outcomes))
    earlier = (group >= 0) & (time < first[group])
    selected = _filtered(needs, table, earlier)
    rows = np.flatnonzero(group >= 0) if selected is None else selected[group[selected] >= 0]

    numbers = table.numbers(dataset.actual)
    problems = [*table.totals_among(selected), *table.faulty(dataset.actual, numbers.faults, rows)]
    if dataset.group:
        problems += table.blank(
            dataset.group, np.flatnonzero(table.categories(dataset.group).blank), "Give every row its group."
        )
    if times and column:
        problems += table.faulty(column, times.faults, rows)
        problems += table.blank(column, rows[time[rows] == UNKNOWN], "Give every row its time.", times.faults)
    if not len(rows) and dataset.group and outcomes.group:
        ours = quoted(outcomes.group.names[int(outcomes.group.codes[0])].as_py())
        theirs = table.cell(dataset.group, 0)
        message = f"the history has none of the dataset's groups: it has {theirs}, and the dataset {ours}"
        problems.append(Problem(message, table.place, "Write the groups the same way in both files."))
    rows = rows[in_order(group[rows], time[rows])]
    value = unlogged(numbers.values[rows], dataset.transform, table, dataset.actual, rows, problems)
    if problems:
        raise DataError(*problems)

    again = np.append(False, (np.diff(group[rows]) == 0) & (np.diff(time[rows]) == 0))
    if own_table:  # a backtest or a long table gives each outcome several times
        once = ~(again & (value == np.roll(value, 1)))
        rows, value, again = rows[once], value[once], again[once]
    repeat = _repeat(table, column, rows, again) if column and again.any() else None
    return History(group[rows], time[rows], value, times.kind if times else None, repeat, strangers)


def _groups(dataset: Dataset, table: Table, outcomes: Outcomes) -> tuple[Ints, Column]:
    """Each row's group among the cases' groups or -1, and the groups that the dataset's file has never heard of."""
    if not (dataset.group and outcomes.group):
        return np.zeros(len(table), np.int32), from_strings([])
    own = table.categories(dataset.group)
    codes = to_numpy(pc.index_in(own.names, value_set=outcomes.group.names), np.int32, -1)
    in_use = np.isin(codes, outcomes.group.codes, kind="table")
    return np.where(in_use, codes, -1)[own.codes], pick(own.names, np.flatnonzero(codes < 0))


def _filtered(needs: DatasetRequests, table: Table, earlier: Flags) -> Rows:
    """`where` filters the history too, but not by a condition such as `split: test` that would leave it no past."""
    shared = [condition for condition in needs.where if table.has(condition[0])]
    return table.select([condition for condition in shared if at_rows(earlier, table.select([condition])).any()])


def _repeat(table: Table, column: str, rows: Ints, again: Flags) -> Problem:
    at = int(again.argmax())
    message = (
        f"the history repeats the time {table.cell(column, rows[at])} within one series, in "
        f"{table.row_name(rows[at - 1])} and {table.row_name(rows[at])} ({count(int(again.sum()), 'repeat')} in all)"
    )
    return Problem(
        message, table.where(rows[at]), "Keep one row for each period. If there are several series, name their `group`."
    )


def series_periods(history: History, times: Ints, season: int) -> tuple[Ints, Ints]:
    """The number of the period of each of the history's rows, and of these other times."""
    assert history.kind is not None
    distinct, ranks = ranked(np.append(history.time, times))
    within = np.diff(history.group) == 0
    numbers = period_numbers(distinct, np.unique(np.diff(history.time)[within]), history.kind, season)
    own, others = np.split(numbers[ranks], [len(history.time)])
    step = int(np.gcd.reduce(np.unique(np.diff(own)[within]), initial=0)) or 1
    return own // step, others // step


def series_notices(history: History, season: int) -> Iterator[Note]:
    if history.kind is None:
        message = "The history has no time column, so MASE and any last value take its rows to be in time order."
        yield Note("history_order", message)
    elif season > 1 and len(history.time):
        periods = series_periods(history, history.time[:0], season)[0]
        if gaps := int(np.count_nonzero((np.diff(periods) > 1) & (np.diff(history.group) == 0))):
            message = f"The history has {count(gaps, 'gap')}. MASE's scale compares rows {season:,} apart all the same."
            yield Note("history_gaps", message)


def unused_history(history: History, name_cases: bool) -> Iterator[Note]:
    if blank := int(np.count_nonzero(np.isnan(history.value))):
        yield Note("history_blank", f"The history has {count(blank, 'row')} with no outcome, which went unused.")
    if strangers := len(history.strangers):
        message = f"The history has {count(strangers, 'group')} that the dataset lacks, which went unused"
        if name_cases:
            message += f": {listing(map(quoted, Names(history.strangers[:3])), strangers)}"
        yield Note("history_extra", f"{message}.")


def mase_scale(history: History, outcomes: Observed, season: int) -> Floats:
    """For each case, its group's mean absolute change over `season` steps of the history before its first case."""
    first = first_times(outcomes)
    group = history.group[season:]
    change = np.abs(history.value[season:] - history.value[:-season])
    usable = (group == history.group[:-season]) & (history.time[season:] < first[group]) & ~np.isnan(change)
    pairs = np.bincount(group[usable], minlength=len(first))
    total = np.bincount(group[usable], change[usable], minlength=len(first))
    return np.divide(total, pairs, out=np.full(len(first), np.nan), where=pairs > 0)[outcomes.series]
