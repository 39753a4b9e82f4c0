"""How much more data would settle an open question."""

from typing import NamedTuple

import numpy as np

from evalreport.analysis.inference.intervals import Estimates, Interval
from evalreport.analysis.inference.spreads import Spread, widest
from evalreport.sample import Flags, Floats

_FACTORS = np.geomspace(1, 1e6, 301)[:, None]
_CHANCE = 0.8
_LIKELY = 0.5  # the level of the gap's interval whose ends give the range


class DataNeeded(NamedTuple):
    """Multiples of today's data, infinite where none may be enough."""

    low: float
    middle: float
    high: float


def reach_of(view: Spread, level: float) -> Floats:
    """How far a true gain must clear the margin for its lower bound to clear it too, with a good chance."""
    return view.half_widths(level)[0] + view.t(2 * _CHANCE - 1) * view.error


def data_needed(excess: Interval, chosen: Flags, level: float) -> DataNeeded | None:
    """For a good chance that all the chosen lower bounds pass 0, if the estimates hold."""
    if not isinstance(excess, Estimates) or not excess.spreads or not chosen.any():
        return None
    # What holds back a bound that the spreads alone would let pass may not shrink with more data.
    if not (excess.moved(-widest(excess.spreads, level)[0]) <= 0)[chosen].all():
        return None
    steps = []
    for view in excess.spreads:
        grown, doubt = view.with_more_data(_FACTORS), view.t(_LIKELY) * view.error
        reach = reach_of(grown, level)
        steps.append([doubt - reach, -reach, -doubt - reach])
    enough = excess.moved(np.min(steps, axis=0))[..., chosen].min(axis=-1) > 0
    needed = DataNeeded(*np.where(enough.any(axis=1), _FACTORS[enough.argmax(axis=1), 0], np.inf).tolist())
    return needed if needed.middle < np.inf else None
