"""From a plan and its aligned cases to the results: everything in results.json but the audit's keys."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from evalreport.analysis.dataset import Core, analyse, analyse_level
from evalreport.analysis.decision.across import AllDatasets
from evalreport.analysis.decision.evidence import OneDataset
from evalreport.analysis.decision.guarded import guarded_verdict
from evalreport.cases.model import Cases
from evalreport.comparison import records
from evalreport.comparison.subjects import DatasetSubjects, guardrail_results, subjects_of
from evalreport.plan.metric_choice import objection, suggestion_for
from evalreport.plan.model import Plan
from evalreport.results.dataset import DatasetResult
from evalreport.results.evaluation import METHOD, Comparison, Declared, DeclaredModel, MetricChoice, Notice
from evalreport.results.guardrails import GuardedVerdict
from evalreport.support import parallel


def compare(plan: Plan, cases: Sequence[Cases], progress: Callable[[str], None] = lambda step: None) -> Comparison:
    subjects = subjects_of(plan, cases)
    cores, datasets, notices = {}, {}, list[Notice]()
    for one in cases:
        progress(f"Scoring {one.dataset}")
        cores[one.dataset], datasets[one.dataset] = _analyse_dataset(plan, one, subjects[one.dataset], notices)

    deciding = _deciding(plan, subjects)
    first, across = cores[deciding[0]], None
    decision = first.verdict
    if len(deciding) > 1:
        decision = _decision(plan, subjects)
        errors = [{key: core.scored[key].errors for key in core.sensitivity.leaders} for core in cores.values()]
        across = _all_datasets(plan, subjects).overview(list(plan.models), errors)
    median_outcome = min(abs(cores[name].actuals.median) for name in deciding)
    return Comparison(
        method=METHOD,
        title=plan.title,
        primary_metric=plan.metric.key,
        decision=decision,
        deciding=deciding,
        is_final=tuple(deciding) == plan.deciding,
        across=across,
        metric_choice=_metric_choice(plan, (across or first.sensitivity).leaders, median_outcome),
        notices=notices,
        declared=Declared(decision=plan.decision, costs=plan.costs, metrics=plan.metrics),
        models={name: DeclaredModel.model_validate(model, from_attributes=True) for name, model in plan.models.items()},
        datasets=datasets,
    )


def decide(plan: Plan, cases: Sequence[Cases]) -> GuardedVerdict:
    """The decision alone."""
    subjects = subjects_of(plan, cases)
    return _decision(plan, {name: subjects[name] for name in _deciding(plan, subjects)})


def require_defined(plan: Plan, cases: Sequence[Cases]) -> None:
    """Refuses all that `compare` would."""
    subjects_of(plan, cases)


def _analyse_dataset(
    plan: Plan, cases: Cases, subjects: DatasetSubjects, notices: list[Notice]
) -> tuple[Core, DatasetResult]:
    """Gives the analysis at the level that decides too, and adds to `notices`."""
    guardrails = guardrail_results(plan, {cases.dataset: subjects})
    guarded = {plan.decision.level: replace(subjects.at(plan.decision.level), guardrails=guardrails)}
    analysis = analyse(guarded.get(None, subjects.as_given))
    notices += records.notices(plan, cases, analysis)

    def at_level(name: str) -> Core:
        is_alike = name != plan.decision.level and subjects.adds_nothing(name, cases)
        return analyse_level(guarded.get(name, subjects.levels[name]), analysis.core if is_alike else None)

    names = list(subjects.levels)
    cores = dict(zip(names, parallel.each(at_level, names, cases.size), strict=True))
    levels = {name: records.level_result(plan, cases, name, subjects.levels[name], cores[name]) for name in cores}
    deciding = cores[plan.decision.level] if plan.decision.level else analysis.core
    return deciding, records.dataset_result(plan, cases, subjects.as_given, analysis, levels)


def _deciding(plan: Plan, subjects: Mapping[str, DatasetSubjects]) -> list[str]:
    """A run on one dataset alone gives that dataset's verdict."""
    return [name for name in plan.deciding if name in subjects] or list(subjects)


def _all_datasets(plan: Plan, subjects: Mapping[str, DatasetSubjects]) -> AllDatasets:
    primaries = {name: one.at(plan.decision.level).primary for name, one in subjects.items()}
    return AllDatasets(primaries, plan.decision.across)


def _decision(plan: Plan, deciding: Mapping[str, DatasetSubjects]) -> GuardedVerdict:
    first, *others = deciding.values()
    evidence = _all_datasets(plan, deciding) if others else OneDataset(first.at(plan.decision.level).primary)
    return guarded_verdict(evidence, list(plan.models), plan.decision, guardrail_results(plan, deciding))


def _metric_choice(plan: Plan, leaders: Mapping[str, list[str]], median_outcome: float) -> MetricChoice:
    suggestion = suggestion_for(plan, median_outcome)
    if suggestion is None:
        return MetricChoice()
    return MetricChoice(
        suggested=list(suggestion.metrics),
        consistent=plan.metric.key in suggestion.metrics,
        because=suggestion.because,
        objection=objection(plan, median_outcome),
        would_lead=leaders.get(suggestion.metrics[0]),
    )
