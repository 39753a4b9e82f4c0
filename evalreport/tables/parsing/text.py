"""One spelling for ids and labels, whatever program or file format they came through.

Fingerprints in ledgers depend on these rules, so a change makes earlier runs on such ids fail to verify.
"""

import re
import unicodedata
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from evalreport.sample import Flags, Ints
from evalreport.support.parallel import each
from evalreport.tables.arrays import (
    TEXT,
    Column,
    batches,
    chunks,
    encode,
    from_numpy,
    from_strings,
    pick,
    text_buffers,
    text_scalar,
    to_flags,
    to_numpy,
    whole,
)

SPACES = " \t\r\n\v\f\u00a0\u2007\u2009\u202f\u3000\u200b\ufeff"

_R_NUMBER = r"^-?[1-9](\.[0-9]+)?e\+(0[0-9]|1[0-4])$"
_MOMENT = r"^(\d{4}-\d\d-\d\d)[T ](\d\d:\d\d:\d\d)"
_MOMENT_RULES = (
    (_MOMENT + r"(\.\d+)?(?:Z|\+00:?00)$", r"\1 \2\3Z"),
    (_MOMENT + r"(?:\.0+|(\.\d*[1-9])0*)?(Z?)$", r"\1 \2\3\4"),
    (r"^(\d{4}-\d\d-\d\d) 00:00:00$", r"\1"),
)


def as_text(column: Column) -> Column:
    """Cells of any type as a CSV file would spell them. A missing cell is empty."""
    kind = column.type
    if pa.types.is_floating(kind):
        values = to_numpy(column.cast(pa.float64()), np.float64, np.nan)
        is_whole = (np.abs(values) < 2.0**63) & (values == np.floor(values))
        digits = from_numpy(np.where(is_whole, values, 0).astype(np.int64), ~is_whole).cast(TEXT)
        if not is_whole.all():
            digits = pc.if_else(from_numpy(is_whole | np.isnan(values)), digits, column.cast(TEXT))
        column = digits
    elif pa.types.is_boolean(kind):
        column = pc.if_else(column, text_scalar("True"), text_scalar("False"))
    elif pa.types.is_timestamp(kind) and kind.tz:
        utc = column.cast(pa.timestamp(kind.unit)).cast(TEXT)
        column = pc.binary_join_element_wise(utc, text_scalar("Z"), text_scalar(""))
    elif pa.types.is_duration(kind):
        column = spelled_distinct(column.cast(pa.int64()), lambda counts: _durations(counts, kind.unit))
    elif pa.types.is_decimal(kind) and kind.scale > 6:  # Arrow would write 0E-9
        column = spelled_distinct(column, lambda values: [f"{value:f}" for value in values])
    elif kind != TEXT:
        try:
            column = column.cast(TEXT)
        except (pa.ArrowNotImplementedError, pa.ArrowInvalid):
            column = from_strings(["" if cell is None else str(cell) for cell in column.to_pylist()])
    return pc.coalesce(column, text_scalar("")) if column.null_count else column


def spelled_distinct(column: Column, spell: Callable[[list[Any]], Iterable[str]]) -> Column:
    """Spells each distinct value once. A missing cell is empty."""
    codes, distinct = encode(column)
    values = distinct.to_pylist()
    spellings = iter(spell([value for value in values if value is not None]))
    return pick(from_strings(["" if value is None else next(spellings) for value in values]), codes)


def _durations(counts: list[int], unit: Any) -> list[str]:
    """As pandas writes them: `1 days`, or `1 days 06:00:00` unless all are whole days."""
    import pandas as pd

    return list(pd.Series(np.array(counts, np.int64).view(f"m8[{unit}]")).astype(str))


def trimmed(column: Column) -> Column:
    return pc.utf8_trim(as_text(column), SPACES)


def is_blank(column: Column) -> Flags:
    if pa.types.is_string(column.type) or column.type == TEXT:
        return to_numpy(pc.binary_length(trimmed(column)), np.int64) == 0
    return to_flags(pc.is_null(column, nan_is_null=True))


def normalised(column: Column) -> Column:
    """Trimmed and composed, with no-break spaces as spaces, `12.0` as `12`, `1e+05` as `100000`, one ISO time."""
    if pa.types.is_duration(column.type):  # their spelling depends on the whole column
        column = as_text(column)
    pieces = [chunk[rows] for chunk in chunks(column) for rows in batches(len(chunk))]
    return pa.chunked_array(each(lambda piece: _normalise(as_text(piece)), pieces, len(column)), TEXT)


def _normalise(text: Column) -> Column:
    data = text_buffers(text)[1]
    if not len(data):
        return text
    beyond_ascii = data.max() > 127
    if beyond_ascii or data.min() <= ord(" "):
        text = pc.utf8_trim(text, SPACES)
    # Python's own test is quick, and Arrow's utf8_normalize does not compose in every build.
    if beyond_ascii and not unicodedata.is_normalized("NFC", data.tobytes().decode()):
        text = from_strings([unicodedata.normalize("NFC", value) for value in text.to_pylist()])
    if beyond_ascii:
        text = rewritten(text, "[\u00a0\u202f]", " ")
    if (data == ord(".")).any():
        text = rewritten(text, r"^(-?\d+)\.0+$", r"\1")
    if (data == ord("+")).any() and to_flags(pc.match_substring_regex(text, _R_NUMBER)).any():
        text = spelled_distinct(text, lambda values: map(_written_out, values))
    if (data == ord(":")).any():
        for pattern, replacement in _MOMENT_RULES:
            text = rewritten(text, pattern, replacement)
    return text


def _written_out(text: str) -> str:
    """R writes a whole number with an exponent only where that is shorter. A longer form is a rounded id."""
    if re.match(_R_NUMBER, text) and len(digits := str(int(Decimal(text)))) > len(text):
        return digits
    return text


def rewritten(text: Column, pattern: str, replacement: str) -> Column:
    """Matching is far quicker than replacing, and usually finds nothing."""
    found = to_flags(pc.match_substring_regex(text, pattern)).any()
    return pc.replace_substring_regex(text, pattern, replacement) if found else text


@dataclass(frozen=True)
class Categories:
    """A column as indices into its distinct normalised values, which are sorted by their bytes."""

    codes: Ints
    names: Column

    @property
    def blank(self) -> Flags:
        return np.asarray(self.codes == (0 if len(self.names) and not self.names[0].as_py() else -1))


def categories(column: Column) -> Categories:
    codes, spellings = encode(column)
    names = whole(normalised(spellings))
    order = to_numpy(pc.sort_indices(names), np.int64)
    names = pick(names, order)
    is_new = np.append(True, to_flags(pc.not_equal(names[1:], names[:-1])))
    ranks = np.empty(len(order), np.int32)
    ranks[order] = np.cumsum(is_new) - 1
    return Categories(ranks[codes], names.filter(from_numpy(is_new)))
