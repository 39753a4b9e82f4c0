"""The aligned arrays that every score is computed from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
Ints: TypeAlias = NDArray[np.integer[Any]]
Flags: TypeAlias = NDArray[np.bool_]


LEAD_TIME = "lead time"  # the segments that a backtest gets unasked


@dataclass(frozen=True)
class Labels:
    """A label for each case. The codes count the labels in use, which in a whole sample are all of `names`."""

    codes: Ints
    names: Sequence[str]
    used: Ints | None = None  # in a part of a sample: each code's index into `names`, ascending

    @property
    def count(self) -> int:
        return len(self.names if self.used is None else self.used)

    @property
    def indices(self) -> Ints:
        """Each code's index into `names`."""
        return np.arange(self.count) if self.used is None else self.used

    def take(self, cases: Ints) -> "Labels":
        codes = self.codes[cases]
        if self.count > 20 * len(codes):
            kept, codes = np.unique(codes, return_inverse=True)
        else:
            present = np.bincount(codes) > 0
            kept, codes = np.flatnonzero(present), (present.cumsum() - 1)[codes]
        return Labels(codes, self.names, kept if self.used is None else self.used[kept])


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
    places: Ints | None = None  # in a part of a sample: where each case stands in the whole

    def __len__(self) -> int:
        return len(self.actual)

    def place_of(self, case: int) -> int:
        return case if self.places is None else int(self.places[case])

    def take(self, cases: Ints) -> "Sample":
        """Some of the cases, as a part of this sample."""
        segments = {column: labels.take(cases) for column, labels in self.segments.items()}
        taken: dict[str, Any] = {"places": cases, "segments": segments}
        for column in fields(self):
            values = getattr(self, column.name)
            if isinstance(values, np.ndarray):
                taken[column.name] = values.take(cases, axis=-1)
            elif isinstance(values, Labels):
                taken[column.name] = values.take(cases)
        return replace(self, **taken)
