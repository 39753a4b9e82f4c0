"""The primary metric for each model, and how each did in the declared tests."""

from collections.abc import Mapping, Sequence

from evalreport.report.layout.blocks import Block, Cell, Chapter, Header, NumberHeader, TableBlock
from evalreport.report.sections import value_added
from evalreport.report.sections.parts import (
    bounds,
    foremost,
    has_clear_lead,
    left_out,
    model_cell,
    score_cell,
    where,
)
from evalreport.report.view import DatasetView, Report, known
from evalreport.report.words.catches import shown_better
from evalreport.report.words.digits import exact, level
from evalreport.report.words.gaps import GapFigures
from evalreport.report.words.metrics import season_note
from evalreport.report.words.thresholds import HOPELESS, Margin
from evalreport.results.base import Estimate
from evalreport.results.guardrails import GuardedVerdict
from evalreport.results.verdict import BaselineTest, TargetTest, Verdict
from evalreport.support.phrases import agree, listing, sentences

_OUTCOMES = {
    "passed": "passes",
    "falls_short": "falls short",
    "not_shown": "not shown",
    "met": "met",
    "missed": "missed",
}
_MOST_MODELS = 12

Column = tuple[Header, Mapping[str, Cell]]


def section(report: Report) -> Chapter:
    verdict, dataset = report.verdict, report.main
    blocks: list[Block] = [table(report, verdict, dataset)]
    if dataset:
        blocks += value_added.paragraphs(dataset.at(None))
    return Chapter("The evidence", finding(report, verdict, dataset), blocks)


def finding(report: Report, verdict: GuardedVerdict, dataset: DatasetView | None) -> str:
    term, leader = (dataset or report).metric.term, report.name(verdict.leader)
    if dataset and verdict.status == "single_model":
        return f"{leader} scores {dataset.score(verdict.leader)} on {term}"
    if verdict.tied:
        return f"{report.names(sorted([verdict.leader, *verdict.tied]))} tie on {term}"
    best = f"{leader} has the {'lowest' if 'prices' in (dataset or report).metric.needs else 'best'} {term}"
    if verdict.status == "too_few":
        return f"{best} on these cases, which are too few for a verdict"
    if any(verdict.leader in guardrail.failed for guardrail in verdict.guardrails):
        return f"{best}, but fails a guardrail"
    if has_clear_lead(verdict):
        return f"{best}, by more than chance"
    unbeaten = [model for model in verdict.ranking[1:] if not shown_better(verdict, verdict.leader, model)]
    unbeaten.sort(key=lambda model: model != report.baseline)  # the decision turns on that one
    return f"{best}, but its lead over {report.names((unbeaten or verdict.too_close_to_call)[:1])} could be chance"


def tests_left_out(dataset: DatasetView) -> str:
    made, shown = dataset.scoring.verdict, dataset.verdict
    tests = []
    if made.baseline_test and not shown.baseline_test:
        tests.append("the margin")
    if made.target_test and not shown.target_test:
        tests.append("the target")
    if not tests:
        return ""
    verb = agree(tests, "does", "do")
    return f"This dataset's outcome is not the deciding one's, so {listing(tests)} {verb} not apply to it."


def table(report: Report, verdict: GuardedVerdict, dataset: DatasetView | None) -> TableBlock:
    models, several = foremost(report, verdict, _MOST_MODELS), len(verdict.ranking) > 1
    columns: list[Column] = [(Header("Model"), {model: model_cell(report, model) for model in models})]
    if dataset:
        scores = {model: score_cell(dataset, model, dataset.metric) for model in models}
        columns.append((NumberHeader(dataset.metric.label, dataset.unit()), scores))
    if several and verdict.baseline_test:
        columns += _against_baseline(report, verdict, verdict.baseline_test, dataset)
    if dataset and verdict.target_test:
        columns.append(_against_target(dataset, verdict.target_test))
    if verdict.guardrails:
        failed = {model for guardrail in verdict.guardrails for model in guardrail.failed}
        results = {model: Cell("fails" if model in failed else "passes") for model in models}
        columns.append((Header("Guardrails"), results))
    columns += _against_leader(report, verdict, dataset, models)

    rows = [[by_model.get(model, Cell("–")) for _, by_model in columns] for model in models]
    caption = (dataset or report).metric.label
    caption += " and the declared tests" if verdict.baseline_test or verdict.target_test else " of each model"
    if dataset is None and not verdict.baseline_test:  # which has no column of scores
        caption = f"Gaps in {report.metric.term}"
    season = season_note(dataset, dataset.metric) if dataset else ""
    note = sentences(_reading(report, verdict, rows), season, left_out(models, verdict))
    caption += where(dataset) if dataset else ", across the datasets"
    return TableBlock(caption, [header for header, _ in columns], rows, note)


