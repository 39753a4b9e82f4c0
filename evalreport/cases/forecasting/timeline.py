"""Where the scored cases stand in time: their periods, how many of those one forecast overlaps, and lead times."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from evalreport.cases.forecasting.calendar import Calendar
from evalreport.cases.forecasting.grids import PeriodGrid
from evalreport.cases.forecasting.observed import Observed
from evalreport.cases.forecasting.panel import SeriesTimes, tally_overall
from evalreport.cases.model import Note
from evalreport.cases.segments.order import MAX_SEGMENT_VALUES
from evalreport.plan.breakdowns import LEAD_TIME
from evalreport.sample import Ints, Labels
from evalreport.support import overall
from evalreport.support.phrases import count
from evalreport.tables.arrays import Names, ranked
from evalreport.tables.parsing.times import Times, spell


@dataclass(frozen=True)
class TimeLabels:
    period: Labels | None
    horizon: int
    segments: Mapping[str, Labels] = field(default_factory=dict)
    notes: Sequence[Note] = ()
    time: Labels | None = None  # in a backtest, where the periods are the origins

    def runs(self, group: Labels | None, cases: int) -> Labels:
        """Each case's series and origin."""
        series = np.zeros(cases, np.int32) if group is None else group.codes
        if self.time and self.period:
            series = series.astype(np.int64) * self.period.count + self.period.codes
        used, codes = ranked(series)
        return Labels(codes, (), used)


@dataclass(frozen=True)
class Leads:
    """For each case, how far ahead its forecast was made."""

    steps: Ints
    unit: str | None
    units_in_a_step: int = 1


