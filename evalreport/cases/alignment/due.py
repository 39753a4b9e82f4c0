"""The times that have outcomes. Forecasts for later ones are not yet due."""

from dataclasses import dataclass

import numpy as np

from evalreport.sample import Flags, Floats, Ints
from evalreport.support import overall
from evalreport.tables.parsing.times import UNKNOWN, Times


@dataclass(frozen=True)
class KnownSpan:
    """From the first time with an outcome to the last."""

    first: int
    last: int

    @classmethod
    def of(cls, times: Times, actual: Floats) -> "KnownSpan":
        codes = times.codes[~np.isnan(actual)]
        first, last = times.distinct[[codes.min(), codes.max()]] if len(codes) else (np.iinfo(np.int64).max, UNKNOWN)
        return cls(overall.least("first outcome", first), overall.largest("last outcome", last))

    def holds(self, times: Ints) -> Flags:
        return np.asarray((self.first <= times) & (times <= self.last))

    def ends_before(self, times: Ints) -> Flags:
        return np.asarray((times > self.last) & (self.last != UNKNOWN))
