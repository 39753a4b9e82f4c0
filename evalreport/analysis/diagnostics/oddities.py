"""Point forecasts that look like mistakes, and how the excluded cases differ from the scored ones."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np

from evalreport.analysis.findings import Finding
from evalreport.analysis.scores import MetricScores
from evalreport.analysis.study import Study
from evalreport.metrics.of_points import MAE, MAX_ERROR, MEDIAN_AE, R2
from evalreport.results.dataset import ExcludedDifficulty
from evalreport.sample import Floats, Ints, Sample
from evalreport.support.chunks import cached_chunks

_WORSE_BEYOND_ROUNDING = -1e-9


def oddities(study: Study, scored: Mapping[str, MetricScores], flat_by_design: Collection[str]) -> Iterator[Finding]:
    largest, median = scored[MAX_ERROR.key].losses, scored[MEDIAN_AE.key].losses
    # Equal predictions have equal scores, so only models with equal scores need comparing.
    alike: dict[tuple[float, float], list[int]] = {}
    for model, name in enumerate(study.models):
        earlier = alike.setdefault((largest[model], median[model]), [])
        # Distributions may differ around the same point forecast.
        if not study.shape.levels and (twins := [other for other in earlier if _predict_alike(study, other, model)]):
            yield Finding("identical_predictions", name, other_model=study.models[twins[0]])
        else:
            earlier.append(model)
        if name in flat_by_design:
            continue
        if largest[model] == 0:
            yield Finding("equals_outcomes", name)
        elif study.design.cases > 1 and (constant := _constant_prediction(study, model)) is not None:
            yield Finding("constant_predictions", name, number=constant)
        if (scored[R2.key].scores[model].value or 0) < _WORSE_BEYOND_ROUNDING:
            yield Finding("worse_than_mean", name)


def _predict_alike(study: Study, first: int, second: int) -> bool:
    def summarise(part: Sample) -> bool:
        ours, theirs = part.predictions[first], part.predictions[second]
        return all(np.array_equal(ours[cases], theirs[cases]) for cases in cached_chunks(len(part)))

    return study.parts.merged(summarise, min)


def _constant_prediction(study: Study, model: int) -> float | None:
    def summarise(part: Sample) -> float | None:
        row = part.predictions[model]
        return float(row[0]) if all((row[cases] == row[0]).all() for cases in cached_chunks(len(part))) else None

    def merge(first: float | None, second: float | None) -> float | None:
        return first if first == second else None

    return study.parts.merged(summarise, merge)


@dataclass(frozen=True)
class ExcludedErrors:
    """Each model's absolute errors on those of the excluded cases that it predicted."""

    cases: Ints
    total: Floats
    largest: Floats

    @classmethod
    def of(cls, actual: Floats, predictions: Floats) -> "ExcludedErrors":
        errors = np.abs(actual - predictions)
        cases = np.count_nonzero(~np.isnan(errors), axis=1)
        return cls(cases, np.nansum(errors, axis=1), np.fmax.reduce(errors, axis=1, initial=0))

    def __add__(self, other: "ExcludedErrors") -> "ExcludedErrors":
        largest = np.maximum(self.largest, other.largest)
        return ExcludedErrors(self.cases + other.cases, self.total + other.total, largest)


def excluded_difficulty(
    study: Study, scored: Mapping[str, MetricScores], errors: ExcludedErrors
) -> dict[str, ExcludedDifficulty]:
    """For each model that predicted some excluded cases, how it did there and on the scored ones, unweighted."""
    unweighted = replace(study, parts=study.parts.map(lambda part: replace(part, weight=None)))
    means, largest = unweighted.losses(MAE).means(), scored[MAX_ERROR.key].losses
    return {
        study.models[model]: ExcludedDifficulty(
            cases=cases,
            mae_excluded=errors.total[model] / cases,
            mae_scored=means[model],
            holds_hardest=bool(errors.largest[model] > largest[model]),
        )
        for model, cases in enumerate(errors.cases.tolist())
        if cases
    }
