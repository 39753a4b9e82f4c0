"""From scores and intervals to a verdict: who leads, how surely, and who passes the declared tests."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from evalreport.analysis.design import Shortfall
from evalreport.analysis.intervals import Estimates, Interval
from evalreport.analysis.plain import Json, bounded, number
from evalreport.analysis.ranking import best_first, leaders
from evalreport.analysis.scorer import Scorer
from evalreport.plan.model import Decision
from evalreport.sample import Flags, Floats, Ints

_PAIRS_AT_ONCE = 2000


class Evidence(Protocol):
    """What a verdict rests on: one dataset, or several."""

    @property
    def losses(self) -> Floats: ...

    @property
    def shortfalls(self) -> Sequence[Shortfall]: ...

    def gaps(self, winners: Ints, losers: Ints) -> Interval: ...

    def margin(self, decision: Decision, baseline: int) -> float:
        """The declared margin, in the unit of the gaps."""

    def as_percent(self, gap: float, baseline: int) -> float | None:
        """A gap over the baseline as a percentage of the baseline's score."""

    def target_bounds(self, level: float) -> tuple[Floats, Floats, bool]:
        """Each model's own bounds, and whether higher is better."""


@dataclass(frozen=True)
class OneDataset:
    scorer: Scorer

    @property
    def losses(self) -> Floats:
        return self.scorer.losses

    @property
    def shortfalls(self) -> Sequence[Shortfall]:
        return self.scorer.shortfalls

    def gaps(self, winners: Ints, losers: Ints) -> Interval:
        return self.scorer.gaps(winners, losers)

    def margin(self, decision: Decision, baseline: int) -> float:
        unit = abs(float(self.scorer.values[baseline])) / 100 if decision.margin_is_percent else 1
        return decision.margin_amount * unit

    def as_percent(self, gap: float, baseline: int) -> float | None:
        score = abs(float(self.scorer.values[baseline]))
        return number(100 * gap / score) if score else None

    def target_bounds(self, level: float) -> tuple[Floats, Floats, bool]:
        return *self.scorer.own_bounds(level), self.scorer.metric.higher_is_better


def verdict(evidence: Evidence, models: Sequence[str], decision: Decision) -> Json:
    order = best_first(evidence.losses)
    leader, rivals = int(order[0]), order[1:]
    gaps = evidence.gaps(np.full_like(rivals, leader), rivals)
    low, high = gaps.bounds(decision.confidence)

    if len(models) == 1:
        status, contenders = "single_model", order
    elif evidence.shortfalls:
        status, contenders = "too_few", order
    elif (low > 0).all():
        status, contenders = "clear", order[:1]
    else:
        status, contenders = "too_close", _not_ruled_out(evidence, order, gaps, decision.confidence)

    close = ~(low > 0) & (status == "too_close")
    baseline = _against_baseline(evidence, models, order, decision)
    target = _against_target(evidence, models, decision)
    ranking = [models[model] for model in order]
    qualified = [
        model
        for model in ranking
        if decision.candidate in (None, model)
        and (baseline is None or baseline["models"].get(model, {}).get("outcome") == "passed")
        and (target is None or target["models"][model]["outcome"] == "met")
        and (baseline is not None or target is not None or (status == "clear" and model == ranking[0]))
    ]
    return {
        "status": status,
        "leader": ranking[0],
        "contenders": [models[model] for model in contenders],
        "qualified": qualified,
        "choice": qualified[0] if qualified else decision.baseline,
        "action": None if decision.baseline is None else "adopt" if qualified else "keep",
        "target": target and {model: test["outcome"] for model, test in target["models"].items()},
        "gaps": dict(zip(ranking[1:], bounded(gaps.value, low, high), strict=True)),
        "ranking": ranking,
        "tied": [models[model] for model in leaders(evidence.losses) if model != leader],
        "too_close_to_call": [models[model] for model in rivals[close]],
        "data_needed": _data_needed(gaps, close, decision.confidence),
        "shortfalls": list(evidence.shortfalls),
        "baseline_test": baseline,
        "target_test": target,
    }


def _level(confidence: float, comparisons: int) -> float:
    return 1 - (1 - confidence) / max(comparisons, 1)


def _not_ruled_out(evidence: Evidence, order: Ints, leader_gaps: Interval, confidence: float) -> Ints:
    """The models that no rival beats. The leader rules out most, so few other pairs need a pass over the cases."""
    level = _level(confidence, len(order) - 1)
    standing = np.append(True, ~(leader_gaps.bounds(level)[0] > 0))
    ahead, behind = np.triu_indices(len(order), 1)
    untested = ahead > 0
    while (pairs := np.flatnonzero(untested & standing[behind])[:_PAIRS_AT_ONCE]).size:
        beaten = evidence.gaps(order[ahead[pairs]], order[behind[pairs]]).bounds(level)[0] > 0
        standing[behind[pairs[beaten]]] = False
        untested[pairs] = False
    return order[standing]


def _data_needed(gaps: Interval, close: Flags, confidence: float) -> float | None:
    if not close.any() or not isinstance(gaps, Estimates):
        return None
    return number(gaps.data_needed(confidence)[close].max())


def _against_baseline(evidence: Evidence, models: Sequence[str], order: Ints, decision: Decision) -> Json | None:
    if decision.baseline is None:
        return None
    baseline = models.index(decision.baseline)
    challengers = order[order != baseline]
    level = _level(decision.confidence, 1 if decision.candidate else len(challengers))
    gaps, margin = evidence.gaps(challengers, np.full_like(challengers, baseline)), evidence.margin(decision, baseline)
    tests = {}
    for model, gap in zip(challengers, bounded(gaps.value, *gaps.bounds(level)), strict=True):
        low, high = gap["low"], gap["high"]
        passed, short = low is not None and low > margin, high is not None and high < margin
        percent = {key: None if value is None else evidence.as_percent(value, baseline) for key, value in gap.items()}
        outcome = "passed" if passed else "falls_short" if short else "not_shown"
        tests[models[model]] = {**gap, "percent": percent, "outcome": outcome}
    return {"baseline": decision.baseline, "level": level, "margin": number(margin), "models": tests}


def _against_target(evidence: Evidence, models: Sequence[str], decision: Decision) -> Json | None:
    if decision.target is None:
        return None
    level = _level(decision.confidence, 1 if decision.candidate else len(models))
    lows, highs, higher_is_better = evidence.target_bounds(level)
    tests = {}
    for model, low, high in zip(models, lows, highs, strict=True):
        met = low >= decision.target if higher_is_better else high <= decision.target
        missed = high < decision.target if higher_is_better else low > decision.target
        outcome = "met" if met else "missed" if missed else "not_shown"
        tests[model] = {"low": number(low), "high": number(high), "outcome": outcome}
    return {"target": decision.target, "level": level, "models": tests}
