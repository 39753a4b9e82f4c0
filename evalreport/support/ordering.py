"""Puts rows with equal codes together."""

import numpy as np

from evalreport.sample import Ints

_FEW_CODES = 1 << 16


def order_by(codes: Ints) -> Ints:
    """A stable argsort of codes from 0 to 2³¹, several times quicker than NumPy's."""
    largest = int(codes.max(initial=0))
    if largest < _FEW_CODES:  # NumPy sorts narrow integers in linear time
        return np.argsort(codes.astype(np.min_scalar_type(largest)), kind="stable")
    with_positions = codes.astype(np.int64)
    with_positions <<= 32
    with_positions |= np.arange(len(codes))
    with_positions.sort()
    with_positions &= 0xFFFFFFFF
    return with_positions


def starts_by(codes: Ints, count: int) -> Ints:
    """Where each of so many codes starts in that order, and then where the last ends."""
    return np.append(0, np.bincount(codes, minlength=count).cumsum())
