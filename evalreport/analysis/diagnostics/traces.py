"""Forecasts against outcomes over time, for all the cases and for the largest series."""

from dataclasses import replace

import numpy as np

from evalreport.analysis.inference.design import groups_of
from evalreport.analysis.sensitivity.segments import LEAST_SHOWN
from evalreport.analysis.study import Study
from evalreport.analysis.summaries.extremes import largest
from evalreport.analysis.summaries.losses import EVERY, LossTable
from evalreport.results.forecasts import Band, Trace
from evalreport.sample import Floats, Ints, Labels, Sample
from evalreport.support.parts import Parts

_MOST_POINTS = 160
_SERIES = 3
_USUAL_INTERVAL = 85  # the range nearest to it is drawn


def _times_of(part: Sample) -> Labels | None:
    return part.time or part.period


def traces(study: Study, featured: Ints, name_cases: bool) -> list[Trace]:
    """A single series, or a point of few cases, shows the cases' own values. So those need `name_cases`."""
    if _times_of(study.shape) is None:
        return []
    found = [_trace(study, study.parts, featured, None, 1 if name_cases else LEAST_SHOWN)]
    if name_cases and (groups := study.shape.group) and len(groups.names) > 1:
        sizes = LossTable(study.parts, lambda part, rows, cases: np.abs(part.actual[None, cases]), 1).by(groups_of)
        for group in largest(sizes.loss[0], _SERIES).tolist():
            found.append(_trace(study, _of_group(study.parts, group), featured, groups.names[group], 1))
    return [trace for trace in found if len(trace.starts) > 1]


def _of_group(parts: Parts[Sample], group: int) -> Parts[Sample]:
    def take(part: Sample) -> Sample:
        assert part.group is not None
        return part.take(np.flatnonzero(part.group.indices[part.group.codes] == group))

    return parts.map(take).filter(lambda part: len(part) > 0)


def _trace(study: Study, parts: Parts[Sample], featured: Ints, series: str | None, least_cases: int) -> Trace:
    pointed = [model for model in featured.tolist() if study.forms[model].has_point]
    interval = min(study.settings.intervals, key=lambda percent: abs(percent - _USUAL_INTERVAL), default=None)
    banded = [model for model in featured.tolist() if interval and study.forms[model].kind != "point"]

    def values(part: Sample, rows: slice, cases: slice) -> Floats:
        batch = study.batch(part, EVERY, cases)
        ends = [end[banded] for end in batch.central_range(interval)] if interval else []
        return np.vstack([batch.actual, batch.prediction[pointed], *ends])

    unweighted = parts.map(lambda part: replace(part, weight=None))
    by_time = LossTable(unweighted, values, 1 + len(pointed) + 2 * len(banded)).labelled(_times_of)
    starts = _starts(by_time.sums.weight, least_cases)
    points = by_time.sums.pooled(starts)
    means = points.loss / points.weight
    actual, predictions, lows, highs = np.split(means, np.cumsum([1, len(pointed), len(banded)]))
    times = _times_of(study.shape)
    assert times is not None
    return Trace(
        series=series,
        starts=[times.names[time] for time in by_time.labels[starts].tolist()],
        periods_per_point=len(by_time.labels) / len(starts),
        cases=points.weight.astype(int).tolist(),
        actual=actual[0].tolist(),
        predictions=dict(zip(study.names(pointed), predictions.tolist(), strict=True)),
        bands={
            name: Band(interval=interval or 0, low=low, high=high)
            for name, low, high in zip(study.names(banded), lows.tolist(), highs.tolist(), strict=True)
        },
    )


def _starts(cases: Floats, least_cases: int) -> Ints:
    """Where each point begins. Each spans about as many periods, and holds enough cases."""
    step, before = -(-len(cases) // _MOST_POINTS), np.append(0, cases.cumsum())
    starts = [0]
    while True:
        following = max(starts[-1] + step, int(before.searchsorted(before[starts[-1]] + least_cases)))
        if following >= len(cases) or before[-1] - before[following] < least_cases:
            return np.array(starts)
        starts.append(following)
