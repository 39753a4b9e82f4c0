"""Which units of a sample count as independent, and whether there are enough of them for an interval."""

from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np

from evalreport.analysis.inference.blocks import LEAST_BLOCKS, Blocks
from evalreport.analysis.inference.spells import Spells
from evalreport.analysis.summaries.losses import totals_by
from evalreport.results.verdict import Shortfall
from evalreport.sample import Floats, Labels, Sample
from evalreport.support.parts import Parts

LEAST_CASES = 20
LEAST_EFFECTIVE_UNITS = 5


@dataclass(frozen=True)
class Design:
    """With neither periods nor groups, the cases themselves are the units."""

    cases: int
    weighted: bool
    periods: int | None  # how many, where the intervals allow for them
    groups: int | None
    horizon: int
    effective_cases: float
    effective_groups: float | None
    shortfalls: tuple[Shortfall, ...]
    spells: Spells | None  # where the periods are enough to show them

    def without_time(self) -> "Design":
        return replace(self, periods=None, shortfalls=tuple(one for one in self.shortfalls if one.of != "periods"))


def periods_of(part: Sample) -> Labels | None:
    return part.period


def groups_of(part: Sample) -> Labels | None:
    return part.group


def effective_count(weights: Floats) -> float:
    return _effective(weights.sum(), np.einsum("i,i", weights, weights))


def whole_groups(effective_groups: float) -> int:
    """To the nearest, so that five folds of 88 or 89 cases are five groups."""
    return int(effective_groups + 0.5)


def _effective(total: float, squares: float) -> float:
    # Rounded, so that five equal groups count as 5 and not as 4.999….
    return round(float(total**2 / squares), 9)


def _weight_moments(part: Sample) -> Floats:
    if part.weight is None:
        return np.array([len(part), 0, 0], dtype=np.float64)
    return np.array([len(part), part.weight.sum(), np.einsum("i,i", part.weight, part.weight)])


def _periods_in_use(part: Sample) -> Floats:
    assert part.period is not None
    return part.period.indices.astype(np.float64)


def design_of(parts: Parts[Sample], axes: Collection[str], horizon: int) -> Design:
    """Follows from the cases' layout alone, never from the errors."""
    count, total, squares = parts.merged(_weight_moments)
    cases, weighted = int(count), bool(total)
    effective_cases = _effective(total, squares) if weighted else cases
    periods = len(parts.merged(_periods_in_use, np.union1d)) if "time" in axes else None
    groups = effective_groups = None
    if "group" in axes:
        weights = totals_by(parts, groups_of)
        effective_groups = effective_count(weights)
        if periods is None or whole_groups(effective_groups) >= LEAST_EFFECTIVE_UNITS:
            groups = len(weights)

    shortfalls = []
    if cases < LEAST_CASES:
        shortfalls.append(Shortfall(of="cases", have=cases, need=LEAST_CASES))
    if weighted and effective_cases < LEAST_EFFECTIVE_UNITS:
        shortfalls.append(Shortfall(of="effective_cases", have=effective_cases, need=LEAST_EFFECTIVE_UNITS))
    if groups and effective_groups and (whole := whole_groups(effective_groups)) < LEAST_EFFECTIVE_UNITS:
        shortfalls.append(Shortfall(of="effective_groups", have=whole, need=LEAST_EFFECTIVE_UNITS))
    if periods and periods < (least := LEAST_BLOCKS * horizon):
        shortfalls.append(Shortfall(of="periods", have=periods, need=least))
    layout = Blocks(periods or 0, horizon)
    spells = Spells(parts, layout) if layout.shows_memory else None
    return Design(
        cases, weighted, periods, groups, horizon, effective_cases, effective_groups, tuple(shortfalls), spells
    )
