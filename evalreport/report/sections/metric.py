"""Why this metric: the recorded reasons, what it rewards, and what the alternatives would ask."""

from collections.abc import Sequence

from evalreport.metrics.of_points import COST
from evalreport.metrics.record import Metric
from evalreport.plan.model import CostColumn, Tier
from evalreport.report.layout.blocks import (
    Cell,
    Chapter,
    Figure,
    Header,
    Key,
    Panel,
    Quote,
    TableBlock,
    paragraph,
)
from evalreport.report.layout.charts import INK, Line, Plot
from evalreport.report.view import DatasetView, Report
from evalreport.report.view.colours import OTHER_COLOUR
from evalreport.report.view.units import one_of
from evalreport.report.words.digits import exact
from evalreport.report.words.metrics import season_note, setting
from evalreport.report.words.questions import objection
from evalreport.results.diagnostics import Penalty
from evalreport.support.phrases import listing, marked, sentences, shorten


def section(report: Report) -> Chapter:
    metric, choice, dataset = report.metric, report.results.metric_choice, report.deciding[0]
    heading = {
        True: f"{metric.label} decides, and it fits the declared costs",
        False: f"{metric.label} decides, though the declared costs call for another metric",
        None: f"{metric.label} decides; no costs were declared to check it against",
    }[choice.consistent]
    words, rationale = metric.words, report.declared.rationale
    spelled_out = f", the {words.name}," if metric.term == metric.label else ""
    blocks = paragraph(
        f"{metric.label}{spelled_out} is {words.meaning}. It rewards {words.rewards}. {words.caution}",
        settings_note(dataset, metric) if report.main or metric.parameter else "",
        "The recorded reason for choosing it is:" if rationale else "No reason for the choice was recorded.",
    )
    if rationale:
        blocks.append(Quote(rationale))
    blocks += paragraph(*_declared(dataset), report.costs.notes and f"The config notes: “{report.costs.notes}”")
    if choice.objection:
        blocks += paragraph(objection(report))
    has_steps = any(isinstance(rate, tuple) for rate in (report.costs.over, report.costs.under))
    if (penalty := dataset.result.penalty) and (choice.objection or has_steps):
        blocks.append(_penalty_chart(dataset, penalty))
    return Chapter("Why this metric", heading, blocks)


def settings_note(dataset: DatasetView, metric: Metric) -> str:
    declared = f"The declared {metric.parameter.name} is {setting(dataset, metric)}." if metric.parameter else ""
    return sentences(declared, season_note(dataset, metric))


def _declared(dataset: DatasetView) -> list[str]:
    costs, choice = dataset.report.costs, dataset.report.results.metric_choice
    said = {
        "proportional": "a miss twice as large is twice as bad",
        "disproportionate": "a miss twice as large is more than twice as bad",
        "units": "misses count in units",
        "ratios": "misses count as ratios",
    }
    statements = [said[answer] for answer in (costs.large_errors, costs.measured_in) if answer]
    parts = [f"The config declares that {listing(statements)}."] if statements else []
    for rate, direction in ((costs.under, "low"), (costs.over, "high")):
        if rate is not None:
            parts.append(f"Predicting too {direction} costs {_price(dataset, rate)}.")
    if (
        dataset.outcome_unit
        and not one_of(dataset.outcome_unit)
        and (costs.under is not None or costs.over is not None)
    ):
        parts.append(f"Misses are measured in {dataset.outcome_unit}.")
    if choice.consistent and "prices" not in dataset.report.metric.needs:
        parts.append(f"{dataset.report.metric.label} is suited where {choice.because}.")
    return parts


def _price(dataset: DatasetView, rate: float | CostColumn | tuple[Tier, ...]) -> str:
    def money(amount: float) -> str:
        return dataset.with_unit(exact(amount), COST)

    if isinstance(rate, CostColumn):
        return f"each case's own rate, from the column {marked(shorten(rate.column, 40))}"
    each = f"per {one_of(dataset.outcome_unit) or 'unit'}"
    if not isinstance(rate, tuple):
        return f"{money(rate)} {each}"
    tiers = []
    for tier in rate:
        fee = f" plus a fee of {money(tier.fee)}" if tier.fee else ""
        start = f"beyond {dataset.in_outcome_unit(exact(tier.beyond))}" if tier.beyond else "at first"
        tiers.append(f"{money(tier.per_unit)} {each}{fee} {start}")
    return ", then ".join(tiers)


def _penalty_chart(dataset: DatasetView, penalty: Penalty) -> Figure:
    """It explains prices that come in steps, or a metric that parts from the costs."""
    report, x = dataset.report, penalty.overshoot
    cost: Sequence[float | None] | None = penalty.cost
    if not cost and report.costs.large_errors:
        power = 1 if report.costs.large_errors == "proportional" else 2
        cost = [abs(miss) ** power for miss in x]
    x_label = f"Too low  ←  {dataset.titled('miss')}  →  too high"
    by_column = cost and any(isinstance(rate, CostColumn) for rate in (report.costs.over, report.costs.under))
    case = "at the average prices" if by_column else "on a case with the median outcome"
    if "prices" in report.metric.needs:
        plot = Plot([Line(INK, x, penalty.metric)], x_label)
        return Figure(f"What one miss costs, {case}", [Panel(dataset.label(COST), plot)])
    lines, keys = [Line(INK, x, _same_area(penalty.metric))], [Key(report.metric.label, INK)]
    if cost:
        lines.append(Line(OTHER_COLOUR, x, _same_area(cost)))
        keys.append(Key("The declared cost" if penalty.cost else "A sketch of the declared cost", OTHER_COLOUR))
    panel = Panel("Penalty, scaled to the same area" if cost else "Penalty", Plot(lines, x_label, y_ticks=False))
    return Figure(f"How {report.metric.term} penalises one miss, {case}", [panel], keys)


def _same_area(curve: Sequence[float | None]) -> list[float | None]:
    area = sum(value for value in curve if value is not None) or 1
    return [None if value is None else value / area for value in curve]


def glossary(report: Report) -> TableBlock:
    keys = dict.fromkeys(key for dataset in report.datasets.values() for key in dataset.metrics)
    # Every central range has the same two formulas.
    by_formula: dict[str, list[Metric]] = {}
    for key in keys:
        by_formula.setdefault(report.metrics[key].words.formula, []).append(report.metrics[key])
    rows = []
    for alike in by_formula.values():
        metric = min(alike, key=lambda one: abs((one.interval or 0) - 95))
        suits = "It suits the declared costs." if metric.key in report.results.metric_choice.suggested else ""
        use = sentences(f"Fits when {metric.words.fits}.", suits, metric.words.caution)
        rows.append([Cell(metric.label), Cell(use, metric.words.formula)])
    note = "y is the outcome, p the prediction, q a quantile and e = y − p the error. Means and sums use the weights."
    headers = [Header("Metric"), Header("Use and formula")]
    return TableBlock("Each metric answers a different question", headers, rows, note, "prose")
