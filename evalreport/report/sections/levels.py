"""The scores and the verdict once forecasts and outcomes are added up."""

from evalreport.metrics.of_points import BIAS, MAE
from evalreport.report.layout.blocks import Block, Cell, Chapter, Header, TableBlock, bullets, paragraph
from evalreport.report.sections.parts import Lean, foremost, lead_in_words, left_out, model_headers, rivals
from evalreport.report.view import DatasetView
from evalreport.support.phrases import capital, count, listing, sentences

_MOST_MODELS = 4
_MOST_REMARKS = 8


def section(dataset: DatasetView) -> Chapter | None:
    """`dataset` is at the level that decides."""
    if not dataset.result.levels:
        return None
    report, views = dataset.report, [dataset.at(None), *dataset.levels]
    changed = [view for view in views if dataset.leader not in (view.leader, *view.verdict.tied)]
    blocks: list[Block] = paragraph(
        "Whoever plans with totals feels only the error of the total. So here forecasts and outcomes are added up "
        "first, and then scored: misses in opposite directions cancel, and a steady bias does not.",
        _cause(dataset, changed[0]) if changed else "",
    )
    blocks.append(_table(dataset, views))
    lacking = [
        f"{_name(view)}: {report.shortened(remark.message)}"
        for view in views
        if view.sums
        for remark in view.sums.remarks
    ]
    more = [f"results.json holds {len(lacking) - _MOST_REMARKS} more such notes."] if lacking[_MOST_REMARKS:] else []
    return Chapter(
        "When forecasts are added up", _finding(dataset, changed), [*blocks, *bullets(lacking[:_MOST_REMARKS] + more)]
    )


def _name(view: DatasetView) -> str:
    return capital(view.added_up or "with nothing added up")


def _finding(dataset: DatasetView, changed: list[DatasetView]) -> str:
    report, leader = dataset.report, dataset.report.name(dataset.leader)
    if len(dataset.ranking) == 1:
        return f"The error of {leader} at each level"
    if changed:
        return f"{_name(changed[0])}, {report.name(changed[0].leader)} has the best score, and not {leader}"
    return f"{leader} has the best score at every level"


def _cause(dataset: DatasetView, other: DatasetView) -> str:
    """Bias is the cause where it is most of the error that is left in the sums."""
    summed, loser = (other, dataset.leader) if other.cases < dataset.cases else (dataset, other.leader)
    scores, lean = summed.scoring.scores[loser], Lean(summed)
    if BIAS.key not in scores or MAE.key not in scores:
        return ""
    own, winners = lean.overall(loser), lean.overall(summed.leader)
    is_most = abs(scores[BIAS.key].value or 0) >= (scores[MAE.key].value or 0) / 2
    if own is None or winners is None or not is_most or abs(own) <= abs(winners):
        return ""
    names = dataset.report.name(loser), dataset.report.name(summed.leader)
    return (
        f"That is why {names[0]} loses its lead: it runs {lean.in_words(own)}, and {names[1]} {lean.in_words(winners)}."
    )


def _table(dataset: DatasetView, views: list[DatasetView]) -> TableBlock:
    report, several = dataset.report, len(dataset.ranking) > 1
    wanted = [*rivals(report, dataset.verdict), *(view.leader for view in views), *foremost(report, dataset.verdict)]
    kept = list(dict.fromkeys(wanted))[:_MOST_MODELS]
    models = [model for model in dataset.ranking if model in kept]
    headers = [Header("Level"), *model_headers(report, models)]
    if several:
        headers.append(Header("Verdict"))
    rows = []
    for view in views:
        notes = [count(view.cases, "case"), *(["decides"] if view.level == dataset.level else [])]
        if view.metric.key != dataset.metric.key:
            notes.append(f"scored by {view.label()}")
        row = [Cell(_name(view), "; ".join(notes))]
        row += [Cell(view.figure(model), strong=several and model == view.leader) for model in models]
        if several:
            lead = f"best score: {report.name(view.leader)} ({lead_in_words(view.verdict)})"
            row.append(Cell(f"{report.names(view.verdict.qualified[:1]) or 'No model'} qualifies", lead))
        rows.append(row)
    lean = Lean(views[0])
    if any(lean.overall(model) is not None for model in models):
        biases = [Cell(lean.signed(lean.overall(model))) for model in models]
        row = [Cell(f"Bias{lean.unit and f' ({lean.unit})'}", "above 0 is too high"), *biases]
        rows.append(row + [Cell() for _ in headers[len(row) :]])
    apart = [
        name
        for name, applies in (("guardrails", report.verdict.guardrails), ("target", report.verdict.target_test))
        if applies
    ]
    note = sentences(
        "Each row is a level, not a segment: it covers all the data, and adding up makes fewer, larger cases.",
        f"Only the verdict that decides takes account of the {listing(apart)}." if apart else "",
        "Ranges do not add up, so the sums use point forecasts." if dataset.result.ranges else "",
        left_out(models, dataset.verdict),
    )
    place = f", in {dataset.name}" if len(report.datasets) > 1 else ""
    return TableBlock(f"{dataset.label()} at each level{place}", headers, rows, note)
