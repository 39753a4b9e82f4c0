"""Tells predictions in the wrong unit, standardised or on a log scale, from those of a model that is merely bad."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from evalreport.cases.adjustments import converted
from evalreport.cases.checks.pairs import Pairs
from evalreport.cases.model import Note
from evalreport.errors import Problem
from evalreport.plan.model import Model, Transform
from evalreport.sample import Flags, Floats

FEWEST_CASES = 10
LARGE_FACTOR = 5
SMALL_FACTOR = 1.3
_UNIT_FACTORS = (12, 24, 60, 3600, 86400, *(10**power for power in range(1, 10)))
# From, to, scale and offset.
_TEMPERATURES = (
    ("Celsius", "Fahrenheit", 1.8, 32.0),
    ("Fahrenheit", "Celsius", 1 / 1.8, -32 / 1.8),
    ("Celsius", "kelvins", 1.0, 273.15),
    ("kelvins", "Celsius", 1.0, -273.15),
    ("Fahrenheit", "kelvins", 1 / 1.8, 459.67 / 1.8),
    ("kelvins", "Fahrenheit", 1.8, -459.67),
)
_TRANSFORMS: tuple[Transform, ...] = ("expm1", "exp")
# Scales that no setting undoes: the name, the inverse, and how to say it.
_CURVES: tuple[tuple[str, Callable[[Floats], Floats], str], ...] = (
    ("a square-root scale", np.square, "its square"),
    ("a log10 scale", lambda values: 10**values, "10 to its power (less 1, if 1 was added)"),
    ("a log2 scale", np.exp2, "2 to its power (less 1, if 1 was added)"),
)


@dataclass(frozen=True)
class _Repair:
    unexplained: float  # 1 - R² once repaired
    symptom: str
    setting: str
    drastic: bool
    in_file: bool = False  # no setting undoes it, so `setting` says what each prediction must become

    @property
    def remedy(self) -> str:
        if self.in_file:
            return (
                f"No setting undoes that: in the file, replace each prediction with {self.setting}. "
                "Give the model `scale: 1` if its predictions are meant as they are."
            )
        return f"Give the model {self.setting}, or `scale: 1` if its predictions are meant as they are."


@dataclass(frozen=True)
class _Moments:
    """Of the outcomes and the predictions. The error of any straight-line conversion follows from these."""

    actual_mean: float
    actual_sd: float
    mean: float
    sd: float
    correlation: float

    @property
    def slope(self) -> float:
        return self.correlation * self.actual_sd / self.sd

    def unexplained(self, scale: float, offset: float) -> float:
        stretch = scale * self.sd / self.actual_sd
        bias = (scale * self.mean + offset - self.actual_mean) / self.actual_sd
        return 1 - 2 * self.correlation * stretch + stretch * stretch + bias * bias


def unit_finding(name: str, model: Model, pairs: Pairs, unlogged: bool, place: str) -> Problem | Note | None:
    """The predictions have the model's transform, scale and offset applied."""
    if model.scale == 1 or pairs.size < FEWEST_CASES:
        return None
    if model.floor is not None:
        pairs = pairs.floored(model.floor)
    if not pairs.actual.spread or pairs.actual.is_constant:
        return None
    unexplained = pairs.unexplained(lambda predicted: predicted)
    repairs = [] if model.offset else list(_rescaling(pairs, model.scale or 1.0))
    if unexplained > 1 and not (unlogged or model.is_converted):
        repairs += _unlogging(pairs)
    good = [repair for repair in repairs if repair.unexplained <= 0.5]
    best = min(good, key=lambda repair: repair.unexplained, default=None)
    stop = best if best and best.drastic and unexplained > 2 else None
    shifted = _shifting(pairs, unexplained) if unexplained > 0.25 else None
    if shifted and best and best.in_file:
        stop = best
    # With one more number to fit, a shift always does a little better than a factor.
    if shifted and not (stop and stop.unexplained < 2 * shifted.unexplained):
        stop = shifted
    if stop:
        declared = " after their conversion" if model.is_converted and stop is shifted else ""
        return Problem(f"the predictions of {name!r} {stop.symptom}{declared}", place, stop.remedy)
    if best is None:
        return None
    if unexplained > 4 * best.unexplained or (best.drastic and unexplained > 1):
        return Note("looks_scaled", f"The predictions of {name} {best.symptom}. They were scored as given.", name)
    return None


def is_plausible_quantile(pairs: Pairs, level: float) -> bool:
    """A far quantile is rightly far from the outcomes, as long as some of them lie on either side of it."""
    return min(pairs.share(np.less_equal), pairs.share(np.greater_equal)) >= min(level, 1 - level) / 4


