"""A quantile of the losses, with what Woodruff's method needs to know of its surroundings."""

from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from evalreport.analysis.ranking import tied
from evalreport.analysis.summaries.ordered import Ordered
from evalreport.sample import Floats

_WINDOW = np.linspace(-1, 1, 9)
_DISTANCES = np.linspace(1, 0, 200)  # powers of a quarter of the window's reach, which run from there to 1


class Quantile(NamedTuple):
    value: float
    slope: float  # of the quantile function around it; NaN where the cases are too few to tell
    stepped: bool = False  # equal values fill much of the window, as with whole numbers
    around: Floats | None = None  # three rows: distances from the level, and the quantiles that far below and above

    def within(self, distance: float) -> tuple[float, float]:
        """The quantiles at least `distance` below and above this one's level."""
        assert self.around is not None
        distances, below, above = self.around
        at = min(int(distances.searchsorted(distance)), len(distances) - 1)
        return below[at], above[at]


def quantile_of(losses: Ordered, level: float, effective_cases: float, confidence: float) -> Quantile:
    reach = ndtri((1 + confidence) / 2) * np.sqrt(level * (1 - level) / effective_cases)
    if not 0 < reach <= min(level, 1 - level):
        return Quantile(float(losses.quantiles(np.array([level]))[0]), np.nan)
    distances = (reach / 4) ** _DISTANCES
    levels = np.concatenate([level + reach * _WINDOW, level - distances, level + distances]).clip(0, 1)
    window, around = np.split(losses.quantiles(levels), [len(_WINDOW)])
    slope, stepped = (window[-1] - window[0]) / (2 * reach), tied(window[1:], window[:-1]).any()
    value = window[len(window) // 2]
    return Quantile(float(value), float(slope), bool(stepped), np.vstack([distances, around.reshape(2, -1)]))


def cases_for_quantile(level: float, confidence: float) -> int:
    """The fewest cases for which the window around the quantile stays inside [0, 1]."""
    return int(np.ceil(ndtri((1 + confidence) / 2) ** 2 * level * (1 - level) / min(level, 1 - level) ** 2))
