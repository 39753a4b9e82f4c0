"""Rows that sum up the others."""

import numpy as np

from evalreport.sample import Flags, Floats
from evalreport.tables.arrays import TEXT, Column, matches
from evalreport.tables.parsing.text import is_blank

_TOTAL = (
    r"(^|[\W_])((sub|grand)?total(s|e|es|t)?|totaal|sum|summe|somme|suma|gesamt\w*|insgesamt|overall|all)($|[\W_])"
    r"|итого|всего|合[计計]"
)
_AVERAGE = r"^\W*(average|avg|mean|mittelwert|moyenne)\W*$"
_ROUNDING = 0.005  # a total of unrounded values is not quite the sum of the rounded ones


def may_hold_total(values: Floats) -> bool:
    """A quick test: a total is half of its column's sum, or a third where there are subtotals too."""
    total = values.sum()
    if np.isnan(total):
        total = np.nansum(values)
    largest = np.fmax.reduce(values) if total > 0 else np.fmin.reduce(values)
    if not total or abs(largest) < abs(total) / 4:
        return False
    return bool(_close(values, total / 2).any() or _close(values, total / 3).any())


def find_totals(amounts: list[Floats], labels: list[Column]) -> Flags:
    found = np.zeros(len(amounts[0]), bool)
    totals, averages = found.copy(), found.copy()
    for column in labels:
        if column.type == TEXT and (named := matches(column, f"{_TOTAL}|{_AVERAGE}")).any():
            average = matches(column, _AVERAGE)
            totals |= named & ~average
            # Elsewhere the word is the name of a model or a grade.
            averages |= average & (average.sum() == 1 and average[-3:].any())
    cases = ~(totals | averages)
    for values in amounts if 2 <= cases.sum() < len(cases) else ():
        if total := np.nansum(values[cases]):
            grand = totals & _close(values, total)
            found |= grand | (averages & _close(values, total / np.count_nonzero(cases & ~np.isnan(values))))
            # Subtotals, or the total of each period in a hierarchy, add up to the cases as well.
            partial = totals & ~grand
            if partial.sum() * 3 <= cases.sum() * 2 and _close(np.nansum(values[partial]), total, 1e-4):
                found |= totals
    return found if found.any() else _unlabelled(amounts, labels)


def _unlabelled(amounts: list[Floats], labels: list[Column]) -> Flags:
    """A sum of the rest in a row that alone has no label or, where there are only numbers, in the last row."""
    rows = len(amounts[0])
    sums = np.zeros(rows, bool)
    for values in amounts if rows > 2 else ():
        if total := np.nansum(values):
            sums |= _close(values, total / 2, _ROUNDING / 2)
    if not sums.any():
        return sums
    # A numbered index, as pandas writes it, runs on into a totals row.
    blanks = [blank for column in labels if not (blank := is_blank(column)).all() and not _counts_rows(column)]
    if blanks:
        bare = np.logical_and.reduce(blanks)
        return np.asarray(sums & bare & (bare.sum() <= 3))
    exact = [_close(values[-1], np.nansum(values[:-1]), 1e-9) for values in amounts if not np.isnan(values[-1])]
    varied = np.count_nonzero(amounts[0]) > 3 and rows * len(amounts) >= 8
    return sums & (np.arange(rows) == rows - 1) & (all(exact) and varied)


def _counts_rows(column: Column) -> bool:
    return str(column[0].as_py()) == "0" and str(column[-1].as_py()) == str(len(column) - 1)


def _close(values: Floats | float, target: float, tolerance: float = _ROUNDING) -> Flags:
    return np.asarray(np.abs(values - target) <= tolerance * abs(target))
