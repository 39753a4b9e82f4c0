"""What a per-case loss is computed from: a run of cases, and the settings that the plan declares."""

from typing import Protocol

import numpy as np

from evalreport.metrics.logarithm import log_of_one_plus
from evalreport.metrics.record import Settings
from evalreport.plan.model import CostColumn, Tier
from evalreport.sample import Flags, Floats, Sample

_ROUNDING = 4 * np.finfo(np.float64).eps
_LEVEL_ROUNDING = 1e-8


class OutcomeRange(Protocol):
    """Of all the cases being scored, of which a batch holds only some."""

    @property
    def mean(self) -> float: ...

    @property
    def least(self) -> float: ...


class Batch:
    """Some models' predictions on some cases. A loss maps it to a new array with a row for each model."""

    def __init__(self, sample: Sample, settings: Settings, outcomes: OutcomeRange, models: slice, cases: slice) -> None:
        self.settings: Settings = settings
        self.outcomes: OutcomeRange = outcomes
        self.actual: Floats = sample.actual[cases]
        self.prediction: Floats = sample.predictions[models, cases]
        self.has_scale = sample.mase_scale is not None
        self.levels: tuple[float, ...] = sample.levels
        self.forms = sample.forms[models]
        self._sample, self._models, self._cases = sample, models, cases

    @property
    def error(self) -> Floats:
        """Positive where the prediction is too low."""
        return self.actual - self.prediction

    @property
    def log_error(self) -> Floats:
        return log_of_one_plus(self.actual) - log_of_one_plus(self.prediction)

    @property
    def mase_scale(self) -> Floats:
        return self._column(self._sample.mase_scale)

    @property
    def rmsse_scale(self) -> Floats:
        return self._column(self._sample.rmsse_scale)

    @property
    def quantiles(self) -> Floats:
        """By model, level and case."""
        assert self._sample.quantiles is not None
        return self._sample.quantiles[self._models, :, self._cases]

    @property
    def crps(self) -> Floats:
        assert self._sample.crps is not None
        return self._sample.crps[self._models, self._cases]

    @property
    def is_distribution(self) -> Flags:
        """A column with a row for each model."""
        kinds = [form.kind for form in self.forms] or ["point"] * len(self.prediction)
        return (np.array(kinds) != "point")[:, None]

    @property
    def priced_level(self) -> Floats | None:
        """The quantile level at which errors cost least. Prices in tiers call for none."""
        costs = self.settings.costs
        assert costs is not None
        if isinstance(costs.under, tuple) or isinstance(costs.over, tuple):
            return None
        under = np.broadcast_to(self._rate(costs.under, self._sample.under_cost), self.actual.shape)
        both = under + self._rate(costs.over, self._sample.over_cost)
        return np.divide(under, both, out=np.full(len(both), 0.5), where=both > 0)

    @property
    def priced_error(self) -> Floats:
        level = self.priced_level if self.levels else None
        return self.error if level is None else self.actual - self.best_guess(level)

    def central_range(self, percent: float) -> tuple[Floats, Floats]:
        lower, upper = (np.abs(np.array(self.levels) - 0.5 - side * percent / 200).argmin() for side in (-1, 1))
        return self.quantiles[:, lower], self.quantiles[:, upper]

    def best_guess(self, level: float | Floats) -> Floats:
        """A distribution's quantile, interpolated between its levels, or a point model's point."""
        if not self.levels:
            return self.prediction
        place = np.broadcast_to(np.interp(level, self.levels, range(len(self.levels))), self.actual.shape)
        cases = np.arange(len(place))
        below, above = (self.quantiles[:, whole(place).astype(np.intp), cases] for whole in (np.floor, np.ceil))
        return np.where(self.is_distribution, below + (above - below) * (place % 1), self.prediction)

    def is_beyond_levels(self, level: float | Floats | None) -> Flags:
        beyond = np.zeros(len(self.actual), bool)
        if not self.levels or level is None:
            return beyond
        beyond |= (level < self.levels[0] - _LEVEL_ROUNDING) | (level > self.levels[-1] + _LEVEL_ROUNDING)
        return beyond & self.is_distribution

    def exceeds(self, miss: Floats, limit: float) -> Flags:
        """In binary 1.1 − 0.6 is a hair over 0.5, and such a miss must not count as beyond 0.5."""
        return miss > limit + _ROUNDING * (np.abs(self.actual) + limit)

    def cost_too_low(self, error: Floats) -> Floats:
        assert self.settings.costs is not None
        return self._price(np.maximum(error, 0), self.settings.costs.under, self._sample.under_cost)

    def cost_too_high(self, error: Floats) -> Floats:
        assert self.settings.costs is not None
        return self._price(np.maximum(-error, 0), self.settings.costs.over, self._sample.over_cost)

    def _price(self, miss: Floats, rate: float | CostColumn | tuple[Tier, ...] | None, column: Floats | None) -> Floats:
        if not isinstance(rate, tuple):
            return miss * self._rate(rate, column)
        cost = np.zeros_like(miss)
        ends = [*(tier.beyond for tier in rate[1:]), np.inf]
        for tier, end in zip(rate, ends, strict=True):
            cost += tier.per_unit * np.clip(miss - tier.beyond, 0, end - tier.beyond)
            if tier.fee:
                cost += tier.fee * self.exceeds(miss, tier.beyond)
        return cost

    def _rate(self, rate: float | CostColumn | None, column: Floats | None) -> float | Floats:
        return rate if isinstance(rate, float) else self._column(column)

    def _column(self, values: Floats | None) -> Floats:
        assert values is not None
        return values[self._cases]
