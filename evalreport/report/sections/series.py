"""The groups one by one: the spread of gains, how many each model wins, and where the chosen one loses most."""

from itertools import pairwise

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
from evalreport.report.layout.charts import Area, Plot
from evalreport.report.sections.parts import model_headers, where
from evalreport.report.view import DatasetView
from evalreport.report.view.names import segment_value
from evalreport.report.words.digits import exact
from evalreport.report.words.size import wins
from evalreport.results.forecasts import SeriesRecord
from evalreport.support.phrases import agree, capital, listing

_LEAST_DRAWN = 8
_MOST_WINNERS = 8


def section(dataset: DatasetView) -> Chapter | None:
    if (record := dataset.scoring.series) is None:
        return None
    report, groups, among = dataset.report, dataset.groups, dataset.in_groups
    model, rival = report.name(record.model), report.name(record.rival)
    winners = sorted((pair for pair in record.wins.items() if pair[1]), key=lambda pair: (-pair[1], pair[0]))
    best = listing((f"{report.name(winner)} {among} {won:,}" for winner, won in winners[:_MOST_WINNERS]), _MOST_WINNERS)
    level = record.count - record.ahead_in - record.behind_in
    tied = record.count - sum(record.wins.values())
    blocks = paragraph(
        f"It is behind {among} {record.behind_in:,}" + (f" and level {among} {level:,}." if level else ".")
        if record.behind_in
        else "",
        f"Of all the models, the best is {best}." if winners and len(record.wins) > 2 else "",
        f"The other {tied:,} {agree(tied, 'is a tie', 'are ties')}."
        if winners and len(record.wins) > 2 and tied
        else "",
        "Picking each one's winner after the fact would partly pick luck." if winners[1:] else "",
    )
    if record.count >= _LEAST_DRAWN:
        blocks.append(_spread_of_gains(dataset, record))
    blocks += _largest_losses(dataset, record)
    heading = f"{model} is ahead of {rival} {among} {wins(record.ahead_in, record.count, 'group', groups)}"
    return Chapter(f"{capital(groups)} one by one", heading, blocks)


def _spread_of_gains(dataset: DatasetView, record: SeriesRecord) -> Figure:
    report, edges = dataset.report, record.gain_edges
    step = edges[1] - edges[0]
    bars = []
    for (start, end), groups in zip(
        pairwise([edges[0] - step, *edges, edges[-1] + step]), record.gain_counts, strict=True
    ):
        colour = report.colour(record.model if start >= 0 else record.rival)
        bars.append(Area(colour, [start + step / 20, end - step / 20], [0, 0], [groups, groups], opacity=0.85))
    ticks = {edge: exact(edge) for edge in edges[1::2]}
    plot = Plot([], "Worse  ←  gain in percent of the error  →  better", ticks, bars, counts=True)
    caption = f"The gain of {report.name(record.model)} over {report.name(record.rival)}{where(dataset)}"
    has_outer = record.gain_counts[0] or record.gain_counts[-1]
    note = f"The outer bars hold all that lie beyond {exact(edges[-1])}%." if has_outer else ""
    return Figure(caption, [Panel(f"Number of {dataset.groups}", plot)], note=note)


def _largest_losses(dataset: DatasetView, record: SeriesRecord) -> list[Block]:
    report, digits, losses = dataset.report, dataset.digits(), record.largest_losses
    if not losses:
        return []
    model, rival = report.name(record.model), report.name(record.rival)
    if losses[0].series is None:
        ours, theirs = (dataset.with_unit(digits(score)) for score in (losses[0].score, losses[0].rival_score))
        scores = f"Where {model} loses most in total error, it scores {ours} against {theirs} for {rival}."
        is_defined = losses[0].score is not None and losses[0].rival_score is not None
        named = f"“name_cases: true” in the config names the {dataset.groups} where it loses most."
        return paragraph(scores, named) if is_defined else []
    rows = [
        [
            Cell(segment_value(loss.series or "")),
            Cell(f"{loss.cases:,}"),
            Cell(digits(loss.score)),
            Cell(digits(loss.rival_score)),
        ]
        for loss in losses
    ]
    headers = [
        Header(capital(dataset.groups)),
        NumberHeader("Cases"),
        *model_headers(report, (record.model, record.rival)),
    ]
    note = "In order of what each adds to the overall error."
    return [TableBlock(f"{dataset.label()} where {model} loses most{where(dataset)}", headers, rows, note)]
