"""The aligned arrays that every score is computed from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from evalreport.metrics.record import ForecastKind

Floats: TypeAlias = NDArray[np.float64]
Ints: TypeAlias = NDArray[np.integer[Any]]
Flags: TypeAlias = NDArray[np.bool_]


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

    def totals(self, weight: Floats | None) -> Floats:
        """For each code, the weight of its cases, or else their number."""
        return self._sizes if weight is None else np.bincount(self.codes, weight, self.count).astype(np.float64)

    @cached_property
    def _sizes(self) -> Floats:
        sizes = np.bincount(self.codes, minlength=self.count).astype(np.float64)
        sizes.flags.writeable = False
        return sizes

    def take(self, cases: Ints) -> "Labels":
        codes = self.codes[cases]
        if self.count > 20 * len(codes):
            kept, codes = np.unique(codes, return_inverse=True)
        else:
            present = np.bincount(codes) > 0
            kept, codes = np.flatnonzero(present), (present.cumsum() - 1)[codes]
        return Labels(codes, self.names, kept if self.used is None else self.used[kept])


@dataclass(frozen=True)
class Form:
    """What one model gives. Its rows are 0 in the arrays that it has nothing for."""

    kind: ForecastKind = "point"
    has_point: bool = True  # its own, or else its median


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
    rmsse_scale: Floats | None = None  # as `mase_scale`, but the root of the mean squared change
    run: Labels | None = None  # with `rmsse_scale`: each case's series and origin. Their names are not used
    time: Labels | None = None  # in a backtest: the period that each forecast is for, in time order
    filled: Flags | None = None  # by model and case: the prediction is its fallback's
    forms: tuple[Form, ...] = ()  # one for each model, where any gives a distribution
    levels: tuple[float, ...] = ()  # of the quantiles, ascending and rounded to 8 decimals
    quantiles: Floats | None = None  # by model, level and case
    crps: Floats | None = None  # by model and case. The draws themselves are not kept
    places: Ints | None = None  # in a part of a sample: where each case stands in the whole

    def __len__(self) -> int:
        return len(self.actual)

    def place_of(self, case: int) -> int:
        return case if self.places is None else int(self.places[case])

    def with_own_labels(self) -> "Sample":
        """From codes that count the labels of all the parts, to codes that count this part's."""
        every = np.arange(len(self))
        labels = {name: found.take(every) for name, found in vars(self).items() if isinstance(found, Labels)}
        segments = {column: found.take(every) for column, found in self.segments.items()}
        return replace(self, **labels, segments=segments)  # type: ignore[arg-type]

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
