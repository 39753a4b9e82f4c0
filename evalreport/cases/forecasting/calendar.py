"""The one calendar that turns the times of the cases, their origins and the history into period numbers."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from evalreport.cases.forecasting.codes import Reading, elapsed_readings, readings
from evalreport.cases.forecasting.frequency import IRREGULAR, Frequency, frequency_of
from evalreport.cases.forecasting.grids import MONTH, PeriodGrid, candidate_grids
from evalreport.cases.forecasting.opening import Opening, find_holidays, find_opening, periods_in_a_day
from evalreport.cases.forecasting.panel import Moves, SeriesTimes, union
from evalreport.sample import Ints
from evalreport.support import overall
from evalreport.tables.parsing.times import DAY, UNKNOWN, Kind, Times

# The share of a series' steps that must lead to the very next period.
_LEAST_REGULAR = 0.25
_LEAST_REGULAR_IF_DECLARED = 0.02
_LEAST_STEPS_FOR_OWN_PACE = 4
_SEASONS_IN_DAYS = (1, 7, 14, 28, 364, 365)


@dataclass(frozen=True)
class Calendar:
    """Period numbers are for comparing the times of one series. Without a grid, each of its times is a period."""

    panel: SeriesTimes  # of dates, where the times are codes for them
    kind: Kind
    grid: PeriodGrid | None = None
    opening: Opening | None = None
    holidays: Ints = field(default_factory=lambda: np.zeros(0, np.int64))  # among the open periods
    has_paces: bool = True  # whether a series with a row in every third period, say, is a slower series
    reading: Reading | None = None
    written: Ints | None = None  # the codes that `reading` has the dates of

    @cached_property
    def frequency(self) -> Frequency:
        if self.grid is None:
            return IRREGULAR if len(self.panel.times) > 1 else replace(IRREGULAR, description="a single period")
        found = frequency_of(self.grid, self.opening, self.panel.times, self.kind)
        if self.reading and self.reading.dates is not None:
            name = found.description.partition(", on ")[0]
            return replace(found, description=f"{name}, read from numbers as {self.reading.date_format}")
        return found

    def decoded(self, times: Ints) -> Ints:
        """The dates that coded periods stand for. The other methods take times in this form."""
        if self.reading is None or self.reading.dates is None or self.written is None:
            return times
        return self.reading.dates[np.searchsorted(self.written, times)]

    def open_periods(self, on_grid: Ints) -> Ints:
        return self.opening.numbers(on_grid) if self.opening else on_grid

    def working_periods(self, on_grid: Ints) -> Ints:
        numbers = self.open_periods(on_grid)
        return numbers - np.searchsorted(self.holidays, numbers, side="right") if len(self.holidays) else numbers

    def steps(self, series: Ints, times: Times) -> Ints:
        """Numbers for counting steps ahead, as a horizon does. A holiday is no step."""
        if self.grid is None:
            return self.panel.position(series, times)
        numbers = self.working_periods(self.grid.numbers(times.distinct))[times.codes]
        return numbers if self._paces is None else numbers // self._paces[series]

    def seasons(self, series: Ints, times: Times, season: int) -> Ints:
        """Numbers for looking one season back. A holiday keeps its place, so that Monday follows Monday."""
        if self.grid is None:
            return self.panel.position(series, times)
        numbers = self.grid.numbers(times.distinct)
        if self.opening and not self._counts_closed_periods(season):
            keeps_weekday = season == 1 or season % self.frequency.season == 0
            numbers = self.open_periods(numbers) if keeps_weekday else self.working_periods(numbers)
        if self._paces is None:
            return numbers[times.codes]
        # A season of 12 is a year for the quarterly series among monthly ones too.
        paces = np.where(season % self._paces == 0, 1, self._paces)
        return numbers[times.codes] // paces[series]

    def has_season(self, season: int) -> bool:
        """Irregular times have one only if so many rows back is always as long ago, as with a fixed timetable."""
        if self.grid or season == 1:
            return True
        times, series = self.panel.times[self.panel.codes], self.panel.series
        spans = (times[season:] - times[:-season])[series[season:] == series[:-season]]
        if not overall.some("seasons", len(spans)):
            return True
        never = np.iinfo(np.int64).max
        longest = overall.largest("longest season", spans.max(initial=0))
        shortest = overall.least("shortest season", spans.min(initial=never))
        closest = overall.least("closest times", self.panel.steps(self.panel.times).min(initial=never))
        return bool(longest - shortest < closest / 2)

    def known_before(self, origins: Ints) -> Ints:
        """The first time that is unknown at each origin. A month dated by its first day is unknown in mid-month."""
        grid = self.grid
        if not grid or grid.clock.unit != "months" or grid.step < MONTH:
            return origins + 1
        if ((grid.clock.ticks(self.panel.times) - grid.start) % grid.step).any():
            return origins + 1
        period = grid.numbers(origins)
        is_under_way = (grid.numbers(origins - DAY) == period) & (grid.numbers(origins + DAY) == period)
        first_of_period = np.searchsorted(grid.numbers(self.panel.times), period)
        period_start = np.append(self.panel.times, origins.max() + 1)[first_of_period]
        return np.where(is_under_way, np.minimum(period_start, origins + 1), origins + 1)

    def _counts_closed_periods(self, season: int) -> bool:
        """Whether the season is plainly by the clock, as 7 is for business days and 24 for trading hours."""
        per_day = self.grid and periods_in_a_day(self.grid)
        return season > 1 and any(season == days * (per_day or 0) for days in _SEASONS_IN_DAYS)

    @cached_property
    def _paces(self) -> Ints | None:
        """For each series, the periods in one of its own steps: 3 for a quarterly series among monthly ones."""
        if self.grid is None or not self.has_paces or self.panel.is_single:
            return None
        steps = self.panel.steps(self.open_periods(self.grid.numbers(self.panel.times)))
        if steps.max(initial=0) <= 1:
            return None
        owners = self.panel.series[1:][self.panel.follows]
        starts = np.flatnonzero(np.diff(owners, prepend=-1))
        sizes = np.diff(starts, append=len(steps))
        common = np.gcd.reduceat(steps, starts)
        single_steps = np.add.reduceat(steps == np.repeat(common, sizes), starts, dtype=np.int64)
        is_own = (common > 1) & (single_steps >= _LEAST_STEPS_FOR_OWN_PACE) & (2 * single_steps > sizes)
        paces = np.ones(self.panel.series[-1] + 1, np.int64)
        paces[owners[starts[is_own]]] = common[is_own]
        return paces


def find_calendars(
    columns: Sequence[tuple[Ints, Times]], origins: Times | None = None, declared: bool = False, season: int = 1
) -> list[Calendar]:
    """The calendar of the cases' series and times, then the history's. Several, if whole numbers fit several codes.

    Where the config `declared` that there are periods, by a season or by absent zeros, sparse series still get them.
    """
    panel, kind = SeriesTimes.of(columns), columns[0][1].kind
    origin_times = origins.distinct if origins else panel.times[:0]
    sampled = origins is not None and len(columns) == 1
    evidence = (SeriesTimes.of(_set_apart(columns)) if _are_dated_differently(columns) else panel).moves()
    if kind != "whole numbers" or any(times.is_count for _, times in columns):
        return [_fitted(Calendar(panel, kind), evidence, origin_times, declared, sampled)]
    written = union([panel.times, origin_times]) if origins else panel.times

    def read_as(reading: Reading) -> Calendar:
        bare = Calendar(panel, kind if reading.dates is None else "dates", reading=reading, written=written)
        times = bare.decoded(panel.times)
        bare = replace(bare, panel=replace(panel, times=times))
        return _fitted(bare, replace(evidence, times=times), bare.decoded(origin_times), declared, sampled)

    calendars = [read_as(reading) for reading in readings(written, season)]
    if not any(calendar.grid for calendar in calendars):  # months are uneven when counted in days or seconds
        for calendar in map(read_as, elapsed_readings(written)):
            if calendar.grid and calendar.grid.clock.unit == "months":
                return [calendar]
    return calendars


def _are_dated_differently(columns: Sequence[tuple[Ints, Times]]) -> bool:
    """Whether the history runs on among the cases but has none of their times, as month starts among month ends."""
    if len(columns) == 1:
        return False
    cases, history = (times.distinct for _, times in columns)
    alongside = history[history >= cases[0]]
    return len(alongside) > 0 and not np.isin(alongside, cases).any()


def _set_apart(columns: Sequence[tuple[Ints, Times]]) -> list[tuple[Ints, Times]]:
    return [(2 * series + source, times) for source, (series, times) in enumerate(columns)]


def usual_season(times: Times, series: Ints | None = None) -> int:
    """The periods in the usual cycle: 7 days, 5 business days, 24 hours, 52 weeks, 12 months. 1 if none is known."""
    rows = np.flatnonzero(times.values != UNKNOWN)
    if not len(rows):
        return 1
    series = np.zeros(len(rows), np.int32) if series is None else series[rows]
    seasons = {calendar.frequency.season for calendar in find_calendars([(series, times.among(rows))])}
    return seasons.pop() if len(seasons) == 1 else 1


def _fitted(bare: Calendar, evidence: Moves, origins: Ints, declared: bool, sampled: bool) -> Calendar:
    """`bare` with the first grid on which the series of `evidence` are regular, if there is one."""
    times, zoned = bare.panel.times, bare.kind == "dates with a time zone"
    seen = union([times, origins]) if len(origins) else times
    if not evidence.total:  # no series has two times, so the origins and the other series must tell
        evidence = Moves.along(seen)
    for grid in candidate_grids(evidence, bare.kind):
        opening = find_opening(grid, seen if sampled else times, zoned, sampled)
        calendar = replace(bare, grid=grid, opening=opening)
        steps = evidence.steps(calendar.open_periods(grid.numbers(evidence.times)))
        if evidence.share(steps == 1) < (_LEAST_REGULAR_IF_DECLARED if declared else _LEAST_REGULAR):
            continue
        if opening is None:
            return calendar
        return replace(calendar, holidays=find_holidays(opening.numbers(grid.numbers(seen)), opening.per_day))
    return bare
