"""The likely reason why ids in a prediction file are not those of the outcomes."""

import re
import string
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow.compute as pc

from evalreport.cases.alignment.keys import distinct_parts, spelled, split
from evalreport.sample import Ints
from evalreport.support.phrases import count
from evalreport.tables.arrays import TEXT, Column, matches, text_scalar, to_flags
from evalreport.tables.parsing.times import DAY, HOUR, SECOND, UNKNOWN, Times, looks_like_dates
from evalreport.tables.wording import quoted

_EXAMPLES = 20
_MOST_TRIED = 10_000
_NOT_DIGITS = string.ascii_letters + string.punctuation + " "


@dataclass(frozen=True)
class Cause:
    reason: str  # names no id, so that a report may carry it
    example: str = ""

    def __str__(self) -> str:
        return f"{self.reason}, {self.example}" if self.example else self.reason


def _without_inner_zeros(ids: Column) -> Column:
    digits = pc.ascii_ltrim(pc.ascii_ltrim(ids, _NOT_DIGITS), "0")
    return pc.binary_join_element_wise(pc.ascii_rtrim(ids, string.digits), digits, text_scalar("/"))


_REWRITES: tuple[tuple[str, Callable[[Column], Column]], ...] = (
    ("leading zeros, which spreadsheets and some readers drop", lambda ids: pc.ascii_ltrim(ids, "0")),
    ("letter case", pc.utf8_lower),
    ("leading zeros after a prefix", _without_inner_zeros),
    ("a prefix or a suffix", lambda ids: pc.ascii_ltrim(pc.ascii_trim(ids, _NOT_DIGITS), "0")),
    ("spaces or punctuation", lambda ids: pc.replace_substring_regex(pc.utf8_lower(ids), r"[^\pL\pN]", "")),
)


def is_shifted_by_one(missing: Column, extra: Column, cases: int) -> bool:
    """Whether one file counts its rows from 0 and the other from 1, so that all but one id match the wrong case."""
    return len(missing) == len(extra) == 1 < cases and {spelled(missing, 0), spelled(extra, 0)} == {"0", str(cases)}


def likely_cause(
    missing: Column,
    extra: Column,
    names: Sequence[str],
    known: Sequence[Column],
    times: Sequence[tuple[Times, Times] | None],
) -> Cause | None:
    """`missing` are the keys that only the outcomes have, and `extra` those that only the predictions have.

    `known` holds each id column's values among the outcomes. `times` holds the outcomes' and the predictions' times,
    for each id column that has them, without distinct times that no row uses.
    """
    for name, pair in zip(names, times, strict=True):
        if pair and (cause := _other_times(name, *pair)):
            return cause
    if len(names) == 1:  # then the keys are the values, and none of theirs is known
        return _spelling(split(missing, 1)[0], split(extra, 1)[0], times[0] is not None) if len(extra) else None
    ours, theirs = distinct_parts(missing, len(names)), distinct_parts(extra, len(names))
    for position, name in enumerate(names):
        unknown = _not_among(theirs[position], ours[position])
        if not len(unknown):
            continue
        if any(len(_among(other, unknown)) * 2 > len(unknown) for other in ours):
            return Cause(f"the order of the id columns: {quoted(name)} holds the values of another one")
        strange = _not_among(unknown, known[position])
        if len(strange) and (cause := _spelling(ours[position], strange, times[position] is not None)):
            return cause
    return None


def _other_times(name: str, ours: Times, theirs: Times) -> Cause | None:
    if ours.kind != theirs.kind:
        has_numbers = "whole numbers" in (ours.kind, theirs.kind)
        reason = "another date spelling" if has_numbers else "a time zone on one side only"
        return Cause(f"{reason}: the column {quoted(name)} holds {theirs.kind} here, and {ours.kind} in the outcomes")
    there, here = (times.distinct[times.distinct != UNKNOWN] for times in (ours, theirs))
    if not (len(there) and len(here)):
        return None
    is_dated = ours.kind != "whole numbers"
    if is_dated and (days := (_day_in_month(here), _day_in_month(there))) in (("first", "last"), ("last", "first")):
        return Cause(
            f"a shift between the start and the end of the month: the column {quoted(name)} holds the {days[0]} day "
            f"of a month here, and the {days[1]} day in the outcomes"
        )
    if not (shift := _constant_shift(there, here)):
        return None
    size = _duration(abs(shift)) if is_dated else f"{abs(shift):,}"
    direction = "later" if shift > 0 else "earlier"
    reason = (
        f"a constant shift: the times in the column {quoted(name)} are {size} {direction} here than in the outcomes"
    )
    if is_dated and shift % DAY:
        reason += ", as with another time zone or time of day"
    elif is_dated and abs(shift) < 7 * DAY and not (np.diff(there) % (7 * DAY)).any():
        reason += ", as when a week is named by its start in one file and by its end in the other"
    return Cause(reason)


