"""What only a point forecast's errors can show: how the price of direction, or the weight on large misses, decides."""

import math
from dataclasses import replace

from evalreport.metrics.of_points import BIAS, MAE
from evalreport.report.layout.blocks import Block, Figure, Heading, Panel, paragraph
from evalreport.report.layout.charts import Plot
from evalreport.report.sections.parts import model_keys, model_lines, where
from evalreport.report.view import DatasetView, known
from evalreport.report.words.digits import exact, percent
from evalreport.results.sensitivity import PointSensitivity
from evalreport.support.phrases import agree, count, listing, sentences

_MOST_CHANGES = 4
_MOST_BEHIND = 40  # percent
_RATIO_TICKS = {math.log10(at): text for at, text in ((0.1, "1/10"), (1 / 3, "1/3"), (1, "1"), (3, "3"), (10, "10"))}
_POWERS = "Raising each miss to a power makes the large ones count for more: 1 is MAE, and 2 is RMSE."
_POWER_TICKS = {1.0: "1 (MAE)", 2.0: "2 (RMSE)", 3.0: "3", 4.0: "4"}


def changes(dataset: DatasetView, point: PointSensitivity) -> list[Block]:
    """The ways of weighing misses that change the lead."""
    blocks: list[Block] = []
    if point.cost_ratio_crossovers:
        blocks += _by_direction(dataset, point)
    if point.mae_against_rmse:
        blocks += _by_size(dataset, point)
    return blocks


def in_a_line(dataset: DatasetView, point: PointSensitivity) -> list[str]:
    """The others, which need a sentence each."""
    report, said = dataset.report, []
    if not point.cost_ratio_crossovers:
        ahead = dataset.leaders[MAE.key]
        said.append(
            f"At one price per unit, {report.names(ahead)} {agree(ahead, 'is', 'are')} cheapest whether too low costs "
            f"a tenth as much as too high, or ten times as much. {_declared_ratio(dataset, point)}".rstrip()
        )
    if point.mae_against_rmse:
        return said
    if point.power_crossovers:
        said.append(f"{_POWERS} {_passes(dataset, point)}")
    else:
        curves = point.power_curves.models
        steadiest = min(sorted(dataset.ranking), key=lambda model: sum(map(known, curves[model])))
        said.append(
            f"No model has smaller errors than {report.name(steadiest)}, whether large misses count in proportion "
            "(MAE), squared (RMSE) or up to the fourth power."
        )
    return said


def _multiple(at: float) -> str:
    return exact(float(f"{at:.3g}"))


def _ratio(at: float) -> str:
    """Such as "3 times as much as"."""
    text = _multiple(at)
    return "the same as" if text == "1" else f"{text} times as much as"


def _declared_ratio(dataset: DatasetView, point: PointSensitivity) -> str:
    if not (declared := point.direction.declared_ratio):
        return ""
    source = "prices" if dataset.result.costs else "quantile"
    return f"By the declared {source}, too low costs {_ratio(declared)} too high."


def _by_direction(dataset: DatasetView, point: PointSensitivity) -> list[Block]:
    report, found, direction = dataset.report, point.cost_ratio_crossovers, point.direction
    declared = direction.declared_ratio
    steps = [f"to {report.name(change.after)} at {_multiple(change.at)}" for change in found[1:_MOST_CHANGES]]
    text = sentences(
        f"At one price per unit, {report.name(found[0].before)} is cheapest until too low costs "
        f"{_ratio(found[0].at)} too high, when {report.name(found[0].after)} takes over.",
        f"The lead then passes {listing(steps)}{', and on' if found[_MOST_CHANGES:] else ''}." if steps else "",
        _bias_explains(dataset, found[0].before, found[-1].after),
        _declared_ratio(dataset, point),
    )
    x = sorted({*(step / 20 for step in range(-20, 21)), *(math.log10(change.at) for change in found)})
    costs = {
        m: [10**at * known(direction.too_low[m]) + known(direction.too_high[m]) for at in x] for m in dataset.ranking
    }
    flags = {math.log10(change.at): _multiple(change.at) for change in found[:_MOST_CHANGES]}
    if declared and 0.1 <= declared <= 10:
        flags[math.log10(declared)] = "declared"
    frame = Plot([], "Price of too low, as a multiple of the price of too high", _RATIO_TICKS, flags=flags)
    return [
        Heading("The lead depends on the price of too low against too high"),
        *paragraph(text),
        _behind_best(dataset, "Cost of the errors as too low gets dearer", frame, x, costs),
    ]


