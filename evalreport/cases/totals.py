"""Rows that sum up the others."""

import numpy as np

from evalreport.cases.arrays import TEXT, Column, matches
from evalreport.cases.text import is_blank
from evalreport.sample import Flags, Floats

_TOTAL = r"\b((sub|grand)?-?total(s|e|es|t)?|totaal|sum|summe|somme|suma|gesamt\w*|insgesamt|overall|all)\b|итого|всего|合[计計]"
_AVERAGE = r"^\W*(average|avg|mean|mittelwert|moyenne)\W*$"
_ROUNDING = 0.005  # a total of unrounded values is not quite the sum of the rounded ones


def may_hold_total(values: Floats) -> bool:
    """A quick test: a total is half of its column's sum, or a third where there are subtotals too."""
    total = values.sum()
    if np.isnan(total):
        total = np.nansum(values)
    extreme = np.fmax.reduce(values) if total > 0 else np.fmin.reduce(values)
    return bool(total and (_close(extreme, total / 2) or _close(extreme, total / 3)))


def find_totals(amounts: list[Floats], labels: list[Column]) -> Flags:
    found = np.zeros(len(amounts[0]), bool)
    totals, averages = found.copy(), found.copy()
    for column in labels:
        if column.type == TEXT:
            named = matches(column, f"{_TOTAL}|{_AVERAGE}")
            if named.any():
                averages |= matches(column, _AVERAGE)
                totals |= named & ~averages
    cases = ~(totals | averages)
    if 2 <= cases.sum() < len(cases):
        for values in amounts:
            total = np.nansum(values[cases])
            if not total:
                continue
            grand = totals & _close(values, total)
            found |= grand | (averages & _close(values, total / np.count_nonzero(cases & ~np.isnan(values))))
            # Subtotals, or the total of each period in a hierarchy, add up to the cases as well.
            if (totals & ~grand).sum() * 3 <= cases.sum() * 2 and _close(
                np.nansum(values[totals & ~grand]), total, 1e-4
            ):
                found |= totals
    return found if found.any() else _unlabelled(amounts, labels)


def _unlabelled(amounts: list[Floats], labels: list[Column]) -> Flags:
    """A sum of the rest in a row that alone lacks a label or, where there are only numbers, in the last row."""
    rows = len(amounts[0])
    sums = np.zeros(rows, np.int32)
    for values in amounts:
        if rows > 2 and (total := np.nansum(values)):
            sums += _close(values, total / 2, _ROUNDING / 2)
    suspect = np.zeros(rows, bool)
    if sums.any():
        blanks = [blank for blank in map(is_blank, labels) if not blank.all()]
        for blank in blanks:
            if blank.sum() <= max(1, rows // 10):
                suspect |= blank
        if not blanks:
            exact = all(_close(values[-1], values[:-1].sum(), 1e-9) for values in amounts)
            suspect[-1] = exact and rows * len(amounts) >= 10 and np.count_nonzero(amounts[0]) > 3
    return suspect & (sums > 0)


def _close(values: Floats | float, target: float, tolerance: float = _ROUNDING) -> Flags:
    return np.asarray(np.abs(values - target) <= tolerance * abs(target))
