"""The signs that a dataset is of a kind on which the calibration study finds the intervals too narrow."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from evalreport.analysis.findings import Finding
from evalreport.analysis.inference.blocks import autocorrelation
from evalreport.analysis.inference.scorer import Scorer
from evalreport.analysis.inference.spells import Spells
from evalreport.results.verdict import Verdict

_DRIFT = 0.3
_FAR_BEHIND = 2  # times the leader's errors
_SKEW = 0.35  # as when about eight units make up a score's whole uncertainty
_MANY_CLOSE = 3


def limits(primary: Scorer, models: Sequence[str], verdict: Verdict) -> Iterator[Finding]:
    """Each limit that applies to the primary metric's intervals."""
    if primary.shortfalls:
        return
    leader, *rivals = map(models.index, verdict.ranking[:2])
    if verdict.baseline_test:
        rivals.append(models.index(verdict.baseline_test.baseline))
    if spells := primary.design.spells:
        if _drifts(primary, spells, leader, rivals):
            yield Finding("drift")
    elif primary.design.periods:
        yield Finding("few_periods", number=primary.units.layout.stretches)
    if _is_skewed(primary, leader, rivals):
        yield Finding("large_misses")
    if len(verdict.too_close_to_call) >= _MANY_CLOSE:
        yield Finding("best_of_many", number=len(verdict.too_close_to_call) + 1)


def _drifts(primary: Scorer, spells: Spells, leader: int, rivals: list[int]) -> bool:
    """Looks for memory in the leader's loss and bias, and in its gap to each rival."""
    stretches = primary.units.pooled(spells.stretches)
    means = stretches.loss / stretches.weight
    # A rival that is far behind in every stretch may drift as it likes.
    near = [
        rival for rival in rivals if not _far_behind(primary, leader, rival) or (means[rival] < means[leader]).any()
    ]
    of_losses = autocorrelation(np.vstack([means[leader], means[near] - means[leader]]))
    return bool(max(of_losses.max(), spells.memory_of_bias[leader]) > _DRIFT)


def _far_behind(primary: Scorer, leader: int, rival: int) -> bool:
    return bool(primary.losses[rival] > _FAR_BEHIND ** max(primary.metric.degree, 1) * primary.losses[leader])


def _is_skewed(primary: Scorer, leader: int, rivals: list[int]) -> bool:
    """Whether a few units make up the uncertainty of the leader's score, or that of a rival near it."""
    metric = primary.metric
    if metric.quantile or metric.is_share:
        return False
    if metric.higher_is_better:  # R² hides the skew of its errors behind that of the outcomes
        mean_loss = replace(metric, score=lambda loss: loss, references=None, higher_is_better=False)
        primary = Scorer(mean_loss, replace(primary.table, references=None), primary.design, primary.confidence)
    near = [leader, *(rival for rival in rivals if not _far_behind(primary, leader, rival))]
    return bool((primary.own_views().skew[near] > _SKEW).any())
