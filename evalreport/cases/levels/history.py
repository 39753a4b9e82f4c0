"""The history added up as a level's cases are, and the scales of MASE and RMSSE that follow from it."""

from dataclasses import dataclass, replace

import numpy as np

from evalreport.cases.forecasting.history import first_in_series
from evalreport.cases.forecasting.panel import union
from evalreport.cases.forecasting.series import Past, scales_of
from evalreport.cases.levels.cells import Cells, value_of_each
from evalreport.cases.levels.series import Series
from evalreport.cases.levels.spans import Spans
from evalreport.sample import Flags, Floats, Ints
from evalreport.support import overall
from evalreport.tables.parsing.times import Times

_SAME_LENGTH = 0.03  # 52 weeks are 12 months


@dataclass(frozen=True)
class Scales:
    values: Floats  # MASE's and RMSSE's, for each of the level's series
    incomplete: int = 0  # the sums of the history that lack a part, and were not used

    @classmethod
    def unknown(cls, series_count: int) -> "Scales":
        return cls(np.full((2, series_count), np.nan))


@dataclass(frozen=True)
class _Rows:
    """Sorted by series and step."""

    series: Ints
    step: Ints
    value: Floats  # NaN where the sum lacks a part


class SummedHistory:
    """The past of the groups that have a scored case. It has times."""

    def __init__(self, past: Past, is_scored: Flags, absent_is_zero: bool) -> None:
        history, calendar, cases = past.history, past.calendar, past.cases
        assert calendar and history.times
        self._past, self._calendar, self._absent_is_zero = past, calendar, absent_is_zero
        self._groups = np.flatnonzero(is_scored)
        # A step is a period of the calendar that all series share or, where there is none, a time.
        times = union([column.distinct for column in (history.times, cases.history_time) if column])
        times = overall.distinct("times of the history", times)
        numbers = calendar.grid.numbers(times) if calendar.grid else times
        _, firsts, step_of_time = np.unique(numbers, return_index=True, return_inverse=True)
        self._times = times[firsts]

        def steps(column: Times) -> Ints:
            return step_of_time[times.searchsorted(column.distinct)][column.codes]

        rows = np.isin(history.group, self._groups, kind="table")
        self._rows = _Rows(history.group[rows], steps(history.times)[rows], history.value[rows])
        self._first_case = np.full(past.series_count, len(self._times))
        if cases.history_time:
            own = first_in_series(cases.series, steps(cases.history_time), past.series_count)
            self._first_case = overall.least("first cases", own)

    def scales(self, series: Series, spans: Spans) -> Scales:
        assert series.of_group is not None
        members, series_count = series.of_group[self._groups], series.count
        first_case = first_in_series(members, self._first_case[self._groups], series_count)
        overall.require_some("history to add up", len(self._rows.value))
        if not len(self._rows.value):
            return Scales.unknown(series_count)
        cells = Cells.of(series.of_group[self._rows.series], self._rows.step)
        cells = cells.pooled() if series.is_pooled else cells
        rows = self._across_series(cells, np.bincount(members, minlength=series_count), first_case)
        overall.require_some("sums of the history", len(rows.value))
        if not len(rows.value):
            return Scales.unknown(series_count)
        incomplete = series.total(int(np.count_nonzero(np.isnan(rows.value))))
        if spans.periods or spans.steps > 1:
            rows, season = self._over_time(rows, spans, first_case)
        else:
            season = self._past.season
            rows = _Rows(rows.series, self._numbered(rows, season), rows.value)
        return Scales(scales_of(rows.series, rows.step, rows.value, season, series_count), incomplete)

    def _across_series(self, cells: Cells, members: Ints, first_case: Ints) -> _Rows:
        """Before each series' first case. A sum that lacks a group would jump when that group comes or goes."""
        sums = cells.sums(self._rows.value)
        if not self._absent_is_zero:
            sums[cells.sizes < members[cells.first]] = np.nan
        earlier = cells.second < first_case[cells.first]
        return _Rows(cells.first[earlier], cells.second[earlier], sums[earlier])

    def _numbered(self, rows: _Rows, season: int) -> Ints:
        if self._calendar.grid is None:
            return np.arange(len(rows.value))
        times = Times(rows.step, self._times, self._calendar.kind, [])
        return replace(self._calendar, has_paces=False).seasons(rows.series, times, season)

    def _over_time(self, rows: _Rows, spans: Spans, first_case: Ints) -> tuple[_Rows, int]:
        """Whole spans only, and the season in spans."""
        grid, periods = self._calendar.grid, spans.periods
        if periods:
            cells = Cells.of(rows.series, periods.of(self._times)[rows.step])
            if grid:
                is_whole, steps = cells.sizes >= periods.steps_in(cells.second), periods.usual_steps()
            else:
                times = self._times[rows.step]
                first, last = value_of_each(rows.series[::-1], times[::-1]), value_of_each(rows.series, times)
                is_whole = periods.lie_within(cells.second, first[cells.first], last[cells.first])
                steps = overall.total("steps", len(rows.step)) / overall.total("periods", len(cells))
        else:  # horizons, counted back from the first case
            if grid:
                numbers = self._calendar.working_periods(grid.numbers(self._times))
                back = numbers[rows.step] - numbers[first_case[rows.series]]
            else:
                back = np.arange(len(rows.step)) - rows.series.searchsorted(rows.series, side="right")
            cells = Cells.of(rows.series, back // spans.steps)
            is_whole, steps = cells.sizes >= spans.steps, spans.steps
        season = self._past.season / steps
        fits = abs(season - round(season)) <= _SAME_LENGTH * season if periods else season % 1 == 0
        sums = np.where(is_whole, cells.sums(rows.value), np.nan)
        return _Rows(cells.first, cells.second, sums), round(season) if fits else 1
