"""Which sections the report has, and in what order. Only here is it asked which diagnostics the results hold."""

from dataclasses import replace

from evalreport.metrics.of_points import COST
from evalreport.report.layout.blocks import Block, Chapter, Text
from evalreport.report.sections import (
    appendix,
    breakdown,
    cases,
    costs,
    limits,
    metric,
    misses,
    overview,
    point_errors,
    ranking,
    scores,
)
from evalreport.report.view import DatasetView, Report
from evalreport.support.phrases import sentences

_DETAILED_DATASETS = 12


def chapters(report: Report, audit_heading: str) -> tuple[list[Chapter], list[tuple[int, str]]]:
    """The chapters after page one, and the numbered entries of the contents."""
    detailed = list(dict.fromkeys([*report.deciding, *report.datasets.values()]))[:_DETAILED_DATASETS]
    several, first = len(report.datasets) > 1, report.deciding[0]
    found = [overview.section(report, len(detailed))] if several else []
    found.append(metric.section(report, _metric_on_the_data(first)))
    contents = [(number, chapter.topic) for number, chapter in enumerate(found, 1)]
    for dataset in detailed:
        own = _chapters_of(dataset)
        if several:
            own = [replace(chapter, topic=f"{dataset.name}: {chapter.topic}") for chapter in own]
        entries = [dataset.name] if len(detailed) > 2 else [chapter.topic for chapter in own]
        contents += enumerate(entries, len(found) + 1)
        found += own
    audit = Chapter("Audit trail", audit_heading, template="sections/audit.html.j2")
    diagrams = appendix.murphy_diagrams(first, first.result.misses) if first.result.misses else []
    for closing in (audit, limits.section(report), appendix.section(report, diagrams)):
        found.append(closing)
        contents.append((len(found), closing.topic))
    return found, contents


def _metric_on_the_data(dataset: DatasetView) -> list[Block]:
    worst = metric.worst_misses(dataset, dataset.point.worst) if dataset.point else ""
    blocks: list[Block] = [Text(sentences(metric.typical_outcome(dataset), worst))]
    if dataset.result.penalty:
        blocks.append(metric.penalty_chart(dataset, dataset.result.penalty))
    return blocks


def _chapters_of(dataset: DatasetView) -> list[Chapter]:
    result, has_rivals = dataset.result, len(dataset.ranking) > 1
    by_part = [*breakdown.by_segment(dataset), *breakdown.over_time(dataset)]
    found = [scores.section(dataset)]
    if has_rivals:
        found.append(ranking.section(dataset, _what_would_change(dataset, by_part)))
    if result.costs and COST.key in dataset.leaders:
        found.append(costs.section(dataset, result.costs))
    if result.misses:
        found.append(misses.section(dataset, result.misses))
    if not has_rivals:
        found[-1] = replace(found[-1], blocks=[*found[-1].blocks, *by_part])
    return [*found, cases.section(dataset)]


def _what_would_change(dataset: DatasetView, by_part: list[Block]) -> list[Block]:
    if (point := dataset.point) is None:
        return [ranking.rank_table(dataset), *by_part, *ranking.by_cases(dataset)]
    return [
        *point_errors.mae_against_rmse(dataset, point),
        ranking.rank_table(dataset),
        *point_errors.by_direction(dataset, point),
        *by_part,
        *ranking.by_cases(dataset),
        *point_errors.by_size(dataset, point),
        *point_errors.dominance(dataset, point.dominance),
    ]
