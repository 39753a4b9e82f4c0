"""One metric on one sample: every model's score, and intervals for the scores and for the gaps between them.

Every interval comes from one mechanism: sum the losses for each independent unit, and leave each unit out in turn.
"""

from collections.abc import Callable, Iterable, Sequence
from copy import copy
from dataclasses import replace
from functools import cache, partial

import numpy as np

from evalreport.analysis import blocks
from evalreport.analysis.design import Design, Shortfall, effective_count
from evalreport.analysis.intervals import Correction, Estimates, Spread, spread_of
from evalreport.analysis.ordered import Ordered, Quantile, cases_for_quantile
from evalreport.analysis.ranking import tied
from evalreport.analysis.steps import Steps, beyond
from evalreport.analysis.sums import EVERY, Columns, Sums, row_sums, runs
from evalreport.metrics import losses
from evalreport.metrics.batch import Settings
from evalreport.metrics.catalogue import METRICS
from evalreport.metrics.record import Metric
from evalreport.sample import Flags, Floats, Ints, Labels, Sample

# Takes a row for each model to a row for each estimate; the second argument selects among the estimates.
Contrast = Callable[[Floats, slice | Ints], Floats]

# A rival is hopeless if it is behind in this share of the periods, and its errors are shown to be this many times
# the winner's.
_HOPELESS_PERIODS = 0.75
_HOPELESS_RATIO = 2.0