def _against_baseline(
    report: Report, verdict: Verdict, test: BaselineTest, dataset: DatasetView | None
) -> list[Column]:
    margin = Margin(report, test, dataset)
    unit = "%" if dataset is None or margin.in_percent else dataset.unit(gap=True)
    gains = {model: _gain_cell(margin, model) for model in test.models}
    columns: list[Column] = [(NumberHeader("Gain over the baseline", unit), gains)]
    if not verdict.shortfalls:
        on_trial = [model for model in test.models if report.candidate in (None, model)]
        outcomes = {model: Cell(_OUTCOMES[test.models[model].outcome]) for model in on_trial}
        asked = f"over {margin.declared} better" if margin.amount > 0 else f"under {margin.declared} worse"
        columns.append((Header("Test", f"must be {asked if margin.amount else 'better'}"), outcomes))
    return columns


def _gain_cell(margin: Margin, model: str) -> Cell:
    """With the very figures of page one."""
    gain = margin.gain(model)
    if gain.value is None or (margin.in_percent and gain.value < HOPELESS):
        return Cell("far worse")
    return _gap_cell(gain, margin.figure)


def _gap_cell(gap: Estimate, figure: GapFigures) -> Cell:
    return Cell(figure(known(gap.value)), figure.span(gap))


def _against_target(dataset: DatasetView, test: TargetTest) -> Column:
    is_stricter = dataset.report.is_stricter(test)  # otherwise the bounds are those under the score
    outcomes = {
        model: Cell(_OUTCOMES[own.outcome], bounds(dataset.digits(), own.low, own.high) if is_stricter else "")
        for model, own in test.models.items()
    }
    return NumberHeader("Target", dataset.with_unit(exact(test.target))), outcomes


def _against_leader(report: Report, verdict: Verdict, dataset: DatasetView | None, models: list[str]) -> list[Column]:
    """A comparison with the baseline has the interval of its test, and no second one here."""
    tested = verdict.baseline_test.baseline if verdict.baseline_test else None
    gaps = {model: gap for model, gap in verdict.gaps.items() if model != tested and model in models}
    if verdict.leader == tested or not gaps:
        return []
    header = NumberHeader("Behind the leader", dataset.unit(gap=True) if dataset else "%")
    figure = GapFigures.to_leader(verdict, dataset)
    sizes = {model: _gap_cell(gap, figure) for model, gap in gaps.items()}
    standings = {model: Cell(_standing(verdict, model)) for model in models}
    return [(header, sizes), (Header("Standing"), standings)]


def _standing(verdict: Verdict, model: str) -> str:
    if verdict.tied and model in (verdict.leader, *verdict.tied):
        return "tied for the lead"
    if model == verdict.leader:
        return "leads"
    if verdict.status == "too_few":
        return "no verdict"
    if (test := verdict.baseline_test) and model == test.baseline:
        beaten_by = [other for other in test.models if shown_better(verdict, other, model)]
        return "beaten" if verdict.leader in beaten_by else "beaten by another" if beaten_by else "not beaten"
    if model in verdict.too_close_to_call:
        return "not beaten"
    return "beaten" if shown_better(verdict, verdict.leader, model) else "beaten by another"


def _reading(report: Report, verdict: GuardedVerdict, rows: Sequence[Sequence[Cell]]) -> str:
    if not any(cell.note for row in rows for cell in row):
        return "There is too little data for intervals."
    stricter = [
        f"Those for the {name} are {level(test.level)} intervals, since several models are tried at once."
        for name, test in (("gain", verdict.baseline_test), ("target", verdict.target_test))
        if test and report.is_stricter(test)
    ]
    texts = {cell.text for row in rows for cell in row}
    return sentences(
        f"Small figures are {report.confidence} intervals: the values that the data leaves open.",
        *stricter,
        "“Not shown” means that the interval has values on both sides of the limit." if "not shown" in texts else "",
        "“Not beaten” means that it may be the best, not that it is equal." if "not beaten" in texts else "",
        "“Another” is a model other than the leader." if "beaten by another" in texts else "",
        "The standing is by the score alone, whatever the guardrails."
        if verdict.guardrails and "leads" in texts
        else "",
        "Gaps are worked out before rounding." if len(rows) > 1 else "",
    )
