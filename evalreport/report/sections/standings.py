"""Page one's chart: the primary metric by model, best first, with the interval of each gap."""

from evalreport.report.blocks import Cell, Ruler, Table
from evalreport.report.digits import exact
from evalreport.report.sections.parts import model_cell
from evalreport.report.view import Report
from evalreport.report.words.standings import Standings
from evalreport.support.phrases import capital, sentences


def chart(report: Report, most: int) -> Table:
    standings = Standings(report, most)
    shown, gaps, dataset = standings.shown, report.verdict["gaps"], report.main
    target = report.verdict["target_test"] and report.verdict["target_test"]["target"]
    scores = Ruler(target, *(standings.values[model] for model in shown))
    behind = Ruler(*(bound for model in shown[1:] for bound in gaps[model].values()))

    has_intervals = any(gap["low"] is not None for gap in gaps.values())

    leading = (shown[0], *report.verdict["tied"])
    rows = []
    for model in shown:
        colour = report.colour(model)
        bar = [scores.mark("bar", 0, standings.values[model], colour)]
        row = [model_cell(report, model), Cell(standings.score(model), strong=model in leading)]
        zero = [scores.mark("rule", 0)] * any(standings.values[other] < 0 for other in shown)
        row.append(Cell(marks=[*bar, *zero, *([] if target is None else [scores.mark("goal", target)])]))
        if len(shown) > 1:
            marks = [behind.mark("rule", 0)]
            if gap := gaps.get(model):
                if gap["low"] is not None and gap["high"] is not None:
                    marks.append(behind.mark("line", gap["low"], gap["high"], colour))
                marks.append(behind.mark("dot", gap["value"], colour=colour))
            size, span = standings.gap(model)
            row += [Cell(marks=marks), Cell(size), *[Cell(note=span)] * has_intervals]
        rows.append(row)

    metric = report.metric
    direction = "Higher" if metric.higher_is_better and dataset else "Lower"
    headers = [
        Cell("Model"),
        Cell(standings.score_label, standings.score_unit),
        Cell(note=f"{direction.lower()} is better"),
    ]
    if len(shown) > 1:
        headers += [Cell(note="behind the leader"), Cell(standings.gap_label)]
        headers += [Cell(note=f"{report.confidence} interval")] * has_intervals
    note = sentences(
        f"{metric.label} is {metric.words.meaning}.",
        "" if dataset else "It is combined over the datasets by its geometric mean.",
        "" if target is None else f"The dotted line is the target, {exact(target)}.",
        "A gap whose interval reaches 0 is too close to call." * has_intervals,
        standings.omitted,
    )
    caption = f"{capital(metric.words.name)} by model, best first"
    return Table(caption, "tnppnn"[: len(headers)], headers, rows, note, "standings")
