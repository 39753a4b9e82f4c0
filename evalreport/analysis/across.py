"""The verdict across datasets. Their units may differ, so only ratios of scores are combined."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from evalreport.analysis.design import Shortfall
from evalreport.analysis.intervals import Estimates, Interval
from evalreport.analysis.plain import Json, named, number
from evalreport.analysis.ranking import best_first, leaders
from evalreport.analysis.scorer import Scorer
from evalreport.metrics.record import Metric
from evalreport.plan.model import Decision
from evalreport.sample import Floats, Ints


def on_log_scale(metric: Metric) -> Metric:
    """R² goes through MSE and `within` through the share outside, since their own ratios mean nothing."""
    if metric.higher_is_better:
        return replace(metric, score=lambda loss, *references: np.log(loss), higher_is_better=False, is_share=False)
    return replace(metric, score=lambda *means: np.log(metric.score(*means)))


def geometric_means(scores: Floats) -> Floats:
    """Over the rows, relative to the best."""
    logs = np.log(scores).mean(axis=0)
    return np.exp(logs - logs.min())


@dataclass(frozen=True)
class _MeanLogRatio:
    """As a percentage. Averaging the bounds is safe however much the datasets overlap."""

    parts: Sequence[Estimates]

    @property
    def value(self) -> Floats:
        return self._percent([part.value for part in self.parts])

    def bounds(self, level: float) -> tuple[Floats, Floats]:
        lows, highs = zip(*(part.bounds(level) for part in self.parts), strict=True)
        return self._percent(lows), self._percent(highs)

    @staticmethod
    @np.errstate(over="ignore")
    def _percent(logs: Sequence[Floats]) -> Floats:
        return 100 * np.expm1(np.mean(logs, axis=0))


class AllDatasets:
    def __init__(self, scorers: Mapping[str, Scorer]) -> None:
        """The scorers are on the log scale."""
        self._scorers = scorers
        self._scores = np.exp([scorer.values for scorer in scorers.values()])
        self.losses = geometric_means(self._scores)
        self.shortfalls = [
            Shortfall(**limit, dataset=name) for name, scorer in scorers.items() for limit in scorer.shortfalls
        ]

    def gaps(self, winners: Ints, losers: Ints) -> Interval:
        return _MeanLogRatio([scorer.gaps(winners, losers) for scorer in self._scorers.values()])

    def margin(self, decision: Decision, baseline: int) -> float:
        # A gap says by how much the baseline is worse; the margin, by how much the challenger must be better.
        remaining = 100 - decision.margin_amount
        return 100 * decision.margin_amount / remaining if remaining > 0 else np.inf

    def as_percent(self, gap: float, baseline: int) -> float | None:
        return number(100 * gap / (100 + gap)) if gap > -100 else None

    def target_bounds(self, level: float) -> tuple[Floats, Floats, bool]:
        raise ValueError("a target needs a named dataset")

    def overview(self, models: Sequence[str]) -> Json:
        without = {}
        for row, dataset in enumerate(self._scorers):
            rest = geometric_means(np.delete(self._scores, row, axis=0))
            without[dataset] = {
                "ranking": [models[model] for model in best_first(rest)],
                "leaders": [models[model] for model in leaders(rest)],
            }
        return {"relative": named(models, self.losses), "without": without}
