"""The whole analysis of one dataset: a core that needs only losses, then the diagnostics for its kind of forecast."""

from collections.abc import Callable, Collection, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace

import numpy as np

from evalreport.analysis.decision.evidence import OneDataset
from evalreport.analysis.decision.limits import limits
from evalreport.analysis.decision.verdict import verdict
from evalreport.analysis.diagnostics.costs import cost_of_errors, penalty_curves
from evalreport.analysis.diagnostics.misses import where_they_miss
from evalreport.analysis.diagnostics.oddities import oddities
from evalreport.analysis.diagnostics.outcomes import outcome_summary, usual_span
from evalreport.analysis.diagnostics.points import with_point_errors
from evalreport.analysis.diagnostics.profiles import Profile, profiles
from evalreport.analysis.findings import Finding
from evalreport.analysis.inference.scorer import Scorer
from evalreport.analysis.ranking import best_first, leaders, ranks
from evalreport.analysis.scores import MetricScores, score_all
from evalreport.analysis.sensitivity.flips import fewest_to_flip, first_removed
from evalreport.analysis.sensitivity.segments import by_segment
from evalreport.analysis.sensitivity.timeline import over_time
from evalreport.analysis.study import Study
from evalreport.metrics.catalogue import COST, METRICS, P95_AE
from evalreport.plan.model import Axis, Decision
from evalreport.results.dataset import Independence
from evalreport.results.diagnostics import Actuals, CostOfErrors, Misses, Penalty
from evalreport.results.sensitivity import Flip, Segment, Sensitivity, Timeline
from evalreport.results.verdict import Verdict
from evalreport.sample import Ints

_FEATURED = 5


@dataclass(frozen=True)
class Subject:
    """What is analysed, and what may be said of it."""

    study: Study
    primary: Scorer
    decision: Decision
    describe: Callable[[int], str] | None  # names a case by its place, where cases may be named
    flat_by_design: Collection[str] = ()  # the models that are meant to predict one value

    @property
    def order(self) -> Ints:
        return best_first(self.primary.losses, self.study.models)


@dataclass(frozen=True)
class Analysis:
    scored: Mapping[str, MetricScores]  # by metric
    verdict: Verdict
    sensitivity: Sensitivity
    segments: dict[str, dict[str, Segment]]
    timeline: Timeline | None
    costs: CostOfErrors | None
    independence: Independence
    limits: list[Finding]
    actuals: Actuals
    oddities: Sequence[Finding] = ()
    penalty: Penalty | None = None
    misses: Misses | None = None


def analyse(subject: Subject) -> Analysis:
    errors = profiles(subject.study, int(subject.order[0]))
    quantiles = {key: [profile.quantiles[key] for profile in errors] for key in errors[0].quantiles}
    core = _core(subject, score_all(subject.study, subject.primary, quantiles))
    return _with_point_diagnostics(core, subject, errors)


def _core(subject: Subject, scored: Mapping[str, MetricScores]) -> Analysis:
    study, primary, decision, order = subject.study, subject.primary, subject.decision, subject.order
    with ThreadPoolExecutor(1) as beside:
        actuals = beside.submit(outcome_summary, study)
        timeline = beside.submit(over_time, study, primary, int(order[0]))
        costs = _costs(subject)
        found = verdict(OneDataset(primary), study.models, decision)
    return Analysis(
        scored=scored,
        verdict=found,
        sensitivity=_sensitivity(subject, scored),
        segments=by_segment(study, primary, order),
        timeline=timeline.result(),
        costs=costs,
        independence=_independence(study),
        limits=list(limits(primary, study.models, found)),
        actuals=actuals.result(),
    )


def _with_point_diagnostics(core: Analysis, subject: Subject, errors: Sequence[Profile]) -> Analysis:
    study, metric, leader = subject.study, subject.primary.metric, int(subject.order[0])
    found = list(oddities(study, core.scored, subject.flat_by_design))
    if metric.rewards == "median" and core.actuals.zeros > study.design.cases / 2:
        found.append(Finding("mostly_zeros", number=core.actuals.zeros))
    reach = 1.25 * errors[leader].quantiles[P95_AE.key].value or max(one.power_mean.largest for one in errors)
    return replace(
        core,
        sensitivity=with_point_errors(core.sensitivity, study, core.scored, errors, leader),
        oddities=found,
        penalty=penalty_curves(study, metric, core.actuals.median, reach),
        misses=where_they_miss(study, _featured(subject), usual_span(core.actuals), subject.describe),
    )


def _costs(subject: Subject) -> CostOfErrors | None:
    study, primary = subject.study, subject.primary
    if not COST.applies(study.settings):
        return None
    return cost_of_errors(study, primary if primary.metric is COST else study.scorer(COST), subject.decision.baseline)


def _sensitivity(subject: Subject, scored: Mapping[str, MetricScores]) -> Sensitivity:
    study, primary, describe = subject.study, subject.primary, subject.describe
    leader, rivals = int(subject.order[0]), subject.order[1:]
    # A metric that is undefined for some model ranks none, since that one might be the best.
    ranked = {key: one.losses for key, one in scored.items() if METRICS[key].ranks and np.isfinite(one.losses).all()}
    removal = None if primary.metric.quantile else fewest_to_flip(primary.table, leader, rivals, study.design.cases)
    flip = None
    if removal:
        first = [describe(place) for place in first_removed(primary.table, leader, removal)] if describe else []
        flip = Flip(rival=study.models[removal.rival], first_cases=first)
    return Sensitivity(
        leaders={key: study.names(leaders(losses)) for key, losses in ranked.items()},
        ranks={key: dict(zip(study.models, ranks(losses).tolist(), strict=True)) for key, losses in ranked.items()},
        cases_to_flip=removal.cases if removal else None,
        flip=flip,
    )


def _featured(subject: Subject) -> Ints:
    """The best few, always with the baseline and the candidate."""
    order, models, decision = subject.order.tolist(), subject.study.models, subject.decision
    featured = {order[0]} | {models.index(name) for name in (decision.baseline, decision.candidate) if name}
    for model in order:
        if len(featured) < _FEATURED:
            featured.add(model)
    return np.array([model for model in order if model in featured])


def _independence(study: Study) -> Independence:
    shape, design = study.shape, study.design
    units: dict[Axis, int | None] = {"time": design.periods, "group": design.groups}
    return Independence(
        dependence=[axis for axis, count in units.items() if count],
        periods=len(shape.period.names) if shape.period else None,
        horizon=shape.horizon if shape.period else None,
        groups=len(shape.group.names) if shape.group else None,
        effective_groups=design.effective_groups,
        effective_cases=design.effective_cases,
        weighted=design.weighted,
    )
