"""The tests that a model must pass to qualify."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from evalreport.analysis.decision.evidence import Evidence
from evalreport.analysis.inference.intervals import estimates, level_for
from evalreport.plan.model import Decision
from evalreport.results.verdict import (
    BaselineOutcome,
    BaselineTest,
    BoundsAgainstTarget,
    GapOverBaseline,
    TargetOutcome,
    TargetTest,
)
from evalreport.sample import Ints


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


def against_baseline(evidence: Evidence, models: Sequence[str], order: Ints, decision: Decision) -> BaselineTest | None:
    if decision.baseline is None:
        return None
    baseline = models.index(decision.baseline)
    challengers = order[order != baseline]
    level = level_for(decision.confidence, 1 if decision.candidate else len(challengers))
    gaps, margin = evidence.gaps(challengers, np.full_like(challengers, baseline)), evidence.margin(decision, baseline)
    in_units = gaps.value, *gaps.bounds(level)
    in_percent = estimates(*(evidence.as_percent(values, baseline) for values in in_units))
    tests = {}
    for model, gap, percent in zip(challengers, estimates(*in_units), in_percent, strict=True):
        outcome: BaselineOutcome = "not_shown"
        if gap.low is not None and gap.low > margin:
            outcome = "passed"
        elif gap.high is not None and gap.high < margin:
            outcome = "falls_short"
        tests[models[model]] = GapOverBaseline(
            value=gap.value, low=gap.low, high=gap.high, percent=percent, outcome=outcome
        )
    return BaselineTest(baseline=decision.baseline, level=level, margin=margin, models=tests)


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
