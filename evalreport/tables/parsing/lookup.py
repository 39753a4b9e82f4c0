"""Finds the value of a `where` among a column's distinct values."""

import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from evalreport.sample import Ints
from evalreport.tables.arrays import Column, from_numpy, from_strings, to_flags
from evalreport.tables.parsing.text import normalised, rewritten
from evalreport.tables.parsing.times import read_times


@dataclass(frozen=True)
class ValueFinder:
    names: Column  # distinct and normalised
    kind: pa.DataType  # of the column that they come from
    date_format: str | None

    def find(self, value: str) -> Ints:
        """The positions of the names that stand for the value."""
        (value,) = normalised(from_strings([value])).to_pylist()
        names, spellings = self.names, [value]
        if value.lower() in ("true", "false"):
            spellings = [value.lower(), value.title(), value.upper()]
        elif days := re.fullmatch(r"(-?\d+ days?)( 0?0:00:00)?", value):
            whole_days = days[1].removesuffix("s") + "s"
            spellings += [whole_days, f"{whole_days} 00:00:00"]
        elif pa.types.is_decimal(self.kind):
            names = rewritten(names, r"(\.\d*[1-9])0+$", r"\1")
            spellings.append(value.rstrip("0") if "." in value else value)
        found = to_flags(pc.is_in(names, from_strings(spellings)))
        if re.match(r"\d{4}-\d\d-\d\d", value) and not (wanted := read_times(from_strings([value]))).faults:
            found = found | to_flags(pc.is_in(self._as_times, wanted.spellings()))
        return np.flatnonzero(found)

    @cached_property
    def _as_times(self) -> Column:
        """Each name in the one spelling of its time, or null where it is no time, or could be two."""
        times = read_times(self.names, self.date_format)
        codes = times.codes.astype(np.int64)
        unread = np.zeros(len(codes), bool)
        for fault in times.faults:
            unread[fault.rows] = True
        return times.spellings().take(from_numpy(codes, unread))
