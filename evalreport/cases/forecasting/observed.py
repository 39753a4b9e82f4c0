"""The aligned outcomes as bare arrays: all that the calendar, the history and naive models know of the cases."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from evalreport.sample import Floats, Ints
from evalreport.support import overall
from evalreport.tables.parsing.times import UNKNOWN, Times
from evalreport.tables.table import Rows, at_rows


def in_use_overall(times: Times, rows: Rows) -> Times:
    """These rows, with the distinct times that they, or those of any other part, use."""
    own = times.among(rows)
    distinct, codes = overall.renumbered("times in use", own.distinct, own.codes)
    return replace(own, distinct=distinct, codes=codes)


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

    @cached_property
    def series(self) -> Ints:
        """Without groups, the cases are one series."""
        return np.zeros(len(self), np.int32) if self.group is None else self.group

    def placed_in_time(self) -> Rows:
        """The cases that lack neither their time nor their origin."""
        columns = [times for times in (self.history_time, self.origin) if times and times.distinct[0] == UNKNOWN]
        return np.flatnonzero(np.all([times.codes > 0 for times in columns], axis=0)) if columns else None

    def recoded(self, convert: Callable[[Ints], Ints]) -> "Observed":
        """With each distinct time converted, in a way that keeps their order."""
        time, origin, history_time = (
            replace(times, distinct=convert(times.distinct)) if times else None
            for times in (self.time, self.origin, self.history_time)
        )
        return replace(self, time=time, origin=origin, history_time=history_time)

    def among(self, cases: Rows) -> "Observed":
        """These cases, with only the distinct times that they use."""
        on_axis, origin = (
            in_use_overall(times, cases) if times else None for times in (self.history_time, self.origin)
        )
        group = None if self.group is None else at_rows(self.group, cases)
        return Observed(at_rows(self.actual, cases), group, on_axis if self.time else None, origin, on_axis)