def timeline_of(written: Observed, calendar: Calendar, declared_horizon: int) -> TimeLabels:
    cases, axis = written.recoded(calendar.decoded), written.origin or written.time
    time, origin, grid = cases.time, cases.origin, calendar.grid
    assert time is not None and axis is not None
    if origin is None:
        if grid is None:
            return TimeLabels(_labels(axis), _irregular_overlap(cases, calendar, declared_horizon))
        numbers = calendar.working_periods(grid.numbers(time.distinct))
        # Seven days ahead overlaps no other forecast if only Mondays are scored.
        gaps = np.diff(numbers)
        closest = int(gaps[gaps > 0].min()) if gaps.any() else 1
        return TimeLabels(_labels(axis, numbers), -(-declared_horizon // closest))

    shared = _shared_periods(cases.series, origin, calendar)
    period = _labels(axis, shared)
    if shared is None or grid is None:
        horizon = _overlapping_origins(origin.distinct, period.codes, time.values)
    else:
        targets = grid.numbers(time.distinct)[time.codes]
        horizon = _overlapping_origins(np.unique(shared), period.codes, targets)
    assert written.time is not None
    forecast_for = _labels(written.time, grid.numbers(time.distinct) if grid else None)
    leads = lead_times(cases, calendar)
    distinct, codes = overall.renumbered("lead times", *ranked(leads.steps))
    if len(distinct) > MAX_SEGMENT_VALUES:
        note = Note("lead_times", f"There are over {MAX_SEGMENT_VALUES:,} lead times, too many to show.")
        return TimeLabels(period, horizon, notes=[note], time=forecast_for)
    amounts = (distinct * leads.units_in_a_step).tolist()
    names = [count(amount, leads.unit) if leads.unit else str(amount) for amount in amounts]
    return TimeLabels(period, horizon, {LEAD_TIME: Labels(codes.astype(np.int32), names)}, time=forecast_for)


def _labels(times: Times, numbers: Ints | None = None) -> Labels:
    """Times with the same number share a period, which is named after the first."""
    if numbers is None or (is_first := np.append(True, np.diff(numbers) > 0)).all():
        return Labels(times.codes, Names(spell(times.distinct, times.kind)))
    codes = np.cumsum(is_first, dtype=np.int32) - 1
    return Labels(codes[times.codes], Names(spell(times.distinct[is_first], times.kind)))


def _irregular_overlap(cases: Observed, calendar: Calendar, horizon: int) -> int:
    """A horizon counts a series' own times, between which those of other series fall."""
    panel = calendar.panel
    if horizon == 1 or cases.time is None or panel.is_single:
        return horizon
    scored_so_far = np.searchsorted(cases.time.distinct, panel.times)[panel.codes]
    spans = (scored_so_far[horizon:] - scored_so_far[:-horizon])[panel.series[horizon:] == panel.series[:-horizon]]
    lengths, counts = tally_overall("overlaps", spans[spans > 0])
    if not (total := int(counts.sum())):
        return horizon
    middle = lengths[counts.cumsum().searchsorted([(total - 1) // 2, total // 2], "right")]
    return max(horizon, int(middle.mean()))


def _shared_periods(series: Ints, origin: Times, calendar: Calendar) -> Ints | None:
    """The period of each distinct origin, if origins share periods only because the series are staggered."""
    if calendar.grid is None:
        return None
    numbers = calendar.grid.numbers(origin.distinct)
    if np.diff(numbers).all() or not SeriesTimes.of([(series, origin)]).moves().steps(numbers).all():
        return None
    return numbers


def _overlapping_origins(origins: Ints, origin_of_case: Ints, times: Ints) -> int:
    """The most origins, counting itself, whose windows overlap that of any one origin."""
    first, last = (np.full(len(origins), end) for end in (np.iinfo(np.int64).max, np.iinfo(np.int64).min))
    np.minimum.at(first, origin_of_case, times)
    np.maximum.at(last, origin_of_case, times)
    first, last = overall.least("first of a window", first), overall.largest("last of a window", last)
    # A window starts just after its origin, or at it where forecasts are made for the origin's own period.
    reach = np.searchsorted(origins, last, side="right" if (first == origins).any() else "left")
    return max(1, int((reach - np.arange(len(origins))).max()))


def lead_times(cases: Observed, calendar: Calendar) -> Leads:
    time, origin, grid, frequency = cases.time, cases.origin, calendar.grid, calendar.frequency
    assert time is not None and origin is not None
    if grid is None:
        return Leads(calendar.steps(cases.series, time) - calendar.steps(cases.series, origin), frequency.unit)
    # Once for each pair of a time and an origin, of which there are far fewer than cases.
    pairs, pair_of_case = ranked(time.codes.astype(np.int64) * len(origin.distinct) + origin.codes)
    pairs, pair_of_case = overall.renumbered(("leads", len(time.distinct), len(origin.distinct)), pairs, pair_of_case)
    targets = time.distinct[pairs // len(origin.distinct)]
    origins = origin.distinct[pairs % len(origin.distinct)]
    leads = _on_the_clock(grid, calendar, targets, origins)
    if calendar.opening:
        ends, starts = grid.numbers(targets), grid.numbers(origins)
        unit = {"days": "business day", "microseconds": "open period"}.get(grid.clock.unit)
        rivals = [
            Leads(numbers(ends) - numbers(starts), unit)
            for numbers in (calendar.open_periods, calendar.working_periods)
        ]
        leads = min([leads, *rivals], key=_untidiness)
    return Leads(leads.steps[pair_of_case], leads.unit, leads.units_in_a_step)


def _untidiness(leads: Leads) -> tuple[int, bool]:
    """Forecasts are made so many steps ahead, so the right way to count gives the fewest lead times, from 1 up."""
    distinct = np.unique(leads.steps)
    return len(distinct), bool(distinct[-1] > len(distinct))


def _on_the_clock(grid: PeriodGrid, calendar: Calendar, targets: Ints, origins: Ints) -> Leads:
    unit, unit_ticks = calendar.frequency.unit, calendar.frequency.unit_ticks
    ends, starts = grid.clock.ticks(targets), grid.clock.ticks(origins)
    spans = ends - starts
    if grid.is_whole(spans).all() and grid.clock.unit != "months":
        return Leads((spans + grid.slack) // grid.step, unit, grid.step // unit_ticks)
    if grid.clock.unit == "months":
        if grid.step > unit_ticks and grid.is_whole(spans).all():
            return Leads((spans + grid.slack) // grid.step, unit, grid.step // unit_ticks)
        return Leads((ends - grid.start) // unit_ticks - (starts - grid.start) // unit_ticks, unit)
    steps = grid.numbers(targets) - grid.numbers(origins)
    is_staggered = ((ends - ends[0]) % grid.step).any()
    if is_staggered and steps.min() > 0:
        return Leads(steps, unit, grid.step // unit_ticks)
    if grid.clock.unit == "days":
        return Leads(spans // 7, "week") if not (spans % 7).any() else Leads(spans, "day")
    return Leads(-(-spans // unit_ticks), unit)
