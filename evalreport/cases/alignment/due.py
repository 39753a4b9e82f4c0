"""Forecasts for times after the last outcome, which are not yet due."""

import numpy as np

from evalreport.sample import Flags, Floats, Ints
from evalreport.tables.parsing.times import UNKNOWN, Times


def is_after_last(times: Ints, known: Times, actual: Floats) -> Flags:
    """Whether each time lies after the last of `known` that has an outcome."""
    codes = known.codes[~np.isnan(actual)]
    if not len(codes) or (last := known.distinct[codes.max()]) == UNKNOWN:
        return np.zeros(len(times), bool)
    return np.asarray(times > last)
