"""Sentences on how sure the ranking is, whom it holds for, and what more data would do."""

import math
from collections.abc import Collection
from typing import NamedTuple

from evalreport.analysis.inference.blocks import LEAST_BLOCKS
from evalreport.report.view import DatasetView, Report, known
from evalreport.report.words.dates import dates_covered
from evalreport.report.words.digits import exact, rough
from evalreport.report.words.gaps import GapFigures
from evalreport.report.words.size import error_ratio
from evalreport.results.verdict import Shortfall, Verdict
from evalreport.support.phrases import agree, count, listing, sentences

_OUT_OF_REACH = 20  # times today's data
_CLOSE = 1.1  # times the leader's error; beyond it, an open question is down to the test and not to a small gap
_ACROSS = {
    None: "The verdict is for these datasets, and allows for any cases that they share.",
    "independent": "The verdict is for these datasets, which are declared to be independent.",
    "sampled": "The verdict is for tasks like these, of which the datasets are declared to be a sample.",
}


class Unbeaten(NamedTuple):
    """Rivals that are behind the leader, but may yet be the best."""

    close: list[str]
    far: list[str]


def unbeaten(report: Report, verdict: Verdict, dataset: DatasetView | None, rivals: list[str]) -> Unbeaten:
    still_open = [model for model in rivals if model in verdict.too_close_to_call and model not in verdict.tied]
    close = [model for model in still_open if _is_close(report, dataset, model, verdict.leader)]
    return Unbeaten(close, [model for model in still_open if model not in close])


def too_close(report: Report, verdict: Verdict, close: list[str], also_pass: bool) -> str:
    also = f" also {agree(close, 'passes', 'pass')}, and" if also_pass else ""
    said = (
        f"{report.names(close)}{also} {agree(close, 'is', 'are')} too close to {report.name(verdict.leader)} to call."
    )
    return said if close else ""


def not_ruled_out(report: Report, far: list[str]) -> str:
    return f"The test cannot rule out {report.names(far, last='or')} as best, despite larger errors." if far else ""


def clear_lead(report: Report, verdict: Verdict, rivals: list[str]) -> str:
    """Over rivals that are all beaten."""
    leader = report.name(verdict.leader)
    if not rivals:
        return ""
    if indirect := [model for model in rivals if (verdict.gaps[model].low or 0) <= 0]:
        return f"{report.names(indirect)} {agree(indirect, 'is', 'are')} clearly beaten, though not by {leader} itself."
    behind = report.names(rivals) if len(rivals) <= 2 else "every other model"
    if len(rivals) > 2 and len(rivals) < len(verdict.ranking) - 1:
        behind = f"{len(rivals)} other models"
    # The chart beside it states its own level, and two levels would read as a contradiction.
    differs = verdict.baseline_test and report.is_stricter(verdict.baseline_test)
    confidence = "" if differs else f", at {report.confidence} confidence"
    return f"The lead of {leader} over {behind} is more than chance would explain{confidence}."


def _is_close(report: Report, dataset: DatasetView | None, model: str, leader: str) -> bool:
    if dataset is None:
        return known(report.across.relative[model]) <= _CLOSE * known(report.across.relative[leader])
    ratio = error_ratio(dataset, model, leader)
    return ratio is not None and ratio <= _CLOSE


def at_worst(report: Report, verdict: Verdict, dataset: DatasetView | None, close: list[str]) -> str:
    """The most that choosing the leader could cost."""
    lows = {model: verdict.gaps[model].low for model in close}
    if unbounded := [model for model, low in lows.items() if low is None]:
        return f"No bound can be given on the gap to {report.names(unbounded)}."
    rival = min(lows, key=lambda model: known(lows[model]))
    if not (low := lows[rival]):
        return ""
    size = GapFigures.to_leader(verdict, dataset)(low, -1).lstrip("−")
    name, leader = report.name(rival), report.name(verdict.leader)
    amount = dataset.with_unit(size, gap=True) if dataset else f"{size}%"
    return f"{name} could be up to {amount} better; choosing {leader} is unlikely to cost more than that."


def lead_among_allowed(report: Report, verdict: Verdict, model: str, ruled_out: Collection[str]) -> str:
    name = report.name(model)
    if model in ruled_out:
        return ""
    if len(verdict.ranking) - len(ruled_out) == 1:
        return f"Only {name} passes every guardrail."
    found = "has a lead that is more than chance would explain" if verdict.qualified else "has no clear lead"
    return f"Among the models that pass the guardrails, {name} {found}."


def more_data(report: Report, verdict: Verdict, model: str) -> str:
    """What it would take to settle the question that keeps this model from qualifying."""
    factor, span = verdict.data_needed, verdict.data_needed_range
    if factor is None or (verdict.data_needed_for or verdict.leader) != model or verdict.target:
        return ""
    if report.baseline and not verdict.data_needed_for:
        return ""
    least = span.low if span else factor
    if least > _OUT_OF_REACH:
        return f"Settling it would take over {_OUT_OF_REACH} times as much data."
    if span is None:
        return f"An even chance of settling it would take about {rough(max(factor, 1.1), toward=1)} times as much data."
    start = rough(max(least, 1.1))
    if span.high is None or span.high > _OUT_OF_REACH:
        return f"Settling it would take {start} times as much data, or perhaps far more."
    end = rough(max(span.high, 1.1), toward=1)
    return f"Settling it would take {'about' if start == end else f'{start} to'} {end} times as much data."


