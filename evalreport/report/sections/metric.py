"""Why this metric: the recorded reasons, what it rewards on this data, and why not the others."""

from evalreport.metrics.catalogue import METRICS
from evalreport.report.blocks import Block, Cell, Figure, Heading, Quote, Section, Table, Text, cells
from evalreport.report.charts import Line, Lines
from evalreport.report.digits import Digits, exact, percent
from evalreport.report.view import BASELINE_COLOUR, OTHER_COLOUR, Dataset, Json, Report
from evalreport.report.words.questions import objection
from evalreport.support.phrases import capital, count, listing, sentences


def section(report: Report) -> Section:
    metric, choice, dataset = report.metric, report.results["metric_choice"], report.deciding[0]
    heading = {
        True: f"{metric.label} decides, and it fits the declared costs",
        False: f"{metric.label} decides, though the declared costs call for another metric",
        None: f"{metric.label} decides; no costs were declared to check it against",
    }[choice["consistent"]]
    rationale = report.declared["rationale"]
    blocks: list[Block] = [Text("The recorded reason is:"), Quote(rationale)] if rationale else []
    blocks.append(Text(sentences("" if rationale else "No reason for the choice was recorded.", *_declared(dataset))))
    if report.costs.get("notes"):
        blocks.append(Text(report.costs["notes"], "Note on the costs."))
    if choice["objection"]:
        blocks.append(Text(objection(report)))
    words = metric.words
    spelled_out = f", the {words.name}," * (metric.term == metric.label)
    meaning = f"{metric.label}{spelled_out} is {words.meaning}. It rewards {words.rewards}. {words.caution}"
    blocks += [Text(sentences(meaning, setting(dataset, metric.key))), Text(_on_this_data(dataset)), *_penalty(dataset)]
    return Section("Why this metric", heading, [*blocks, *_alternatives(dataset)])


def setting(dataset: Dataset, key: str) -> str:
    declared = dataset.report.results["declared"]["metrics"]
    if key == "pinball":
        return f"The declared quantile is {exact(declared['pinball']['quantile'])}."
    if key == "within":
        return f"The declared tolerance is {dataset.with_unit(exact(declared['within']['tolerance']), 'mae')}."
    return ""


def _declared(dataset: Dataset) -> list[str]:
    costs, choice = dataset.report.costs, dataset.report.results["metric_choice"]
    said = {
        "proportional": "a miss twice as large is twice as bad",
        "disproportionate": "a miss twice as large is more than twice as bad",
        "units": "misses count in units",
        "ratios": "misses count as ratios",
    }
    statements = [said[costs[key]] for key in ("large_errors", "measured_in") if costs.get(key)]
    parts = [f"The config declares that {listing(statements)}."] if statements else []
    for key, direction in (("under", "low"), ("over", "high")):
        if costs.get(key) is not None:
            parts.append(f"Predicting too {direction} costs {_price(dataset, costs[key])}.")
    if choice["consistent"]:
        parts.append(f"{dataset.report.metric.label} is suited where {choice['because']}.")
    return parts


def _price(dataset: Dataset, rate: float | Json | list[Json]) -> str:
    def money(amount: float) -> str:
        return dataset.with_unit(exact(amount), "cost")

    if isinstance(rate, dict):
        return f"each case's own rate, from the column {rate['column']}"
    if not isinstance(rate, list):
        return f"{money(rate)} per unit of error" + (f", in {dataset.unit('mae')}" if dataset.unit("mae") else "")
    tiers = []
    for tier in rate:
        charges = [f"{money(tier['per_unit'])} a unit", *[f"a fee of {money(tier['fee'])}"] * bool(tier["fee"])]
        start = f"beyond {dataset.with_unit(exact(tier['beyond']), 'mae')}" if tier["beyond"] else "at first"
        tiers.append(f"{' plus '.join(charges)} {start}")
    return ", then ".join(tiers)


