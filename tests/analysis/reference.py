"""The methods in their plainest form, sharing no code with the product, and seeded data to try them on."""

import itertools
import math

import numpy as np
from scipy import fft, stats
from statsmodels.tsa.stattools import acf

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
        "bias_percent": lambda: 100 * mean(p - y) / mean(abs(y)),
        "pinball": lambda: mean(np.where(e > 0, 0.8 * e, -0.2 * e)),
        "within": lambda: 100 * mean(abs(e) <= 2),
        "median_ae": lambda: quantile(abs(e), w, 0.5),
        "p95_ae": lambda: quantile(abs(e), w, 0.95),
        "max_error": lambda: max(abs(e)),
    }[metric]()


def influences(statistic, units):
    """`statistic` takes the cases to keep, and is computed afresh without each unit."""
    left_out = np.array([statistic(units != name) for name in np.unique(units)])
    return left_out.mean() - left_out


def view(statistic, units, weight):
    """The standard error, the skew and the degrees of freedom."""
    z = influences(statistic, units)
    sizes = np.array([weight[units == name].sum() for name in np.unique(units)])
    error = math.sqrt((len(z) - 1) / len(z) * np.sum(z**2))
    return error, np.sum(z**3) / np.sum(z**2) ** 1.5, max(sizes.sum() ** 2 / np.sum(sizes**2) - 1, 1)


def widest(views, level=0.95):
    """Below and above."""
    widths = []
    for error, skew, freedom in views:
        t = stats.t.ppf((1 + level) / 2, freedom)
        shift = skew * (2 * stats.norm.ppf((1 + level) / 2) ** 2 + 1) / 6
        widths.append(np.array([t + max(-shift, 0), t + max(shift, 0)]) * error)
    return np.max(widths, axis=0)


def half_widths(statistic, units, weight, level=0.95):
    return widest([view(statistic, units, weight)], level)


def runs_of(period, number):
    """Each case's run, for periods numbered from 0."""
    return np.searchsorted([g * (period.max() + 1) // number for g in range(number)], period, side="right")


def memory(values, stretch, weight):
    """Of the mean in each stretch or, given two rows of values, of the first's as a share of both."""
    if np.ndim(values) == 2:
        first, second = (np.bincount(stretch - 1, row * weight) for row in values)
        return acf(first / (first + second), nlags=1)[1]
    series = np.array(
        [np.average(values[stretch == one], weights=weight[stretch == one]) for one in np.unique(stretch)]
    )
    return acf(series, nlags=1)[1]


def views_over_time(statistic, period, loss, weight, horizon):
    periods = period.max() + 1
    stretches = periods // horizon
    r = memory(loss, runs_of(period, stretches), weight)
    r = np.clip(r + (3 + 8 * r) / stretches if stretches >= 12 else r, 0, 0.99)
    variances = (
        (lambda n: n * horizon - (horizon**2 - 1) / 3, periods),
        (lambda n: n * (1 + r) / (1 - r) - 2 * r * (1 - r**n) / (1 - r) ** 2, stretches),
    )

    def widening(b):
        return math.sqrt(np.clip(max((b - 1) * v(n) / (b * b * v(n / b) - v(n)) for v, n in variances), 1, 2))

    count = min(6, stretches)
    error, skew, freedom = view(statistic, runs_of(period, count), weight)
    views = [(error * widening(count), skew, freedom)]
    if count >= 5:
        waves = fft.dct(influences(statistic, runs_of(period, count)))[1:4] / 2
        views.append((widening(4) * (count - 1) / count * math.sqrt(2 * np.mean(waves**2)), skew, min(3, freedom)))
    return views


def with_groups(over_time, over_groups):
    views = [*over_time, *over_groups]
    for (a, skew_a, freedom_a), (b, skew_b, freedom_b) in itertools.product(over_time, over_groups):
        error = math.hypot(a, b)
        freedom = error**4 / (a**4 / freedom_a + b**4 / freedom_b)
        views.append((error, (skew_a * a**3 + skew_b * b**3) / error**3, freedom))
    return views


def standing_out(statistic, units):
    whole = statistic(np.ones(len(units), bool))
    squares = np.array([statistic(units != name) - whole for name in np.unique(units)]) ** 2
    return math.sqrt(max(squares.max() - 4 * squares.mean(), 0))


def unseen(statistic, units):
    """What one more unit from the tail would add to a mean loss."""
    z, mean = influences(statistic, units), statistic(np.ones(len(units), bool))
    y = np.sort(mean + (len(z) - 1) * z)[::-1]
    k = max(0, min(math.isqrt(len(z)), 50, np.sum(y > mean) - 1))
    tail_index = np.mean(np.log(y[:k] / y[k])) if k else 0
    return (max(y[0] * (y[0] / mean) ** (6 / len(z)), y[k] * (4 * k) ** tail_index) - mean) / len(z)


def unseen_spell(statistic, period, loss, error, weight):
    """For 24 periods or more, without overlap."""
    stretch = runs_of(period, 24)
    r = np.clip(max(memory(loss, stretch, weight), memory(error, stretch, weight)) * (1 + 3 / 24), 0, 0.99)
    return unseen(statistic, stretch) * min((1 + r) / (1 - r), 12)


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
