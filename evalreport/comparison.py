"""From a plan and its aligned cases to the results: everything in results.json but the audit's keys."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import asdict

import numpy as np

from evalreport.analysis.dataset import Analysis, Subject, analyse
from evalreport.analysis.decision.across import AllDatasets
from evalreport.analysis.decision.evidence import OneDataset
from evalreport.analysis.decision.verdict import verdict
from evalreport.analysis.diagnostics.oddities import excluded_difficulty
from evalreport.analysis.inference.scorer import Scorer
from evalreport.analysis.scores import offenders, undefined_scores
from evalreport.analysis.sensitivity.segments import large_enough
from evalreport.analysis.study import Study
from evalreport.analysis.summaries.parts import Parts
from evalreport.cases.model import Cases
from evalreport.errors import DataError, Problem
from evalreport.metrics.restrictions import OVERFLOW
from evalreport.plan.metric_choice import objection, suggestion_for
from evalreport.plan.model import Plan
from evalreport.report.words.remarks import sentence_for
from evalreport.results.dataset import CalendarUsed, CaseCounts, DatasetResult, DeclaredDataset, Limit, Remark
from evalreport.results.evaluation import METHOD, Comparison, Declared, DeclaredModel, MetricChoice, Notice
from evalreport.results.verdict import Verdict
from evalreport.sample import Sample

Divide = Callable[[Sample], Sequence[Sample]]


def _undivided(sample: Sample) -> list[Sample]:
    return [sample]


def compare(
    plan: Plan,
    cases: Sequence[Cases],
    progress: Callable[[str], None] = lambda step: None,
    divide: Divide = _undivided,
) -> Comparison:
    """`divide` cuts a dataset into the parts that are summarised apart. The results do not depend on it."""
    studies = _studies(plan, cases, divide)
    primaries = _primary_scorers(plan, studies)
    flat = [name for name, model in plan.models.items() if model.naive in ("mean", "median", "zero")]
    analyses, datasets, notices = {}, {}, list[Notice]()
    for one in cases:
        name = one.dataset
        progress(f"Scoring {name}")
        describe = one.describe if plan.name_cases else None
        analyses[name] = analyse(Subject(studies[name], primaries[name], plan.decision, describe, flat))
        datasets[name] = _dataset_result(plan, one, studies[name], analyses[name])
        notices += _notices(plan, one, analyses[name])

    models, deciding = list(plan.models), _deciding(plan, studies)
    first = analyses[deciding[0]]
    decision, across = first.verdict, None
    if len(deciding) > 1:
        evidence = AllDatasets(primaries, plan.decision.across)
        errors = [{key: one.scored[key].errors for key in one.sensitivity.leaders} for one in analyses.values()]
        decision, across = verdict(evidence, models, plan.decision), evidence.overview(models, errors)
    median_outcome = min(abs(analyses[name].actuals.median) for name in deciding)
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


def decide(plan: Plan, cases: Sequence[Cases]) -> Verdict:
    """The decision alone."""
    studies = _studies(plan, cases)
    primaries = _primary_scorers(plan, studies)
    name, *others = _deciding(plan, studies)
    evidence = AllDatasets(primaries, plan.decision.across) if others else OneDataset(primaries[name])
    return verdict(evidence, list(plan.models), plan.decision)


def require_defined(plan: Plan, cases: Sequence[Cases]) -> None:
    """Refuses all that `compare` would."""
    _primary_scorers(plan, _studies(plan, cases))


def _studies(plan: Plan, cases: Sequence[Cases], divide: Divide = _undivided) -> dict[str, Study]:
    return {
        one.dataset: Study.of(
            Parts(divide(one.sample)),
            list(plan.models),
            plan.settings_of(one.dataset),
            plan.datasets[one.dataset].axes,
            plan.decision.confidence,
        )
        for one in cases
    }


def _primary_scorers(plan: Plan, studies: Mapping[str, Study]) -> dict[str, Scorer]:
    metric, scorers, problems = plan.metric, {}, []
    for name, study in studies.items():
        reasons = list(_why_undefined(plan, study))
        if not reasons:
            scorers[name] = study.scorer(metric)
            reasons = [] if np.isfinite(scorers[name].values).all() else [OVERFLOW]
        for reason in reasons:
            message = f"the primary metric, {metric.term}, is undefined: {reason}"
            problems.append(Problem(message, f"dataset {name!r}", metric.words.remedy))
    if problems:
        raise DataError(*problems)
    return scorers


def _why_undefined(plan: Plan, study: Study) -> Iterator[str]:
    if not plan.metric.applies(study.settings):
        yield "the config lacks its setting"
        return
    for undefined in filter(None, undefined_scores(study, plan.metric)):
        yield undefined.reason + _example_group(plan, study)


def _example_group(plan: Plan, study: Study) -> str:
    """The results name no group, but an error on the terminal may."""
    for restriction in plan.metric.restrictions:
        if restriction.of_groups and study.shape.group and (groups := offenders(study, restriction).groups).size:
            return f", as in the group “{study.shape.group.names[int(groups[0])]}”"
    return ""


def _deciding(plan: Plan, studies: Mapping[str, Study]) -> list[str]:
    """A run on one dataset alone gives that dataset's verdict."""
    return [name for name in plan.deciding if name in studies] or list(studies)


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


def _notices(plan: Plan, cases: Cases, analysis: Analysis) -> Iterator[Notice]:
    for note in cases.notices:
        yield Notice(**asdict(note), dataset=cases.dataset)
    for finding in analysis.oddities:
        message = sentence_for(finding, plan.metric, len(cases.sample))
        yield Notice(code=finding.code, message=message, model=finding.model, dataset=cases.dataset)


def _dataset_result(plan: Plan, cases: Cases, study: Study, analysis: Analysis) -> DatasetResult:
    segments, actuals, count = analysis.segments, analysis.actuals, len(cases.sample)
    if not plan.name_cases:
        segments = {column: large_enough(column, found) for column, found in segments.items()}
        actuals = actuals.model_copy(update={"min": None, "max": None})
    withheld = {column: len(found) - len(segments[column]) for column, found in analysis.segments.items()}
    difficulty = None
    if excluded := cases.incomplete:
        difficulty = excluded_difficulty(study, analysis.scored, excluded.actual, excluded.predictions)
    return DatasetResult(
        cases=count,
        excluded=cases.excluded,
        outcome=plan.outcome_of(cases.dataset),
        declared=DeclaredDataset.model_validate(plan.datasets[cases.dataset].model_dump(mode="json")),
        calendar=CalendarUsed(**asdict(cases.calendar)) if cases.calendar else None,
        season=cases.season,
        coverage={model: CaseCounts(**asdict(coverage)) for model, coverage in cases.coverage.items()},
        exclusions=[Remark(**asdict(note)) for note in cases.exclusions],
        excluded_difficulty=difficulty,
        adjustments=[Remark(**asdict(note)) for note in cases.adjustments],
        scores={
            name: {key: one.scores[model] for key, one in analysis.scored.items()}
            for model, name in enumerate(study.models)
        },
        verdict=analysis.verdict,
        sensitivity=analysis.sensitivity,
        segments=segments,
        small_segments={column: number for column, number in withheld.items() if number},
        timeline=analysis.timeline,
        costs=analysis.costs,
        design=analysis.independence,
        limits=[Limit(code=one.code, message=sentence_for(one, plan.metric, count)) for one in analysis.limits],
        actuals=actuals,
        penalty=analysis.penalty,
        misses=analysis.misses,
    )
