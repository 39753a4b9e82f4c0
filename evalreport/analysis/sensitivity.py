"""What would change the ranking: another metric, another cost of direction or of size, or fewer cases."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np

from evalreport.analysis import crossovers
from evalreport.analysis.flips import fewest_to_flip
from evalreport.analysis.plain import Json, named, number, numbers
from evalreport.analysis.profiles import Profile, worst_few
from evalreport.analysis.ranking import TIE, leaders, ranks
from evalreport.analysis.scorer import Scorer
from evalreport.analysis.study import Study
from evalreport.analysis.sums import runs
from evalreport.metrics import losses
from evalreport.sample import Floats, Ints

_CURVE_STEP = 4


def by_metric(study: Study, mean_losses: Mapping[str, Floats]) -> Json:
    """A metric that is undefined for some model ranks none, since that one might be the best."""
    ranked = {key: values for key, values in mean_losses.items() if np.isfinite(values).all()}
    return {
        "leaders": {key: study.names(leaders(values)) for key, values in ranked.items()},
        "ranks": {key: dict(zip(study.models, ranks(values).tolist(), strict=True)) for key, values in ranked.items()},
    }


def by_direction(study: Study) -> Json:
    too_low = study.columns(lambda batch: np.maximum(batch.error, 0)).means()
    too_high = study.columns(lambda batch: np.maximum(losses.overshoot(batch), 0)).means()
    declared, costs, quantile = None, study.settings.costs, study.settings.quantile
    if costs and isinstance(costs.under, float) and isinstance(costs.over, float) and costs.over:
        declared = costs.under / costs.over
    elif costs is None and quantile:
        declared = quantile / (1 - quantile)
    return {
        "cost_ratio_crossovers": crossovers.cost_ratio_crossovers(too_low, too_high, study.models),
        "direction": {
            "too_low": named(study.models, too_low),
            "too_high": named(study.models, too_high),
            "declared_ratio": declared,
        },
    }


def by_size(study: Study, profiles: Sequence[Profile], leader: int) -> Json:
    means = [profile.power_mean for profile in profiles]
    curves = np.array([mean.at(crossovers.POWERS) for mean in means])
    standing = {
        name: (profile.no_worse_than_leader, profile.no_better_than_leader)
        for model, (name, profile) in enumerate(zip(study.models, profiles, strict=True))
        if model != leader
    }
    return {
        "power_crossovers": crossovers.power_crossovers(means, curves, study.models),
        "power_curves": {
            "powers": numbers(crossovers.POWERS[::_CURVE_STEP].round(9)),
            "models": {name: numbers(curve[::_CURVE_STEP]) for name, curve in zip(study.models, curves, strict=True)},
        },
        "dominance": {
            "leader_dominates": [name for name, pair in standing.items() if pair == (False, True)],
            "dominate_leader": [name for name, pair in standing.items() if pair == (True, False)],
            "same_errors": [name for name, pair in standing.items() if pair == (True, True)],
        },
        "worst": {
            "cases": worst_few(len(study.sample)),
            "share_of_absolute": {
                name: number(p.worst_absolute) for name, p in zip(study.models, profiles, strict=True)
            },
            "share_of_squared": {name: number(p.worst_squared) for name, p in zip(study.models, profiles, strict=True)},
        },
    }


def by_cases(study: Study, primary: Scorer, order: Ints, describe: Callable[[int], str]) -> Json:
    flip = None if primary.metric.quantile else fewest_to_flip(primary.columns, int(order[0]), order[1:])
    if flip is None:
        return {"cases_to_flip": None, "flip": None}
    first = [describe(case) for case in flip.first.tolist()]
    return {"cases_to_flip": flip.cases, "flip": {"rival": study.models[flip.rival], "first_cases": first}}


def mae_against_rmse(study: Study, mean_losses: Mapping[str, Floats]) -> Json | None:
    """Where the two have no leader in common, on how many cases each leader is the closer."""
    first, second = leaders(mean_losses["mae"]), leaders(mean_losses["rmse"])
    if set(first) & set(second) or not second:
        return None
    absolute, closer = study.columns(losses.absolute), [0, 0]
    for run in runs(len(study.sample)):
        one, other = (absolute.loss(slice(model, model + 1), run) for model in (first[0], second[0]))
        closer[0] += int(np.count_nonzero(one < other * (1 - TIE)))
        closer[1] += int(np.count_nonzero(other < one * (1 - TIE)))
    return {
        "mae": {"model": study.models[first[0]], "closer_on": closer[0]},
        "rmse": {"model": study.models[second[0]], "closer_on": closer[1]},
    }
