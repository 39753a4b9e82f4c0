"""What a per-case loss is computed from: a run of cases, and the settings that the plan declares."""

from typing import Protocol

import numpy as np

from evalreport.metrics.record import Settings
from evalreport.plan.model import CostColumn, Tier
from evalreport.sample import Flags, Floats, Sample

_ROUNDING = 4 * np.finfo(np.float64).eps


class OutcomeRange(Protocol):
    """Of all the cases being scored, of which a batch holds only some."""

    @property
    def mean(self) -> float: ...

    @property
    def least(self) -> float: ...


class Batch:
    """Some models' predictions on some cases. A loss maps it to a new array with a row for each model."""

    def __init__(self, sample: Sample, settings: Settings, outcomes: OutcomeRange, models: slice, cases: slice) -> None:
        self.settings = settings
        self.outcomes: OutcomeRange = outcomes
        self.actual: Floats = sample.actual[cases]
        self.prediction: Floats = sample.predictions[models, cases]
        self.has_scale = sample.mase_scale is not None
        self._sample, self._cases = sample, cases

    @property
    def error(self) -> Floats:
        """Positive where the prediction is too low."""
        return self.actual - self.prediction

    @property
    def log_error(self) -> Floats:
        return np.log1p(self.actual) - np.log1p(self.prediction)

    @property
    def mase_scale(self) -> Floats:
        return self._column(self._sample.mase_scale)

    def exceeds(self, miss: Floats, limit: float) -> Flags:
        """In binary 1.1 − 0.6 is a hair over 0.5, and such a miss must not count as beyond 0.5."""
        return miss > limit + _ROUNDING * (np.abs(self.actual) + limit)

    def cost_too_low(self) -> Floats:
        assert self.settings.costs is not None
        return self._price(np.maximum(self.error, 0), self.settings.costs.under, self._sample.under_cost)

    def cost_too_high(self) -> Floats:
        assert self.settings.costs is not None
        return self._price(np.maximum(-self.error, 0), self.settings.costs.over, self._sample.over_cost)

    def _price(self, miss: Floats, rate: float | CostColumn | tuple[Tier, ...] | None, column: Floats | None) -> Floats:
        if not isinstance(rate, tuple):
            return miss * (rate if isinstance(rate, float) else self._column(column))
        cost = np.zeros_like(miss)
        ends = [*(tier.beyond for tier in rate[1:]), np.inf]
        for tier, end in zip(rate, ends, strict=True):
            cost += tier.per_unit * np.clip(miss - tier.beyond, 0, end - tier.beyond)
            if tier.fee:
                cost += tier.fee * self.exceeds(miss, tier.beyond)
        return cost

    def _column(self, values: Floats | None) -> Floats:
        assert values is not None
        return values[self._cases]
