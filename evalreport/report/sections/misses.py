"""Where the models miss: the spread of errors, predicted against actual, and the largest misses."""

from evalreport.report.blocks import Block, Cell, Figure, Ruler, Section, Table, Text
from evalreport.report.charts import Cloud, clouds
from evalreport.report.digits import Digits
from evalreport.report.sections import breakdown
from evalreport.report.sections.parts import model_cell
from evalreport.report.view import Dataset
from evalreport.support.phrases import sentences, shorten

_PANELS = 3


def section(dataset: Dataset) -> Section:
    report, leader = dataset.report, dataset.report.name(dataset.leader)
    bias = dataset.entry(dataset.leader, "bias")
    if dataset.value(dataset.leader, "max_error") == 0:
        heading, text = f"{leader} never misses", ""
    elif abs(bias["value"]) <= 1e-9 * dataset.value(dataset.leader, "mae"):
        heading, text = f"The high and low misses of {leader} cancel out", ""
    else:
        lean = f"{dataset.amount(abs(bias['value']))} too {'high' if bias['value'] > 0 else 'low'}"
        heading, text = f"On these cases {leader} predicts {lean} on average", ""
        if bias["low"] is not None and bias["high"] is not None:
            real = bias["low"] > 0 or bias["high"] < 0
            text = f"That lean is {'more than' if real else 'no more than'} chance would explain."
    if dataset.cases >= 20 and dataset.value(dataset.leader, "max_error"):
        low, *_, high = dataset.data["misses"]["models"][dataset.leader]["spread"]
        text = sentences(
            text, f"About nine in ten of its predictions lie between {_off(dataset, low)} and {_off(dataset, high)}."
        )
    blocks: list[Block] = [Text(text)] if text else []
    blocks += [*_spread(dataset), *_against_actual(dataset)]
    blocks += [_largest(dataset)] if dataset.value(dataset.leader, "max_error") else []
    if len(dataset.ranking) == 1:
        blocks += [*breakdown.by_segment(dataset), *breakdown.over_time(dataset)]
    return Section(
        "Where the models miss" if len(report.verdict["ranking"]) > 1 else "Where it misses", heading, blocks
    )


def _off(dataset: Dataset, overshoot: float) -> str:
    return (
        f"{dataset.amount(abs(overshoot))} too {'high' if overshoot > 0 else 'low'}" if overshoot else "exactly right"
    )


def _spread(dataset: Dataset) -> list[Block]:
    if dataset.cases < 5:
        return []
    report, digits = dataset.report, dataset.digits("bias")
    spreads = {model: own["spread"] for model, own in dataset.data["misses"]["models"].items()}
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
        figures = (least, middle, most, dataset.value(model, "bias"))
        rows.append([model_cell(report, model), Cell(marks=marks), *(Cell(digits(value)) for value in figures)])
    headers = [
        Cell("Model"),
        Cell(note="too low ← 0 → too high"),
        Cell("5%"),
        Cell("Median"),
        Cell("95%"),
        Cell("Mean"),
    ]
    note = "The bar holds the middle half of the errors and the line nine in ten; the notch is the median."
    return [Table(dataset.titled("Prediction minus actual"), "tpnnnn", headers, rows, note)]


def _against_actual(dataset: Dataset) -> list[Block]:
    report, misses = dataset.report, dataset.data["misses"]
    thresholds = misses["thresholds"]
    if not thresholds or dataset.cases < 20:
        return []
    step = thresholds[1] - thresholds[0]
    centres = [thresholds[0] - step / 2, *(threshold + step / 2 for threshold in thresholds)]
    shown = sorted(dataset.featured, key=lambda m: m not in (dataset.leader, report.baseline, report.candidate))[
        :_PANELS
    ]
    panels = []
    for model in (model for model in dataset.featured if model in shown):
        grid = misses["models"][model]["grid"]
        x, y = ([centres[cell] for cell in grid[axis]] for axis in ("actual", "prediction"))
        panels.append(Cloud(report.name(model), report.colour(model), x, y, grid["share"]))
    chart = clouds(panels, centres[0] - step, centres[-1] + step, dataset.titled("Actual"), dataset.titled("Predicted"))
    caption = "Predicted against actual. Larger dots hold more cases, and extreme values are drawn at the edge"
    return [
        Figure(
            caption, chart, f"Predicted against actual for {report.names(shown)}; a perfect model lies on the diagonal."
        )
    ]


def _largest(dataset: Dataset) -> Table:
    report, largest = dataset.report, dataset.data["misses"]["largest"]
    values = [[case["actual"], *(case["predictions"][model] for model in dataset.featured)] for case in largest]
    digits = dataset.digits("bias") if max(abs(v) for row in values for v in row) < 1e13 else Digits(3, True)
    rows = [
        [Cell(shorten(case["case"], 60)), *(Cell(digits(value)) for value in row)]
        for case, row in zip(largest, values, strict=True)
    ]
    headers = [Cell("Case"), Cell("Actual"), *(Cell(report.name(m), colour=report.colour(m)) for m in dataset.featured)]
    caption = f"{dataset.titled('Predictions')} on the cases that {report.name(dataset.leader)} missed most"
    return Table(caption, "t" + "n" * (len(headers) - 1), headers, rows)
