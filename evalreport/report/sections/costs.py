"""What the errors cost: per case, per year, in each direction, and against the baseline."""

import re

from evalreport.metrics.of_points import COST
from evalreport.report.layout.blocks import Cell, Chapter, Header, NumberHeader, PlotHeader, Ruler, TableBlock, Text
from evalreport.report.sections.parts import estimate_cell, model_cell
from evalreport.report.view import DatasetView, known
from evalreport.report.words.digits import Digits, exact, money, percent
from evalreport.report.words.size import saving_of
from evalreport.results.base import Estimate
from evalreport.results.diagnostics import CostOfErrors
from evalreport.support.phrases import agree, sentences


def section(dataset: DatasetView, costs: CostOfErrors) -> Chapter:
    report, models, savings = dataset.report, costs.models, costs.savings
    ranking = sorted(dataset.ranking, key=lambda model: (dataset.value(model, COST), model))
    cheapest, digits, currency = (
        dataset.leaders[COST.key],
        dataset.digits(COST),
        dataset.unit(COST),
    )
    best, yearly = models[cheapest[0]], report.costs.cases_per_year
    ruler = Ruler(*(own.per_case.value for own in models.values()))

    rows = []
    for model in ranking:
        own, colour = models[model], report.colour(model)
        low, total = known(own.too_low), known(own.per_case.value)
        row = [
            model_cell(report, model),
            estimate_cell(digits, own.per_case, len(ranking) > 1 and model in cheapest),
            Cell(marks=[ruler.mark("bar", 0, low, colour), ruler.mark("faint", low, total, colour)]),
            Cell(digits(low)),
            Cell(digits(own.too_high)),
        ]
        if own.per_year:
            printed = len(re.sub(r"e.*|\D", "", digits(total)).lstrip("0"))
            row.append(Cell(money(known(own.per_year.value), max(3, printed))))
        if savings:
            saved = savings.get(model)
            row.append(_saving(saved.per_year or saved.per_case) if saved else Cell())
        rows.append(row)
    headers = [
        Header("Model"),
        NumberHeader("Per case", currency),
        PlotHeader(note="too low, then too high"),
        NumberHeader("Too low"),
        NumberHeader("Too high"),
    ]
    if yearly:
        headers.append(NumberHeader("Per year", currency))
    if savings:
        headers.append(NumberHeader("Saving", "per year" if yearly else "per case"))
    note = sentences(
        f"Small figures are {report.confidence} intervals." if not dataset.verdict.shortfalls else "",
        f"Savings are against {report.name(report.baseline)}; a negative one is a loss."
        if savings and report.baseline
        else "",
        f"A year is {exact(yearly)} cases like these." if yearly else "",
    )
    table = TableBlock("The cost of each model's errors, cheapest first", headers, rows, note)

    cost = best.per_case.value
    share = percent(known(best.too_low) / cost) if cost else ""
    split = share and f"Of the cost for {report.name(cheapest[0])}, {share} comes from predicting too low."
    challenger = next((model for model in ranking if model in savings), None)
    amount = f"{dataset.score(cheapest[0], COST)} per case"
    if len(ranking) == 1:
        heading = f"The errors of {report.names(cheapest)} cost {amount}"
    else:
        heading = f"{report.names(cheapest, 2)} {agree(cheapest, 'makes', 'make')} the cheapest errors, at {amount}"
    text = sentences(_totals(dataset, costs, cheapest[0]), saving_of(dataset, challenger) if challenger else "", split)
    return Chapter("What the errors cost", heading, [*([Text(text)] if text else []), table])


def _totals(dataset: DatasetView, costs: CostOfErrors, cheapest: str) -> str:
    report, totals = dataset.report, costs.totals
    if not totals or dataset.cases == 1:
        return ""
    shown = [model for model in dict.fromkeys((cheapest, report.baseline)) if model]
    digits = Digits.for_values(totals[model] for model in shown)
    sums = [f"{dataset.with_unit(digits(totals[model]), COST)} for {report.name(model)}" for model in shown]
    repeats = " An outcome counts once for each origin that forecast it." if dataset.period == "origin" else ""
    return f"Over these {dataset.cases:,} cases the errors cost {', and '.join(sums)}.{repeats}"


def _saving(saved: Estimate) -> Cell:
    amount = money(known(saved.value))
    if saved.low is None or saved.high is None:
        return Cell(amount)
    return Cell(amount, f"{money(saved.low, toward=-1)} to {money(saved.high, toward=1)}")