def reach(report: Report, dataset: DatasetView | None) -> str:
    """What the verdict is a claim about."""
    if dataset is None:
        over_time = any("time" in one.scoring.design.dependence for one in report.deciding)
        conditions = "It holds for conditions like those tested." if over_time else ""
        return sentences(_ACROSS[report.declared.across], conditions)
    if "time" not in dataset.scoring.design.dependence or not (dates := dates_covered(dataset)):
        return sentences(scope(dataset), tested(dataset))
    return sentences(f"This holds for conditions like those tested: {dates}.", scope(dataset))


def tested(dataset: DatasetView | None) -> str:
    dates = dates_covered(dataset) if dataset else ""
    return f"The test covers {dates}." if dates else ""


def too_few(report: Report, verdict: Verdict, dataset: DatasetView | None) -> str:
    """Which limits were missed, and what would lift them."""
    if not (shortfalls := verdict.shortfalls):
        return ""
    if shortfalls[-1].of == "datasets":
        limit = shortfalls[-1]
        return f"A verdict on other tasks like these needs {limit.need} datasets, and there are {limit.have}."
    if dataset is None:
        small = list(dict.fromkeys(report.datasets[known(limit.dataset)].name for limit in shortfalls))
        first = _shortfall(shortfalls[0], report.datasets[known(shortfalls[0].dataset)].at(report.declared.level))
        which = agree(small, "is too small: it has", "are too small: the first has")
        return sentences(
            f"A verdict across datasets needs enough data in each, and {listing(small, 3)} {which} {first}.",
            _on_these_periods(report, verdict, "these periods", "groups"),
        )
    missed = "; and ".join(_shortfall(limit, dataset) for limit in shortfalls)
    lift = ""
    if [limit.of for limit in shortfalls] == ["periods"]:
        more = count(shortfalls[0].need - shortfalls[0].have, f"more {dataset.period}")
        lift = f"With {more}, a verdict would be possible."
    if verdict.on_these_periods:
        later = f"Nothing can be said about later {dataset.period}s, since the data has {missed}."
        these = f"this {dataset.period}" if dataset.scoring.design.periods == 1 else f"these {dataset.period}s"
        return sentences(later, lift, _on_these_periods(report, verdict, these, dataset.groups))
    return sentences(f"Nothing can be said beyond these cases, since the data has {missed}.", lift)


def _on_these_periods(report: Report, whole: Verdict, these: str, groups: str) -> str:
    if (verdict := whole.on_these_periods) is None:
        return ""
    leader, test = report.name(verdict.leader), verdict.baseline_test
    if test and verdict.leader != test.baseline:
        shown = (test.models[verdict.leader].low or 0) > 0
        found = f"over {report.name(test.baseline)} is {'clear' if shown else 'too close to call'}"
    elif verdict.status in ("clear", "too_close"):
        found = "is clear" if verdict.status == "clear" else "is too close to call"
    else:
        return ""
    return f"For {these} only, judged across the {groups}, the lead of {leader} {found}."


def scope(dataset: DatasetView) -> str:
    """Says so where the intervals do not reach to other groups or other periods."""
    design = dataset.scoring.design
    if dataset.verdict.shortfalls:
        return ""
    allowed = design.dependence
    if design.groups and allowed == ["time"]:
        these = f"these {design.groups:,} {dataset.groups}" if design.groups > 1 else "this one group"
        return f"The verdict is for {these} only."
    if design.periods and allowed == ["group"]:
        these = f"these {design.periods:,} {dataset.period}s" if design.periods > 1 else f"this {dataset.period}"
        return f"The verdict is for {these} only, and says nothing about later ones."
    if not allowed and (design.periods or design.groups):
        alike = listing(
            (noun for noun, number in (("period", design.periods), ("group", design.groups)) if number), last="or"
        )
        return f"As declared, the cases count as independent; if those of one {alike} are alike, this is too sure."
    return ""


def _shortfall(limit: Shortfall, dataset: DatasetView) -> str:
    have, need, design = limit.have, f"where {limit.need:,} are needed", dataset.scoring.design
    if limit.of == "periods":
        reach = count(design.horizon or 1, dataset.period)
        because = (
            f"each outcome is forecast from up to {reach}"
            if dataset.period == "origin"
            else f"the forecasts reach {reach} ahead"
        )
        overlap = f" because {because}" if limit.need > LEAST_BLOCKS else ""
        return f"{count(have, dataset.period)}, {need}{overlap}"
    if limit.of == "cases":
        return f"{count(have, 'case')}, {need}"
    effective = exact(math.floor(have * 10) / 10)
    if limit.of == "effective_cases":
        return f"weights so uneven that its cases count as only {effective}, {need}"
    groups = count(known(design.groups), "group", dataset.groups)
    return (
        f"{groups}, {need}" if have == design.groups else f"{groups} so unequal that they count as {effective}, {need}"
    )
