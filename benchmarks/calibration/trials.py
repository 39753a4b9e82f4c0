"""One replication of each kind: what evalreport says about one sample, held against the truth."""

import zlib
from collections import defaultdict
from collections.abc import Callable
from typing import Any

import numpy as np

from benchmarks.calibration.worlds import CONFIDENCE, Trend, World
from evalreport.analysis.decision.across import AllDatasets
from evalreport.analysis.decision.evidence import OneDataset
from evalreport.analysis.decision.verdict import verdict
from evalreport.analysis.inference.scorer import Scorer
from evalreport.analysis.study import Study
from evalreport.metrics.catalogue import METRICS
from evalreport.plan.model import Decision
from evalreport.results.verdict import Verdict

Outcome = dict[str, float]
Trial = Callable[[Any, np.random.Generator], Outcome]

_UNDER = 0.85  # errors this many times those that just meet a target should be found to meet it
_ROUNDING = 1e-9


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
    truth, bound = (-world.truth(1.0), -low[0]) if metric.higher_is_better else (world.truth(1.0), high[0])
    return {
        "clear": found.status == "clear",
        "adopt": found.action == "adopt",
        "met": bound < truth - _ROUNDING,
        "found": bound <= (world.truth(1 / _UNDER) * (-1 if metric.higher_is_better else 1)),
        "unbounded": np.isinf(bound),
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


def hopeless(trend: Trend, rng: np.random.Generator) -> Outcome:
    study = trend.draw(rng)
    found = _verdict(study, study.scorer(METRICS[trend.metric]))
    return {"beaten": found.status == "clear" and found.leader == "0"}
