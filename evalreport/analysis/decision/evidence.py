"""What a verdict rests on."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from evalreport.analysis.inference.intervals import Interval
from evalreport.analysis.inference.scorer import Scorer
from evalreport.plan.model import Decision
from evalreport.results.verdict import Shortfall
from evalreport.sample import Floats, Ints


class Evidence(Protocol):
    """One dataset, or several."""

    @property
    def losses(self) -> Floats: ...

    @property
    def shortfalls(self) -> Sequence[Shortfall]: ...

    def gaps(self, winners: Ints, losers: Ints) -> Interval: ...

    def margin(self, decision: Decision, baseline: int) -> float:
        """The declared margin, in the unit of the gaps."""

    def as_percent(self, gaps: Floats, baseline: int) -> Floats:
        """Gaps over the baseline as percentages of the baseline's score."""

    def target_bounds(self, level: float) -> tuple[Floats, Floats, bool]:
        """Each model's own bounds, and whether higher is better."""


@dataclass(frozen=True)
class OneDataset:
    scorer: Scorer

    @property
    def losses(self) -> Floats:
        return self.scorer.losses

    @property
    def shortfalls(self) -> Sequence[Shortfall]:
        return self.scorer.shortfalls

    def gaps(self, winners: Ints, losers: Ints) -> Interval:
        return self.scorer.gaps(winners, losers)

    def margin(self, decision: Decision, baseline: int) -> float:
        unit = abs(float(self.scorer.values[baseline])) / 100 if decision.margin_is_percent else 1
        return decision.margin_amount * unit

    @np.errstate(all="ignore")
    def as_percent(self, gaps: Floats, baseline: int) -> Floats:
        return 100 * gaps / abs(self.scorer.values[baseline])

    def target_bounds(self, level: float) -> tuple[Floats, Floats, bool]:
        return *self.scorer.own_bounds(level), self.scorer.metric.higher_is_better