def _rescaling(pairs: Pairs, declared: float) -> Iterator[_Repair]:
    factor = pairs.fitted_factor()
    if 1 / SMALL_FACTOR < factor < SMALL_FACTOR or not 1e-100 < abs(factor) < 1e100:
        return
    # A wrong unit is wrong in most cases, whereas a few wild predictions can set the fitted factor alone. A small
    # factor is also what a model's plain bias looks like, so it must hold closely.
    drastic = not 1 / LARGE_FACTOR <= factor <= LARGE_FACTOR
    slack, share = (LARGE_FACTOR, 0.5) if drastic else (min(2, max(abs(factor), 1 / abs(factor)) ** 0.5), 0.75)

    def fits(actual: Floats, predicted: Floats) -> Flags:
        both = (actual != 0) & (predicted != 0)
        with np.errstate(over="ignore"):
            ratios = actual[both] / predicted[both] / factor
        return (1 / slack < ratios) & (ratios < slack)

    if pairs.share(fits) < share:
        return
    size = _rounded(max(abs(factor), 1 / abs(factor)))
    direction = "small" if abs(factor) > 1 else "large"
    symptom = f"look as if they are in another unit: about {size:g} times too {direction}"
    if factor < 0:
        symptom = "look as if they have the wrong sign" + (" and another unit" if size > SMALL_FACTOR else "")
    scale = np.sign(factor) * declared * (size if abs(factor) > 1 else 1 / size)
    setting = f"the `scale` that converts them (about `scale: {scale:.10g}`)"
    yield _Repair(pairs.unexplained(lambda predicted: predicted * factor), symptom, setting, drastic)


def _shifting(pairs: Pairs, unexplained: float) -> _Repair | None:
    """Only the known signs count: a model may simply run too high, and a short trend correlates with any other."""
    actual, predicted = pairs.actual, pairs.predicted
    if predicted.is_constant or not predicted.sd:
        return None
    moments = _Moments(actual.mean, actual.sd, predicted.mean, predicted.sd, pairs.correlation())
    at_best = max(1 - moments.correlation**2, 0)
    is_related = moments.correlation > min(0.7, max(0.3, 4 / pairs.size**0.5))
    if not is_related or unexplained < 1.2 * at_best:
        return None
    if unexplained > 2 and (temperature := _temperature(moments, at_best)):
        return temperature
    if symptom := _standardised(pairs, moments, unexplained):
        setting = (
            "the `scale` and `offset` that undo it, taken from its training outcomes (their standard deviation and "
            "mean; for min-max, their range and minimum; if only centred, the mean as `offset`)"
        )
        return _Repair(at_best, symptom, setting, True)
    return None


def _temperature(moments: _Moments, at_best: float) -> _Repair | None:
    given, wanted, scale, offset = min(_TEMPERATURES, key=lambda units: moments.unexplained(*units[2:]))
    unexplained = moments.unexplained(scale, offset)
    if unexplained > min(0.75, 2 * at_best + 0.02):
        return None
    setting = f"`offset: {offset:.10g}`" if scale == 1 else f"`scale: {scale:.10g}` and `offset: {offset:.10g}`"
    return _Repair(unexplained, f"look as if they are in {given}, and the outcomes in {wanted}", setting, True)


def _standardised(pairs: Pairs, moments: _Moments, unexplained: float) -> str | None:
    level, own_level = abs(moments.actual_mean), abs(moments.mean)
    is_stretched = not 1 / LARGE_FACTOR <= moments.slope <= LARGE_FACTOR
    is_far_below = unexplained > 2 and own_level * LARGE_FACTOR < level
    # Skewed outcomes have a mean below their spread, so the error stays small. Signs that they never take tell.
    has_wrong_signs = pairs.actual.least >= 0 and own_level * LARGE_FACTOR < level and _negative_share(pairs) > 0.3
    is_squeezed = moments.slope > LARGE_FACTOR and unexplained > 0.8
    fills_unit_range = -0.25 < pairs.predicted.least < 0.25 and 0.4 < pairs.predicted.largest < 1.25
    if fills_unit_range and (is_far_below or is_squeezed):
        return "look as if they were min-max scaled to between 0 and 1"
    if own_level < 0.5 and 0.25 < moments.sd < 1.5 and (is_far_below or is_squeezed or has_wrong_signs):
        return "look as if they are standardised, as z-scores"
    if own_level < moments.sd and not is_stretched and (is_far_below or has_wrong_signs):
        return "look as if they are centred on 0"
    is_far_off = not own_level / 2 < level < own_level * 2
    is_elsewhere = is_far_below or (unexplained > 2 and is_stretched and is_far_off)
    # A few wild predictions can set the moments alone, whereas another scale is wrong in most cases.
    if is_elsewhere and moments.correlation**2 >= 0.5 and _share_off_by(pairs, level / 4) > 0.75:
        return "look as if they are on another scale than the outcomes, with another zero"
    return None


def _negative_share(pairs: Pairs) -> float:
    return pairs.share(lambda actual, predicted: predicted < 0)


def _share_off_by(pairs: Pairs, distance: float) -> float:
    return pairs.share(lambda actual, predicted: np.abs(predicted - actual) > distance)


def _unlogging(pairs: Pairs) -> Iterator[_Repair]:
    for transform in _TRANSFORMS if pairs.predicted.largest < 230 else ():
        unexplained = pairs.unexplained(partial(converted, transform=transform))
        other = "`exp`, if the log was of the outcome itself" if transform == "expm1" else "`expm1`, if it was log1p"
        yield _Repair(unexplained, "look as if they are on a log scale", f"`transform: {transform}` (or {other})", True)
    for scale, undo, setting in _CURVES:
        # Squaring would also mend a wrong sign.
        if undo is not np.square or _negative_share(pairs) <= 0.5:
            yield _Repair(pairs.unexplained(undo), f"look as if they are on {scale}", setting, True, in_file=True)


def _rounded(size: float) -> float:
    """The nearby factor between two common units, if there is one."""
    return next((factor for factor in _UNIT_FACTORS if abs(size / factor - 1) < 0.08), float(f"{size:.2g}"))
