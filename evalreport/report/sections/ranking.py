"""What would change the ranking: the metric, the cost of direction, the cases, and the weight on large misses."""

import math

from evalreport.metrics.catalogue import METRICS
from evalreport.report.blocks import Block, Cell, Figure, Heading, Section, Table, Text
from evalreport.report.charts import Lines
from evalreport.report.digits import percent, rough
from evalreport.report.sections import breakdown
from evalreport.report.sections.parts import model_cell, model_line
from evalreport.report.view import Dataset
from evalreport.report.words import findings
from evalreport.support.phrases import agree, count, listing, sentences, shorten

_MOST_CHANGES = 5


def section(dataset: Dataset) -> Section:
    report, leaders = dataset.report, dataset.sensitivity["leaders"]
    dissent = findings.dissenting(leaders, report.metric.key)
    if dissent:
        ahead = leaders[dissent[0]]
        heading = f"{report.names(ahead, 2)} {agree(ahead, 'leads', 'lead')} if {METRICS[dissent[0]].words.stance}"
    else:
        heading = findings.agreement(report, leaders)
    blocks = [
        *_by_metric(dataset, dissent),
        *_by_direction(dataset),
        *breakdown.by_segment(dataset),
        *breakdown.over_time(dataset),
        *_by_cases(dataset),
        *_by_size(dataset),
        *_dominance(dataset),
    ]
    return Section("What would change the ranking", heading, blocks)


def _by_metric(dataset: Dataset, dissent: list[str]) -> list[Block]:
    report, ranks = dataset.report, dataset.sensitivity["ranks"]
    change = f"{findings.change(dataset.verdict)} under {findings.labels(dissent, 16)}."
    changes = change if dissent else "No metric changes the lead."
    first = findings.under_metric(dataset, dissent[0]) if dissent else ""
    descriptive = "This section describes these cases; only the primary metric has a verdict."
    headers = [Cell("Model"), *(Cell(METRICS[key].label) for key in ranks)]
    rows = [
        [model_cell(report, model), *(Cell(str(rank[model]), strong=rank[model] == 1) for rank in ranks.values())]
        for model in dataset.ranking
    ]
    table = Table("Each model's rank under each metric", "t" + "n" * len(ranks), headers, rows)
    why = _mae_against_rmse(dataset)
    return [
        Text(sentences(changes, first, descriptive)),
        *([Text(why, "MAE and RMSE disagree.")] if why else []),
        table,
    ]


def _mae_against_rmse(dataset: Dataset) -> str:
    found, worst = dataset.sensitivity["mae_against_rmse"], dataset.sensitivity["worst"]
    if not found:
        return ""
    first, second = (dataset.report.name(found[key]["model"]) for key in ("mae", "rmse"))
    shares = [percent(worst["share_of_squared"][found[key]["model"]]) for key in ("mae", "rmse")]
    few = "largest miss makes" if worst["cases"] == 1 else f"{worst['cases']:,} largest misses make"
    return (
        f"MAE prefers {first} and RMSE prefers {second}. {first} is the closer on "
        f"{count(found['mae']['closer_on'], 'case')} and {second} on {found['rmse']['closer_on']:,}. RMSE squares each "
        f"miss, so the large ones weigh more: each model's {few} up {shares[0]} of the squared error for {first}, and "
        f"{shares[1]} for {second}."
    )


def _by_direction(dataset: Dataset) -> list[Block]:
    report, changes = dataset.report, dataset.sensitivity["cost_ratio_crossovers"]
    direction = dataset.sensitivity["direction"]
    declared = direction["declared_ratio"]
    source = "prices make" if dataset.data["costs"] else "quantile makes"
    stated = f"The declared {source} it {rough(declared, 3)} times." if declared else ""
    if not changes:
        ahead = dataset.sensitivity["leaders"]["mae"]
        text = (
            f"At one price per unit for all cases, {report.names(ahead)} {agree(ahead, 'is', 'are')} cheapest "
            "whether too low costs a tenth as much as too high, or ten times as much."
        )
        return [
            Heading("The price of too low against too high does not change the lead"),
            Text(sentences(text, stated)),
        ]

    steps = [f"then {report.name(c['before'])}, up to {rough(c['at'], 3)} times; " for c in changes[1:_MOST_CHANGES]]
    last = "others" if changes[_MOST_CHANGES:] else report.name(changes[-1]["after"])
    text = (
        f"At one price per unit for all cases, {report.name(changes[0]['before'])} is cheapest while too low costs "
        f"under {rough(changes[0]['at'], 3)} times as much as too high; {''.join(steps)}beyond that, {last}."
    )
    x = sorted({*(step / 20 for step in range(-20, 21)), *(math.log10(change["at"]) for change in changes)})
    costs = {m: [10**at * direction["too_low"][m] + direction["too_high"][m] for at in x] for m in dataset.ranking}
    flags = {math.log10(change["at"]): rough(change["at"], 3) for change in changes[:3]}
    if declared and 0.1 <= declared <= 10:
        flags[math.log10(declared)] = "declared"
    ticks = {math.log10(at): label for at, label in ((0.1, "1/10"), (1 / 3, "1/3"), (1, "1"), (3, "3"), (10, "10"))}
    chart = _behind_best(dataset, x, costs, "Price of too low, as a multiple of the price of too high", ticks, flags)
    return [
        Heading("The lead depends on the price of too low against too high"),
        Text(sentences(text, stated, _bias_explains(dataset, changes[0]["before"], changes[-1]["after"]))),
        Figure("Cost of the errors as too low gets dearer", chart, text),
    ]


