"""Gaps between models as figures. Those of one table share their decimals, and the sentences repeat them."""

import math
from collections.abc import Collection

from evalreport.report.view import DatasetView
from evalreport.report.words.digits import Digits, rough_beside
from evalreport.results.base import Estimate
from evalreport.results.verdict import Verdict

_MOST_DECIMALS = 8


class GapFigures:
    def __init__(self, gaps: Collection[Estimate], digits: Digits | None, limit: float = 0) -> None:
        """`digits` are those of the scores, or None for percentages. `limit` is what a gap must exceed to pass."""
        self._limit = limit
        values = [gap.value for gap in gaps if gap.value]
        in_percent, digits = digits is None, digits or _for_percentages(values)
        self._is_scientific, usual = digits.scientific, digits.decimals
        # A bound that needs a hundredth of a percent takes it alone, lest every figure seem so exact.
        lows = [] if in_percent and usual else [gap.low for gap in gaps if gap.low]
        deciding = [*((value, 0) for value in values), *((low, -1) for low in lows)]
        needs_more = any(self._enough(value, toward, usual) == usual + 1 for value, toward in deciding)
        self._decimals = usual + 1 if needs_more else usual

    @classmethod
    def to_leader(cls, verdict: Verdict, dataset: DatasetView | None) -> "GapFigures":
        return cls(verdict.gaps.values(), dataset.digits() if dataset else None)

    def __call__(self, value: float, toward: int = 0) -> str:
        """`toward` rounds down (−1) or up (1), so that a bound is never printed tighter than it is."""
        decimals = None if self._is_scientific else self._enough(value, toward, self._decimals)
        if decimals is None:
            return rough_beside(value, self._limit, toward)
        return Digits(decimals)(_rounded(value, decimals, toward))

    def span(self, gap: Estimate) -> str:
        if gap.low is None and gap.high is None:
            return ""
        ends = ((gap.low, -1), (gap.high, 1))
        return " to ".join("no bound" if end is None else self(end, toward) for end, toward in ends)

    def _enough(self, value: float, toward: int, least: int) -> int | None:
        """The decimals that keep a figure on its own side of 0 and of the limit."""
        for decimals in range(least, _MOST_DECIMALS + 1):
            rounded = _rounded(value, decimals, toward)
            if all(_side(rounded, mark) == _side(value, mark) for mark in (0, self._limit)):
                return decimals
        return None


def _for_percentages(values: Collection[float]) -> Digits:
    sizes = [abs(value) for value in values] or [0]
    if min(sizes) >= 10:
        return Digits(0)
    return Digits(1 if max(sizes) >= 1 else 2)


def _rounded(value: float, decimals: int, toward: int) -> float:
    steps = round(value * 10**decimals, 9)
    return (math.floor(steps) if toward < 0 else math.ceil(steps) if toward else round(steps)) / 10**decimals


def _side(value: float, mark: float) -> int:
    return 0 if math.isclose(value, mark) else 1 if value > mark else -1
