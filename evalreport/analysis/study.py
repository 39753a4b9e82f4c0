"""One dataset's arrays together with what the plan says about scoring them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from evalreport.analysis.design import Design, design_of
from evalreport.analysis.ordered import Quantile
from evalreport.analysis.scorer import Scorer, columns_of
from evalreport.analysis.sums import Columns
from evalreport.metrics.batch import Batch, Settings
from evalreport.metrics.record import Metric, Undefined
from evalreport.sample import Floats, Ints, Labels, Sample

_MANY_UNITS = 100_000


@dataclass(frozen=True)
class Study:
    sample: Sample
    models: Sequence[str]
    settings: Settings
    axes: Sequence[str]
    confidence: float
    design: Design

    @classmethod
    def of(
        cls, sample: Sample, models: Sequence[str], settings: Settings, axes: Sequence[str], confidence: float
    ) -> "Study":
        if sample.weight is not None and not 1e-6 < (heaviest := sample.weight.max()) < 1e12:
            sample = replace(sample, weight=sample.weight / heaviest)  # so that no weighted sum overflows
        return cls(sample, models, settings, axes, confidence, design_of(sample, axes))

    def columns(self, loss: Callable[[Batch], Floats]) -> Columns:
        return Columns.of(loss, self.sample, self.settings)

    def scorer(self, metric: Metric, quantiles: Sequence[Quantile] | None = None) -> Scorer:
        return Scorer(metric, columns_of(metric, self.sample, self.settings), self.design, self.confidence, quantiles)

    def undefined(self, metric: Metric) -> list[Undefined | None]:
        return metric.domain(self.sample, self.models) if metric.domain else [None] * len(self.models)

    def names(self, models: Sequence[int] | Ints) -> list[str]:
        return [self.models[model] for model in models]

    def in_unit_order(self) -> "Study":
        """The same study with each unit's cases together, if the units are too many to sum at random quickly."""
        units = [labels for labels in (self.design.periods, self.design.groups) if labels]
        most = max(units, key=lambda labels: len(labels.names), default=None)
        if most is None or len(most.names) < _MANY_UNITS:
            return self
        # Sorting codes packed with their positions is several times quicker than a stable argsort.
        packed = most.codes.astype(np.int64) << 32 | np.arange(len(self.sample))
        packed.sort()
        return self.subset(packed & 0xFFFFFFFF)

    def subset(self, cases: Ints) -> "Study":
        def take(values: Floats | None) -> Floats | None:
            return None if values is None else values[cases]

        whole = self.sample
        sample = Sample(
            actual=whole.actual[cases],
            predictions=whole.predictions.take(cases, axis=1),
            weight=take(whole.weight),
            group=_relabelled(whole.group, cases) if "group" in self.axes else None,
            period=_relabelled(whole.period, cases) if "time" in self.axes else None,
            horizon=whole.horizon,
            mase_scale=take(whole.mase_scale),
            over_cost=take(whole.over_cost),
            under_cost=take(whole.under_cost),
        )
        return replace(self, sample=sample, design=design_of(sample, self.axes))


def positions_by(labels: Labels) -> Iterator[Ints]:
    """The cases of each label in turn."""
    # NumPy sorts narrow integers in linear time.
    order = np.argsort(labels.codes.astype(np.min_scalar_type(len(labels.names))), kind="stable")
    return iter(np.split(order, np.bincount(labels.codes).cumsum()[:-1]))


def _relabelled(labels: Labels | None, cases: Ints) -> Labels | None:
    """The labels of these cases, numbered afresh in the same order. Their names are of no further use."""
    if labels is None:
        return None
    codes = labels.codes[cases]
    if len(labels.names) > 20 * len(codes):
        used, codes = np.unique(codes, return_inverse=True)
        return Labels(codes, [""] * len(used))
    numbering = (np.bincount(codes) > 0).cumsum()
    return Labels((numbering - 1)[codes], [""] * int(numbering[-1]))