def _on_this_data(dataset: Dataset) -> str:
    report, actuals, worst = dataset.report, dataset.data["actuals"], dataset.sensitivity["worst"]
    leader, where = dataset.leader, "Here" if len(report.datasets) == 1 else f"In {dataset.name}"
    digits = Digits.for_values((actuals["median"], actuals["mean"]), apart=False)
    middle, mean = (dataset.with_unit(digits(actuals[key]), "mae") for key in ("median", "mean"))
    outcomes = f"{where} the median outcome is {middle} and the mean is {mean}."
    absolute, squared = worst["share_of_absolute"][leader], worst["share_of_squared"][leader]
    if absolute is None or dataset.cases == 1 or dataset.data["design"]["weighted"]:
        return outcomes
    few = (
        "largest miss makes"
        if worst["cases"] == 1
        else f"{count(worst['cases'], 'largest miss', 'largest misses')} make"
    )
    return (
        f"{outcomes} {report.name(leader)} has a median miss of {dataset.score(leader, 'median_ae')} and a largest of "
        f"{dataset.score(leader, 'max_error')}. Its {few} up {percent(absolute)} of its error as MAE counts it, and "
        f"{percent(squared)} as RMSE does."
    )


def _penalty(dataset: Dataset) -> list[Block]:
    penalty, report = dataset.data["penalty"], dataset.report
    if not penalty:
        return []
    x, label = penalty["overshoot"], report.metric.label
    shapes = {"proportional": [abs(miss) for miss in x], "disproportionate": [miss * miss for miss in x]}
    cost = penalty["cost"] or shapes.get(report.costs.get("large_errors") or "")
    is_cost = report.metric.key == "cost"
    if is_cost:
        lines = [Line("Declared cost", BASELINE_COLOUR, cost or [])]
    else:
        lines = [Line(f"{label} penalty", BASELINE_COLOUR, _same_area(penalty["metric"]), dashed=bool(cost))]
        lines += (
            [Line("Declared cost" if penalty["cost"] else "Cost (a sketch)", OTHER_COLOUR, _same_area(cost))]
            if cost
            else []
        )
    x_label = dataset.titled("Too low  ←  prediction minus actual")
    y_label = dataset.label("cost") if is_cost else "Penalty, scaled to the same area" if cost else "Penalty"
    chart = Lines(x, lines, f"{x_label}  →  too high", y_label, y_ticks=is_cost)
    caption = (
        "What one miss costs"
        if is_cost
        else f"How {report.metric.term} penalises one miss" + ", against its declared cost" * bool(cost)
    )
    alternative = f"{caption}, for misses of up to {dataset.amount(x[-1])} either way."
    by_column = cost and any(isinstance(report.costs.get(key), dict) for key in ("over", "under"))
    case = "at the average prices" if by_column else "on a case with the median outcome"
    return [Figure(f"{caption}, {case}", chart.svg(), alternative)]


def _same_area(curve: list[float | None]) -> list[float | None]:
    area = sum(value for value in curve if value is not None) or 1
    return [None if value is None else value / area for value in curve]


def _alternatives(dataset: Dataset) -> list[Block]:
    report = dataset.report
    leaders = report.results["across"]["leaders"] if report.main is None else dataset.sensitivity["leaders"]
    suggested, several, rows = report.results["metric_choice"]["suggested"], len(dataset.ranking) > 1, []
    for key in dataset.metrics:
        metric = METRICS[key]
        if key == report.metric.key or not metric.ranks:
            continue
        reasons = [
            entry["reason"] for model in dataset.ranking if (entry := dataset.entry(model, key))["value"] is None
        ]
        fit = "Suits the declared costs. " if key in suggested else ""
        why = f"Undefined here: {report.shortened(reasons[0])}." if reasons else fit + metric.words.caution
        row = cells(metric.label, capital(metric.words.fits), why)
        rows.append([*row, Cell(report.names(leaders.get(key, ()), 2) or "–")] if several else row)
    headers = cells("Metric", "Fits when", "Bear in mind", "Would lead")[: len(rows[0])]
    return [
        Heading("Each alternative answers a different question"),
        Table("The metrics that were not chosen", "t" * len(headers), headers, rows, style="prose"),
    ]
