"""From the declared costs to the metrics that they call for."""

from typing import NamedTuple

from evalreport.metrics.catalogue import METRICS
from evalreport.metrics.record import Rewarded
from evalreport.plan.model import Costs, Plan
from evalreport.plan.sources import source_of

# A quantile of 2/3 is written 0.67.
_QUANTILE_ROUNDING = 0.005


class Suggestion(NamedTuple):
    metrics: tuple[str, ...]  # the first fits best
    because: str  # follows "the declared costs say that"


def suggest(
    costs: Costs | None,
    quantile: float | None = None,
    median_outcome: float | None = None,
    distributions: bool = False,
    chosen: str | None = None,
) -> Suggestion | None:
    """`quantile` is the declared one, which fits only if it matches the prices."""
    if costs is None or (called_for := _called_for(costs, quantile)) is None:
        return None
    rewarded, because = called_for
    if distributions and "median" in rewarded:
        rewarded.insert(0, "distribution")
    metrics = [metric.at_size(median_outcome) for metric in METRICS.values() if metric.ranks]
    offered = [metric for metric in metrics if not metric.specialist or metric.key == chosen]
    return Suggestion(tuple(metric.key for aim in rewarded for metric in offered if metric.rewards == aim), because)


def _called_for(costs: Costs, quantile: float | None) -> tuple[list[Rewarded], str] | None:
    rewarded: list[Rewarded]
    if costs.priced:
        if not (isinstance(costs.under, float) and isinstance(costs.over, float)):
            return ["cheapest"], "the price of a miss depends on its size or on the case"
        if costs.under != costs.over:
            rewarded = ["cheapest"]
            if quantile is None or abs(quantile - costs.under / (costs.under + costs.over)) <= _QUANTILE_ROUNDING:
                rewarded.append("declared quantile")
            dear, cheap = ("low", "high") if costs.under > costs.over else ("high", "low")
            return rewarded, f"predicting too {dear} costs more than predicting too {cheap}"
    if costs.measured_in == "ratios":
        return ["ratio"], "misses matter as ratios"
    if costs.large_errors == "disproportionate":
        return ["mean"], "large misses are disproportionately bad"
    if costs.large_errors == "proportional" or costs.priced:
        rewarded = ["median", "cheapest"] if costs.priced else ["median"]
        if quantile == 0.5:
            rewarded.append("declared quantile")
        return rewarded, "each unit of error costs the same"
    return None


def suggestion_for(plan: Plan, median_outcome: float | None = None) -> Suggestion | None:
    kinds = {source_of(plan, dataset, model).kind for dataset in plan.datasets for model in plan.models}
    distributions = "point" not in kinds and not any(model.naive for model in plan.models.values())
    return suggest(plan.costs, plan.declared_quantile, median_outcome, distributions, plan.metric.key)


def objection(plan: Plan, median_outcome: float | None = None) -> str | None:
    """The sentence for a primary metric that contradicts the declared costs."""
    suggestion, primary = suggestion_for(plan, median_outcome), plan.metric
    if suggestion is None or primary.key in suggestion.metrics:
        return None
    here = "" if primary.at_size(median_outcome) is primary else " on outcomes this small"
    return (
        f"The primary metric, {primary.term}, does not match the declared costs{here}. They say that "
        f"{suggestion.because}, which calls for choosing by {METRICS[suggestion.metrics[0]].term}."
    )
