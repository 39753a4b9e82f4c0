"""Why this metric: the recorded reasons, what it rewards on this data, and why not the others."""

from collections.abc import Sequence

from evalreport.metrics.of_points import COST, MAX_ERROR, MEDIAN_AE
from evalreport.metrics.record import Metric
from evalreport.plan.model import CostColumn, Tier
from evalreport.report.layout.blocks import (
    Block,
    Cell,
    Chapter,
    Figure,
    Header,
    Heading,
    Quote,
    TableBlock,
    Text,
    cells,
)
from evalreport.report.layout.charts import Line, Lines
from evalreport.report.view import BASELINE_COLOUR, OTHER_COLOUR, DatasetView, Report
from evalreport.report.words.digits import Digits, exact, percent
from evalreport.report.words.questions import objection
from evalreport.results.diagnostics import Penalty
from evalreport.results.sensitivity import WorstMisses
from evalreport.support.phrases import capital, count, listing, sentences


def section(report: Report, on_this_data: list[Block]) -> Chapter:
    metric, choice, dataset = report.metric, report.results.metric_choice, report.deciding[0]
    heading = {
        True: f"{metric.label} decides, and it fits the declared costs",
        False: f"{metric.label} decides, though the declared costs call for another metric",
        None: f"{metric.label} decides; no costs were declared to check it against",
    }[choice.consistent]
    rationale = report.declared.rationale
    blocks: list[Block] = [Text("The recorded reason is:"), Quote(rationale)] if rationale else []
    blocks.append(Text(sentences("" if rationale else "No reason for the choice was recorded.", *_declared(dataset))))
    if report.costs.notes:
        blocks.append(Text(report.costs.notes, "Note on the costs."))
    if choice.objection:
        blocks.append(Text(objection(report)))
    words = metric.words
    spelled_out = f", the {words.name}," if metric.term == metric.label else ""
    meaning = f"{metric.label}{spelled_out} is {words.meaning}. It rewards {words.rewards}. {words.caution}"
    blocks += [Text(sentences(meaning, setting(dataset, metric))), *on_this_data]
    return Chapter("Why this metric", heading, [*blocks, *_alternatives(dataset)])


def setting(dataset: DatasetView, metric: Metric) -> str:
    declared = f"The declared {metric.parameter.name} is {dataset.setting(metric)}." if metric.parameter else ""
    return sentences(declared, dataset.season_note(metric))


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
    if choice.consistent:
        parts.append(f"{dataset.report.metric.label} is suited where {choice.because}.")
    return parts


def _price(dataset: DatasetView, rate: float | CostColumn | tuple[Tier, ...]) -> str:
    def money(amount: float) -> str:
        return dataset.with_unit(exact(amount), COST)

    if isinstance(rate, CostColumn):
        return f"each case's own rate, from the column {rate.column}"
    if not isinstance(rate, tuple):
        return f"{money(rate)} per unit of error" + (f", in {dataset.outcome_unit}" if dataset.outcome_unit else "")
    tiers = []
    for tier in rate:
        fee = f" plus a fee of {money(tier.fee)}" if tier.fee else ""
        start = f"beyond {dataset.in_outcome_unit(exact(tier.beyond))}" if tier.beyond else "at first"
        tiers.append(f"{money(tier.per_unit)} a unit{fee} {start}")
    return ", then ".join(tiers)


def typical_outcome(dataset: DatasetView) -> str:
    actuals, where = dataset.result.actuals, "Here" if len(dataset.report.datasets) == 1 else f"In {dataset.name}"
    digits = Digits.for_values((actuals.median, actuals.mean), apart=False)
    middle, mean = (dataset.in_outcome_unit(digits(value)) for value in (actuals.median, actuals.mean))
    return f"{where} the median outcome is {middle} and the mean is {mean}."


def worst_misses(dataset: DatasetView, worst: WorstMisses) -> str:
    report, leader = dataset.report, dataset.leader
    absolute, squared = worst.share_of_absolute[leader], worst.share_of_squared[leader]
    if absolute is None or squared is None or dataset.cases == 1 or dataset.result.design.weighted:
        return ""
    few = "largest miss makes" if worst.cases == 1 else f"{count(worst.cases, 'largest miss', 'largest misses')} make"
    return (
        f"{report.name(leader)} has a median miss of {dataset.score(leader, MEDIAN_AE)} and a largest of "
        f"{dataset.score(leader, MAX_ERROR)}. Its {few} up {percent(absolute)} of its error as MAE counts it, and "
        f"{percent(squared)} as RMSE does."
    )


def penalty_chart(dataset: DatasetView, penalty: Penalty) -> Figure:
    report, x = dataset.report, penalty.overshoot
    cost: Sequence[float | None] | None = penalty.cost
    if not cost and report.costs.large_errors:
        power = 1 if report.costs.large_errors == "proportional" else 2
        cost = [abs(miss) ** power for miss in x]
    is_cost = "prices" in report.metric.needs
    if is_cost:
        lines = [Line("Declared cost", BASELINE_COLOUR, penalty.metric)]
    else:
        lines = [Line(f"{report.metric.label} penalty", BASELINE_COLOUR, _same_area(penalty.metric), dashed=bool(cost))]
        if cost:
            lines.append(Line("Declared cost" if penalty.cost else "Cost (a sketch)", OTHER_COLOUR, _same_area(cost)))
    x_label = dataset.titled("Too low  ←  prediction minus actual")
    y_label = dataset.label() if is_cost else "Penalty, scaled to the same area" if cost else "Penalty"
    chart = Lines(x, lines, f"{x_label}  →  too high", y_label, y_ticks=is_cost)
    against = ", against its declared cost" if cost else ""
    caption = "What one miss costs" if is_cost else f"How {report.metric.term} penalises one miss{against}"
    alternative = f"{caption}, for misses of up to {dataset.amount(x[-1])} either way."
    by_column = cost and any(isinstance(rate, CostColumn) for rate in (report.costs.over, report.costs.under))
    case = "at the average prices" if by_column else "on a case with the median outcome"
    return Figure(f"{caption}, {case}", chart.svg(), alternative)


def _same_area(curve: Sequence[float | None]) -> list[float | None]:
    area = sum(value for value in curve if value is not None) or 1
    return [None if value is None else value / area for value in curve]


def _alternatives(dataset: DatasetView) -> list[Block]:
    report = dataset.report
    suggested, several, rows = report.results.metric_choice.suggested, len(dataset.ranking) > 1, []
    for key in dataset.metrics:
        metric = report.metrics[key]
        if key == report.metric.key or not metric.ranks:
            continue
        reasons = dataset.why_undefined(metric)
        fit = "Suits the declared costs. " if key in suggested else ""
        why = f"Undefined here: {report.shortened(reasons[0])}." if reasons else fit + metric.words.caution
        row = cells(metric.label, capital(metric.words.fits), why)
        rows.append([*row, Cell(report.names(report.leaders.get(key, ()), 2) or "–")] if several else row)
    if not rows:
        return []
    headers = [Header("Metric"), Header("Fits when"), Header("Bear in mind")]
    if several:
        headers.append(Header("Would lead"))
    return [
        Heading("Each alternative answers a different question"),
        TableBlock("The metrics that were not chosen", headers, rows, style="prose"),
    ]
