"""Where the models miss, and what that costs."""

from evalreport.results.base import Estimate, Number, Record


class Actuals(Record):
    mean: float
    min: float | None  # one case's outcome, so null without `name_cases`
    p01: float
    median: float
    p99: float
    max: float | None
    zeros: int


class CostEstimate(Record):
    per_case: Estimate
    per_year: Estimate | None


class ModelCost(CostEstimate):
    too_low: Number
    too_high: Number


class CostOfErrors(Record):
    models: dict[str, ModelCost]
    savings: dict[str, CostEstimate]  # over the baseline
    totals: dict[str, Number] | None


class Penalty(Record):
    """The primary metric's loss and the declared cost, for each miss on a typical case."""

    outcome: float
    overshoot: list[float]
    metric: list[Number]
    cost: list[Number] | None


class JointShares(Record):
    """The share of the cases in each occupied cell of actual against prediction."""

    actual: list[int]
    prediction: list[int]
    share: list[float]


class ModelMisses(Record):
    spread: list[float]
    # These are null where the outcomes are constant.
    murphy_median: list[float] | None = None
    murphy_mean: list[float] | None = None
    grid: JointShares | None = None


class LargeMiss(Record):
    case: str
    actual: float
    predictions: dict[str, float]


class Misses(Record):
    spread_levels: list[float]
    thresholds: list[float] | None
    models: dict[str, ModelMisses]
    largest: list[LargeMiss]  # empty without `name_cases`
