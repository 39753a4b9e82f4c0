"""One dataset's cases, together with what the plan says about scoring them."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from math import nan

import numpy as np

from evalreport.analysis.inference.design import Design, design_of, groups_of, periods_of
from evalreport.analysis.inference.quantiles import Quantile
from evalreport.analysis.inference.scorer import Scorer
from evalreport.analysis.summaries.losses import EVERY, LabelsOf, LossTable
from evalreport.analysis.summaries.runs import roots_per_run
from evalreport.metrics.batch import Batch
from evalreport.metrics.record import Metric, Requirement, Settings
from evalreport.sample import Floats, Form, Ints, Labels, Sample
from evalreport.support.ordering import order_by, starts_by
from evalreport.support.parts import Parts

_MANY_UNITS = 100_000
_MOST_HELD = 10**8  # losses, beyond which memory matters more than time


@dataclass(frozen=True)
class _WithLosses(Sample):
    losses: Floats | None = None  # by model and case


def _held_losses(part: Sample, models: slice, cases: slice) -> Floats:
    assert isinstance(part, _WithLosses) and part.losses is not None
    return part.losses[models, cases].copy()


def _mean(parts: Parts[Sample], column_of: Callable[[Sample], Floats | None]) -> float:
    def summarise(part: Sample) -> Floats:
        column = column_of(part)
        assert column is not None
        if part.weight is None:
            return np.array([column.sum(), len(part)])
        return np.array([(column * part.weight).sum(), part.weight.sum()])

    total, weight = parts.merged(summarise)
    return float(total / weight)


@dataclass(frozen=True)
class _OutcomeRange:
    parts: Parts[Sample]

    @cached_property
    def mean(self) -> float:
        return _mean(self.parts, lambda part: part.actual)

    @cached_property
    def least(self) -> float:
        return self.parts.merged(lambda part: float(part.actual.min()), min)

    def __getstate__(self) -> dict[str, float]:
        """A worker cannot reach the other parts."""
        return {"mean": self.mean, "least": self.least}


@dataclass(frozen=True)
class Study:
    parts: Parts[Sample]
    shape: Sample  # without cases: what the parts share, such as the names of their labels
    models: Sequence[str]
    settings: Settings
    axes: Sequence[str]
    confidence: float
    held: Metric | None = None  # its losses are in the parts

    @classmethod
    def of(
        cls, parts: Parts[Sample], models: Sequence[str], settings: Settings, axes: Sequence[str], confidence: float
    ) -> "Study":
        shape = parts.shared(lambda part: part.take(np.zeros(0, np.intp)))
        heaviest = parts.merged(lambda part: 1.0 if part.weight is None else float(part.weight.max()), max)
        if not 1e-6 < heaviest < 1e12:  # so that no weighted sum overflows
            parts = parts.map(
                lambda part: replace(part, weight=None if part.weight is None else part.weight / heaviest)
            )
        return cls(parts, shape, models, _with_levels(settings, shape.levels), axes, confidence)

    def __getstate__(self) -> dict[str, object]:
        """What a worker needs to compute losses. Sums by group, and the groups' names, can be large."""
        kept = {name: value for name, value in vars(self).items() if name != "_tables"}
        shape = replace(self.shape, group=None, run=None)
        return kept | {"design": self.design, "outcomes": self.outcomes, "shape": shape}

    @cached_property
    def design(self) -> Design:
        return design_of(self.parts, self.axes, self.shape.horizon)

    @cached_property
    def outcomes(self) -> _OutcomeRange:
        return _OutcomeRange(self.parts)

    def mean_of(self, column_of: Callable[[Sample], Floats | None]) -> float:
        return _mean(self.parts, column_of)

    @property
    def forms(self) -> Sequence[Form]:
        return self.shape.forms or [Form()] * len(self.models)

    @property
    def has_points(self) -> bool:
        return all(form.has_point for form in self.forms)

    def batch(self, part: Sample, models: slice, cases: slice) -> Batch:
        return Batch(part, self.settings, self.outcomes, models, cases)

    def tuned_to(self, metric: Metric) -> "Study":
        """With the metric's own parameter in its batches."""
        if metric.parameter is None:
            return self
        return replace(self, settings=replace(self.settings, parameter=self.settings.parameters.get(metric.key, nan)))

    def table(self, loss: Callable[[Batch], Floats]) -> LossTable:
        return LossTable(
            self.parts, lambda part, models, cases: loss(self.batch(part, models, cases)), len(self.models)
        )

    def holding(self, metric: Metric) -> "Study":
        """For many passes over one metric. Its losses are computed once, and take the place of the distributions."""
        if self.design.cases * len(self.models) > _MOST_HELD:
            return self
        table = self.tuned_to(metric).table(metric.loss)

        def with_losses(part: Sample) -> Sample:
            return _WithLosses(**vars(replace(part, quantiles=None, crps=None)), losses=table.whole(part))

        return replace(self, parts=self.parts.map(with_losses), held=metric)

    def losses(self, metric: Metric) -> LossTable:
        table = self.tuned_to(metric).table(metric.loss)
        if self.held and metric.key == self.held.key:
            table = replace(table, loss=_held_losses)
        if metric.root_per_run:
            return roots_per_run(table)
        if (references := metric.references) is None:
            return table
        return replace(table, references=lambda part, cases: references(self.batch(part, EVERY, cases)))

    def scorer(self, metric: Metric, quantiles: Sequence[Quantile] | None = None) -> Scorer:
        return Scorer(metric, self.losses_by_unit(metric), self.design, self.confidence, quantiles)

    def losses_by_unit(self, metric: Metric) -> LossTable:
        """Metrics with the same losses share their sums, unless those are too many to keep."""
        counts = {periods_of: self.design.periods, groups_of: self.design.groups}
        recipe = (metric.loss, metric.references, metric.root_per_run, self.settings.parameters.get(metric.key))
        table = self._tables.get(recipe)
        if table is None:
            plain = self.losses_by_unit(replace(metric, references=None)) if metric.references else None
            units = tuple(units for units, count in counts.items() if count)
            table = replace(self.losses(metric), units=units, plain=plain)
        is_small = not metric.root_per_run and all((count or 0) < _MANY_UNITS for count in counts.values())
        return self._tables.setdefault(recipe, table) if is_small else table

    @cached_property
    def _tables(self) -> dict[Hashable, LossTable]:
        return {}

    def names(self, models: Sequence[int] | Ints) -> list[str]:
        return [self.models[model] for model in models]

    def in_unit_order(self) -> "Study":
        """The same study with each unit's cases together, if the units are too many to sum at random quickly."""
        periods, groups = self.design.periods or 0, self.design.groups or 0
        if max(periods, groups) < _MANY_UNITS:
            return self
        units_of = periods_of if periods >= groups else groups_of

        def order(part: Sample) -> Ints:
            units = units_of(part)
            assert units is not None
            return order_by(units.codes)

        return self.subset(order)

    def subset(self, cases_of: Callable[[Sample], Ints]) -> "Study":
        return self._of_parts(self.parts.map(lambda part: self._for_scoring(part).take(cases_of(part))))

    def split_by(self, labels_of: LabelsOf) -> Callable[[int], "Study"]:
        """Gives the study of the cases under any one label."""
        indexed = self.parts.map(lambda part: _ByLabel.of(self._for_scoring(part), labels_of(part)))
        return lambda label: self._of_parts(indexed.map(lambda part: part.under(label)))

    def _of_parts(self, parts: Parts[Sample]) -> "Study":
        return replace(self, parts=parts.filter(lambda part: len(part) > 0))

    def _for_scoring(self, part: Sample) -> Sample:
        """Without the labels that no score needs, which a subset would spend time copying."""
        group = part.group if "group" in self.axes else None
        return replace(
            part, segments={}, time=None, filled=None, group=group, period=part.period if "time" in self.axes else None
        )


def _with_levels(settings: Settings, levels: Sequence[float]) -> Settings:
    """With what the forecasts' own levels make available."""
    if not levels:
        return settings
    paired = [level for level in levels if round(1 - level, 8) in levels]
    intervals = sorted(round(100 - 200 * level, 6) for level in paired if level < 0.5)
    available: frozenset[Requirement] = frozenset({*settings.available, "distributions"})
    if len(paired) == len(levels):
        available = frozenset({*available, "paired levels"})
    return replace(settings, available=available, intervals=tuple(intervals))


@dataclass(frozen=True)
class _ByLabel:
    part: Sample
    labels: Ints  # those that it has, ascending
    order: Ints  # its cases, label by label
    starts: Ints

    @classmethod
    def of(cls, part: Sample, labels: Labels | None) -> "_ByLabel":
        assert labels is not None
        return cls(part, labels.indices, order_by(labels.codes), starts_by(labels.codes, labels.count))

    def under(self, label: int) -> Sample:
        start, stop = self.starts[self.labels.searchsorted([label, label + 1])]
        return self.part.take(self.order[start:stop])
