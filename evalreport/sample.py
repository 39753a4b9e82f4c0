"""The aligned arrays that every score is computed from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
Ints: TypeAlias = NDArray[np.integer[Any]]
Flags: TypeAlias = NDArray[np.bool_]


@dataclass(frozen=True)
class Labels:
    """A label for each case, as an index into `names`. Every name is in use."""

    codes: Ints
    names: Sequence[str]


@dataclass(frozen=True)
class Sample:
    """Finite float64 values for the same n cases, in the same order in every array."""

    actual: Floats
    predictions: Floats  # one C-contiguous row for each model, in the config's order
    weight: Floats | None = None  # all positive, with `average: per_group` already applied
    group: Labels | None = None
    period: Labels | None = None  # in time order; the origins in a backtest
    horizon: int = 1  # how many periods one forecast overlaps
    segments: Mapping[str, Labels] = field(default_factory=dict)  # names in natural order
    mase_scale: Floats | None = None  # for each case; 0 for a flat history, NaN for one too short
    over_cost: Floats | None = None  # for each case, where the cost of a unit comes from a column
    under_cost: Floats | None = None

    def __len__(self) -> int:
        return len(self.actual)
