"""A table with further columns from another, each of which is still interpreted by its own file's format."""

from collections import ChainMap
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa

from evalreport.errors import Problem
from evalreport.sample import Ints
from evalreport.tables.arrays import Column, from_numpy, from_strings, whole
from evalreport.tables.parsing.numbers import Fault, Numbers
from evalreport.tables.parsing.text import Categories, categories
from evalreport.tables.parsing.times import UNKNOWN, Times
from evalreport.tables.table import Rows, Table


class JoinedTable(Table):
    """`rows` gives each row's partner in `other`, or -1 where it has none and the added columns are blank."""

    def __init__(self, own: Table, other: Table, rows: Ints, added: Sequence[str]) -> None:
        vars(self).update(vars(own))
        self.header = [*own.header, *added]
        # Several datasets may add different columns to one table, so nothing is written to its cache.
        self._cache = ChainMap({}, own._cache)
        self._own, self._other, self._rows = own, other, rows

    def _added(self, column: str | int) -> str | None:
        position = self.position(column)
        return self.header[position] if position >= len(self._own.header) else None

    def holder(self, column: str) -> Table:
        return self._other if self._added(column) else self

    def raw(self, column: str | int) -> Column:
        if not (name := self._added(column)):
            return self._own.raw(column)
        return self.cached(("raw", name), lambda: self._other.raw(name).take(from_numpy(self._rows, self._rows < 0)))

    def numbers(self, column: str | int) -> Numbers:
        if not (name := self._added(column)):
            return self._own.numbers(column)
        found = self._other.numbers(name)
        return Numbers(np.append(found.values, np.nan)[self._rows], self._spread(found.faults))

    def times(self, column: str | int) -> Times:
        if not (name := self._added(column)):
            return self._own.times(column)
        found = self._other.times(name)
        distinct, codes = np.unique(np.append(found.values, UNKNOWN), return_inverse=True)
        return replace(found, codes=codes[self._rows], distinct=distinct, faults=self._spread(found.faults)).among(None)

    def categories(self, column: str | int) -> Categories:
        if not (name := self._added(column)):
            return self._own.categories(column)

        def read() -> Categories:
            found = self._other.categories(name)
            with_blank = categories(pa.concat_arrays([whole(found.names), from_strings([""])]))
            return replace(with_blank, codes=with_blank.codes[np.append(found.codes, -1)][self._rows])

        return self.cached(("categories", name), read)

    def faulty(self, column: str, faults: Iterable[Fault], rows: Rows) -> Iterator[Problem]:
        if not self._added(column):
            return super().faulty(column, faults, rows)
        among = ((fault, fault.rows if rows is None else np.intersect1d(fault.rows, rows)) for fault in faults)
        return self._other.faulty(column, [replace(fault, rows=self._partners(at)) for fault, at in among], None)

    def blank(self, column: str, rows: Ints, remedy: str, faults: Iterable[Fault] = ()) -> Iterator[Problem]:
        if not self._added(column):
            return super().blank(column, rows, remedy, faults)
        theirs = [replace(fault, rows=self._partners(fault.rows)) for fault in faults]
        return self._other.blank(column, self._partners(rows), remedy, theirs)

    def _partners(self, rows: Ints) -> Ints:
        found = np.unique(self._rows[rows])
        return found[found >= 0]

    def _spread(self, faults: Iterable[Fault]) -> list[Fault]:
        return [replace(fault, rows=np.flatnonzero(np.isin(self._rows, fault.rows))) for fault in faults]
