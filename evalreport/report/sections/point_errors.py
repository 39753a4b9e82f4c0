"""What only a point forecast's errors can show: how the price of direction, or the weight on large misses, decides."""

import math

from evalreport.metrics.of_points import BIAS, MAE, RMSE
from evalreport.report.layout.blocks import Block, Figure, Heading, Text
from evalreport.report.layout.charts import Lines
from evalreport.report.sections.parts import model_line
from evalreport.report.view import DatasetView, known
from evalreport.report.words.digits import percent, rough
from evalreport.results.sensitivity import Dominance, PointSensitivity
from evalreport.support.phrases import agree, count, sentences

_MOST_CHANGES = 5


def mae_against_rmse(dataset: DatasetView, point: PointSensitivity) -> list[Block]:
    found, worst = point.mae_against_rmse, point.worst
    if not found:
        return []
    models = found.mae.model, found.rmse.model
    first, second = map(dataset.report.name, models)
    shares = [percent(worst.share_of_squared[model] or 0) for model in models]
    few = "largest miss makes" if worst.cases == 1 else f"{worst.cases:,} largest misses make"
    text = (
        f"MAE prefers {first} and RMSE prefers {second}. {first} is the closer on "
        f"{count(found.mae.closer_on, 'case')} and {second} on {found.rmse.closer_on:,}. RMSE squares each "
        f"miss, so the large ones weigh more: each model's {few} up {shares[0]} of the squared error for {first}, and "
        f"{shares[1]} for {second}."
    )
    return [Text(text, "MAE and RMSE disagree.")]


def by_direction(dataset: DatasetView, point: PointSensitivity) -> list[Block]:
    report, changes = dataset.report, point.cost_ratio_crossovers
    direction = point.direction
    declared = direction.declared_ratio
    source = "prices make" if dataset.result.costs else "quantile makes"
    stated = f"The declared {source} it {rough(declared, 3)} times." if declared else ""
    if not changes:
        ahead = dataset.leaders[MAE.key]
        text = (
            f"At one price per unit for all cases, {report.names(ahead)} {agree(ahead, 'is', 'are')} cheapest "
            "whether too low costs a tenth as much as too high, or ten times as much."
        )
        return [
            Heading("The price of too low against too high does not change the lead"),
            Text(sentences(text, stated)),
        ]

    steps = [f"then {report.name(c.before)}, up to {rough(c.at, 3)} times; " for c in changes[1:_MOST_CHANGES]]
    last = "others" if changes[_MOST_CHANGES:] else report.name(changes[-1].after)
    text = (
        f"At one price per unit for all cases, {report.name(changes[0].before)} is cheapest while too low costs "
        f"under {rough(changes[0].at, 3)} times as much as too high; {''.join(steps)}beyond that, {last}."
    )
    x = sorted({*(step / 20 for step in range(-20, 21)), *(math.log10(change.at) for change in changes)})
    costs = {
        m: [10**at * known(direction.too_low[m]) + known(direction.too_high[m]) for at in x] for m in dataset.ranking
    }
    flags = {math.log10(change.at): rough(change.at, 3) for change in changes[:3]}
    if declared and 0.1 <= declared <= 10:
        flags[math.log10(declared)] = "declared"
    ticks = {math.log10(at): label for at, label in ((0.1, "1/10"), (1 / 3, "1/3"), (1, "1"), (3, "3"), (10, "10"))}
    chart = _behind_best(dataset, x, costs, "Price of too low, as a multiple of the price of too high", ticks, flags)
    return [
        Heading("The lead depends on the price of too low against too high"),
        Text(sentences(text, stated, _bias_explains(dataset, changes[0].before, changes[-1].after))),
        Figure("Cost of the errors as too low gets dearer", chart, text),
    ]


def _bias_explains(dataset: DatasetView, low: str, high: str) -> str:
    """Two models' costs can cross only if one leans higher than the other."""
    lean = dataset.value(high, BIAS) - dataset.value(low, BIAS)
    names = dataset.report.name(high), dataset.report.name(low)
    return f"Bias explains this: {names[0]} predicts {dataset.amount(lean)} higher than {names[1]} on average."


