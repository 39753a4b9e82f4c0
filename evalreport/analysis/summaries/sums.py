"""Weighted sums of per-case losses: in total, for each case, or for each label."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from evalreport.sample import Flags, Floats, Ints


def row_sums(values: Floats) -> Floats:
    return np.einsum("ij->i", values)  # twice as fast as sum, and as exact over a single chunk


def row_counts(flags: Flags) -> Ints:
    return np.array([np.count_nonzero(row) for row in flags])  # with an axis, NumPy takes ten times as long


@dataclass(frozen=True)
class Sums:
    """One column for each unit."""

    loss: Floats  # a row for each model
    references: Floats  # a row for each of the metric's references
    weight: Floats  # a single 1 stands for unweighted cases

    def map(self, change: Callable[[Floats], Floats]) -> "Sums":
        return Sums(change(self.loss), change(self.references), change(self.weight))

    def of_units(self, units: slice) -> "Sums":
        return self.map(lambda values: values[..., units])

    def pooled(self, starts: Ints) -> "Sums":
        return self.map(lambda values: np.add.reduceat(values, starts, axis=-1))

    def __add__(self, other: "Sums") -> "Sums":
        return Sums(self.loss + other.loss, self.references + other.references, self.weight + other.weight)

    def __sub__(self, other: "Sums") -> "Sums":
        return Sums(self.loss - other.loss, self.references - other.references, self.weight - other.weight)


@dataclass(frozen=True)
class SumsByLabel:
    """Only the labels that occur have a column."""

    labels: Ints  # ascending
    sums: Sums

    def __add__(self, other: "SumsByLabel") -> "SumsByLabel":
        labels = np.union1d(self.labels, other.labels)
        return SumsByLabel(labels, self._widened(labels) + other._widened(labels))

    def _widened(self, labels: Ints) -> Sums:
        columns = np.searchsorted(labels, self.labels)

        def widen(values: Floats) -> Floats:
            wide = np.zeros((*values.shape[:-1], len(labels)))
            wide[..., columns] = values
            return wide

        return self.sums.map(widen)
