"""Where the models miss: the spread of errors, predicted against actual, and the largest misses."""

from evalreport.metrics.of_points import BIAS, MAE, MAX_ERROR
from evalreport.report.layout.blocks import (
    Block,
    Cell,
    Chapter,
    Figure,
    Header,
    NumberHeader,
    PlotHeader,
    Ruler,
    TableBlock,
    Text,
)
from evalreport.report.layout.charts import Cloud, clouds
from evalreport.report.layout.widths import unmarked
from evalreport.report.sections.parts import model_cell, model_headers
from evalreport.report.view import DatasetView, known
from evalreport.report.words.digits import Digits
from evalreport.results.diagnostics import Misses
from evalreport.support.phrases import sentences, shorten

_PANELS = 3


def section(dataset: DatasetView, misses: Misses) -> Chapter:
    report, leader = dataset.report, dataset.report.name(dataset.leader)
    bias, overshoot = dataset.entry(dataset.leader, BIAS), dataset.value(dataset.leader, BIAS)
    if dataset.value(dataset.leader, MAX_ERROR) == 0:
        heading, text = f"{leader} never misses", ""
    elif abs(overshoot) <= 1e-9 * dataset.value(dataset.leader, MAE):
        heading, text = f"The high and low misses of {leader} cancel out", ""
    else:
        lean = f"{dataset.amount(abs(overshoot))} too {'high' if overshoot > 0 else 'low'}"
        heading, text = f"On these cases {leader} predicts {lean} on average", ""
        if bias.low is not None and bias.high is not None:
            real = bias.low > 0 or bias.high < 0
            text = f"That lean is {'more than' if real else 'no more than'} chance would explain."
    if dataset.cases >= 20 and dataset.value(dataset.leader, MAX_ERROR):
        low, *_, high = misses.models[dataset.leader].spread
        text = sentences(
            text, f"About nine in ten of its predictions lie between {_off(dataset, low)} and {_off(dataset, high)}."
        )
    blocks: list[Block] = [Text(text)] if text else []
    blocks += [*_spread(dataset, misses), *_against_actual(dataset, misses)]
    if dataset.value(dataset.leader, MAX_ERROR):
        unnamed = Text("No single case is shown; “name_cases: true” in the config lists the largest misses.")
        blocks.append(_largest(dataset, misses) if misses.largest else unnamed)
    return Chapter("Where the models miss" if len(report.verdict.ranking) > 1 else "Where it misses", heading, blocks)


def _off(dataset: DatasetView, overshoot: float) -> str:
    return (
        f"{dataset.amount(abs(overshoot))} too {'high' if overshoot > 0 else 'low'}" if overshoot else "exactly right"
    )


def _spread(dataset: DatasetView, misses: Misses) -> list[Block]:
    if dataset.cases < 5:
        return []
    report, digits = dataset.report, dataset.outcome_digits
    spreads = {model: own.spread for model, own in misses.models.items()}
    ruler = Ruler(*(value for spread in spreads.values() for value in spread))
    rows = []
    for model, (least, low, middle, high, most) in spreads.items():
        colour = report.colour(model)
        marks = [
            ruler.mark("rule", 0),
            ruler.mark("line", least, most, colour),
            ruler.mark("bar", low, high, colour),
            ruler.mark("tick", middle),
        ]
        figures = (least, middle, most, dataset.value(model, BIAS))
        rows.append([model_cell(report, model), Cell(marks=marks), *(Cell(digits(value)) for value in figures)])
    headers = [Header("Model"), PlotHeader(note="too low ← 0 → too high")]
    headers += map(NumberHeader, ("5%", "Median", "95%", "Mean"))
    note = "The bar holds the middle half of the errors and the line nine in ten; the notch is the median."
    return [TableBlock(dataset.titled("Prediction minus actual"), headers, rows, note)]


def _against_actual(dataset: DatasetView, misses: Misses) -> list[Block]:
    report, thresholds = dataset.report, misses.thresholds
    if not thresholds or dataset.cases < 20:
        return []
    step = thresholds[1] - thresholds[0]
    centres = [thresholds[0] - step / 2, *(threshold + step / 2 for threshold in thresholds)]
    named = (dataset.leader, report.baseline, report.candidate)
    shown = sorted(dataset.featured, key=lambda model: model not in named)[:_PANELS]
    panels = []
    for model in (model for model in dataset.featured if model in shown):
        grid = known(misses.models[model].grid)
        x, y = ([centres[cell] for cell in axis] for axis in (grid.actual, grid.prediction))
        panels.append(Cloud(unmarked(report.name(model)), report.colour(model), x, y, grid.share))
    chart = clouds(panels, centres[0] - step, centres[-1] + step, dataset.titled("Actual"), dataset.titled("Predicted"))
    caption = "Predicted against actual. Larger dots hold more cases, and extreme values are drawn at the edge"
    return [
        Figure(
            caption, chart, f"Predicted against actual for {report.names(shown)}; a perfect model lies on the diagonal."
        )
    ]


def _largest(dataset: DatasetView, misses: Misses) -> TableBlock:
    report, largest = dataset.report, misses.largest
    values = [[case.actual, *(case.predictions[model] for model in dataset.featured)] for case in largest]
    digits = dataset.outcome_digits if max(abs(v) for row in values for v in row) < 1e13 else Digits(3, True)
    rows = [
        [Cell(shorten(case.case, 60)), *(Cell(digits(value)) for value in row)]
        for case, row in zip(largest, values, strict=True)
    ]
    headers = [Header("Case"), NumberHeader("Actual"), *model_headers(dataset)]
    caption = f"{dataset.titled('Predictions')} on the cases that {report.name(dataset.leader)} missed most"
    return TableBlock(caption, headers, rows)
