"""What is said of forecasts in particular: their ranges, their course over time, their series, and what they add."""

from evalreport.metrics.record import ForecastKind
from evalreport.results.base import Number, Record
from evalreport.results.verdict import BaselineTest, GapOverBaseline


class ModelRanges(Record):
    """The lists have an entry for each level."""

    kind: ForecastKind
    at_or_below: list[Number]  # the percentage of outcomes, which should be about the level
    pinball: list[Number]
    crossed: int  # the cases in which a quantile lies below that of a lower level


class Ranges(Record):
    levels: list[float]
    intervals: list[float]  # the central ranges, by the percentage that each aims to hold
    models: dict[str, ModelRanges]  # those that give a distribution
    leaders: list[list[str]]  # among them, at each level
    # By metric, the lowest and the highest level that it scored: the same, unless prices differ between cases.
    scored_levels: dict[str, tuple[float, float]]


class Band(Record):
    interval: float
    low: list[float]
    high: list[float]


class Trace(Record):
    """Averages per case over time. Quantiles do not add up, so a band is the average of the cases' ranges."""

    series: str | None  # null for all the cases
    starts: list[str]  # the first period of each point
    periods_per_point: float
    cases: list[int]
    actual: list[float]
    predictions: dict[str, list[float]]
    bands: dict[str, Band]


class SeriesLoss(Record):
    series: str | None  # null without `name_cases`
    cases: int
    score: Number
    rival_score: Number


class SeriesRecord(Record):
    """The groups one by one, and one pair of models in them."""

    count: int
    wins: dict[str, int]  # in how many each model alone is best
    model: str  # the chosen one, or else the candidate, the best that a guardrail stopped, or the best challenger
    rival: str  # the baseline, or else the next best
    ahead_in: int
    behind_in: int
    gain_edges: list[float]  # in percent of the rival's error; the outer bins are open
    gain_counts: list[int]
    largest_losses: list[SeriesLoss]


class Overrides(Record):
    """A model against its fallback, on the cases in which it gave a prediction of its own."""

    fallback: str
    cases: int
    score: Number
    fallback_score: Number
    gain: GapOverBaseline | None  # null where the primary metric is undefined on those cases


class ValueAdded(Record):
    over_naive: BaselineTest | None
    overrides: dict[str, Overrides]


class Tenth(Record):
    """About a tenth of the cases, by the size of the prediction."""

    share: float
    prediction: float
    actual: float


class ModelCalibration(Record):
    """The score is `uncertainty` − `discrimination` + `miscalibration`."""

    tenths: list[Tenth]
    miscalibration: Number  # what the best monotone rescaling would save
    discrimination: Number  # what the rescaled predictions save against the mean outcome


class Calibration(Record):
    metric: str
    uncertainty: Number  # the score of the mean outcome
    models: dict[str, ModelCalibration]
