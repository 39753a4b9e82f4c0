"""The signs that a dataset is of a kind on which the calibration study finds the intervals too narrow."""

import numpy as np

from evalreport.analysis import blocks
from evalreport.analysis.plain import Json
from evalreport.analysis.ranking import best_first
from evalreport.analysis.scorer import Scorer
from evalreport.sample import Ints

_SKEW = 0.3  # as when about ten units make up a score's whole uncertainty
_FEW_MISSES = 15
_FEW_GROUPS = 20
_STRETCHES = 24
_DRIFT = 0.3
_MANY_CLOSE = 3


def limits(primary: Scorer, verdict: Json) -> list[Json]:
    """A sentence for each limit that applies to the primary metric's intervals."""
    if primary.shortfalls:
        return []
    design, best = primary.design, best_first(primary.losses)[:2]
    close = len(verdict["too_close_to_call"])
    found = {
        "drift": _drifts(primary, best)
        and "The errors stay high or low for long stretches of time, so the intervals may be too narrow, and a lead "
        "may belong to this period only.",
        "few_misses": _has_few_misses(primary, best[0])
        and "Few or no cases fall on one side of the tolerance, so the true share within it may lie outside its "
        "interval.",
        "large_misses": _is_skewed(primary, best)
        and "A small part of the data holds much of the error, so the true scores may be worse than their intervals "
        "suggest.",
        "few_groups": design.periods is None
        and design.groups is not None
        and (design.effective_groups or 0) < _FEW_GROUPS
        and "The groups are few, or a few outweigh the rest, so on other groups the scores may be worse than their "
        "intervals suggest.",
        "best_of_many": close >= _MANY_CLOSE
        and f"The leader is the best of {close + 1} models that are too close to call, so luck probably flatters its "
        "score and its lead.",
    }
    return [{"code": code, "message": message} for code, message in found.items() if message]


def _drifts(primary: Scorer, best: Ints) -> bool:
    """Whether the leader's loss, or its gap to the runner-up, is alike in neighbouring stretches of periods."""
    if primary.design.periods is None:
        return False
    periods = primary.sums_by_unit(time=True)
    count = len(periods.weight)
    stretches = periods.pooled(blocks.block_starts(count, min(count, _STRETCHES)))
    leader, runner_up = stretches.loss[best[[0, -1]]] / stretches.weight
    return bool(blocks.autocorrelation(np.array([leader, runner_up - leader])).max() > _DRIFT)


def _has_few_misses(primary: Scorer, leader: int) -> bool:
    share = primary.losses[leader]
    return primary.metric.is_share and min(share, 1 - share) * primary.design.effective_cases < _FEW_MISSES


def _is_skewed(primary: Scorer, best: Ints) -> bool:
    """A rival that is far behind cannot put the leader's score in doubt, so only one that is near counts."""
    if primary.metric.quantile or primary.metric.is_share:
        return False
    near = best[primary.losses[best] <= 2 * primary.losses[best[0]]]
    worse = -1 if primary.metric.higher_is_better else 1
    return any((worse * spread.skew[near] > _SKEW).any() for spread in primary.own().spreads)
