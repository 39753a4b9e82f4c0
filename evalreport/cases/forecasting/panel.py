"""The times at which each series has a row, which is the evidence for a calendar."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from evalreport.sample import Flags, Ints
from evalreport.support import overall
from evalreport.tables.arrays import ranked
from evalreport.tables.parsing.times import Times


@dataclass(frozen=True)
class Moves:
    """From each row of a series to its next, in all the parts. There is one entry for each pair of times."""

    times: Ints
    earlier: Ints  # into `times`
    later: Ints
    counts: Ints

    @classmethod
    def along(cls, times: Ints) -> "Moves":
        later = np.arange(1, len(times), dtype=np.int32)
        return cls(times, later - 1, later, np.ones(len(later), np.int32))

    @cached_property
    def total(self) -> int:
        return int(self.counts.sum())

    def steps(self, numbers: Ints) -> Ints:
        """Given a number for each of `times`, how far each move takes it."""
        return numbers[self.later] - numbers[self.earlier]

    def count(self, chosen: Flags) -> int:
        return int(self.counts.sum(where=chosen))

    def share(self, chosen: Flags) -> float:
        return self.count(chosen) / self.total

    def at_ranks(self, steps: Ints, ranks: Sequence[int]) -> list[int]:
        """Counted from the shortest move."""
        distinct, codes = ranked(steps)
        return list(map(int, distinct[np.bincount(codes, self.counts).cumsum().searchsorted(ranks, "right")]))


def tally_overall(topic: Hashable, values: Ints) -> tuple[Ints, Ints]:
    """The distinct values of all the parts, ascending, and how often each occurs."""

    def merge(first: tuple[Ints, Ints], second: tuple[Ints, Ints]) -> tuple[Ints, Ints]:
        distinct, codes = np.unique(np.append(first[0], second[0]), return_inverse=True)
        return distinct, np.bincount(codes, np.append(first[1], second[1])).astype(np.int64)

    distinct, codes = ranked(values)
    own: tuple[Ints, Ints] = distinct, np.bincount(codes)
    return overall.merged(topic, own, merge)


@dataclass(frozen=True)
class SeriesTimes:
    """An entry for each series and time, sorted by both. Of several series, a part has only its own."""

    times: Ints  # distinct and ascending
    series: Ints
    codes: Ints  # into `times`
    is_single: bool = False

    @classmethod
    def pooled(cls, times: Ints) -> "SeriesTimes":
        return cls(times, np.zeros(len(times), np.int32), np.arange(len(times), dtype=np.int32), True)

    @classmethod
    def of(cls, columns: Sequence[tuple[Ints, Times]]) -> "SeriesTimes":
        """Each column gives the series and the time of its rows, and uses all of its distinct times."""
        times = union([column.distinct for _, column in columns])
        if not overall.some("several series", any(series.any() for series, _ in columns)):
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
        if self.is_single:
            return np.diff(numbers)
        return np.diff(numbers[self.codes])[self.follows]

    def moves(self) -> Moves:
        if self.is_single:
            return Moves.along(self.times)
        size = len(self.times)
        pairs = (self.codes[:-1].astype(np.int64) * size + self.codes[1:])[self.follows]
        distinct, counts = tally_overall(("moves", size), pairs)
        return Moves(self.times, distinct // size, distinct % size, counts)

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
