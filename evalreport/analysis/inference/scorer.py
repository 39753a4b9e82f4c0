"""One metric on one sample: every model's score, and intervals for the scores and for the gaps between them."""

from collections.abc import Sequence

import numpy as np

from evalreport.analysis.inference.design import Design
from evalreport.analysis.inference.gaps import Pairs
from evalreport.analysis.inference.intervals import Estimates, unbounded
from evalreport.analysis.inference.own import (
    FROM_THE_TAIL,
    LIKE_THE_LARGEST,
    OwnViews,
    Shares,
    loss_factors,
    own_views,
    with_heavier_tails,
)
from evalreport.analysis.inference.percent import PercentGaps
from evalreport.analysis.inference.quantile_bounds import QuantileBounds
from evalreport.analysis.inference.quantiles import Quantile, cases_for_quantile, quantile_of
from evalreport.analysis.inference.spreads import Bounds
from evalreport.analysis.inference.units import Units
from evalreport.analysis.summaries.losses import LossTable
from evalreport.analysis.summaries.sums import Sums
from evalreport.metrics.record import Metric
from evalreport.results.verdict import Shortfall
from evalreport.sample import Floats, Ints

_FARTHEST_BOUND = 100  # a bound on the errors of over so many times their size says nothing


class Scorer:
    @np.errstate(all="ignore")
    def __init__(
        self,
        metric: Metric,
        table: LossTable,
        design: Design,
        confidence: float,
        quantiles: Sequence[Quantile] | None = None,
    ) -> None:
        """`quantiles` saves sorting again where the caller has them."""
        self.metric, self.table, self.design, self.confidence = metric, table, design, confidence
        self.shortfalls = design.shortfalls
        self.quantiles = None if metric.quantile is None else self._quantiles_at(metric.quantile, quantiles)
        self.units = Units(self.quantiles.linearised() if self.quantiles else table, design)
        self.losses = self.quantiles.values if self.quantiles else self.units.means  # these rank the models
        self.values = self.score_of(self.losses)
        # 1 where a greater score is worse. A signed score is worse the further it is from 0.
        lower_is_worse = self.values < 0 if metric.is_signed else np.full(table.rows, metric.higher_is_better)
        self.direction = np.where(lower_is_worse, -1.0, 1.0)
        self._own: OwnViews | None = None
        self._shares: Shares | None = None

    @property
    def total(self) -> Sums:
        return self.units.total

    @property
    def errors(self) -> Floats:
        """The scores or, where higher is better, the mean losses: what two models' ratio is taken of."""
        return self.losses if self.metric.higher_is_better else self.values

    @np.errstate(all="ignore")
    def score(self, sums: Sums) -> Floats:
        share = 1 / sums.weight
        mean_loss = sums.loss * share
        if self.quantiles:
            mean_loss += (self.losses - self.units.means)[:, None]
        return self.metric.score(mean_loss, *(sums.references * share))

    def score_of(self, losses: Floats) -> Floats:
        """Of any mean losses, or quantiles, on these cases."""
        references = self.total.references / self.total.weight if self.metric.references else ()
        return self.metric.score(losses, *references)

    def shifts(self, units: Sums) -> Floats:
        """How much worse each score gets as each of these units is left out."""
        if self.metric.is_the_mean:
            return self.units.mean_shifts(units, self.direction[:, None])
        shifts = self.score(self.total - units)
        shifts -= self.values[:, None]
        if self.metric.higher_is_better or self.metric.is_signed:
            shifts *= self.direction[:, None]
        return shifts

    @np.errstate(all="ignore")
    def gaps(self, winners: Ints, losers: Ints, baseline: int | None = None) -> Estimates:
        """By how much each winner beats its loser. A pair with the baseline has the interval of `percent_gaps`."""
        return Pairs(self, winners, losers, baseline).gaps()

    @np.errstate(all="ignore")
    def percent_gaps(self, challengers: Ints, baseline: int) -> PercentGaps:
        return PercentGaps(Pairs(self, challengers, np.full_like(challengers, baseline), baseline), baseline)

    @np.errstate(all="ignore")
    def own_bounds(self, level: float) -> Bounds:
        """NaN where the data is too little for an interval. The bad side is infinite where it has no bound."""
        if self.shortfalls:
            return unbounded(self.values)
        first, second = self._own_ends(level)
        low, high = np.minimum(first, second), np.maximum(first, second)
        return low.clip(*self.metric.limits), high.clip(*self.metric.limits)

    def _own_ends(self, level: float) -> Bounds | Floats:
        metric = self.metric
        if self.quantiles:
            return self.score_of(np.array(self.quantiles.bounds(level)))
        if metric.is_share:
            self._shares = self._shares or Shares(self.units)
            return self.score_of(np.array(self._shares.bounds(level)))
        if metric.is_signed:
            views = [with_heavier_tails(view) for view in self.own_views().plain]
            return Estimates(self.values, views, lambda steps: steps * self._sizes).bounds(level)
        low, high = loss_factors(self.own_views(), level, over_time=bool(self.design.periods))
        high[high > _FARTHEST_BOUND ** max(metric.degree, 1)] = np.inf
        return self.score_of(self.losses * np.array([low, high]))

    @np.errstate(all="ignore")
    def own_views(self) -> OwnViews:
        """Of each mean loss or ratio of sums, as a share of its size."""
        if self._own is None:
            scale = 1 / self._sizes
            if self.metric.references and self.metric.is_signed:  # its bounds are on the score, not on its size
                scale *= self.direction

            def relative_shifts(units: Sums) -> Floats:
                if not self.metric.references:
                    return self.units.mean_shifts(units, scale[:, None])
                shifts = self.shifts(units)
                shifts *= scale[:, None]
                return shifts

            allowance = LIKE_THE_LARGEST if self.metric.is_signed else FROM_THE_TAIL
            self._own = own_views(self.units, relative_shifts, allowance)
        return self._own

    @property
    def _sizes(self) -> Floats:
        """A score with references lies as far from perfect as its mean loss is large."""
        sizes = np.abs(self.values - self.score_of(0 * self.losses) if self.metric.references else self.losses)
        return np.where(sizes > 0, sizes, 1)

    def _quantiles_at(self, level: float, quantiles: Sequence[Quantile] | None) -> QuantileBounds:
        table, design, cases = self.table, self.design, self.design.effective_cases
        if quantiles is None:
            quantiles = [quantile_of(table.ordered(row), level, cases, self.confidence) for row in range(table.rows)]
        found = QuantileBounds(table, design, level, quantiles)
        if np.isnan(found.slopes).any() and not any(limit.of.endswith("cases") for limit in self.shortfalls):
            need = cases_for_quantile(level, self.confidence) if level < 1 else 0
            shortfall = Shortfall(of="effective_cases" if design.weighted else "cases", have=cases, need=need)
            self.shortfalls = (*self.shortfalls, shortfall)
        return found
