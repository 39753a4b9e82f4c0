"""The fewest cases whose removal hands the lead to a rival."""

from typing import NamedTuple

import numpy as np

from evalreport.analysis.ordered import largest
from evalreport.analysis.ranking import TIE
from evalreport.analysis.sums import Columns, runs
from evalreport.sample import Floats, Ints
from evalreport.support import parallel

_LISTED = 5


class Flip(NamedTuple):
    cases: int
    rival: int
    first: Ints  # the positions of the first few cases


def fewest_to_flip(losses: Columns, leader: int, rivals: Ints) -> Flip | None:
    """`rivals` are best first, and the best one wins a tie."""
    ahead = losses.row(leader)

    def advantage(rival: int) -> Floats:
        """What each case adds to the leader's lead over this rival."""
        gains = losses.row(rival)
        for run in runs(len(gains)):
            gain = gains[run] - ahead[run]
            gain[np.abs(gain) <= TIE * ahead[run]] = 0
            gains[run] = gain if losses.weight is None else gain * losses.weight[run]
        return gains

    def removals(rival: int) -> int | None:
        gains = advantage(rival)
        gains.sort()
        if gains[0] >= 0:
            return None
        # What is left after a removal from the top is a sum from the bottom, which falls and then rises.
        left = np.cumsum(gains, out=gains)
        return max(1, len(left) - int(np.count_nonzero(left < TIE * left.min())))

    counts = parallel.each(removals, rivals.tolist(), losses.cases)
    found = [(count, place) for place, count in enumerate(counts) if count is not None]
    if not found:
        return None
    count, place = min(found)
    rival = int(rivals[place])
    return Flip(count, rival, largest(advantage(rival), min(count, _LISTED)))