def columns_of(metric: Metric, sample: Sample, settings: Settings) -> Columns:
    columns = Columns.of(metric.loss, sample, settings)
    if (references := metric.references) is None:
        return columns
    centre = np.average(sample.actual, weights=sample.weight) if metric.centred else 0.0
    return replace(columns, references=lambda cases: references(sample.actual[cases] - centre))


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
        columns: Columns,
        design: Design,
        confidence: float,
        quantiles: Sequence[Quantile] | None = None,
    ) -> None:
        """`quantiles` saves sorting again where the caller has them."""
        self.metric, self.columns, self.design, self.confidence = metric, columns, design, confidence
        self.shortfalls = design.shortfalls
        self._steps: Steps | None = None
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
        if (
            gaps.spreads
            and self.design.periods
            and (floor := self._hopeless_floor(winners, losers, self.design.periods))
        ):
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
        return _HOPELESS_RATIO ** (2 if self.metric.loss in (losses.squared, losses.squared_log) else 1)

    @property
    def _sign(self) -> int:
        return -1 if self.metric.higher_is_better else 1

    def _hopeless_floor(self, winners: Ints, losers: Ints, periods: Labels) -> Correction | None:
        """A second lower bound for a gap that is large throughout but drifts, and so gets few blocks.

        If the two models were equal, their gap would have about the memory of the winner's own loss, so that sets
        the blocks. The bound is on the ratio of the losses, since the loser's may vary widely but not below 0.
        """
        pairs = np.flatnonzero(self.losses[losers] > self.hopeless_ratio * self.losses[winners])
        counts = self._block_counts(_themselves, winners[pairs])
        starved = counts > self._block_counts(_differences(winners, losers), pairs)
        if not starved.any():
            return None
        by_period = (self.columns.by(periods) if self.metric.quantile else self.sums_by_unit(time=True)).loss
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

    def _linearised(self, level: float, quantiles: Sequence[Quantile] | None) -> Columns:
        """Woodruff's method: a quantile moves like the mean of its slope times the indicator of exceeding it."""
        columns, cases = self.columns, self.design.effective_cases
        if quantiles is None:
            ordered = (Ordered(columns.row(row), columns.weight) for row in range(columns.rows))
            quantiles = [losses.quantile(level, cases, self.confidence) for losses in ordered]
        self.losses, slopes = np.array([(quantile.value, quantile.slope) for quantile in quantiles]).T
        if np.isnan(slopes).any() and not any(limit["of"].endswith("cases") for limit in self.shortfalls):
            need = cases_for_quantile(level, self.confidence) if level < 1 else 0
            of = "cases" if columns.weight is None else "effective_cases"
            self.shortfalls = (*self.shortfalls, Shortfall(of=of, have=cases, need=need))
        if not self.shortfalls and any(quantile.stepped for quantile in quantiles):
            flags, design, confidence = beyond(columns, self.losses), self.design, self.confidence
            shares = cache(lambda: Scorer(METRICS["mae"], flags, design, confidence).own())
            self._steps = Steps(quantiles, shares, np.sqrt(level * (1 - level) / cases), self.metric.score)

        def exceeding(rows: slice, cases: slice) -> Floats:
            return slopes[rows, None] * (columns.loss(rows, cases) > self.losses[rows, None])

        return replace(columns, loss=exceeding)

    @np.errstate(all="ignore")
    def _spreads(self, contrast: Contrast, sizes: Floats, block_counts: Ints | None = None) -> list[Spread]:
        """Each estimate is worked out in multiples of its rough size, since the cube of a loss can overflow."""
        design, count, sizes = self.design, len(sizes), np.where(sizes > 0, sizes, 1)
        rows = max(count, self.columns.rows)
        if self.shortfalls or not count:
            return []
        spreads = []
        if design.periods is not None:
            counts = self._block_counts(contrast, np.arange(count)) if block_counts is None else block_counts
            spreads.append(self._spread_over_time(contrast, sizes, counts))
        if design.groups is not None:
            groups = self.sums_by_unit(time=False)
            parts = (groups.part(run) for run in runs(len(groups.weight), rows))
            spreads.append(
                self._spread(contrast, sizes, EVERY, parts, len(groups.weight), effective_count(groups.weight))
            )
        if not spreads:
            cases = (self._linear.each_case(run) for run in runs(self.columns.cases, rows))
            spreads.append(self._spread(contrast, sizes, EVERY, cases, self.columns.cases, design.effective_cases))
        return spreads

    def _spread_over_time(self, contrast: Contrast, sizes: Floats, counts: Ints) -> Spread:
        periods = self.sums_by_unit(time=True)
        error, skew, units = np.empty((3, len(counts)))
        for number in np.unique(counts).tolist():
            chosen = np.flatnonzero(counts == number)
            pooled = periods.pooled(blocks.block_starts(len(periods.weight), number))
            spread = self._spread(contrast, sizes, chosen, [pooled], number, effective_count(pooled.weight))
            error[chosen], skew[chosen], units[chosen] = spread.error, spread.skew, spread.units
        return Spread(error, skew, units, blocks.MOST_BLOCKS)

    def _block_counts(self, contrast: Contrast, estimates: Ints) -> Ints:
        periods = self.sums_by_unit(time=True)
        counts = np.empty(len(estimates), dtype=np.intp)
        for run in runs(len(estimates), len(periods.weight), least=1):
            counts[run] = blocks.block_counts(
                contrast(periods.loss, estimates[run]) / periods.weight, self.design.horizon
            )
        return counts

    def _spread(
        self,
        contrast: Contrast,
        sizes: Floats,
        chosen: slice | Ints,
        units: Iterable[Sums],
        count: int,
        effective: float,
    ) -> Spread:
        scale = sizes[chosen]
        moments = []
        for part in units:
            shifts = self.score(self.total - part)
            shifts -= self.values[:, None]
            shifts = contrast(shifts, chosen)
            shifts *= 1 / scale[:, None]
            squares = shifts * shifts
            moments.append((row_sums(shifts), row_sums(squares), np.einsum("ij,ij->i", squares, shifts)))
        return spread_of(np.sum(moments, axis=0), count, effective, scale)

    def sums_by_unit(self, time: bool) -> Sums:
        if time not in self._unit_sums:
            labels = self.design.periods if time else self.design.groups
            assert labels is not None
            self._unit_sums[time] = self._linear.by(labels)
        return self._unit_sums[time]
