"""Tells outcomes that repeat because a case was copied from those that repeat because they are counts or rounded."""

import math
from collections.abc import Mapping

import numpy as np

from evalreport.cases.alignment.codes import codes_of, combined, determines
from evalreport.sample import Flags, Floats, Ints
from evalreport.tables.arrays import encode, from_numpy, to_numpy

_BY_CHANCE = math.log(1e-7)  # the log of a probability too small for a coincidence
_FEWEST_COPIED = 5
_FEWEST_VALUES = 8
_MOST_LEVELS = 15  # of a designed experiment, which has as many cases at each


def case_column(actual: Floats, columns: Mapping[str, Ints]) -> str | None:
    """The finest of these columns of codes whose values recur, each always with the same outcome."""
    fitting = [name for name, codes in columns.items() if marks_copies(codes, actual)]
    return max(fitting, key=lambda name: np.count_nonzero(np.bincount(columns[name])), default=None)


def marks_copies(codes: Ints, actual: Floats) -> bool:
    """Whether many rows share their code with another, and always the outcome too."""
    sizes = np.bincount(codes)
    recurs = sizes > 1
    if 4 * sizes[recurs].sum() < len(codes) or not determines(codes, actual):
        return False
    outcome = np.empty(len(sizes))
    outcome[codes] = actual
    # Where most outcomes are 0, rows agree on that by chance.
    ties = _tie_sizes(outcome[recurs])
    return bool(ties.sum() - ties.max() >= _FEWEST_COPIED)


def repeat_like_copies(actual: Floats, errors: Floats | None = None, group: Ints | None = None) -> bool:
    """Judges by the values alone. Copies that stay within one group do not count."""
    sizes = _tie_sizes(actual)
    if len(sizes) < _FEWEST_VALUES or 3 * sizes[sizes > 1].sum() < len(actual):
        return False
    repeats = 1 if _is_balanced_design(actual, sizes, errors) else common_multiple(sizes)
    if repeats == 1 and not _repeat_unequally(actual, errors):
        return False
    if group is None:
        return True
    cells = combined(group, codes_of(actual))
    in_cell = np.bincount(cells)
    if repeats > 1:
        return not _nearly_all(in_cell % repeats == 0)
    once_in_each_group = np.empty(len(in_cell))
    once_in_each_group[cells] = actual
    return _repeat_unequally(once_in_each_group, None if errors is None else np.bincount(cells, errors) / in_cell)


