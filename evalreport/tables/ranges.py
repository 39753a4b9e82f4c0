"""Which cells of a column of numbers or times lie in a range of `where`."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from evalreport.plan.values import Between
from evalreport.sample import Flags, Floats
from evalreport.tables.arrays import Column, from_strings
from evalreport.tables.parsing.text import rewritten, trimmed
from evalreport.tables.parsing.times import DAY, UNKNOWN, Times, read_times
from evalreport.tables.wording import quoted

_NUMBER = r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?"
_ZONE = r"(?i)(:\d\d(?:\.\d+)?(?: ?[ap]m)?) ?(?:z|utc|gmt|[-+]\d\d(?::?\d\d)?)$"
_MONTHS_IN = {r"\d{4}": 12, r".*\bq[1-4]\b.*|\d{4}q[1-4]": 3, r"\d{4}[-/m]\d\d?|\d\d?[-/.]\d{4}|[a-z]+[ -]\d+": 1}


class UnreadableEndError(ValueError):
    """An end of a range that cannot be compared with its column."""


def is_of_numbers(ends: Between) -> bool:
    return all(re.fullmatch(_NUMBER, end) for end in ends if end)


def numbers_within(values: Floats, ends: Between) -> Flags:
    return (values >= float(ends.low or "-inf")) & (values <= float(ends.high or "inf"))


def times_within(column: Column, times: Times, ends: Between, date_format: str | None) -> Flags:
    """An end without a time zone is compared with the clock as the file shows it, so that a day is the local one."""
    inside = times.values != UNKNOWN
    for end, is_upper in ((ends.low, False), (ends.high, True)):
        if not end:
            continue
        moment = read_times(from_strings([f"{end}-01-01" if re.fullmatch(r"\d{4}", end) else end]), date_format)
        if moment.faults or moment.kind == "whole numbers":
            raise UnreadableEndError(f"{quoted(end)} is not plainly a date")
        if moment.kind != times.kind == "dates":
            raise UnreadableEndError(f"{quoted(end)} has a time zone, but the column has none")
        values = (times if moment.kind == times.kind else _on_local_clock(column, date_format)).values
        start = int(moment.distinct[0])
        inside &= values < _just_after(end, start) if is_upper else values >= start
    return inside


def _on_local_clock(column: Column, date_format: str | None) -> Times:
    if pa.types.is_timestamp(column.type):
        return read_times(pc.local_timestamp(column))
    without_zone = date_format and date_format.replace("%z", "").strip()
    return read_times(rewritten(trimmed(column), _ZONE, r"\1"), without_zone)


def _just_after(end: str, start: int) -> int:
    """An upper end includes all of the day, week, month, quarter or year that it names."""
    if ":" in end or start % DAY:
        return start + 1
    if re.fullmatch(r"\d{4}-?w\d\d?", end.lower()):
        return start + 7 * DAY
    for pattern, months in _MONTHS_IN.items():
        if re.fullmatch(pattern, end.lower()):
            following = np.datetime64(start, "us").astype("datetime64[M]") + months
            return int(following.astype("datetime64[us]").astype(np.int64))
    return start + DAY
