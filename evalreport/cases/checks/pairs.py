"""One model's predictions beside their outcomes, and the sums over them that the checks of units need."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from evalreport.sample import Flags, Floats
from evalreport.support.parts import Parts
from evalreport.tables.arrays import in_batches


class Pair(NamedTuple):
    actual: Floats
    predicted: Floats


@dataclass(frozen=True)
class Extent:
    mean: float
    spread: float  # the sum of squared distances from the mean
    sd: float
    least: float
    largest: float

    @property
    def is_constant(self) -> bool:
        return self.least == self.largest


class Pairs:
    def __init__(self, parts: Parts[Pair]) -> None:
        self.size = parts.merged(lambda pair: len(pair.actual))
        self._parts = parts.filter(lambda pair: len(pair.actual) > 0)

    def floored(self, floor: float) -> "Pairs":
        return Pairs(self._parts.map(lambda pair: Pair(pair.actual, np.maximum(pair.predicted, floor))))

    @cached_property
    def actual(self) -> Extent:
        return self._extent(lambda pair: pair.actual)

    @cached_property
    def predicted(self) -> Extent:
        return self._extent(lambda pair: pair.predicted)

    def share(self, holds: Callable[[Floats, Floats], Flags]) -> float:
        """Among the cases that `holds` gives an answer for."""
        hits, cases = self._total(lambda pair: np.array([np.count_nonzero(flags := holds(*pair)), len(flags)]))
        return float(hits / cases)

    def unexplained(self, repaired: Callable[[Floats], Floats]) -> float:
        """1 - R² of the repaired predictions."""

        def squared_error(pair: Pair) -> float:
            with np.errstate(over="ignore"):
                return _sum_of_squares(pair.actual - repaired(pair.predicted))

        return float(self._total(squared_error)) / self.actual.spread

    def fitted_factor(self) -> float:
        """From the predictions to the outcomes, by least squares."""
        product, power = self._total(lambda pair: np.array([np.einsum("i,i", *pair), _sum_of_squares(pair.predicted)]))
        return float(product) / float(power) if power else 1.0

    def correlation(self) -> float:
        actual, predicted = self.actual, self.predicted
        product = self._total(lambda pair: ((pair.actual - actual.mean) * (pair.predicted - predicted.mean)).sum())
        return float(product) / self.size / actual.sd / predicted.sd

    def _extent(self, column: Callable[[Pair], Floats]) -> Extent:
        mean = float(self._total(lambda pair: column(pair).sum())) / self.size
        spread = float(self._total(lambda pair: _sum_of_squares(column(pair) - mean)))
        least = self._parts.merged(lambda pair: float(column(pair).min()), min)
        largest = self._parts.merged(lambda pair: float(column(pair).max()), max)
        return Extent(mean, spread, (spread / self.size) ** 0.5, least, largest)

    def _total(self, summarise: Callable[[Pair], Any]) -> Any:
        def of_part(pair: Pair) -> Any:
            return sum(in_batches(lambda rows: summarise(Pair(*(column[rows] for column in pair))), len(pair.actual)))

        return self._parts.merged(of_part)


def _sum_of_squares(values: Floats) -> float:
    return float(np.einsum("i,i", values, values))
