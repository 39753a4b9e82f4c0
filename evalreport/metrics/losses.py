"""The per-case losses, and the functions that turn their means into scores."""

import numpy as np

from evalreport.metrics.batch import Batch
from evalreport.sample import Floats

# Below this share of the second moment, a variance is what is left of rounding.
_VANISHING = 1e-13


def absolute(batch: Batch) -> Floats:
    error = batch.error
    return np.abs(error, out=error)


def squared(batch: Batch) -> Floats:
    error = batch.error
    return np.square(error, out=error)


def overshoot(batch: Batch) -> Floats:
    return batch.prediction - batch.actual


def squared_log(batch: Batch) -> Floats:
    return np.square(np.log1p(batch.prediction) - np.log1p(batch.actual))


def percentage(batch: Batch) -> Floats:
    return absolute(batch) * (100 / np.abs(batch.actual))


def symmetric_percentage(batch: Batch) -> Floats:
    size = np.abs(batch.prediction) + np.abs(batch.actual)
    size[size == 0] = 1  # the error is 0 there too, and 0/0 counts as 0
    return 200 * absolute(batch) / size


def scaled(batch: Batch) -> Floats:
    return absolute(batch) / batch.mase_scale


def pinball(batch: Batch) -> Floats:
    assert batch.settings.quantile is not None
    error = batch.error
    return np.maximum(batch.settings.quantile * error, (batch.settings.quantile - 1) * error)


def outside(batch: Batch) -> Floats:
    assert batch.settings.tolerance is not None
    return batch.exceeds(absolute(batch), batch.settings.tolerance).astype(np.float64)


def cost(batch: Batch) -> Floats:
    return batch.cost_too_low() + batch.cost_too_high()


def root(mean_loss: Floats) -> Floats:
    # With its only miss left out, a total can round to just under 0.
    return np.sqrt(np.maximum(mean_loss, 0))


def share_explained(mean_loss: Floats, mean: Floats, mean_square: Floats) -> Floats:
    variance = mean_square - mean * mean
    return 1 - mean_loss / np.where(variance > _VANISHING * mean_square, variance, np.nan)


def percent_of(mean_loss: Floats, mean_size: Floats) -> Floats:
    return mean_loss * (100 / np.where(mean_size > 0, mean_size, np.nan))


def percent_inside(share_outside: Floats) -> Floats:
    return 100 - 100 * share_outside
