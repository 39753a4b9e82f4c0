"""The aligned outcomes as bare arrays: all that the calendar, the history and naive models know of the cases."""

from dataclasses import dataclass

import numpy as np

from evalreport.sample import Floats, Ints
from evalreport.tables.parsing.times import Times


@dataclass(frozen=True)
class Observed:
    """Every array has one entry for each case, scored or not. A case without an outcome may lack its time."""

    actual: Floats  # NaN where blank
    group: Ints | None = None
    time: Times | None = None
    origin: Times | None = None
    history_time: Times | None = None  # `time`, or else the cases' column of the same name as the history's

    def __len__(self) -> int:
        return len(self.actual)

    @property
    def series(self) -> Ints:
        """Without groups, the cases are one series."""
        return np.zeros(len(self), np.int32) if self.group is None else self.group
