"""A model that gives samples. Each case's draws are sorted once, which gives its quantiles and its CRPS."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import TypeAlias

import numpy as np

from evalreport.cases.alignment.values import ModelValues
from evalreport.cases.distributions.layouts import LongRows, from_columns, is_unused
from evalreport.cases.distributions.quantile_levels import Levels
from evalreport.cases.distributions.record import Distribution
from evalreport.errors import DataError
from evalreport.sample import Flags, Floats, Ints
from evalreport.support.chunks import chunks_of
from evalreport.support.ordering import order_by

_BLOCK = 1 << 16  # values, which stay in the processor's cache

# Some cases with equally many draws, and a new array of those draws with a row for each case.
Block: TypeAlias = tuple[Ints, Floats]


@dataclass(frozen=True)
class _Draws:
    counts: Ints  # by case
    of_cases: Callable[[Ints, int], Floats]  # from cases and how many draws each has, to a `Block`'s array
    floored: Flags

    def sorted_blocks(self) -> Iterator[Block]:
        for size in np.unique(self.counts[self.counts > 0]).tolist():
            alike = np.flatnonzero(self.counts == size)
            for chunk in chunks_of(len(alike), max(1, _BLOCK // size)):
                draws = self.of_cases(alike[chunk], size)
                draws.sort()
                yield alike[chunk], draws


def read_draws(reader: ModelValues, levels: Levels | None) -> Distribution:
    """Where the levels are known by now, the result does not hold on to the draws."""
    label_column, point = reader.own.source.sample_column, None
    if label_column:
        draws = _from_rows(reader, label_column)
    else:
        draws, point = _from_columns(reader)
    actual = reader.own.outcomes.actual
    found = _summary(draws, actual, levels or ())
    if levels is None:
        found = replace(found, quantiles_at=lambda shared: _summary(draws, actual, shared).quantiles_at(shared))
    if point is not None:
        found = replace(found, centre=point, floored=found.floored | reader.raise_to_floor(point))
    return found


def _from_columns(reader: ModelValues) -> tuple[_Draws, Floats | None]:
    names = reader.own.value_columns
    if reader.own.source.where:  # models that share a table may differ in their number of draws
        while len(names) > 1 and is_unused(reader, names[-1]):
            names = names[:-1]
    values, point = from_columns(reader, names, "draw")
    counts = np.where(np.isnan(values[0]), 0, len(values))
    floored = reader.raise_to_floor(values)
    return _Draws(counts, lambda cases, size: np.ascontiguousarray(values[:, cases].T), floored), point


def _from_rows(reader: ModelValues, column: str) -> _Draws:
    long = LongRows.read(reader, column, "draw")
    cells = long.cases.astype(np.int64) * (int(long.labels.max(initial=0)) + 1) + long.labels
    in_order = np.sort(cells)
    if len(repeated := in_order[1:][in_order[1:] == in_order[:-1]]):
        raise DataError(long.repeats(cells, repeated, column, "draw"))
    order = order_by(long.cases)
    values, size = long.values[order], len(reader.own.outcomes)
    counts = np.bincount(long.cases, minlength=size)
    starts = counts.cumsum() - counts
    floored = np.zeros(size, bool)
    floored[long.cases[order[reader.raise_to_floor(values)]]] = True
    return _Draws(counts, lambda cases, each: values[starts[cases, None] + np.arange(each)], floored)


def _summary(draws: _Draws, actual: Floats, levels: Levels) -> Distribution:
    quantiles = np.full((len(levels), len(actual)), np.nan)
    median, crps, bias = np.full((3, len(actual)), np.nan)
    for cases, block in draws.sorted_blocks():
        size = block.shape[1]
        median[cases], *_ = _interpolated(block, (0.5,))
        quantiles[:, cases] = _interpolated(block, levels)
        # The gap above the k-th draw lies between k × (size − k) pairs, so no sum cancels.
        below = np.arange(1, size)
        gaps = np.diff(block)
        gaps *= below * (size - below) / size**2
        half_spread = gaps.sum(axis=1)
        block -= actual[cases, None]
        crps[cases] = np.maximum(np.abs(block, out=block).mean(axis=1) - half_spread, 0)
        bias[cases] = half_spread / (size - 1) if size > 1 else np.nan
    return Distribution(lambda shared: quantiles, median, draws.floored, crps=crps, draws=draws.counts, crps_bias=bias)


def _interpolated(block: Floats, levels: Levels) -> Floats:
    """By level and case: linear between the sorted draws, as NumPy and R have it by default."""
    places = np.round(np.array(levels) * (block.shape[1] - 1), 9)
    below, above = (block[:, whole(places).astype(np.intp)] for whole in (np.floor, np.ceil))
    return np.asarray(below + (above - below) * (places % 1)).T
