"""The methods in their plainest form, sharing no code with the product, and seeded data to try them on."""

import math

import numpy as np
from scipy import stats

from tests.support import evaluate_columns

SETTINGS = {"pinball": {"quantile": 0.8}, "within": {"tolerance": 2}}


def quantile(values, weight, level):
    order = np.argsort(values)
    middles = np.cumsum(weight[order]) - weight[order] / 2
    return np.interp(level, (middles - middles[0]) / (middles[-1] - middles[0]), values[order])


def score(metric, y, p, w):
    def mean(values):
        return np.sum(w * values) / np.sum(w)

    e = y - p
    return {
        "mae": lambda: mean(abs(e)),
        "mse": lambda: mean(e**2),
        "rmse": lambda: math.sqrt(mean(e**2)),
        "r2": lambda: 1 - mean(e**2) / mean((y - mean(y)) ** 2),
        "rmsle": lambda: math.sqrt(mean((np.log(1 + y) - np.log(1 + p)) ** 2)),
        "mape": lambda: 100 * mean(abs(e) / abs(y)),
        "smape": lambda: 200 * mean(abs(e) / (abs(y) + abs(p))),
        "wape": lambda: 100 * mean(abs(e)) / mean(abs(y)),
        "bias": lambda: mean(p - y),
        "pinball": lambda: mean(np.where(e > 0, 0.8 * e, -0.2 * e)),
        "within": lambda: 100 * mean(abs(e) <= 2),
        "median_ae": lambda: quantile(abs(e), w, 0.5),
        "p95_ae": lambda: quantile(abs(e), w, 0.95),
        "max_error": lambda: max(abs(e)),
    }[metric]()


def half_widths(statistic, units, weight, level=0.95):
    """Below and above. `statistic` takes the cases to keep, and is computed afresh without each unit."""
    names = np.unique(units)
    left_out = np.array([statistic(units != name) for name in names])
    sizes = np.array([weight[units == name].sum() for name in names])
    z = left_out.mean() - left_out
    error = math.sqrt((len(names) - 1) / len(names) * np.sum(z**2))
    t = stats.t.ppf((1 + level) / 2, max(sizes.sum() ** 2 / np.sum(sizes**2) - 1, 1))
    skew = np.sum(z**3) / np.sum(z**2) ** 1.5 * (2 * stats.norm.ppf((1 + level) / 2) ** 2 + 1) / 6
    return np.array([t + max(-skew, 0), t + max(skew, 0)]) * error


def blocks(period, loss, weight, horizon=1):
    """Each case's block, for periods numbered from 0."""
    count = period.max() + 1
    series = np.array([np.average(loss[period == t], weights=weight[period == t]) for t in range(count)])
    series -= series.mean()
    r = min(max(series[1:] @ series[:-1] / (series @ series), 0), 0.99)
    r = min(0.99, r + (1 + 3 * r) / count)
    effective = count * (1 - r) / (1 + r)
    number = max(2, min(12, int(0.4 * count ** (2 / 3)) + 1, int(effective / 3) + 1, count // (2 * horizon)))
    return np.searchsorted([g * count // number for g in range(number)], period, side="right")


def gap_bounds(ahead, behind, level=0.95):
    """For the difference between the mean losses of independent cases."""
    gains = behind - ahead
    below, above = half_widths(lambda kept: gains[kept].mean(), np.arange(len(gains)), np.ones(len(gains)), level)
    return gains.mean() - below, gains.mean() + above


def random_case(seed, cases=60, scales=(1, 1.3, 1.6)):
    """Positive outcomes, predictions by model, and weights."""
    rng = np.random.default_rng(seed)
    actual = 30 + rng.gamma(2, 10, cases)
    models = {f"m{i}": actual + scale * rng.normal(0.3, 2, cases) for i, scale in enumerate(scales)}
    return actual, models, rng.lognormal(0, 0.6, cases)


def results(actual, models, metric="mae", *, weight=None, time=None, group=None, segment=None, **options):
    """results.json. Each optional column is declared in the role of its name."""
    roles = {"weight": weight, "time": time, "group": group, "segments": segment}
    columns = {role: values for role, values in roles.items() if values is not None}
    dataset = {role: role for role in columns} | options.pop("dataset", {})
    return evaluate_columns(actual, models, metric, columns=columns, dataset=dataset, **options).data


def analysis(*arguments, **options):
    return results(*arguments, **options)["datasets"]["data"]


def of_errors(errors, metric="mae", **options):
    """The analysis of models given by their errors alone."""
    models = {name: -np.asarray(values, dtype=float) for name, values in errors.items()}
    return analysis(np.zeros(len(next(iter(models.values())))), models, metric, **options)


def bounds(estimate):
    return estimate["low"], estimate["high"]
