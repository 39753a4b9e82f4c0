"""Tells predictions in the wrong unit, or on a log scale, from those of a model that is merely bad."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from evalreport.cases.adjustments import converted
from evalreport.cases.model import Note
from evalreport.errors import Problem
from evalreport.plan.model import Model, Transform
from evalreport.sample import Floats
from evalreport.tables.arrays import in_batches

FEWEST_CASES = 10
LARGE_FACTOR = 5
SMALL_FACTOR = 1.3
_UNIT_FACTORS = (12, 24, 60, 3600, 86400, *(10**power for power in range(1, 10)))
_TRANSFORMS: tuple[Transform, ...] = ("expm1", "exp")


@dataclass(frozen=True)
class _Repair:
    unexplained: float  # 1 - R² once repaired
    symptom: str
    setting: str
    drastic: bool


def unit_finding(
    name: str, model: Model, actual: Floats, predicted: Floats, unlogged: bool, place: str
) -> Problem | Note | None:
    """`predicted` has the model's transform and scale applied."""
    if model.scale == 1 or len(actual) < FEWEST_CASES:
        return None
    if model.floor is not None:
        predicted = np.maximum(predicted, model.floor)
    spread = _squared_error(actual, np.broadcast_to(actual.mean(), actual.shape))
    if not spread or actual.min() == actual.max():
        return None
    unexplained = _squared_error(actual, predicted) / spread
    repairs = list(_rescaling(actual, predicted, spread, model.scale or 1.0))
    if unexplained > 1 and not (unlogged or model.transform or model.scale):
        repairs += _unlogging(actual, predicted, spread)
    best = min(repairs, key=lambda repair: repair.unexplained, default=None)
    if best is None or best.unexplained > 0.5:
        return None
    if best.drastic and unexplained > 2:
        remedy = f"Give the model {best.setting}, or `scale: 1` if its predictions are meant as they are."
        return Problem(f"the predictions of {name!r} {best.symptom}", place, remedy)
    if unexplained > 4 * best.unexplained or (best.drastic and unexplained > 1):
        return Note("looks_scaled", f"The predictions of {name} {best.symptom}. They were scored as given.", name)
    return None


def _rescaling(actual: Floats, predicted: Floats, spread: float, declared: float) -> Iterator[_Repair]:
    power = float(np.einsum("i,i", predicted, predicted))
    factor = float(np.einsum("i,i", actual, predicted)) / power if power else 1.0
    if 1 / SMALL_FACTOR < factor < SMALL_FACTOR or not 1e-100 < abs(factor) < 1e100:
        return
    # A wrong unit is wrong in most cases, whereas a few wild predictions can set the fitted factor alone. A small
    # factor is also what a model's plain bias looks like, so it must hold closely.
    drastic = not 1 / LARGE_FACTOR <= factor <= LARGE_FACTOR
    both = (actual != 0) & (predicted != 0)
    with np.errstate(over="ignore"):
        ratios = actual[both] / predicted[both] / factor
    slack, share = (LARGE_FACTOR, 0.5) if drastic else (min(2, max(abs(factor), 1 / abs(factor)) ** 0.5), 0.75)
    if np.mean((1 / slack < ratios) & (ratios < slack)) < share:
        return
    size = _rounded(max(abs(factor), 1 / abs(factor)))
    direction = "small" if abs(factor) > 1 else "large"
    symptom = f"look as if they are in another unit: about {size:g} times too {direction}"
    if factor < 0:
        symptom = "look as if they have the wrong sign" + (" and another unit" if size > SMALL_FACTOR else "")
    scale = np.sign(factor) * declared * (size if abs(factor) > 1 else 1 / size)
    setting = f"the `scale` that converts them (about `scale: {scale:.10g}`)"
    yield _Repair(_squared_error(actual, predicted * factor) / spread, symptom, setting, drastic)


def _unlogging(actual: Floats, predicted: Floats, spread: float) -> Iterator[_Repair]:
    for transform in _TRANSFORMS if predicted.max() < 230 else ():
        unexplained = _squared_error(actual, converted(predicted, transform)) / spread
        other = "`exp`, if the log was of the outcome itself" if transform == "expm1" else "`expm1`, if it was log1p"
        yield _Repair(unexplained, "look as if they are on a log scale", f"`transform: {transform}` (or {other})", True)


def _rounded(size: float) -> float:
    """The nearby factor between two common units, if there is one."""
    return next((factor for factor in _UNIT_FACTORS if abs(size / factor - 1) < 0.08), float(f"{size:.2g}"))


def _squared_error(actual: Floats, predicted: Floats) -> float:
    def part(rows: slice) -> float:
        errors = actual[rows] - predicted[rows]
        return float(np.einsum("i,i", errors, errors))

    return sum(in_batches(part, len(actual)))
