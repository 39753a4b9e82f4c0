"""Which units of a sample count as independent, and whether there are enough of them for an interval."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import NotRequired, TypedDict

import numpy as np

from evalreport.sample import Floats, Labels, Sample

LEAST_CASES = 20
LEAST_EFFECTIVE_UNITS = 5
LEAST_PERIODS = 12
LEAST_HORIZONS = 6


class Shortfall(TypedDict):
    of: str  # cases, effective_cases, effective_groups or periods
    have: float
    need: int
    dataset: NotRequired[str]  # in a verdict across datasets


@dataclass(frozen=True)
class Design:
    """With neither periods nor groups, the cases themselves are the units."""

    periods: Labels | None
    groups: Labels | None
    horizon: int
    effective_cases: float
    effective_groups: float | None
    shortfalls: tuple[Shortfall, ...]


def effective_count(weights: Floats) -> float:
    # Rounded, so that five equal groups count as 5 and not as 4.999….
    return round(float(weights.sum() ** 2 / np.einsum("i,i", weights, weights)), 9)


def design_of(sample: Sample, axes: Collection[str]) -> Design:
    """Follows from the cases' layout alone, never from the errors."""
    periods = sample.period if "time" in axes else None
    groups = sample.group if "group" in axes else None
    effective_cases = len(sample) if sample.weight is None else effective_count(sample.weight)
    effective_groups = None
    if groups is not None:
        effective_groups = effective_count(np.bincount(groups.codes, sample.weight).astype(np.float64))
        if periods is not None and effective_groups < LEAST_EFFECTIVE_UNITS:
            groups = None

    limits = [Shortfall(of="cases", have=len(sample), need=LEAST_CASES)]
    if sample.weight is not None:
        limits.append(Shortfall(of="effective_cases", have=effective_cases, need=LEAST_EFFECTIVE_UNITS))
    if groups is not None and effective_groups is not None:
        limits.append(Shortfall(of="effective_groups", have=effective_groups, need=LEAST_EFFECTIVE_UNITS))
    if periods is not None:
        least = max(LEAST_PERIODS, LEAST_HORIZONS * sample.horizon)
        limits.append(Shortfall(of="periods", have=len(periods.names), need=least))
    missed = tuple(limit for limit in limits if limit["have"] < limit["need"])
    return Design(periods, groups, sample.horizon, effective_cases, effective_groups, missed)
