"""Asks what errors cost, and suggests the metric that follows. The user still chooses."""

from typing import Any

from evalreport.cli.console import ask
from evalreport.metrics.catalogue import METRICS
from evalreport.plan.metric_choice import suggest
from evalreport.plan.model import Costs
from evalreport.starter.asking import choose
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
    if not costs or not (suggestion := suggest(Costs(**costs))):
        return
    draft.sections["costs"] = costs
    # A quantile of 0 or 1 has no pinball loss.
    quantile = round(costs["under"] / (costs["under"] + costs["over"]), 4) if "under" in costs else 0
    possible = {"mase": "history" in draft.dataset, "pinball": 0 < quantile < 1}
    metrics = [metric for metric in suggestion.metrics if possible.get(metric, True)]
    question = f"You say that {suggestion.because}, which calls for {metrics[0]}. Which metric shall decide?"
    position = choose(question, [*(f"{metric}: {METRICS[metric].words.meaning}" for metric in metrics), _LATER])
    if position is not None and position < len(metrics):
        draft.metric = metrics[position]
    if draft.metric == "pinball":
        draft.sections["metrics"] = {"pinball": {"quantile": quantile}}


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