def _behind_best(
    dataset: DatasetView,
    x: list[float],
    curves: dict[str, list[float]],
    x_label: str,
    ticks: dict[float, str],
    flags: dict[float, str],
) -> bytes:
    best = [min(column) for column in zip(*curves.values(), strict=True)]
    behind = {
        model: [100 * (value / least - 1) if least else 0 for value, least in zip(curves[model], best, strict=True)]
        for model in dataset.charted
    }
    # The scale follows the models that lead somewhere, so that a far worse one does not flatten their crossing.
    most = 2.5 * max((max(curve) for curve in behind.values() if min(curve) < 1e-6), default=1) or 1
    lines = [model_line(dataset.report, model, curve) for model, curve in behind.items() if max(curve) <= most]
    note = "; not every model is drawn" if len(lines) < len(dataset.ranking) else ""
    return Lines(x, lines, x_label, f"Percent behind the best model (0 leads{note})", ticks, flags).svg()


def by_size(dataset: DatasetView, point: PointSensitivity) -> list[Block]:
    report, changes = dataset.report, point.power_crossovers
    scale = "Raising each miss to a power sets how much the large ones count: 1 is MAE, 2 is RMSE, and 4 is harsher."
    curves = {model: list(map(known, curve)) for model, curve in point.power_curves.models.items()}
    if not changes:
        steadiest = min(dataset.ranking, key=lambda model: sum(curves[model]))
        by_mae, by_rmse = dataset.leaders[MAE.key], dataset.leaders[RMSE.key]
        leads = "leads or ties" if len(by_mae) > 1 or len(by_rmse) > 1 else "leads"
        text = f"{scale} {report.name(steadiest)} {leads} all the way from 1 to 4."
        effect = "breaks the tie on MAE" if len(by_mae) > len(by_rmse) else "does not change the lead"
        return [Heading(f"The weight on large misses {effect}"), Text(text)]
    steps = [f"{report.name(change.after)} at {change.at:.3f}" for change in changes[:_MOST_CHANGES]]
    text = f"{report.name(changes[0].before)} leads at first, and the lead passes to {', then to '.join(steps)}."
    flags = {change.at: f"{change.at:.2f}" for change in changes[:3]}
    ticks = {1.0: "1 (MAE)", 2.0: "2 (RMSE)", 3.0: "3", 4.0: "4"}
    chart = _behind_best(dataset, point.power_curves.powers, curves, "Power to which each miss is raised", ticks, flags)
    return [
        Heading(f"{report.name(changes[-1].after)} leads once large misses count enough"),
        Text(f"{scale} {text}"),
        Figure("Size of the errors as large misses count for more", chart, text),
    ]


def dominance(dataset: DatasetView, found: Dominance) -> list[Block]:
    report, leader = dataset.report, dataset.report.name(dataset.leader)
    beaten, beating, same = (
        sorted(models, key=dataset.ranking.index)
        for models in (found.leader_dominates, found.dominate_leader, found.same_errors)
    )
    whom = "every other model" if len(beaten) == len(dataset.ranking) - 1 > 1 else report.names(beaten, 4)
    parts = [
        f"{leader} is at least as good as {whom}" if beaten else "",
        f"{report.names(beating)} {agree(beating, 'is', 'are')} at least as good as {leader}" if beating else "",
    ]
    identical = f"{report.names([dataset.leader, *same])} have misses of the very same sizes." if same else ""
    if not any(parts):
        if len(same) == len(dataset.ranking) - 1:
            return [Heading("No weighing of large misses tells the models apart"), Text(identical)]
        depends = f"On these cases, between {leader} and each {'other rival' if same else 'rival'}"
        depends += ", some way of weighing large misses favours the one, and some way the other."
        text = sentences(identical, depends)
        return [Heading(f"How misses are weighed decides between {leader} and its rivals"), Text(text)]
    text = (
        f"However heavily large misses are weighed, {', and '.join(filter(None, parts))} on these cases. That counts "
        "misses in the outcome's own unit, too high and too low alike. It can happen by chance between equal models, "
        "so it is no verdict."
    )
    winner, losers = (report.names(beating[:1]), leader) if beating else (leader, report.names(beaten, 2))
    return [
        Heading(f"On these cases {winner} is no worse than {losers}, however large misses are weighed"),
        Text(sentences(text, identical)),
    ]
