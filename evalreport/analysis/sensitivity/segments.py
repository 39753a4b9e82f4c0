"""The primary metric in each segment, and whether any segment really has another leader."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from evalreport.analysis.inference.intervals import Estimates, estimates, holm, joined
from evalreport.analysis.inference.scorer import Scorer
from evalreport.analysis.ranking import leaders, tied
from evalreport.analysis.scores import undefined_scores
from evalreport.analysis.sensitivity.bias import bias_by
from evalreport.analysis.study import Study
from evalreport.analysis.summaries.losses import LossTable
from evalreport.plan.breakdowns import LEAD_TIME
from evalreport.results.base import Estimate, Score, Undefined
from evalreport.results.sensitivity import Segment
from evalreport.sample import Floats, Ints, Labels, Sample
from evalreport.support import parallel

LEAST_SHOWN = 5  # cases, under which a segment's score says too much about one of them
# Unless its losses add up, a score with one segment left out needs a pass over all the rest.
_MOST_RESCORED = 12


@dataclass
class _Scored:
    cases: int
    scores: list[Score]
    leaders: list[int]
    rivals_leads: Estimates | None = None  # over the overall leader
    beat_leader: tuple[int, ...] = ()

    def leaders_gaps(self, confidence: float) -> list[Estimate]:
        if self.rivals_leads is None:
            return []
        low, high = self.rivals_leads.bounds(confidence)
        return estimates(-self.rivals_leads.value, -high, -low)


def by_segment(study: Study, primary: Scorer, order: Ints) -> dict[str, dict[str, Segment]]:
    """`order` is the overall ranking."""
    scored = {column: _score_each(study, primary, order, column) for column in study.shape.segments}
    _test_together([segment for segments in scored.values() for segment in segments], order[1:], study.confidence)
    found = {}
    for column, labels in study.shape.segments.items():
        shares, without = _influence(study, primary, order, column)
        biases = bias_by(study, partial(LossTable.by, labels_of=segments_of(column)))
        found[column] = {
            name: Segment(
                cases=segment.cases,
                scores=dict(zip(study.models, segment.scores, strict=True)),
                leaders=study.names(segment.leaders),
                beat_leader=study.names(segment.beat_leader),
                share_of_gap=share,
                leaders_without=rest,
                gaps=dict(zip(study.names(order[1:]), segment.leaders_gaps(study.confidence), strict=False)),
                bias=bias.in_units,
                bias_percent=bias.in_percent,
            )
            for name, segment, share, rest, bias in zip(
                labels.names, scored[column], shares, without, biases, strict=True
            )
        }
    return found


def may_be_named(column: str, cases: float) -> bool:
    """A lead time describes a forecast and no one's case, so it may be small."""
    return cases >= LEAST_SHOWN or column == LEAD_TIME


def segments_of(column: str) -> Callable[[Sample], Labels]:
    return lambda part: part.segments[column]


def _score_each(study: Study, primary: Scorer, order: Ints, column: str) -> list[_Scored]:
    leader, rivals = int(order[0]), order[1:]
    study_of = study.split_by(segments_of(column))
    # The metric is defined on all the cases, so in a segment it can fail only for what all of that segment's have.
    on_some = replace(primary.metric, restrictions=tuple(one for one in primary.metric.restrictions if one.only_if_all))

    def score(label: int) -> _Scored:
        segment = study_of(label)
        if undefined := next(filter(None, undefined_scores(segment, on_some)), None):
            return _Scored(segment.design.cases, [Undefined(reason=undefined.reason)] * len(order), [])
        scorer = segment.scorer(primary.metric)
        scores: list[Score] = [*estimates(scorer.values, *scorer.own_bounds(study.confidence))]
        leads = scorer.gaps(rivals, np.full_like(rivals, leader))
        return _Scored(segment.design.cases, scores, leaders(scorer.losses), leads)

    count = len(study.shape.segments[column].names)
    return parallel.each(score, range(count), study.design.cases * len(order) // count)


def _test_together(segments: list[_Scored], rivals: Ints, confidence: float) -> None:
    tested = [(one, one.rivals_leads) for one in segments if one.rivals_leads and one.rivals_leads.spreads]
    if tested:
        shown = holm(joined([leads for _, leads in tested]), confidence).reshape(len(tested), -1)
        for (segment, _), beats in zip(tested, shown, strict=True):
            segment.beat_leader = tuple(rivals[beats])


def _influence(study: Study, primary: Scorer, order: Ints, column: str) -> tuple[Floats, list[list[str] | None]]:
    """Each segment's share of the gap to the runner-up, and who leads without it."""
    count = len(study.shape.segments[column].names)
    shares = np.full(count, np.nan)
    if count == 1 or len(order) == 1 or (not primary.metric.is_additive and count > _MOST_RESCORED):
        return shares, [None] * count
    if not primary.metric.is_additive:
        rests = (_without(study, column, label) for label in range(count))
        return shares, [study.names(leaders(rest.scorer(primary.metric).losses)) for rest in rests]
    sums = primary.table.by(segments_of(column)).loss
    if not tied(primary.losses[order[:1]], primary.losses[order[1:2]]).any():
        gaps = sums[order[1]] - sums[order[0]]
        shares = gaps / gaps.sum()
    # Added up from both ends, since subtracting from the total would leave rounding where the rest is 0.
    up_to, from_on = sums.cumsum(axis=1), np.flip(np.flip(sums, axis=1).cumsum(axis=1), axis=1)
    rest = np.zeros_like(sums)
    rest[:, 1:] += up_to[:, :-1]
    rest[:, :-1] += from_on[:, 1:]
    return shares, [study.names(leaders(losses)) for losses in rest.T]


def _without(study: Study, column: str, label: int) -> Study:
    def others(part: Sample) -> Ints:
        labels = part.segments[column]
        return np.flatnonzero(labels.indices[labels.codes] != label)

    return study.subset(others)
