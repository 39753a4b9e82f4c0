"""Columns as codes: small whole numbers that are equal where the values are."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from evalreport.sample import Ints
from evalreport.tables.arrays import encode, from_numpy


def codes_of(values: NDArray[Any]) -> Ints:
    return encode(from_numpy(values))[0]


def combined(first: Ints, second: Ints) -> Ints:
    """A code for each pair of codes that occurs."""
    return codes_of(first.astype(np.int64) * (int(second.max()) + 1) + second)


def determines(codes: Ints, values: NDArray[Any]) -> bool:
    """Whether rows that share a code always share their value."""
    value_of = np.zeros(int(codes.max()) + 1, values.dtype)
    value_of[codes] = values
    return bool((value_of[codes] == values).all())
