"""Weeks, months, quarters and years, laid over a dataset's own calendar."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from evalreport.cases.forecasting.calendar import Calendar
from evalreport.cases.forecasting.grids import MONDAY, first_days
from evalreport.sample import Flags, Ints
from evalreport.tables.parsing.times import DAY

PeriodName = Literal["week", "month", "quarter", "year"]
_MONTHS = {"month": 1, "quarter": 3, "year": 12}


@dataclass(frozen=True)
class CalendarPeriods:
    """Periods are numbered from 1970. A step of the data belongs to the period that its date lies in."""

    name: PeriodName
    calendar: Calendar

    def of(self, times: Ints) -> Ints:
        if grid := self.calendar.grid:
            times = self._date_of(grid.numbers(times))
        days = (times - self._midnight) // DAY
        if self.name == "week":
            return (days - MONDAY) // 7
        return days.astype("datetime64[D]").astype("datetime64[M]").astype(np.int64) // _MONTHS[self.name]

    def first_days(self, periods: Ints) -> Ints:
        return periods * 7 + MONDAY if self.name == "week" else first_days(periods * _MONTHS[self.name])

    def steps_in(self, periods: Ints) -> Ints:
        """How many steps of a regular calendar each has, without those that are closed."""
        return self._steps_before(periods + 1) - self._steps_before(periods)

    def usual_steps(self) -> float:
        """Over the few years up to the data's end, and with holidays, as a season counts them."""
        periods = self.of(self.calendar.panel.times[-1:]) - np.array([12, 0])
        return float(np.diff(self.calendar.open_periods(self._last_step_before(periods)))[0]) / 12

    def lie_within(self, periods: Ints, first: Ints, last: Ints) -> Flags:
        """Whether each period lies between the days of two times."""
        return (self.first_days(periods) >= first // DAY) & (self.first_days(periods + 1) - 1 <= last // DAY)

    def names(self, periods: Ints) -> list[str]:
        return list(map(str, self.first_days(periods).astype("datetime64[D]")))

    @property
    def _midnight(self) -> int:
        return self.calendar.grid.clock.midnight if self.calendar.grid else 0

    def _date_of(self, steps: Ints) -> Ints:
        """One date for each step, though series may be staggered and a date may be moved by a holiday."""
        grid, times = self.calendar.grid, self.calendar.panel.times
        assert grid is not None
        phases = (grid.clock.ticks(times) - grid.start) % grid.step
        typical = times[np.argsort(phases, kind="stable")[len(times) // 2], np.newaxis]
        return grid.moved(typical, steps - grid.numbers(typical))

    def _last_step_before(self, periods: Ints) -> Ints:
        assert self.calendar.grid is not None
        starts = self.first_days(periods) * DAY + self._midnight
        steps = self.calendar.grid.numbers(starts)
        return np.where(self._date_of(steps) < starts, steps, steps - 1)

    def _steps_before(self, periods: Ints) -> Ints:
        return self.calendar.working_periods(self._last_step_before(periods))
