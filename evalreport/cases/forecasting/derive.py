"""The last step of loading: all that follows from the cases' times and their history. It reads no file."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from evalreport.cases.forecasting.calendar import Calendar, find_calendars
from evalreport.cases.forecasting.continuity import continuity_notes
from evalreport.cases.forecasting.history import PastOutcomes, unused_history
from evalreport.cases.forecasting.naive import NaiveForecast, naive_forecasts
from evalreport.cases.forecasting.observed import Observed, in_use_overall
from evalreport.cases.forecasting.series import Past
from evalreport.cases.forecasting.timeline import TimeLabels, lead_times, timeline_of
from evalreport.cases.forecasting.zeros import with_zeros
from evalreport.cases.model import CalendarFound, Note
from evalreport.errors import DataError, Problem
from evalreport.plan.model import Plan
from evalreport.sample import Floats
from evalreport.support import overall
from evalreport.tables.parsing.times import UNKNOWN
from evalreport.tables.table import Rows

_LEAST_OVERLAP = 0.25  # of the series that have a case in a typical period


@dataclass(frozen=True)
class TimeSettings:
    """What the plan says about one dataset's time."""

    dataset: str
    season: int
    horizon: int | None
    naive_kinds: frozenset[str]
    needs_scale: bool
    name_cases: bool
    absent_is_zero: bool

    @classmethod
    def of(cls, plan: Plan, name: str) -> "TimeSettings":
        dataset, history = plan.datasets[name], plan.datasets[name].history
        return cls(
            dataset=name,
            season=history.season if history else 1,
            horizon=dataset.horizon,
            naive_kinds=frozenset(model.naive for model in plan.models.values() if model.naive),
            needs_scale="history" in plan.metric.needs or bool(history and history.flat == "exclude"),
            name_cases=plan.name_cases,
            absent_is_zero=dataset.absent == "zero",
        )


@dataclass(frozen=True)
class Derived:
    """Arrays have one entry for each observed case."""

    calendar: CalendarFound | None
    season: int | None  # with a history
    mase_scale: Floats | None
    rmsse_scale: Floats | None
    naive: Mapping[str, NaiveForecast]  # by kind; `seasonal` is absent where the cases have no time
    notes: Sequence[Note]
    observed: Observed
    time_axis: Calendar | None
    _declared_horizon: int
    past: Past | None  # where the scales come from it

    def timeline(self, scored: Rows) -> TimeLabels:
        """Comes last, since which cases are scored depends on the scale and on the naive forecasts."""
        if not (self.observed.time and self.time_axis):
            return TimeLabels(None, self._declared_horizon)
        return timeline_of(self.observed.among(scored), self.time_axis, self._declared_horizon)


def derive(observed: Observed, history: PastOutcomes | None, settings: TimeSettings) -> Derived:
    placed = observed.placed_in_time()
    overall.require_some("cases with a time", placed is None or len(placed))
    cases = observed.among(placed)
    if not len(cases):  # no case has an outcome either, which is for the caller to say
        cases, placed = Observed(observed.actual, observed.group), None
    calendars = _calendars(cases, history, settings)
    derived = _derived(cases, history, calendars[0] if calendars else None, settings)
    rivals = [_derived(cases, history, calendar, settings) for calendar in calendars[1:]]
    if rivals:
        if not all(_agree(derived, rival) for rival in rivals):
            raise DataError(_which_code(calendars, settings.dataset))
        derived = replace(derived, calendar=CalendarFound("numbered periods", "period"))

    def for_every_case(values: Floats) -> Floats:
        if placed is None:
            return values
        spread = np.full(len(observed), np.nan)
        spread[placed] = values
        return spread

    mase, rmsse = (None if own is None else for_every_case(own) for own in (derived.mase_scale, derived.rmsse_scale))
    naive = {kind: replace(found, values=for_every_case(found.values)) for kind, found in derived.naive.items()}
    return replace(derived, mase_scale=mase, rmsse_scale=rmsse, naive=naive, observed=observed)


def _calendars(cases: Observed, history: PastOutcomes | None, settings: TimeSettings) -> list[Calendar]:
    columns = [(cases.series, cases.history_time)] if cases.history_time else []
    if history and history.times and len(history.value):
        columns.append((history.group, in_use_overall(history.times, None)))
    if not columns:
        return []
    declared = settings.season > 1 or settings.absent_is_zero
    calendars = find_calendars(columns, cases.origin, declared, settings.season)
    counts_steps = history or cases.origin or (settings.horizon and calendars[0].grid)
    if cases.time and cases.group is not None and not counts_steps and not _are_series(calendars[0]):
        return find_calendars([(np.zeros_like(cases.group), cases.time)])
    return calendars


