"""Simulated outcomes and predictions, and their true scores by numerical integration."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache

import numpy as np
from scipy.special import log_ndtr, ndtr, ndtri, stdtrit
from scipy.stats import chi

from benchmarks.calibration.layouts import Layout, labels
from evalreport.analysis.study import Study
from evalreport.metrics.record import Settings
from evalreport.sample import Floats, Form, Sample
from evalreport.support.parts import Parts

SETTINGS = Settings(parameters={"pinball": 0.9, "within": 2.0, "deviance": 1.0})
CONFIDENCE = 0.95
_LEVELS = (0.1, 0.5, 0.9)  # a distribution is standard normal around its point

# From a standard normal value and a model's scale to its error.
Shape = Callable[[Floats, Floats], Floats]

_GRID = np.linspace(-8, 8, 64_001)
_STUDENT = -np.sign(_GRID) * stdtrit(3, ndtr(-np.abs(_GRID)))

SHAPES: dict[str, Shape] = {
    "normal": lambda z, scale: scale * z,
    "heavy": lambda z, scale: scale * np.interp(z, _GRID, _STUDENT),
    "skewed": lambda z, scale: scale * np.expm1(0.8 * z),
    "lognormal": lambda z, scale: scale * np.exp(0.5 * z),
    "biased": lambda z, scale: scale * (z + 1),
    "exponential": lambda z, scale: -scale * log_ndtr(-z),
    "integer": lambda z, scale: np.round(2.3 * scale * z),  # 48.6% are at most 1, so the median is on an edge
}


@dataclass(frozen=True)
class World:
    layout: Layout
    errors: str = "normal"
    metric: str = "mae"
    models: int = 2
    sized: bool = False  # errors grow with the outcome, which is lognormal
    weights: str | None = None  # "outcome" or "random"

    def scales(self) -> Floats:
        return np.ones(self.models)

    def draw(self, rng: np.random.Generator) -> Callable[[Floats], Study]:
        """One sample, for any scales of the models' errors."""
        layout = self.layout
        group, period = layout.place(rng)
        noise = layout.noise(rng, 2 + self.models, group, period)
        actual, latent = _outcome(noise[0]), (noise[1] + noise[2:]) / np.sqrt(2)
        weight = {
            None: None,
            "outcome": actual,
            "random": rng.lognormal(0, 1, len(actual)),
        }[self.weights]
        units = labels(group, layout.groups), labels(period, layout.periods)

        def study(scales: Floats) -> Study:
            predictions = actual - self._errors(latent, scales[:, None], actual)
            return study_of(self._completed(Sample(actual, predictions, weight, *units, layout.horizon)), layout)

        return study

    def _completed(self, sample: Sample) -> Sample:
        """With what the metric needs beyond points."""
        if self.metric == "rmsse":
            return replace(sample, rmsse_scale=np.ones(len(sample)), run=sample.group)
        if self.metric not in ("wis", "wql", "crps"):
            return sample
        quantiles = sample.predictions[:, None] + ndtri(_LEVELS)[:, None]
        crps, forms = _normal_crps(sample.actual - sample.predictions), (Form("samples"),) * self.models
        return replace(sample, forms=forms, levels=_LEVELS, quantiles=quantiles, crps=crps)

    def _errors(self, latent: Floats, scale: Floats, actual: Floats) -> Floats:
        if self.metric == "deviance":  # which needs positive predictions
            return -actual * np.expm1(-0.3 * SHAPES[self.errors](latent, scale))
        return SHAPES[self.errors](latent, scale) * (actual / 10 if self.sized else 1)

    @cache  # noqa: B019
    def truth(self, scale: float) -> float:
        """The score on endlessly many cases, computed without evalreport."""
        nodes, node_weights = np.polynomial.hermite_e.hermegauss(15)
        actual = _outcome(nodes)[:, None]
        mass = node_weights[:, None] * np.exp(-(_GRID**2) / 2) * (actual if self.weights == "outcome" else 1)
        error = np.broadcast_to(self._errors(_GRID, np.array(scale), actual), mass.shape)
        size = np.abs(error)

        def mean(values: Floats) -> float:
            return float((values * mass).sum() / mass.sum())

        def quantile(level: float) -> float:
            return float(np.quantile(size, level, weights=mass, method="inverted_cdf"))

        def wis() -> float:
            misses = ((level, error - ndtri(level)) for level in _LEVELS)
            return 2 * sum(mean(miss * (level - (miss < 0))) for level, miss in misses) / len(_LEVELS)

        return {
            "wis": wis,
            "wql": lambda: 100 * wis() / mean(actual),
            "crps": lambda: mean(_normal_crps(error)),
            "deviance": lambda: 2 * mean(actual * np.log(actual / (actual - error)) - error),
            # Only for independent normal errors.
            "rmsse": lambda: scale * float(chi.mean(self.layout.cases)) / self.layout.cases**0.5,
            "bias_percent": lambda: -100 * mean(error) / mean(actual),
            "mae": lambda: mean(size),
            "rmse": lambda: mean(size**2) ** 0.5,
            "r2": lambda: 1 - mean(size**2) / mean((actual - mean(actual)) ** 2),
            "wape": lambda: 100 * mean(size) / mean(actual),
            "mape": lambda: 100 * mean(size / actual),
            "pinball": lambda: mean(np.where(error > 0, 0.9, 0.1) * size),
            "within": lambda: 100 * mean(size <= 2),
            "median_ae": lambda: quantile(0.5),
            "p95_ae": lambda: quantile(0.95),
        }[self.metric]()


def _normal_crps(error: Floats) -> Floats:
    return error * (2 * ndtr(error) - 1) + (np.sqrt(2) * np.exp(-(error**2) / 2) - 1) / np.sqrt(np.pi)


def _outcome(z: Floats) -> Floats:
    return 10 * np.exp(0.6 * z)


def study_of(sample: Sample, layout: Layout) -> Study:
    return Study.of(
        Parts([sample]), [str(model) for model in range(len(sample.predictions))], SETTINGS, layout.axes, CONFIDENCE
    )


@dataclass(frozen=True)
class Trend:
    """Model 0 follows a rising outcome, and model 1 is a flat forecast."""

    layout: Layout
    metric: str = "mae"
    rise: float = 20  # over the whole test, in standard deviations of model 0's error

    def draw(self, rng: np.random.Generator) -> Study:
        layout = self.layout
        group, period = layout.place(rng)
        trend = self.rise * (period + 1) / layout.periods
        actual = trend + layout.noise(rng, 1, group, period)[0]
        units = labels(group, layout.groups), labels(period, layout.periods)
        return study_of(Sample(actual, np.array([trend, 0 * trend]), None, *units, layout.horizon), layout)
