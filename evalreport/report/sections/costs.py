"""What the errors cost: per case, per year, in each direction, and against the baseline."""

import re

from evalreport.report.blocks import Cell, Ruler, Section, Table, Text
from evalreport.report.digits import Digits, exact, money, percent
from evalreport.report.sections.parts import estimate_cell, model_cell
from evalreport.report.view import Dataset, Json
from evalreport.report.words.questions import saving_of
from evalreport.support.phrases import agree, sentences


def section(dataset: Dataset) -> Section:
    report, models, savings = dataset.report, dataset.data["costs"]["models"], dataset.data["costs"]["savings"]
    ranking = sorted(dataset.ranking, key=lambda model: dataset.value(model, "cost"))
    cheapest, digits, currency = (
        dataset.sensitivity["leaders"]["cost"],
        dataset.digits("cost"),
        dataset.unit("cost"),
    )
    best, yearly = models[cheapest[0]], report.costs["cases_per_year"]
    ruler = Ruler(*(own["per_case"]["value"] for own in models.values()))

    rows = []
    for model in ranking:
        own, colour = models[model], report.colour(model)
        low, total = own["too_low"], own["per_case"]["value"]
        row = [
            model_cell(report, model),
            estimate_cell(digits, own["per_case"], len(ranking) > 1 and model in cheapest),
            Cell(marks=[ruler.mark("bar", 0, low, colour), ruler.mark("faint", low, total, colour)]),
            Cell(digits(low)),
            Cell(digits(own["too_high"])),
        ]
        if yearly:
            printed = len(re.sub(r"e.*|\D", "", digits(total)).lstrip("0"))
            row.append(Cell(money(own["per_year"]["value"], max(3, printed))))
        if savings:
            saved = savings.get(model)
            row.append(_saving(saved["per_year"] or saved["per_case"]) if saved else Cell())
        rows.append(row)
    headers = [
        Cell("Model"),
        Cell("Per case", currency),
        Cell(note="too low, then too high"),
        Cell("Too low"),
        Cell("Too high"),
    ]
    headers += [Cell("Per year", currency)] * bool(yearly)
    headers += [Cell("Saving", "per year" if yearly else "per case")] * bool(savings)
    note = sentences(
        f"Small figures are {report.confidence} intervals." * (not dataset.verdict["shortfalls"]),
        f"Savings are against {report.name(report.baseline)}; a negative one is a loss."
        if savings and report.baseline
        else "",
        f"A year is {exact(yearly)} cases like these." if yearly else "",
    )
    table = Table(
        "The cost of each model's errors, cheapest first", "tnp" + "n" * (len(headers) - 3), headers, rows, note
    )

    cost = best["per_case"]["value"]
    split = (
        f"Of the cost for {report.name(cheapest[0])}, {percent(best['too_low'] / cost)} comes from predicting too low."
        if cost
        else ""
    )
    challenger = next((model for model in ranking if model in savings), None)
    amount = f"{dataset.score(cheapest[0], 'cost')} per case"
    if len(ranking) == 1:
        heading = f"The errors of {report.names(cheapest)} cost {amount}"
    else:
        heading = f"{report.names(cheapest, 2)} {agree(cheapest, 'makes', 'make')} the cheapest errors, at {amount}"
    text = sentences(_totals(dataset, cheapest[0]), saving_of(dataset, challenger) if challenger else "", split)
    return Section("What the errors cost", heading, [*([Text(text)] if text else []), table])


def _totals(dataset: Dataset, cheapest: str) -> str:
    report, totals = dataset.report, dataset.data["costs"]["totals"]
    if not totals or dataset.cases == 1:
        return ""
    shown = [model for model in dict.fromkeys((cheapest, report.baseline)) if model]
    digits = Digits.for_values(totals[model] for model in shown)
    sums = [f"{dataset.with_unit(digits(totals[model]), 'cost')} for {report.name(model)}" for model in shown]
    repeats = " An outcome counts once for each origin that forecast it." * (dataset.period == "origin")
    return f"Over these {dataset.cases:,} cases the errors cost {', and '.join(sums)}.{repeats}"


def _saving(saved: Json) -> Cell:
    known = saved["low"] is not None and saved["high"] is not None
    return Cell(
        money(saved["value"], 3), f"{money(saved['low'], 3, -1)} to {money(saved['high'], 3, 1)}" if known else ""
    )
