"""One metric on one sample: every model's score, and intervals for the scores and for the gaps between them.

Every interval comes from one mechanism: sum the losses for each independent unit, and leave each unit out in turn.
"""

from collections.abc import Callable, Iterable, Sequence
from copy import copy
from dataclasses import replace
from functools import cache, partial

import numpy as np

from evalreport.analysis.inference import blocks
from evalreport.analysis.inference.design import Design, effective_count, groups_of, periods_of
from evalreport.analysis.inference.intervals import Correction, Estimates, Spread, spread_of
from evalreport.analysis.inference.quantiles import Quantile, cases_for_quantile, quantile_of
from evalreport.analysis.inference.steps import Steps, beyond
from evalreport.analysis.ranking import tied
from evalreport.analysis.summaries.losses import EVERY, LossTable
from evalreport.analysis.summaries.parts import cached_chunks
from evalreport.analysis.summaries.sums import Sums, row_sums
from evalreport.metrics.catalogue import MAE
from evalreport.metrics.record import Metric
from evalreport.results.verdict import Shortfall
from evalreport.sample import Flags, Floats, Ints, Sample

# Takes a row for each model to a row for each estimate; the second argument selects among the estimates.
Contrast = Callable[[Floats, slice | Ints], Floats]

# A rival is hopeless if it is behind in this share of the periods, and its errors are shown to be this many times
# the winner's.
_HOPELESS_PERIODS = 0.75
_HOPELESS_RATIO = 2.0


def _themselves(rows: Floats, chosen: slice | Ints) -> Floats:
    return rows[chosen]


def _differences(winners: Ints, losers: Ints, sign: int = 1) -> Contrast:
    def contrast(rows: Floats, chosen: slice | Ints) -> Floats:
        behind, ahead = rows[losers[chosen]], rows[winners[chosen]]
        return behind - ahead if sign > 0 else ahead - behind

    return contrast


