"""Estimates with their bounds at any level, and tests of many at once."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from evalreport.analysis.inference.spreads import Bounds, Spread, widest
from evalreport.results.base import Estimate
from evalreport.sample import Flags, Floats


class Interval(Protocol):
    """Some estimates, with their bounds at any level.

    Both bounds are NaN where the data is too little for an interval. A side that cannot be bounded is infinite.
    """

    @property
    def value(self) -> Floats: ...

    def bounds(self, level: float) -> Bounds: ...


def unbounded(value: Floats) -> Bounds:
    return np.full_like(value, np.nan), np.full_like(value, np.nan)


@dataclass(frozen=True)
class Estimates:
    value: Floats
    spreads: Sequence[Spread]  # none where the data is too little
    in_units: Callable[[Floats], Floats] | None = None  # from steps on the spreads' scale to steps of the values
    least_widths: Callable[[float], Floats] | None = None  # below and above, at a level: for what no spread shows
    largest: Floats | float = np.inf  # the size that no bound can exceed

    def moved(self, steps: Floats) -> Floats:
        return self.value + (self.in_units(steps) if self.in_units else steps)

    def bounds(self, level: float) -> Bounds:
        if not self.spreads:
            return unbounded(self.value)
        steps = widest(self.spreads, level)
        steps[0] *= -1
        return self.corrected(*self.moved(steps), level=level)

    def corrected(self, low: Floats, high: Floats, *, level: float) -> Bounds:
        if self.least_widths:
            below, above = self.least_widths(level)
            low, high = np.minimum(low, self.value - below), np.maximum(high, self.value + above)
        return np.maximum(low, -self.largest), np.minimum(high, self.largest)


def joined(parts: Sequence[Estimates]) -> Estimates:
    """All the parts' estimates in a row. Each must have at least one spread."""
    sizes = [len(part.value) for part in parts]
    places = [slice(end - size, end) for end, size in zip(np.cumsum(sizes).tolist(), sizes, strict=True)]

    def in_a_row(values: Sequence[Floats | float]) -> Floats:
        row = np.empty(sum(sizes))
        for place, value in zip(places, values, strict=True):
            row[place] = value
        return row

    def view(index: int) -> Spread:
        # A part with fewer views repeats one, which leaves its widest as it is.
        own = [part.spreads[index % len(part.spreads)] for part in parts]
        return Spread(*(in_a_row([getattr(one, name) for one in own]) for name in ("error", "skew", "freedom")))

    def in_units(steps: Floats) -> Floats:
        steps = steps.copy()
        for part, place in zip(parts, places, strict=True):
            if part.in_units:
                steps[..., place] = part.in_units(steps[..., place])
        return steps

    def least_widths(level: float) -> Floats:
        widths = np.zeros((2, sum(sizes)))
        for part, place in zip(parts, places, strict=True):
            if part.least_widths:
                widths[:, place] = part.least_widths(level)
        return widths

    views = [view(index) for index in range(max(len(part.spreads) for part in parts))]
    value, largest = in_a_row([part.value for part in parts]), in_a_row([part.largest for part in parts])
    return Estimates(value, views, in_units, least_widths, largest)


def estimates(values: Floats, lows: Floats, highs: Floats) -> list[Estimate]:
    rows = zip(values.tolist(), lows.tolist(), highs.tolist(), strict=True)
    return [Estimate(value=value, low=low, high=high) for value, low, high in rows]


def level_for(confidence: float, comparisons: int) -> float:
    """The level of each of several comparisons, by Bonferroni's rule."""
    return 1 - (1 - confidence) / max(comparisons, 1)


def holm(gaps: Interval, confidence: float) -> Flags:
    """Which gaps are shown to be positive, by Holm's step-down over all of them."""
    excluded = np.zeros(len(gaps.value), dtype=bool)
    while not excluded.all():
        low, high = gaps.bounds(level_for(confidence, int(np.count_nonzero(~excluded))))
        if not (newly := ((low > 0) | (high < 0)) & ~excluded).any():
            break
        excluded |= newly
    return excluded & (gaps.value > 0)
