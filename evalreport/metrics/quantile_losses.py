"""The per-case losses of a distribution. Each goes level by level, so that its arrays stay in the cache."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from evalreport.metrics.logarithm import log_of_one_plus

if TYPE_CHECKING:
    from evalreport.metrics.batch import Batch
    from evalreport.sample import Floats


def pinball(error: Floats, level: float) -> Floats:
    """Overwrites `error`."""
    import numpy as np

    too_low = level * error
    error *= level - 1
    return np.maximum(too_low, error, out=error)


def _twice_the_mean(
    batch: Batch, at_level: Callable[[float, Floats], Floats], lowest: float = 0, highest: float = 1
) -> Floats:
    """Levels below `lowest` or above `highest` count as 0."""
    import numpy as np

    total = np.zeros(batch.prediction.shape)
    for index, level in enumerate(batch.levels):
        if lowest <= level <= highest:
            total += at_level(level, batch.quantiles[:, index])
    total *= 2 / len(batch.levels)
    return total


def wis(batch: Batch) -> Floats:
    return _twice_the_mean(batch, lambda level, quantile: pinball(batch.actual - quantile, level))


def scaled_wis(batch: Batch) -> Floats:
    return wis(batch) / batch.mase_scale


def log_wis(batch: Batch) -> Floats:
    actual = log_of_one_plus(batch.actual)
    return _twice_the_mean(batch, lambda level, quantile: pinball(actual - log_of_one_plus(quantile), level))


def spread(batch: Batch) -> Floats:
    def at_level(level: float, lower: Floats) -> Floats:
        width = batch.quantiles[:, -1 - batch.levels.index(level)] - lower  # the levels pair up
        width *= level
        return width

    return _twice_the_mean(batch, at_level, highest=0.5)


def _excess(level: float, values: Floats, limits: Floats) -> Floats:
    """The median is both ends of its range, so it counts half for each."""
    import numpy as np

    excess = np.maximum(values, limits)
    excess -= limits
    return excess / 2 if level == 0.5 else excess


def over(batch: Batch) -> Floats:
    return _twice_the_mean(batch, lambda level, end: _excess(level, end, batch.actual), highest=0.5)


def under(batch: Batch) -> Floats:
    return _twice_the_mean(batch, lambda level, end: _excess(level, batch.actual, end), lowest=0.5)


def outside_range(percent: float, batch: Batch) -> Floats:
    lower, upper = batch.central_range(percent)
    return ((batch.actual < lower) | (batch.actual > upper)).astype(float)


def range_width(percent: float, batch: Batch) -> Floats:
    lower, upper = batch.central_range(percent)
    return upper - lower


def crps(batch: Batch) -> Floats:
    return batch.crps.copy()
