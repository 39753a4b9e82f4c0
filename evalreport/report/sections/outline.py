"""Which sections the report has, and in what order. A section with nothing to say is None."""

from string import ascii_uppercase

from evalreport.report.layout.blocks import Block, Chapter, Heading, paragraph
from evalreport.report.sections import (
    calibration,
    cases,
    costs,
    evidence,
    full_tables,
    guardrails,
    levels,
    limits,
    methods,
    metric,
    over_time,
    overview,
    ranges,
    ranking,
    segments,
    series,
)
from evalreport.report.view import DatasetView, Report
from evalreport.report.words.front import Front

_FEW_DATASETS = 4  # beyond which each gets a row and a line, and no appendix


def chapters(report: Report, front: Front, audit_heading: str) -> dict[str, Chapter]:
    """By their numbers in the body, and their letters in the appendix."""
    main = report.main
    is_compared = main or len(report.verdict.ranking) > 1
    body = [
        evidence.section(report) if is_compared else None,
        guardrails.section(report) if report.verdict.guardrails else None,
        overview.section(report),
        *(_findings(main) if main else []),
        metric.section(report),
        ranking.section(report),
        costs.section(main.at(None)) if main else None,
        cases.section(report),
        limits.section(report, front.further),
    ]
    others = [dataset for dataset in report.datasets.values() if main is None or dataset.key != main.key]
    appendix = [
        full_tables.section(main) if main else None,
        *(map(_in_brief, others) if len(report.datasets) <= _FEW_DATASETS else []),
        Chapter("Audit trail", audit_heading, template="sections/audit.html.j2"),
        methods.section(report),
    ]
    numbered = {str(number): chapter for number, chapter in enumerate(filter(None, body), 1)}
    return numbered | dict(zip(ascii_uppercase, filter(None, appendix), strict=False))


def _findings(dataset: DatasetView) -> list[Chapter | None]:
    as_given = dataset.at(None)
    return [
        over_time.section(dataset),
        ranges.section(as_given),
        levels.section(dataset),
        series.section(dataset),
        segments.section(as_given),
        calibration.section(as_given),
    ]


def _in_brief(dataset: DatasetView) -> Chapter:
    report = dataset.report
    blocks: list[Block] = [
        *paragraph(evidence.tests_left_out(dataset)),
        evidence.table(report, dataset.verdict, dataset),
    ]
    for chapter in filter(None, (levels.section(dataset), segments.section(dataset), costs.section(dataset))):
        blocks += [Heading(chapter.heading), *chapter.blocks]
    if report.main:
        blocks += cases.account(dataset)
    return Chapter(f"The dataset {dataset.name}", evidence.finding(report, dataset.verdict, dataset), blocks)
