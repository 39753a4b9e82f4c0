"""Past outcomes, read from their table."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress
from pathlib import Path

import numpy as np
import pyarrow.compute as pc

from evalreport.cases.adjustments import unlogged
from evalreport.cases.alignment.codes import determines
from evalreport.cases.alignment.outcomes import Outcomes
from evalreport.cases.forecasting.observed import Observed
from evalreport.cases.model import Note
from evalreport.cases.reading.requests import DatasetRequests
from evalreport.errors import DataError, Problem
from evalreport.plan.model import Dataset
from evalreport.plan.values import Between
from evalreport.sample import Flags, Floats, Ints
from evalreport.support import overall
from evalreport.support.phrases import count
from evalreport.tables.arrays import Column, Names, from_strings, pick, ranked, to_flags, to_numpy
from evalreport.tables.parsing.times import UNKNOWN, Kind, Times
from evalreport.tables.table import Rows, Table, at_rows, rows_at
from evalreport.tables.wording import listing, quoted

NEVER = np.iinfo(np.int64).max


@dataclass(frozen=True)
class PastOutcomes:
    """Sorted by group and time. Groups are the dataset's codes; without a time column, the row is the time."""

    group: Ints
    time: Ints
    value: Floats  # NaN where blank
    kind: Kind | None  # None without a time column
    repeat: Problem | None  # two rows for one period, so that the rows are not a series
    strangers: Column  # the names of groups that were not used
    is_count: bool = False  # as for `Times`
    filed_until: Ints | None = None  # by group, where later rows are outcomes that are no cases

    @cached_property
    def times(self) -> Times | None:
        if self.kind is None:
            return None
        distinct, codes = ranked(self.time)
        return Times(codes, distinct, self.kind, [], self.is_count)

    def as_filed(self) -> "PastOutcomes":
        """The rows of the history's own file, and the zeros among them."""
        if self.filed_until is None:
            return self
        rows = self.time <= self.filed_until[self.group]
        return replace(self, group=self.group[rows], time=self.time[rows], value=self.value[rows], filed_until=None)


def in_order(group: Ints, time: Ints) -> Ints:
    """The stable order by group and time, which takes one pass where the rows already stand in it."""
    times, ranks = ranked(time)
    return np.argsort(group.astype(np.int64) * len(times) + ranks, kind="stable")


def observed_of(outcomes: Outcomes) -> Observed:
    group = outcomes.group.codes if outcomes.group else None
    return Observed(outcomes.actual, group, outcomes.time, outcomes.origin, outcomes.history_time)


def first_in_series(series: Ints, values: Ints, size: int) -> Ints:
    """Each series' least value, or NEVER."""
    first = np.full(size, NEVER)
    np.minimum.at(first, series, values)
    return first


def _first_times(cases: Observed) -> Ints:
    times = cases.history_time.values if cases.history_time else np.full(len(cases), NEVER)
    return first_in_series(cases.series, np.where(times == UNKNOWN, NEVER, times), int(cases.series.max()) + 1)


def read_history(
    dataset: Dataset, needs: DatasetRequests, table: Table, outcomes: Outcomes, own: Table
) -> PastOutcomes:
    """`own` is the table of outcomes."""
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
    first = _first_times(observed_of(outcomes))
    earlier = (group >= 0) & (time < first[group])
    selected = _filtered(dataset, needs, table, earlier)
    rows = np.flatnonzero(group >= 0) if selected is None else selected[group[selected] >= 0]
    overall.require_some("history", len(rows))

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
    if times and dataset.group and outcomes.group and len(strangers):
        problems += _misspelt_groups(table, dataset.group, group, time, outcomes.group.names)
    rows = rows[in_order(group[rows], time[rows])]
    value = unlogged(numbers.values[rows], dataset.transform, table, dataset.actual, rows, problems)
    if problems:
        raise DataError(*problems)

    again = np.append(False, (np.diff(group[rows]) == 0) & (np.diff(time[rows]) == 0))
    if own_table:  # a backtest or a long table gives each outcome several times
        once = ~(again & (value == np.roll(value, 1)))
        rows, value, again = rows[once], value[once], again[once]
    repeat = overall.first("repeat", _repeat(table, column, rows, again) if column and again.any() else None)
    kind, is_count = (times.kind, times.is_count) if times else (None, False)
    history = PastOutcomes(group[rows], time[rows], value, kind, repeat, strangers, is_count)
    if own_table or repeat or not (times and len(rows)):
        return history
    return _bridged(history, dataset, needs, own, outcomes)


