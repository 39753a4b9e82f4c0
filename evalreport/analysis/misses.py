"""Summaries of where the models miss, whose size does not grow with the number of cases."""

from collections.abc import Callable

import numpy as np

from evalreport.analysis.ordered import Ordered, largest
from evalreport.analysis.plain import Json, named, number, numbers
from evalreport.analysis.study import Study
from evalreport.analysis.sums import runs
from evalreport.metrics import losses
from evalreport.sample import Floats, Ints
from evalreport.support import parallel

SPREAD_LEVELS = (0.05, 0.25, 0.5, 0.75, 0.95)
_THRESHOLDS = 41
_LISTED = 5


def outcome_summary(study: Study) -> Json:
    sample = study.sample
    levels = {"min": 0, "p01": 0.01, "median": 0.5, "p99": 0.99, "max": 1}
    quantiles = Ordered(sample.actual.copy(), sample.weight).at(*levels.values())
    return {
        "mean": number(np.average(sample.actual, weights=sample.weight)),
        **dict(zip(levels, quantiles, strict=True)),
        "zeros": len(sample) - int(np.count_nonzero(sample.actual)),
    }


def where_they_miss(study: Study, featured: Ints, outcome: Json, describe: Callable[[int], str]) -> Json:
    """`featured` are the models that charts show, the leader first."""
    sample, leader = study.sample, int(featured[0])
    start, end = (
        (outcome["p01"], outcome["p99"]) if outcome["p01"] < outcome["p99"] else (outcome["min"], outcome["max"])
    )
    thresholds = np.linspace(start, end, _THRESHOLDS) if end - start > 1e-9 * max(abs(start), abs(end)) else None
    overshoot = study.columns(losses.overshoot)

    def summarise(model: int) -> Json:
        errors = Ordered(overshoot.row(model), sample.weight)
        summary: Json = {"spread": errors.at(*SPREAD_LEVELS)}
        del errors
        return summary if thresholds is None else summary | _against_thresholds(study, model, thresholds)

    summaries = parallel.each(summarise, featured.tolist(), len(sample))
    worst = largest(study.columns(losses.absolute).row(leader), _LISTED)
    return {
        "spread_levels": list(SPREAD_LEVELS),
        "thresholds": None if thresholds is None else numbers(thresholds),
        "models": dict(zip(study.names(featured), summaries, strict=True)),
        "largest": [
            {
                "case": describe(case),
                "actual": number(sample.actual[case]),
                "predictions": named(study.names(featured), sample.predictions[featured, case]),
            }
            for case in worst.tolist()
        ],
    }


def _against_thresholds(study: Study, model: int, thresholds: Floats) -> Json:
    """One joint histogram of actual and prediction gives both their picture and the Murphy diagrams."""
    sample, size = study.sample, len(thresholds) + 1
    weights, heights = np.zeros((2, size * size))
    for run in runs(len(sample)):
        actual, weight = sample.actual[run], None if sample.weight is None else sample.weight[run]
        cells = _bins(actual, thresholds) * size + _bins(sample.predictions[model, run], thresholds)
        height = actual - thresholds[0]
        weights += np.bincount(cells, weight, size * size)
        heights += np.bincount(cells, height if weight is None else height * weight, size * size)
    share, height = (values.reshape(size, size) / weights.sum() for values in (weights, heights))

    # A case scores at a threshold that lies between its actual and its prediction.
    def corners(table: Floats) -> tuple[Floats, Floats]:
        too_high = np.diagonal(table.cumsum(axis=0)[:, ::-1].cumsum(axis=1)[:, ::-1], 1)
        too_low = np.diagonal(table[::-1].cumsum(axis=0)[::-1].cumsum(axis=1), -1)
        return too_high, too_low

    (high_share, low_share), (high_height, low_height) = corners(share), corners(height)
    rise = thresholds - thresholds[0]
    distance = (rise * high_share - high_height) + (low_height - rise * low_share)
    rows, columns = np.nonzero(share)
    return {
        "murphy_median": numbers((high_share + low_share) / 2),
        "murphy_mean": numbers(np.maximum(distance, 0) / 2),
        "grid": {"actual": rows.tolist(), "prediction": columns.tolist(), "share": numbers(share[rows, columns])},
    }


def _bins(values: Floats, thresholds: Floats) -> Ints:
    """How many of the evenly spaced thresholds lie below each value. Several times faster than a search."""
    steps = (values - thresholds[0]) * ((len(thresholds) - 1) / (thresholds[-1] - thresholds[0]))
    steps -= 1e-9  # a value on a threshold is not above it, however the product rounds
    return np.ceil(np.clip(steps, 0, len(thresholds), out=steps), out=steps).astype(np.intp)
