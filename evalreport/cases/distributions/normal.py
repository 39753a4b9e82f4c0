"""A model that gives a mean and a standard deviation. Unlogged it is lognormal, and with a floor it is censored.

The closed forms of CRPS are in Jordan, Krüger and Lerch (2019), "Evaluating probabilistic forecasts with
scoringRules", appendix A.
"""

import math

import numpy as np
from scipy.special import ndtr, ndtri

from evalreport.cases.adjustments import converted
from evalreport.cases.alignment.values import ModelValues
from evalreport.cases.distributions.layouts import WHOLE_OR_NOTHING
from evalreport.cases.distributions.quantile_levels import Levels
from evalreport.cases.distributions.record import Distribution
from evalreport.errors import DataError, Problem
from evalreport.sample import Floats
from evalreport.tables.parsing.numbers import Fault

_FARTHEST = 6  # standard deviations, which is beyond any level of 8 decimals
_NO_MASS = 40  # standard deviations, beyond which a tail rounds to 0


def read_normal(reader: ModelValues) -> Distribution:
    mean, sd = _parameters(reader)
    model, transform, actual = reader.model, reader.transform, reader.own.outcomes.actual
    scale, offset, floor = model.scale or 1.0, model.offset or 0.0, model.floor

    def quantiles_at(levels: Levels) -> Floats:
        quantiles = np.empty((len(levels), len(mean)))
        for level, row in zip(levels, quantiles, strict=True):
            np.multiply(np.sign(scale) * ndtri(level), sd, out=row)
            row += mean
            row[:] = converted(row, transform, model.scale, model.offset)
        return quantiles if floor is None else np.maximum(quantiles, floor, out=quantiles)

    median = converted(mean, transform, scale, offset)
    if transform:
        unlogged_actual = (actual - offset) / scale + (1 if transform == "expm1" else 0)
        crps = abs(scale) * _lognormal_crps(mean, sd, unlogged_actual)
    elif floor is None:
        crps = _normal_crps(median, abs(scale) * sd, actual)
    else:
        crps = _censored_crps(median, abs(scale) * sd, actual, floor)
    floored = reader.raise_to_floor(median)
    return Distribution(quantiles_at, median, floored, crps=np.where(sd == 0, np.abs(actual - median), crps))


def _parameters(reader: ModelValues) -> tuple[Floats, Floats]:
    """As written, by case."""
    table, source, rows = reader.own.table, reader.own.source, reader.match.rows
    assert source.sd is not None
    problems: list[Problem] = []
    means, sds = (reader.as_written(column, rows, problems) for column in (source.column, source.sd))
    reader.converted(means, source.column, rows, problems)
    if not problems:  # the far tail, and a lognormal's mean, must be within the limit too
        reach = np.maximum(_FARTHEST, sds / 2) if reader.transform else _FARTHEST
        reader.converted(means + reach * sds, source.sd, rows, problems)
    if problems:
        raise DataError(*problems)
    mean, sd = (reader.place(values, np.empty(len(reader.own.outcomes))) for values in (means, sds))
    needed = reader.needed & ~np.isnan(mean)
    negative = Fault(reader.rows_of(needed & (sd < 0)), "is negative", "A standard deviation must be 0 or more.")
    problems += table.faulty(source.sd, [negative], None)
    remedy = f"{reader.own.name!r} has a mean there, so fill it in. {WHOLE_OR_NOTHING}"
    problems += table.blank(source.sd, reader.rows_of(needed & np.isnan(sd)), remedy)
    if problems:
        raise DataError(*problems)
    mean[~(sd >= 0)] = np.nan
    return mean, sd


def _standardised(gap: Floats, sd: Floats) -> Floats:
    with np.errstate(all="ignore"):
        return np.clip(gap / sd, -_NO_MASS, _NO_MASS)


def _density(z: Floats) -> Floats:
    return np.exp(-z * z / 2) / math.sqrt(2 * math.pi)


def _normal_crps(mean: Floats, sd: Floats, actual: Floats) -> Floats:
    z = _standardised(actual - mean, sd)
    return np.asarray((actual - mean) * (2 * ndtr(z) - 1) + sd * (2 * _density(z) - 1 / math.sqrt(math.pi)))


def _censored_crps(mean: Floats, sd: Floats, actual: Floats, floor: float) -> Floats:
    """The normal's, without the integral of its squared distribution function below the floor."""
    z = _standardised(floor - mean, sd)
    mass = ndtr(z)
    below = (floor - mean) * mass**2 + sd * (2 * _density(z) * mass - ndtr(math.sqrt(2) * z) / math.sqrt(math.pi))
    reachable = np.maximum(actual, floor)
    return np.asarray(np.maximum(_normal_crps(mean, sd, reachable) - below, 0) + (reachable - actual))


def _lognormal_crps(log_mean: Floats, log_sd: Floats, actual: Floats) -> Floats:
    with np.errstate(divide="ignore"):
        z = _standardised(np.log(np.maximum(actual, 0)) - log_mean, log_sd)
    mean = np.exp(log_mean + log_sd**2 / 2)
    crps = actual * (2 * ndtr(z) - 1) - 2 * mean * (ndtr(z - log_sd) - ndtr(-log_sd / math.sqrt(2)))
    return np.asarray(np.maximum(crps, 0))
