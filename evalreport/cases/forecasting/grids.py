"""Evenly spaced periods, and the search for the spacing that a panel's times keep to."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from evalreport.cases.forecasting.panel import Moves, without_repeats
from evalreport.sample import Flags, Ints
from evalreport.tables.parsing.times import DAY, HOUR, MINUTE, SECOND, Kind

MONTH = 6000  # ticks of the clock of months, whatever the month's length
MONDAY = 4  # the first, in days since 1970
_DAYS_IN_MONTH = 30.44
_ROUND_STEPS = np.outer([SECOND, MINUTE], [1, 2, 3, 4, 5, 6, 10, 12, 15, 20, 30]).ravel().tolist()
_ROUND_STEPS += [hours * HOUR for hours in (1, 2, 3, 4, 6, 8, 12)]
_MOSTLY = 0.9
_MOST_EVENLY_DATED = 4  # months or years in a row that can be equally many days apart


@dataclass(frozen=True)
class Clock:
    """Measures time in ticks, in which the periods are all of one length."""

    unit: Literal["numbers", "microseconds", "days", "months"]
    midnight: int = 0  # where a day starts, since times with a zone are held in UTC

    def ticks(self, times: Ints) -> Ints:
        if self.unit in ("numbers", "microseconds"):
            return times
        days = (times - self.midnight) // DAY
        if self.unit == "days":
            return days
        months = days.astype("datetime64[D]").astype("datetime64[M]").astype(np.int64)
        first, length = _days_of(months)
        return np.asarray(months * MONTH + (days - first) * MONTH // length)


def first_days(months: Ints) -> Ints:
    """Both are counted from 1970."""
    return months.astype("datetime64[M]").astype("datetime64[D]").astype(np.int64)


def _days_of(months: Ints) -> tuple[Ints, Ints]:
    """The first day of each, and how many it has."""
    return first_days(months), first_days(months + 1) - first_days(months)


@dataclass(frozen=True)
class PeriodGrid:
    clock: Clock
    step: int  # ticks in a period
    start: int = 0  # a tick at which a period starts
    slack: int = 0  # how far off a whole number of steps two times of one series may be

    def numbers(self, times: Ints) -> Ints:
        return (self.clock.ticks(times) - self.start) // self.step

    def moved(self, times: Ints, steps: Ints) -> Ints:
        """The same point of another period, or the start of that day."""
        if self.clock.unit in ("numbers", "microseconds"):
            return times + steps * self.step
        ticks: Ints = self.clock.ticks(times) + steps * self.step
        if self.clock.unit == "months":
            first, length = _days_of(ticks // MONTH)
            ticks = first + np.minimum(-(-(ticks % MONTH) * length // MONTH), length - 1)
        return ticks * DAY + self.clock.midnight

    def is_whole(self, spans: Ints) -> Flags:
        return np.asarray((spans + self.slack) % self.step <= 2 * self.slack)


def candidate_grids(moves: Moves, kind: Kind) -> Iterator[PeriodGrid]:
    """Grids that give a series' times a period each: by their usual gap, their short gaps, then their common unit."""
    gaps = moves.steps(moves.times)
    if not len(gaps):
        return
    # Extra rows between periods don't change the calendar.
    strays = 0 if moves.total < 12 else max(1, moves.total // 200)
    usual, short = moves.at_ranks(gaps, [(moves.total - 1) // 2, 2 * strays])
    for gap in dict.fromkeys([usual, short, None]):
        spacings = _spacings(moves, gaps, gap, kind) if gap else [_finest(moves.times, gaps, short, kind)]
        placed = (min(_fits(spacing, moves), key=_Fit.faults, default=None) for spacing in spacings)
        if fits := [fit for fit in placed if fit and fit.collisions <= strays]:
            yield min(fits, key=lambda fit: (fit.collisions, fit.slips)).grid


def _spacings(moves: Moves, gaps: Ints, gap: int, kind: Kind) -> list[PeriodGrid]:
    """The spacings that this gap suggests, the likeliest first."""
    times = moves.times
    if kind == "whole numbers":
        return [PeriodGrid(Clock("numbers"), gap)]
    if gap < 20 * HOUR:
        nearest = min(_ROUND_STEPS, key=lambda step: abs(step - gap))
        is_exact = moves.share(gaps == gap) > 0.3
        step = nearest if abs(nearest - gap) < gap / 5 and not is_exact else gap
        return [PeriodGrid(Clock("microseconds"), step, slack=step // 5)]
    midnight, days = _midnight(times, kind), round(gap / DAY)
    if abs(days - 7) == 1 and moves.share(gaps == gap) < 0.3:  # a week that a holiday cut short
        days = 7
    by_day = PeriodGrid(Clock("days", midnight), days, MONDAY, slack=min(days // 7, 3))
    if days < 9:
        return [by_day]
    months = days / _DAYS_IN_MONTH
    step = round(months) * MONTH if months > 0.75 else MONTH // round(1 / months)
    by_month = PeriodGrid(Clock("months", midnight), step, slack=min(step, MONTH) // 3)
    in_days = (gaps + DAY // 2) // DAY
    in_weeks = moves.total > 1 and not (in_days % 7).any()
    keeps_to_days = len(times) > _MOST_EVENLY_DATED and not (in_days % days).any()
    is_dated_by_month = not (np.diff(by_month.clock.ticks(times)) % step).any()
    return [by_day, by_month] if (in_weeks or keeps_to_days) and not is_dated_by_month else [by_month, by_day]


def _finest(times: Ints, gaps: Ints, short: int, kind: Kind) -> PeriodGrid:
    if kind != "whole numbers" and short >= 20 * HOUR:
        return PeriodGrid(Clock("days", _midnight(times, kind)), 1)
    return PeriodGrid(Clock("numbers" if kind == "whole numbers" else "microseconds"), int(np.gcd.reduce(gaps)))


def _midnight(times: Ints, kind: Kind) -> int:
    """Where days start, so that neither a change of the clocks nor a reading just before midnight changes the day."""
    last, width = _widest_gap(times, DAY)
    first = (last + width) % DAY
    if kind == "dates with a time zone":
        # Local midnight is as much as 14 hours before UTC's.
        return first - min(HOUR, width // 2) - (DAY if first >= 10 * HOUR else 0)
    return first - DAY if first > 22 * HOUR and last < 2 * HOUR else 0


def _widest_gap(ticks: Ints, cycle: int) -> tuple[int, int]:
    """The start and the width of the longest stretch of the cycle in which no tick falls."""
    phases = without_repeats(np.sort(ticks % cycle))
    widths = np.diff(phases, append=phases[0] + cycle)
    widest = widths.argmax()
    return int(phases[widest]), int(widths[widest])


@dataclass(frozen=True)
class _Fit:
    grid: PeriodGrid
    collisions: int  # steps of a series that stay in one period
    slips: int  # and those that move by more or fewer periods than their length, as the grid drifts against them
    periods: int

    def faults(self) -> tuple[int, int, int]:
        return self.collisions, self.slips, self.periods


def _fits(spacing: PeriodGrid, moves: Moves) -> Iterator[_Fit]:
    """The spacing with each place where its periods may start, if the series keep to it."""
    ticks, step = spacing.clock.ticks(moves.times), spacing.step
    starts, spans = [spacing.start], moves.steps(ticks)
    if not ((ticks - ticks[0]) % step).any():
        spacing = replace(spacing, slack=spacing.slack if spacing.clock.unit == "months" else 0)
    else:
        misfits = moves.count(~spacing.is_whole(spans))
        if misfits > max(moves.total * (1 - _MOSTLY), 1 if moves.total > 5 else 0):
            return
        last, width = _widest_gap(ticks, step)
        starts += [int(ticks[0]), last + (width + 1) // 2]
    lengths = (spans + step // 2) // step
    for start in starts:
        numbers = (ticks - start) // step
        steps = moves.steps(numbers)
        periods = int(np.count_nonzero(np.diff(numbers)))
        yield _Fit(replace(spacing, start=start), moves.count(steps == 0), moves.count(steps != lengths), periods)
