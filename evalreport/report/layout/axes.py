"""From values to places on a chart, and round numbers to label them with."""

import math
from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Scale:
    least: float
    most: float
    start: float
    end: float

    def __call__(self, value: float) -> float:
        return round(self.start + (self.end - self.start) * (value - self.least) / (self.most - self.least), 1)


def extent(values: Sequence[float]) -> tuple[float, float]:
    """Never of no length."""
    least, most = min(values, default=0), max(values, default=0)
    if most - least > 1e-7 * max(abs(least), abs(most)):
        return least, most
    room = abs(least) / 10 or 1
    return least - room, most + room


def round_ticks(low: float, high: float, most: float) -> dict[float, str]:
    """Multiples of 1, 2 or 5 times a power of ten, with `most` steps or fewer, and all with the same decimals."""
    power = math.floor(math.log10((high - low) / most))
    factor = next(factor for factor in (1, 2, 5, 10) if factor * 10.0**power * most >= high - low)
    if factor == 10:
        factor, power = 1, power + 1
    step, slack = factor * 10.0**power, (high - low) / 50
    places = [n * step for n in range(math.ceil((low - slack) / step), math.floor((high + slack) / step) + 1)]
    size = max(abs(low), abs(high))
    return {place: _label(place, size, power).replace("-", "−") for place in places}


def _label(value: float, size: float, power: int) -> str:
    """`power` is that of the last digit that matters."""
    if value == 0:
        return "0"
    if not 1e-4 < size < 1e12:
        return f"{value:.8g}".replace("e+", "e")
    shift, suffix = 0, ""
    if size >= 1e5:
        shift, suffix = next(unit for unit in ((9, "bn"), (6, "m"), (3, "k")) if size >= 10 ** unit[0])
    return f"{value / 10**shift:,.{max(shift - power, 0)}f}{suffix}"
