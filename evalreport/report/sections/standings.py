"""Page one's chart: the primary metric by model, best first, with the interval of each gap."""

from evalreport.report.layout.blocks import Cell, Header, NumberHeader, PlotHeader, Ruler, TableBlock
from evalreport.report.sections.parts import model_cell
from evalreport.report.view import Report, known
from evalreport.report.words.digits import exact
from evalreport.report.words.leaderboard import Leaderboard
from evalreport.support.phrases import capital, sentences


def chart(report: Report, most: int) -> TableBlock:
    standings = Leaderboard(report, most)
    shown, gaps, dataset = standings.shown, report.verdict.gaps, report.main
    target = report.verdict.target_test.target if report.verdict.target_test else None
    scores = Ruler(target, *(standings.values[model] for model in shown))
    behind = Ruler(*(bound for model in shown[1:] for bound in (gaps[model].value, gaps[model].low, gaps[model].high)))

    has_intervals = any(gap.low is not None for gap in gaps.values())

    leading = (shown[0], *report.verdict.tied)
    rows = []
    for model in shown:
        colour = report.colour(model)
        bar = [scores.mark("bar", 0, standings.values[model], colour)]
        row = [model_cell(report, model), Cell(standings.score(model), strong=model in leading)]
        if any(standings.values[other] < 0 for other in shown):
            bar.append(scores.mark("rule", 0))
        if target is not None:
            bar.append(scores.mark("goal", target))
        row.append(Cell(marks=bar))
        if len(shown) > 1:
            marks = [behind.mark("rule", 0)]
            if gap := gaps.get(model):
                if gap.low is not None and gap.high is not None:
                    marks.append(behind.mark("line", gap.low, gap.high, colour))
                marks.append(behind.mark("dot", known(gap.value), colour=colour))
            size, span = standings.gap(model)
            row += [Cell(marks=marks), Cell(size)]
            if has_intervals:
                row.append(Cell(note=span))
        rows.append(row)

    metric = report.metric
    direction = "Higher" if metric.higher_is_better and dataset else "Lower"
    headers = [
        Header("Model"),
        NumberHeader(standings.score_label, standings.score_unit),
        PlotHeader(note=f"{direction.lower()} is better"),
    ]
    if len(shown) > 1:
        headers += [PlotHeader(note="behind the leader"), NumberHeader(standings.gap_label)]
        if has_intervals:
            headers.append(NumberHeader(note=f"{report.confidence} interval"))
    note = sentences(
        f"{metric.label} is {metric.words.meaning}.",
        "" if dataset else "It is combined over the datasets by its geometric mean.",
        "" if target is None else f"The dotted line is the target, {exact(target)}.",
        "A gap whose interval reaches 0 is too close to call." if has_intervals else "",
        standings.note,
    )
    caption = f"{capital(metric.words.name)} by model, best first"
    return TableBlock(caption, headers, rows, note, "standings")
