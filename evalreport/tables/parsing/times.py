"""Cells to points in time: whole numbers, or dates in the spellings that people use."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from typing import Literal, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from evalreport.sample import Ints
from evalreport.tables.arrays import TEXT, Column, encode, from_numpy, holds, matches, text_scalar, to_numpy, whole
from evalreport.tables.parsing.numbers import Fault
from evalreport.tables.parsing.text import as_text, normalised, rewritten, trimmed

Kind: TypeAlias = Literal["whole numbers", "dates", "dates with a time zone"]

SECOND = 1_000_000
HOUR = 3600 * SECOND
DAY = 24 * HOUR
UNKNOWN = np.iinfo(np.int64).min

_MONTHS = "january february march april may june july august september october november december"
_MONTH_NUMBERS = {name[:size]: n for n, name in enumerate(_MONTHS.split(), 1) for size in (3, 4, len(name))}
_WEEKDAY = re.compile(r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? +")
_CLOCK = re.compile(
    r"(?:t|,? +)(\d\d?):(\d\d)(?::(\d\d)(?:[.,](\d+))?)? ?([ap]m)? ?(z|utc|gmt)?(?:([-+])(\d\d):?(\d\d)?)?$"
)
_NUMBER = re.compile(r"-?\d*[.,]?\d*")
_UNREADABLE = (
    "is not a date or a whole number like the rest of the column",
    'Correct it, or say how dates are written, as in `format: {date_format: "%d/%m/%Y"}`.',
)
_AMBIGUOUS = (
    "could be day-first or month-first, like every date in the column",
    'Say which, with `format: {date_format: "%d/%m/%Y"}` or `"%m/%d/%Y"` (`%y` for a year of two digits).',
)
_HEAD = 20_000
_NO_ZONE = ("has no time zone, while other rows have one", "Give every row a time zone, or none.")


@dataclass(frozen=True)
class Times:
    """A column as indices into its distinct times, which ascend. Dates are microseconds since 1970, in UTC."""

    codes: Ints
    distinct: Ints  # UNKNOWN stands for cells that are blank or at fault
    kind: Kind
    faults: list[Fault]

    @property
    def values(self) -> Ints:
        return self.distinct[self.codes]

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
    return Times(ranks.astype(np.int32)[codes], distinct, kind, faults)


def _is_run_of_instants(column: Column) -> bool:
    """Whether it starts with many ISO times that never repeat. Parsing those is quicker than finding their repeats."""
    head = column[:_HEAD]
    with suppress(pa.ArrowException):
        return len(pc.unique(head.cast(pa.timestamp("us")))) == _HEAD
    return False


def looks_like_dates(name: str, cells: Sequence[str]) -> bool:
    """Whether nearly all the filled cells of a column's first rows are dates."""
    blanks = ("", "na", "n/a", "nat", "null")
    allowed, seen = len(cells) // 10, 0
    named_so = re.search(r"date|day|time|^ds$|dt", name.lower())
    for cell in (cell.strip() for cell in cells):
        if cell.lower() in blanks:
            continue
        is_number = _NUMBER.fullmatch(cell) and not (named_so and len(cell) == 8)
        if not is_number and any(_moment(cell, order) for order in ("dmy", "mdy")):
            seen += 1
        elif (allowed := allowed - 1) < 0:
            return False
    return seen > 9 * (len(cells) // 10 - allowed)


def _parse(text: Column, date_format: str | None) -> tuple[Ints, Kind, list[Fault]]:
    is_number = matches(text, r"^-?\d{1,18}([.,]0{1,2}|\.0{4,})?$")
    if is_number.sum() * 2 > len(text):
        digits = rewritten(text.filter(from_numpy(is_number)), r"[.,]0+$", "")
        compact = matches(digits, r"^(19|20|21)\d\d(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])$").all()
        if not compact and not (date_format and _formatted(digits[0].as_py(), date_format)):
            values = np.full(len(text), UNKNOWN)
            values[is_number] = to_numpy(digits.cast(pa.int64()), np.int64)
            return values, "whole numbers", [Fault(np.flatnonzero(~is_number), *_UNREADABLE)]
        text = whole(normalised(text))
    elif not (date_format and len(text) and re.match(r"%Y.?%d", date_format)):
        for zone in (None, "UTC"):
            with suppress(pa.ArrowInvalid):
                text[:1].cast(pa.timestamp("us", zone))  # a failing cast still visits every row
                values = to_numpy(text.cast(pa.timestamp("us", zone)), np.int64)
                return values, "dates with a time zone" if zone else "dates", []
    return _parse_each(text.to_pylist(), date_format)


def _parse_each(cells: list[str], date_format: str | None) -> tuple[Ints, Kind, list[Fault]]:
    orders = ["dmy", "mdy", "ymd"]
    if date_format:
        declared = "".join(re.findall(r"%-?([dmy])", date_format.lower()))
        orders = [declared] if declared in orders else orders
    formatted = [_formatted(cell, date_format) if date_format else None for cell in cells]
    readings = [
        [known or _moment(cell, order) for known, cell in zip(formatted, cells, strict=True)] for order in orders
    ]
    moments = min(readings, key=lambda reading: reading.count(None))
    unread = np.array([moment is None for moment in moments])
    faults = [Fault(np.flatnonzero(unread), *_UNREADABLE)]
    for rival in readings:
        if rival != moments and rival.count(None) == unread.sum():
            doubt = [bool(first and second and first != second) for first, second in zip(moments, rival, strict=True)]
            faults.append(Fault(np.flatnonzero(doubt), *_AMBIGUOUS))
            break
    zoned = np.array([bool(moment and moment.tzinfo) for moment in moments])
    if zoned.any():
        faults.append(Fault(np.flatnonzero(~zoned & ~unread), *_NO_ZONE))
    epoch, tick = datetime(1970, 1, 1, tzinfo=UTC), timedelta(microseconds=1)
    values = [(at.replace(tzinfo=at.tzinfo or UTC) - epoch) // tick if at else UNKNOWN for at in moments]
    return np.array(values, np.int64), "dates with a time zone" if zoned.any() else "dates", faults


def _formatted(cell: str, date_format: str) -> datetime | None:
    try:
        return datetime.strptime(cell, date_format)
    except (ValueError, re.error):
        return None


def _moment(cell: str, order: str) -> datetime | None:
    """`order` settles only dates that are all digits and do not start with a full year."""
    cell = _WEEKDAY.sub("", " ".join(cell[:100].lower().split()))
    clock = _CLOCK.search(cell)
    try:
        day = _day(cell[: clock.start()] if clock else cell, order)
        if not clock:
            return datetime(day.year, day.month, day.day)
        hour, minute, second, fraction, half, utc, sign, zone_hours, zone_minutes = clock.groups("")
        hours = int(hour) % 12 + 12 * (half == "pm") if half else int(hour)
        zone = f"{sign}{zone_hours}:{zone_minutes or '00'}" if sign else "Z" if utc else ""
        moment = datetime.fromisoformat(f"{day}T{hours % 24:02}:{minute}:{second or '00'}.{fraction or '0'}{zone}")
        return moment + timedelta(days=hours // 24) if hours <= 24 else None
    except (ValueError, OverflowError):
        return None


def _day(text: str, order: str) -> date:
    if found := re.fullmatch(r"(\d{4})[- ]?w(\d\d?)", text):
        return date.fromisocalendar(int(found[1]), int(found[2]), 1)
    if found := re.fullmatch(r"(?P<y>\d{4})[- ]?q(?P<q>\d)", text) or re.fullmatch(
        r"q(?P<q>\d)[- /](?P<y>\d{4})", text
    ):
        return date(int(found["y"]), 3 * int(found["q"]) - 2, 1)
    if found := re.fullmatch(r"((?:19|20|21)\d\d)(\d\d)(\d\d)|(\d{4})([-/.])(\d\d?)\5(\d\d?)", text):
        return date(*(int(part) for part in found.groups("") if part.isdigit()))
    if found := re.fullmatch(r"((?:1[89]|2[01])\d\d)[-/m](\d\d)", text):
        return date(int(found[1]), int(found[2]), 1)
    if found := re.fullmatch(r"(\d\d?)[-/]((?:19|20)\d\d)", text):
        return date(int(found[2]), int(found[1]), 1)
    if found := re.fullmatch(r"(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4}|\d\d)", text):
        parts = dict(zip(order, found.group(1, 3, 4), strict=True))
        if len(parts["d"]) > 2 or (order == "ymd" and found[2] != "-"):
            raise ValueError(text)
        return date(_year(parts["y"]), int(parts["m"]), int(parts["d"]))
    words = re.split(r"[-/., ]+", re.sub(r"(?<=\d)(st|nd|rd|th)\b", "", text))
    if found := re.fullmatch(r"(\d\d?)([a-z]{3})(\d{4})", text):
        words = list(found.groups())
    months = [_MONTH_NUMBERS[word] for word in words if word in _MONTH_NUMBERS]
    numbers = [word for word in words if word not in _MONTH_NUMBERS]
    if len(months) == 1 and len(numbers) == 2:
        day, year = reversed(numbers) if len(numbers[0]) == 4 else numbers
        return date(_year(year), months[0], int(day))
    if len(months) == 1 and len(numbers) == 1 and len(numbers[0]) == 4:
        return date(int(numbers[0]), months[0], 1)
    raise ValueError(text)


def _year(digits: str) -> int:
    year = int(digits)
    return year if len(digits) > 2 else year + (2000 if year < 69 else 1900)
