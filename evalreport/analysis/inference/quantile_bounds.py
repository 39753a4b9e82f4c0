"""Bounds for a quantile of the losses, by Woodruff's method.

The share of losses beyond the quantile gets an interval, and its ends are read off the quantile function.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from evalreport.analysis.inference.design import Design
from evalreport.analysis.inference.own import Shares
from evalreport.analysis.inference.quantiles import Quantile
from evalreport.analysis.inference.spreads import Bounds
from evalreport.analysis.inference.units import Units
from evalreport.analysis.ranking import TIE
from evalreport.analysis.summaries.losses import EVERY, LossTable
from evalreport.sample import Floats, Ints, Sample


class QuantileBounds:
    def __init__(self, table: LossTable, design: Design, level: float, quantiles: Sequence[Quantile]) -> None:
        self._table, self._design, self._level, self._quantiles = table, design, level, quantiles
        self.values, self.slopes = np.array([(quantile.value, quantile.slope) for quantile in quantiles]).T
        self._stepped = np.array([quantile.stepped for quantile in quantiles])
        self._shares: Shares | None = None

    def linearised(self) -> LossTable:
        """For gaps: a quantile moves like the mean of its slope times the indicator of exceeding it."""

        def exceeding(part: Sample, rows: slice, cases: slice) -> Floats:
            return self.slopes[rows, None] * (self._table.loss(part, rows, cases) > self.values[rows, None])

        return replace(self._table, loss=exceeding)

    def bounds(self, level: float) -> Bounds:
        distances = self._distances(level)
        low, high = self._within(distances)
        return np.where(distances < self._level, low, 0), np.where(self._level + distances < 1, high, np.inf)

    def allowance_for_steps(
        self, winners: Ints, losers: Ints, score: Callable[[Floats], Floats]
    ) -> Callable[[float], Floats] | None:
        """The least half-widths of gaps where losses come in steps, such as whole numbers, which no slope describes.

        It takes no credit for pairing: one model can cross a step while a near copy of it does not.
        """
        stepped = self._stepped[winners] | self._stepped[losers]

        @np.errstate(all="ignore")
        def half_widths(level: float) -> Floats:
            # A hair more, so that a gap of exactly one step does not clear 0 by rounding.
            falls, rises = np.abs(score(np.array(self._within(self._distances(level)))) - score(self.values)) * (
                1 + TIE
            )
            return np.where(stepped, np.hypot([falls[losers], rises[losers]], [rises[winners], falls[winners]]), 0)

        return half_widths if stepped.any() else None

    def _within(self, distances: Floats) -> Bounds:
        low, high = np.transpose([one.within(far) for one, far in zip(self._quantiles, distances, strict=True)])
        return low, high

    def _distances(self, level: float) -> Floats:
        """How far from the quantile's level each model's true share may lie."""
        if self._shares is None:
            self._shares = Shares(Units(self._beyond(), self._design))
        steps = self._shares.steps(level).reshape(-1, len(self.values)).max(axis=0)
        return steps * np.sqrt(self._level * (1 - self._level))

    def _beyond(self) -> LossTable:
        """Whether each loss is above its model's quantile and, where there are steps, whether it is at least that."""
        table = self._table
        edges = np.outer([1 + TIE, 1 - TIE] if self._stepped.any() else [1 + TIE], self.values)[:, :, None]

        def flags(part: Sample, rows: slice, cases: slice) -> Floats:
            return (table.loss(part, EVERY, cases) > edges).reshape(edges.size, -1)[rows].astype(np.float64)

        return replace(table, loss=flags, rows=edges.size)
