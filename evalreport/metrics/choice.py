"""From the declared costs to the metrics that they call for."""

from typing import NamedTuple

from evalreport.metrics.catalogue import METRICS
from evalreport.plan.model import Costs, Plan

# A quantile of 2/3 is written 0.67.
_QUANTILE_ROUNDING = 0.005


class Suggestion(NamedTuple):
    metrics: tuple[str, ...]  # the first fits best
    because: str  # follows "the declared costs say that"


def suggest(costs: Costs | None, quantile: float | None = None) -> Suggestion | None:
    """`quantile` is the declared pinball quantile, which fits only if it matches the prices."""
    if costs is None:
        return None
    if costs.priced:
        if not (isinstance(costs.under, float) and isinstance(costs.over, float)):
            return Suggestion(("cost",), "the price of a miss depends on its size or on the case")
        if costs.under != costs.over:
            fits = quantile is None or abs(quantile - costs.under / (costs.under + costs.over)) <= _QUANTILE_ROUNDING
            dear, cheap = ("low", "high") if costs.under > costs.over else ("high", "low")
            because = f"predicting too {dear} costs more than predicting too {cheap}"
            return Suggestion(("cost", "pinball") if fits else ("cost",), because)
    if costs.measured_in == "ratios":
        return Suggestion(("rmsle", "mape", "smape"), "misses matter as ratios")
    if costs.large_errors == "disproportionate":
        return Suggestion(("rmse", "mse", "r2"), "large misses are disproportionately bad")
    if costs.large_errors == "proportional" or costs.priced:
        also = ("cost",) * costs.priced + ("pinball",) * (quantile == 0.5)
        return Suggestion(("mae", "wape", "mase", *also), "each unit of error costs the same")
    return None


def suggestion_for(plan: Plan) -> Suggestion | None:
    return suggest(plan.costs, plan.metrics.pinball.quantile if plan.metrics and plan.metrics.pinball else None)


def objection(plan: Plan) -> str | None:
    """The sentence for a primary metric that contradicts the declared costs."""
    suggestion, primary = suggestion_for(plan), plan.decision.primary_metric
    if suggestion is None or primary in suggestion.metrics:
        return None
    return (
        f"The primary metric, {METRICS[primary].term}, does not match the declared costs. They say that "
        f"{suggestion.because}, which calls for choosing by {METRICS[suggestion.metrics[0]].term}."
    )
