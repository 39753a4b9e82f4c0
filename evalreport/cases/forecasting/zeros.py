"""Under `absent: zero`, the rows that a history leaves out because nothing happened."""

from dataclasses import replace

import numpy as np

from evalreport.cases.forecasting.calendar import Calendar
from evalreport.cases.forecasting.history import NEVER, PastOutcomes, first_in_series, in_order
from evalreport.cases.forecasting.observed import Observed
from evalreport.errors import DataError, Problem
from evalreport.support import overall

MOST_PERIODS = 200_000_000


def with_zeros(history: PastOutcomes, cases: Observed, calendar: Calendar, place: str) -> PastOutcomes:
    """Each series runs from its first row, or else from the history's, to just before its first case."""
    grid = calendar.grid
    if not (grid and history.times and cases.history_time and len(history.value)) or history.repeat:
        return history
    size = int(max(cases.series.max(), history.group.max())) + 1
    first_case = first_in_series(cases.series, cases.history_time.values, size)
    first_row = first_in_series(history.group, history.time, size)
    wanted = np.flatnonzero(first_case != NEVER)
    ends = first_case[wanted]
    starts = np.where(first_row == NEVER, overall.least("start of the history", history.time.min()), first_row)[wanted]
    lengths = np.maximum(grid.numbers(ends) - grid.numbers(starts), 0)
    if lengths.sum() > MOST_PERIODS:
        message = f"with its zeros the history would have {lengths.sum():,} rows, and the limit is {MOST_PERIODS:,}"
        raise DataError(Problem(message, place, "Shorten the history, or check its earliest times."))

    series = np.repeat(wanted, lengths)
    steps_back = np.repeat(lengths.cumsum(), lengths) - np.arange(len(series))
    periods = np.repeat(grid.numbers(ends), lengths) - steps_back
    recorded = grid.numbers(history.times.distinct)[history.times.codes]
    least = min(periods.min(initial=NEVER), recorded.min())
    span = max(periods.max(initial=least), recorded.max()) - least + 1
    absent = ~np.isin(series * span + periods - least, history.group.astype(np.int64) * span + recorded - least)
    absent &= calendar.open_periods(periods) != calendar.open_periods(periods - 1)
    series = series[absent]
    times = grid.moved(first_case[series], -steps_back[absent])
    group, time = np.append(history.group, series).astype(np.int32), np.append(history.time, times)
    order = in_order(group, time)
    value = np.append(history.value, np.zeros(len(series)))
    return replace(history, group=group[order], time=time[order], value=value[order])
