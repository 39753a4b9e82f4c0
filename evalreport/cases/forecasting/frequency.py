"""What a calendar is called, its usual season, and the unit of its lead times."""

from dataclasses import dataclass, replace

import numpy as np

from evalreport.cases.forecasting.grids import MONTH, PeriodGrid
from evalreport.cases.forecasting.opening import Opening, weekdays_of
from evalreport.sample import Ints
from evalreport.tables.parsing.times import DAY, HOUR, MINUTE, SECOND, Kind

_WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")


@dataclass(frozen=True)
class Frequency:
    description: str
    period: str
    season: int
    unit: str | None  # that lead times are given in; None for bare numbers
    unit_ticks: int = 1


IRREGULAR = Frequency("irregular, so each time that a series has counts as one step", "period", 1, "step")

_OF_MONTHS = {
    MONTH // 3: Frequency("three times a month", "ten-day period", 36, "ten-day period", MONTH // 3),
    MONTH // 2: Frequency("twice a month", "half-month", 24, "half-month", MONTH // 2),
    MONTH: Frequency("monthly", "month", 12, "month", MONTH),
    3 * MONTH: Frequency("quarterly", "quarter", 4, "month", MONTH),
    6 * MONTH: Frequency("half-yearly", "half-year", 2, "month", MONTH),
    12 * MONTH: Frequency("yearly", "year", 1, "month", MONTH),
}


def frequency_of(grid: PeriodGrid, opening: Opening | None, times: Ints, kind: Kind) -> Frequency:
    if grid.clock.unit == "months":
        months = grid.step // MONTH
        return _OF_MONTHS.get(grid.step) or _every(months, "month", MONTH, per_cycle=12)
    if grid.clock.unit == "days":
        return _of_days(grid, opening, times, kind)
    if grid.clock.unit == "microseconds":
        return _within_days(grid, opening)
    if opening:
        return Frequency("numbered days, with some weekdays closed", "day", int(opening.is_open.sum()), None)
    steps = "" if grid.step == 1 else f", in steps of {grid.step:,}"
    return Frequency(f"numbered periods{steps}", "period", 1, None)


def _every(number: int, unit: str, unit_ticks: int, per_cycle: int) -> Frequency:
    season = per_cycle // number if per_cycle % number == 0 else 1
    if number > 1:
        return Frequency(f"every {number:,} {unit}s", "period", season, unit, unit_ticks)
    description = {"hour": "hourly", "day": "daily", "week": "weekly"}.get(unit, f"every {unit}")
    return Frequency(description, unit, season, unit, unit_ticks)


def _of_days(grid: PeriodGrid, opening: Opening | None, times: Ints, kind: Kind) -> Frequency:
    if opening:
        open_days = np.sort(weekdays_of(grid, np.flatnonzero(opening.is_open))).tolist()
        names = ", ".join(_WEEKDAYS[day][:3] for day in open_days)
        description = "business days, Monday to Friday" if open_days == [0, 1, 2, 3, 4] else f"business days ({names})"
        return Frequency(description, "business day", len(open_days), "day")
    if grid.step % 7:
        return _every(grid.step, "day", 1, per_cycle=7)
    weekly = _every(grid.step // 7, "week", 7, per_cycle=52)
    weekdays = np.unique((grid.clock.ticks(times) + 3) % 7)
    if len(weekdays) > 1:
        return replace(weekly, description=f"{weekly.description}, on various weekdays")
    if kind == "dates":
        return replace(weekly, description=f"{weekly.description}, on {_WEEKDAYS[weekdays[0]]}s")
    return weekly


def _within_days(grid: PeriodGrid, opening: Opening | None) -> Frequency:
    units = {"hour": HOUR, "minute": MINUTE, "second": SECOND, "millisecond": 1000, "microsecond": 1}
    unit, size = next((unit, size) for unit, size in units.items() if grid.step % size == 0)
    found = _every(grid.step // size, unit, size, per_cycle=(DAY if size >= MINUTE else MINUTE) // size)
    if opening is None:
        return found
    per_week = int(opening.is_open.sum())
    by_time_of_day = opening.is_open.reshape(7, -1).sum(axis=0)
    days_are_alike = len(np.unique(by_time_of_day[by_time_of_day > 0])) == 1
    season = int(np.count_nonzero(by_time_of_day)) if days_are_alike else per_week
    return replace(found, description=f"{found.description}, in opening hours", season=season)
