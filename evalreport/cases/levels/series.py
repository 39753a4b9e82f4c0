"""A level's series: the cases that share the columns of `by`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from evalreport.cases.alignment.codes import determines
from evalreport.cases.levels.cells import Cells, value_of_each
from evalreport.sample import Ints
from evalreport.support import overall
from evalreport.tables.parsing.text import Categories


@dataclass(frozen=True)
class Series:
    of_kind: Ints
    kind_of_case: Ints
    values: Mapping[str, Categories]  # for each series, by column
    of_group: Ints | None  # where every group lies within one series
    group: Ints | None  # where every series lies within one group

    @cached_property
    def of_case(self) -> Ints:
        return self.of_kind[self.kind_of_case]

    @property
    def count(self) -> int:
        return int(self.of_kind.max()) + 1

    @cached_property
    def is_pooled(self) -> bool:
        """Whether a series has cases in several parts. Every part then works out all the sums, and one keeps them."""
        if not overall.is_divided():
            return False
        is_here = np.bincount(self.of_case, minlength=self.count) > 0
        return bool(overall.total("parts of series", is_here.astype(np.int32)).max() > 1)

    def total(self, own: int) -> int:
        """From a part's count of sums to the level's."""
        return own if self.is_pooled else overall.total("count of sums", own)

    @property
    def are_the_groups(self) -> bool:
        return self.of_group is not None and self.group is not None


class Kinds:
    """Cases are of one kind if they share their group and every level's columns. There are usually few kinds."""

    def __init__(self, group: Ints, columns: Mapping[str, Categories]) -> None:
        self._of_case = group
        for found in columns.values():
            if not determines(self._of_case, found.codes):
                self._of_case = Cells.of(self._of_case, found.codes).of_entry
        # A group that no case has is a code without a kind.
        self._of_case = Cells.of(np.zeros_like(group), self._of_case).of_entry
        example = value_of_each(self._of_case, np.arange(len(group)))
        kinds = np.array([group[example], *(found.codes[example] for found in columns.values())])
        if overall.is_divided():
            everywhere = overall.merged("kinds", kinds, lambda *both: np.unique(np.hstack(both), axis=1))
            kinds, codes = np.unique(np.hstack([kinds, everywhere]), axis=1, return_inverse=True)
            self._of_case = codes.ravel()[self._of_case]
        self._group, *of_columns = kinds
        pairs = zip(columns.items(), of_columns, strict=True)
        self._columns = {name: Categories(codes, found.names) for (name, found), codes in pairs}

    def series(self, by: Sequence[str]) -> Series:
        codes: Ints = np.zeros(len(self._group), np.int64)
        for column in by:
            codes = Cells.of(codes, self._columns[column].codes).of_entry
        values = {
            column: Categories(value_of_each(codes, self._columns[column].codes), self._columns[column].names)
            for column in by
        }
        of_group = value_of_each(self._group, codes) if determines(self._group, codes) else None
        group = value_of_each(codes, self._group) if determines(codes, self._group) else None
        return Series(codes, self._of_case, values, of_group, group)
