"""Cells to points in time: whole numbers, or dates in the spellings that people use."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Literal, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from evalreport.sample import Flags, Ints
from evalreport.tables.arrays import (
    TEXT,
    Column,
    encode,
    from_numpy,
    from_strings,
    holds,
    matches,
    text_scalar,
    to_numpy,
    whole,
)
from evalreport.tables.parsing.dates import (
    PLAIN_NUMBERS,
    declared_moment,
    may_lack_the_year,
    microseconds,
    spelled_clock,
    spelled_day,
)
from evalreport.tables.parsing.numbers import Fault
from evalreport.tables.parsing.text import as_text, normalised, rewritten, trimmed

Kind: TypeAlias = Literal["whole numbers", "dates", "dates with a time zone"]

SECOND = 1_000_000
MINUTE = 60 * SECOND
HOUR = 60 * MINUTE
DAY = 24 * HOUR
UNKNOWN = np.iinfo(np.int64).min

_NUMBER = re.compile(r"-?\d*[.,]?\d*")
_FISCAL_PERIOD = re.compile(
    r"fy ?\d\d(\d\d)?[-/_. ]?(p|m|q|h|w|wk)[-_ ]?\d\d?|(19|20)\d\d[-/_. ]?[ph]\d\d?", re.IGNORECASE
)
_YEAR_AND_PERIOD = re.compile(r"(fy ?\d\d|(fy ?)?(19|20)\d\d)[-/_.,]([0-4]?\d|5[0-3])", re.IGNORECASE)
_PERIOD_NAME = re.compile(r"(month|mon|period|week|quarter|date|time)(?![a-z])", re.IGNORECASE)
_UNREADABLE = (
    "is not a date or a whole number like the rest of the column",
    'Correct it, or say how dates are written, as in `format: {date_format: "%d/%m/%Y"}` or `"FY%y-P%m"`.',
)
_AMBIGUOUS = (
    "could be day-first or month-first, like every date in the column",
    'Say which, with `format: {date_format: "%d/%m/%Y"}` or `"%m/%d/%Y"` (`%y` for a year of two digits).',
)
_YEAR_LAST = (
    "seems to end in its year, like every number in the column",
    'Say how dates are written, as in `format: {date_format: "%m%Y"}`, or `date_format: number` for a plain count.',
)
_NO_YEAR = (
    "could be a day without its year, or a month with one",
    'Add the year, or declare months with `format: {date_format: "%b-%y"}`.',
)
_DAY_AND_CLOCK = r"^(?P<day>.*?)(?:(?:t|,? )(?P<clock>\d\d?:\d\d.*))?$"
_HOUR_ALONE = r"^(\d{4}-\d\d-\d\d[t ]\d\d)($|z|[-+])"
_LONGEST_CELL = 100
_HEAD = 20_000
_NO_ZONE = ("has no time zone, while other rows have one", "Give every row a time zone, or none.")


@dataclass(frozen=True)
class Times:
    """A column as indices into its distinct times, which ascend. Dates are microseconds since 1970, in UTC."""

    codes: Ints
    distinct: Ints  # UNKNOWN stands for cells that are blank or at fault
    kind: Kind
    faults: list[Fault]
    is_count: bool = False  # declared to be plain numbers, however much they look like coded periods

    @property
    def values(self) -> Ints:
        return self.distinct[self.codes]

    def among(self, rows: Ints | None) -> "Times":
        """These rows, with only the distinct times that they use."""
        codes = self.codes if rows is None else self.codes[rows]
        used = np.zeros(len(self.distinct), bool)
        used[codes] = True
        if used.all():
            return replace(self, codes=codes)
        return replace(self, codes=(np.cumsum(used, dtype=np.int32) - 1)[codes], distinct=self.distinct[used])

    def spellings(self) -> Column:
        """The text that stands for each distinct time in an id."""
        text = spell(self.distinct, self.kind)
        if holds(text, "."):
            return whole(normalised(text))
        # What `normalised` would give, without its patterns: a column of times may hold millions of distinct ones.
        midnight = from_numpy((self.distinct % DAY == 0) & (self.kind == "dates"))
        return as_text(pc.if_else(midnight, pc.utf8_slice_codeunits(text, 0, 10), text))


def spell(values: Ints, kind: Kind) -> Column:
    """ISO text, with no more of the time of day than some value needs."""
    known = values != UNKNOWN
    if kind == "whole numbers":
        text = from_numpy(values, ~known).cast(TEXT)
    elif kind == "dates" and not (values[known] % DAY).any():
        text = from_numpy((values // DAY).astype(np.int32), ~known).view(pa.date32()).cast(TEXT)
    elif not (values[known] % SECOND).any():
        text = from_numpy(values // SECOND, ~known).view(pa.timestamp("s")).cast(TEXT)
    else:
        text = from_numpy(values, ~known).view(pa.timestamp("us")).cast(TEXT)
    if kind == "dates with a time zone":
        return pc.binary_join_element_wise(text, text_scalar("Z"), text_scalar(""))
    return text


def read_times(column: Column, date_format: str | None = None) -> Times:
    codes, cells = (np.arange(len(column)), whole(column)) if _is_run_of_instants(column) else encode(column)
    text = trimmed(cells)
    present = to_numpy(pc.binary_length(text), np.int64) > 0
    values = np.full(len(text), UNKNOWN)
    written = None if pa.types.is_temporal(column.type) else date_format
    values[present], kind, faults = _parse(text.filter(from_numpy(present)), written)
    cell_of = np.flatnonzero(present)
    faults = [Fault(np.flatnonzero(np.isin(codes, cell_of[f.rows])), f.cause, f.remedy) for f in faults if len(f.rows)]
    distinct, ranks = np.unique(values, return_inverse=True)
    return Times(ranks.astype(np.int32)[codes], distinct, kind, faults, date_format == PLAIN_NUMBERS)


def _is_run_of_instants(column: Column) -> bool:
    """Whether it starts with many ISO times that never repeat. Not seeking repeats reads those a quarter faster."""
    head = column[:_HEAD]
    with suppress(pa.ArrowException):
        return len(pc.unique(head.cast(pa.timestamp("us")))) == _HEAD
    return False


def looks_like_dates(name: str, cells: Sequence[str]) -> bool:
    """Whether nearly all the filled cells of a column's first rows are dates."""
    blanks = ("", "na", "n/a", "nat", "null")
    named_so = re.search(r"date|day|time|^ds$|dt", name.lower())
    filled = [cell.strip() for cell in cells if cell.strip().lower() not in blanks]
    if len(set(filled)) > 1 and sum(_is_coded_period(name, cell) for cell in filled) > 0.9 * len(filled):
        return True
    worded = [cell for cell in filled if not _NUMBER.fullmatch(cell) or (named_so and len(cell) == 8)]
    if len(worded) <= 0.9 * len(filled):
        return False
    first_tenth = worded[: len(filled) // 10 + 1]  # which settles it for nearly every column of other text
    return _count_dates(first_tenth) > 0 and _count_dates(worded) > 0.9 * len(filled)


def _count_dates(cells: Sequence[str]) -> int:
    spelled = _Spelled.of(from_strings(cells))
    return int(np.count_nonzero((spelled.values("dmy") != UNKNOWN) | (spelled.values("mdy") != UNKNOWN)))


def _is_coded_period(column: str, cell: str) -> bool:
    """FY20-P01 is a period anywhere, and 2020.01 in a column that is named for one."""
    return bool(_FISCAL_PERIOD.fullmatch(cell) or (_YEAR_AND_PERIOD.fullmatch(cell) and _PERIOD_NAME.search(column)))


def _parse(text: Column, date_format: str | None) -> tuple[Ints, Kind, list[Fault]]:
    if not (date_format and len(text) and re.match(r"%Y.?%d", date_format)):
        for zone in (None, "UTC"):  # Arrow reads a column that is all ISO to the same values, and far sooner
            with suppress(pa.ArrowInvalid):
                text[:1].cast(pa.timestamp("us", zone))  # a failing cast still visits every row
                values = to_numpy(text.cast(pa.timestamp("us", zone)), np.int64)
                return values, "dates with a time zone" if zone else "dates", []
    is_number = matches(text, r"^-?\d{1,18}([.,]0{1,2}|\.0{4,})?$")
    if is_number.sum() * 2 > len(text):
        digits = rewritten(text.filter(from_numpy(is_number)), r"[.,]0+$", "")
        if not _are_dates(digits, date_format):
            values = np.full(len(text), UNKNOWN)
            values[is_number] = to_numpy(digits.cast(pa.int64()), np.int64)
            faults = [Fault(np.flatnonzero(~is_number), *_UNREADABLE)]
            if date_format != PLAIN_NUMBERS and _end_in_years(values[is_number]):
                faults.append(Fault(np.flatnonzero(is_number), *_YEAR_LAST))
            return values, "whole numbers", faults
        text = whole(normalised(text))
    return _parse_dates(text, date_format)


def _are_dates(digits: Column, date_format: str | None) -> bool:
    if date_format == PLAIN_NUMBERS:
        return False
    if date_format and any(declared_moment(cell, date_format) for cell in digits[:100].to_pylist()):
        return True
    return bool(matches(digits, r"^(19|20|21)\d\d(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])$").all())


def _end_in_years(values: Ints) -> bool:
    """Whether they are like 012023 or 15012023, which as numbers stand in the wrong order."""
    if values.min() < 11_990 or values.max() > 31_122_050:
        return False
    periods, years = np.divmod(values, 10_000)
    return bool(years.min() >= 1990 and years.max() <= 2050 and years.max() != 2000 and len(np.unique(periods)) > 2)


@dataclass(frozen=True)
class _Spelled:
    """Cells split into a day and a time of day, so that each distinct one is read once."""

    day_codes: Ints
    days: list[str]
    time_of_day: Ints
    zoned: Flags

    @classmethod
    def of(cls, text: Column) -> "_Spelled":
        text = pc.utf8_lower(pc.utf8_slice_codeunits(text, 0, _LONGEST_CELL))
        text = rewritten(rewritten(text, r"[\s\p{Z}]{2,}|[^\S ]|[^\P{Z} ]", " "), _HOUR_ALONE, r"\1:00\2")
        parts = pc.extract_regex(text, _DAY_AND_CLOCK)
        day_codes, days = encode(pc.struct_field(parts, "day"))
        clock_codes, clocks = encode(pc.struct_field(parts, "clock"))
        time_of_day, zoned = _arrays([spelled_clock(clock) for clock in clocks.to_pylist()])
        return cls(day_codes, days.to_pylist(), time_of_day[clock_codes], zoned[clock_codes])

    def values(self, order: str) -> Ints:
        days = _arrays([spelled_day(day, order) for day in self.days])[0][self.day_codes]
        return np.where((days == UNKNOWN) | (self.time_of_day == UNKNOWN), UNKNOWN, days + self.time_of_day)


def _arrays(moments: list[datetime | None]) -> tuple[Ints, Flags]:
    """Their values, and which have a zone."""
    values = np.array([microseconds(moment) if moment else UNKNOWN for moment in moments], np.int64)
    return values, np.array([bool(moment and moment.tzinfo) for moment in moments], bool)


def _parse_dates(text: Column, date_format: str | None) -> tuple[Ints, Kind, list[Fault]]:
    """What `date_format` does not fit is read by its spelling."""
    if matches(text, r"^\d{4}\.0[1-9]$").any():  # as a number, October's 2020.10 has lost its zero
        text = rewritten(text, r"^(\d{4}\.[1-5])$", r"\10")
    orders = ["dmy", "mdy", "ymd"]
    declared: Ints = np.full(len(text), UNKNOWN)
    zoned: Flags = np.zeros(len(text), bool)
    if date_format:
        order = "".join(re.findall(r"%-?([dmy])", date_format.lower()))
        orders = [order] if order in orders else orders
        declared, zoned = _arrays([declared_moment(cell, date_format) for cell in text.to_pylist()])
    spelled, is_declared = _Spelled.of(text), declared != UNKNOWN
    readings = [np.where(is_declared, declared, spelled.values(order)) for order in orders]
    values = min(readings, key=lambda reading: np.count_nonzero(reading == UNKNOWN))
    unread = values == UNKNOWN
    faults = [Fault(np.flatnonzero(unread), *_UNREADABLE)]
    if not is_declared.any() and may_lack_the_year(spelled.days):
        faults.append(Fault(np.flatnonzero(~unread), *_NO_YEAR))
    for rival in readings:
        if (rival != values).any() and np.count_nonzero(rival == UNKNOWN) == unread.sum():
            faults.append(Fault(np.flatnonzero((rival != values) & (rival != UNKNOWN) & ~unread), *_AMBIGUOUS))
            break
    zoned = np.where(is_declared, zoned, spelled.zoned) & ~unread
    if zoned.any():
        faults.append(Fault(np.flatnonzero(~zoned & ~unread), *_NO_ZONE))
    return values, "dates with a time zone" if zoned.any() else "dates", faults