def _are_series(calendar: Calendar) -> bool:
    """Groups such as patients come and go, so the spacing of their own rows says nothing about the periods."""
    if calendar.grid is None:
        return False
    panel = calendar.panel
    periods = 1 + np.count_nonzero(np.diff(calendar.grid.numbers(panel.times)))
    series = overall.total("series", 1 + int(np.count_nonzero(~panel.follows)))
    return bool(overall.total("times of series", len(panel.series)) >= _LEAST_OVERLAP * series * periods)


def _derived(
    written: Observed, history: PastOutcomes | None, calendar: Calendar | None, settings: TimeSettings
) -> Derived:
    cases = written.recoded(calendar.decoded) if calendar else written
    mase_scale = rmsse_scale = past = filed = None
    notes: list[Note] = []
    if history:
        past = _past(history, cases, calendar, settings)
        notes += continuity_notes(past, settings.dataset)
        if _wants_scale(history, settings):
            if history.repeat:
                raise DataError(history.repeat)
            if past.calendar and not past.calendar.has_season(settings.season):
                raise DataError(_no_season(settings))
            filed = past if history.filed_until is None else replace(past, history=past.history.as_filed())
            notes += filed.notes()
            mase_scale, rmsse_scale = filed.scales()
        notes += unused_history(history, settings.name_cases)
    if past and not (cases.origin or settings.horizon):  # all forecasts were made where the history ends
        past = replace(past, history=past.history.as_filed())
    naive = naive_forecasts(settings.naive_kinds, cases, past, settings.horizon)
    found = CalendarFound(calendar.frequency.description, calendar.frequency.period) if calendar else None
    season = settings.season if history else None
    return Derived(
        found, season, mase_scale, rmsse_scale, naive, notes, written, calendar, settings.horizon or 1, filed
    )


def _past(history: PastOutcomes, cases: Observed, calendar: Calendar | None, settings: TimeSettings) -> Past:
    if calendar is None or history.kind is None:
        return Past(history, cases, None, settings.season)
    if calendar.kind != history.kind:
        until = history.filed_until
        until = None if until is None else np.where(until == UNKNOWN, UNKNOWN, calendar.decoded(until))
        history = replace(history, time=calendar.decoded(history.time), filed_until=until)
    if settings.absent_is_zero:
        history = with_zeros(history, cases, calendar, f"dataset {settings.dataset!r}")
        calendar = replace(calendar, holidays=calendar.holidays[:0], has_paces=False)
    return Past(history, cases, calendar, settings.season)


def _wants_scale(history: PastOutcomes, settings: TimeSettings) -> bool:
    """Training rows without a time, or with several rows for one, have a mean but no MASE."""
    is_series = history.kind is not None and not history.repeat
    kinds = settings.naive_kinds - {"zero"}
    only_for_averages = bool(kinds) and kinds <= {"mean", "median"}
    return is_series or settings.needs_scale or not only_for_averages


def _agree(first: Derived, second: Derived) -> bool:
    def results(derived: Derived) -> list[Floats]:
        found = [forecast.values for forecast in derived.naive.values()]
        found.append(np.array([derived.timeline(None).horizon], float))
        if derived.mase_scale is not None:
            found.append(derived.mase_scale)
        if derived.observed.origin and (calendar := derived.time_axis):
            found.append(lead_times(derived.observed.recoded(calendar.decoded), calendar).steps.astype(float))
        return found

    pairs = zip(results(first), results(second), strict=True)
    return overall.every("calendars agree", all(np.array_equal(*pair, equal_nan=True) for pair in pairs))


def _no_season(settings: TimeSettings) -> Problem:
    season = settings.season
    message = f"the times keep to no calendar, so {season:,} rows back is not always one `season` of {season:,} ago"
    remedy = (
        "Date each row by its period, or number the periods in a column and name that as `time`. "
        "If the times are irregular by nature, give the history `season: 1`."
    )
    return Problem(message, f"dataset {settings.dataset!r}", remedy)


def _which_code(calendars: Sequence[Calendar], dataset: str) -> Problem:
    written = calendars[0].written
    assert written is not None
    readings = [calendar.reading for calendar in calendars if calendar.reading]
    *others, last = (reading.meaning for reading in readings)
    message = (
        f"the times {written[0]} to {written[-1]} could be {', '.join(others)} or {last}, which give different results"
    )
    choices = ", ".join(f'"{reading.date_format}" for {reading.meaning}' for reading in readings)
    return Problem(message, f"dataset {dataset!r}", f"Say which, with `format: {{date_format: ...}}`: {choices}.")
