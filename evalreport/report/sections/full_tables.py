"""The appendix's tables: every metric for every model, the segments, and the largest misses."""

import math
from collections.abc import Iterator
from dataclasses import replace

from evalreport.metrics.of_points import MAX_ERROR
from evalreport.metrics.record import Metric
from evalreport.report.layout.blocks import Block, Cell, Chapter, Header, NumberHeader, TableBlock, paragraph
from evalreport.report.layout.widths import fits_unwrapped
from evalreport.report.sections import segments
from evalreport.report.sections.metric import settings_note
from evalreport.report.sections.parts import (
    foremost,
    left_out,
    model_cell,
    model_headers,
    score_cell,
    where,
)
from evalreport.report.view import DatasetView
from evalreport.report.words.digits import Digits
from evalreport.support.phrases import agree, count, listing, marked, sentences, shorten

_MOST_MODELS = 30
_LEAST_COLUMNS, _MOST_COLUMNS = 4, 7  # of metrics in one table


def section(dataset: DatasetView) -> Chapter:
    as_given = dataset.at(None)
    blocks = [*every_metric(dataset), *_by_segment(as_given), *_largest_misses(as_given)]
    heading = "Every score" if dataset.verdict.shortfalls else "Every score, with its interval"
    return Chapter("Full tables", heading, blocks)


def every_metric(dataset: DatasetView) -> list[Block]:
    report, models = dataset.report, foremost(dataset.report, dataset.verdict, _MOST_MODELS)
    ranges = dataset.result.ranges
    # A hub's eleven ranges would fill a page, and the chart has them all.
    skipped = set(ranges.intervals) - {50, 80, 95} if ranges and len(ranges.intervals) > 4 else set()
    metrics = [
        metric
        for metric in dataset.metrics.values()
        if metric.interval not in skipped and any(dataset.entry(model, metric).value is not None for model in models)
    ]
    first, *later = _tables(dataset, models, metrics)
    blocks = [replace(first, caption=f"Every metric{where(dataset)}"), *later]
    note = sentences(
        "↓ lower is better; ↑ higher is better; ± nearer 0 is better, and above 0 is too high.",
        "Where a metric ranks the models, the best is in bold." if len(models) > 1 else "",
        "" if dataset.verdict.shortfalls else f"Small figures are {report.confidence} intervals.",
        *(settings_note(dataset, metric) for metric in metrics),
        *_undefined(dataset),
        left_out(models, dataset.verdict),
        "metrics.csv has the other ranges." if skipped else "",
    )
    return [*blocks[:-1], replace(blocks[-1], note=note)]


def _tables(dataset: DatasetView, models: list[str], metrics: list[Metric]) -> Iterator[TableBlock]:
    """Each takes an even share of the metrics that are left, as many as fit."""
    while metrics:
        for most in range(_MOST_COLUMNS, _LEAST_COLUMNS - 1, -1):
            taken = math.ceil(len(metrics) / math.ceil(len(metrics) / most))
            if fits_unwrapped(table := _table(dataset, models, metrics[:taken])):
                break
        yield table
        metrics = metrics[taken:]


def _table(dataset: DatasetView, models: list[str], metrics: list[Metric]) -> TableBlock:
    report = dataset.report
    headers = [Header("Model"), *(NumberHeader(metric.label, _direction(dataset, metric)) for metric in metrics)]
    rows = [[model_cell(report, model), *(_score(dataset, model, metric) for metric in metrics)] for model in models]
    return TableBlock("Every metric, continued", headers, rows)


def _direction(dataset: DatasetView, metric: Metric) -> str:
    if metric.interval:
        return dataset.unit(metric)
    better = "↑" if metric.higher_is_better else "↓"
    return sentences(dataset.unit(metric), "±" if metric.is_signed else better)


def _score(dataset: DatasetView, model: str, metric: Metric) -> Cell:
    leads = len(dataset.ranking) > 1 and model in dataset.leaders.get(metric.key, ())
    return score_cell(dataset, model, metric, leads)


def _undefined(dataset: DatasetView) -> list[str]:
    by_reason: dict[str, list[str]] = {}
    for metric in dataset.metrics.values():
        reasons = {model: why for model in dataset.ranking if (why := dataset.entry(model, metric).reason)}
        if reasons:
            model, first = next(iter(reasons.items()))
            others = sum(why != first for why in reasons.values())
            more = f", and likewise for {count(others, 'other model')}" if others else ""
            why = dataset.report.quoted(first, model) + more
            by_reason.setdefault(why, []).append(metric.label)
    return [
        f"{listing(labels, 6)} {agree(labels, 'is', 'are')} undefined because {why}."
        for why, labels in by_reason.items()
    ]


def _by_segment(dataset: DatasetView) -> list[Block]:
    """Only where the body leaves some models out."""
    rows, models = segments.listed(dataset), foremost(dataset.report, dataset.verdict, 6)
    if len(models) <= 2 or not rows:
        return []
    digits, table = dataset.digits(), []
    header, names = segments.first_column(rows)
    for name, row in zip(names, rows, strict=True):
        scores = {model: row.segment.scores[model].value for model in models}
        cells = [
            Cell(digits.showing_sign(score)(score), strong=model in row.segment.leaders)
            for model, score in scores.items()
        ]
        table.append([name, *cells])
    headers = [header, *model_headers(dataset.report, models)]
    caption = f"{dataset.label()} of each model {segments.in_each(rows)}{where(dataset)}"
    return [TableBlock(caption, headers, table, left_out(models, dataset.verdict))]


def _largest_misses(dataset: DatasetView) -> list[Block]:
    report, misses = dataset.report, dataset.result.misses
    if misses is None or not dataset.value(dataset.leader, MAX_ERROR):
        return []
    if not misses.largest:
        return paragraph("No single case is shown; “name_cases: true” in the config lists the largest misses.")
    values = [[case.actual, *(case.predictions[model] for model in misses.models)] for case in misses.largest]
    digits = dataset.outcome_digits if max(abs(v) for row in values for v in row) < 1e13 else Digits(3, True)
    rows = [
        [Cell(marked(shorten(case.case, 60))), *(Cell(digits(value)) for value in row)]
        for case, row in zip(misses.largest, values, strict=True)
    ]
    headers = [Header("Case"), NumberHeader("Outcome"), *model_headers(report, misses.models)]
    caption = f"{dataset.titled('Predictions')} on the cases that {report.name(dataset.leader)} missed most"
    return [TableBlock(caption, headers, rows)]
