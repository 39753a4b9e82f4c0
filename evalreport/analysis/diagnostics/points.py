"""What the errors of point forecasts say about the ranking: their direction, their size, and the worst of them."""

from collections.abc import Mapping, Sequence

import numpy as np

from evalreport.analysis.diagnostics import crossovers
from evalreport.analysis.diagnostics.profiles import Profile, worst_few
from evalreport.analysis.ranking import TIE, by_name, leaders
from evalreport.analysis.scores import MetricScores
from evalreport.analysis.study import Study
from evalreport.analysis.summaries.losses import only
from evalreport.metrics.of_points import MAE, RMSE
from evalreport.metrics.record import Settings
from evalreport.results.sensitivity import (
    CloserOn,
    Direction,
    Dominance,
    MaeAgainstRmse,
    PointSensitivity,
    PowerCurves,
    Sensitivity,
    WorstMisses,
)
from evalreport.sample import Ints, Sample
from evalreport.support import parallel
from evalreport.support.chunks import cached_chunks

_CURVE_STEP = 4


def with_point_errors(
    general: Sensitivity, study: Study, scored: Mapping[str, MetricScores], profiles: Sequence[Profile], leader: int
) -> PointSensitivity:
    models = study.models
    sides = [study.table(lambda batch: batch.error.clip(min=0)), study.table(lambda batch: -batch.error.clip(max=0))]
    too_low, too_high = parallel.each(lambda side: side.means(), sides, study.design.cases)
    means = [profile.power_mean for profile in profiles]
    curves = np.array([mean.at(crossovers.POWERS) for mean in means])
    return PointSensitivity(
        **dict(general),
        cost_ratio_crossovers=crossovers.cost_ratio_crossovers(too_low, too_high, models),
        direction=Direction(
            too_low=by_name(models, too_low),
            too_high=by_name(models, too_high),
            # The prices of a distribution pick its quantile, and say nothing of its point forecast.
            declared_ratio=None if study.shape.levels else _declared_ratio(study.settings),
        ),
        power_crossovers=crossovers.power_crossovers(means, curves, models),
        power_curves=PowerCurves(
            powers=crossovers.POWERS[::_CURVE_STEP].round(9).tolist(),
            models=dict(zip(models, curves[:, ::_CURVE_STEP].tolist(), strict=True)),
        ),
        dominance=_dominance(models, profiles, leader),
        worst=WorstMisses(
            cases=worst_few(study.design.cases),
            share_of_absolute=by_name(models, [profile.worst_absolute for profile in profiles]),
            share_of_squared=by_name(models, [profile.worst_squared for profile in profiles]),
        ),
        mae_against_rmse=_mae_against_rmse(study, scored),
    )


def _declared_ratio(settings: Settings) -> float | None:
    """Of the price of too low to that of too high."""
    costs, quantile = settings.costs, settings.declared_quantile
    if costs and isinstance(costs.under, float) and isinstance(costs.over, float) and costs.over:
        return costs.under / costs.over
    return quantile / (1 - quantile) if costs is None and quantile else None


def _dominance(models: Sequence[str], profiles: Sequence[Profile], leader: int) -> Dominance:
    standings = [(profile.no_worse_than_leader, profile.no_better_than_leader) for profile in profiles]

    def rivals(no_worse: bool, no_better: bool) -> list[str]:
        return [
            name for model, name in enumerate(models) if model != leader and standings[model] == (no_worse, no_better)
        ]

    return Dominance(
        leader_dominates=rivals(no_worse=False, no_better=True),
        dominate_leader=rivals(no_worse=True, no_better=False),
        same_errors=rivals(no_worse=True, no_better=True),
    )


def _mae_against_rmse(study: Study, scored: Mapping[str, MetricScores]) -> MaeAgainstRmse | None:
    """Where the two have no leader in common, on how many cases each leader is the closer."""
    by_mae, by_rmse = leaders(scored[MAE.key].losses), leaders(scored[RMSE.key].losses)
    if set(by_mae) & set(by_rmse) or not by_rmse:
        return None
    absolute = study.losses(MAE)

    def summarise(part: Sample) -> Ints:
        closer = np.zeros(2, np.intp)
        for cases in cached_chunks(len(part)):
            one, other = (absolute.loss(part, only(model), cases) for model in (by_mae[0], by_rmse[0]))
            closer += np.count_nonzero(one < other * (1 - TIE)), np.count_nonzero(other < one * (1 - TIE))
        return closer

    first, second = study.parts.merged(summarise).tolist()
    return MaeAgainstRmse(
        mae=CloserOn(model=study.models[by_mae[0]], closer_on=first),
        rmse=CloserOn(model=study.models[by_rmse[0]], closer_on=second),
    )
