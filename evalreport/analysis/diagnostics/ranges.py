"""Whether distributions can be trusted, level by level, and who leads at each."""

from dataclasses import replace

import numpy as np

from evalreport.analysis.ranking import leaders
from evalreport.analysis.study import Study
from evalreport.analysis.summaries.losses import EVERY
from evalreport.metrics.batch import Batch
from evalreport.metrics.catalogue import METRICS
from evalreport.metrics.of_points import COST
from evalreport.metrics.quantile_losses import pinball
from evalreport.results.forecasts import ModelRanges, Ranges
from evalreport.sample import Floats, Sample
from evalreport.support.chunks import cached_chunks


def ranges(study: Study) -> Ranges:
    levels = study.shape.levels
    giving = [model for model, form in enumerate(study.forms) if form.kind != "point"]

    def at_level(index: int) -> tuple[Floats, Floats]:
        def losses_and_flags(batch: Batch) -> Floats:
            error = batch.actual - batch.quantiles[:, index]
            return np.vstack([pinball(error, levels[index]), error <= 0])

        means = replace(study.table(losses_and_flags), rows=2 * len(study.models)).means()
        return means[: len(study.models)], 100 * means[len(study.models) :]

    losses, at_or_below = np.transpose([at_level(index) for index in range(len(levels))], (1, 2, 0))
    crossed = study.parts.merged(_crossed)
    models = {
        study.models[model]: ModelRanges(
            kind=study.forms[model].kind,
            at_or_below=at_or_below[model].tolist(),
            pinball=losses[model].tolist(),
            crossed=int(crossed[model]),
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


def _crossed(part: Sample) -> Floats:
    assert part.quantiles is not None
    counts = np.zeros(len(part.quantiles))
    for cases in cached_chunks(len(part), len(part.quantiles)):
        quantiles = part.quantiles[:, :, cases]
        counts += (quantiles[:, 1:] < quantiles[:, :-1]).any(axis=1).sum(axis=1)
    return counts


def _scored_levels(study: Study) -> dict[str, tuple[float, float]]:
    declared = study.settings.parameters.items()
    found = {key: (level, level) for key, level in declared if METRICS[key].rewards == "declared quantile"}

    def priced(part: Sample) -> Floats:
        levels = study.batch(part, EVERY, EVERY).priced_level
        return np.zeros(0) if levels is None else np.array([levels.min(), levels.max()])

    if COST.applies(study.settings) and (ends := study.parts.merged(priced, np.append)).size:
        found[COST.key] = (float(ends.min()), float(ends.max()))
    return found
