"""All that is learnt from sorting one model's absolute errors, so that each is sorted once and then let go."""

from dataclasses import dataclass

import numpy as np

from evalreport.analysis.crossovers import PowerMean
from evalreport.analysis.ordered import Ordered, Quantile
from evalreport.analysis.ranking import TIE
from evalreport.analysis.sums import Columns, runs
from evalreport.metrics.catalogue import METRICS
from evalreport.sample import Floats
from evalreport.support import parallel

_LEVELS = [metric.quantile for metric in METRICS.values() if metric.quantile is not None]


@dataclass(frozen=True)
class Profile:
    quantiles: dict[float, Quantile]
    power_mean: PowerMean
    worst_absolute: float  # the share of the absolute error in the `worst_few` largest misses
    worst_squared: float
    no_worse_than_leader: bool  # under every symmetric convex loss
    no_better_than_leader: bool


@dataclass(frozen=True)
class _Tail:
    """The running sum of the errors from the largest down, against the running sum of their weights."""

    sums: Floats
    weights: Floats | None

    @classmethod
    def of(cls, errors: Ordered) -> "_Tail":
        """Overwrites the errors."""
        descending = errors.values[::-1]
        if errors.weight is None:
            return cls(np.cumsum(descending, out=descending), None)
        weight = errors.weight[::-1]
        return cls(np.append(0, (descending * weight).cumsum()), np.append(0, weight.cumsum()))

    def never_above(self, other: "_Tail") -> bool:
        # Both curves are concave and piecewise linear, so this one's corners are the only places to look.
        def theirs(run: slice) -> Floats:
            if self.weights is None or other.weights is None:
                return other.sums[run]
            return np.interp(self.weights[run], other.weights, other.sums)

        return all((self.sums[run] <= theirs(run) * (1 + TIE)).all() for run in runs(len(self.sums)))


def worst_few(cases: int) -> int:
    return max(1, cases // 100)


def profiles(absolute: Columns, leader: int, effective_cases: float, confidence: float) -> list[Profile]:
    def study(model: int, leading: _Tail | None) -> tuple[Profile, _Tail]:
        errors = Ordered(absolute.row(model), absolute.weight)
        quantiles = {level: errors.quantile(level, effective_cases, confidence) for level in _LEVELS}
        power_mean = PowerMean.of(errors)
        shares = _worst_shares(errors, power_mean)
        tail = _Tail.of(errors)
        dominance = (True, True) if leading is None else (tail.never_above(leading), leading.never_above(tail))
        return Profile(quantiles, power_mean, *shares, *dominance), tail

    own, leading = study(leader, None)
    return parallel.each(
        lambda model: own if model == leader else study(model, leading)[0], range(absolute.rows), absolute.cases
    )


def _worst_shares(errors: Ordered, power_mean: PowerMean) -> tuple[float, float]:
    if power_mean.largest == 0:
        return np.nan, np.nan
    worst = slice(-worst_few(len(errors.values)), None)
    weight = 1 / len(errors.values) if errors.weight is None else errors.weight[worst] / errors.weight.sum()
    mae, rmse = power_mean.at(np.array([1.0, 2.0]))
    return float((weight * errors.values[worst] / mae).sum()), float(
        (weight * (errors.values[worst] / rmse) ** 2).sum()
    )
