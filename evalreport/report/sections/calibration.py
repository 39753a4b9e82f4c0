"""Which way the predictions lean, overall and by their size, and whether rescaling would mend that."""

from evalreport.metrics.of_points import MAX_ERROR
from evalreport.report.layout.blocks import (
    Block,
    Cell,
    Chapter,
    Figure,
    Header,
    NumberHeader,
    Panel,
    TableBlock,
    paragraph,
)
from evalreport.report.layout.charts import INK, Line, Plot
from evalreport.report.sections.parts import (
    Lean,
    foremost,
    in_focus,
    left_out,
    model_cell,
    model_keys,
    model_lines,
    rivals,
    scores_ranges,
    where,
)
from evalreport.report.view import DatasetView
from evalreport.report.words.digits import percent
from evalreport.results.diagnostics import Misses
from evalreport.results.forecasts import Calibration
from evalreport.support.phrases import sentences

_ENOUGH_TO_RESCALE = 1000  # cases. On fewer, much of what a fitted rescaling saves is luck
_NOTABLE = 0.05  # of a model's score
_LEANS_ON_PURPOSE = ("median", "ratio", "declared quantile", "cheapest")


def section(dataset: DatasetView) -> Chapter | None:
    if (misses := dataset.result.misses) is None or scores_ranges(dataset):
        return None
    report, lean, found = dataset.report, Lean(dataset), dataset.result.calibration
    model = next(one for one in (in_focus(dataset), *misses.models) if one in misses.models)
    if dataset.value(model, MAX_ERROR) == 0:
        return None
    heading = f"On average {report.name(model)} predicts {lean.in_words(lean.overall(model) or 0)}"
    blocks = paragraph(_is_chance(dataset, model), _usual_misses(dataset, misses, model))
    if found and found.uncertainty:
        blocks += _calibration(dataset, found, model)
    return Chapter("Bias and calibration", heading, blocks) if blocks else None


def _is_chance(dataset: DatasetView, model: str) -> str:
    bias = dataset.entry(model, Lean(dataset).metric)
    if bias.low is None or bias.high is None:
        return ""
    if bias.low <= 0 <= bias.high:
        return "Chance could explain what bias there is."
    aim = f"{dataset.metric.label} does not ask for the right total: it rewards {dataset.metric.words.rewards}."
    return sentences(
        "That is more than chance would explain.", aim if dataset.metric.rewards in _LEANS_ON_PURPOSE else ""
    )


def _usual_misses(dataset: DatasetView, misses: Misses, model: str) -> str:
    def off(overshoot: float) -> str:
        return (
            f"{dataset.amount(abs(overshoot))} too {'high' if overshoot > 0 else 'low'}"
            if overshoot
            else "exactly right"
        )

    low, *_, high = misses.models[model].spread
    if dataset.cases < 20 or off(low) == off(high):
        return ""
    return f"About nine in ten predictions of {dataset.report.name(model)} lie between {off(low)} and {off(high)}."


def _calibration(dataset: DatasetView, found: Calibration, model: str) -> list[Block]:
    report, metric = dataset.report, dataset.metrics[found.metric]
    scores = {one: dataset.value(one, metric) for one in found.models}
    shares = {one: (own.miscalibration or 0) / (scores[one] or 1) for one, own in found.models.items()}
    drawn = [one for one in foremost(report, dataset.verdict, 3) if one in found.models]
    blocks: list[Block] = (
        [_tenths(dataset, found, drawn)] if any(len(found.models[one].tenths) > 1 for one in drawn) else []
    )
    if dataset.cases < _ENOUGH_TO_RESCALE:
        return blocks
    if max(shares.values()) < _NOTABLE:
        who = "any model shown here" if len(shares) > 1 else report.name(model)
        return blocks + paragraph(
            f"No rescaling would take as much as {percent(_NOTABLE)} off the {metric.term} of {who}."
        )

    digits, lean = dataset.digits(metric), Lean(dataset)
    rows = [
        [
            model_cell(report, one),
            Cell(lean.signed(lean.overall(one))),
            *(Cell(digits(figure)) for figure in (own.discrimination, own.miscalibration, scores[one])),
        ]
        for one, own in found.models.items()
    ]
    headers = [
        Header("Model"),
        NumberHeader("Bias", lean.unit),
        NumberHeader("What it knows", "discrimination; more is better"),
        NumberHeader("Lost to a wrong scale", "miscalibration; less is better"),
        NumberHeader(metric.label, dataset.unit(metric)),
    ]
    note = (
        f"Always predicting the mean would score {digits(found.uncertainty)}. A model's {metric.term} is that, less "
        "what it knows, plus what it loses."
    )
    note = sentences(note, left_out(list(found.models), dataset.verdict))
    text = paragraph(
        "A model can be wrong in two ways. It may not know which cases are high and which are low, or it may know and "
        "put them on the wrong scale, which rescaling can mend.",
        f"A rescaling fitted to these very cases would take {percent(shares[model])} off the {metric.term} of "
        f"{report.name(model)}; on new ones it would take less, and perhaps nothing."
        if shares[model] >= 0.001
        else "",
        _what_separates(dataset, found, scores),
    )
    return [*blocks, *text, TableBlock(f"Knowledge and scale{where(dataset)}", headers, rows, note)]


def _what_separates(dataset: DatasetView, found: Calibration, scores: dict[str, float]) -> str:
    pair = [model for model in rivals(dataset.report, dataset.verdict) if model in scores]
    if len(pair) < 2 or scores[pair[0]] == scores[pair[1]]:
        return ""
    better, worse = sorted(pair, key=lambda model: scores[model])
    by_scale = (found.models[worse].miscalibration or 0) - (found.models[better].miscalibration or 0)
    is_scale = by_scale > (scores[worse] - scores[better]) / 2
    bias = dataset.entry(worse, Lean(dataset).metric)
    if is_scale and (bias.low or 0) <= 0 <= (bias.high or 0):  # a few large outcomes can look like a wrong scale
        return ""
    why = "its scale is further off" if is_scale else "it knows less"
    names = dataset.report.name(worse), dataset.report.name(better)
    return f"On {dataset.metrics[found.metric].term}, {names[0]} is behind {names[1]} mainly because {why}."


def _tenths(dataset: DatasetView, found: Calibration, models: list[str]) -> Figure:
    report = dataset.report
    outcomes: list[Line] = []
    overshoots: list[Line] = []
    for model in models:
        tenths = found.models[model].tenths
        x = [tenth.prediction for tenth in tenths]
        outcomes += model_lines(report, x, {model: [tenth.actual for tenth in tenths]})
        overshoots += model_lines(report, x, {model: [tenth.prediction - tenth.actual for tenth in tenths]})
    predictions = [x for line in outcomes for x in line.x]
    ends, x_label = [min(predictions), max(predictions)], dataset.titled("Average prediction")
    panels = [
        Panel(dataset.titled("Average outcome"), Plot([*outcomes, Line(INK, ends, ends, "guide")], x_label)),
        Panel(dataset.titled("Prediction minus outcome"), Plot(overshoots, x_label, with_zero=True)),
    ]
    note = (
        "Each point is a tenth of the cases, by the size of the prediction. A model that is right on average at every "
        "size follows the diagonal, and 0 in the second chart."
    )
    return Figure(f"Outcomes against predictions{where(dataset)}", panels, model_keys(report, models), note)
