"""The per-case losses of a distribution. Each goes level by level, so that its arrays stay in the cache."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from evalreport.metrics.batch import Batch
    from evalreport.sample import Floats


def pinball(error: Floats, level: float) -> Floats:
    return error * (level - (error < 0))


def _twice_the_mean(batch: Batch, at_level: Callable[[float, Floats], Floats]) -> Floats:
    first, *others = ((level, batch.quantiles[:, index]) for index, level in enumerate(batch.levels))
    total = at_level(*first)
    for level, quantile in others:
        total += at_level(level, quantile)
    total *= 2 / len(batch.levels)
    return total


def wis(batch: Batch) -> Floats:
    return _twice_the_mean(batch, lambda level, quantile: pinball(batch.actual - quantile, level))


def scaled_wis(batch: Batch) -> Floats:
    return wis(batch) / batch.mase_scale


def log_wis(batch: Batch) -> Floats:
    import numpy as np

    actual = np.log1p(batch.actual)
    return _twice_the_mean(batch, lambda level, quantile: pinball(actual - np.log1p(quantile), level))


def spread(batch: Batch) -> Floats:
    def at_level(level: float, quantile: Floats) -> Floats:
        tail = 0 if level == 0.5 else level if level < 0.5 else level - 1
        return tail * (batch.actual - quantile)  # the actual cancels within each pair of levels

    return _twice_the_mean(batch, at_level)


def _share_as_lower_end(level: float) -> float:
    return 0.5 if level == 0.5 else float(level < 0.5)


def over(batch: Batch) -> Floats:
    return _twice_the_mean(batch, lambda level, end: _share_as_lower_end(level) * (end - batch.actual).clip(min=0))


def under(batch: Batch) -> Floats:
    return _twice_the_mean(batch, lambda level, end: _share_as_lower_end(1 - level) * (batch.actual - end).clip(min=0))


def outside_range(percent: float, batch: Batch) -> Floats:
    lower, upper = batch.central_range(percent)
    return ((batch.actual < lower) | (batch.actual > upper)).astype(float)


def range_width(percent: float, batch: Batch) -> Floats:
    lower, upper = batch.central_range(percent)
    return upper - lower


def crps(batch: Batch) -> Floats:
    return batch.crps.copy()
