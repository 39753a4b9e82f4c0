"""From leave-one-unit-out values to intervals: a t interval, widened on the side to which the values skew."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Protocol, TypeAlias

import numpy as np
from scipy.special import ndtri, stdtrit

from evalreport.results.base import Estimate
from evalreport.sample import Flags, Floats

# Given a level and the lower and upper bounds at it, moves some of them in place.
Correction: TypeAlias = Callable[[float, Floats, Floats], None]


class Interval(Protocol):
    """Some estimates, with their bounds at any level. A bound that cannot be given is NaN."""

    @property
    def value(self) -> Floats: ...

    def bounds(self, level: float) -> tuple[Floats, Floats]: ...


@dataclass(frozen=True)
class Spread:
    """How each estimate moves when one kind of unit is left out."""

    error: Floats  # the standard error
    skew: Floats  # Σz³ / (Σz²)^1.5
    units: Floats  # the effective number of units
    most_units: float = np.inf  # more data adds units only up to here

    def half_widths(self, level: float) -> tuple[Floats, Floats]:
        upper_tail = (1 + level) / 2
        t = stdtrit(np.maximum(self.units - 1, 1), upper_tail)
        shift = self.skew * (2 * ndtri(upper_tail) ** 2 + 1) / 6
        return (t + np.maximum(-shift, 0)) * self.error, (t + np.maximum(shift, 0)) * self.error

    def with_more_data(self, factor: Floats) -> "Spread":
        root = np.sqrt(factor)
        return Spread(self.error / root, self.skew / root, np.minimum(self.units * factor, self.most_units))


def spread_of(moments: Floats, count: int, effective_count: float, scale: Floats) -> Spread:
    """`moments` are the sums of the first three powers of (left-out value − estimate) / scale."""
    first, second, third = moments
    mean = first / count
    squares = np.maximum(second - first * mean, 0)
    cubes = third - 3 * mean * second + 2 * count * mean**3
    skew = np.divide(-cubes, squares**1.5, out=np.zeros_like(cubes), where=squares**1.5 > 0)
    error = scale * np.sqrt((count - 1) / count * squares)
    return Spread(error, np.clip(skew, -1, 1), np.full(len(first), effective_count))


@dataclass(frozen=True)
class Estimates:
    value: Floats
    spreads: Sequence[Spread]  # one for each kind of unit; none where the cases are too few
    corrections: Sequence[Correction] = ()

    def bounds(self, level: float) -> tuple[Floats, Floats]:
        if not self.spreads:
            return np.full_like(self.value, np.nan), np.full_like(self.value, np.nan)
        below, above = np.hypot.reduce([spread.half_widths(level) for spread in self.spreads])
        low, high = self.value - below, self.value + above
        for correct in self.corrections:
            correct(level, low, high)
        return low, high

    def data_needed(self, level: float) -> Floats:
        """The multiple of today's data at which each lower bound would pass 0 if the estimate held; else NaN."""
        factors = np.geomspace(1, 1e6, 301)[:, None]
        grown = Estimates(self.value, [spread.with_more_data(factors) for spread in self.spreads])
        first = (grown.bounds(level)[0] > 0).argmax(axis=0)
        # A bound that passes at once is held back by a correction, of which more data promises nothing.
        return np.where(first > 0, factors[first, 0], np.nan)


def joined(parts: Sequence[Estimates]) -> Estimates:
    """All the parts' estimates in a row. Each must have at least one spread."""
    kinds = max(len(part.spreads) for part in parts)

    def spread(part: Estimates, kind: int) -> Spread:
        return part.spreads[kind] if kind < len(part.spreads) else replace(part.spreads[0], error=0 * part.value)

    def stacked(kind: int, name: str) -> Floats:
        return np.concatenate([getattr(spread(part, kind), name) for part in parts])

    spreads = [Spread(stacked(kind, "error"), stacked(kind, "skew"), stacked(kind, "units")) for kind in range(kinds)]
    ends = np.cumsum([len(part.value) for part in parts])
    corrections = [
        partial(_correct_part, correct, slice(end - len(part.value), end))
        for part, end in zip(parts, ends, strict=True)
        for correct in part.corrections
    ]
    return Estimates(np.concatenate([part.value for part in parts]), spreads, corrections)


def _correct_part(correct: Correction, part: slice, level: float, low: Floats, high: Floats) -> None:
    correct(level, low[part], high[part])


def estimates(values: Floats, lows: Floats, highs: Floats) -> list[Estimate]:
    rows = zip(values.tolist(), lows.tolist(), highs.tolist(), strict=True)
    return [Estimate(value=value, low=low, high=high) for value, low, high in rows]


def level_for(confidence: float, comparisons: int) -> float:
    """The level of each of several comparisons, by Bonferroni's rule."""
    return 1 - (1 - confidence) / max(comparisons, 1)


def holm(gaps: Estimates, confidence: float) -> Flags:
    """Which gaps are shown to be positive, by Holm's step-down over all of them."""
    excluded = np.zeros(len(gaps.value), dtype=bool)
    while not excluded.all():
        low, high = gaps.bounds(level_for(confidence, int(np.count_nonzero(~excluded))))
        if not (newly := ((low > 0) | (high < 0)) & ~excluded).any():
            break
        excluded |= newly
    return excluded & (gaps.value > 0)
