"""One dataset's results: the account of its cases, and their analysis."""

from typing import Literal

from pydantic import Field

from evalreport.plan.model import Axis, Outcome
from evalreport.results.base import Number, Record, Score
from evalreport.results.diagnostics import Actuals, CostOfErrors, Misses, Penalty
from evalreport.results.forecasts import Calibration, Ranges, SeriesRecord, Trace, ValueAdded
from evalreport.results.guardrails import GuardedVerdict
from evalreport.results.sensitivity import PointSensitivity, Segment, Sensitivity, Timeline


class DeclaredDataset(Record):
    id: list[str]
    match: Literal["id", "position"]
    where: dict[str, list[str] | dict[str, str]]  # by column: a list of values, or the ends `from` and `to`
    time: str | None
    origin: str | None
    group: str | None
    weight: str | None
    average: Literal["per_case", "per_group"]


class CaseCounts(Record):
    """How one model's rows met the dataset's cases, before any case was excluded."""

    matched: int
    missing: int
    extra: int
    filled: int = Field(default=0, exclude_if=lambda count: not count)  # from its fallback


class Remark(Record):
    code: str
    message: str
    model: str | None = None
    cases: int | None = None


class Limit(Record):
    code: str
    message: str


class ExcludedDifficulty(Record):
    """How a model did on the excluded cases that it predicted, and on the scored ones."""

    cases: int
    mae_excluded: Number
    mae_scored: Number
    holds_hardest: bool


class CalendarUsed(Record):
    description: str  # follows "The calendar is"
    period: str  # the noun for one step


class Independence(Record):
    """The units that the intervals treat as independent."""

    dependence: list[Axis]
    periods: int | None
    horizon: int | None
    groups: int | None
    effective_groups: float | None
    effective_cases: int | float
    weighted: bool


class Scoring(Record):
    """The analysis of some cases: a dataset's own, or their sums at a level."""

    cases: int
    scores: dict[str, dict[str, Score]]  # by model, then by metric
    verdict: GuardedVerdict
    sensitivity: PointSensitivity | Sensitivity
    timeline: Timeline | None
    series: SeriesRecord | None = None
    design: Independence
    limits: list[Limit]
    actuals: Actuals
    traces: list[Trace] = Field(default_factory=list)


class LevelResult(Scoring):
    by: list[str]
    over: str | None
    metric: str  # of its verdict: the primary one, unless that has no value here
    remarks: list[Remark]  # what its sums lack, and which were left out


class DatasetResult(Scoring):
    excluded: int
    outcome: Outcome
    declared: DeclaredDataset
    calendar: CalendarUsed | None = None
    season: int | None = None  # the lag of scaled errors and of seasonal naive models
    coverage: dict[str, CaseCounts]
    exclusions: list[Remark]
    excluded_difficulty: dict[str, ExcludedDifficulty] | None
    adjustments: list[Remark]
    segments: dict[str, dict[str, Segment]]  # by column, then by value
    small_segments: dict[str, int] = Field(default_factory=dict)  # by column, how many are too small to show
    levels: dict[str, LevelResult] = Field(default_factory=dict)
    costs: CostOfErrors | None
    value_added: ValueAdded | None = None
    ranges: Ranges | None = None  # where some model gives a distribution
    # These need a point forecast from every model.
    penalty: Penalty | None
    misses: Misses | None
    calibration: Calibration | None = None
