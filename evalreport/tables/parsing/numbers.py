"""Cells to numbers, under the one reading of decimal and thousands marks that the whole column admits."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from evalreport.plan.model import Format
from evalreport.sample import Flags, Floats, Ints
from evalreport.tables.arrays import (
    TEXT,
    Column,
    chunks,
    from_numpy,
    from_strings,
    holds,
    matches,
    text_buffers,
    text_scalar,
    to_numpy,
    whole,
)
from evalreport.tables.parsing.text import trimmed

LARGEST = 1e100  # sums of squares and cubes stay finite below this

USUAL_BLANKS = ["", "NA", "N/A", "n/a", "#N/A", "null", "NULL", "None"]  # a part of `_MISSING`, found without it
_MISSING = r"^(|-?nan|na|n/a|n\.a\.|#n/a|<na>|null|none|\\N)$"
_PLAIN_NUMBER = r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?"
_CURRENCY = "$€£¥₹"
_SPACE_MARKS = " \u00a0\u202f\u2009'’"
_NOT_A_NUMBER = (
    "is not a number",
    "Write a plain number. If it stands for no value, list it in `format.blank`: `missing: common` covers only blanks.",
)
_PERCENTAGE = ("is a percentage", "Save the column as plain numbers, either all as 0.12 or all as 12.")
_OTHER_MARKS = (
    "has other decimal or thousands marks than the rest of the column, or than `format` declares",
    'Write the whole column one way, and name its marks with `format: {decimal: ",", thousands: "."}` or the reverse.',
)
_AMBIGUOUS = (
    "could hold a decimal mark or a thousands mark",
    'Say which, with `format: {decimal: ","}` or `format: {decimal: "."}`.',
)
_TEMPORAL = ("is a date, a time or a duration", "Save the column as plain numbers in one unit, such as minutes.")
_TOO_LARGE = (
    f"is infinite, or beyond the limit of {LARGEST:.0e}",
    "Correct the value, or leave the cell blank. `missing: common` covers only blanks.",
)


@dataclass(frozen=True)
class Fault:
    """Cells that cannot be read for one reason."""

    rows: Ints
    cause: str
    remedy: str


@dataclass(frozen=True)
class Numbers:
    values: Floats  # NaN where a cell is blank or at fault
    faults: list[Fault] = field(default_factory=list)


def read_numbers(column: Column, written: Format, delimiter: str | None = None) -> Numbers:
    kind = column.type
    if pa.types.is_temporal(kind):
        return Numbers(np.full(len(column), np.nan), [Fault(np.arange(len(column)), *_TEMPORAL)])
    if pa.types.is_floating(kind) or pa.types.is_integer(kind):
        numbers = Numbers(to_numpy(column.cast(pa.float64(), safe=False), np.float64, np.nan))
    elif pa.types.is_decimal(kind):  # through text, since Arrow's direct cast is not correctly rounded
        numbers = _from_text(trimmed(column), Format(decimal="."), None)
    else:
        numbers = _from_text(_without_codes(trimmed(column), written.blank or ()), written, delimiter)
    values = numbers.values
    if codes := [float(code) for code in written.blank or () if re.fullmatch(_PLAIN_NUMBER, code)]:
        values = np.where(np.isin(values, codes), np.nan, values)
        numbers = Numbers(values, numbers.faults)
    if len(values) and (np.fmax.reduce(values) > LARGEST or np.fmin.reduce(values) < -LARGEST):
        huge = np.abs(values) > LARGEST
        return Numbers(np.where(huge, np.nan, values), [*numbers.faults, Fault(np.flatnonzero(huge), *_TOO_LARGE)])
    return numbers


def declared_decimal(written: Format) -> str | None:
    return written.decimal or {",": ".", ".": ","}.get(written.thousands or "")


def shapes_of(column: Column, written: Format) -> Column:
    """The cells with every digit made 1, but for a leading 0. They tell how the column is read, and few differ."""
    text = whole(_without_codes(trimmed(column), written.blank or ()))
    bounds, data = text_buffers(text)
    is_digit = (data >= ord("0")) & (data <= ord("9"))
    follows_digit = np.append(False, is_digit)
    follows_digit[bounds - bounds[0]] = False
    shaped = np.where(is_digit & (follows_digit[:-1] | (data > ord("0"))), np.uint8(ord("1")), data)
    return pa.Array.from_buffers(TEXT, len(text), [None, pa.py_buffer(bounds - bounds[0]), pa.py_buffer(shaped)])


def with_disputed_mark(written: Format, shapes: Column, counts: Ints) -> Format:
    """Where some cells admit only one decimal mark and some only the other, declares that of the most."""
    point, comma = (matches(_without_ornament(shapes), _pattern(mark, written.thousands)) for mark in ".,")
    if declared_decimal(written) or not ((point & ~comma).any() and (comma & ~point).any()):
        return written
    return written.model_copy(update={"decimal": "." if counts[point].sum() >= counts[comma].sum() else ","})


def _without_codes(text: Column, codes: Sequence[str]) -> Column:
    if not codes:
        return text
    return pc.if_else(pc.is_in(text, from_strings(codes)), text_scalar(""), text)


def _from_text(text: Column, written: Format, delimiter: str | None) -> Numbers:
    declared = declared_decimal(written)
    if (values := _without_thousands(text, declared)) is not None:
        return Numbers(values)
    present = ~matches(text, _MISSING)
    text = _without_ornament(text)
    fits = {mark: matches(text, _pattern(mark, written.thousands)) for mark in ".,"}
    decimal = declared or max(".,", key=lambda mark: int(fits[mark].sum()))
    faults = []
    if (unread := present & ~fits[decimal]).any():
        marked = unread & (fits["."] | fits[","])
        temporal = unread & ~marked & matches(text, r"^-?\d+:\d\d|^\d{1,4}[-/.]\d\d?[-/.]\d{1,4}($|[ T])|^\d+ days?\b")
        percent = unread & matches(text, r"^[-+]?[\d.,]+\s*%$")
        other = unread & ~(marked | temporal | percent)
        kinds = ((marked, _OTHER_MARKS), (temporal, _TEMPORAL), (percent, _PERCENTAGE), (other, _NOT_A_NUMBER))
        faults = [Fault(np.flatnonzero(rows), *words) for rows, words in kinds if rows.any()]
    if not declared and (fits["."] == fits[","]).all() and (doubt := _in_doubt(text, fits["."], delimiter)).any():
        faults.append(Fault(np.flatnonzero(doubt), *_AMBIGUOUS))
    # A number with an exponent has no thousands, so its one mark is the decimal mark.
    exponent = from_numpy(matches(text, r"\de[-+]?\d+$"))
    digits = pc.if_else(exponent, text, pc.replace_substring_regex(text, f"(^-)|[^0-9{decimal}]", r"\1"))
    digits = pc.replace_substring(digits, ",", ".").filter(from_numpy(fits[decimal]))
    values = np.full(len(text), np.nan)
    values[fits[decimal]] = to_numpy(digits.cast(pa.float64()), np.float64)
    return Numbers(values, faults)


def _without_thousands(text: Column, declared: str | None) -> Floats | None:
    """The usual case, read without patterns: a single kind of mark, which the first rows show to be decimal.

    It gives the patterns' values or None. It takes 0.09 s for a million cells, and they 0.87 s.
    """
    decimal = declared or ("," if holds(text, ",") else ".")
    if holds(text, "." if decimal == "," else ","):
        return None
    if not declared and holds(text, decimal):
        head = text[:1000]
        if not (matches(head, _pattern(decimal, None)) & ~matches(head, _pattern(".,".strip(decimal), None))).any():
            return None
    try:
        pointed = pc.replace_substring(text, ",", ".") if decimal == "," else text
        parts = [_nan_for_blanks(chunk).cast(pa.float64()) for chunk in chunks(pointed)]
    except pa.ArrowInvalid:
        return None
    return to_numpy(pa.chunked_array(parts, pa.float64()), np.float64)


def _nan_for_blanks(text: Column) -> Column:
    blank = pc.is_in(text, from_strings(USUAL_BLANKS))
    return pc.if_else(blank, text_scalar("nan"), text) if blank.true_count else text


def _pattern(decimal: str, thousands: str | None) -> str:
    marks = _SPACE_MARKS + ".,".strip(decimal) + (thousands or "").strip(decimal)
    mark = "[" + "".join(rf"\x{{{ord(letter):x}}}" for letter in marks) + "]"
    grouped = rf"[1-9]\d{{0,2}}({mark}\d{{3}})+|[1-9]\d?({mark}\d\d)+{mark}\d{{3}}"  # the second is lakh and crore
    point = re.escape(decimal)
    return rf"^[-+]?((\d+|{grouped})({point}\d*)?|{point}\d+|(\d+[.,]?\d*|[.,]\d+)e[-+]?\d+)$"


def _without_ornament(text: Column) -> Column:
    """Drops the currency sign where the column has only one, and reads the accountants' ways to write a minus."""
    if not matches(text, f"[−({_CURRENCY}]|-$").any():
        return text
    text = pc.replace_substring(text, "−", "-")
    signs = [sign for sign in _CURRENCY if matches(text, f"[{sign}]").any()]
    if len(signs) == 1:
        sign = f"[ \u00a0\u202f]*[{signs[0]}][ \u00a0\u202f]*"
        text = pc.replace_substring_regex(text, rf"^([-+(]?){sign}(.+)$", r"\1\2")
        text = pc.replace_substring_regex(text, rf"(\d){sign}(\)?)$", r"\1\2")
    return pc.replace_substring_regex(text, r"^\((\d.*)\)$|^(\d.*)-$", r"-\1\2")


def _in_doubt(text: Column, readable: Flags, delimiter: str | None) -> Flags:
    """`1,234` is always in doubt. So is `1.234` written as text, unless commas between the fields rule that out."""
    marks = ","
    if delimiter != ",":
        # Among tabs, a program that prints three decimals prints them on every row.
        bare = readable & ~matches(text, r"\.")
        if (delimiter in (None, ";") or bare.any()) and not matches(text, r"^[-+]?\d{4,}$").any():
            marks = ",."
    return readable & matches(text, f"^[^e]*[{marks}][^e]*$")
