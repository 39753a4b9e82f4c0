"""One replication of each kind: what evalreport says about one sample, held against the truth."""

import zlib
from collections import defaultdict
from collections.abc import Callable
from typing import Any

import numpy as np

from benchmarks.calibration.worlds import CONFIDENCE, Trend, World
from evalreport.analysis.decision.evidence import OneDataset
from evalreport.analysis.decision.limits import limits
from evalreport.analysis.decision.verdict import verdict
from evalreport.analysis.inference.scorer import Scorer
from evalreport.analysis.study import Study
from evalreport.metrics.catalogue import METRICS
from evalreport.plan.model import Decision
from evalreport.results.verdict import Verdict

Outcome = dict[str, float]
Trial = Callable[[Any, np.random.Generator], Outcome]

_WORSE = 1.25
_ROUNDING = 1e-9


class BlocksAlone(Scorer):
    """Without the rule for hopeless rivals."""

    gaps = Scorer.plain_gaps

    @classmethod
    def like(cls, scorer: Scorer) -> OneDataset:
        return OneDataset(cls(scorer.metric, scorer.table, scorer.design, scorer.confidence))


def rates(trial: Trial, name: str, cell: Any, replications: int) -> Outcome:
    """In percent. Samples with too few cases for an interval are drawn again, as they can make no false claim."""
    rng = np.random.default_rng(zlib.crc32(name.encode()))
    totals: Outcome = defaultdict(float)
    for _ in range(replications):
        attempts = (trial(cell, rng) for _ in range(100))
        for measure, value in next(filter(None, attempts)).items():
            totals[measure] += value
    return {measure: 100 * total / replications for measure, total in totals.items()}


def _verdict(study: Study, evidence: OneDataset, **declared: Any) -> Verdict:
    decision = Decision(primary_metric=evidence.scorer.metric.key, confidence=CONFIDENCE, **declared)
    return verdict(evidence, study.models, decision)


def _covers(low: float | None, high: float | None, truth: float) -> bool:
    return low is None or high is None or not (truth < low - _ROUNDING or truth > high + _ROUNDING)


def _gain(world: World, scale: float, other_scale: float) -> float:
    """By how much the first truly beats the other."""
    return (world.truth(other_scale) - world.truth(scale)) * (-1 if METRICS[world.metric].higher_is_better else 1)


def tie(world: World, rng: np.random.Generator) -> Outcome:
    """No model is better than model 0, the baseline, and the target is a hair beyond their true score."""
    draw, metric, scales = world.draw(rng), METRICS[world.metric], world.scales()
    study, truth = draw(scales), world.truth(1.0)
    scorer = study.scorer(metric)
    if scorer.shortfalls:
        return {}
    target = truth + (_ROUNDING if metric.higher_is_better else -_ROUNDING)
    found = _verdict(study, OneDataset(scorer), baseline="0")
    against_target = _verdict(study, OneDataset(scorer), target=target)
    low, high = scorer.own_bounds(CONFIDENCE)
    leader = scales[int(found.leader)]
    leaders_gaps = [
        _covers(gap.low, gap.high, _gain(world, leader, scales[int(rival)])) for rival, gap in found.gaps.items()
    ]
    return {
        "score": _covers(low[0], high[0], truth),
        "gap": _gap_is_covered(world, draw(np.array([1, _WORSE, *scales[2:]])).scorer(metric)),
        "clear": found.status == "clear",
        "adopt": found.action == "adopt",
        "met": bool(against_target.qualified),
        "met_unstated": bool(against_target.qualified) and not any(limits(scorer, study.models, against_target)),
        "kept": "0" in found.contenders,
        "leaders_gaps": float(np.mean(leaders_gaps)),
        "stated": any(limits(scorer, study.models, found)),
    }


def _gap_is_covered(world: World, scorer: Scorer) -> bool:
    winner = int(scorer.losses[1] < scorer.losses[0])
    low, high = scorer.gaps(np.array([winner]), np.array([1 - winner])).bounds(CONFIDENCE)
    return _covers(low[0], high[0], _gain(world, 1.0, _WORSE) * (-1) ** winner)


def persistent_tie(world: World, rng: np.random.Generator) -> Outcome:
    state = rng.bit_generator.state
    study = world.draw(rng)(world.scales())
    before = _verdict(study, BlocksAlone.like(study.scorer(METRICS[world.metric])))
    rng.bit_generator.state = state  # the same sample again
    return tie(world, rng) | {"clear_before": before.status == "clear"}


def margin(cell: tuple[World, float], rng: np.random.Generator) -> Outcome:
    world, ratio = cell
    study = world.draw(rng)(np.array([ratio, 1.0]))
    scorer, gain = study.scorer(METRICS[world.metric]), _gain(world, 1.0, ratio)
    in_percent, in_units = (
        _verdict(study, OneDataset(scorer), baseline="0", margin=amount)
        for amount in (f"{100 * gain / world.truth(ratio)}%", gain)
    )
    return {
        "adopt_units": in_units.action == "adopt",
        "adopt_percent": in_percent.action == "adopt",
        "adopt_unstated": in_percent.action == "adopt" and not any(limits(scorer, study.models, in_percent)),
    }


def hopeless(trend: Trend, rng: np.random.Generator) -> Outcome:
    """The first flat forecast is the baseline."""
    study, outcome = trend.draw(rng), {}
    scorer = study.scorer(METRICS[trend.metric])
    for when, evidence in (("before", BlocksAlone.like(scorer)), ("after", OneDataset(scorer))):
        found = _verdict(study, evidence, baseline="1", margin="10%")
        outcome[f"found_{when}"] = found.status == "clear" and found.leader == "0"
        outcome[f"adopted_{when}"] = "0" in found.qualified
    return outcome
