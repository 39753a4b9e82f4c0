"""The times at which each series has a row, which is the evidence for a calendar."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from evalreport.sample import Flags, Ints
from evalreport.tables.parsing.times import Times


@dataclass(frozen=True)
class SeriesTimes:
    """An entry for each series and time, sorted by both."""

    times: Ints  # distinct and ascending
    series: Ints
    codes: Ints  # into `times`

    @classmethod
    def pooled(cls, times: Ints) -> "SeriesTimes":
        return cls(times, np.zeros(len(times), np.int32), np.arange(len(times), dtype=np.int32))

    @classmethod
    def of(cls, columns: Sequence[tuple[Ints, Times]]) -> "SeriesTimes":
        """Each column gives the series and the time of its rows, and uses all of its distinct times."""
        times = union([column.distinct for _, column in columns])
        if not any(series.any() for series, _ in columns):
            return cls.pooled(times)
        # Half the width is about half the time.
        size = (max(int(series.max()) for series, _ in columns) + 1) * len(times)
        width = np.dtype(np.int32 if size < 2**31 else np.int64)
        parts: list[Ints] = [
            series.astype(width) * len(times) + np.searchsorted(times, column.distinct).astype(width)[column.codes]
            for series, column in columns
        ]
        keys = without_repeats(np.sort(np.concatenate(parts)))
        series = keys // len(times)
        return cls(times, series, keys - series * len(times))

    @cached_property
    def follows(self) -> Flags:
        """For each entry but the first, whether it is in the same series as the one before."""
        return np.asarray(self.series[1:] == self.series[:-1])

    def steps(self, numbers: Ints) -> Ints:
        """Given a number for each of `times`, how far it moves from each row of a series to the next."""
        if not self.series[-1]:
            return np.diff(numbers)
        return np.diff(numbers[self.codes])[self.follows]

    def position(self, series: Ints, column: Times) -> Ints:
        """Rises by one with each time that the series has."""
        latest = np.searchsorted(self.times, column.distinct, side="right")[column.codes]
        keys = self.series.astype(np.int64) * len(self.times) + self.codes
        return np.searchsorted(keys, series.astype(np.int64) * len(self.times) + latest)


def union(parts: Sequence[Ints]) -> Ints:
    """Of arrays that are each distinct and ascending."""
    return parts[0] if len(parts) == 1 else without_repeats(np.sort(np.concatenate(parts), kind="stable"))


def without_repeats(ascending: Ints) -> Ints:
    is_new = np.ones(len(ascending), bool)
    is_new[1:] = ascending[1:] != ascending[:-1]
    return ascending if is_new.all() else ascending[is_new]
