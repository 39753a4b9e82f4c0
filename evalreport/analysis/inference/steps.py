"""Bounds for a quantile of losses that come in steps, such as whole numbers, which no slope can describe.

As in Woodruff's original method, the share of losses beyond the quantile gets an interval, and its ends are read off
the quantile function.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import ndtri

from evalreport.analysis.inference.intervals import Correction, Estimates
from evalreport.analysis.inference.quantiles import Quantile
from evalreport.analysis.ranking import TIE
from evalreport.analysis.summaries.losses import EVERY, LossTable
from evalreport.sample import Flags, Floats, Ints, Sample


def beyond(losses: LossTable, quantiles: Floats) -> LossTable:
    """Two rows for each model: whether a loss is above its quantile, and whether it is at least that."""
    edges = np.outer([1 + TIE, 1 - TIE], quantiles)[:, :, None]

    def flags(part: Sample, rows: slice, cases: slice) -> Floats:
        return (losses.loss(part, EVERY, cases) > edges).reshape(2 * losses.rows, -1)[rows].astype(np.float64)

    return replace(losses, loss=flags, rows=2 * losses.rows)


@dataclass(frozen=True)
class Steps:
    quantiles: Sequence[Quantile]  # one for each model
    shares: Callable[[], Estimates]  # the means of `beyond`, which take a pass over the cases
    least_error: float  # of such a share, were the cases independent
    score: Callable[[Floats], Floats]

    def widen_scores(self, level: float, low: Floats, high: Floats) -> None:
        stepped, (values, falls, rises) = self._stepped, self._moves(level)
        low[stepped] = np.minimum(low, values - falls)[stepped]
        high[stepped] = np.maximum(high, values + rises)[stepped]

    def widen_gaps(self, winners: Ints, losers: Ints) -> Correction:
        """Takes no credit for pairing: one model can cross a step while a near copy of it does not."""
        pairs = np.flatnonzero(self._stepped[winners] | self._stepped[losers])
        ahead, behind = winners[pairs], losers[pairs]

        def widen(level: float, low: Floats, high: Floats) -> None:
            values, falls, rises = self._moves(level)
            gaps = values[behind] - values[ahead]
            low[pairs] = np.minimum(low[pairs], gaps - np.hypot(falls[behind], rises[ahead]))
            high[pairs] = np.maximum(high[pairs], gaps + np.hypot(rises[behind], falls[ahead]))

        return widen

    @property
    def _stepped(self) -> Flags:
        return np.array([quantile.stepped for quantile in self.quantiles])

    @np.errstate(all="ignore")
    def _moves(self, level: float) -> tuple[Floats, Floats, Floats]:
        """Each score, and how far it may fall and rise."""
        reaches = np.abs(np.array(self.shares().bounds(level)) - self.shares().value).reshape(4, -1)
        distances = reaches.max(axis=0, initial=ndtri((1 + level) / 2) * self.least_error)
        lows, highs = np.transpose([one.within(far) for one, far in zip(self.quantiles, distances, strict=True)])
        values = self.score(np.array([quantile.value for quantile in self.quantiles]))
        # A hair more, so that a gap of exactly one step does not clear 0 by rounding.
        return values, (values - self.score(lows)) * (1 + TIE), (self.score(highs) - values) * (1 + TIE)
