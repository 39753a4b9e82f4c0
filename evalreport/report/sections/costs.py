"""What the errors cost: per case, per year, in each direction, and against the baseline."""

from evalreport.metrics.of_points import COST
from evalreport.report.layout.blocks import (
    Cell,
    Chapter,
    Header,
    NumberHeader,
    PlotHeader,
    Ruler,
    TableBlock,
    paragraph,
)
from evalreport.report.sections.parts import foremost, left_out, model_cell, where
from evalreport.report.view import DatasetView, known
from evalreport.report.words.catches import shown_better
from evalreport.report.words.digits import Digits, Money, exact, percent
from evalreport.results.diagnostics import CostEstimate, CostOfErrors
from evalreport.support.phrases import sentences


def section(dataset: DatasetView) -> Chapter | None:
    if (costs := dataset.result.costs) is None or COST.key not in dataset.leaders:
        return None
    report, cheapest = dataset.report, dataset.leaders[COST.key]
    best, amount = costs.models[cheapest[0]], f"{dataset.score(cheapest[0], COST)} per case"
    if len(dataset.ranking) == 1:
        heading = f"The errors of {report.names(cheapest)} cost {amount}"
    else:
        heading = f"On these cases the errors of {report.names(cheapest, 2)} cost least, at {amount}"
    share = best.per_case.value and percent(known(best.too_low) / best.per_case.value)
    split = f"Predicting too low makes up {share} of that." if share and len(cheapest) == 1 else ""
    text = paragraph(split, _totals(dataset, costs, cheapest[0]))
    return Chapter("What the errors cost", heading, [*text, _table(dataset, costs)])


def _table(dataset: DatasetView, costs: CostOfErrors) -> TableBlock:
    report, digits, currency = dataset.report, dataset.digits(COST), dataset.unit(COST)
    cheapest, yearly = dataset.leaders[COST.key], report.costs.cases_per_year
    shown = {*foremost(report, dataset.verdict), cheapest[0]}
    models = sorted(shown, key=lambda model: (dataset.value(model, COST), model))
    ruler, rows = Ruler(*(dataset.value(model, COST) for model in models)), []
    per_year = Money.for_size(known(costs.models[cheapest[0]].per_case.value) * (yearly or 1))
    for model in models:
        own, colour = costs.models[model], report.colour(model)
        low, total = known(own.too_low), known(own.per_case.value)
        row = [
            model_cell(report, model),
            Cell(digits(total), strong=len(models) > 1 and model in cheapest),
            Cell(marks=[ruler.mark("bar", 0, low, colour), ruler.mark("faint", low, total, colour)]),
            Cell(digits(low)),
            Cell(digits(own.too_high)),
        ]
        if own.per_year:
            row.append(Cell(per_year(own.per_year.value)))
        if costs.savings:
            row.append(_saving(dataset, model, costs.savings[model], per_year) if model in costs.savings else Cell("–"))
        rows.append(row)
    headers = [Header("Model"), NumberHeader("Per case", currency), PlotHeader(note="too low, then too high")]
    headers += map(NumberHeader, ("Too low", "Too high"))
    if yearly:
        headers.append(NumberHeader("Per year", currency))
    if costs.savings:
        headers.append(NumberHeader("Apparent saving", "per year" if yearly else "per case"))
    note = sentences(
        f"A year is {exact(yearly)} cases like these." if yearly else "",
        f"Savings are against {report.name(str(report.baseline))}." if costs.savings else "",
        left_out(models, dataset.verdict),
    )
    return TableBlock(f"The cost of each model's errors{where(dataset)}", headers, rows, note)


def _saving(dataset: DatasetView, model: str, saving: CostEstimate, per_year: Money) -> Cell:
    """Where cost decides, the baseline's test has the only interval."""
    saved, baseline = saving.per_year or saving.per_case, str(dataset.report.baseline)
    if dataset.metric.rewards == "cheapest":
        gains, loses = shown_better(dataset.verdict, model, baseline), shown_better(dataset.verdict, baseline, model)
    else:
        gains, loses = (saved.low or 0) > 0, (saved.high or 0) < 0
    amount = per_year(saved.value) if saving.per_year else dataset.digits(COST)(saved.value)
    return Cell(amount, "a saving is shown" if gains else "a loss is shown" if loses else "could be chance")


def _totals(dataset: DatasetView, costs: CostOfErrors, cheapest: str) -> str:
    report, totals = dataset.report, costs.totals
    if not totals or dataset.cases == 1:
        return ""
    shown = [model for model in dict.fromkeys((cheapest, report.baseline)) if model]
    digits = Digits.for_values(totals[model] for model in shown)
    sums = [f"{dataset.with_unit(digits(totals[model]), COST)} for {report.name(model)}" for model in shown]
    repeats = " An outcome counts once for each origin that forecast it." if dataset.period == "origin" else ""
    return f"Over these {dataset.cases:,} cases the errors cost {', and '.join(sums)}.{repeats}"