def _bias_explains(dataset: DatasetView, low: str, high: str) -> str:
    """Two models' costs can cross only if one leans higher than the other."""
    lean = dataset.value(high, BIAS) - dataset.value(low, BIAS)
    names = dataset.report.name(high), dataset.report.name(low)
    return f"Bias explains this: {names[0]} predicts {dataset.amount(lean)} higher than {names[1]} on average."


def _behind_best(
    dataset: DatasetView, caption: str, frame: Plot, x: list[float], curves: dict[str, list[float]]
) -> Figure:
    best = [min(column) for column in zip(*curves.values(), strict=True)]
    behind = {
        model: [100 * (value / least - 1) if least else 0 for value, least in zip(curves[model], best, strict=True)]
        for model in dataset.charted
    }
    # The scale follows the models that lead somewhere, so that a far worse one does not flatten their crossing.
    most = 1.2 * max((max(curve) for curve in behind.values() if min(curve) < 1e-6), default=1) or 1
    most = min(most, _MOST_BEHIND)
    drawn = {model: curve for model, curve in behind.items() if min(curve) < most}
    plot = replace(frame, lines=model_lines(dataset.report, x, drawn), ceiling=most)
    panel = Panel("Percent behind the best model; the one at 0 leads", plot)
    note = sentences(
        "A line stops where it leaves the top of the chart." if any(max(one) > most for one in drawn.values()) else "",
        "Models that are never near the lead are not drawn." if len(drawn) < len(dataset.ranking) else "",
    )
    return Figure(f"{caption}{where(dataset)}", [panel], model_keys(dataset.report, drawn), note)


def _passes(dataset: DatasetView, point: PointSensitivity) -> str:
    report, found = dataset.report, point.power_crossovers
    steps = [f"to {report.name(change.after)} at {change.at:.2f}" for change in found[:_MOST_CHANGES]]
    return (
        f"{report.name(found[0].before)} has the smallest errors at first, and the lead passes {', then '.join(steps)}."
    )


def _by_size(dataset: DatasetView, point: PointSensitivity) -> list[Block]:
    found, worst = known(point.mae_against_rmse), point.worst
    models = found.mae.model, found.rmse.model
    first, second = map(dataset.report.name, models)
    shares = [percent(worst.share_of_squared[model] or 0) for model in models]
    few = "largest miss makes" if worst.cases == 1 else f"{worst.cases:,} largest misses make"
    text = sentences(
        f"{first} is the closer on {count(found.mae.closer_on, 'case')} and {second} on {found.rmse.closer_on:,}.",
        "RMSE squares each miss, so the large ones weigh more.",
        f"Each model's {few} up {shares[0]} of the squared error for {first}, and {shares[1]} for {second}."
        if shares[0] != shares[1]
        else "",
    )
    blocks: list[Block] = [Heading(f"MAE prefers {first}, and RMSE prefers {second}")]
    if not point.power_crossovers:
        return blocks + paragraph(text)
    blocks += paragraph(text, _POWERS, _passes(dataset, point))
    if dataset.metric.rewards in ("median", "mean"):  # otherwise neither metric decides, and words are enough
        curves = {model: list(map(known, curve)) for model, curve in point.power_curves.models.items()}
        flags = {change.at: f"{change.at:.2f}" for change in point.power_crossovers[:_MOST_CHANGES]}
        frame = Plot([], "Power to which each miss is raised", _POWER_TICKS, flags=flags)
        caption = "Size of the errors as large misses count for more"
        blocks.append(_behind_best(dataset, caption, frame, point.power_curves.powers, curves))
    return blocks
