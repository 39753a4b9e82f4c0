"""Every metric for every model, and how each model did in the declared tests."""

import math

from evalreport.metrics.catalogue import METRICS
from evalreport.report.blocks import Block, Cell, Section, Table, Text, bullets
from evalreport.report.digits import Digits, level
from evalreport.report.sections.metric import setting
from evalreport.report.sections.parts import estimate_cell, model_cell
from evalreport.report.view import Dataset, Json, Report
from evalreport.report.words.decision import Decision
from evalreport.support.phrases import agree, sentences

_OUTCOMES = {
    "passed": "passes",
    "falls_short": "falls short",
    "not_shown": "not shown",
    "met": "met",
    "missed": "missed",
}
_MOST_REASONS = 6


def section(dataset: Dataset) -> Section:
    report, verdict, label = dataset.report, dataset.verdict, dataset.report.metric.term
    leader = report.name(dataset.leader)
    if verdict["status"] == "single_model":
        heading = f"{leader} scores {dataset.score(dataset.leader)} on {label}"
    elif verdict["tied"]:
        heading = f"{report.names([dataset.leader, *verdict['tied']])} tie on {label}"
    else:
        ending = {"clear": ", clearly", "too_close": ", but not clearly", "too_few": " on these cases"}[
            verdict["status"]
        ]
        heading = f"{leader} has the best {label}{ending}"
    decision = Decision(report, verdict, dataset)
    blocks: list[Block] = []
    if dataset is not report.main:
        blocks.append(Text(sentences(*decision.explanation())))
    elif decision.margin and len(dataset.ranking) > 1 and not decision.qualified and not verdict["shortfalls"]:
        blocks.append(Text(decision.tests(decision.subject)))
    blocks += [verdict_table(report, verdict, dataset), *_every_metric(dataset), *bullets(_undefined(dataset))]
    return Section("Scores", heading, blocks)


def verdict_table(report: Report, verdict: Json, dataset: Dataset | None) -> Table:
    digits = dataset.digits() if dataset else Digits.for_values([99.9, *(g["value"] for g in verdict["gaps"].values())])
    unit = dataset.unit(gap=True) if dataset else "%"
    baseline, target, several = verdict["baseline_test"], verdict["target_test"], len(verdict["ranking"]) > 1
    columns: list[tuple[str, Cell, list[Cell]]] = []

    def column(kind: str, header: Cell, by_model: dict[str, Cell]) -> None:
        columns.append((kind, header, [by_model.get(model, Cell()) for model in verdict["ranking"]]))

    def gap_cells(gaps: Json) -> dict[str, Cell]:
        return {model: estimate_cell(digits.showing_sign(gap["value"]), gap) for model, gap in gaps.items()}

    column("t", Cell("Model"), {model: model_cell(report, model) for model in verdict["ranking"]})
    if dataset:
        scores = {model: estimate_cell(digits, dataset.entry(model)) for model in dataset.ranking}
        column("n", Cell(report.metric.label, dataset.unit()), scores)
    if several:
        column("n", Cell("Behind the leader", unit), gap_cells(verdict["gaps"]))
        column("t", Cell("Standing"), {model: Cell(_standing(verdict, model)) for model in verdict["ranking"]})
    on_trial = [model for model in verdict["ranking"] if report.candidate in (None, model)]
    if baseline and several:
        tests = {model: test for model, test in baseline["models"].items() if model in on_trial}
        gains = tests if dataset else {model: test["percent"] for model, test in tests.items()}
        column("n", Cell("Ahead of the baseline", unit), gap_cells(gains))
    if baseline and several and not verdict["shortfalls"]:
        column("t", Cell("Margin"), {model: Cell(_OUTCOMES[test["outcome"]]) for model, test in tests.items()})
    if target:
        tests = target["models"]
        outcomes = {
            model: Cell(_OUTCOMES[t["outcome"]], digits.span(t["low"], t["high"])) for model, t in tests.items()
        }
        column("n", Cell("Target"), outcomes)

    kinds, headers, values = zip(*columns, strict=True)
    caption = f"The verdict on {report.metric.term}" + ("" if dataset else ", across the datasets")
    return Table(caption, "".join(kinds), headers, list(zip(*values, strict=True)), _levels(report, verdict))


def _standing(verdict: Json, model: str) -> str:
    if model in verdict["tied"] or (model == verdict["leader"] and verdict["tied"]):
        return "tied for the lead"
    if model == verdict["leader"]:
        return "leads"
    if verdict["status"] == "too_few":
        return "no verdict"
    if model not in verdict["contenders"]:
        return "beaten"
    return "too close to call" if model in verdict["too_close_to_call"] else "not ruled out"


def _levels(report: Report, verdict: Json) -> str:
    if verdict["shortfalls"]:
        return "There is too little data for intervals."
    stricter = [
        f"Those for the {name} are {level(test['level'])}, since several models are tried at once."
        for name, test in (("baseline", verdict["baseline_test"]), ("target", verdict["target_test"]))
        if test and report.is_stricter(test)
    ]
    undecided = "Neither “too close to call” nor “not ruled out” means equal." * (verdict["status"] == "too_close")
    return sentences(f"Small figures are {report.confidence} intervals.", *stricter, undecided)


def _every_metric(dataset: Dataset) -> list[Block]:
    report = dataset.report
    keys = [key for key in dataset.metrics if key != report.metric.key]
    keys = [key for key in keys if any(dataset.value(model, key) is not None for model in dataset.ranking)]
    widest = max(len(dataset.figure(dataset.ranking[-1], key)) for key in keys)
    tables = math.ceil(len(keys) / (5 if widest <= 9 else 4 if widest <= 12 else 3))
    blocks: list[Block] = []
    for table in range(tables):
        part = keys[table * len(keys) // tables : (table + 1) * len(keys) // tables]
        headers = [Cell("Model"), *(Cell(METRICS[key].label, _direction(dataset, key)) for key in part)]
        rows = [
            [model_cell(report, model), *(_score(dataset, model, key) for key in part)] for model in dataset.ranking
        ]
        descriptive = "These describe the models and have no part in the verdict."
        key_to = "↓ lower is better, ↑ higher is better." + " The best is in bold." * (len(rows) > 1)
        bias = "Bias is positive when predictions are too high." * ("bias" in part)
        note = sentences(*((descriptive, key_to) if table == 0 else ()), bias, *(setting(dataset, key) for key in part))
        blocks.append(
            Table("The other metrics" + ", continued" * bool(table), "t" + "n" * len(part), headers, rows, note)
        )
    return blocks


def _direction(dataset: Dataset, key: str) -> str:
    return sentences(dataset.unit(key), "±" if key == "bias" else "↑" if METRICS[key].higher_is_better else "↓")


def _score(dataset: Dataset, model: str, key: str) -> Cell:
    leads = len(dataset.ranking) > 1 and model in dataset.sensitivity["leaders"].get(key, ())
    return estimate_cell(dataset.digits(key), dataset.entry(model, key), leads)


def _undefined(dataset: Dataset) -> list[str]:
    found = []
    for key in dataset.metrics:
        entries = [dataset.entry(model, key) for model in dataset.ranking]
        reasons = list(dict.fromkeys(entry["reason"] for entry in entries if entry["value"] is None))
        if reasons:
            hidden = len(reasons[_MOST_REASONS:])
            more = f"; and so on for {hidden} more {agree(hidden, 'model', 'models')}" if hidden else ""
            listed = dataset.report.shortened("; ".join(reasons[:_MOST_REASONS]))
            found.append(f"{METRICS[key].label} is undefined because {listed}{more}.")
    return found
