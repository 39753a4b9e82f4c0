"""Weighted sums of per-case losses: in total, for each case, or for each label. They add across parts of the data."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from evalreport.metrics.batch import Batch, Settings
from evalreport.sample import Floats, Ints, Labels, Sample

# Given some rows (models) and some cases, a new array of their losses.
Loss: TypeAlias = Callable[[slice, slice], Floats]

EVERY = slice(None)
# Arrays of this many values stay in the processor's cache, which makes a pass several times faster.
_VALUES_PER_RUN = 1 << 16
# Until it has freed a large block, glibc hands each run's arrays back to the system, and the next run waits for
# fresh pages. This one is never touched, so it costs nothing.
np.empty(3 << 20)


def runs(cases: int, rows: int = 1, least: int = 256) -> Iterator[slice]:
    step = max(_VALUES_PER_RUN // rows, least)
    return (slice(start, min(start + step, cases)) for start in range(0, cases, step))


def row_sums(values: Floats) -> Floats:
    return np.einsum("ij->i", values)  # twice as fast as sum, and as exact over a single run


@dataclass(frozen=True)
class Sums:
    """One column for each unit."""

    loss: Floats  # a row for each model
    references: Floats  # a row for each of the metric's references
    weight: Floats  # a single 1 stands for unweighted cases

    def map(self, change: Callable[[Floats], Floats]) -> "Sums":
        return Sums(change(self.loss), change(self.references), change(self.weight))

    def part(self, units: slice) -> "Sums":
        return self.map(lambda values: values[..., units])

    def pooled(self, starts: Ints) -> "Sums":
        return self.map(lambda values: np.add.reduceat(values, starts, axis=-1))

    def __sub__(self, other: "Sums") -> "Sums":
        return Sums(self.loss - other.loss, self.references - other.references, self.weight - other.weight)


@dataclass(frozen=True)
class Columns:
    """Per-case losses that are computed run by run, and never held whole."""

    loss: Loss
    rows: int
    cases: int
    weight: Floats | None
    references: Callable[[slice], tuple[Floats, ...]] | None = None

    @classmethod
    def of(cls, loss: Callable[[Batch], Floats], sample: Sample, settings: Settings) -> "Columns":
        def compute(models: slice, cases: slice) -> Floats:
            return loss(Batch(sample, settings, models, cases))

        return cls(compute, len(sample.predictions), len(sample), sample.weight)

    def each_case(self, cases: slice) -> Sums:
        loss = self.loss(EVERY, cases)
        references = np.array(self.references(cases)) if self.references else loss[:0]
        if self.weight is None:
            return Sums(loss, references, np.ones(1))
        weight = self.weight[cases]
        return Sums(loss * weight, references * weight, weight)

    def total(self) -> Sums:
        parts = (self.each_case(cases) for cases in runs(self.cases, self.rows))
        totals = np.sum([np.append(row_sums(part.loss), row_sums(part.references)) for part in parts], axis=0)
        weight = self.cases if self.weight is None else self.weight.sum()
        return Sums(totals[: self.rows, None], totals[self.rows :, None], np.array([weight], dtype=np.float64))

    def means(self) -> Floats:
        total = self.total()
        return total.loss[:, 0] / total.weight

    def by(self, labels: Labels) -> Sums:
        count = len(labels.names)
        sums = np.zeros((self.rows + len(self.each_case(slice(1)).references), count))
        for cases in runs(self.cases, self.rows):
            part, codes = self.each_case(cases), labels.codes[cases].astype(np.intp)
            for target, values in zip(sums, (*part.loss, *part.references), strict=True):
                np.add.at(target, codes, values)
        weight = np.bincount(labels.codes, self.weight, count).astype(np.float64)
        return Sums(sums[: self.rows], sums[self.rows :], weight)

    def row(self, row: int) -> Floats:
        """One model's unweighted losses."""
        values = np.empty(self.cases)
        for cases in runs(self.cases):
            values[cases] = self.loss(slice(row, row + 1), cases)[0]
        return values
