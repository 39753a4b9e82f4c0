"""Joins a dataset's analysis with the account of its cases, and gives the findings their sentences."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict

from evalreport.analysis.dataset import Analysis, Core, Subject
from evalreport.analysis.diagnostics.oddities import ExcludedErrors, excluded_difficulty
from evalreport.analysis.sensitivity.segments import may_be_named
from evalreport.cases.model import Cases, Note
from evalreport.plan.model import Plan
from evalreport.report.words.remarks import sentence_for
from evalreport.results.dataset import (
    CalendarUsed,
    CaseCounts,
    DatasetResult,
    DeclaredDataset,
    LevelResult,
    Limit,
    Remark,
    Scoring,
)
from evalreport.results.evaluation import Notice


def notices(plan: Plan, cases: Cases, analysis: Analysis) -> Iterator[Notice]:
    for remark in _remarks(cases.notices):
        yield Notice(**dict(remark), dataset=cases.dataset)
    for finding in analysis.oddities:
        message = sentence_for(finding, plan.metric, cases.size)
        yield Notice(code=finding.code, message=message, model=finding.model, dataset=cases.dataset)


def level_result(plan: Plan, cases: Cases, name: str, subject: Subject, core: Core) -> LevelResult:
    summed = cases.levels[name]
    return LevelResult(
        **dict(_scoring(subject, core)),
        by=list(summed.by),
        over=plan.datasets[cases.dataset].levels[name].over,
        metric=subject.primary.metric.key,
        remarks=_remarks(summed.notes),
    )


def dataset_result(
    plan: Plan, cases: Cases, subject: Subject, analysis: Analysis, levels: Mapping[str, LevelResult]
) -> DatasetResult:
    segments = {
        column: {name: one for name, one in found.items() if plan.name_cases or may_be_named(column, one.cases)}
        for column, found in analysis.segments.items()
    }
    withheld = {column: len(found) - len(segments[column]) for column, found in analysis.segments.items()}
    difficulty = None
    if cases.incomplete and subject.study.has_points:
        errors = cases.parts.merged(lambda part: ExcludedErrors.of(part.incomplete.actual, part.incomplete.predictions))
        difficulty = excluded_difficulty(subject.study, analysis.core.scored, errors)
    return DatasetResult(
        **dict(_scoring(subject, analysis.core)),
        excluded=cases.excluded,
        outcome=plan.outcome_of(cases.dataset),
        declared=DeclaredDataset.model_validate(plan.datasets[cases.dataset].model_dump(mode="json")),
        calendar=CalendarUsed(**asdict(cases.calendar)) if cases.calendar else None,
        season=cases.season,
        coverage={model: CaseCounts(**asdict(coverage)) for model, coverage in cases.coverage.items()},
        exclusions=_remarks(cases.exclusions),
        excluded_difficulty=difficulty,
        adjustments=_remarks(cases.adjustments),
        segments=segments,
        small_segments={column: number for column, number in withheld.items() if number},
        levels=dict(levels),
        costs=analysis.costs,
        value_added=analysis.value_added,
        ranges=analysis.ranges,
        penalty=analysis.penalty,
        misses=analysis.misses,
        calibration=analysis.calibration,
    )


def _remarks(notes: Iterable[Note]) -> list[Remark]:
    return [Remark.model_validate(note, from_attributes=True) for note in notes]


def _scoring(subject: Subject, core: Core) -> Scoring:
    cases, metric = subject.study.design.cases, subject.primary.metric
    return Scoring(
        cases=cases,
        scores={
            name: {key: one.scores[model] for key, one in core.scored.items()}
            for model, name in enumerate(subject.study.models)
        },
        verdict=core.verdict,
        sensitivity=core.sensitivity,
        timeline=core.timeline,
        series=core.series,
        design=core.independence,
        limits=[Limit(code=one.code, message=sentence_for(one, metric, cases)) for one in core.limits],
        actuals=core.actuals if subject.name_cases else core.actuals.model_copy(update={"min": None, "max": None}),
        traces=core.traces,
    )
