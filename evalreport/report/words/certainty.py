"""Sentences on how sure the ranking is, whom it holds for, and what more data would do."""

import math
from collections.abc import Sequence

from evalreport.analysis.inference.blocks import LEAST_BLOCKS
from evalreport.report.view import DatasetView, Report, known
from evalreport.report.words.digits import exact, rough
from evalreport.results.sensitivity import Segment, Stretch
from evalreport.results.verdict import Shortfall, Verdict
from evalreport.support.phrases import agree, count, listing, out_of, sentences

_OUT_OF_REACH = 20


def certainty(report: Report, verdict: Verdict, dataset: DatasetView | None) -> str:
    leader, status = report.name(verdict.leader), verdict.status
    if status == "clear":
        if indirect := [model for model, gap in verdict.gaps.items() if gap.low is None or gap.low <= 0]:
            return (
                f"Every model but {leader} is beaten by more than chance would explain, at {report.confidence} "
                f"confidence, though {report.names(indirect)} only by another model."
            )
        rivals = report.names(verdict.ranking[1:]) if len(verdict.ranking) == 2 else "every other model"
        return (
            f"The lead of {leader} over {rivals} is more than chance would explain, at {report.confidence} confidence."
        )
    tie = f"{report.names([verdict.leader, *verdict.tied])} tie." if verdict.tied else ""
    if status == "too_close":
        return sentences(tie, _too_close(report, verdict, dataset))
    return sentences(tie, too_few(report, verdict, dataset))


def too_few(report: Report, verdict: Verdict, dataset: DatasetView | None) -> str:
    """Which limits were missed, and what would lift them."""
    if not (shortfalls := verdict.shortfalls):
        return ""
    if shortfalls[-1].of == "datasets":
        limit = shortfalls[-1]
        return f"A verdict on other tasks like these needs {limit.need} datasets, and there are {limit.have}."
    if dataset is None:
        small = list(dict.fromkeys(report.datasets[known(limit.dataset)].name for limit in shortfalls))
        first = _shortfall(shortfalls[0], report.datasets[known(shortfalls[0].dataset)])
        which = agree(small, "is too small: it has", "are too small: the first has")
        return f"A verdict across datasets needs enough data in each, and {listing(small, 3)} {which} {first}."
    missed = "; and ".join(_shortfall(limit, dataset) for limit in shortfalls)
    lift = ""
    if [limit.of for limit in shortfalls] == ["periods"]:
        more = count(shortfalls[0].need - shortfalls[0].have, f"more {dataset.period}")
        lift = f"With {more}, a verdict would be possible."
    if groups_alone := verdict.on_these_periods:
        later = f"Nothing can be said about later {dataset.period}s, since the data has {missed}."
        return sentences(later, lift, _on_these_periods(groups_alone, dataset))
    return sentences(f"Nothing can be said beyond these cases, since the data has {missed}.", lift)


def _on_these_periods(verdict: Verdict, dataset: DatasetView) -> str:
    these = f"this {dataset.period}" if dataset.result.design.periods == 1 else f"these {dataset.period}s"
    found = {"clear": "is clear", "too_close": "is too close to call"}.get(verdict.status)
    leader = dataset.report.name(verdict.leader)
    return f"For {these} only, the lead of {leader} across the {dataset.groups} {found}." if found else ""


def record(dataset: DatasetView) -> str:
    """With no verdict to give, how steadily the leader led is the next best thing."""
    report, timeline = dataset.report, dataset.result.timeline
    tallies: list[tuple[Sequence[Stretch | Segment], str]] = []
    if timeline and 1 < timeline.periods == len(timeline.stretches):
        tallies.append((timeline.stretches, dataset.period))
    if dataset.period == "origin" and len(leads := dataset.result.segments.get("lead time", {})) > 1:
        tallies.append((list(leads.values()), "lead time"))
    led = [out_of(sum(dataset.leader in part.leaders for part in parts), len(parts), noun) for parts, noun in tallies]
    if dataset.verdict.tied or not (led or report.baseline or report.candidate):
        return ""
    ties = any(len(part.leaders) > 1 for parts, _ in tallies for part in parts)
    leads_or_ties = "leads or ties" if ties else "leads"
    steadiness = f", and it {leads_or_ties} in {' and in '.join(led)}" if led else ""
    return f"On these cases {report.name(dataset.leader)} has the best score{steadiness}."


def scope(dataset: DatasetView) -> str:
    """Says so where the intervals do not reach to other groups or other periods."""
    design = dataset.result.design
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
    have, need, design = limit.have, f"where {limit.need:,} are needed", dataset.result.design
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


def _too_close(report: Report, verdict: Verdict, dataset: DatasetView | None) -> str:
    leader = report.name(verdict.leader)
    close = [model for model in verdict.too_close_to_call if model not in verdict.tied]
    unjudged = [model for model in close if verdict.gaps[model].low is None]
    close = [model for model in close if model not in unjudged]
    standing = [model for model in verdict.contenders[1:] if model not in verdict.too_close_to_call]
    named = f"{report.names(close)} ({dataset.score(close[0])})" if dataset and len(close) == 1 else report.names(close)
    return sentences(
        f"{named} {agree(close, 'is', 'are')} too close to {leader} to call." if close else "",
        _more_data(verdict, dataset),
        f"One case or group weighs so much that the gap to {report.names(unjudged)} has no interval."
        if unjudged
        else "",
        f"With so many comparisons, {report.names(standing)} cannot be ruled out either." if standing else "",
    )


def _more_data(verdict: Verdict, dataset: DatasetView | None) -> str:
    factor = verdict.data_needed
    if factor is None or dataset is None:
        return ""
    design, gaps = dataset.result.design, agree(verdict.too_close_to_call, "the gap", "the gaps")
    aim = "telling which is better"
    if challenger := verdict.data_needed_for:
        gaps, aim = "the gap", f"{dataset.report.name(challenger)} passing against the baseline"
    if factor > _OUT_OF_REACH:
        return f"Even if {gaps} held, a good chance of {aim} would take over {_OUT_OF_REACH} times as much data."
    units = {"time": (design.periods, f"{dataset.period}s"), "group": (design.groups, dataset.groups)}
    used = [units[axis] for axis in design.dependence] or [(dataset.cases, "cases")]
    more = " and ".join(
        f"{rough(math.ceil(max(known(have) * (factor - 1), 2)), toward=1).split('.')[0]} more {noun}"
        for have, noun in used
    )
    most = verdict.data_needed_range.high if verdict.data_needed_range else None
    doubt = "far more" if most is None or most > _OUT_OF_REACH else f"{rough(most, toward=1)} times today's data"
    return f"If {gaps} held, about {more} would give an 80% chance of {aim}; it could take {doubt}."
