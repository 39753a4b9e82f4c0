"""The whole analysis of one dataset: a core that needs only losses, then the diagnostics for its kinds of forecast."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from evalreport.analysis.decision.evidence import OneDataset
from evalreport.analysis.decision.guarded import choice_under, guarded_verdict
from evalreport.analysis.decision.limits import limits
from evalreport.analysis.diagnostics.calibration import calibration
from evalreport.analysis.diagnostics.costs import cost_of_errors, penalty_curves
from evalreport.analysis.diagnostics.misses import where_they_miss
from evalreport.analysis.diagnostics.oddities import oddities
from evalreport.analysis.diagnostics.outcomes import outcome_summary, usual_span
from evalreport.analysis.diagnostics.points import with_point_errors
from evalreport.analysis.diagnostics.profiles import Profile, profiles
from evalreport.analysis.diagnostics.ranges import ranges
from evalreport.analysis.diagnostics.traces import traces
from evalreport.analysis.findings import Finding
from evalreport.analysis.inference.scorer import Scorer
from evalreport.analysis.ranking import best_first, leaders, ranks
from evalreport.analysis.scores import ErrorQuantiles, MetricScores, score_all
from evalreport.analysis.sensitivity.flips import fewest_to_flip, first_removed
from evalreport.analysis.sensitivity.segments import by_segment
from evalreport.analysis.sensitivity.series import series_record
from evalreport.analysis.sensitivity.timeline import over_time
from evalreport.analysis.sensitivity.value_added import value_added
from evalreport.analysis.study import Study
from evalreport.metrics.catalogue import METRICS
from evalreport.metrics.of_points import COST, P95_AE
from evalreport.plan.model import Axis, Decision, Model
from evalreport.results.dataset import Independence
from evalreport.results.diagnostics import Actuals, CostOfErrors, Misses, Penalty
from evalreport.results.forecasts import Calibration, Ranges, SeriesRecord, Trace, ValueAdded
from evalreport.results.guardrails import GuardedVerdict, GuardrailResult
from evalreport.results.sensitivity import Choice, Flip, Segment, Sensitivity, Timeline
from evalreport.sample import Ints
from evalreport.support.parallel import one_more_thread

_FEATURED = 5


@dataclass(frozen=True)
class Subject:
    """What is analysed, and what may be said of it."""

    study: Study
    primary: Scorer
    decision: Decision
    models: Mapping[str, Model]
    name_cases: bool
    decides: bool  # these are the cases, or the sums, that the dataset's decision rests on
    describe: Callable[[int], str] | None  # names a case by its place, where that is possible and allowed
    guardrails: Sequence[GuardrailResult] = ()

    @property
    def order(self) -> Ints:
        return best_first(self.primary.losses, self.study.models)


@dataclass(frozen=True)
class Core:
    """What a dataset and each of its levels get alike."""

    scored: Mapping[str, MetricScores]  # by metric
    verdict: GuardedVerdict
    sensitivity: Sensitivity
    timeline: Timeline | None
    series: SeriesRecord | None
    independence: Independence
    limits: list[Finding]
    actuals: Actuals
    traces: list[Trace]


@dataclass(frozen=True)
class Analysis:
    core: Core
    segments: dict[str, dict[str, Segment]]
    costs: CostOfErrors | None
    value_added: ValueAdded | None
    ranges: Ranges | None = None
    oddities: Sequence[Finding] = ()
    penalty: Penalty | None = None
    misses: Misses | None = None
    calibration: Calibration | None = None


def analyse(subject: Subject) -> Analysis:
    study = held = subject.study
    metric = subject.primary.metric
    if metric.is_slow or study.shape.levels:  # each segment would otherwise copy its quantiles
        held = study.holding(metric)
        subject = replace(subject, primary=held.scorer(metric))
    primary = subject.primary
    with one_more_thread(study.design.cases * len(study.models)) as beside:
        segments = beside.submit(by_segment, held, primary, subject.order)
        of_levels = beside.submit(ranges, study) if study.shape.levels else None
        errors = profiles(study, int(subject.order[0])) if study.has_points else None
        core = _with_flip(_core(subject, [profile.quantiles for profile in errors] if errors else None), subject)
        costs = beside.submit(_costs, subject, core)
        added = value_added(study, primary, core.verdict, subject.decision, subject.models)
        analysis = Analysis(core, segments.result(), None, added, of_levels.result() if of_levels else None)
        if errors:
            analysis = _with_point_diagnostics(analysis, subject, errors)
    return replace(analysis, costs=costs.result())


def analyse_level(subject: Subject, alike: Core | None) -> Core:
    """`alike` is the analysis of the same cases, for a level that adds nothing up."""
    if alike is None:
        return _core(subject, None)
    found = guarded_verdict(OneDataset(subject.primary), subject.study.models, subject.decision, subject.guardrails)
    by_metric = Sensitivity(
        leaders=alike.sensitivity.leaders, ranks=alike.sensitivity.ranks, cases_to_flip=None, flip=None
    )
    return replace(
        alike, verdict=found, sensitivity=by_metric, limits=list(limits(subject.primary, subject.study.models, found))
    )


def _core(subject: Subject, quantiles: Sequence[ErrorQuantiles] | None) -> Core:
    study, primary, decision = subject.study, subject.primary, subject.decision

    def choose(scorer: Scorer) -> Choice:
        # A percentage of a share that is inside is no percentage of an error.
        rule = decision.carried_over(primary.metric.higher_is_better == scorer.metric.higher_is_better)
        return choice_under(OneDataset(scorer), study.models, rule, subject.guardrails)

    scored = score_all(study, primary, quantiles, choose if subject.decides and len(study.models) > 1 else None)
    with one_more_thread(study.design.cases * len(study.models)) as beside:
        actuals = beside.submit(outcome_summary, study)
        drawn = beside.submit(traces, study, _featured(subject), subject.name_cases)
        timeline = over_time(study, primary, int(subject.order[0]))
        found = guarded_verdict(OneDataset(primary), study.models, decision, subject.guardrails)
    # A metric that is undefined for some model ranks none, since that one might be the best.
    ranked = {key: one.losses for key, one in scored.items() if METRICS[key].ranks and np.isfinite(one.losses).all()}
    by_metric = Sensitivity(
        leaders={key: study.names(leaders(losses)) for key, losses in ranked.items()},
        ranks={key: dict(zip(study.models, ranks(losses).tolist(), strict=True)) for key, losses in ranked.items()},
        choices={key: one.choice for key, one in scored.items() if one.choice},
        cases_to_flip=None,
        flip=None,
    )
    return Core(
        scored=scored,
        verdict=found,
        sensitivity=by_metric,
        timeline=timeline,
        series=series_record(study, primary, found, decision, subject.name_cases),
        independence=_independence(study),
        limits=list(limits(primary, study.models, found)),
        actuals=actuals.result(),
        traces=drawn.result(),
    )


def _with_flip(core: Core, subject: Subject) -> Core:
    study, primary, describe = subject.study, subject.primary, subject.describe
    leader, rivals = int(subject.order[0]), subject.order[1:]
    removal = fewest_to_flip(primary.table, leader, rivals, study.design.cases) if primary.metric.is_additive else None
    if removal is None:
        return core
    first = [describe(place) for place in first_removed(primary.table, leader, removal)] if describe else []
    flip = Flip(rival=study.models[removal.rival], first_cases=first)
    return replace(core, sensitivity=core.sensitivity.model_copy(update={"cases_to_flip": removal.cases, "flip": flip}))


def _with_point_diagnostics(analysis: Analysis, subject: Subject, errors: Sequence[Profile]) -> Analysis:
    study, metric, core = subject.study, subject.primary.metric, analysis.core
    leader, featured = int(subject.order[0]), _featured(subject)
    flat_by_design = [name for name, model in subject.models.items() if model.naive in ("mean", "median", "zero")]
    found = list(oddities(study, core.scored, flat_by_design))
    if metric.rewards == "median" and core.actuals.zeros > study.design.cases / 2:
        found.append(Finding("mostly_zeros", number=core.actuals.zeros))
    reach = 1.25 * errors[leader].quantiles[P95_AE.key].value or max(one.power_mean.largest for one in errors)
    return replace(
        analysis,
        core=replace(core, sensitivity=with_point_errors(core.sensitivity, study, core.scored, errors, leader)),
        oddities=found,
        penalty=penalty_curves(study, metric, core.actuals.median, reach),
        misses=where_they_miss(study, featured, usual_span(core.actuals), subject.describe),
        calibration=calibration(study, metric, featured),
    )


def _costs(subject: Subject, core: Core) -> CostOfErrors | None:
    study, primary = subject.study, subject.primary
    if COST.key not in core.sensitivity.leaders:
        return None
    cost = primary if primary.metric is COST else study.scorer(COST)
    return cost_of_errors(study, cost, core.scored[COST.key].scores, subject.decision.baseline)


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
