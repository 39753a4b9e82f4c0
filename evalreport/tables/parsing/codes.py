"""Numbers such as -999 that stand for no value."""

import json
import re
from collections.abc import Callable, Iterable, Sequence

import numpy as np

from evalreport.sample import Floats, Ints
from evalreport.tables.parsing.numbers import Fault, Numbers

_FILL_VALUES = {2.0**bits - less for bits in (15, 16, 31, 32) for less in (0, 1)} | {1e20, 1e30}
_ROUNDED_FILL_VALUES = {"9.97e+36", "3.4e+38"}  # NetCDF's, and the largest float32
_TOKENS = range(-9, 0)
_SURVEY_TOKENS = (-9, -8, -7)  # unlike -1, these are seldom a stake that was lost
_MOST_CODES = 4  # at each end of a column
_FEWEST_OTHERS = 5
_EVIDENCE = 5  # a tail as heavy as 1/x, capped at the code, leaves such a gap less than once in e**5 times

Witness = Callable[[Ints], Floats]  # reads some rows of another column of the table


def refusing_codes(numbers: Numbers, declared: Sequence[str], codes: Sequence[float]) -> Numbers:
    if not codes:
        return numbers
    listed = ", ".join(
        [*map(_as_yaml, declared), *(f"{code:.15g}" if abs(code) < 1e15 else str(code) for code in codes)]
    )
    remedy = (
        f"If it means no value, set `format: {{blank: [{listed}]}}` and `missing: common`. "
        "If it is real, set `format: {blank: []}`."
    )
    is_code = np.isin(numbers.values, codes)
    fault = Fault(np.flatnonzero(is_code), "lies far outside the rest, like a code for a missing value", remedy)
    return Numbers(np.where(is_code, np.nan, numbers.values), [*numbers.faults, fault])


def _as_yaml(code: str) -> str:
    return code if re.fullmatch(r"-?[0-9.]+", code) else json.dumps(code)


def find_codes(values: Floats, witnesses: Iterable[Witness]) -> list[float]:
    """The extreme values that look like codes, and that neither their own column nor another leads up to."""
    suspects, rest = suspects_among(values)
    if not suspects:
        return []
    rest = rest[~np.isnan(rest)]
    if len(rest) < _FEWEST_OTHERS or rest.min() == rest.max():
        return []
    apart = [code for code in suspects if _stands_apart(code, int(np.count_nonzero(values == code)), rest)]
    beside = list(witnesses)
    return sorted(code for code in apart if _is_never_real(code, rest) or not _is_borne_out(code, values, rest, beside))


def suspects_among(values: Floats) -> tuple[list[float], Floats]:
    """The extreme values that may be codes, and the rest."""
    rest, suspects = values, []
    for extreme in (np.fmin.reduce, np.fmax.reduce):
        for _ in range(_MOST_CODES):
            if not len(rest) or not is_suspect(value := float(extreme(rest)), rest):
                break
            suspects.append(value)
            rest = rest[rest != value]
    return suspects, rest


def _is_never_real(code: float, rest: Floats) -> bool:
    """A model that comes near these has only learnt the code."""
    return _is_fill_value(code) or bool(code <= -999 and rest.min() >= 0 and _is_code_shaped(code))


def _is_borne_out(code: float, values: Floats, rest: Floats, witnesses: Sequence[Witness]) -> bool:
    """Whether another column comes near the value in its rows and follows this one elsewhere, as a model does."""
    own_rows, other_rows = (
        np.flatnonzero(values == code),
        np.flatnonzero((rest.min() <= values) & (values <= rest.max())),
    )
    reach = abs(code - np.median(rest)) / 2
    for read in witnesses:
        there = read(own_rows)
        there = there[~np.isnan(there)]
        if not len(there) or np.median(np.abs(there - code)) >= reach:
            continue
        typical = float(np.median(there))
        is_coded_too = np.mean(there == typical) > 0.5 and (typical == code or _is_code_shaped(typical))
        if not is_coded_too and np.mean(np.abs(read(other_rows) - values[other_rows]) < reach / 2) > 0.5:
            return True
    return False


def is_suspect(extreme: float, values: Floats) -> bool:
    """Shaped like a code, or the one negative value of its column."""
    if _is_code_shaped(extreme) or extreme in _SURVEY_TOKENS:
        return True
    return extreme < 0 and np.count_nonzero(values < 0) == np.count_nonzero(values == extreme)


def _is_code_shaped(value: float) -> bool:
    """As 99, -999, 999.9, 9998, 8888 and 32767 are."""
    digits = f"{abs(value):.15g}".replace(".", "")
    is_run = abs(value) > 9 and re.fullmatch(r"9{2,}[78]?|([678])\1+|([1-5])\2{3,}", digits)
    return bool(is_run) or _is_fill_value(value)


def _is_fill_value(value: float) -> bool:
    return abs(value) in _FILL_VALUES or f"{abs(value):.3g}" in _ROUNDED_FILL_VALUES


def _stands_apart(code: float, repeats: int, rest: Floats) -> bool:
    if code < 0 <= rest.min() and _is_never_real(code, rest):
        return True
    if code < 0 <= rest.min() and repeats > 1:
        positive = rest[rest > 0]
        is_far_below = code < -10 * rest.max()
        is_token = code in _TOKENS and np.quantile(positive, 0.1) >= -5 * code
        if code in _SURVEY_TOKENS:
            low, middle = np.quantile(rest, [0.1, 0.5])
            is_token |= rest.min() > -code or rest.min() - code > 2 * (middle - low)
        if is_far_below or _is_code_shaped(code) or (is_token and repeats > np.count_nonzero(rest == -code)):
            return True
    if not _is_code_shaped(code):
        return False
    size = abs(code)
    if code < rest.min():
        if code > 0:  # nothing is coded as 99 among larger numbers
            return False
        code, rest = -code, -rest
    top = rest.max()
    gap, spread = code - top, top - rest.min()
    if repeats == 1:
        return bool(size >= 999 and gap > 10 * spread and len(rest) >= 2 * _FEWEST_OTHERS)
    tail = top - np.quantile(rest[rest < top], 0.9, method="lower")
    return bool(gap > spread and repeats * np.log1p(gap / tail) > _EVIDENCE)
