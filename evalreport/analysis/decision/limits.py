"""The signs that a dataset is of a kind on which the calibration study finds the intervals too narrow."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from evalreport.analysis.findings import Finding
from evalreport.analysis.inference import blocks
from evalreport.analysis.inference.scorer import Scorer
from evalreport.analysis.summaries.sums import Sums
from evalreport.results.verdict import Verdict
from evalreport.sample import Floats

_STRETCHES = 24
_DRIFT = 0.3
_FEW_BLOCKS = 3
_SKEW = 0.35  # as when about eight units make up a score's whole uncertainty
_FEW_MISSES = 15
_FEW_GROUPS = 20
_MANY_CLOSE = 3
_WIDE_MARGIN = 0.1  # of the baseline's score


def limits(primary: Scorer, models: Sequence[str], verdict: Verdict) -> Iterator[Finding]:
    """Each limit that applies to the primary metric's intervals."""
    if primary.shortfalls:
        return
    design = primary.design
    leader, *rivals = map(models.index, verdict.ranking[:2])
    if verdict.baseline_test:
        rivals.append(models.index(verdict.baseline_test.baseline))
    if design.periods and (drift := _drift(primary, leader, rivals)):
        yield drift
    if narrowly := _narrowly_on_target(primary, models, verdict):
        yield Finding("near_target", narrowly)
    if _narrowly_within_wide_margin(primary, models, verdict):
        yield Finding("near_margin", verdict.choice)
    rarer_side = min(primary.losses[leader], 1 - primary.losses[leader])
    if primary.metric.is_share and rarer_side * design.effective_cases < _FEW_MISSES:
        yield Finding("few_misses")
    if _is_skewed(primary, leader, rivals):
        yield Finding("large_misses")
    if design.groups and not design.periods and (design.effective_groups or 0) < _FEW_GROUPS:
        yield Finding("few_groups")
    if len(verdict.too_close_to_call) >= _MANY_CLOSE:
        yield Finding("best_of_many", number=len(verdict.too_close_to_call) + 1)


def _drift(primary: Scorer, leader: int, rivals: list[int]) -> Finding | None:
    """Looks for memory in the leader's loss, and in its gap to each rival."""
    periods = primary.sums_by_unit(time=True)
    count = len(periods.weight)
    stretches = periods.pooled(blocks.block_starts(count, min(count // primary.design.horizon, _STRETCHES)))
    means = stretches.loss / stretches.weight
    # A rival that is far behind in every stretch may drift as it likes.
    near = [
        rival for rival in rivals if not _far_behind(primary, leader, rival) or (means[rival] < means[leader]).any()
    ]

    def series(values: Floats) -> Floats:
        return np.vstack([values[leader], values[near] - values[leader]])

    horizon = primary.design.horizon
    fewest = blocks.block_counts(series(periods.loss) / periods.weight, horizon).min()
    if fewest <= _FEW_BLOCKS and fewest < blocks.most_blocks(count, horizon):
        return Finding("drift", number=int(fewest))
    return Finding("drift") if blocks.autocorrelation(series(means)).max() > _DRIFT else None


def _far_behind(primary: Scorer, leader: int, rival: int) -> bool:
    return bool(primary.losses[rival] > primary.hopeless_ratio * primary.losses[leader])


def _narrowly_on_target(primary: Scorer, models: Sequence[str], verdict: Verdict) -> str | None:
    """The chosen model, if an interval twice as wide would not show it to meet the target."""
    if verdict.target_test is None or not verdict.qualified:
        return None
    chosen = verdict.qualified[0]
    value, bounds = primary.values[models.index(chosen)], verdict.target_test.models[chosen]
    bound = bounds.low if primary.metric.higher_is_better else bounds.high
    return chosen if abs(verdict.target_test.target - value) < 2 * abs(bound - value) else None


def _narrowly_within_wide_margin(primary: Scorer, models: Sequence[str], verdict: Verdict) -> bool:
    """The test takes the margin as known, though a share of the baseline's score is itself an estimate."""
    test = verdict.baseline_test
    if test is None or not verdict.qualified:
        return False
    gap = test.models[verdict.qualified[0]]
    assert test.margin is not None and gap.value is not None and gap.low is not None
    wide = test.margin < -_WIDE_MARGIN * abs(primary.values[models.index(test.baseline)])
    return bool(wide and gap.value - test.margin < 1.25 * (gap.value - gap.low))


def _is_skewed(primary: Scorer, leader: int, rivals: list[int]) -> bool:
    """Whether a few units make up the uncertainty of the leader's score, or that of a rival near it."""
    if primary.metric.quantile or primary.metric.is_share:
        return False
    if primary.metric.higher_is_better:  # R² hides the skew of its errors behind that of the outcomes
        mean_loss = replace(primary.metric, score=lambda loss, *references: loss, higher_is_better=False)
        primary = Scorer(mean_loss, primary.table, primary.design, primary.confidence)
    near = [leader, *(rival for rival in rivals if not _far_behind(primary, leader, rival))]
    errors, skews = np.array([(spread.error[near], spread.skew[near]) for spread in primary.own().spreads]).swapaxes(
        0, 1
    )
    if primary.design.periods is not None:  # a dozen blocks are too few to tell
        skews[0] = _skews(primary.sums_by_unit(time=True), primary.losses, near)
    with np.errstate(all="ignore"):
        return bool(((skews * (errors / np.hypot.reduce(errors)) ** 3).sum(axis=0) > _SKEW).any())


@np.errstate(all="ignore")
def _skews(units: Sums, means: Floats, models: list[int]) -> Floats:
    excess = units.loss[models] / means[models, None] - units.weight
    squares = excess * excess
    return np.einsum("ij,ij->i", squares, excess) / squares.sum(axis=1) ** 1.5
