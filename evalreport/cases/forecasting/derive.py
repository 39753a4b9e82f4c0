"""The last step of loading: all that follows from the cases' times and their history. It reads no file."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from evalreport.cases.alignment.outcomes import MAX_SEGMENT_VALUES
from evalreport.cases.forecasting.calendar import lead_times, overlapping_origins
from evalreport.cases.forecasting.history import History, mase_scale, series_notices, unused_history
from evalreport.cases.forecasting.naive import known_outcomes, naive_forecast, naive_rule, rolling_horizon
from evalreport.cases.forecasting.observed import Observed
from evalreport.cases.model import CalendarFound, Note
from evalreport.errors import DataError
from evalreport.plan.model import Plan
from evalreport.sample import Floats, Labels
from evalreport.tables.arrays import Names, ranked
from evalreport.tables.parsing.times import Times, spell
from evalreport.tables.table import Rows, at_rows

LEAD_TIME = "lead time"


@dataclass(frozen=True)
class Settings:
    """What the plan says about one dataset's time."""

    dataset: str
    season: int
    horizon: int | None
    naive_kinds: frozenset[str]
    needs_scale: bool
    name_cases: bool

    @classmethod
    def of(cls, plan: Plan, name: str) -> "Settings":
        dataset, history = plan.datasets[name], plan.datasets[name].history
        return cls(
            dataset=name,
            season=history.season if history else 1,
            horizon=dataset.horizon,
            naive_kinds=frozenset(model.naive for model in plan.models.values() if model.naive),
            needs_scale=plan.decision.primary_metric == "mase" or bool(history and history.flat == "exclude"),
            name_cases=plan.name_cases,
        )


@dataclass(frozen=True)
class NaiveForecast:
    values: Floats  # NaN for a case with no past to go by
    rule: str


@dataclass(frozen=True)
class Timeline:
    """Where the scored cases stand in time."""

    period: Labels | None
    horizon: int
    segments: Mapping[str, Labels]
    notes: Sequence[Note] = ()


@dataclass(frozen=True)
class Derived:
    """Arrays have one entry for each observed case."""

    calendar: CalendarFound | None
    season: int | None  # with a history
    mase_scale: Floats | None
    naive: Mapping[str, NaiveForecast]  # by kind; `seasonal` is absent where the cases have no time
    notes: Sequence[Note]
    _observed: Observed
    _declared_horizon: int | None

    def timeline(self, scored: Rows) -> Timeline:
        """Comes last, since which cases are scored depends on the scale and on the naive forecasts."""
        horizon = self._declared_horizon or 1
        if not self._observed.time:
            return Timeline(None, horizon, {})
        axis = time = _among(self._observed.time, scored)
        segments, notes = {}, []
        if self._observed.origin:
            axis = _among(self._observed.origin, scored)
            horizon = overlapping_origins(axis.distinct, axis.codes, time.values)
            leads = lead_times(time, axis)
            if len(leads.names) <= MAX_SEGMENT_VALUES:
                segments[LEAD_TIME] = leads
            else:
                notes.append(Note("lead_times", f"There are over {MAX_SEGMENT_VALUES:,} lead times, too many to show."))
        return Timeline(Labels(axis.codes, Names(spell(axis.distinct, axis.kind))), horizon, segments, notes)


def derive(observed: Observed, history: History | None, settings: Settings) -> Derived:
    season, scale = settings.season, None
    notes: list[Note] = []
    if history:
        if _wants_scale(history, settings):
            if history.repeat:
                raise DataError(history.repeat)
            notes += series_notices(history, season)
            scale = mase_scale(history, observed, season)
        notes += unused_history(history, settings.name_cases)
    horizon = rolling_horizon(settings.horizon, history)
    kinds = settings.naive_kinds if observed.history_time else settings.naive_kinds - {"seasonal"}
    known = known_outcomes(history, observed, horizon) if history and kinds else None
    naive = {
        kind: NaiveForecast(
            naive_forecast(kind, known, observed, season, horizon), naive_rule(kind, observed, season, horizon)
        )
        for kind in kinds
    }
    return Derived(None, season if history else None, scale, naive, notes, observed, settings.horizon)


def _wants_scale(history: History, settings: Settings) -> bool:
    """Training rows without a time, or with several rows for one, have a mean but no MASE."""
    is_series = history.kind is not None and not history.repeat
    kinds = settings.naive_kinds - {"zero"}
    only_for_averages = bool(kinds) and kinds <= {"mean", "median"}
    return is_series or settings.needs_scale or not only_for_averages


def _among(times: Times, rows: Rows) -> Times:
    used, codes = ranked(at_rows(times.codes, rows))
    return Times(codes.astype("int32"), times.distinct[used], times.kind, [])
