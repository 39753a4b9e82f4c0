"""Facts that a reader must be told. The report has their sentences."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

Oddity: TypeAlias = Literal[
    "identical_predictions", "equals_outcomes", "constant_predictions", "worse_than_mean", "mostly_zeros"
]
KnownLimit: TypeAlias = Literal["few_periods", "drift", "large_misses", "best_of_many"]


@dataclass(frozen=True)
class Finding:
    code: Oddity | KnownLimit
    model: str | None = None
    other_model: str | None = None
    number: float | None = None  # the one figure that its sentence gives
