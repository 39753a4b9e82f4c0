"""Asks what errors cost, and suggests the metric that follows. The user still chooses."""

from typing import Any

from evalreport.cli.console import ask
from evalreport.metrics.catalogue import METRICS
from evalreport.metrics.record import Metric
from evalreport.plan.metric_choice import suggest
from evalreport.plan.model import Costs
from evalreport.starter.dialogue.asking import choose
from evalreport.starter.draft import Draft

_KINDS: dict[str, dict[str, Any]] = {
    "Each unit of error costs the same: a miss of 10 is as bad as ten misses of 1": {"large_errors": "proportional"},
    "Large misses cost far more: a miss of 10 is worse than ten misses of 1": {"large_errors": "disproportionate"},
    "Misses matter as ratios: 10% off is as bad on a small outcome as on a large one": {"measured_in": "ratios"},
}
_PRICED = "Too high and too low have different prices, which I can give"
_LATER = "I will decide later"


def interview(draft: Draft) -> None:
    costs = _costs()
    if not costs:
        return
    draft.sections["costs"] = costs
    suggestion = suggest(Costs(**costs), median_outcome=draft.median_outcome, distributions=draft.has_distributions)
    quantile = round(costs["under"] / (costs["under"] + costs["over"]), 4) if "under" in costs else 0
    metrics = [key for key in suggestion.metrics if _is_possible(METRICS[key], draft, quantile)] if suggestion else []
    if not suggestion or not metrics:
        return
    question = f"You say that {suggestion.because}, which calls for {metrics[0]}. Which metric shall decide?"
    position = choose(question, [*(f"{metric}: {METRICS[metric].words.meaning}" for metric in metrics), _LATER])
    if position is not None and position < len(metrics):
        draft.metric = metrics[position]
        if parameter := METRICS[metrics[position]].parameter:
            draft.sections["metrics"] = {metrics[position]: {parameter.name: quantile}}


def _is_possible(metric: Metric, draft: Draft, quantile: float) -> bool:
    """The only parameter that follows from costs is a quantile."""
    if metric.reads == "draws" and "quantiles" in draft.kinds:
        return False
    if metric.reads == "point" and not draft.has_points and metric.rewards not in ("cheapest", "declared quantile"):
        return False
    if "history" in metric.needs and "history" not in draft.dataset:
        return False
    return metric.parameter is None or (metric.rewards == "declared quantile" and metric.parameter.allows(quantile))


def _costs() -> dict[str, Any] | None:
    kinds = [*_KINDS, _PRICED, _LATER]
    position = choose("What does an error cost you?", kinds)
    if position is None or kinds[position] != _PRICED:
        return None if position is None else _KINDS.get(kinds[position])
    while True:
        prices = {}
        for side, direction in (("over", "high"), ("under", "low")):
            question = f"What does each unit predicted too {direction} cost?"
            prices[side] = ask(question, "Type a number, such as 0.25", _price)
            if prices[side] is None:
                return None
        if any(prices.values()):
            return prices


def _price(answer: str) -> float:
    price = float(answer)
    Costs(over=price)  # raises a ValueError for a price that a config may not hold
    return price