def _day_in_month(times: Ints) -> str | None:
    days = times.astype("datetime64[us]").astype("datetime64[D]")
    for name, starts in (("first", days), ("last", days + 1)):
        if (starts == starts.astype("datetime64[M]")).all():
            return name
    return None


def _constant_shift(there: Ints, here: Ints) -> int:
    """What must be taken from `here` to land on `there`, or 0."""
    shifts = [here[0] - there[0]] if len(here) == len(there) else []
    if not np.isin(here, there).any():  # where the times interleave, one file may run on for longer
        middle = here[len(here) // 2]
        after = int(np.searchsorted(there, middle))
        shifts += sorted(middle - there[max(after - 1, 0) : after + 1], key=abs)
    shared = min(len(here), len(there))
    return next(
        (int(shift) for shift in shifts if shared > 1 and np.isin(here - shift, there).sum() >= 0.9 * shared), 0
    )


def _duration(microseconds: int) -> str:
    for unit, size in (("day", DAY), ("hour", HOUR), ("minute", 60 * SECOND), ("second", SECOND)):
        if microseconds % size == 0:
            return count(microseconds // size, unit)
    return count(microseconds, "microsecond")


def _among(many: Column, few: Column) -> Column:
    return pc.unique(many.filter(pc.is_in(many, few))).cast(TEXT)


def _not_among(few: Column, many: Column) -> Column:
    return few.filter(pc.invert(pc.is_in(few, _among(many, few))))


def _spelling(ours: Column, theirs: Column, temporal: bool) -> Cause | None:
    here, there = theirs[:_EXAMPLES].to_pylist(), ours[:_EXAMPLES].to_pylist()
    example = f"as in {quoted(here[0])} here and {quoted(there[0])} in the outcomes"
    if temporal:
        is_alike = len(here[0]) == len(there[0])
        return None if is_alike else Cause("other dates, another time of day or another date format", example)
    if looks_like_dates("date", here) and looks_like_dates("date", there):
        return _date_spelling(here[0], there[0], example)
    for ids in (theirs, ours):
        if (rounded := matches(ids, r"^\d([.,]\d+)?e\+\d+$")).any():
            return Cause("a spreadsheet that rounded long ids", f"as in {quoted(ids[int(rounded.argmax())].as_py())}")
    # The question is whether most of the fewer ids have a partner, which some of them answer as well as all.
    ours, theirs = (ours[:_MOST_TRIED], theirs) if len(ours) < len(theirs) else (ours, theirs[:_MOST_TRIED])
    for cause, rewrite in _REWRITES:
        known, rewritten = rewrite(ours), rewrite(theirs)
        hits = to_flags(pc.is_in(rewritten, _among(known, rewritten))) & to_flags(
            pc.binary_length(rewritten).cast("bool")
        )
        if hits.sum() * 2 >= min(len(ours), len(theirs)):
            first = int(hits.argmax())
            partner = ours[int(to_flags(pc.equal(known, rewritten[first])).argmax())].as_py()
            return Cause(cause, f"as in {quoted(theirs[first].as_py())} here and {quoted(partner)} in the outcomes")
    for short, long in ((here, ours), (there, theirs)):
        found = long.filter(pc.or_(pc.ends_with(long, short[0]), pc.starts_with(long, short[0])))
        if len(found) and not found[0].as_py().replace(short[0], "", 1).isdigit():
            return Cause("a prefix or a suffix", f"as in {quoted(found[0].as_py())} and {quoted(short[0])}")
    return None


def _date_spelling(here: str, there: str, example: str) -> Cause | None:
    is_zoned = [bool(re.search(r":\d\d(\.\d+)? ?(Z|UTC|[-+]\d\d:?\d\d)$", text)) for text in (here, there)]
    if is_zoned[0] != is_zoned[1]:
        return Cause("a time zone on one side only", example)
    same_shape = re.sub(r"\d+", "0", here) == re.sub(r"\d+", "0", there)
    if same_shape and here[4:5] == there[4:5] == "-" and not is_zoned[0]:
        return None
    return Cause("another date spelling", f"{example}. Name the column as the dataset's `time` to compare it as time")
