"""Summaries of where point forecasts miss, whose size does not grow with the number of cases."""

from collections.abc import Callable

import numpy as np

from evalreport.analysis.study import Study
from evalreport.analysis.summaries.extremes import extremes
from evalreport.metrics.of_points import BIAS, MAE
from evalreport.results.diagnostics import JointShares, LargeMiss, Misses, ModelMisses
from evalreport.sample import Floats, Ints, Sample
from evalreport.support import parallel
from evalreport.support.chunks import cached_chunks

_SPREAD_LEVELS = np.array([0.05, 0.25, 0.5, 0.75, 0.95])
_THRESHOLDS = 41
_LISTED = 5


def where_they_miss(
    study: Study, featured: Ints, span: tuple[float, float], describe: Callable[[int], str] | None
) -> Misses:
    """`featured` are the models that charts show, the leader first. `span` holds nearly all the outcomes."""
    start, end = span
    thresholds = np.linspace(start, end, _THRESHOLDS) if end - start > 1e-9 * max(abs(start), abs(end)) else None

    def summarise(model: int) -> ModelMisses:
        spread = study.losses(BIAS).ordered(model).quantiles(_SPREAD_LEVELS).tolist()
        if thresholds is None:
            return ModelMisses(spread=spread)
        weights, heights = study.parts.merged(lambda part: _joint_histogram(part, model, thresholds))
        shares = weights / weights.sum()
        of_median, of_mean = _murphy_diagrams(shares, heights / weights.sum(), thresholds)
        rows, columns = np.nonzero(shares)
        grid = JointShares(actual=rows.tolist(), prediction=columns.tolist(), share=shares[rows, columns].tolist())
        return ModelMisses(spread=spread, murphy_median=of_median.tolist(), murphy_mean=of_mean.tolist(), grid=grid)

    summaries = parallel.each(summarise, featured.tolist(), study.design.cases)
    return Misses(
        spread_levels=_SPREAD_LEVELS.tolist(),
        thresholds=None if thresholds is None else thresholds.tolist(),
        models=dict(zip(study.names(featured), summaries, strict=True)),
        largest=_largest_misses(study, featured, describe) if describe else [],
    )


def _largest_misses(study: Study, featured: Ints, describe: Callable[[int], str]) -> list[LargeMiss]:
    absolute = study.losses(MAE)
    return [
        LargeMiss(
            case=describe(place),
            actual=case.actual[0],
            predictions=dict(zip(study.names(featured), case.predictions[featured, 0], strict=True)),
        )
        for _, place, case in extremes(study.parts, lambda part: absolute.row(part, int(featured[0])), _LISTED)
    ]


def _joint_histogram(part: Sample, model: int, thresholds: Floats) -> Floats:
    """By the bins of actual and prediction: the weight, and the actuals' total height over the first threshold."""
    size = len(thresholds) + 1
    weights, heights = tables = np.zeros((2, size * size))
    for cases in cached_chunks(len(part)):
        actual, weight = part.actual[cases], None if part.weight is None else part.weight[cases]
        cells = _bins(actual, thresholds) * size + _bins(part.predictions[model, cases], thresholds)
        height = actual - thresholds[0]
        weights += np.bincount(cells, weight, size * size)
        heights += np.bincount(cells, height if weight is None else height * weight, size * size)
    return tables.reshape(2, size, size)


def _murphy_diagrams(shares: Floats, heights: Floats, thresholds: Floats) -> tuple[Floats, Floats]:
    """For the median and the mean. A case scores at each threshold that lies between its actual and its prediction."""

    def too_high(table: Floats) -> Floats:
        actual_up_to = table.cumsum(axis=0)[:-1]
        return np.asarray(np.triu(actual_up_to, 1).sum(axis=1))  # where the prediction lies in a higher bin

    def too_low(table: Floats) -> Floats:
        return too_high(table.T)

    rise = thresholds - thresholds[0]
    distance = (rise * too_high(shares) - too_high(heights)) + (too_low(heights) - rise * too_low(shares))
    return (too_high(shares) + too_low(shares)) / 2, np.maximum(distance, 0) / 2


def _bins(values: Floats, thresholds: Floats) -> Ints:
    """How many of the evenly spaced thresholds lie below each value. Several times faster than a search."""
    steps = (values - thresholds[0]) * ((len(thresholds) - 1) / (thresholds[-1] - thresholds[0]))
    steps -= 1e-9  # a value on a threshold is not above it, however the product rounds
    return np.ceil(np.clip(steps, 0, len(thresholds), out=steps), out=steps).astype(np.intp)
