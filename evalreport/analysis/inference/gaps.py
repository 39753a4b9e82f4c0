"""By how much one model beats another, in the metric's unit.

Over time the interval is for the log of the ratio of the mean losses, which a drift in their common size leaves alone.
Otherwise, and where there is no such ratio, it is for the difference in score.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from evalreport.analysis.inference.intervals import Estimates
from evalreport.analysis.inference.spreads import Spread, all_views, moments_of, ratio
from evalreport.analysis.inference.units import in_chunks
from evalreport.analysis.ranking import tied
from evalreport.analysis.summaries.sums import Sums
from evalreport.sample import Flags, Floats, Ints

if TYPE_CHECKING:
    from evalreport.analysis.inference.scorer import Scorer

_STANDS_OUT = 2  # times the usual period's pull on the gap


class Pairs:
    """Shifts are in multiples of each pair's rough size, since the cube of a loss can overflow."""

    def __init__(self, scorer: Scorer, winners: Ints, losers: Ints, baseline: int | None) -> None:
        self.scorer, self.units, self.winners, self.losers = scorer, scorer.units, winners, losers
        losses, badness = scorer.losses, scorer.direction * scorer.values
        self.value = np.where(tied(losses[winners], losses[losers]), 0, badness[losers] - badness[winners])
        sizes = np.maximum(np.abs(badness[winners]), np.abs(badness[losers]))
        self.sizes = np.where(sizes > 0, sizes, 1)
        self.has_interval = len(winners) > 0 and not scorer.shortfalls
        self.by_ratio = self._have_ratios()
        self._sole_loser = int(losers[0]) if len(losers) and (losers == losers[0]).all() else None
        # A ratio becomes a gap by holding one model's score: the baseline's, or else the worse one's.
        self._holds_loser = (losers == baseline) | ((winners != baseline) & (losses[losers] >= losses[winners]))

    def gaps(self) -> Estimates:
        if not self.has_interval:
            return Estimates(self.value, [])

        def summarise(chunks: Iterable[Sums]) -> Floats:
            return np.add.reduce([moments_of(self.shifts(chunk)) for chunk in chunks])

        moments = self.units.across(summarise, len(self.value))
        across = None if moments is None else self.units.view_across(moments)
        over_time = self.views_over_time()(self.shifts(self.units.blocks)) if self.units.design.periods else []
        return self.estimates(all_views(over_time, across))

    def estimates(self, views: Sequence[Spread]) -> Estimates:
        least, most = self.scorer.metric.limits
        return Estimates(self.value, views, self._in_units, self._least_widths(views), most - least)

    def shifts(self, units: Sums, score_shifts: Floats | None = None) -> Floats:
        """How far each gap moves as each unit is left out. `score_shifts` saves work where the caller has them."""
        if self.by_ratio.all():
            return self._differences(self._log_shifts(units))
        shifts = self._differences(self.scorer.shifts(units) if score_shifts is None else score_shifts)
        shifts *= 1 / self.sizes[:, None]
        if self.by_ratio.any():
            shifts[self.by_ratio] = self._differences(self._log_shifts(units))[self.by_ratio]
        return shifts

    def views_over_time(self) -> Callable[[Floats], list[Spread]]:
        """From the shifts of the blocks."""
        memory = self.units.memory(len(self.value), self._series)
        if self.scorer.metric.degree <= 1 or self.units.design.groups:
            return lambda shifts: self.units.views_over_time(shifts, memory)
        unseen = self._unseen_period()
        return lambda shifts: [view.with_unseen(unseen) for view in self.units.views_over_time(shifts, memory)]

    def _series(self, losses: Floats, some: slice) -> Floats:
        """The gap in each stretch. Over many groups it is relative, as the whole is; a lone series' would be noise."""
        ahead, behind = losses[self.winners[some]], losses[self.losers[some]]
        if not self.units.design.groups:
            return behind - ahead
        return np.where(self.by_ratio[some, None], ratio(behind - ahead, behind + ahead), behind - ahead)

    def _unseen_period(self) -> Floats:
        """Under squared loss one period of a lone series can hold the gap. The other model may yet have its like."""
        count, periods = len(self.value), self.units.layout.periods
        largest, total = np.zeros((2, count))
        for chunk in in_chunks(self.units.periods, count):
            squares = np.square(self.shifts(chunk))
            largest, total = np.maximum(largest, squares.max(axis=1)), total + squares.sum(axis=1)
        return np.sqrt(np.maximum(largest - _STANDS_OUT**2 * total / periods, 0))

    def _differences(self, rows: Floats) -> Floats:
        if self._sole_loser is not None:
            differences = rows[self.winners]
            return np.subtract(rows[self._sole_loser], differences, out=differences)
        differences = rows[self.losers]
        differences -= rows[self.winners]
        return differences

    def _log_shifts(self, units: Sums) -> Floats:
        losses = self.scorer.losses
        shares = self.units.mean_shifts(units)
        shares /= np.where(losses > 0, losses, 1)[:, None]
        # A quantile's shifts are those of its tangent, and may fall below −1.
        return shares if self.scorer.metric.quantile else np.log1p(shares)

    def _have_ratios(self) -> Flags:
        scorer, winners, losers = self.scorer, self.winners, self.losers
        metric, design = scorer.metric, scorer.design
        if not (self.has_interval and design.periods) or metric.is_share or metric.is_signed:
            return np.zeros(len(winners), dtype=bool)
        if metric.quantile:
            return (scorer.losses[winners] > 0) & (scorer.losses[losers] > 0)
        kinds = [self.units.blocks.loss, *([self.units.groups.loss] if design.groups else [])]
        total = self.units.total.loss[:, 0]
        in_several = np.all([total - losses.max(axis=1) > 1e-12 * total for losses in kinds], axis=0)
        # A perfect model is the limit of a very good one, but only against a rival that errs in every unit.
        everywhere, perfect = np.all([losses.min(axis=1) > 0 for losses in kinds], axis=0), total == 0
        lopsided = (perfect[winners] & everywhere[losers]) | (everywhere[winners] & perfect[losers])
        return (in_several[winners] & in_several[losers]) | lopsided

    @np.errstate(all="ignore")
    def _in_units(self, steps: Floats) -> Floats:
        if not self.by_ratio.any():
            return steps * self.sizes
        scorer, toward = self.scorer, np.where(self._holds_loser, -1, 1)
        moving = np.where(self._holds_loser, self.winners, self.losers)
        losses = scorer.losses[moving]
        moved = np.where(losses > 0, losses * np.exp(toward * steps), 0)
        change = scorer.direction[moving] * (scorer.score_of(moved) - scorer.score_of(losses))
        return np.where(self.by_ratio, toward * change, steps * self.sizes)

    def _least_widths(self, views: Sequence[Spread]) -> Callable[[float], Floats] | None:
        scorer = self.scorer
        if scorer.quantiles:
            return scorer.quantiles.allowance_for_steps(self.winners, self.losers, scorer.metric.score)
        if not scorer.metric.is_share:
            return None
        # Where all cases fall alike, the jackknife sees no spread in a share. The exact binomial bound does.
        still = np.max([view.error for view in views], axis=0) < 1e-12
        cases, (least, most) = scorer.design.effective_cases, scorer.metric.limits

        def unseen(level: float) -> Floats:
            return np.where([still, still], (most - least) * (1 - ((1 - level) / 2) ** (1 / cases)), 0)

        return unseen


def less(gaps: Estimates, margin: Floats | float) -> Estimates:
    """By how much each gap exceeds a margin that is known."""
    return replace(gaps, value=gaps.value - margin, largest=np.inf)