def common_multiple(sizes: Ints) -> int:
    """The largest number that divides nearly all the sizes, beyond what chance would do. Otherwise 1."""
    if len(sizes) < _FEWEST_VALUES:
        return 1
    lowest = int(np.quantile(sizes, 0.2, method="lower"))
    small = [factor for factor in range(1, math.isqrt(lowest) + 1) if lowest % factor == 0]
    for repeats in sorted({*small, *(lowest // factor for factor in small)} - {1}, reverse=True):
        divides = sizes % repeats == 0
        # A Poisson count takes its likeliest value with a probability of about 0.4 / √mean.
        chance = float(np.maximum(1 / repeats, 0.4 / np.sqrt(sizes)).mean())
        if _nearly_all(divides) and _is_beyond_chance(divides, chance):
            return repeats
    return 1


def _tie_sizes(values: Floats) -> Ints:
    return np.unique(values, return_counts=True)[1]


def _is_balanced_design(actual: Floats, sizes: Ints, errors: Floats | None) -> bool:
    """As many cases at each dose or age: at a few levels, at evenly spaced ones, or with errors of their own."""
    if not _nearly_all(sizes == np.median(sizes)):
        return False
    values = np.unique(actual)
    gaps = np.diff(values)
    if len(sizes) <= _MOST_LEVELS or _nearly_all(np.isclose(gaps[1:], gaps[:-1], rtol=0.05, atol=0)):
        return True
    return not _errors_allow_copies(values, sizes, actual, errors)


def _repeat_unequally(actual: Floats, errors: Floats | None) -> bool:
    values, sizes = np.unique(actual, return_counts=True)
    if _ties_are_too_fine(values, sizes):
        return _errors_allow_copies(values, sizes, actual, errors)
    return errors is not None and _errors_follow_ties(values, sizes, actual, errors)


def _errors_allow_copies(values: Floats, sizes: Ints, actual: Floats, errors: Floats | None) -> bool:
    """Sales from a price list tie as copies do, but their errors do not go together."""
    if errors is None or (sizes[1:-1] == 1).all():
        return True
    return bool(_share_an_error(values, sizes, actual, errors).mean() > 0.45)


def _ties_are_too_fine(values: Floats, sizes: Ints) -> bool:
    """Nearly every value recurs a few times, and yet the values lie on no grid that would make them meet."""
    has_favourites = sizes.var() > 1.5 * sizes.mean()  # such as round prices
    if np.mean(sizes > 1) < 0.75 or has_favourites or len(values) < _FEWEST_VALUES:
        return False
    gaps = np.diff(values)
    # One of two neighbouring gaps is over twice the other for 2 in 3 unrounded values, and seldom on a grid so full.
    uneven = np.maximum(gaps[1:], gaps[:-1]) > 2.05 * np.minimum(gaps[1:], gaps[:-1])
    return uneven.mean() > 0.5 and _is_beyond_chance(uneven, 0.25)


def _errors_follow_ties(values: Floats, sizes: Ints, actual: Floats, errors: Floats) -> bool:
    """Whether the errors alone show copies, beyond what chance would do."""
    tied = np.flatnonzero(sizes[1:-1] > 1) + 1
    if len(tied) < _FEWEST_VALUES or 3 * sizes[tied].sum() < sizes[1:-1].sum():
        return False
    # Favourite values, such as whole packs, have errors of their own without being copies.
    if np.average(sizes[tied], weights=sizes[tied]) > 2.5 * np.median(sizes[tied]):
        return False
    stands_out = _share_an_error(values, sizes, actual, errors)
    return stands_out.mean() > 0.5 and _is_beyond_chance(stands_out, 0.3)


def _share_an_error(values: Floats, sizes: Ints, actual: Floats, errors: Floats) -> Flags:
    """For each tied outcome, whether its rows are much more alike in their errors than those of the next outcomes.

    Its mean error is set against the line between its neighbours' means, by a t statistic.
    """
    tied = np.flatnonzero(sizes[1:-1] > 1) + 1
    codes, found = encode(from_numpy(actual))
    ranks = np.searchsorted(values, to_numpy(found, np.float64))[codes]
    means = np.bincount(ranks, errors) / sizes
    spread = np.sqrt(np.bincount(ranks, (errors - means[ranks]) ** 2)[tied] / (sizes[tied] - 1))
    below, above = tied - 1, tied + 1
    along = (values[tied] - values[below]) / (values[above] - values[below])
    off_line = np.abs(means[tied] - (1 - along) * means[below] - along * means[above])
    by_chance = spread * np.sqrt(1 / sizes[tied] + (1 - along) ** 2 / sizes[below] + along**2 / sizes[above])
    quartile = 1.15 + 1.27 / (sizes[tied] - 1)  # |t| exceeds this once in four times, or less
    # Among very many cases any curvature is significant, so it must also be large.
    least = np.maximum(0.3 * spread, 1e-6 * np.abs(means).mean())
    return np.asarray(off_line > np.maximum(quartile * by_chance, least))


def _nearly_all(flags: Flags) -> bool:
    return bool(flags.mean() >= 0.8)


def _is_beyond_chance(hits: Flags, chance: float) -> bool:
    """By Chernoff's bound on the binomial tail."""
    share = float(hits.mean())
    if share <= chance:
        return False
    divergence = share * math.log(share / chance)
    if share < 1:
        divergence += (1 - share) * math.log((1 - share) / (1 - chance))
    return -len(hits) * divergence < _BY_CHANCE