def _bridged(
    history: PastOutcomes, dataset: Dataset, needs: DatasetRequests, own: Table, outcomes: Outcomes
) -> PastOutcomes:
    """With the later outcomes that are no cases, since a range in time left them out or nobody forecast them.

    Without them a naive model would know less than the others did, and `absent: zero` would take them for zeros.
    """
    shared = needs.where_in(own)
    others = [(column, allowed) for column, allowed in shared if not _is_range_in_time(dataset, own, column, allowed)]
    is_stored_once = bool(dataset.origin and not own.has(dataset.origin))
    is_cut = len(others) < len(shared) and (dataset.origin or dataset.horizon or dataset.absent)
    if not (dataset.time and (is_cut or is_stored_once)) or (dataset.group and not own.has(dataset.group)):
        return history
    rows = own.select(others)
    group = at_rows(_groups(dataset, own, outcomes)[0], rows)
    time = at_rows(own.times(dataset.time).values, rows)
    first_case = _first_times(observed_of(outcomes))
    last_filed = np.full(len(first_case), UNKNOWN)
    np.maximum.at(last_filed, history.group, history.time)
    between = (group >= 0) & (time > last_filed[group])
    if not is_stored_once:
        between &= time < first_case[group]
    between &= ~np.isnan(at_rows(own.numbers(dataset.actual).values, rows))
    if not overall.some("outcomes after the history", between.any()):
        return history
    first_later = overall.least("first after the history", time[between].min(initial=NEVER))
    filed_end = overall.largest("end of the history", history.time[history.time < first_later].max(initial=UNKNOWN))
    filed_until = np.maximum(last_filed, filed_end)
    rows = rows_at(rows, np.flatnonzero(between))
    value = unlogged(own.numbers(dataset.actual).values[rows], dataset.transform, own, dataset.actual, rows, [])
    group, time = np.append(history.group, group[between]), np.append(history.time, time[between])
    order = in_order(group, time)
    order = order[np.append(True, (np.diff(group[order]) != 0) | (np.diff(time[order]) != 0))]  # once for all origins
    value = np.append(history.value, value)[order]
    return replace(history, group=group[order], time=time[order], value=value, filed_until=filed_until)


def _is_range_in_time(dataset: Dataset, table: Table, column: str, allowed: Sequence[str]) -> bool:
    """A column such as the year tells the time too."""
    if not isinstance(allowed, Between):
        return False
    time = next(
        filter(table.has, filter(None, [dataset.history.time if dataset.history else None, dataset.time])), None
    )
    if column in (dataset.time, dataset.origin):
        return True
    if time is None:
        return False
    return overall.every(
        (column, "tells the time"), determines(table.times(time).codes, table.categories(column).codes)
    )


def _groups(dataset: Dataset, table: Table, outcomes: Outcomes) -> tuple[Ints, Column]:
    """Each row's group among the cases' groups or -1, and the groups that the dataset's file has never heard of."""
    if not (dataset.group and outcomes.group):
        return np.zeros(len(table), np.int32), from_strings([])
    own = table.categories(dataset.group)
    codes = to_numpy(pc.index_in(own.names, value_set=outcomes.group.names), np.int32, -1)
    in_use = np.isin(codes, outcomes.group.codes, kind="table")
    return np.where(in_use, codes, -1)[own.codes], pick(own.names, np.flatnonzero(codes < 0))


def loosely(groups: Column) -> Column:
    """Equal for two spellings that may be of one group."""
    return pc.utf8_rtrim(pc.utf8_lower(pc.utf8_normalize(groups, "NFKD")), ".")


def _misspelt_groups(table: Table, column: str, group: Ints, time: Ints, names: Column) -> Iterator[Problem]:
    """The problem of rows under another spelling of a group, at times that the group itself lacks."""
    own = table.categories(column)
    is_stranger = ~to_flags(pc.is_in(own.names, value_set=names))
    twin = to_numpy(pc.index_in(loosely(own.names), value_set=loosely(names)), np.int32, -1)
    twin = np.where(is_stranger & np.isin(twin, group), twin, -1)[own.codes]
    if not len(rows := np.flatnonzero(twin >= 0)):
        return
    distinct, ranks = ranked(time)
    is_taken = np.isin(
        twin[rows].astype(np.int64) * len(distinct) + ranks[rows], group * np.int64(len(distinct)) + ranks
    )
    # A group with rows at the same times as its twin is a series of its own.
    rows = rows[~np.isin(own.codes[rows], own.codes[rows[is_taken]])]
    if len(rows):
        message = (
            f"the history's group {table.cell(column, rows[0])} seems to be the dataset's "
            f"{quoted(names[int(twin[rows[0]])].as_py())}, spelt another way ({count(len(rows), 'row')} in all)"
        )
        yield Problem(message, table.where(rows[0]), "Spell each group one way, or delete these rows if it is another.")


def _filtered(dataset: Dataset, needs: DatasetRequests, table: Table, earlier: Flags) -> Rows:
    """`where` filters the history too, but not by a range in time, nor by `split: test`, which leaves no past."""
    shared = [
        (column, allowed)
        for column, allowed in needs.where
        if table.has(column) and not _is_range_in_time(dataset, table, column, allowed)
    ]
    leaves_past = (overall.some("past", at_rows(earlier, table.select([condition])).any()) for condition in shared)
    return table.select(list(compress(shared, leaves_past)))


def _repeat(table: Table, column: str, rows: Ints, again: Flags) -> Problem:
    at = int(again.argmax())
    message = (
        f"the history repeats the time {table.cell(column, rows[at])} within one series, in "
        f"{table.row_name(rows[at - 1])} and {table.row_name(rows[at])} ({count(int(again.sum()), 'repeat')} in all)"
    )
    return Problem(
        message, table.where(rows[at]), "Keep one row for each period. If there are several series, name their `group`."
    )


def unused_history(history: PastOutcomes, name_cases: bool) -> Iterator[Note]:
    if blank := overall.count("blank history", np.isnan(history.value)):
        yield Note("history_blank", f"The history has {count(blank, 'row')} with no outcome, which went unused.")
    if strangers := len(history.strangers):
        message = f"The history has {count(strangers, 'group')} that the dataset lacks, which went unused"
        if name_cases:
            message += f": {listing(map(quoted, Names(history.strangers[:3])), strangers)}"
        yield Note("history_extra", f"{message}.")
