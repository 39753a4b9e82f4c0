"""The tests that a model must pass to qualify."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from evalreport.analysis.decision.evidence import Evidence, OverBaseline
from evalreport.analysis.inference.intervals import estimates, level_for
from evalreport.plan.model import Decision
from evalreport.results.base import Estimate
from evalreport.results.verdict import (
    BaselineOutcome,
    BaselineTest,
    BoundsAgainstTarget,
    GapOverBaseline,
    TargetOutcome,
    TargetTest,
)


@dataclass(frozen=True)
class Criterion:
    passed: frozenset[str]
    shows_merit: bool = True  # passing is a reason to choose a model, not merely no reason against


def on_trial(candidate: str) -> Criterion:
    return Criterion(frozenset([candidate]), shows_merit=False)


def beats_baseline(test: BaselineTest) -> Criterion:
    return Criterion(frozenset(model for model, gap in test.models.items() if gap.outcome == "passed"))


def meets_target(test: TargetTest) -> Criterion:
    return Criterion(frozenset(model for model, bounds in test.models.items() if bounds.outcome == "met"))


def qualifying(ranking: Sequence[str], criteria: Sequence[Criterion], lead_is_clear: bool) -> list[str]:
    """The models that pass every criterion. Where none of them shows merit, a clear lead must."""
    if not any(criterion.shows_merit for criterion in criteria):
        ranking = ranking[:1] if lead_is_clear else []
    return [model for model in ranking if all(model in criterion.passed for criterion in criteria)]


def against_baseline(found: OverBaseline, ranking: Sequence[str], decision: Decision) -> BaselineTest:
    assert decision.baseline is not None
    challengers = [model for model in ranking if model != decision.baseline]
    level = _level_against_baseline(decision, len(challengers))
    in_units, in_percent = (estimates(one.value, *one.bounds(level)) for one in (found.gaps, found.percent))
    tests = {}
    for model, gap, percent in zip(challengers, in_units, in_percent, strict=True):
        if decision.margin_is_percent and percent.value is not None:
            outcome = _against_margin(percent, decision.margin_amount)
        else:
            outcome = _against_margin(gap, found.margin)
        tests[model] = GapOverBaseline(value=gap.value, low=gap.low, high=gap.high, percent=percent, outcome=outcome)
    return BaselineTest(baseline=decision.baseline, level=level, margin=found.margin, models=tests)


def shown_ahead(evidence: Evidence, models: Sequence[str], decision: Decision) -> Criterion:
    """Who would pass `against_baseline`. With no margin, only a model that is ahead needs an interval for that."""
    assert decision.baseline is not None
    baseline = models.index(decision.baseline)
    if decision.margin_amount or decision.margin_is_percent:
        challengers = np.delete(np.arange(len(models)), baseline)
        return beats_baseline(
            against_baseline(evidence.over_baseline(challengers, baseline, decision), models, decision)
        )
    ahead = np.flatnonzero(evidence.losses < evidence.losses[baseline])
    gaps = evidence.gaps(ahead, np.full_like(ahead, baseline), baseline)
    low, _ = gaps.bounds(_level_against_baseline(decision, len(models) - 1))
    return Criterion(frozenset(models[model] for model in ahead[low > 0]))


def _level_against_baseline(decision: Decision, challengers: int) -> float:
    return level_for(decision.confidence, 1 if decision.candidate else challengers)


def _against_margin(gap: Estimate, margin: float) -> BaselineOutcome:
    if gap.low is not None and gap.low > margin:
        return "passed"
    return "falls_short" if gap.high is not None and gap.high < margin else "not_shown"


def against_target(evidence: Evidence, models: Sequence[str], decision: Decision) -> TargetTest | None:
    if (target := decision.target) is None:
        return None
    level = level_for(decision.confidence, 1 if decision.candidate else len(models))
    lows, highs, higher_is_better = evidence.target_bounds(level)
    tests = {}
    for model, low, high in zip(models, lows, highs, strict=True):
        met, missed = (low >= target, high < target) if higher_is_better else (high <= target, low > target)
        outcome: TargetOutcome = "met" if met else "missed" if missed else "not_shown"
        tests[model] = BoundsAgainstTarget(low=low, high=high, outcome=outcome)
    return TargetTest(target=target, level=level, models=tests)
