"""Values in order, with their weights, where no one place holds them all.

Each part sorts its own. A few of their values serve as shared edges, and what lies at and between the edges adds up.
A question that needs more opens only the bins that matter, by making edges of the values in them. Answers are exact.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from math import isqrt
from typing import Any

import numpy as np

from evalreport.sample import Floats, Ints
from evalreport.support.parts import Part, Parts

_SMALL = 4096


@dataclass(frozen=True)
class Tally:
    """One entry for each edge."""

    count: Ints
    weight: Floats
    total: Floats  # of value times weight

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(self.count + other.count, self.weight + other.weight, self.total + other.total)

    def map(self, change: Callable[[Any], Any]) -> "Tally":
        return Tally(change(self.count), change(self.weight), change(self.total))

    def every_other(self, first: int) -> "Tally":
        return self.map(lambda values: values[first::2])

    def inserted(self, places: Ints, new: "Tally") -> "Tally":
        return Tally(
            np.insert(self.count, places, new.count),
            np.insert(self.weight, places, new.weight),
            np.insert(self.total, places, new.total),
        )


def _distinct(values: Floats) -> Floats:
    values = np.sort(values)
    return values[np.append(True, values[1:] != values[:-1])]


@dataclass(frozen=True)
class SortedPart:
    values: Floats
    weight: Floats | None

    @classmethod
    def of(cls, values: Floats, weight: Floats | None) -> "SortedPart":
        """Takes over `values`, which it may sort in place."""
        if weight is None:
            values.sort()
            return cls(values, None)
        order = values.argsort()
        return cls(values[order], weight[order])

    def inside(self, lows: Floats, highs: Floats) -> "SortedPart":
        """What lies strictly between each low and its high."""
        starts, stops = self.values.searchsorted(lows, "right"), self.values.searchsorted(highs, "left")
        sizes = stops - starts
        positions = np.arange(sizes.sum()) + np.repeat(stops - sizes.cumsum(), sizes)
        return SortedPart(self.values[positions], None if self.weight is None else self.weight[positions])

    def __add__(self, other: "SortedPart") -> "SortedPart":
        weight = None if self.weight is None or other.weight is None else np.append(self.weight, other.weight)
        return SortedPart.of(np.append(self.values, other.values), weight)

    def tally(self, edges: Floats) -> Tally:
        """In turn, what lies between an edge and the one before, and what lies at the edge."""
        stops = np.column_stack([self.values.searchsorted(edges, side) for side in ("left", "right")]).ravel()
        count = np.diff(stops, prepend=0)
        filled = count > 0

        def added(values: Floats) -> Floats:
            sums = np.zeros(len(count))
            sums[filled] = np.add.reduceat(values, (stops - count)[filled])
            return sums

        if self.weight is None:
            return Tally(count, count.astype(np.float64), added(self.values))
        return Tally(count, added(self.weight), added(self.values * self.weight))


@dataclass(frozen=True)
class Ordered:
    parts: Parts[SortedPart]
    edges: Floats  # distinct and ascending, from the least value to the largest
    below: Tally  # the bin between each edge and the one before
    at: Tally

    @classmethod
    def of(cls, given: Parts[Part], values_and_weights: Callable[[Part], tuple[Floats, Floats | None]]) -> "Ordered":
        """The values must be a new array."""
        parts = given.map(lambda part: SortedPart.of(*values_and_weights(part)))
        size = parts.merged(lambda part: len(part.values))
        # Balances finding the edges against fetching a few hundred bins. Few values are all edges.
        stride = 1 if size < _SMALL else isqrt(size) // 16
        edges = _distinct(parts.merged(lambda part: np.append(part.values[::stride], part.values[-1]), np.append))
        tally = parts.merged(lambda part: part.tally(edges))
        return cls(parts, edges, tally.every_other(0), tally.every_other(1))

    def opened(self, bins: Ints) -> "Ordered":
        """With every value in these bins as an edge."""
        is_opened = np.zeros(len(self.edges), bool)
        is_opened[bins] = self.below.count[bins] > 0
        if not (bins := np.flatnonzero(is_opened)).size:
            return self
        lows, highs = self.edges[bins - 1], self.edges[bins]
        found = self.parts.merged(lambda part: part.inside(lows, highs))
        new_edges = _distinct(found.values)
        places, new = self.edges.searchsorted(new_edges), found.tally(new_edges)
        closed = self.below.map(lambda values: np.where(is_opened, 0, values))
        below, at = closed.inserted(places, new.every_other(0)), self.at.inserted(places, new.every_other(1))
        return Ordered(self.parts, np.insert(self.edges, places, new_edges), below, at)

    @property
    def largest(self) -> float:
        return float(self.edges[-1])

    @cached_property
    def up_to(self) -> Tally:
        """All that is no greater than each edge."""
        return (self.below + self.at).map(np.cumsum)

    def quantiles(self, levels: Floats) -> Floats:
        """Interpolated between the middles of the cases' weights, which without weights is NumPy's default."""
        firsts, lasts = self._places()
        bins = firsts.searchsorted(levels * lasts[-1]).clip(max=len(firsts) - 1)
        exact = self.opened(bins)
        places = np.column_stack(exact._places()).ravel()
        return np.interp(levels * places[-1], places, exact.edges.repeat(2))

    def _places(self) -> tuple[Floats, Floats]:
        """Of the first and the last case at each edge. Equal values share their weight, so row order cannot matter."""
        each = self.at.weight / self.at.count
        firsts = self.up_to.weight - self.at.weight + each / 2
        firsts -= firsts[0]
        return firsts, firsts + (self.at.weight - each)
