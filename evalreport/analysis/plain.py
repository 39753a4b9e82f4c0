"""Arrays to the plain values of results.json, which has no NaN."""

import math
from collections.abc import Iterable, Sequence
from typing import Any, SupportsFloat, TypeAlias

from evalreport.sample import Floats

Json: TypeAlias = dict[str, Any]


def number(value: SupportsFloat) -> float | None:
    return float(value) + 0.0 if math.isfinite(value) else None


def numbers(values: Iterable[SupportsFloat]) -> list[float | None]:
    return [number(value) for value in values]


def named(models: Sequence[str], values: Floats) -> Json:
    return dict(zip(models, numbers(values), strict=True))


def bounded(values: Floats, lows: Floats, highs: Floats) -> list[Json]:
    rows = zip(values.tolist(), lows.tolist(), highs.tolist(), strict=True)
    return [{"value": number(value), "low": number(low), "high": number(high)} for value, low, high in rows]
