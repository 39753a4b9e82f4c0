"""Tells a model that needs rescaling from one that knows less, by isotonic regression of outcomes on predictions."""

from dataclasses import replace

import numpy as np

from evalreport.analysis.sensitivity.segments import LEAST_SHOWN
from evalreport.analysis.study import Study
from evalreport.analysis.summaries.sums import Sums, SumsByLabel
from evalreport.metrics.losses import unit_deviance
from evalreport.metrics.of_points import DEVIANCE, MSE
from evalreport.metrics.record import Metric
from evalreport.results.forecasts import Calibration, ModelCalibration, Tenth
from evalreport.sample import Floats, Ints, Sample
from evalreport.support import parallel

_TENTHS = 10
# Beyond this many cases, predictions whose distances from the mean outcome agree to 1 part in 1,000 count as equal.
# That spares a sort, and keeps the summary small.
_MOST_EXACT = 200_000
_DROPPED_BITS = 13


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
    if study.design.cases <= _MOST_EXACT:
        labels, codes = np.unique(_in_order((predictions + 0.0).view(np.int64)), return_inverse=True)
    else:
        with np.errstate(over="ignore"):
            centred = (predictions - study.outcomes.mean).astype(np.float32)
        codes = (_in_order(centred.view(np.int32)) >> _DROPPED_BITS).astype(np.intp) + (1 << 31 - _DROPPED_BITS)
        labels = np.arange(codes.max() + 1)
    cases = np.bincount(codes)
    used = np.flatnonzero(cases)

    def total(values: Floats | None) -> Floats:
        return np.bincount(codes, values)[used].astype(np.float64)

    weighted = [column if part.weight is None else column * part.weight for column in (part.actual, predictions)]
    counts = cases[used].astype(np.float64)
    weight = counts if part.weight is None else total(part.weight)
    return SumsByLabel(labels[used], Sums(np.array(list(map(total, weighted))), counts[None], weight))


def _in_order(bits: Ints) -> Ints:
    """A float's bits as an integer that sorts as the float does."""
    return np.where(bits < 0, bits ^ np.iinfo(bits.dtype).max, bits)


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
