"""The few cases with the largest values."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from evalreport.sample import Floats, Ints, Sample
from evalreport.support.parts import Parts


class Extreme(NamedTuple):
    value: float
    place: int  # in the whole sample
    case: Sample


def extremes(parts: Parts[Sample], values_of: Callable[[Sample], Floats], count: int) -> list[Extreme]:
    """Largest first, and among equal values the earliest."""

    def summarise(part: Sample) -> list[Extreme]:
        values = values_of(part)
        cases = largest(values, count).tolist()
        return [Extreme(values[case], part.place_of(case), part.take(np.array([case]))) for case in cases]

    def merge(first: list[Extreme], second: list[Extreme]) -> list[Extreme]:
        return sorted(first + second, key=lambda extreme: (-extreme.value, extreme.place))[:count]

    return parts.merged(summarise, merge)


def largest(values: Floats, count: int) -> Ints:
    """The positions of the largest values, largest first, and among equal ones the earliest."""
    count = min(count, len(values))
    # The count-th largest of a thinned copy is a cheap threshold that the winners all reach.
    thinned = values[:: max(1, len(values) // (1000 * count))]
    candidates = np.flatnonzero(values >= np.partition(thinned, -count)[-count])
    return candidates[np.argsort(-values[candidates], kind="stable")[:count]]
