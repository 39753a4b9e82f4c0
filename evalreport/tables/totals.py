"""Rows that sum up the others. On a cluster each piece of a file runs this, so sums and counts are `overall`."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from evalreport.sample import Flags, Floats
from evalreport.support import overall
from evalreport.support.parallel import each
from evalreport.tables.arrays import TEXT, Column, chunks, matches, occurs_in, text_buffers
from evalreport.tables.parsing.text import is_blank

_SUM_WORDS = r"(sub|grand)?total(s|e|es|t)?|totaal|sum|summe|somme|suma|gesamt\w*|insgesamt|overall|all"
_UNSPACED_WORDS = "итого|всего|合[计計]"
_MEAN_WORDS = "average|avg|mean|mittelwert|moyenne"
_TOTAL = rf"(^|[\W_])({_SUM_WORDS})($|[\W_])|{_UNSPACED_WORDS}"
_ONLY_TOTAL = rf"^\W*(grand )?({_SUM_WORDS}|{_UNSPACED_WORDS})\W*$"
_AVERAGE = rf"^\W*({_MEAN_WORDS})\W*$"
SUMMARY_LABEL = rf"(^|[\W_])({_SUM_WORDS}|{_MEAN_WORDS})($|[\W_])|{_UNSPACED_WORDS}"  # also within a whole line
_TELLING_LETTERS = b"lmv"  # each of these words has one, or is not ASCII
_ROUNDING = 0.005  # a total of unrounded values is not quite the sum of the rounded ones
_MOST_LEVELS = 6  # of subtotals, each of which adds up to the cases


def may_name_total(column: Column) -> bool:
    """False only where no cell has the label of a total. One search of all the bytes spares one of each cell."""
    if column.type != TEXT:
        return False

    def search(chunk: Column) -> bool:
        data = text_buffers(chunk)[1]
        return _may_spell_total(data) and occurs_in(data, f"{_SUM_WORDS}|{_MEAN_WORDS}|{_UNSPACED_WORDS}")

    return any(each(search, chunks(column), len(column)))


def _may_spell_total(data: NDArray[np.uint8]) -> bool:
    """Rules out numbers, dates, UUIDs and many other ids in a tenth of the time of a search."""
    highest = int(data.max(initial=0))
    if highest < ord("A"):
        return False
    lower_case = data | 0x20
    return highest > 0x7F or any((lower_case == letter).any() for letter in _TELLING_LETTERS)


def may_hold_bare_total(values: Floats) -> bool:
    """False only where no value is a half, a third or a quarter of the sum, as a grand total without a label is."""
    total = sum_of(values)
    extreme = np.fmax.reduce(values) if total > 0 else np.fmin.reduce(values)
    if not _any(rivals_the_sum(extreme, total)):
        return False
    return _any([_close(values, total / share).any() for share in (2, 3, 4)])


def rivals_the_sum(value: float, total: float) -> bool:
    return bool(total and abs(value) >= abs(total) / 5)


def labelled_totals(amounts: list[Floats], labels: list[Column]) -> Flags:
    """Rows that are called a total or an average, and are one."""
    nothing = np.zeros(len(amounts[0]), bool)
    named = [matches(column, _TOTAL) for column in labels]
    only = [matches(column, _ONLY_TOTAL) for column, rows in zip(labels, named, strict=True) if _any(rows)]
    averages = nothing.copy()
    for column in labels:
        average = matches(column, _AVERAGE)
        # Elsewhere the word is the name of a model or a grade.
        if _count(average) == 1 and _any(overall.is_last() and average[-3:].any()):
            averages |= average
    # The word may also be part of a real name, or fill a column of its own, so narrower readings follow the widest.
    for totals in (np.logical_or.reduce([nothing, *named]), *named, *only):
        if _any(found := _confirmed(amounts, totals, averages)):
            return found
    return nothing


def _confirmed(amounts: list[Floats], totals: Flags, averages: Flags) -> Flags:
    found, cases = np.zeros(len(totals), bool), ~(totals | averages)
    if not 2 <= _count(cases) < _length(cases):
        return found
    for values in amounts:
        if total := sum_of(values[cases]):
            grand = totals & _close(values, total)
            found |= grand | (averages & _close(values, total / _count(cases & ~np.isnan(values))))
            if _are_subtotals(np.nan_to_num(values), totals & ~grand, cases):
                found |= totals
    return found


def _are_subtotals(values: Floats, rows: Flags, cases: Flags) -> bool:
    """Whether the rows add up to the cases, once for each level, or most of them sum the cases just above."""
    if not 0 < (suspects := _count(rows)) < _count(cases):
        return False
    levels = sum_of(values[rows]) / sum_of(values[cases])
    if 1 <= round(levels) <= _MOST_LEVELS and _close(levels, round(levels), 1e-4):
        return True
    sums = np.diff(np.cumsum(np.where(cases, values, 0))[rows], prepend=0)
    lengths = np.diff(np.cumsum(cases)[rows], prepend=0)
    fitting = _count((lengths > 1) & (sums != 0) & (np.abs(values[rows] - sums) <= _ROUNDING * np.abs(sums)))
    return fitting >= 2 and fitting > 0.75 * suspects


def bare_totals(amounts: list[Floats], labels: list[Column]) -> Flags:
    """Rows that sum up the others and have no word for it."""
    for blank in map(is_blank, labels):  # SQL's ROLLUP leaves blank the labels that it sums over
        for values in amounts if 3 <= _count(blank) < _length(blank) - 3 else ():
            total = sum_of(values[~blank])
            grand = blank & _close(values, total)
            if total and _any(grand) and _are_subtotals(np.nan_to_num(values), blank & ~grand, ~blank):
                return blank
    return _lone_total(amounts, labels)


def _lone_total(amounts: list[Floats], labels: list[Column]) -> Flags:
    """A sum of the rest in a row that alone has no label or, where there are only numbers, in the last row."""
    sums = np.zeros(len(amounts[0]), bool)
    rows = _length(sums)
    for values in amounts if rows > 2 else ():
        if total := sum_of(values):
            sums |= _close(values, total / 2, _ROUNDING / 2)
    if not _any(sums):
        return sums
    # A numbered index, as pandas writes it, runs on into a totals row.
    blanks = [blank for column in labels if _any(~(blank := is_blank(column))) and not _counts_rows(column, rows)]
    if blanks:
        bare = np.logical_and.reduce(blanks)
        return np.asarray(sums & bare & (_count(bare) <= 3))
    is_last = np.zeros(len(sums), bool)
    is_last[-1] = overall.is_last()
    sums_of_rest = [sum_of(values[~is_last]) for values in amounts]
    pairs = zip(amounts, sums_of_rest, strict=True)
    is_exact = all(np.isnan(values[-1]) or _close(values[-1], total, 1e-9) for values, total in pairs)
    is_varied = _count(amounts[0] != 0) > 3 and rows * len(amounts) >= 8
    return sums & is_last & (is_exact and is_varied)


def _counts_rows(column: Column, rows: int) -> bool:
    starts_at_0 = overall.first("first cell", str(column[0].as_py())) == "0"
    return starts_at_0 and _any(overall.is_last() and str(column[-1].as_py()) == str(rows - 1))


def sum_of(values: Floats) -> float:
    total = values.sum()
    return float(overall.total("sum", np.nansum(values) if np.isnan(total) else total))


def _count(flags: Flags) -> int:
    return overall.count("count", flags)


def _length(flags: Flags) -> int:
    return overall.total("length", len(flags))


def _any(flags: ArrayLike) -> bool:
    return overall.some("any", np.any(flags))


def _close(values: Floats | float, target: float, tolerance: float = _ROUNDING) -> Flags:
    return np.asarray(np.abs(values - target) <= tolerance * abs(target))
