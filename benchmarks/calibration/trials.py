"""One replication of each kind: what evalreport says about one sample, held against the truth."""

import zlib
from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np

from benchmarks.calibration.worlds import CONFIDENCE, Trend, World, study_of
from evalreport.analysis.decision.across import AllDatasets
from evalreport.analysis.decision.evidence import OneDataset
from evalreport.analysis.decision.guardrails import hold_to
from evalreport.analysis.decision.limits import limits
from evalreport.analysis.decision.verdict import verdict
from evalreport.analysis.inference.scorer import Scorer
from evalreport.analysis.study import Study
from evalreport.metrics.catalogue import METRICS
from evalreport.plan.guardrails import Guardrail
from evalreport.plan.load import plan_from_mapping
from evalreport.plan.model import Decision, Plan
from evalreport.results.verdict import Verdict
from evalreport.sample import Labels

Outcome = dict[str, float]
Trial = Callable[[Any, np.random.Generator], Outcome]

_ROUNDING = 1e-9
_WORSE = 1.1
SEGMENTS = (1, 5, 20, 50)


def rates(trial: Trial, name: str, cell: Any, replications: int) -> Outcome:
    """In percent. Samples with too few cases for an interval are drawn again, as they can make no false claim."""
    rng = np.random.default_rng(zlib.crc32(name.encode()))
    totals: Outcome = defaultdict(float)
    for _ in range(replications):
        attempts = (trial(cell, rng) for _ in range(100))
        for measure, value in next(filter(None, attempts)).items():
            totals[measure] += value
    return {measure: 100 * total / replications for measure, total in totals.items()}


def _verdict(study: Study, scorer: Scorer, **declared: Any) -> Verdict:
    decision = Decision(primary_metric=scorer.metric.key, confidence=CONFIDENCE, **declared)
    return verdict(OneDataset(scorer), study.models, decision)


def _gain(world: World, scale: float, other_scale: float) -> float:
    """By how much the first truly beats the other."""
    return (world.truth(other_scale) - world.truth(scale)) * (-1 if METRICS[world.metric].higher_is_better else 1)


def tie(world: World, rng: np.random.Generator) -> Outcome:
    """No model is better than model 0, the baseline, and the target is a hair beyond their true score."""
    study, metric = world.draw(rng)(world.scales()), METRICS[world.metric]
    scorer = study.scorer(metric)
    if scorer.shortfalls:
        return {}
    found = _verdict(study, scorer, baseline="0")
    low, high = scorer.own_bounds(CONFIDENCE)
    # Turned so that less is better.
    sign, bound = (-1, -low[0]) if metric.higher_is_better else (1, high[0])
    return {
        "clear": found.status == "clear",
        "adopt": found.action == "adopt",
        "met": bound < sign * world.truth(1.0) - _ROUNDING,
        # The errors are 15% or 30% smaller than those that just meet the target.
        "found": bound <= sign * world.truth(1 / 0.85),
        "found_far": bound <= sign * world.truth(1 / 0.7),
        "unbounded": np.isinf(bound),
        "limit": any(limit.code in ("few_periods", "drift") for limit in limits(scorer, study.models, found)),
    }


def margin(cell: tuple[World, float], rng: np.random.Generator) -> Outcome:
    world, ratio = cell
    study = world.draw(rng)(np.array([ratio, 1.0]))
    scorer, gain = study.scorer(METRICS[world.metric]), _gain(world, 1.0, ratio)
    in_percent, in_units = (
        _verdict(study, scorer, baseline="0", margin=amount) for amount in (f"{100 * gain / world.truth(ratio)}%", gain)
    )
    return {"adopt_units": in_units.action == "adopt", "adopt_percent": in_percent.action == "adopt"}


def across(cell: tuple[World, int], rng: np.random.Generator) -> Outcome:
    """Two models that tie on every dataset."""
    world, count = cell
    scorers = {str(name): world.draw(rng)(world.scales()).scorer(METRICS[world.metric]) for name in range(count)}
    decision = Decision(primary_metric=world.metric, confidence=CONFIDENCE)
    return {
        kind: verdict(AllDatasets(scorers, kind), ["0", "1"], decision).status == "clear"
        for kind in ("independent", "sampled")
    }


def guardrail(cell: tuple[World, str], rng: np.random.Generator) -> Outcome:
    """To pass in every segment is never likelier than to pass in one, so `shown` is tried with one."""
    world, kind = cell
    limit = f"{100 * (_WORSE - 1)}%" if kind == "worse_by_at_most" else world.truth(_WORSE)

    def fails(evidence: str, segments: int) -> bool:
        layout = replace(world.layout, cases=world.layout.cases * segments)
        study = replace(world, layout=layout).draw(rng)(np.array([1, _WORSE]))
        labels = Labels(np.arange(layout.cases) % segments, [str(name) for name in range(segments)])
        sample = study.parts.merged(lambda whole: replace(whole, segments={"segment": labels}))
        rule = Guardrail.model_validate({"metric": world.metric, "by": "segment", kind: limit, "evidence": evidence})
        return "1" in hold_to(rule, _two_models(), {"data": study_of(sample, layout)}).failed

    return {"shown": not fails("shown", 1)} | {f"refuted_{count}": fails("not_refuted", count) for count in SEGMENTS}


@cache
def _two_models() -> Plan:
    decision = {"primary_metric": "mae", "baseline": "0", "confidence": CONFIDENCE}
    datasets = {"data": {"path": "data.csv", "actual": "y"}}
    return plan_from_mapping({"decision": decision, "datasets": datasets, "models": ["0", "1"]})


def hopeless(trend: Trend, rng: np.random.Generator) -> Outcome:
    study = trend.draw(rng)
    found = _verdict(study, study.scorer(METRICS[trend.metric]))
    return {"beaten": found.status == "clear" and found.leader == "0"}
