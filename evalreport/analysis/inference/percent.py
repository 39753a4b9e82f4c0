"""By how much each challenger beats the baseline, as a percentage of the baseline's error.

That error is itself an estimate. A ratio over time allows for it already. Elsewhere the interval is Fieller's: the
shares s at which a test of (gap − s · baseline's error) does not reject 0.
"""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from evalreport.analysis.inference.gaps import Pairs, less
from evalreport.analysis.inference.intervals import Estimates, unbounded
from evalreport.analysis.inference.spreads import Bounds, Spread, all_views, moments_of, widest
from evalreport.analysis.summaries.sums import Sums
from evalreport.metrics.record import Metric
from evalreport.sample import Flags, Floats

# Each round of the search narrows a bound to one step of this grid.
_GRID = np.linspace(0, 1, 65)[:, None, None]
_ROUNDS = 6


def error_in(scores: Floats, metric: Metric) -> Floats:
    """How far the scores are from perfect. A percentage is of this, since R² or a share inside can be 0 or less."""
    return np.abs(metric.limits[1] - scores if metric.higher_is_better else scores)


class PercentGaps:
    """Every pair's loser is the baseline. Against a perfect one the percentages are NaN."""

    def __init__(self, pairs: Pairs, baseline: int) -> None:
        scorer, units = pairs.scorer, pairs.units
        self._pairs, self._baseline = pairs, baseline
        self.baseline_error = float(error_in(scorer.values, scorer.metric)[baseline])
        self.value = self._as_percent(pairs.value)
        self.in_units = Estimates(pairs.value, [])
        if not pairs.has_interval:
            return
        # The baseline's shifts are shares of its error; this takes them to each pair's own scale.
        self._scale = np.where(pairs.by_ratio, 0, self.baseline_error / pairs.sizes)
        self._moments = units.across(self._joint_moments, len(pairs.value))
        self._over_time = (*self._shifts(units.blocks), pairs.views_over_time()) if scorer.design.periods else None
        self.in_units = pairs.estimates(self._views(np.zeros_like(pairs.value)))

    def beyond(self, percent: float) -> Estimates:
        """By how much each gap, in the metric's unit, exceeds this percentage of the baseline's error."""
        excess = less(self.in_units, percent / 100 * self.baseline_error)
        if not excess.spreads:
            return excess
        return replace(excess, spreads=self._views(np.full_like(self.value, percent / 100)))

    @np.errstate(all="ignore")
    def bounds(self, level: float) -> Bounds:
        if not self.in_units.spreads or not self.baseline_error:
            return unbounded(self.value)
        plain = np.array(self.in_units.bounds(level))
        low, high = plain
        if not self._pairs.by_ratio.all():
            in_units = self._fieller(level) * self.baseline_error
            fieller = replace(self.in_units, largest=np.inf).corrected(*in_units, level=level)
            low, high = np.where(self._pairs.by_ratio | np.isnan(plain), plain, fieller)
        # An error cannot fall by more than all of it.
        return self._as_percent(low).clip(max=100), self._as_percent(high).clip(max=100)

    def _as_percent(self, gaps: Floats) -> Floats:
        return 100 * gaps / self.baseline_error if self.baseline_error else np.full_like(gaps, np.nan)

    def _shifts(self, units: Sums) -> tuple[Floats, Floats]:
        """Of the gaps, and of the baseline's error as a share of itself."""
        scorer, baseline = self._pairs.scorer, self._baseline
        if self._pairs.by_ratio.all():
            return self._pairs.shifts(units), np.zeros(len(units.weight))
        shifts = scorer.shifts(units)
        own = shifts[baseline] / (self.baseline_error or np.inf)
        return self._pairs.shifts(units, shifts), own

    def _joint_moments(self, chunks: Iterable[Sums]) -> Floats:
        """The sums of products of both kinds of shift, from which the moments of any mix of them follow."""
        sums = np.zeros((9, len(self.value)))
        for chunk in chunks:
            gap, own = self._shifts(chunk)
            sums[:3] += moments_of(gap)
            sums[3:6] += moments_of(own[None])
            sums[6] += np.einsum("ij,j->i", gap, own)
            sums[7] += np.einsum("ij,ij,j->i", gap, gap, own)
            sums[8] += np.einsum("ij,j->i", gap, own * own)
        return sums

    def _views(self, shares: Floats) -> list[Spread]:
        """Of gap − share · baseline's error. The last axis of `shares` is the pairs'."""
        units, mix = self._pairs.units, -shares * self._scale
        over_time, across = [], None
        if self._over_time:
            gap, own, views_of = self._over_time
            over_time = views_of(gap + mix[..., None] * own)
        if self._moments is not None:
            gap, gap2, gap3, own, own2, own3, gap_own, gap2_own, gap_own2 = self._moments
            second = gap2 + mix * (2 * gap_own + mix * own2)
            third = gap3 + mix * (3 * gap2_own + mix * (3 * gap_own2 + mix * own3))
            across = units.view_across(np.array([gap + mix * own, second, third]))
        return all_views(over_time, across)

    def _fieller(self, level: float) -> Floats:
        """On each side, the share nearest to the estimate that is rejected. Searching by angle reaches every share."""
        pairs, sides = self._pairs, np.array([[-1], [1]])

        def rejected(angles: Floats) -> Flags:
            shares = np.tan(angles)
            below, above = widest(self._views(shares), level)
            reach = np.where(sides < 0, below, above) * pairs.sizes
            return sides * (shares * self.baseline_error - pairs.value) > reach

        inner = np.tile(np.arctan(self.value / 100), (2, 1))
        outer = np.broadcast_to(sides * np.pi / 2, inner.shape)
        # The search starts or ends at 0, so that the interval agrees with the one in units on who is better.
        passes_zero, excludes_zero = sides * inner < 0, rejected(np.zeros_like(inner))
        inner, outer = np.where(passes_zero & ~excludes_zero, 0, inner), np.where(excludes_zero, 0, outer)
        for _ in range(_ROUNDS):
            angles = inner + (outer - inner) * _GRID
            found = rejected(angles)
            found[0], found[-1] = False, True
            first = found.argmax(axis=0)[None]
            inner, outer = np.take_along_axis(angles, np.concatenate([first - 1, first]), axis=0)
        return np.where(np.abs(outer) < np.pi / 2 - 1e-6, np.tan(inner), sides * np.inf)