def _bias_explains(dataset: Dataset, low: str, high: str) -> str:
    """Two models' costs can cross only if one leans higher than the other."""
    lean = dataset.value(high, "bias") - dataset.value(low, "bias")
    names = dataset.report.name(high), dataset.report.name(low)
    return f"Bias explains this: {names[0]} predicts {dataset.amount(lean)} higher than {names[1]} on average."


def _behind_best(
    dataset: Dataset,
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
    note = "; not every model is drawn" * (len(lines) < len(dataset.ranking))
    return Lines(x, lines, x_label, f"Percent behind the best model (0 leads{note})", ticks, flags).svg()


def _by_cases(dataset: Dataset) -> list[Block]:
    report, cases = dataset.report, dataset.sensitivity["cases_to_flip"]
    if report.metric.quantile:
        return []
    if cases is None:
        text = f"No rival does better than {report.name(dataset.leader)} on any case, by {report.metric.term}."
        return [Heading("No removal of cases changes the lead"), Text(text)]
    first = [f"“{shorten(case, 60)}”" for case in dataset.sensitivity["flip"]["first_cases"]]
    listed = (
        f"{agree(first, 'That case is', 'They are' if len(first) == cases else 'The first are')} {listing(first, 5)}."
    )
    context = (
        "These are picked after the fact, and even for equal models the count grows only like the square root of the "
        "number of cases, so a small share of a large set is no sign of fragility."
    )
    return [
        Heading(
            f"Removing {count(cases, 'case')} {'breaks the tie' if dataset.verdict['tied'] else 'changes the lead'}"
        ),
        Text(sentences(findings.flip(dataset), listed, context if dataset.cases >= 100 else "")),
    ]


def _by_size(dataset: Dataset) -> list[Block]:
    report, changes = dataset.report, dataset.sensitivity["power_crossovers"]
    scale = "Raising each miss to a power sets how much the large ones count: 1 is MAE, 2 is RMSE, and 4 is harsher."
    if not changes:
        curves = dataset.sensitivity["power_curves"]["models"]
        steadiest = min(dataset.ranking, key=lambda model: sum(curves[model]))
        ties = any(len(dataset.sensitivity["leaders"][key]) > 1 for key in ("mae", "rmse"))
        text = f"{scale} {report.name(steadiest)} leads{' or ties' * ties} all the way from 1 to 4."
        by_mae, by_rmse = (dataset.sensitivity["leaders"][key] for key in ("mae", "rmse"))
        effect = "breaks the tie on MAE" if len(by_mae) > len(by_rmse) else "does not change the lead"
        return [Heading(f"The weight on large misses {effect}"), Text(text)]
    steps = [f"{report.name(change['after'])} at {change['at']:.3f}" for change in changes[:_MOST_CHANGES]]
    text = f"{report.name(changes[0]['before'])} leads at first, and the lead passes to {', then to '.join(steps)}."
    curves = dataset.sensitivity["power_curves"]
    flags = {change["at"]: f"{change['at']:.2f}" for change in changes[:3]}
    ticks = {1.0: "1 (MAE)", 2.0: "2 (RMSE)", 3.0: "3", 4.0: "4"}
    chart = _behind_best(
        dataset, curves["powers"], curves["models"], "Power to which each miss is raised", ticks, flags
    )
    return [
        Heading(f"{report.name(changes[-1]['after'])} leads once large misses count enough"),
        Text(f"{scale} {text}"),
        Figure("Size of the errors as large misses count for more", chart, text),
    ]


def _dominance(dataset: Dataset) -> list[Block]:
    report, found, leader = dataset.report, dataset.sensitivity["dominance"], dataset.report.name(dataset.leader)

    def ranked(key: str) -> list[str]:
        return [model for model in dataset.ranking if model in found[key]]

    beaten, beating, same = ranked("leader_dominates"), ranked("dominate_leader"), ranked("same_errors")
    whom = "every other model" if len(beaten) == len(dataset.ranking) - 1 > 1 else report.names(beaten, 4)
    parts = [
        f"{leader} is at least as good as {whom}" if beaten else "",
        f"{report.names(beating)} {agree(beating, 'is', 'are')} at least as good as {leader}" if beating else "",
    ]
    identical = f"{report.names([dataset.leader, *same])} have misses of the very same sizes." if same else ""
    if not any(parts):
        if len(same) == len(dataset.ranking) - 1:
            return [Heading("No weighing of large misses tells the models apart"), Text(identical)]
        depends = f"On these cases, between {leader} and each {'other ' * bool(same)}rival"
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
