"""The stretches of time that a level adds up over, and when one is covered whole."""

import math
from dataclasses import dataclass

import numpy as np

from evalreport.cases.forecasting.calendar import Calendar
from evalreport.cases.forecasting.derive import Derived
from evalreport.cases.levels.cells import Cells, value_of_each
from evalreport.cases.levels.periods import CalendarPeriods, PeriodName
from evalreport.errors import DataError, Problem
from evalreport.sample import Ints, Labels, Sample
from evalreport.support import overall
from evalreport.tables.parsing.times import UNKNOWN
from evalreport.tables.table import Rows, at_rows, rows_at

_NEVER_WHOLE = np.iinfo(np.int64).max


@dataclass(frozen=True)
class Slots:
    """The pairs of an origin and a time that cases have. Without origins they are the times; without those, one."""

    of_case: Ints
    count: int
    examples: Ints  # for each slot that this part has, one of its cases, among all the dataset's
    of_example: Ints
    period: Labels | None = None  # the origin or, without origins, the time
    time: Labels | None = None  # in a backtest

    @classmethod
    def of(cls, derived: Derived, placed: Rows, sample: Sample) -> "Slots":
        """Of the `placed` cases, scored or not."""
        size = len(derived.observed if placed is None else placed)
        axes = sample if overall.every("all are scored", size == len(sample)) else derived.timeline(placed)
        if axes.period is None:
            first = np.zeros(1, np.intp)
            return cls(np.zeros(size, np.int32), 1, rows_at(placed, first), first)
        own = Cells.of(axes.period.codes, axes.time.codes if axes.time else np.zeros(size, np.int32))
        cells, examples = own.pooled(), value_of_each(own.of_entry, np.arange(size))
        period, time = Labels(cells.first, axes.period.names), axes.time and Labels(cells.second, axes.time.names)
        return cls(cells.of_entry, len(cells), rows_at(placed, examples), cells.of_entry[examples], period, time)

    def __len__(self) -> int:
        return self.count


@dataclass(frozen=True)
class Spans:
    """Each is one or more slots of one origin."""

    of_slot: Ints
    needed: Ints  # the slots that a sum must cover to be whole
    period: Labels | None
    time: Labels | None
    periods: CalendarPeriods | None = None
    steps: int = 1  # in a whole horizon

    @classmethod
    def single(cls, slots: Slots) -> "Spans":
        return cls(np.arange(len(slots)), np.ones(len(slots), np.int64), slots.period, slots.time)

    @classmethod
    def horizons(cls, slots: Slots, derived: Derived) -> "Spans":
        """A horizon is as long as most origins' or, where they do not agree, as the longest."""
        assert slots.period and slots.time and derived.time_axis
        origin = slots.period.codes
        lengths = np.bincount(origin)
        counts = np.bincount(lengths)
        usual = int(counts.argmax() if 2 * counts.max() > len(lengths) else lengths.max())
        needed = np.maximum(lengths, usual)
        if derived.time_axis.grid and derived.time_axis.kind != "whole numbers":
            # Forecasts for the next month are whole in February too.
            months = CalendarPeriods("month", derived.time_axis)
            covered = Cells.of(origin, months.of(_times(slots, derived)))
            in_part = np.bincount(covered.first, covered.sizes != months.steps_in(covered.second)) > 0
            month_counts = np.bincount(covered.first)
            if np.mean(~in_part) > 0.5:
                needed = np.where(~in_part & (month_counts >= month_counts[lengths >= usual].min()), lengths, needed)
        starts = slots.time.codes[np.cumsum(lengths) - lengths]
        period = Labels(np.arange(len(lengths)), slots.period.names)
        return cls(origin, needed, period, Labels(starts, slots.time.names), steps=usual)

    @classmethod
    def calendar(cls, slots: Slots, derived: Derived, name: PeriodName, place: str) -> "Spans":
        assert slots.period and derived.time_axis
        periods = CalendarPeriods(name, derived.time_axis)
        _refuse_unfit(periods, derived.time_axis, place)
        times = _times(slots, derived)
        origin = slots.period.codes if slots.time else np.zeros(len(slots), np.int64)
        cells = Cells.of(origin, periods.of(times))
        if derived.time_axis.grid:
            needed = periods.steps_in(cells.second)
        else:  # nothing says which times are lacking, but for those before the first and after the last
            first, last = value_of_each(origin[::-1], times[::-1]), value_of_each(origin, times)
            needed = np.where(periods.lie_within(cells.second, first[cells.first], last[cells.first]), 1, _NEVER_WHOLE)
        distinct, codes = np.unique(cells.second, return_inverse=True)
        labels = Labels(codes, periods.names(distinct))
        if slots.time:
            return cls(cells.of_entry, needed, Labels(cells.first, slots.period.names), labels, periods)
        return cls(cells.of_entry, needed, labels, None, periods)

    def overlap(self, used: Ints, slots: Slots, derived: Derived, of_cases: int) -> int:
        """How many of the level's periods one forecast overlaps, given the spans in use and the cases' overlap."""
        if self.time:
            examples = slots.examples[np.isin(self.of_slot[slots.of_example], used)]
            overall.require_some("cases in whole sums", len(examples))
            return min(of_cases, derived.timeline(examples).horizon) if self.periods or self.steps > 1 else of_cases
        fewest_steps = int(np.bincount(self.of_slot)[used].min())
        return 1 + math.ceil((of_cases - 1) / fewest_steps)


def _times(slots: Slots, derived: Derived) -> Ints:
    time = derived.observed.time
    assert time and derived.time_axis
    written = np.full(len(slots), UNKNOWN)
    written[slots.of_example] = time.distinct[at_rows(time.codes, slots.examples)]
    return derived.time_axis.decoded(overall.largest("times of slots", written))


def _refuse_unfit(periods: CalendarPeriods, calendar: Calendar, place: str) -> None:
    if calendar.kind == "whole numbers":
        message = f"`over: {periods.name}` needs dates, but the times are plain numbers"
        remedy = "Write them as dates, or say what they stand for with `format: {date_format: ...}`."
        raise DataError(Problem(message, place, remedy))
    if calendar.grid and periods.usual_steps() < 1:
        message = f"the calendar is {calendar.frequency.description}, so its cases do not add up to a {periods.name}"
        raise DataError(Problem(message, place, "Choose a longer period for `over`."))
