"""The signs that a dataset is of a kind on which the calibration study finds the intervals too narrow."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from evalreport.analysis import blocks
from evalreport.analysis.plain import Json
from evalreport.analysis.scorer import Scorer
from evalreport.analysis.sums import Sums
from evalreport.sample import Floats

_STRETCHES = 24
_DRIFT = 0.3
_FEW_BLOCKS = 3
_SKEW = 0.35  # as when about eight units make up a score's whole uncertainty
_FEW_MISSES = 15
_FEW_GROUPS = 20
_MANY_CLOSE = 3
_WIDE_MARGIN = 0.1  # of the baseline's score


def limits(primary: Scorer, models: Sequence[str], verdict: Json) -> list[Json]:
    """A sentence for each limit that applies to the primary metric's intervals."""
    if primary.shortfalls:
        return []
    leader, *rivals = map(models.index, verdict["ranking"][:2])
    if verdict["baseline_test"]:
        rivals.append(models.index(verdict["baseline_test"]["baseline"]))
    design, close = primary.design, len(verdict["too_close_to_call"])
    narrowly = _narrowly_on_target(primary, models, verdict)
    found = {
        "drift": design.periods is not None and _drift(primary, leader, rivals),
        "near_target": narrowly
        and f"{narrowly} meets the target only narrowly, and a score's interval tends to err on the hopeful side.",
        "near_margin": _narrowly_within_wide_margin(primary, models, verdict)
        and f"{verdict['choice']} stays within the margin only narrowly, and the test of so wide a margin errs a "
        "little on the hopeful side.",
        "few_misses": primary.metric.is_share
        and min(primary.losses[leader], 1 - primary.losses[leader]) * design.effective_cases < _FEW_MISSES
        and "Few or no cases fall on one side of the tolerance, so the true share within it may lie outside its "
        "interval.",
        "large_misses": _is_skewed(primary, leader, rivals)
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


def _drift(primary: Scorer, leader: int, rivals: list[int]) -> str | None:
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
        return (
            f"The errors change so slowly that the time covered counts as only {fewest} independent stretches, so "
            "the intervals are wide, and even so are only a rough guide to other periods."
        )
    if blocks.autocorrelation(series(means)).max() > _DRIFT:
        return (
            "The errors, or the gaps between models, stay high or low for long stretches of time, so the intervals "
            "may be too narrow as a guide to other periods."
        )
    return None


def _far_behind(primary: Scorer, leader: int, rival: int) -> bool:
    return bool(primary.losses[rival] > primary.hopeless_ratio * primary.losses[leader])


def _narrowly_on_target(primary: Scorer, models: Sequence[str], verdict: Json) -> str | None:
    """The best model that meets the target, if an interval twice as wide would not show it."""
    tests = verdict["target_test"]
    met = tests and next((model for model in verdict["qualified"] if tests["models"][model]["outcome"] == "met"), None)
    if not met:
        return None
    value, bound = primary.values[models.index(met)], "low" if primary.metric.higher_is_better else "high"
    return met if abs(tests["target"] - value) < 2 * abs(tests["models"][met][bound] - value) else None


def _narrowly_within_wide_margin(primary: Scorer, models: Sequence[str], verdict: Json) -> bool:
    """The test takes the margin as known, though a share of the baseline's score is itself an estimate."""
    if verdict["action"] != "adopt":
        return False
    tests = verdict["baseline_test"]
    gap, margin = tests["models"][verdict["choice"]], tests["margin"]
    wide = margin < -_WIDE_MARGIN * abs(primary.values[models.index(tests["baseline"])])
    return bool(wide and gap["value"] - margin < 1.25 * (gap["value"] - gap["low"]))


def _is_skewed(primary: Scorer, leader: int, rivals: list[int]) -> bool:
    """Whether a few units make up the uncertainty of the leader's score, or that of a rival near it."""
    if primary.metric.quantile or primary.metric.is_share:
        return False
    if primary.metric.higher_is_better:  # R² hides the skew of its errors behind that of the outcomes
        mean_loss = replace(primary.metric, score=lambda loss, *references: loss, higher_is_better=False)
        primary = Scorer(mean_loss, primary.columns, primary.design, primary.confidence)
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
