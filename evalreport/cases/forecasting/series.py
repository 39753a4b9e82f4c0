"""The history and the cases on one calendar: what was known before each forecast, and MASE's scale."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from evalreport.cases.forecasting.calendar import Calendar
from evalreport.cases.forecasting.history import PastOutcomes, first_in_series
from evalreport.cases.forecasting.observed import Observed
from evalreport.cases.model import Note
from evalreport.sample import Floats, Ints
from evalreport.support import overall
from evalreport.support.phrases import count
from evalreport.tables.arrays import ranked


def rows_before(series: Ints, values: Ints, of_series: Ints, limits: Ints) -> Ints:
    """In rows sorted by series and value, the row at which each asked series reaches its limit."""
    if not len(values):
        return np.zeros(len(limits), np.intp)
    least, span = values.min(), int(values.max()) - int(values.min()) + 2
    if span * (int(max(series[-1], of_series.max())) + 1) >= 2**62:  # microseconds would overflow the key
        distinct, ranks = ranked(values)
        return rows_before(series, ranks, of_series, np.searchsorted(distinct, limits))
    keys = series.astype(np.int64) * span + (values - least)
    return np.searchsorted(keys, of_series.astype(np.int64) * span + np.clip(limits - least, 0, span - 1))


def scales_of(series: Ints, periods: Ints, value: Floats, season: int, series_count: int) -> Floats:
    """For each series, the mean size of its changes over one season, and their root mean square.

    The rows are sorted by series and period.
    """
    earlier = rows_before(series, periods, series, periods - season)
    change = value - value[earlier]
    usable = (periods[earlier] == periods - season) & ~np.isnan(change)
    series, change = series[usable], change[usable]
    pairs = np.bincount(series, minlength=series_count)
    totals = np.array([np.bincount(series, sizes, series_count) for sizes in (np.abs(change), change**2)])
    means = np.divide(totals, pairs, out=np.full(totals.shape, np.nan), where=pairs > 0)
    return np.array([means[0], np.sqrt(means[1])])


@dataclass(frozen=True)
class Past:
    """Every case has its time, if any has. There is no calendar if the history has no time."""

    history: PastOutcomes
    cases: Observed
    calendar: Calendar | None
    season: int

    def scales(self) -> Floats:
        """MASE's and RMSSE's, for each case, from before its series' first case."""
        history, value = self.history, self.history.value
        if self.calendar and self.cases.history_time:
            own = self.calendar.seasons(self.cases.series, self.cases.history_time, self.season)
            first = first_in_series(self.cases.series, own, self.series_count)
            value = np.where(self._periods < first[history.group], value, np.nan)
        return scales_of(history.group, self._periods, value, self.season, self.series_count)[:, self.cases.series]

    def notes(self) -> Iterator[Note]:
        if self.calendar is None:
            message = "The history has no time column, so MASE and any last value take its rows to be in time order."
            yield Note("history_order", message)
        elif self.gaps:
            message = f"The history has {count(self.gaps, 'gap')}. MASE's scale leaves out changes to or from a gap."
            yield Note("history_gaps", message)

    @cached_property
    def gaps(self) -> int:
        return overall.count("gaps", (np.diff(self._periods) > 1) & (np.diff(self.history.group) == 0))

    @cached_property
    def _periods(self) -> Ints:
        if self.calendar is None or self.history.times is None:
            return np.arange(len(self.history.value))
        return self.calendar.seasons(self.history.group, self.history.times, self.season)

    @cached_property
    def series_count(self) -> int:
        last = max(self.cases.series.max(), self.history.group.max(initial=0))
        return int(overall.largest("last series", last)) + 1
