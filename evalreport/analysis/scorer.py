"""One metric on one sample: every model's score, and intervals for the scores and for the gaps between them.

Every interval comes from one mechanism: sum the losses for each independent unit, and leave each unit out in turn.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

import numpy as np

from evalreport.analysis import blocks
from evalreport.analysis.design import Design, Shortfall, effective_count
from evalreport.analysis.intervals import Estimates, Spread, spread_of
from evalreport.analysis.ordered import Ordered, Quantile, cases_for_quantile
from evalreport.analysis.ranking import tied
from evalreport.analysis.sums import EVERY, Columns, Sums, runs
from evalreport.metrics.batch import Settings
from evalreport.metrics.record import Metric
from evalreport.sample import Floats, Ints, Sample

# Takes a row for each model to a row for each estimate; the second argument selects among the estimates.
Contrast = Callable[[Floats, slice | Ints], Floats]

# A rival with this many times the winner's loss is hopeless, and its gap is also bounded with each case's share of
# it capped at these fractions of the mean gap.
HOPELESS = 2.0
_CAPS = (1 / 2, 1 / 8)


def columns_of(metric: Metric, sample: Sample, settings: Settings) -> Columns:
    columns = Columns.of(metric.loss, sample, settings)
    if (references := metric.references) is None:
        return columns
    centre = np.average(sample.actual, weights=sample.weight) if metric.centred else 0.0
    return replace(columns, references=lambda cases: references(sample.actual[cases] - centre))


class Scorer:
    @np.errstate(all="ignore")
    def __init__(
        self,
        metric: Metric,
        columns: Columns,
        design: Design,
        confidence: float,
        quantiles: Sequence[Quantile] | None = None,
    ) -> None:
        """`quantiles` saves sorting again where the caller has them."""
        self.metric, self.columns, self.design, self.confidence = metric, columns, design, confidence
        self.shortfalls = design.shortfalls
        self._linear = columns if metric.quantile is None else self._linearised(metric.quantile, quantiles)
        self.total = self._linear.total()
        if metric.quantile is None:
            self.losses = self.total.loss[:, 0] / self.total.weight  # these rank the models, least first
            self._offset: Floats | None = None
        else:
            self._offset = self.losses[:, None] - self.total.loss / self.total.weight
        self.values = self.score(self.total)[:, 0] if metric.quantile is None else metric.score(self.losses)
        self._unit_sums: dict[bool, Sums] = {}
        self._own: Estimates | None = None

    @np.errstate(all="ignore")
    def score(self, sums: Sums) -> Floats:
        share = 1 / sums.weight
        mean_loss = sums.loss * share
        if self._offset is not None:
            mean_loss += self._offset
        return self.metric.score(mean_loss, *(sums.references * share))

    def own_bounds(self, level: float) -> tuple[Floats, Floats]:
        if self._own is None:
            self._own = Estimates(self.values, self._spreads(lambda rows, chosen: rows[chosen], len(self.values)))
        low, high = self._own.bounds(level)
        if self.metric.is_share:
            # With no miss at all, or nothing but misses, the jackknife sees no spread. The exact binomial bound does.
            unseen = 100 * (1 - ((1 - level) / 2) ** (1 / self.design.effective_cases))
            extreme = (self.losses <= 1e-12) | (self.losses >= 1 - 1e-12)
            low, high = low - unseen * extreme, high + unseen * extreme
        return np.clip(low, *self.metric.limits), np.clip(high, *self.metric.limits)

    def gaps(self, winners: Ints, losers: Ints) -> Estimates:
        """By how much each winner beats its loser."""
        gaps = self.plain_gaps(winners, losers)
        if self.design.periods is None or not gaps.spreads:
            return gaps
        hopeless = np.flatnonzero(self.losses[losers] > HOPELESS * self.losses[winners])
        counts = self._block_counts(lambda rows, chosen: rows[losers[chosen]] - rows[winners[chosen]], hopeless)
        most = blocks.most_blocks(len(self.design.periods.names), self.design.horizon)
        floors = [
            (int(pair), self._capped_gap(int(winners[pair]), int(losers[pair]), cap))
            for pair in hopeless[counts < most]
            for cap in _CAPS
        ]
        return replace(gaps, floors=floors)

    def plain_gaps(self, winners: Ints, losers: Ints) -> Estimates:
        ahead, behind = (losers, winners) if self.metric.higher_is_better else (winners, losers)
        value = np.where(tied(self.losses[winners], self.losses[losers]), 0, self.values[behind] - self.values[ahead])
        spreads = self._spreads(lambda rows, chosen: rows[behind[chosen]] - rows[ahead[chosen]], len(value))
        return Estimates(value, spreads)

    def _capped_gap(self, winner: int, loser: int, fraction: float) -> Estimates:
        """The gap to a stand-in that is never worse than the loser, so that its lower bound holds for the loser too.

        A gap that is always large, but drifts, has a long memory and gets few blocks. Capping removes the drift.
        """
        cap = fraction * (self.losses[loser] - self.losses[winner])

        def capped(rows: slice, cases: slice) -> Floats:
            ahead, behind = (self.columns.loss(slice(row, row + 1), cases)[0] for row in (winner, loser))
            return np.array([ahead, np.minimum(behind, ahead + cap)])[rows]

        pair = Scorer(self.metric, replace(self.columns, loss=capped, rows=2), self.design, self.confidence)
        return pair.plain_gaps(np.array([0]), np.array([1]))

    def _linearised(self, level: float, quantiles: Sequence[Quantile] | None) -> Columns:
        """Woodruff's method: a quantile moves like the mean of its slope times the indicator of exceeding it."""
        columns, cases = self.columns, self.design.effective_cases
        if quantiles is None:
            ordered = (Ordered(columns.row(row), columns.weight) for row in range(columns.rows))
            quantiles = [losses.quantile(level, cases, self.confidence) for losses in ordered]
        self.losses, slopes = np.array(quantiles).T
        if np.isnan(slopes).any() and not any(limit["of"].endswith("cases") for limit in self.shortfalls):
            need = cases_for_quantile(level, self.confidence) if level < 1 else 0
            of = "cases" if columns.weight is None else "effective_cases"
            self.shortfalls = (*self.shortfalls, Shortfall(of=of, have=cases, need=need))

        def exceeding(rows: slice, cases: slice) -> Floats:
            return slopes[rows, None] * (columns.loss(rows, cases) > self.losses[rows, None])

        return replace(columns, loss=exceeding)

    @np.errstate(all="ignore")
    def _spreads(self, contrast: Contrast, count: int) -> list[Spread]:
        design, rows = self.design, max(count, self.columns.rows)
        if self.shortfalls or not count:
            return []
        spreads = []
        if design.periods is not None:
            spreads.append(self._spread_over_time(contrast, count))
        if design.groups is not None:
            groups = self._sums_by_unit(time=False)
            parts = (groups.part(run) for run in runs(len(groups.weight), rows))
            spreads.append(self._spread(contrast, EVERY, parts, len(groups.weight), effective_count(groups.weight)))
        if not spreads:
            cases = (self._linear.each_case(run) for run in runs(self.columns.cases, rows))
            spreads.append(self._spread(contrast, EVERY, cases, self.columns.cases, design.effective_cases))
        return spreads

    def _spread_over_time(self, contrast: Contrast, count: int) -> Spread:
        periods, counts = self._sums_by_unit(time=True), self._block_counts(contrast, np.arange(count))
        error, skew, units = np.empty((3, count))
        for number in np.unique(counts).tolist():
            chosen = np.flatnonzero(counts == number)
            pooled = periods.pooled(blocks.block_starts(len(periods.weight), number))
            spread = self._spread(contrast, chosen, [pooled], number, effective_count(pooled.weight))
            error[chosen], skew[chosen], units[chosen] = spread.error, spread.skew, spread.units
        return Spread(error, skew, units, blocks.MOST_BLOCKS)

    def _block_counts(self, contrast: Contrast, estimates: Ints) -> Ints:
        periods = self._sums_by_unit(time=True)
        counts = np.empty(len(estimates), dtype=np.intp)
        for run in runs(len(estimates), len(periods.weight), least=1):
            counts[run] = blocks.block_counts(
                contrast(periods.loss, estimates[run]) / periods.weight, self.design.horizon
            )
        return counts

    def _spread(
        self, contrast: Contrast, chosen: slice | Ints, units: Iterable[Sums], count: int, effective: float
    ) -> Spread:
        # Scaled, since the cube of a squared error can overflow.
        scale = float(np.abs(self.values[np.isfinite(self.values)]).max(initial=0)) or 1.0
        moments = []
        for part in units:
            shifts = self.score(self.total - part) - self.values[:, None]
            shifts = contrast(shifts, chosen)
            shifts *= 1 / scale
            squares = shifts * shifts
            moments.append((shifts.sum(axis=1), squares.sum(axis=1), np.einsum("ij,ij->i", squares, shifts)))
        return spread_of(np.sum(moments, axis=0), count, effective, scale)

    def _sums_by_unit(self, time: bool) -> Sums:
        if time not in self._unit_sums:
            labels = self.design.periods if time else self.design.groups
            assert labels is not None
            self._unit_sums[time] = self._linear.by(labels)
        return self._unit_sums[time]
