"""Sorted values with their weights: quantiles, and the sums over the largest ones."""

from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from evalreport.analysis.ranking import tied
from evalreport.sample import Floats, Ints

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


class Ordered:
    def __init__(self, values: Floats, weight: Floats | None) -> None:
        """Takes over `values`, which it may sort in place."""
        self.weight: Floats | None = None
        if weight is None:
            values.sort()
        else:
            order = values.argsort()
            values = values[order]
            self.weight = _shared_among_ties(values, weight[order])
            middles = self.weight.cumsum() - self.weight / 2
            self._levels = (middles - middles[0]) / ((middles[-1] - middles[0]) or 1)
        self.values = values

    def at(self, *levels: float) -> list[float]:
        return list(map(float, self._at(np.array(levels))))

    def _at(self, levels: Floats) -> Floats:
        if self.weight is not None:
            return np.interp(levels, self._levels, self.values)
        positions = levels * (len(self.values) - 1)
        below, above = self.values[np.floor(positions).astype(int)], self.values[np.ceil(positions).astype(int)]
        return below + (above - below) * (positions % 1)

    def quantile(self, level: float, effective_cases: float, confidence: float) -> Quantile:
        """With the slope for Woodruff's linearisation."""
        reach = ndtri((1 + confidence) / 2) * np.sqrt(level * (1 - level) / effective_cases)
        if not 0 < reach <= min(level, 1 - level):
            return Quantile(self.at(level)[0], np.nan)
        window, distances = self._at(level + reach * _WINDOW), (reach / 4) ** _DISTANCES
        around = np.vstack([distances, self._at(np.clip([level - distances, level + distances], 0, 1))])
        slope, stepped = (window[-1] - window[0]) / (2 * reach), tied(window[1:], window[:-1]).any()
        return Quantile(float(window[len(window) // 2]), float(slope), bool(stepped), around)


def cases_for_quantile(level: float, confidence: float) -> int:
    """The fewest cases for which the window around the quantile stays inside [0, 1]."""
    return int(np.ceil(ndtri((1 + confidence) / 2) ** 2 * level * (1 - level) / min(level, 1 - level) ** 2))


def largest(values: Floats, count: int) -> Ints:
    """The positions of the largest values, largest first, and among equal ones the earliest."""
    count = min(count, len(values))
    # The count-th largest of a thinned copy is a cheap threshold that the winners all reach.
    thinned = values[:: max(1, len(values) // (1000 * count))]
    candidates = np.flatnonzero(values >= np.partition(thinned, -count)[-count])
    return candidates[np.argsort(-values[candidates], kind="stable")[:count]]


def _shared_among_ties(values: Floats, weight: Floats) -> Floats:
    """Equal values share their weight evenly, or a quantile would depend on the order of the rows."""
    starts = np.flatnonzero(np.append(True, values[1:] != values[:-1]))
    if len(starts) == len(values):
        return weight
    counts = np.diff(starts, append=len(values))
    return np.repeat(np.add.reduceat(weight, starts) / counts, counts)
