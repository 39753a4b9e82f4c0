"""Forecast value added: each model against the naive one, and overrides against what they overrode."""

from evalreport.report.layout.blocks import Block, paragraph
from evalreport.report.sections.parts import bounds, foremost
from evalreport.report.view import DatasetView
from evalreport.report.words.gaps import GapFigures
from evalreport.report.words.thresholds import HOPELESS, Margin
from evalreport.results.forecasts import Overrides
from evalreport.results.verdict import BaselineTest, GapOverBaseline
from evalreport.support.phrases import agree, count, listing

_MOST_OVERRIDES = 6


def paragraphs(dataset: DatasetView) -> list[Block]:
    if (found := dataset.result.value_added) is None:
        return []
    blocks = _over_naive(dataset, found.over_naive) if found.over_naive and found.over_naive.models else []
    for model, overrides in list(found.overrides.items())[:_MOST_OVERRIDES]:
        blocks += paragraph(_overrides(dataset, model, overrides), lead="Overrides.")
    return blocks


def _size(dataset: DatasetView, gap: GapOverBaseline, figure: GapFigures) -> str:
    if gap.percent.value is None or gap.percent.value < HOPELESS or dataset.metric.higher_is_better:
        return dataset.with_unit(dataset.digits().showing_sign(gap.value)(abs(gap.value or 0)), gap=True)
    return f"{figure(gap.percent.value).lstrip('−')}%"


def _over_naive(dataset: DatasetView, test: BaselineTest) -> list[Block]:
    """With no interval, since the table of scores has the one that decides for most of these pairs."""
    report = dataset.report
    gaps = {model: test.models[model] for model in foremost(report, dataset.verdict) if model in test.models}
    figure = GapFigures([gap.percent for gap in gaps.values()], None)
    if (tested := dataset.verdict.baseline_test) and tested.baseline == test.baseline:
        margin = Margin(report, tested, dataset)
        figure = margin.figure if margin.in_percent else figure
    sized = {model: f"{report.name(model)} ({_size(dataset, gap, figure)})" for model, gap in gaps.items()}
    better = [sized[model] for model, gap in gaps.items() if (gap.value or 0) > 0]
    worse = [sized[model] for model, gap in gaps.items() if (gap.value or 0) < 0]
    unsummed = ", with nothing added up," if dataset.result.levels else ""
    return paragraph(
        f"A forecast earns its keep by beating a naive one, here {report.name(test.baseline)}.",
        f"On these cases{unsummed} {listing(better, 8)} {agree(better, 'improves', 'improve')} on its "
        f"{dataset.metric.term}."
        if better
        else f"On these cases{unsummed} no model improves on it.",
        f"{listing(worse, 8)} {agree(worse, 'does', 'do')} worse." if worse else "",
        lead="Value added.",
    )


def _overrides(dataset: DatasetView, model: str, found: Overrides) -> str:
    report, gain = dataset.report, found.gain
    name, fallback = report.name(model), report.name(found.fallback)
    if not found.cases:
        return f"{name} gave no prediction of its own, so it is {fallback} throughout."
    own = f"{name} gave its own prediction for {found.cases:,} of the {count(dataset.cases, 'case')}"
    if found.cases == dataset.cases:
        return f"{name} gave its own prediction for every case, and never fell back on {fallback}."
    if gain is None or gain.value is None:
        return f"{own}, on which {dataset.metric.term} is undefined. {fallback} fills the rest."
    ours, theirs = (dataset.with_unit(dataset.digits()(score)) for score in (found.score, found.fallback_score))
    scores = f"{own}. On those it scores {ours}, against {theirs} for {fallback}, which fills the rest."
    if not (span := bounds(dataset.digits(), gain.low, gain.high)):
        return f"{scores} These cases are too few to say whether that is more than chance."
    effect = {
        "passed": "So its own predictions helped",
        "falls_short": "So its own predictions did harm",
        "not_shown": "That could be chance",
    }
    interval = f"the {report.confidence} interval of the gain is {dataset.with_unit(span, gap=True)}"
    return f"{scores} {effect[gain.outcome]}: {interval}."
