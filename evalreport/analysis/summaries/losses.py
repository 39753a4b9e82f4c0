"""Per-case losses, which are all that scores, the verdict, segments and time need to know of a forecast."""

import operator
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from threading import Lock
from typing import TypeAlias

import numpy as np

from evalreport.analysis.summaries.ordered import Ordered
from evalreport.analysis.summaries.sums import Sums, SumsByLabel, row_sums
from evalreport.sample import Floats, Labels, Sample
from evalreport.support import parallel
from evalreport.support.chunks import cached_chunks
from evalreport.support.parts import Parts

# Given a part, some rows (models) and some of its cases, a new array of their losses.
Loss: TypeAlias = Callable[[Sample, slice, slice], Floats]
LabelsOf: TypeAlias = Callable[[Sample], Labels | None]

EVERY = slice(None)


def only(row: int) -> slice:
    return slice(row, row + 1)


@dataclass(frozen=True)
class LossTable:
    """A row for each model and a column for each case. It is computed in chunks."""

    parts: Parts[Sample]
    loss: Loss
    rows: int
    references: Callable[[Sample, slice], tuple[Floats, ...]] | None = None
    # Labels that intervals will ask for. One pass gives the sums by all of them, and the total with them.
    units: tuple[LabelsOf, ...] = ()
    plain: "LossTable | None" = None  # with `references`: the same table without them, whose sums serve for both
    _by_unit: dict[LabelsOf, SumsByLabel] = field(init=False, default_factory=dict)
    _totals: list[Sums] = field(init=False, default_factory=list)  # the one, once it is made
    _lock: Lock = field(init=False, default_factory=Lock)

    def __getstate__(self) -> dict[str, object]:
        """A worker needs only the recipe for the losses."""
        return {"loss": self.loss, "rows": self.rows, "references": self.references}

    def each_case(self, part: Sample, rows: int = 0) -> Iterator[tuple[slice, Sums]]:
        """`rows` is how many the caller will make of them, where that is more."""
        for cases in cached_chunks(len(part), max(rows, self.rows)):
            loss = self.loss(part, EVERY, cases)
            references = np.array(self.references(part, cases)) if self.references else loss[:0]
            if part.weight is None:
                yield cases, Sums(loss, references, np.ones(1))
            else:
                weight = part.weight[cases]
                yield cases, Sums(loss * weight, references * weight, weight)

    def total(self) -> Sums:
        if self.units:
            return self.by(self.units[0]).map(lambda values: values.sum(axis=-1, keepdims=True))
        if self.references:
            losses, references = (half.total() for half in self._halves)
            return replace(losses, references=references.loss)

        def summarise(part: Sample) -> Sums:
            totals = np.sum([row_sums(sums.loss) for _, sums in self.each_case(part)], axis=0)[:, None]
            weight = len(part) if part.weight is None else part.weight.sum()
            return Sums(totals, totals[:0], np.array([weight], dtype=np.float64))

        with self._lock:
            if not self._totals:
                self._totals.append(self.parts.merged(summarise))
        return self._totals[0]

    def means(self) -> Floats:
        total = self.total()
        return total.loss[:, 0] / total.weight

    def by(self, labels_of: LabelsOf) -> Sums:
        """A column for each label that occurs, in their order."""
        return self.labelled(labels_of).sums

    def labelled(self, labels_of: LabelsOf) -> SumsByLabel:
        if self.references:
            losses, references = (half.labelled(labels_of) for half in self._halves)
            return SumsByLabel(losses.labels, replace(losses.sums, references=references.sums.loss))
        if labels_of not in self.units:
            return self._summed([labels_of])[0]
        with self._lock:
            if not self._by_unit:
                self._by_unit.update(zip(self.units, self._summed(self.units), strict=True))
        return self._by_unit[labels_of]

    @cached_property
    def _halves(self) -> tuple["LossTable", "LossTable"]:
        """The losses and the references, each as a table of its own."""
        references = self.references
        assert references is not None
        rows = self.parts.shared(lambda part: len(references(part, only(0))))
        apart = LossTable(self.parts, lambda part, _, cases: np.array(references(part, cases)), rows, units=self.units)
        return self.plain or replace(self, references=None), apart

    def _summed(self, kinds: Sequence[LabelsOf]) -> list[SumsByLabel]:
        def summarise(part: Sample) -> list[SumsByLabel]:
            labellings = [labels for labels_of in kinds if (labels := labels_of(part))]
            tables = [np.zeros((self.rows, labels.count)) for labels in labellings]
            for cases, sums in self.each_case(part):
                for labels, table in zip(labellings, tables, strict=True):
                    codes = labels.codes[cases].astype(np.intp)
                    for target, values in zip(table, sums.loss, strict=True):
                        np.add.at(target, codes, values)
            return [
                SumsByLabel(labels.indices, Sums(table, table[:0], labels.totals(part.weight)))
                for labels, table in zip(labellings, tables, strict=True)
            ]

        return self.parts.merged(summarise, lambda first, second: list(map(operator.add, first, second)))

    def row(self, part: Sample, row: int) -> Floats:
        """One model's unweighted losses."""
        values = np.empty(len(part))
        for cases in cached_chunks(len(part)):
            values[cases] = self.loss(part, only(row), cases)[0]
        return values

    def whole(self, part: Sample) -> Floats:
        """Every model's unweighted losses."""
        values = np.empty((self.rows, len(part)))

        @np.errstate(all="ignore")
        def fill(cases: slice) -> None:
            values[:, cases] = self.loss(part, EVERY, cases)

        parallel.each(fill, cached_chunks(len(part), self.rows), values.size)
        return values

    def ordered(self, row: int) -> Ordered:
        return Ordered.of(self.parts, lambda part: (self.row(part, row), part.weight))


def totals_by(parts: Parts[Sample], labels_of: LabelsOf, weighted: bool = True) -> Floats:
    """The weight, or else the number, of the cases under each label that occurs."""

    def summarise(part: Sample) -> SumsByLabel:
        labels = labels_of(part)
        assert labels is not None
        totals = labels.totals(part.weight if weighted else None)
        no_rows = np.zeros((0, labels.count))
        return SumsByLabel(labels.indices, Sums(no_rows, no_rows, totals))

    return parts.merged(summarise).sums.weight
