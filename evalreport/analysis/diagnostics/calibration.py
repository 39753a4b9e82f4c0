"""Tells a model that needs rescaling from one that knows less, by isotonic regression of outcomes on predictions."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evalreport.analysis.sensitivity.segments import LEAST_SHOWN
from evalreport.analysis.study import Study
from evalreport.analysis.summaries.sums import Sums, SumsByLabel
from evalreport.metrics.losses import unit_deviance
from evalreport.metrics.of_points import DEVIANCE, MSE
from evalreport.metrics.record import Metric
from evalreport.results.forecasts import Calibration, ModelCalibration, Tenth
from evalreport.sample import Floats, Ints, Sample
from evalreport.support import parallel
from evalreport.support.chunks import cached_chunks

_TENTHS = 10
# Beyond this many cases, predictions whose distances from the mean outcome agree to 1 part in 256 count as equal.
# That spares a sort, and keeps the summary small.
_MOST_EXACT = 200_000
_DROPPED_BITS = 15
_BINS = 1 << (32 - _DROPPED_BITS)


def calibration(study: Study, primary: Metric, featured: Ints) -> Calibration | None:
    if study.design.cases < _TENTHS * LEAST_SHOWN:
        return None
    metric, power = (DEVIANCE, study.settings.parameters[DEVIANCE.key]) if primary is DEVIANCE else (MSE, 0)
    mean = np.array(study.outcomes.mean)
    of_mean = replace(study.table(lambda batch: unit_deviance(batch.actual, mean, power)[None]), rows=1)
    uncertainty, scores = float(of_mean.means()[0]), study.losses(metric).means()

    def calibrate(model: int) -> ModelCalibration:
        sums = study.parts.merged(lambda part: _by_prediction(part, model, study)).sums
        blocks = sums.pooled(_rising_blocks(sums.loss[0], sums.weight))
        # For these losses, what a block's own mean saves is the loss of the overall mean on that mean.
        saved = unit_deviance(blocks.loss[0] / blocks.weight, mean, power)
        discrimination = float(np.average(saved, weights=blocks.weight))
        miscalibration = max(scores[model] - uncertainty + discrimination, 0)
        return ModelCalibration(tenths=_tenths(sums), miscalibration=miscalibration, discrimination=discrimination)

    with np.errstate(all="ignore"):
        found = parallel.each(calibrate, featured.tolist(), study.design.cases)
    models = dict(zip(study.names(featured), found, strict=True))
    return Calibration(metric=metric.key, uncertainty=uncertainty, models=models)


def _by_prediction(part: Sample, model: int, study: Study) -> SumsByLabel:
    """In rising order of the prediction: the sums of the outcomes and of the predictions, and the number of cases."""
    predictions = part.predictions[model]
    is_exact = study.design.cases <= _MOST_EXACT
    if is_exact:
        labels, ranks = np.unique(_in_order(predictions + 0.0), return_inverse=True)
    else:
        labels = np.arange(-_BINS // 2, _BINS // 2)
    actuals, predicted, counts, weights = table = np.zeros((4, len(labels)))
    for cases in cached_chunks(len(part)):
        if is_exact:
            codes = ranks[cases]
        else:
            with np.errstate(over="ignore"):
                centred = (predictions[cases] - study.outcomes.mean).astype(np.float32)
            codes = (_in_order(centred) >> _DROPPED_BITS).astype(np.intp) + _BINS // 2
        weight = 1.0 if part.weight is None else part.weight[cases]
        np.add.at(actuals, codes, part.actual[cases] * weight)
        np.add.at(predicted, codes, predictions[cases] * weight)
        np.add.at(counts, codes, 1.0)
        if part.weight is not None:
            np.add.at(weights, codes, weight)
    used = np.flatnonzero(counts)
    sums = Sums(table[:2, used], counts[None, used], (counts if part.weight is None else weights)[used])
    return SumsByLabel(labels[used], sums)


def _in_order(values: NDArray[np.floating[Any]]) -> Ints:
    """A float's bits as an integer that sorts as the float does."""
    bits = values.view(f"i{values.itemsize}")
    all_set_if_negative = bits >> (8 * values.itemsize - 1)
    return bits ^ (all_set_if_negative & np.iinfo(bits.dtype).max)


def _rising_blocks(totals: Floats, weights: Floats) -> Ints:
    """Where the isotonic regression's blocks start. Importing SciPy's would slow a small run by a fifth."""
    starts = np.arange(len(totals))
    while len(starts) > 1:
        means = np.add.reduceat(totals, starts) / np.add.reduceat(weights, starts)
        rises = np.append(True, means[1:] > means[:-1])
        if rises.all():
            break
        if rises.mean() > 0.9:  # pooling at once has little left to do, and could take a round for each block
            return _pooled_one_by_one(starts[rises], totals, weights)
        starts = starts[rises]
    return starts


def _pooled_one_by_one(starts: Ints, totals: Floats, weights: Floats) -> Ints:
    blocks: list[tuple[int, float, float]] = []
    columns = (starts, np.add.reduceat(totals, starts), np.add.reduceat(weights, starts))
    for start, total, weight in zip(*(column.tolist() for column in columns), strict=True):
        while blocks and blocks[-1][1] / blocks[-1][2] >= total / weight:
            start, earlier_total, earlier_weight = blocks.pop()
            total, weight = total + earlier_total, weight + earlier_weight
        blocks.append((start, total, weight))
    return np.array([start for start, _, _ in blocks])


def _tenths(sums: Sums) -> list[Tenth]:
    """By the number of cases. Equal predictions stay together, so there may be fewer than ten."""
    cases = sums.references[0]
    middles = cases.cumsum() - cases / 2
    tenth_of = (_TENTHS * middles // cases.sum()).astype(np.intp)
    tenths = sums.pooled(np.flatnonzero(np.diff(tenth_of, prepend=-1)))
    (actuals, predictions), shares = tenths.loss / tenths.weight, tenths.weight / tenths.weight.sum()
    return [
        Tenth(share=share, prediction=prediction, actual=actual)
        for share, prediction, actual, count in zip(shares, predictions, actuals, tenths.references[0], strict=True)
        if count >= LEAST_SHOWN
    ]
