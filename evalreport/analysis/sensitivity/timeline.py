"""The primary metric over time, in at most a few dozen stretches of periods."""

import numpy as np

from evalreport.analysis.inference.blocks import block_starts
from evalreport.analysis.inference.design import periods_of
from evalreport.analysis.inference.scorer import Scorer
from evalreport.analysis.ranking import by_name, leaders
from evalreport.analysis.sensitivity.bias import bias_by
from evalreport.analysis.study import Study
from evalreport.analysis.summaries.losses import LossTable, totals_by
from evalreport.analysis.summaries.sums import Sums
from evalreport.results.sensitivity import Stretch, Timeline
from evalreport.sample import Floats, Labels, Sample

MOST_STRETCHES = 60
_MANY_PERIODS = 100_000


def over_time(study: Study, primary: Scorer, leader: int) -> Timeline | None:
    if study.shape.period is None:
        return None
    periods = study.shape.period.names
    starts = block_starts(len(periods), min(len(periods), MOST_STRETCHES))
    ends = np.append(starts[1:], len(periods))
    stretch_of_period = np.repeat(np.arange(len(starts), dtype=np.uint8), ends - starts)
    names = [periods[start] for start in starts.tolist()]

    def stretches_of(part: Sample) -> Labels:
        assert part.period is not None
        return Labels(stretch_of_period[part.period.indices][part.period.codes], names)

    def by_stretch(table: LossTable) -> Sums:
        # Where the periods are few, their sums are at hand or as quick to make.
        return table.by(periods_of).pooled(starts) if len(periods) < _MANY_PERIODS else table.by(stretches_of)

    cumulative = None
    if not primary.metric.is_additive:
        study_of = study.split_by(stretches_of)
        scores = losses = np.transpose([study_of(one).scorer(primary.metric).values for one in range(len(names))])
    else:
        sums = by_stretch(primary.table)
        scores, losses = primary.score(sums), sums.loss
        gaps = _cumulative_gaps(primary, losses, leader)
        cumulative = {name: gaps[model].tolist() for model, name in enumerate(study.models) if model != leader}
    sizes = np.add.reduceat(totals_by(study.parts, periods_of, weighted=False), starts)
    biases = bias_by(study, by_stretch)
    stretches = [
        Stretch(
            start=name,
            to=periods[int(ends[index]) - 1],
            cases=int(sizes[index]),
            scores=by_name(study.models, scores[:, index]),
            leaders=study.names(leaders(losses[:, index])),
            bias=biases[index].in_units,
            bias_percent=biases[index].in_percent,
        )
        for index, name in enumerate(names)
    ]
    return Timeline(periods=len(periods), stretches=stretches, cumulative_gap=cumulative)


def _cumulative_gaps(primary: Scorer, losses: Floats, leader: int) -> Floats:
    """Scaled so that each line ends at the whole gap, in the metric's own unit."""
    running = (losses - losses[leader]).cumsum(axis=1) / primary.total.weight
    gap, loss_gap = np.abs(primary.values - primary.values[leader]), primary.losses - primary.losses[leader]
    rate = np.divide(gap, loss_gap, out=np.ones_like(gap), where=loss_gap > 0)
    return running * rate[:, None]
