"""One view of an estimate's uncertainty: a t interval, widened on the side to which the units skew.

An estimate may have several views, over time and over groups. On each side the widest stands.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TypeAlias

import numpy as np
from scipy.special import ndtri, stdtrit

from evalreport.analysis.summaries.sums import row_sums
from evalreport.sample import Floats

Bounds: TypeAlias = tuple[Floats, Floats]


@dataclass(frozen=True)
class Spread:
    """How each estimate moves when one kind of unit is left out."""

    error: Floats  # the standard error
    skew: Floats  # Σz³ / (Σz²)^1.5
    freedom: Floats | float
    most_freedom: Floats | float = np.inf  # more data adds degrees of freedom only up to here

    def t(self, level: float) -> Floats:
        return np.asarray(stdtrit(self.freedom, (1 + level) / 2))

    def half_widths(self, level: float) -> Bounds:
        t, shift = self.t(level), self.skew * ((2 * ndtri((1 + level) / 2) ** 2 + 1) / 6)
        return (t - np.minimum(shift, 0)) * self.error, (t + np.maximum(shift, 0)) * self.error

    def with_unseen(self, unseen: Floats) -> "Spread":
        """With one more unit, which would move each estimate by this much."""
        return replace(self, error=np.hypot(self.error, unseen))

    def with_more_data(self, factor: Floats) -> "Spread":
        root = np.sqrt(factor)
        freedom = np.minimum((self.freedom + 1) * factor - 1, np.maximum(self.most_freedom, self.freedom))
        return Spread(self.error / root, self.skew / root, freedom)


def ratio(top: Floats, bottom: Floats, otherwise: float = 0) -> Floats:
    """`otherwise` where the bottom is 0."""
    return np.divide(top, bottom, out=np.full(np.shape(top), float(otherwise)), where=bottom != 0)


def moments_of(shifts: Floats) -> Floats:
    """The sums of each row's first three powers. They add up over units."""
    squares = shifts * shifts
    return np.array([row_sums(shifts), row_sums(squares), np.einsum("ij,ij->i", squares, shifts)])


def spread_of(moments: Floats, count: int, effective_count: float) -> Spread:
    """The jackknife. `moments` are those of how far the estimates move as each unit is left out."""
    first, second, third = moments
    mean = first / count
    squares = np.maximum(second - first * mean, 0)
    cubes = third - mean * (3 * second - 2 * first * mean)
    skew = ratio(-cubes, squares * np.sqrt(squares)).clip(-1, 1)
    return Spread(np.sqrt((count - 1) / count * squares), skew, max(effective_count - 1, 1))


def together(time: Spread, groups: Spread) -> Spread:
    """The variances add, with Satterthwaite's degrees of freedom."""
    error = np.hypot(time.error, groups.error)
    share = ratio(time.error, error, otherwise=1) ** 2
    freedom = 1 / (share**2 / time.freedom + (1 - share) ** 2 / groups.freedom)
    return Spread(error, time.skew * share**1.5 + groups.skew * (1 - share) ** 1.5, freedom, time.most_freedom)


def all_views(over_time: Sequence[Spread], across: Spread | None) -> list[Spread]:
    """`across` is the view over groups or, with neither groups nor time, over cases."""
    if across is None:
        return list(over_time)
    return [*over_time, across, *(together(time, across) for time in over_time)]


def widest(views: Sequence[Spread], level: float) -> Floats:
    """The half-widths below and above."""
    return np.maximum.reduce([view.half_widths(level) for view in views])
