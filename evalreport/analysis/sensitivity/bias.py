"""Which way each model leans, in each segment or stretch of time."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from evalreport.analysis.study import Study
from evalreport.analysis.summaries.losses import LossTable
from evalreport.analysis.summaries.sums import Sums
from evalreport.metrics.of_points import BIAS_PERCENT


class Bias(NamedTuple):
    """By model, for those with a point forecast."""

    in_units: dict[str, float | None]
    in_percent: dict[str, float | None]


@np.errstate(all="ignore")
def bias_by(study: Study, summed: Callable[[LossTable], Sums]) -> list[Bias]:
    sums = summed(study.losses_by_unit(BIAS_PERCENT))
    with_points = [model for model, form in enumerate(study.forms) if form.has_point]
    names, units = study.names(with_points), sums.loss[with_points] / sums.weight
    percents = BIAS_PERCENT.score(units, sums.references[0] / sums.weight)
    return [
        Bias(dict(zip(names, in_units, strict=True)), dict(zip(names, in_percent, strict=True)))
        for in_units, in_percent in zip(units.T.tolist(), percents.T.tolist(), strict=True)
    ]
