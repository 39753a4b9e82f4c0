"""Every metric's score for every model, or why there is none."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TypeAlias

import numpy as np

from evalreport.analysis.inference.intervals import estimates
from evalreport.analysis.inference.quantiles import Quantile, quantile_of
from evalreport.analysis.inference.scorer import Scorer
from evalreport.analysis.study import Study
from evalreport.analysis.summaries.losses import EVERY
from evalreport.analysis.summaries.ordered import Ordered
from evalreport.analysis.summaries.sums import row_counts
from evalreport.metrics.catalogue import METRICS
from evalreport.metrics.of_points import MAE
from evalreport.metrics.record import Metric, Offence, Restriction
from evalreport.metrics.restrictions import OVERFLOW, inapplicable, unreadable
from evalreport.results.base import Score, Undefined
from evalreport.results.sensitivity import Choice
from evalreport.sample import Floats, Ints, Sample
from evalreport.support import parallel
from evalreport.support.chunks import cached_chunks

# One model's, by metric, for those that are a quantile of the absolute error.
ErrorQuantiles: TypeAlias = Mapping[str, Quantile]


@dataclass(frozen=True)
class MetricScores:
    """One entry for each model."""

    scores: list[Score]
    losses: Floats  # these rank the models; NaN where the score is undefined
    errors: Floats  # as `Scorer.errors`
    choice: Choice | None = None


@dataclass(frozen=True)
class Offenders:
    cases: Ints  # how many, for each model
    groups: Ints  # those that hold one

    def __add__(self, other: "Offenders") -> "Offenders":
        return Offenders(self.cases + other.cases, np.union1d(self.groups, other.groups))


def quantiles_of_errors(study: Study, errors: Ordered) -> ErrorQuantiles:
    levels = {key: metric.quantile for key, metric in METRICS.items() if metric.quantile and metric.loss is MAE.loss}
    cases = study.design.effective_cases
    return {key: quantile_of(errors, level, cases, study.confidence) for key, level in levels.items()}


def score_all(
    study: Study, primary: Scorer, known: Sequence[ErrorQuantiles] | None, choose: Callable[[Scorer], Choice] | None
) -> dict[str, MetricScores]:
    """`known` saves sorting the errors again. `choose` is applied to each other family that ranks the models."""
    metrics, absolute = METRICS.applying(study.settings), study.losses(MAE)
    quantiles = known or parallel.each(
        lambda model: quantiles_of_errors(study, absolute.ordered(model)), range(absolute.rows), study.design.cases
    )
    arranged = study.in_unit_order()
    # Without periods or groups to sum by, each interval is another pass over the cases.
    by_case = not (study.design.periods or study.design.groups)

    def score(metric: Metric) -> MetricScores:
        undefined = undefined_scores(study, metric)
        if all(undefined):
            nothing = np.full(len(undefined), np.nan)
            return MetricScores(list(filter(None, undefined)), nothing, nothing)
        if metric.key == primary.metric.key:
            return scores_of(primary, undefined)
        found = [model[metric.key] for model in quantiles] if metric.key in quantiles[0] else None
        scorer = (arranged.holding(metric) if by_case and metric.is_slow else arranged).scorer(metric, found)
        scores = scores_of(scorer, undefined)
        heads_a_family = metric.ranks and metric.key == metric.family != primary.metric.family
        if choose and heads_a_family and np.isfinite(scores.losses).all():
            return replace(scores, choice=choose(scorer))
        return scores

    scored = parallel.each(score, metrics, study.design.cases * len(study.models))
    return {metric.key: result for metric, result in zip(metrics, scored, strict=True)}


def scores_of(scorer: Scorer, undefined: Sequence[Undefined | None]) -> MetricScores:
    scores: list[Score] = []
    for estimate, fault in zip(estimates(scorer.values, *scorer.own_bounds(scorer.confidence)), undefined, strict=True):
        scores.append(fault or (Undefined(reason=OVERFLOW) if estimate.value is None else estimate))
    losses = np.where([score.value is None for score in scores], np.nan, scorer.losses)
    return MetricScores(scores, losses, scorer.errors)


def undefined_scores(study: Study, metric: Metric) -> list[Undefined | None]:
    """For each model, the first of the metric's restrictions that it offends."""
    if not metric.applies(study.settings):
        return [Undefined(reason=inapplicable(metric))] * len(study.models)
    forms = zip(study.models, study.forms, strict=True)
    reasons = [unreadable(metric.reads, name, form.kind, form.has_point) for name, form in forms]
    found = [Undefined(reason=reason, cases=study.design.cases) if reason else None for reason in reasons]
    for restriction in metric.restrictions:
        if all(found):
            break
        offending = offenders(study.tuned_to(metric), restriction)
        least = study.design.cases if restriction.only_if_all else 1
        for model, cases in enumerate(offending.cases.tolist()):
            if cases >= least and found[model] is None:
                offence = Offence(study.models[model], cases, len(offending.groups) or None)
                found[model] = Undefined(reason=restriction.reason(offence), cases=cases)
    return found


def offenders(study: Study, restriction: Restriction) -> Offenders:
    def summarise(part: Sample) -> Offenders:
        cases = np.zeros(len(study.models), np.intp)
        groups = part.group if restriction.of_groups else None
        holds_one = np.zeros(groups.count if groups else 0, bool)
        for chunk in cached_chunks(len(part), len(study.models)):
            flags = np.atleast_2d(restriction.offends(study.batch(part, EVERY, chunk)))
            if flags.any():
                cases += row_counts(flags)
                if groups:
                    holds_one[groups.codes[chunk][flags.any(axis=0)]] = True
        return Offenders(cases, groups.indices[holds_one] if groups else cases[:0])

    return study.parts.merged(summarise)
