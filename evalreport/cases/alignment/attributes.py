"""A dataset's `attributes`: more columns, joined on the id and group columns that their file shares with it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import reduce

import numpy as np
import pyarrow.compute as pc

from evalreport.cases.alignment.codes import combined
from evalreport.cases.alignment.holes import examples_of
from evalreport.cases.alignment.ids import IdColumns, repeats
from evalreport.cases.alignment.keys import distinct_parts, joined
from evalreport.cases.alignment.mismatch import likely_cause
from evalreport.cases.reading.requests import DatasetRequests
from evalreport.errors import DataError, Problem
from evalreport.plan.model import Dataset
from evalreport.plan.rules import nearest
from evalreport.sample import Ints
from evalreport.support.phrases import count
from evalreport.tables.arrays import Column, pick, to_numpy
from evalreport.tables.joined import JoinedTable
from evalreport.tables.table import Table, rows_at
from evalreport.tables.wording import listing, quoted


@dataclass(frozen=True)
class _Partners:
    """The distinct keys of a table, and the row of attributes that each has."""

    keys: Column
    key_of_row: Ints
    partner: Ints  # -1 for none


def _in_neither(columns: Sequence[str], outcomes: Table, attributes: Table) -> Iterator[Problem]:
    for column in columns:
        if not (outcomes.has(column) or attributes.has(column)):
            message = f"there is no column {quoted(column)} here or in {outcomes.place}. {attributes.columns_found()}"
            remedy = nearest(column, filter(None, [*attributes.header, *outcomes.header]))
            yield Problem(message, attributes.place, remedy)


class AttributeTable:
    """Checks the join with the outcomes, and raises every problem of it."""

    def __init__(self, dataset: Dataset, requests: DatasetRequests, table: Table, outcomes: Table) -> None:
        self._dataset, self._requests, self._table, self._outcomes = dataset, requests, table, outcomes
        candidates = list(dict.fromkeys(filter(None, [*dataset.id, dataset.group])))
        shared = tuple(column for column in candidates if table.has(column) and outcomes.has(column))
        if not shared:
            names = listing(map(quoted, candidates), len(candidates))
            message = f"the attributes share no id or group column with {outcomes.place}. {table.columns_found()}"
            raise DataError(Problem(message, table.place, f"Give them one of {names}, under that name."))
        table.require(shared)
        wanted = list(dict.fromkeys(requests.joinable))
        if absent := list(_in_neither(wanted, outcomes, table)):
            raise DataError(*absent)
        self._on = IdColumns.of(dataset.model_copy(update={"id": shared}), shared)
        self._columns = [column for column in wanted if column not in shared and table.has(column)]
        partners = self._partners(outcomes, shared)
        self._joined = self._with_columns(outcomes, partners)
        table.require(self._columns)
        self._joined.require(wanted)
        rows = self._rows_in_need()
        if problems := [*self._key_problems(partners, rows), *self._conflicts(partners, rows)]:
            raise DataError(*problems)

    def added_to(self, table: Table, ids: Sequence[str] = ()) -> Table:
        """The outcomes' table, or one of predictions with these id columns, with the attributes that it needs."""
        if table is self._outcomes:
            return self._joined
        own_name = dict(zip(self._dataset.id, ids, strict=False))
        names = [own_name.get(column, column) for column in self._on.names]
        # Only a case without a row of outcomes must find its attributes beside its forecast.
        if not (self._dataset.absent and all(map(table.has, names))):
            return table
        return self._with_columns(table, self._partners(table, names))

    def _with_columns(self, table: Table, partners: _Partners) -> Table:
        added = [column for column in self._columns if not table.has(column)]
        return JoinedTable(table, self._table, partners.partner[partners.key_of_row], added)

    def _partners(self, table: Table, names: Sequence[str]) -> _Partners:
        """Looks up each distinct key once: there are usually far fewer than rows."""
        parts = []
        for name, is_time in zip(names, self._on.temporal, strict=True):
            if is_time:
                parts.append((table.times(name).codes, table.times(name).spellings()))
            else:
                parts.append((table.categories(name).codes, table.categories(name).names))
        key_of_row = reduce(combined, (codes for codes, _ in parts))
        example = np.zeros(int(key_of_row.max()) + 1, np.intp)
        example[key_of_row] = np.arange(len(key_of_row))
        keys = joined([pick(values, codes[example]) for codes, values in parts])
        index = self._on.index(self._table)
        found = index.find(keys)
        first_rows = rows_at(index.first_row, np.arange(len(index)))
        return _Partners(keys, key_of_row, np.where(found < 0, -1, first_rows[found]).astype(np.int32))

    def _rows_in_need(self) -> Ints:
        """The rows of outcomes that may be scored. One that lacks its attributes must not slip through `where`."""
        outcomes = self._outcomes
        needed = ~np.isnan(outcomes.numbers(self._dataset.actual).values)
        needed[outcomes.totals] = False
        for name, is_time in zip(self._on.names, self._on.temporal, strict=True):  # these are reported as blank ids
            needed &= ~outcomes.categories(name).blank
            for fault in outcomes.times(name).faults if is_time else ():
                needed[fault.rows] = False
        selected = outcomes.select(self._requests.where_in(outcomes))
        return np.flatnonzero(needed) if selected is None else selected[needed[selected]]

    def _key_problems(self, partners: _Partners, rows: Ints) -> Iterator[Problem]:
        table, on, index = self._table, self._on, self._on.index(self._table)
        cases = np.bincount(partners.key_of_row[rows], minlength=len(partners.keys))
        used = partners.partner[(cases > 0) & (partners.partner >= 0)]
        in_use = np.flatnonzero(np.isin(index.of_row, index.of_row[used]))
        columns = listing(map(quoted, on.names), len(on.names))
        for problem in repeats(table, on, in_use, index.of_row[in_use], " among the attributes") if len(used) else ():
            yield replace(problem, remedy=f"Keep one row for each value of {columns}.")
        if not len(lacking := np.flatnonzero((cases > 0) & (partners.partner < 0))):
            return
        yield from on.problems(table, None)
        missing = pick(partners.keys, lacking)
        message = (
            f"the attributes have no row for {count(int(cases[lacking].sum()), 'case')}, "
            f"joined on {columns}: {examples_of(missing)}"
        )
        if len(unused := np.setdiff1d(np.arange(len(table)), partners.partner)):
            times = [
                (self._outcomes.times(name).among(None), table.times(name).among(None)) if is_time else None
                for name, is_time in zip(on.names, on.temporal, strict=True)
            ]
            known = distinct_parts(partners.keys, len(on.names))
            if cause := likely_cause(missing, pick(on.keys(table), unused), on.names, known, times):
                message += f". The likely cause is {cause}"
        yield Problem(message, table.place, "Add their rows, with the ids written as in the outcomes.")

    def _conflicts(self, partners: _Partners, rows: Ints) -> Iterator[Problem]:
        """A column may be in both files, as long as it does not matter which is used."""
        table, outcomes = self._table, self._outcomes
        for column in filter(outcomes.has, self._columns):
            partner = partners.partner[partners.key_of_row[rows]]
            ours, theirs = outcomes.categories(column), table.categories(column)
            as_ours = to_numpy(pc.index_in(theirs.names, value_set=ours.names), np.int32, -1)[theirs.codes]
            differs = (partner >= 0) & (as_ours[partner] != ours.codes[rows])
            if differs.any():
                differs &= table.numbers(column).values[partner] != outcomes.numbers(column).values[rows]
            if differs.any():
                here, there = partner[differs.argmax()], rows[differs.argmax()]
                message = (
                    f"the column {quoted(column)} is in both files, and differs for {count(int(differs.sum()), 'case')}"
                    f": {table.cell(column, here)} here, and {outcomes.cell(column, there)} in {outcomes.where(there)}"
                )
                yield Problem(message, table.where(here), "Rename or delete the column in one of the files.")
