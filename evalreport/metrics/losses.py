"""The per-case losses, and the functions that turn their means into scores."""

from __future__ import annotations

from math import nan
from typing import TYPE_CHECKING

from evalreport.metrics import quantile_losses

if TYPE_CHECKING:
    from evalreport.metrics.batch import Batch
    from evalreport.sample import Flags, Floats

# Below this share of the second moment, a variance is what is left of rounding.
_VANISHING = 1e-13


def absolute(batch: Batch) -> Floats:
    return abs(batch.error)


def squared(batch: Batch) -> Floats:
    return batch.error**2


def overshoot(batch: Batch) -> Floats:
    return batch.prediction - batch.actual


def squared_log(batch: Batch) -> Floats:
    return batch.log_error**2


def percentage(batch: Batch) -> Floats:
    return absolute(batch) * (100 / abs(batch.actual))


def symmetric_percentage(batch: Batch) -> Floats:
    size = abs(batch.prediction) + abs(batch.actual)
    size[size == 0] = 1  # the error is 0 there too, and 0/0 counts as 0
    return 200 * absolute(batch) / size


def scaled(batch: Batch) -> Floats:
    return absolute(batch) / batch.mase_scale


def scaled_squared(batch: Batch) -> Floats:
    return (batch.error / batch.rmsse_scale) ** 2


def deviance(batch: Batch) -> Floats:
    return unit_deviance(batch.actual, batch.prediction, batch.settings.parameter)


def unit_deviance(actual: Floats, mean: Floats, power: float) -> Floats:
    import numpy as np

    if power == 0:
        return (actual - mean) ** 2
    if power == 1:
        half = actual * np.log(np.where(actual > 0, actual, mean) / mean) - actual + mean
    elif power == 2:
        half = np.log(mean / actual) + actual / mean - 1
    else:
        own = actual.clip(min=0) ** (2 - power) / ((1 - power) * (2 - power))
        half = own - actual * mean ** (1 - power) / (1 - power) + mean ** (2 - power) / (2 - power)
    return 2 * half.clip(min=0)  # rounding can leave a perfect prediction just under 0


def pinball(batch: Batch) -> Floats:
    level = batch.settings.parameter
    return quantile_losses.pinball(batch.actual - batch.best_guess(level), level)


def outside(batch: Batch) -> Floats:
    return batch.exceeds(absolute(batch), batch.settings.parameter).astype(float)


def cost(batch: Batch) -> Floats:
    error = batch.priced_error
    return batch.cost_too_low(error) + batch.cost_too_high(error)


def outcome_size(batch: Batch) -> tuple[Floats]:
    return (abs(batch.actual),)


def outcome_moments(batch: Batch) -> tuple[Floats, Floats]:
    centred = batch.actual - batch.outcomes.mean  # which keeps their precision
    return centred, centred * centred


def root(mean_loss: Floats) -> Floats:
    # With its only miss left out, a total can round to just under 0.
    return mean_loss.clip(min=0) ** 0.5


def share_explained(mean_loss: Floats, mean: Floats, mean_square: Floats) -> Floats:
    variance = mean_square - mean * mean
    return 1 - mean_loss / _only_where(variance > _VANISHING * mean_square, variance)


def percent_of(mean_loss: Floats, mean_size: Floats) -> Floats:
    return mean_loss * (100 / _only_where(mean_size > 0, mean_size))


def percent_inside(share_outside: Floats) -> Floats:
    return 100 - 100 * share_outside


def _only_where(defined: Flags, values: Floats) -> Floats:
    values = values.copy()
    values[~defined] = nan
    return values
