"""The verdict across datasets. Their units may differ, so only ratios of scores are combined."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from evalreport.analysis.decision.evidence import OverBaseline, over_groups_alone
from evalreport.analysis.inference.design import LEAST_EFFECTIVE_UNITS
from evalreport.analysis.inference.intervals import Estimates, unbounded
from evalreport.analysis.inference.scorer import Scorer
from evalreport.analysis.inference.spreads import Bounds, Spread, moments_of, spread_of
from evalreport.analysis.ranking import best_first, by_name, leaders
from evalreport.metrics.catalogue import METRICS
from evalreport.plan.model import Decision
from evalreport.results.evaluation import AcrossDatasets, RankingWithout
from evalreport.results.verdict import Shortfall
from evalreport.sample import Floats, Ints


def _stand_in(errors: Floats) -> Floats:
    """A ratio to a perfect score has no size, so that counts as half of the next best, which overstates nothing."""
    next_best = errors.min(axis=-1, where=errors > 0, initial=np.inf, keepdims=True)
    return np.where(next_best < np.inf, next_best / 2, 1)


def geometric_means(errors: Floats) -> Floats:
    """Over the rows, relative to the best."""
    logs = np.log(np.where(errors > 0, errors, _stand_in(errors))).mean(axis=0)
    return np.exp(logs - logs.min())


def _on_log_scale(scorer: Scorer) -> Scorer:
    """Where higher is better the loss is used, since a ratio of two R² means nothing."""
    metric, stand_in = scorer.metric, _stand_in(scorer.errors)

    def log_error(mean_loss: Floats, *references: Floats) -> Floats:
        error = mean_loss if metric.higher_is_better else metric.score(mean_loss, *references)
        return np.log(np.where(error <= 0, stand_in, error))

    logged = replace(metric, score=log_error, higher_is_better=False, is_share=False)
    return Scorer(logged, scorer.table, scorer.design, scorer.confidence)


def _as_excess(log_ratio: Floats) -> Floats:
    """By what percentage the loser's score exceeds the winner's."""
    return 100 * np.expm1(log_ratio)


def _as_gain(log_ratio: Floats) -> Floats:
    """By what percentage the winner's score is below the loser's."""
    return -100 * np.expm1(-log_ratio)


@dataclass(frozen=True)
class _MeanLogRatio:
    parts: Sequence[Estimates]  # one for each dataset
    across: str | None
    has_interval: bool
    shown: Callable[[Floats], Floats] = _as_excess

    @property
    def value(self) -> Floats:
        return self.shown(np.mean([part.value for part in self.parts], axis=0))

    @np.errstate(all="ignore")
    def bounds(self, level: float) -> Bounds:
        if not self.has_interval:
            return unbounded(self.value)
        values = np.array([part.value for part in self.parts])
        lows, highs = np.swapaxes([part.bounds(level) for part in self.parts], 0, 1)
        if self.across is None:  # safe however much the datasets overlap
            return self.shown(lows.mean(axis=0)), self.shown(highs.mean(axis=0))
        widths = _of_independent(values - lows, highs - values)
        if self.across == "sampled":
            widths = np.maximum(widths, _between(values).half_widths(level))
        return self.shown(values.mean(axis=0) - widths[0]), self.shown(values.mean(axis=0) + widths[1])


def _of_independent(below: Floats, above: Floats) -> Floats:
    """The half-widths of the mean. Chance averages out over the datasets, but a skew that they share does not."""
    core = np.hypot.reduce(np.minimum(below, above)) / len(below)
    lean = (above - below).mean(axis=0)
    return core + np.maximum([-lean, lean], 0)


def _between(values: Floats) -> Spread:
    """With the datasets as the units."""
    count = len(values)
    return spread_of(moments_of((values.mean(axis=0) - values).T / (count - 1)), count, count)


class AllDatasets:
    def __init__(self, scorers: Mapping[str, Scorer], across: str | None) -> None:
        """`scorers` are each dataset's, for the primary metric."""
        self._plain, self._across = scorers, across
        self._scorers = {name: _on_log_scale(scorer) for name, scorer in scorers.items()}
        self._errors = np.exp([scorer.values for scorer in self._scorers.values()])
        self.losses = geometric_means(self._errors)
        self.shortfalls = [
            shortfall.model_copy(update={"dataset": name})
            for name, scorer in scorers.items()
            for shortfall in scorer.shortfalls
        ]
        if across == "sampled" and len(scorers) < LEAST_EFFECTIVE_UNITS:
            self.shortfalls.append(Shortfall(of="datasets", have=len(scorers), need=LEAST_EFFECTIVE_UNITS))

    def gaps(self, winners: Ints, losers: Ints, baseline: int | None = None) -> _MeanLogRatio:
        parts = [scorer.gaps(winners, losers) for scorer in self._scorers.values()]
        return _MeanLogRatio(parts, self._across, has_interval=not self.shortfalls)

    def over_baseline(self, challengers: Ints, baseline: int, decision: Decision) -> OverBaseline:
        gaps = self.gaps(challengers, np.full_like(challengers, baseline))
        # A gap says by how much the baseline is worse; the margin, by how much the challenger must be better.
        remaining = 100 - decision.margin_amount
        margin = 100 * decision.margin_amount / remaining if remaining > 0 else np.inf
        return OverBaseline(gaps, replace(gaps, shown=_as_gain), margin)

    def on_these_periods(self) -> "AllDatasets | None":
        if {limit.of for limit in self.shortfalls} != {"periods"}:
            return None
        scorers = {name: over_groups_alone(scorer) or scorer for name, scorer in self._plain.items()}
        return None if any(scorer.shortfalls for scorer in scorers.values()) else AllDatasets(scorers, self._across)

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
