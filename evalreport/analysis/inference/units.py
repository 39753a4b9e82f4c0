"""Losses summed for each independent unit. Every interval comes from leaving each unit out in turn."""

import operator
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

import numpy as np

from evalreport.analysis.inference.blocks import Blocks, block_starts
from evalreport.analysis.inference.design import Design, effective_count, groups_of, periods_of
from evalreport.analysis.inference.spreads import Spread, spread_of
from evalreport.analysis.summaries.losses import LossTable
from evalreport.analysis.summaries.sums import Sums
from evalreport.sample import Floats
from evalreport.support.chunks import cached_chunks

Summary = TypeVar("Summary")


class Units:
    """Each kind of sum is made when first needed, and kept."""

    def __init__(self, table: LossTable, design: Design) -> None:
        self.table, self.design = table, design
        self.layout = Blocks(design.periods or 0, design.horizon)
        self._kept: dict[str, Sums] = {}

    def __getstate__(self) -> dict[str, object]:
        """A worker leaves out its own cases in turn, which takes the total of all."""
        return vars(self) | {"_kept": {"total": self.total}}

    def _once(self, kind: str, make: Callable[[], Sums]) -> Sums:
        if kind not in self._kept:
            self._kept[kind] = make()
        return self._kept[kind]

    @property
    def total(self) -> Sums:
        return self._once("total", self.table.total)

    @property
    def means(self) -> Floats:
        return self.total.loss[:, 0] / self.total.weight

    @property
    def groups(self) -> Sums:
        return self._once("groups", lambda: self.table.by(groups_of))

    @property
    def periods(self) -> Sums:
        return self._once("periods", lambda: self.table.by(periods_of))

    @property
    def blocks(self) -> Sums:
        return self._once("blocks", lambda: self.pooled(self.layout.count))

    def pooled(self, count: int) -> Sums:
        """The periods in so many contiguous runs."""
        periods = self.layout.periods
        return self.periods if count == periods else self.periods.pooled(block_starts(periods, count))

    def mean_shifts(self, units: Sums, scale: Floats | float = 1.0) -> Floats:
        """How far each row's mean moves as each of these units is left out. `scale` is a column of factors."""
        shifts = self.means[:, None] * units.weight - units.loss
        shifts *= scale * (1 / (self.total.weight - units.weight))
        return shifts

    def memory(self, count: int, series_of: Callable[[Floats, slice], Floats]) -> Floats:
        """Of so many estimates. `series_of` takes the rows' mean losses to the series of some of them."""
        stretches = self._once("stretches", lambda: self.pooled(self.layout.stretches))
        chunks = cached_chunks(count, self.layout.stretches, least=1)
        means = stretches.loss / stretches.weight
        return np.concatenate([self.layout.memory(series_of(means, some)) for some in chunks])

    def views_over_time(self, shifts: Floats, memory: Floats) -> list[Spread]:
        return self.layout.views(shifts, effective_count(self.blocks.weight), memory)

    def across(
        self,
        summarise: Callable[[Iterable[Sums]], Summary],
        rows: int,
        merge: Callable[[Summary, Summary], Summary] = operator.add,
    ) -> Summary | None:
        """A summary of the groups or, with neither groups nor time, of the cases. It will make `rows` of them."""
        if self.design.groups:
            return summarise(in_chunks(self.groups, rows))
        if self.design.periods:
            return None
        table = self.table
        return table.parts.merged(lambda part: summarise(sums for _, sums in table.each_case(part, rows)), merge)

    @property
    def count_across(self) -> int:
        return self.design.groups or self.design.cases

    def view_across(self, moments: Floats) -> Spread:
        design = self.design
        effective = design.effective_groups if design.groups and design.effective_groups else design.effective_cases
        return spread_of(moments, self.count_across, effective)


def in_chunks(units: Sums, rows: int) -> Iterator[Sums]:
    return (units.of_units(chunk) for chunk in cached_chunks(len(units.weight), max(rows, len(units.loss))))
