"""All that is learnt from sorting one model's absolute errors, so that each is sorted once and then let go."""

from dataclasses import dataclass

import numpy as np

from evalreport.analysis.diagnostics.crossovers import PowerMean
from evalreport.analysis.diagnostics.dominance import never_worse
from evalreport.analysis.scores import ErrorQuantiles, quantiles_of_errors
from evalreport.analysis.study import Study
from evalreport.analysis.summaries.ordered import Ordered, SortedPart
from evalreport.metrics.of_points import MAE
from evalreport.sample import Floats, Ints
from evalreport.support import parallel


@dataclass(frozen=True)
class Profile:
    quantiles: ErrorQuantiles
    power_mean: PowerMean
    worst_absolute: float  # the share of the absolute error in the `worst_few` largest misses
    worst_squared: float
    no_worse_than_leader: bool  # under every symmetric convex loss
    no_better_than_leader: bool


def worst_few(cases: int) -> int:
    return max(1, cases // 100)


def profiles(study: Study, leader: int) -> list[Profile]:
    absolute, design = study.losses(MAE), study.design
    leading = absolute.ordered(leader)

    def profile(model: int) -> Profile:
        errors = leading if model == leader else absolute.ordered(model)
        power_mean = PowerMean.of(errors)
        return Profile(
            quantiles_of_errors(study, errors),
            power_mean,
            *_worst_shares(errors, power_mean, design.cases),
            no_worse_than_leader=model == leader or never_worse(errors, leading),
            no_better_than_leader=model == leader or never_worse(leading, errors),
        )

    return parallel.each(profile, range(len(study.models)), design.cases)


def _worst_shares(errors: Ordered, power_mean: PowerMean, cases: int) -> tuple[float, float]:
    if errors.largest == 0:
        return np.nan, np.nan
    others = cases - worst_few(cases)

    def least_of_the_worst(ordered: Ordered) -> Ints:
        return ordered.up_to.count.searchsorted([others], "right")

    errors = errors.opened(least_of_the_worst(errors))
    edge, up_to = int(least_of_the_worst(errors)[0]), errors.up_to
    threshold, means = errors.edges[edge], power_mean.at(np.array([1.0, 2.0]))

    def shares(values: Floats, weight: Floats | float) -> Floats:
        return np.array([(weight * values / means[0]).sum(), (weight * (values / means[1]) ** 2).sum()])

    def beyond(part: SortedPart) -> Floats:
        start = part.values.searchsorted(threshold, "right")
        return shares(part.values[start:], 1.0 if part.weight is None else part.weight[start:])

    weight_at_edge = errors.at.weight[edge] * (up_to.count[edge] - others) / errors.at.count[edge]
    absolute, squared = (errors.parts.merged(beyond) + shares(np.array([threshold]), weight_at_edge)) / up_to.weight[-1]
    return absolute, squared
