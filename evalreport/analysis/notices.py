"""Things about the models and the outcomes that a reader must be told."""

from collections.abc import Collection, Iterator
from dataclasses import replace

import numpy as np

from evalreport.analysis.plain import Json, number
from evalreport.analysis.study import Study
from evalreport.analysis.sums import runs
from evalreport.metrics import losses
from evalreport.metrics.catalogue import METRICS
from evalreport.sample import Floats

_WORSE_BEYOND_ROUNDING = -1e-9


def notices(study: Study, analysis: Json, primary: str, flat_by_design: Collection[str]) -> Iterator[Json]:
    sample, scores = study.sample, analysis["scores"]
    alike: dict[tuple[float, float], list[int]] = {}
    for model, name in enumerate(study.models):
        predictions, own = sample.predictions[model], scores[name]
        # Equal predictions have equal scores, so only models with equal scores need comparing.
        earlier = alike.setdefault((own["max_error"]["value"], own["median_ae"]["value"]), [])
        if (twin := next((other for other in earlier if _equal(sample.predictions[other], predictions)), None)) is None:
            earlier.append(model)
        else:
            message = f"{study.models[twin]} and {name} make the same prediction on every case."
            yield {"code": "identical_predictions", "message": message, "model": name}
        if name in flat_by_design:
            continue
        if own["max_error"]["value"] == 0:
            message = f"{name} equals the outcome on every case. Check that the outcomes did not leak into it."
            yield {"code": "equals_outcomes", "message": message, "model": name}
        elif len(sample) > 1 and _equal(predictions[1:], predictions[:-1]):
            message = f"{name} predicts the same value, {predictions[0]:g}, for every case."
            yield {"code": "constant_predictions", "message": message, "model": name}
        if (own["r2"]["value"] or 0) < _WORSE_BEYOND_ROUNDING:
            message = f"By squared error, {name} is worse than predicting these cases' own mean (its R² is below 0)."
            yield {"code": "worse_than_mean", "message": message, "model": name}

    zeros = analysis["actuals"]["zeros"]
    if primary in ("mae", "wape", "mase") and zeros > len(sample) / 2:
        message = (
            f"{zeros:,} of the {len(sample):,} actuals are 0, so a forecast of all zeros can win under "
            f"{METRICS[primary].label}, however useless it is."
        )
        yield {"code": "mostly_zeros", "message": message, "model": None}


def excluded_difficulty(study: Study, actual: Floats, predictions: Floats, scores: Json) -> Json:
    """For each model that predicted some excluded cases, how it did there and on the scored ones, unweighted."""
    scored, models = replace(study.columns(losses.absolute), weight=None).means(), {}
    for name, row, mean in zip(study.models, predictions, scored, strict=True):
        errors = np.abs(actual - row)[~np.isnan(row)]
        if errors.size:
            models[name] = {
                "cases": errors.size,
                "mae_excluded": number(errors.mean()),
                "mae_scored": number(mean),
                "holds_hardest": bool(errors.max() > scores[name]["max_error"]["value"]),
            }
    return models


def _equal(first: Floats, second: Floats) -> bool:
    return all(np.array_equal(first[run], second[run]) for run in runs(len(first)))
