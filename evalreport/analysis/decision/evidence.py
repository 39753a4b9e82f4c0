"""What a verdict rests on."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

from evalreport.analysis.inference.gaps import less
from evalreport.analysis.inference.intervals import Interval
from evalreport.analysis.inference.scorer import Scorer
from evalreport.analysis.inference.spreads import Bounds
from evalreport.plan.model import Decision
from evalreport.results.verdict import Shortfall
from evalreport.sample import Floats, Ints


class OverBaseline(NamedTuple):
    """By how much each challenger beats the baseline."""

    gaps: Interval
    percent: Interval  # of the baseline's error
    margin: float  # as declared, in the unit of the gaps
    excess: Interval | None = None  # of the gaps over the margin, where more data can be reckoned for it


class Evidence(Protocol):
    """One dataset, or several."""

    @property
    def losses(self) -> Floats: ...

    @property
    def shortfalls(self) -> Sequence[Shortfall]: ...

    def gaps(self, winners: Ints, losers: Ints, baseline: int | None = None) -> Interval: ...

    def over_baseline(self, challengers: Ints, baseline: int, decision: Decision) -> OverBaseline: ...

    def target_bounds(self, level: float) -> tuple[Floats, Floats, bool]:
        """Each model's own bounds, and whether higher is better."""

    def on_these_periods(self) -> "Evidence | None":
        """The evidence of the groups alone, where only the periods are too few."""


def over_groups_alone(scorer: Scorer) -> Scorer | None:
    if not scorer.design.groups or [limit.of for limit in scorer.shortfalls] != ["periods"]:
        return None
    return Scorer(scorer.metric, scorer.table, scorer.design.without_time(), scorer.confidence)


@dataclass(frozen=True)
class _GreaterDeficits:
    gaps: Interval
    factor: float

    @property
    def value(self) -> Floats:
        return self.gaps.value

    def bounds(self, level: float) -> Bounds:
        low, high = self.gaps.bounds(level)
        return np.minimum(low, self.factor * low), high


@dataclass(frozen=True)
class OneDataset:
    scorer: Scorer

    @property
    def losses(self) -> Floats:
        return self.scorer.losses

    @property
    def shortfalls(self) -> Sequence[Shortfall]:
        return self.scorer.shortfalls

    def gaps(self, winners: Ints, losers: Ints, baseline: int | None = None) -> Interval:
        return self.scorer.gaps(winners, losers, baseline)

    def over_baseline(self, challengers: Ints, baseline: int, decision: Decision) -> OverBaseline:
        percent, amount = self.scorer.percent_gaps(challengers, baseline), decision.margin_amount
        if not decision.margin_is_percent:
            gaps = self._for_an_allowance(percent.in_units, baseline) if amount < 0 else percent.in_units
            return OverBaseline(gaps, percent, amount, less(percent.in_units, amount))
        margin = amount * percent.baseline_error / 100
        return OverBaseline(percent.in_units, percent, margin, percent.beyond(amount))

    def _for_an_allowance(self, gaps: Interval, baseline: int) -> Interval:
        """A sample that lacks its largest errors makes a deficit look small in units, though not in percent."""
        scorer = self.scorer
        if scorer.shortfalls or scorer.design.periods or scorer.metric.quantile or scorer.metric.is_share:
            return gaps
        return _GreaterDeficits(gaps, 1 + float(scorer.own_views().unseen_across[baseline]))

    def target_bounds(self, level: float) -> tuple[Floats, Floats, bool]:
        return *self.scorer.own_bounds(level), self.scorer.metric.higher_is_better

    def on_these_periods(self) -> "OneDataset | None":
        scorer = over_groups_alone(self.scorer)
        return OneDataset(scorer) if scorer else None
