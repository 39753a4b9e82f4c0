"""Nights, weekends and holidays: the periods of a grid in which nothing is ever recorded."""

from dataclasses import dataclass

import numpy as np

from evalreport.cases.forecasting.grids import PeriodGrid
from evalreport.cases.forecasting.panel import without_repeats
from evalreport.sample import Flags, Ints
from evalreport.tables.parsing.times import DAY, HOUR, SECOND

_LEAST_WEEKS = 3  # before a slot of the week that is always empty counts as closed
_LEAST_CLOSED = 0.1
_LEAST_FILLED = 0.75
_MOST_HOLIDAYS = 0.15


@dataclass(frozen=True)
class ClockChanges:
    """In UTC, a market opens an hour later in winter. This moves those sessions back."""

    sessions: Ints  # the grid's number for the start of each
    shifts: Ints

    def undone(self, numbers: Ints) -> Ints:
        session = np.maximum(np.searchsorted(self.sessions, numbers, side="right") - 1, 0)
        return numbers - self.shifts[session]


@dataclass(frozen=True)
class Opening:
    """Renumbers a grid's periods. One that is closed takes the number of the last open one."""

    is_open: Flags  # for each period of a week
    changes: ClockChanges | None

    @property
    def per_day(self) -> int:
        """Open periods on the longest day."""
        return int(self.is_open.reshape(7, -1).sum(axis=1).max())

    def numbers(self, on_grid: Ints) -> Ints:
        weeks, slots = np.divmod(self.changes.undone(on_grid) if self.changes else on_grid, len(self.is_open))
        return np.asarray(weeks * np.count_nonzero(self.is_open) + np.cumsum(self.is_open)[slots])


def periods_in_a_day(grid: PeriodGrid) -> int | None:
    if grid.clock.unit == "microseconds":
        return DAY // grid.step if grid.step >= SECOND and DAY % grid.step == 0 else None
    # Whole numbers may be a spreadsheet's count of days.
    return 1 if grid.step == 1 else None


def weekdays_of(grid: PeriodGrid, numbers: Ints) -> Ints:
    """Monday is 0."""
    ticks = grid.start + numbers * grid.step
    days = (ticks + grid.step // 2) // DAY if grid.clock.unit == "microseconds" else ticks
    return (days + 3) % 7


def find_opening(grid: PeriodGrid, times: Ints, zoned: bool, sampled: bool) -> Opening | None:
    """`sampled` says that the times may be a few picked from a fuller calendar, as a backtest's without a history."""
    per_day = periods_in_a_day(grid)
    if per_day is None:
        return None
    on_grid = without_repeats(grid.numbers(times))
    if on_grid[-1] - on_grid[0] < len(on_grid):
        return None
    changes = _clock_changes(on_grid, per_day) if zoned else None
    local = changes.undone(on_grid) if changes else on_grid
    is_open = _open_slots(grid, local, per_day, sampled)
    if np.mean(~is_open) < _LEAST_CLOSED:
        return None
    opening = Opening(is_open, changes)
    steps = np.diff(opening.numbers(on_grid))
    closes_gaps = steps.sum() < on_grid[-1] - on_grid[0]
    is_weekends_only = np.mean(is_open) > 0.7 and len(steps) >= 20  # too many misses to be chance, however sparse
    return opening if closes_gaps and (is_weekends_only or np.mean(steps == 1) >= _LEAST_FILLED or sampled) else None


def _open_slots(grid: PeriodGrid, numbers: Ints, per_day: int, sampled: bool) -> Flags:
    slots = np.arange(7 * per_day)
    seen = np.bincount(numbers % len(slots), minlength=len(slots)) > 0
    days_spanned = (numbers[-1] - numbers[0] + 1) / per_day
    weekdays_seen = np.unique(weekdays_of(grid, slots[seen]))
    if days_spanned >= 7 * _LEAST_WEEKS and (len(weekdays_seen) >= 5 or not sampled):
        return seen
    is_open = np.ones(len(slots), bool)
    if days_spanned >= 2:
        is_open &= np.tile(seen.reshape(7, per_day).any(axis=0), 7)
    if grid.clock.unit != "numbers" and weekdays_seen.max() < 5:
        is_open &= weekdays_of(grid, slots) < 5
    return is_open


def _clock_changes(numbers: Ints, per_day: int) -> ClockChanges | None:
    hour, remainder = divmod(per_day, DAY // HOUR)
    if remainder:
        return None
    sessions = numbers[np.append(True, np.diff(numbers) > 3 * hour)]
    opens = sessions % per_day
    counts = np.bincount(opens, minlength=per_day)
    early = int((counts + np.roll(counts, -hour)).argmax())
    is_late = opens == (early + hour) % per_day
    is_usual = is_late | (opens == early)
    sessions, is_late = sessions[is_usual], is_late[is_usual]
    # A session that merely lacks its first hour is followed by one that doesn't, far more often than clocks change.
    switches = np.count_nonzero(is_late[1:] != is_late[:-1])
    years = (numbers[-1] - numbers[0]) / per_day / 365
    if not 0 < switches <= 2 * years + 1.5:
        return None
    return ClockChanges(sessions, np.where(is_late, hour, 0))


def find_holidays(numbers: Ints, per_day: int) -> Ints:
    """The open periods that no series has, where such breaks are short and rare. `numbers` ascend."""
    numbers = without_repeats(numbers)
    absent = np.diff(numbers) - 1
    for longest_days in (6, 2, 1):
        breaks = np.flatnonzero((absent > 0) & (absent <= longest_days * per_day))
        lengths = absent[breaks]
        if lengths.sum() <= max(_MOST_HOLIDAYS * len(numbers), per_day):
            within_break = np.arange(lengths.sum()) - np.repeat(lengths.cumsum() - lengths, lengths)
            return np.repeat(numbers[breaks] + 1, lengths) + within_break
    return numbers[:0]
