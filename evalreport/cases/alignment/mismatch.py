"""The likely reason why ids in a prediction file are not those of the outcomes."""

import re
import string
from collections.abc import Callable, Sequence

import pyarrow.compute as pc

from evalreport.cases.alignment.keys import spelled, split
from evalreport.tables.arrays import TEXT, Column, text_scalar, to_flags
from evalreport.tables.parsing.times import Kind, looks_like_dates
from evalreport.tables.wording import quoted

SAMPLE = 200
_NOT_DIGITS = string.ascii_letters + string.punctuation + " "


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
    missing: Column, extra: Column, names: Sequence[str], kinds: Sequence[tuple[Kind | None, Kind | None]]
) -> str | None:
    """`missing` are the keys that only the outcomes have, and `extra` those that only the predictions have."""
    for name, (there, here) in zip(names, kinds, strict=True):
        if there != here:
            reason = "another date spelling" if "whole numbers" in (there, here) else "a time zone on one side only"
            return f"{reason}: the column {quoted(name)} holds {here} here, and {there} in the outcomes"
    ours, theirs = split(missing, len(names)), split(extra[:SAMPLE], len(names))
    for position, name in enumerate(names):
        unknown = pc.unique(
            theirs[position].filter(pc.invert(pc.is_in(theirs[position], _among(ours[position], theirs[position]))))
        )
        if not len(unknown):
            continue
        if any(len(_among(other, unknown)) * 2 > len(unknown) for other in ours):
            return f"the order of the id columns: {quoted(name)} holds the values of another one"
        if cause := _spelling(ours[position], unknown, kinds[position][0] is not None):
            return cause
    return None


def _among(many: Column, few: Column) -> Column:
    return pc.unique(many.filter(pc.is_in(many, few))).cast(TEXT)


def _spelling(ours: Column, theirs: Column, temporal: bool) -> str | None:
    here, there = theirs[:20].to_pylist(), ours[:20].to_pylist()
    example = f"as in {quoted(here[0])} here and {quoted(there[0])} in the outcomes"
    if temporal:
        return (
            f"other dates, another time of day or another date format, {example}"
            if len(here[0]) != len(there[0])
            else None
        )
    if looks_like_dates("date", here) and looks_like_dates("date", there):
        zoned = [bool(re.search(r":\d\d(\.\d+)? ?(Z|UTC|[-+]\d\d:?\d\d)$", ids[0])) for ids in (here, there)]
        if zoned[0] != zoned[1]:
            return f"a time zone on one side only, {example}"
        if (
            re.sub(r"\d+", "0", here[0]) == re.sub(r"\d+", "0", there[0])
            and here[0][4:5] == there[0][4:5] == "-"
            and not zoned[0]
        ):
            return None
        return f"another date spelling, {example}. Name the column as the dataset's `time` to compare it as time"
    if rounded := next((value for value in here + there if re.fullmatch(r"\d([.,]\d+)?[eE]\+\d+", value)), None):
        return f"a spreadsheet that rounded long ids, as in {quoted(rounded)}"
    for cause, rewrite in _REWRITES:
        known, rewritten = rewrite(ours), rewrite(theirs)
        hits = to_flags(pc.is_in(rewritten, _among(known, rewritten))) & to_flags(
            pc.binary_length(rewritten).cast("bool")
        )
        if hits.sum() * 2 >= min(len(ours), len(theirs)):
            first = int(hits.argmax())
            partner = ours[int(to_flags(pc.equal(known, rewritten[first])).argmax())].as_py()
            return f"{cause}, as in {quoted(theirs[first].as_py())} here and {quoted(partner)} in the outcomes"
    for short, long in ((here, ours), (there, theirs)):
        found = long.filter(pc.or_(pc.ends_with(long, short[0]), pc.starts_with(long, short[0])))
        if len(found) and not found[0].as_py().replace(short[0], "", 1).isdigit():
            return f"a prefix or a suffix, as in {quoted(found[0].as_py())} and {quoted(short[0])}"
    return None
