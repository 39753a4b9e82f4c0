"""The fewest cases whose removal hands the lead to a rival."""

from math import ceil
from typing import NamedTuple

import numpy as np

from evalreport.analysis.ranking import TIE
from evalreport.analysis.summaries.extremes import extremes
from evalreport.analysis.summaries.losses import LossTable, only
from evalreport.analysis.summaries.ordered import Ordered
from evalreport.sample import Floats, Ints, Sample
from evalreport.support import parallel
from evalreport.support.chunks import cached_chunks

_LISTED = 5


class Removal(NamedTuple):
    cases: int
    rival: int


def fewest_to_flip(losses: LossTable, leader: int, rivals: Ints, cases: int) -> Removal | None:
    """`rivals` are best first, and the best one wins a tie."""

    def removals(rival: int) -> int | None:
        return _removals(Ordered.of(losses.parts, lambda part: (_advantage(losses, part, leader, rival), None)))

    counts = parallel.each(removals, rivals.tolist(), cases)
    found = [Removal(count, rival) for count, rival in zip(counts, rivals.tolist(), strict=True) if count is not None]
    return min(found, key=lambda removal: removal.cases, default=None)


def first_removed(losses: LossTable, leader: int, removal: Removal) -> list[int]:
    """The places of the cases that favour the leader most."""
    listed = min(removal.cases, _LISTED)
    found = extremes(losses.parts, lambda part: _advantage(losses, part, leader, removal.rival), listed)
    return [extreme.place for extreme in found]


def _advantage(losses: LossTable, part: Sample, leader: int, rival: int) -> Floats:
    """What each case adds to the leader's lead over this rival."""
    gains = np.empty(len(part))
    for cases in cached_chunks(len(part)):
        ahead = losses.loss(part, only(leader), cases)[0]
        gain = losses.loss(part, only(rival), cases)[0] - ahead
        gain[np.abs(gain) <= TIE * ahead] = 0
        gains[cases] = gain if part.weight is None else gain * part.weight[cases]
    return gains


def _removals(gains: Ordered) -> int | None:
    """What is left after a removal from the top is a sum from the bottom, which falls and then rises."""
    if gains.edges[0] >= 0:
        return None
    behind = TIE * gains.up_to.total.min()

    def turning_edge(ordered: Ordered) -> Ints:
        return np.flatnonzero((ordered.edges > 0) & (ordered.up_to.total >= behind))[:1]

    gains = gains.opened(turning_edge(gains))
    if not (turning := turning_edge(gains)).size:
        return 1
    edge, up_to = int(turning[0]), gains.up_to
    kept_at_edge = max(ceil((behind - up_to.total[edge - 1]) / gains.edges[edge]) - 1, 0)
    return max(1, int(up_to.count[-1] - up_to.count[edge - 1]) - kept_at_edge)
