"""Every metric for every model, and how each model did in the declared tests."""

import math
from collections.abc import Mapping

from evalreport.metrics.record import Metric
from evalreport.report.layout.blocks import Block, Cell, Chapter, Header, NumberHeader, TableBlock, Text, bullets
from evalreport.report.sections.metric import setting
from evalreport.report.sections.parts import estimate_cell, model_cell
from evalreport.report.view import DatasetView, Report
from evalreport.report.words.digits import Digits, level
from evalreport.report.words.verdict import VerdictWords
from evalreport.results.base import Estimate
from evalreport.results.verdict import Verdict
from evalreport.support.phrases import agree, listing, sentences

_OUTCOMES = {
    "passed": "passes",
    "falls_short": "falls short",
    "not_shown": "not shown",
    "met": "met",
    "missed": "missed",
}
_MOST_REASONS = 6


def section(dataset: DatasetView) -> Chapter:
    report, verdict, label = dataset.report, dataset.verdict, dataset.report.metric.term
    leader = report.name(dataset.leader)
    if verdict.status == "single_model":
        heading = f"{leader} scores {dataset.score(dataset.leader)} on {label}"
    elif verdict.tied:
        heading = f"{report.names([dataset.leader, *verdict.tied])} tie on {label}"
    else:
        ending = {"clear": ", clearly", "too_close": ", but not clearly", "too_few": " on these cases"}[verdict.status]
        heading = f"{leader} has the best {label}{ending}"
    decision = VerdictWords(report, verdict, dataset)
    blocks: list[Block] = []
    if dataset is not report.main:
        blocks.append(Text(sentences(*decision.explanation(), _tests_left_out(dataset))))
    elif decision.margin and len(dataset.ranking) > 1 and not decision.qualified and not verdict.shortfalls:
        blocks.append(Text(decision.tests(decision.subject)))
    blocks += [verdict_table(report, verdict, dataset), *_every_metric(dataset), *bullets(_undefined(dataset))]
    return Chapter("Scores", heading, blocks)


def _tests_left_out(dataset: DatasetView) -> str:
    made, shown = dataset.result.verdict, dataset.verdict
    left_out = []
    if made.baseline_test and not shown.baseline_test:
        left_out.append("the margin")
    if made.target_test and not shown.target_test:
        left_out.append("the target")
    if not left_out:
        return ""
    verb = agree(left_out, "does", "do")
    return f"This dataset's outcome is not the deciding one's, so {listing(left_out)} {verb} not apply to it."


def verdict_table(report: Report, verdict: Verdict, dataset: DatasetView | None) -> TableBlock:
    digits = dataset.digits() if dataset else Digits.for_values([99.9, *(g.value for g in verdict.gaps.values())])
    unit = dataset.unit(gap=True) if dataset else "%"
    baseline, target, several = verdict.baseline_test, verdict.target_test, len(verdict.ranking) > 1
    columns: list[tuple[Header, list[Cell]]] = []

    def column(header: Header, by_model: dict[str, Cell]) -> None:
        columns.append((header, [by_model.get(model, Cell()) for model in verdict.ranking]))

    def gap_cells(gaps: Mapping[str, Estimate]) -> dict[str, Cell]:
        return {model: estimate_cell(digits.showing_sign(gap.value), gap) for model, gap in gaps.items()}

    column(Header("Model"), {model: model_cell(report, model) for model in verdict.ranking})
    if dataset:
        scores = {model: estimate_cell(digits, dataset.entry(model)) for model in dataset.ranking}
        column(NumberHeader(report.metric.label, dataset.unit()), scores)
    if several:
        column(NumberHeader("Behind the leader", unit), gap_cells(verdict.gaps))
        column(Header("Standing"), {model: Cell(_standing(verdict, model)) for model in verdict.ranking})
    on_trial = [model for model in verdict.ranking if report.candidate in (None, model)]
    if baseline and several:
        tests = {model: test for model, test in baseline.models.items() if model in on_trial}
        gains = tests if dataset else {model: test.percent for model, test in tests.items()}
        column(NumberHeader("Ahead of the baseline", unit), gap_cells(gains))
    if baseline and several and not verdict.shortfalls:
        column(Header("Margin"), {model: Cell(_OUTCOMES[test.outcome]) for model, test in tests.items()})
    if target:
        outcomes = {model: Cell(_OUTCOMES[t.outcome], digits.span(t.low, t.high)) for model, t in target.models.items()}
        column(NumberHeader("Target"), outcomes)

    headers, values = zip(*columns, strict=True)
    caption = f"The verdict on {report.metric.term}" + ("" if dataset else ", across the datasets")
    note = sentences(_levels(report, verdict), dataset.season_note(report.metric) if dataset else "")
    return TableBlock(caption, headers, list(zip(*values, strict=True)), note)


