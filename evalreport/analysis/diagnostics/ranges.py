"""Whether distributions can be trusted, level by level, and who leads at each."""

from dataclasses import dataclass

import numpy as np

from evalreport.analysis.ranking import leaders
from evalreport.analysis.study import Study
from evalreport.analysis.summaries.losses import EVERY
from evalreport.analysis.summaries.sums import row_counts, row_sums
from evalreport.metrics.catalogue import METRICS
from evalreport.metrics.of_points import COST
from evalreport.metrics.quantile_losses import pinball
from evalreport.results.forecasts import ModelRanges, Ranges
from evalreport.sample import Flags, Floats, Ints, Sample
from evalreport.support.chunks import cached_chunks


@dataclass(frozen=True)
class _LevelSums:
    pinball: Floats  # by model and level
    at_or_below: Floats  # likewise: the weight of the outcomes that are no higher than the quantile
    crossed: Ints  # by model: the cases whose quantiles are out of order
    weight: float

    def __add__(self, other: "_LevelSums") -> "_LevelSums":
        return _LevelSums(
            self.pinball + other.pinball,
            self.at_or_below + other.at_or_below,
            self.crossed + other.crossed,
            self.weight + other.weight,
        )


def ranges(study: Study) -> Ranges:
    levels = study.shape.levels
    giving = [model for model, form in enumerate(study.forms) if form.kind != "point"]

    sums = study.parts.merged(_level_sums)
    losses, at_or_below = sums.pinball / sums.weight, 100 * sums.at_or_below / sums.weight
    models = {
        study.models[model]: ModelRanges(
            kind=study.forms[model].kind,
            at_or_below=at_or_below[model].tolist(),
            pinball=losses[model].tolist(),
            crossed=int(sums.crossed[model]),
        )
        for model in giving
    }
    return Ranges(
        levels=list(levels),
        intervals=list(study.settings.intervals),
        models=models,
        leaders=[study.names([giving[best] for best in leaders(column)]) for column in losses[giving].T],
        scored_levels=_scored_levels(study),
    )


def _level_sums(part: Sample) -> _LevelSums:
    assert part.quantiles is not None
    models = len(part.quantiles)
    losses, at_or_below = np.zeros((2, models, len(part.levels)))
    crossed = np.zeros(models, np.intp)
    for cases in cached_chunks(len(part), models):
        quantiles, weight = part.quantiles[:, :, cases], None if part.weight is None else part.weight[cases]
        for index, level in enumerate(part.levels):
            error = part.actual[cases] - quantiles[:, index]
            at_or_below[:, index] += _weight_of(error <= 0, weight)
            losses[:, index] += _weighted_sums(pinball(error, level), weight)
        crossed += row_counts(np.logical_or.reduce(quantiles[:, 1:] < quantiles[:, :-1], axis=1))
    return _LevelSums(losses, at_or_below, crossed, len(part) if part.weight is None else float(part.weight.sum()))


def _weighted_sums(values: Floats, weight: Floats | None) -> Floats:
    return row_sums(values if weight is None else values * weight)


def _weight_of(flags: Flags, weight: Floats | None) -> Floats | Ints:
    return row_counts(flags) if weight is None else row_sums(flags * weight)


def _scored_levels(study: Study) -> dict[str, tuple[float, float]]:
    declared = study.settings.parameters.items()
    found = {key: (level, level) for key, level in declared if METRICS[key].rewards == "declared quantile"}

    def priced(part: Sample) -> Floats:
        levels = study.batch(part, EVERY, EVERY).priced_level
        return np.zeros(0) if levels is None else np.array([levels.min(), levels.max()])

    if COST.applies(study.settings) and (ends := study.parts.merged(priced, np.append)).size:
        found[COST.key] = (float(ends.min()), float(ends.max()))
    return found
