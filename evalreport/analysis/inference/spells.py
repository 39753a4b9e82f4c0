"""How long a bad spell lasts. A series with memory lacks not just its worst period, but a run of them."""

from functools import cached_property

import numpy as np

from evalreport.analysis.inference.blocks import Blocks, autocorrelation, block_starts
from evalreport.analysis.summaries.losses import LossTable
from evalreport.analysis.summaries.sums import Sums
from evalreport.sample import Floats, Sample
from evalreport.support.parts import Parts

_MEMORY_BIAS = 3  # autocorrelation is underestimated by about this share of itself, over the length of the series


def _signed_errors(part: Sample, models: slice, cases: slice) -> Floats:
    return part.actual[cases] - part.predictions[models, cases]


class Spells:
    """All metrics share one. The signed errors show memory even in a quiet spell, where the losses hide it."""

    def __init__(self, parts: Parts[Sample], layout: Blocks) -> None:
        self._parts, self._periods, self.stretches = parts, layout.periods, layout.long_stretches

    @cached_property
    @np.errstate(all="ignore")
    def memory_of_bias(self) -> Floats:
        """Each model's, across the stretches. A model without a point forecast has none."""
        models = self._parts.shared(lambda part: len(part.predictions))
        by_period = LossTable(self._parts, _signed_errors, models).by(lambda part: part.period)
        sums = by_period.pooled(block_starts(self._periods, self.stretches))
        return autocorrelation(sums.loss / sums.weight)

    def lengths(self, stretches: Sums) -> Floats:
        """In stretches, for each row of losses: how many of them are worth one that is independent."""
        of_bias = np.resize(self.memory_of_bias, len(stretches.loss))  # a table may have the models twice over
        memory = np.fmax(autocorrelation(stretches.loss / stretches.weight), of_bias)
        memory = (memory * (1 + _MEMORY_BIAS / self.stretches)).clip(0, 0.99)
        return np.minimum((1 + memory) / (1 - memory), self.stretches / 2)
