"""Bounds for a model's own mean. A sample tends to lack its worst units, so they allow for one that was not seen."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from math import isqrt
from typing import NamedTuple

import numpy as np

from evalreport.analysis.inference.design import whole_groups
from evalreport.analysis.inference.spreads import (
    Bounds,
    Spread,
    all_views,
    moments_of,
    ratio,
    spread_of,
    together,
    widest,
)
from evalreport.analysis.inference.units import Units, in_chunks
from evalreport.analysis.summaries.sums import Sums
from evalreport.sample import Floats

_LONGEST_TAIL = 50
_FEW_UNITS = 6
_FEW_GROUPS = 20
_TAIL_PER_SKEW = 8
_LEAST_FREEDOM = 4


class _Influence(NamedTuple):
    """Of how far the means move as each unit is left out."""

    moments: Floats
    extremes: Floats


@dataclass(frozen=True)
class UnseenUnit:
    keep: Callable[[Floats, Floats], Floats]  # from the extremes so far, and further shifts, to the extremes
    unseen: Callable[[Floats, int], Floats]  # from the extreme units' z, and how many units there are


def _lowest(kept: Floats, shifts: Floats) -> Floats:
    """In order. The worst units are those without which the mean falls most."""
    if kept.shape[1] > _LONGEST_TAIL:
        shifts = shifts.compress((shifts < kept[:, -1:]).any(axis=0), axis=1)
    return np.sort(np.concatenate([kept, shifts], axis=1))[:, : _LONGEST_TAIL + 1]


def _unseen_loss(z: Floats, count: int) -> Floats:
    """What one more unit would add to a mean of 1, were it as bad as the tail predicts once in four samples."""
    largest = np.maximum(1 + (count - 1) * z[:, : isqrt(count) + 1], 1)
    in_tail = largest[:, 1:] > 1 + 1e-9
    length = in_tail.sum(axis=1)
    threshold = largest[np.arange(len(z)), length]
    logs = np.log(largest[:, :-1] / threshold[:, None])
    tail_index = (logs * in_tail).sum(axis=1) / np.maximum(length, 1)  # Hill's estimate
    stretched = largest[:, 0] ** (1 + _FEW_UNITS / count)  # a handful of units shows no tail
    return (np.maximum(stretched, threshold * (4 * length) ** tail_index) - 1) / count


def _ends(kept: Floats, shifts: Floats) -> Floats:
    both = np.column_stack([kept, shifts.min(axis=1), shifts.max(axis=1)])
    return np.column_stack([both.min(axis=1), both.max(axis=1)])


FROM_THE_TAIL = UnseenUnit(_lowest, _unseen_loss)
LIKE_THE_LARGEST = UnseenUnit(_ends, lambda z, count: np.abs(z).max(axis=1))


@dataclass(frozen=True)
class OwnViews:
    plain: list[Spread]
    cautious: list[Spread]  # with the unseen unit
    skew: Floats  # over single periods, groups or cases
    unseen_across: Floats  # what an unseen group or case would add


def own_views(units: Units, shifts_of: Callable[[Sums], Floats], allowance: UnseenUnit) -> OwnViews:
    rows, periods = units.table.rows, units.design.periods

    def summarise(chunks: Iterable[Sums]) -> _Influence:
        moments, extremes = np.zeros((3, rows)), np.empty((rows, 0))
        for chunk in chunks:
            shifts = shifts_of(chunk)
            moments += moments_of(shifts)
            extremes = allowance.keep(extremes, shifts)
        return _Influence(moments, extremes)

    def merge(first: _Influence, second: _Influence) -> _Influence:
        return _Influence(first.moments + second.moments, allowance.keep(first.extremes, second.extremes))

    def unseen(influence: _Influence, count: int) -> Floats:
        return allowance.unseen(influence.moments[0, :, None] / count - influence.extremes, count)

    over_time, cautious_over_time, singly = [], [], []
    if periods:
        over_time = units.views_over_time(shifts_of(units.blocks), units.memory(rows, lambda loss, some: loss[some]))
        by_period = summarise(in_chunks(units.periods, rows))
        unseen_period = unseen(by_period, periods)
        if spells := units.design.spells:
            stretches = units.pooled(spells.stretches)
            unseen_spell = unseen(summarise([stretches]), spells.stretches) * spells.lengths(stretches)
            unseen_period = np.maximum(unseen_period, unseen_spell)
        cautious_over_time = [view.with_unseen(unseen_period) for view in over_time]
        singly.append(spread_of(by_period.moments, periods, periods))
    across = cautious_across = None
    unseen_across = np.zeros(rows)
    if found := units.across(summarise, rows, merge):
        across = units.view_across(found.moments)
        unseen_across = unseen(found, units.count_across)
        cautious_across = across.with_unseen(unseen_across)
        singly.append(across)
    skew = together(*singly).skew if len(singly) > 1 else singly[0].skew
    return OwnViews(all_views(over_time, across), all_views(cautious_over_time, cautious_across), skew, unseen_across)


def _reach(views: list[Spread], level: float) -> Floats:
    return np.maximum.reduce([view.t(level) * view.error for view in views])


def loss_factors(views: OwnViews, level: float, over_time: bool) -> Bounds:
    """The bounds of a mean loss as multiples of it, from views of shifts that are shares of it."""
    below, reach = widest(views.plain, level)[0], _reach(views.cautious, level)
    return np.exp(-below) if over_time else np.maximum(1 - below, 0), np.exp(reach + reach**2 / 2)


def with_heavier_tails(view: Spread) -> Spread:
    """For a signed mean, which has no one bad side. A sample that lacks its tail shows it only by a little skew."""
    freedom = 1 / (1 / view.freedom + _TAIL_PER_SKEW * view.skew**2)
    return replace(view, freedom=np.maximum(freedom, np.minimum(view.freedom, _LEAST_FREEDOM)))


class Shares:
    """The means of losses that are 0 or 1."""

    def __init__(self, units: Units) -> None:
        self.value, self._design = units.means.clip(0, 1), units.design
        self._views = own_views(units, units.mean_shifts, LIKE_THE_LARGEST)

    def steps(self, level: float) -> Floats:
        """For each view, t over the root of the number of independent cases that the share is worth."""
        variance, least = self.value * (1 - self.value), 1 / self._design.effective_cases
        variance[variance < 1e-12] = 0
        views = self._views.cautious
        return np.array([view.t(level) * np.sqrt(np.maximum(ratio(view.error**2, variance), least)) for view in views])

    def bounds(self, level: float) -> Bounds:
        """Wilson's interval. Where cases come in clusters, a share that is too low also looks too steady."""
        share, design, step = self.value, self._design, self.steps(level)
        centre, half = share + step**2 / 2, step * np.sqrt(share * (1 - share) + step**2 / 4)
        low, high = ((centre - half) / (1 + step**2)).min(axis=0), ((centre + half) / (1 + step**2)).max(axis=0)
        if design.periods or design.groups:
            high = np.maximum(high, share / np.maximum(1 - ratio(_reach(self._views.plain, level), share), 0.1))
        if design.groups and (groups := design.effective_groups) and whole_groups(groups) < _FEW_GROUPS:
            high = np.maximum(high, (share * groups + 1) / (groups + 1))  # one more group, wholly outside
        return low.clip(0, share), high.clip(share, 1)
