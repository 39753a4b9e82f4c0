"""The verdict across datasets. Their units may differ, so only ratios of scores are combined."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from evalreport.analysis.inference.intervals import Estimates, Interval
from evalreport.analysis.inference.scorer import Scorer
from evalreport.analysis.ranking import best_first, by_name, leaders
from evalreport.analysis.study import Study
from evalreport.metrics.catalogue import METRICS
from evalreport.metrics.record import Metric
from evalreport.plan.model import Decision
from evalreport.results.evaluation import AcrossDatasets, RankingWithout
from evalreport.sample import Floats, Ints


def _stand_in(errors: Floats) -> float:
    """A ratio to a perfect score has no size, so that counts as half of the next best, which overstates nothing."""
    return float(errors[errors > 0].min()) / 2 if (errors > 0).any() else 1.0


def _positive(errors: Floats) -> Floats:
    return np.where(errors > 0, errors, _stand_in(errors))


def geometric_means(errors: Floats) -> Floats:
    """Over the rows, relative to the best."""
    logs = np.log([_positive(row) for row in errors]).mean(axis=0)
    return np.exp(logs - logs.min())


def _on_log_scale(study: Study, metric: Metric) -> Scorer:
    """Where higher is better the loss is used, since a ratio of two R² means nothing."""
    scorer = study.scorer(metric)
    stand_in = _stand_in(scorer.errors)

    def log_error(mean_loss: Floats, *references: Floats) -> Floats:
        error = mean_loss if metric.higher_is_better else metric.score(mean_loss, *references)
        return np.log(np.where(error <= 0, stand_in, error))

    return study.scorer(replace(metric, score=log_error, higher_is_better=False, is_share=False))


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
    def __init__(self, studies: Mapping[str, Study], metric: Metric) -> None:
        self._scorers = {name: _on_log_scale(study, metric) for name, study in studies.items()}
        self._errors = np.exp([scorer.values for scorer in self._scorers.values()])
        self.losses = geometric_means(self._errors)
        self.shortfalls = [
            shortfall.model_copy(update={"dataset": name})
            for name, scorer in self._scorers.items()
            for shortfall in scorer.shortfalls
        ]

    def gaps(self, winners: Ints, losers: Ints) -> Interval:
        return _MeanLogRatio([scorer.gaps(winners, losers) for scorer in self._scorers.values()])

    def margin(self, decision: Decision, baseline: int) -> float:
        # A gap says by how much the baseline is worse; the margin, by how much the challenger must be better.
        remaining = 100 - decision.margin_amount
        return 100 * decision.margin_amount / remaining if remaining > 0 else np.inf

    @np.errstate(all="ignore")
    def as_percent(self, gaps: Floats, baseline: int) -> Floats:
        return 100 * gaps / (100 + gaps)

    def target_bounds(self, level: float) -> tuple[Floats, Floats, bool]:
        raise ValueError("a target needs a named dataset")

    def overview(self, models: Sequence[str], errors: Sequence[Mapping[str, Floats]]) -> AcrossDatasets:
        """`errors` are each dataset's, by metric."""

        def names(chosen: Sequence[int] | Ints) -> list[str]:
            return [models[model] for model in chosen]

        without = {}
        for row, dataset in enumerate(self._scorers):
            rest = geometric_means(np.delete(self._errors, row, axis=0))
            without[dataset] = RankingWithout(ranking=names(best_first(rest, models)), leaders=names(leaders(rest)))
        shared = [key for key in METRICS if all(key in dataset for dataset in errors)]
        means = {key: geometric_means(np.array([dataset[key] for dataset in errors])) for key in shared}
        metric_leaders = {key: names(leaders(mean)) for key, mean in means.items()}
        return AcrossDatasets(relative=by_name(models, self.losses), without=without, leaders=metric_leaders)
