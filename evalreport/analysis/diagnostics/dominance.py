"""Whether one model is at least as good as another under every symmetric convex loss."""

from dataclasses import dataclass

import numpy as np

from evalreport.analysis.ranking import TIE
from evalreport.analysis.summaries.ordered import Ordered
from evalreport.sample import Floats, Ints


@dataclass(frozen=True)
class _Tail:
    """The running sum of the errors from the largest down, against the running sum of their weights.

    The curve is concave. It is known at its corners, and across a bin it may bulge above the straight line.
    """

    weights: Floats
    sums: Floats
    bulges: Floats  # the most, on the way to each corner
    bins: Ints  # the bin that is crossed on the way to each corner

    @classmethod
    def of(cls, errors: Ordered) -> "_Tail":
        def descending(below: Floats, at: Floats) -> Floats:
            return np.column_stack([below, at]).ravel()[::-1]

        widths = np.diff(errors.edges, prepend=errors.edges[0])
        return cls(
            weights=np.append(0, descending(errors.below.weight, errors.at.weight).cumsum()),
            sums=np.append(0, descending(errors.below.total, errors.at.total).cumsum()),
            bulges=np.append(0, descending(errors.below.weight * widths / 4, np.zeros_like(widths))),
            bins=np.append(0, np.arange(len(widths)).repeat(2)[::-1]),
        )


def never_worse(errors: Ordered, rival_errors: Ordered) -> bool:
    """Whether the first tail is nowhere above the second. Bins are opened only where their bulge could decide."""
    while True:
        ours, theirs = _Tail.of(errors), _Tail.of(rival_errors)
        room = np.interp(ours.weights, theirs.weights, theirs.sums) * (1 + TIE) - ours.sums
        their_corners = theirs.weights.searchsorted(ours.weights).clip(max=len(theirs.weights) - 1)
        if (room + theirs.bulges[their_corners] < 0).any():
            return False
        least_room = np.minimum(room, np.roll(room, 1))
        our_doubts, their_doubts = ours.bulges > least_room.clip(min=0), their_corners[room < 0]
        if not our_doubts.any() and not their_doubts.size:
            return True
        errors, rival_errors = errors.opened(ours.bins[our_doubts]), rival_errors.opened(theirs.bins[their_doubts])
