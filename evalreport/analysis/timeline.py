"""The primary metric over time, in at most a few dozen stretches of periods."""

import numpy as np

from evalreport.analysis.blocks import block_starts
from evalreport.analysis.plain import Json, named, numbers
from evalreport.analysis.ranking import leaders
from evalreport.analysis.scorer import Scorer
from evalreport.analysis.study import Study, positions_by
from evalreport.sample import Labels

MOST_STRETCHES = 60


def over_time(study: Study, primary: Scorer, leader: int) -> Json | None:
    periods = study.sample.period
    if periods is None:
        return None
    count = len(periods.names)
    starts = block_starts(count, min(count, MOST_STRETCHES))
    ends = np.append(starts[1:], count)
    stretch_of = np.repeat(np.arange(len(starts), dtype=np.uint8), ends - starts)
    stretches = Labels(stretch_of[periods.codes], [periods.names[start] for start in starts.tolist()])

    cumulative = None
    if primary.metric.quantile:
        scores = losses = np.transpose(
            [study.subset(cases).scorer(primary.metric).values for cases in positions_by(stretches)]
        )
    else:
        sums = primary.columns.by(stretches)
        scores, losses = primary.score(sums), sums.loss
        # Scaled so that each line ends at the whole gap, in the metric's own unit.
        running = (losses - losses[leader]).cumsum(axis=1) / primary.total.weight
        gap, loss_gap = np.abs(primary.values - primary.values[leader]), primary.losses - primary.losses[leader]
        rate = np.divide(gap, loss_gap, out=np.ones_like(gap), where=loss_gap > 0)
        cumulative = {
            name: numbers(running[model] * rate[model]) for model, name in enumerate(study.models) if model != leader
        }
    sizes = np.bincount(stretches.codes)
    return {
        "periods": count,
        "stretches": [
            {
                "from": stretches.names[index],
                "to": periods.names[int(ends[index]) - 1],
                "cases": int(sizes[index]),
                "scores": named(study.models, scores[:, index]),
                "leaders": study.names(leaders(losses[:, index])),
            }
            for index in range(len(starts))
        ],
        "cumulative_gap": cumulative,
    }
