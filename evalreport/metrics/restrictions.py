"""Where metrics are undefined."""

from __future__ import annotations

from typing import TYPE_CHECKING

from evalreport.metrics.record import ForecastKind, Metric, Offence, Read, Restriction
from evalreport.support.phrases import agree, count

if TYPE_CHECKING:
    from evalreport.metrics.batch import Batch
    from evalreport.sample import Flags

OVERFLOW = "its value is too large to compute"


def _are(offence: Offence, noun: str, whose: str = "") -> str:
    return f"{count(offence.cases, noun)}{whose} {agree(offence.cases, 'is', 'are')}"


def _lacks_scale(batch: Batch) -> Flags:
    import numpy as np

    return np.full(len(batch.actual), not batch.has_scale)


def _is_unscalable(batch: Batch) -> Flags:
    return ~(batch.mase_scale > 0) if batch.has_scale else ~_lacks_scale(batch)


def _tiers_lack_a_point(batch: Batch) -> Flags:
    import numpy as np

    lacking = [batch.priced_level is None and not form.has_point for form in batch.forms] or [False]
    return np.outer(lacking, np.ones(len(batch.actual), bool))


def inapplicable(metric: Metric) -> str:
    if metric.interval:
        return f"the forecasts have no central {metric.interval:g}% range"
    if "paired levels" in metric.needs:
        return "the forecasts' levels do not pair up around the median"
    return "these cases lack what it needs"


def unreadable(reads: Read, model: str, kind: ForecastKind, has_point: bool) -> str | None:
    """Why a forecast of this kind lacks what a metric scores."""
    if reads == "point" and not has_point:
        return f"{model} has neither a point forecast nor a median"
    if reads in ("quantiles", "draws") and kind == "point":
        return f"{model} gives only a point forecast"
    return f"{model} gives only quantiles" if reads == "draws" and kind == "quantiles" else None


def _unscalable(offence: Offence) -> str:
    whose = "" if offence.groups is None else f" of {count(offence.groups, 'group')}"
    return f"the history{whose} is flat or too short"


CONSTANT_ACTUALS = Restriction(
    lambda batch: batch.actual == batch.outcomes.least, lambda offence: "the actuals are constant", only_if_all=True
)
ZERO_ACTUAL = Restriction(lambda batch: batch.actual == 0, lambda offence: f"{_are(offence, 'actual')} 0")
ONLY_ZERO_ACTUALS = Restriction(lambda batch: batch.actual == 0, lambda offence: "every actual is 0", only_if_all=True)
NEGATIVE_ACTUAL = Restriction(lambda batch: batch.actual < 0, lambda offence: f"{_are(offence, 'actual')} negative")
NEGATIVE_PREDICTION = Restriction(
    lambda batch: batch.prediction < 0,
    lambda offence: f"{_are(offence, 'prediction', f' of {offence.model}')} negative",
)
UNORDERED_HISTORY = Restriction(_lacks_scale, lambda offence: "the history has no time column to put it in order")
UNSCALABLE_HISTORY = Restriction(_is_unscalable, _unscalable, of_groups=True)
NEGATIVE_QUANTILE = Restriction(
    lambda batch: batch.quantiles.min(axis=1) < 0,
    lambda offence: f"{offence.model} has a negative quantile in {count(offence.cases, 'case')}",
)
QUANTILE_BEYOND_LEVELS = Restriction(
    lambda batch: batch.is_beyond_levels(batch.settings.parameter),
    lambda offence: f"the declared quantile lies beyond the levels that {offence.model} gives",
)
UNPRICEABLE = (
    Restriction(
        lambda batch: batch.is_beyond_levels(batch.priced_level if batch.levels else None),
        lambda offence: f"the prices call for a quantile beyond the levels that {offence.model} gives",
    ),
    Restriction(
        _tiers_lack_a_point,
        lambda offence: f"prices in tiers need a point forecast or a median, which {offence.model} lacks",
    ),
)
OUTSIDE_TWEEDIE = (
    Restriction(lambda batch: (batch.actual < 0) & (batch.settings.parameter >= 1), NEGATIVE_ACTUAL.reason),
    Restriction(lambda batch: (batch.actual == 0) & (batch.settings.parameter >= 2), ZERO_ACTUAL.reason),
    Restriction(
        lambda batch: (batch.prediction <= 0) & (batch.settings.parameter != 0),
        lambda offence: f"{_are(offence, 'prediction', f' of {offence.model}')} 0 or negative",
    ),
)