def _standing(verdict: Verdict, model: str) -> str:
    if model in verdict.tied or (model == verdict.leader and verdict.tied):
        return "tied for the lead"
    if model == verdict.leader:
        return "leads"
    if verdict.status == "too_few":
        return "no verdict"
    if model not in verdict.contenders:
        return "beaten"
    return "too close to call" if model in verdict.too_close_to_call else "not ruled out"


def _levels(report: Report, verdict: Verdict) -> str:
    if verdict.shortfalls:
        return "There is too little data for intervals."
    stricter = [
        f"Those for the {name} are {level(test.level)}, since several models are tried at once."
        for name, test in (("baseline", verdict.baseline_test), ("target", verdict.target_test))
        if test and report.is_stricter(test)
    ]
    undecided = "Neither “too close to call” nor “not ruled out” means equal." if verdict.status == "too_close" else ""
    return sentences(f"Small figures are {report.confidence} intervals.", *stricter, undecided)


def _every_metric(dataset: DatasetView) -> list[Block]:
    report = dataset.report
    others = [
        metric
        for metric in dataset.metrics.values()
        if metric != dataset.metric and any(dataset.entry(model, metric).value is not None for model in dataset.ranking)
    ]
    widest = max((len(dataset.figure(dataset.ranking[-1], metric)) for metric in others), default=0)
    tables = math.ceil(len(others) / (5 if widest <= 9 else 4 if widest <= 12 else 3))
    blocks: list[Block] = []
    for table in range(tables):
        part = others[table * len(others) // tables : (table + 1) * len(others) // tables]
        headers = [Header("Model"), *(NumberHeader(metric.label, _direction(dataset, metric)) for metric in part)]
        rows = [
            [model_cell(report, model), *(_score(dataset, model, metric) for metric in part)]
            for model in dataset.ranking
        ]
        caption, notes = "The other metrics, continued", []
        if table == 0:
            caption = "The other metrics"
            notes = [
                "These describe the models and have no part in the verdict. ↓ lower is better, ↑ higher is better.",
                "The best is in bold." if len(rows) > 1 else "",
            ]
        notes += [f"{metric.label} is positive when predictions are too high." for metric in part if metric.is_signed]
        notes += [setting(dataset, metric) for metric in part]
        blocks.append(TableBlock(caption, headers, rows, sentences(*notes)))
    return blocks


def _direction(dataset: DatasetView, metric: Metric) -> str:
    better = "↑" if metric.higher_is_better else "↓"
    return sentences(dataset.unit(metric), "±" if metric.is_signed else better)


def _score(dataset: DatasetView, model: str, metric: Metric) -> Cell:
    leads = len(dataset.ranking) > 1 and model in dataset.leaders.get(metric.key, ())
    return estimate_cell(dataset.digits(metric), dataset.entry(model, metric), leads)


def _undefined(dataset: DatasetView) -> list[str]:
    found = []
    for metric in dataset.metrics.values():
        if reasons := dataset.why_undefined(metric):
            hidden = len(reasons[_MOST_REASONS:])
            more = f"; and so on for {hidden} more {agree(hidden, 'model', 'models')}" if hidden else ""
            listed = dataset.report.shortened("; ".join(reasons[:_MOST_REASONS]))
            found.append(f"{metric.label} is undefined because {listed}{more}.")
    return found
