"""The whole analysis of one dataset, in the shape that results.json gives it."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from evalreport.analysis import costs, misses, sensitivity
from evalreport.analysis.limits import limits
from evalreport.analysis.plain import Json, bounded
from evalreport.analysis.profiles import Profile, profiles
from evalreport.analysis.ranking import best_first
from evalreport.analysis.scorer import Scorer
from evalreport.analysis.segments import by_segment
from evalreport.analysis.study import Study
from evalreport.analysis.timeline import over_time
from evalreport.analysis.verdict import OneDataset, verdict
from evalreport.metrics import losses
from evalreport.metrics.catalogue import METRICS
from evalreport.metrics.record import Metric, Undefined
from evalreport.plan.model import Decision
from evalreport.sample import Floats, Ints
from evalreport.support import parallel

_FEATURED = 5
OVERFLOW = "its value is too large to compute"


class _Scored(NamedTuple):
    entries: list[Json]  # one for each model
    losses: Floats
    scorer: Scorer | None


def analyse(study: Study, primary: Scorer, decision: Decision, describe: Callable[[int], str]) -> Json:
    order = best_first(primary.losses)
    leader, design = int(order[0]), study.design
    shapes = profiles(study.columns(losses.absolute), leader, design.effective_cases, study.confidence)
    scored = _score_all(study, primary, shapes)
    mean_losses = {key: result.losses for key, result in scored.items() if METRICS[key].ranks}
    cost = scored["cost"].scorer if "cost" in scored else None
    featured = _featured(study, order, decision)
    reach = shapes[leader].quantiles[0.95].value * 1.25 or max(shape.power_mean.largest for shape in shapes)

    parts: dict[str, Callable[[], Json | None]] = {
        "actuals": lambda: misses.outcome_summary(study),
        "verdict": lambda: verdict(OneDataset(primary), study.models, decision),
        "direction": lambda: sensitivity.by_direction(study),
        "disagreement": lambda: sensitivity.mae_against_rmse(study, mean_losses),
        "timeline": lambda: over_time(study, primary, leader),
        "costs": lambda: costs.cost_of_errors(study, cost, decision.baseline) if cost else None,
    }
    done = dict(zip(parts, parallel.each(lambda part: part(), parts.values(), len(study.sample)), strict=True))
    outcome = done["actuals"] or {}
    return {
        "scores": {
            name: {key: result.entries[model] for key, result in scored.items()}
            for model, name in enumerate(study.models)
        },
        "verdict": done["verdict"],
        "sensitivity": {
            **sensitivity.by_metric(study, mean_losses),
            **(done["direction"] or {}),
            **sensitivity.by_size(study, shapes, leader),
            **sensitivity.by_cases(study, primary, order, describe),
            "mae_against_rmse": done["disagreement"],
        },
        "segments": by_segment(study, primary, order),
        "timeline": done["timeline"],
        "costs": done["costs"],
        "design": _design(study),
        "limits": limits(primary, study.models, done["verdict"] or {}),
        "actuals": outcome,
        "penalty": costs.penalty_curves(study, primary.metric, outcome["median"], reach),
        "misses": misses.where_they_miss(study, featured, outcome, describe),
    }


def _score_all(study: Study, primary: Scorer, shapes: Sequence[Profile]) -> dict[str, _Scored]:
    metrics, arranged = [metric for metric in METRICS.values() if metric.applies(study.settings)], study.in_unit_order()

    def score(metric: Metric) -> _Scored:
        return _score(arranged, metric, study.undefined(metric), primary, shapes)

    results = parallel.each(score, metrics, study.sample.predictions.size)
    return {metric.key: result for metric, result in zip(metrics, results, strict=True)}


def _score(
    study: Study, metric: Metric, undefined: Sequence[Undefined | None], primary: Scorer, shapes: Sequence[Profile]
) -> _Scored:
    values = lows = highs = mean_losses = np.full(len(undefined), np.nan)
    scorer = None
    if metric.quantile == 1:
        values = np.array([shape.quantiles[1].value for shape in shapes])
    elif not all(undefined):
        quantiles = [shape.quantiles[metric.quantile] for shape in shapes] if metric.quantile else None
        scorer = primary if metric is primary.metric else study.scorer(metric, quantiles)
        values, (lows, highs) = scorer.values, scorer.own_bounds(study.confidence)
        mean_losses = np.where([fault is None for fault in undefined] & np.isfinite(values), scorer.losses, np.nan)
    entries = bounded(values, lows, highs)
    for model, fault in enumerate(undefined):
        if fault or entries[model]["value"] is None:
            reason, cases = fault or (OVERFLOW, None)
            entries[model] = {"value": None, "reason": reason, "cases": cases}
    # Only the cost is needed again, and a scorer may hold sums for millions of groups.
    return _Scored(entries, mean_losses, scorer if metric.key == "cost" else None)


def _featured(study: Study, order: Ints, decision: Decision) -> Ints:
    """The best few, always with the baseline and the candidate."""
    named = np.array([study.models[model] in (decision.baseline, decision.candidate) for model in order])
    named[0] = True
    return order[named | ((~named).cumsum() <= _FEATURED - named.sum())]


def _design(study: Study) -> Json:
    sample, design = study.sample, study.design
    return {
        "dependence": [axis for axis, used in (("time", design.periods), ("group", design.groups)) if used],
        "periods": len(sample.period.names) if sample.period else None,
        "horizon": sample.horizon if sample.period else None,
        "groups": len(sample.group.names) if sample.group else None,
        "effective_groups": design.effective_groups,
        "effective_cases": design.effective_cases,
        "weighted": sample.weight is not None,
    }