def _log_loss(mean_loss: Floats, *references: Floats) -> Floats:
    return np.log(np.maximum(mean_loss, np.finfo(np.float64).tiny))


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
        self._steps: Steps | None = None
        self._linear = table if metric.quantile is None else self._linearised(metric.quantile, quantiles)
        if metric.quantile == 1:  # the largest loss has no interval, so it needs no pass over the cases
            self._linear = replace(self._linear, parts=table.parts.map(lambda part: part.take(np.arange(1))))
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

    @property
    def errors(self) -> Floats:
        """The scores or, where higher is better, the mean losses: what two models' ratio is taken of."""
        return self.losses if self.metric.higher_is_better else self.values

    def own(self) -> Estimates:
        if self._own is None:
            corrections = [self._steps.widen_scores] if self._steps else []
            self._own = Estimates(self.values, self._spreads(_themselves, np.abs(self.values)), corrections)
        return self._own

    def own_bounds(self, level: float) -> tuple[Floats, Floats]:
        low, high = self.own().bounds(level)
        if self.metric.is_share:
            self._allow_for_unseen((self.losses <= 1e-12) | (self.losses >= 1 - 1e-12), level, low, high)
        return np.clip(low, *self.metric.limits), np.clip(high, *self.metric.limits)

    def gaps(self, winners: Ints, losers: Ints) -> Estimates:
        """By how much each winner beats its loser."""
        gaps = self.plain_gaps(winners, losers)
        if gaps.spreads and self.design.periods and (floor := self._hopeless_floor(winners, losers)):
            return replace(gaps, corrections=[*gaps.corrections, floor])
        return gaps

    def plain_gaps(self, winners: Ints, losers: Ints) -> Estimates:
        """Without the rule for hopeless rivals."""
        lead = self._sign * (self.values[losers] - self.values[winners])
        value = np.where(tied(self.losses[winners], self.losses[losers]), 0, lead)
        sizes = np.abs([self.values[winners], self.values[losers]]).max(axis=0)
        spreads = self._spreads(_differences(winners, losers, self._sign), sizes)
        corrections = [self._steps.widen_gaps(winners, losers)] if self._steps else []
        if self.metric.is_share and spreads:
            still = np.max([spread.error for spread in spreads], axis=0) < 1e-12
            corrections.append(partial(self._allow_for_unseen, still))
        return Estimates(value, spreads, corrections)

    def _allow_for_unseen(self, chosen: Flags, level: float, low: Floats, high: Floats) -> None:
        """Where all cases fall alike, the jackknife sees no spread in a share. The exact binomial bound does."""
        unseen = 100 * (1 - ((1 - level) / 2) ** (1 / self.design.effective_cases))
        low[chosen] -= unseen
        high[chosen] += unseen

    @property
    def hopeless_ratio(self) -> float:
        """Of the mean losses."""
        return _HOPELESS_RATIO ** max(self.metric.degree, 1)

    @property
    def _sign(self) -> int:
        return -1 if self.metric.higher_is_better else 1

    def _hopeless_floor(self, winners: Ints, losers: Ints) -> Correction | None:
        """A second lower bound for a gap that is large throughout but drifts, and so gets few blocks.

        If the two models were equal, their gap would have about the memory of the winner's own loss, so that sets
        the blocks. The bound is on the ratio of the losses, since the loser's may vary widely but not below 0.
        """
        pairs = np.flatnonzero(self.losses[losers] > self.hopeless_ratio * self.losses[winners])
        counts = self._block_counts(_themselves, winners[pairs])
        starved = counts > self._block_counts(_differences(winners, losers), pairs)
        if not starved.any():
            return None
        by_period = (self.table.by(periods_of) if self.metric.quantile else self.sums_by_unit(time=True)).loss
        behind = [np.mean(by_period[losers[pair]] > by_period[winners[pair]]) for pair in pairs]
        chosen = starved & (np.array(behind) >= _HOPELESS_PERIODS)
        pairs, counts = pairs[chosen], counts[chosen]
        ahead, hopeless = winners[pairs], losers[pairs]

        logged = copy(self)  # shares the sums
        logged.metric = replace(self.metric, score=_log_loss)
        logged.values = _log_loss(self.losses)
        spreads = logged._spreads(_differences(ahead, hopeless), np.ones(len(pairs)), counts)
        ratios = Estimates(np.zeros(len(pairs)), spreads)

        @np.errstate(all="ignore")
        def lift(level: float, low: Floats, high: Floats) -> None:
            least = self.losses[hopeless] * np.exp(ratios.bounds(level)[0])
            least[least <= self.hopeless_ratio * self.losses[ahead]] = np.nan
            scores = self.metric.score(least, *(self.total.references / self.total.weight))
            low[pairs] = np.fmax(low[pairs], self._sign * (scores - self.values[ahead]))

        return lift

    def _linearised(self, level: float, quantiles: Sequence[Quantile] | None) -> LossTable:
        """Woodruff's method: a quantile moves like the mean of its slope times the indicator of exceeding it."""
        table, design, confidence = self.table, self.design, self.confidence
        cases = design.effective_cases
        if quantiles is None:
            quantiles = [quantile_of(table.ordered(row), level, cases, confidence) for row in range(table.rows)]
        self.losses, slopes = np.array([(quantile.value, quantile.slope) for quantile in quantiles]).T
        if np.isnan(slopes).any() and not any(limit.of.endswith("cases") for limit in self.shortfalls):
            need = cases_for_quantile(level, confidence) if level < 1 else 0
            shortfall = Shortfall(of="effective_cases" if design.weighted else "cases", have=cases, need=need)
            self.shortfalls = (*self.shortfalls, shortfall)
        if not self.shortfalls and any(quantile.stepped for quantile in quantiles):
            flags = beyond(table, self.losses)
            shares = cache(lambda: Scorer(MAE, flags, design, confidence).own())
            self._steps = Steps(quantiles, shares, np.sqrt(level * (1 - level) / cases), self.metric.score)

        def exceeding(part: Sample, rows: slice, cases: slice) -> Floats:
            return slopes[rows, None] * (table.loss(part, rows, cases) > self.losses[rows, None])

        return replace(table, loss=exceeding)

    @np.errstate(all="ignore")
    def _spreads(self, contrast: Contrast, sizes: Floats, block_counts: Ints | None = None) -> list[Spread]:
        """Each estimate is worked out in multiples of its rough size, since the cube of a loss can overflow."""
        design, count, sizes = self.design, len(sizes), np.where(sizes > 0, sizes, 1)
        rows = max(count, self.table.rows)
        if self.shortfalls or not count:
            return []
        spreads = []
        if design.periods is not None:
            counts = self._block_counts(contrast, np.arange(count)) if block_counts is None else block_counts
            spreads.append(self._spread_over_time(contrast, sizes, counts))
        if design.groups is not None:
            groups = self.sums_by_unit(time=False)
            chunks = (groups.of_units(chunk) for chunk in cached_chunks(design.groups, rows))
            moments = self._moments(contrast, sizes, EVERY, chunks)
            spreads.append(spread_of(moments, design.groups, effective_count(groups.weight), sizes))
        if not spreads:

            def over_cases(part: Sample) -> Floats:
                return self._moments(contrast, sizes, EVERY, (sums for _, sums in self._linear.each_case(part, rows)))

            spreads.append(spread_of(self.table.parts.merged(over_cases), design.cases, design.effective_cases, sizes))
        return spreads

    def _spread_over_time(self, contrast: Contrast, sizes: Floats, counts: Ints) -> Spread:
        periods = self.sums_by_unit(time=True)
        error, skew, units = np.empty((3, len(counts)))
        for number in np.unique(counts).tolist():
            chosen = np.flatnonzero(counts == number)
            pooled = periods.pooled(blocks.block_starts(len(periods.weight), number))
            moments = self._moments(contrast, sizes, chosen, [pooled])
            spread = spread_of(moments, number, effective_count(pooled.weight), sizes[chosen])
            error[chosen], skew[chosen], units[chosen] = spread.error, spread.skew, spread.units
        return Spread(error, skew, units, blocks.MOST_BLOCKS)

    def _block_counts(self, contrast: Contrast, estimates: Ints) -> Ints:
        periods = self.sums_by_unit(time=True)
        counts = np.empty(len(estimates), dtype=np.intp)
        for run in cached_chunks(len(estimates), len(periods.weight), least=1):
            counts[run] = blocks.block_counts(
                contrast(periods.loss, estimates[run]) / periods.weight, self.design.horizon
            )
        return counts

    def _moments(self, contrast: Contrast, sizes: Floats, chosen: slice | Ints, units: Iterable[Sums]) -> Floats:
        """The sums of the first three powers of how far each estimate moves when a unit is left out."""
        scale = sizes[chosen]
        moments = []
        for part in units:
            shifts = self.score(self.total - part)
            shifts -= self.values[:, None]
            shifts = contrast(shifts, chosen)
            shifts *= 1 / scale[:, None]
            squares = shifts * shifts
            moments.append((row_sums(shifts), row_sums(squares), np.einsum("ij,ij->i", squares, shifts)))
        return np.sum(moments, axis=0)

    def sums_by_unit(self, time: bool) -> Sums:
        if time not in self._unit_sums:
            self._unit_sums[time] = self._linear.by(periods_of if time else groups_of)
        return self._unit_sums[time]
