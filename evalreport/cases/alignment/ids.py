"""A table's id columns as keys, and which of its rows are which case."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow.compute as pc

from evalreport.cases.alignment.keys import Index, joined, spelled
from evalreport.errors import DataError, Problem
from evalreport.plan.model import Dataset
from evalreport.sample import Ints
from evalreport.support.phrases import count
from evalreport.tables.arrays import Column, pick, to_numpy
from evalreport.tables.formats.grid import loose_name
from evalreport.tables.parsing.text import normalised
from evalreport.tables.parsing.times import UNKNOWN
from evalreport.tables.table import Rows, Table, at_rows, rows_at
from evalreport.tables.wording import EXAMPLES, listing, quoted

LONGEST_ID = 10_000  # bytes
UNKNOWN_ID, _REMOVED = -1, -2  # in place of a case
# The usual names of the column that tells a distribution's rows apart, by the key that takes it.
_ROW_LABELS = {
    "quantile_column": r"(quantile|percentile)s?(_?(level|id))?|output_type_id|q|tau|prob(ability)?",
    "sample_column": r"\.?(sample|draw|member|path|trajectory|sim(ulation)?|rep)s?(_?(id|no|number|index))?",
}


@dataclass(frozen=True)
class IdColumns:
    """The id columns of one file. Those that are the dataset's `time` or `origin` are compared as time."""

    names: tuple[str, ...]
    temporal: tuple[bool, ...]

    @classmethod
    def of(cls, dataset: Dataset, names: Sequence[str]) -> "IdColumns":
        times = [loose_name(column) for column in (dataset.time, dataset.origin) if column]
        return cls(tuple(names), tuple(loose_name(column) in times for column in dataset.id))

    def keys(self, table: Table) -> Column:
        return self._read(table)[0]

    def index(self, table: Table) -> Index:
        return table.cached(("index", self), lambda: Index(self.keys(table)))

    def problems(self, table: Table, rows: Rows) -> Iterator[Problem]:
        for name, temporal, blank in zip(self.names, self.temporal, self._read(table)[1], strict=True):
            faults = table.times(name).faults if temporal else []
            yield from table.faulty(name, faults, rows)
            chosen = blank if rows is None or not len(blank) else np.intersect1d(blank, rows)
            yield from table.blank(name, chosen, "Every row needs an id. Fill it in, or delete the row.", faults)

    def unnamed(self, table: Table) -> Ints:
        """The rows whose id is blank or unreadable."""
        return np.concatenate(self._read(table)[1])

    def _read(self, table: Table) -> tuple[Column, list[Ints]]:
        def read() -> tuple[Column, list[Ints]]:
            parts, blanks = zip(*map(part, self.names, self.temporal), strict=True)
            return joined(parts), list(blanks)

        def part(name: str, temporal: bool) -> tuple[Column, Ints]:
            if temporal:
                times = table.times(name)
                blank = np.flatnonzero(times.codes == (0 if times.distinct[0] == UNKNOWN else -1))
                return pick(times.spellings(), times.codes), blank
            text = normalised(table.raw(name))
            lengths = pc.binary_length(text)
            extremes = pc.min_max(lengths).as_py()
            if extremes["max"] > LONGEST_ID:
                message = f"the id in the column {quoted(name)} is longer than {LONGEST_ID:,} bytes, which is the limit"
                raise DataError(Problem(message, table.where(int(to_numpy(lengths, np.int64).argmax()))))
            return text, np.zeros(0, np.intp) if extremes["min"] else np.flatnonzero(to_numpy(lengths, np.int64) == 0)

        return table.cached(("keys", self), read)


@dataclass(frozen=True)
class Roster:
    """The cases, in canonical order, and the rows that they come from."""

    selected: Rows  # the rows that `where` kept
    rows: Rows  # each case's first row; past the table's end for a case that `absent: zero` added
    size: int
    keys: Column | None = None
    index: Index | None = None  # of the whole table
    ids: Rows = None  # each case's position in the index

    @classmethod
    def of(cls, table: Table, columns: IdColumns, selected: Rows) -> "Roster":
        if not columns.names:
            return cls(selected, selected, len(table if selected is None else selected))
        return cls.of_index(columns.index(table), selected)

    @classmethod
    def of_index(cls, index: Index, selected: Rows) -> "Roster":
        if selected is None:
            return cls(None, index.first_row, len(index), index.keys, index)
        first = np.full(len(index), -1, np.int32)
        first[index.of_row[selected[::-1]]] = selected[::-1]
        ids = np.flatnonzero(first >= 0)
        return cls(selected, first[ids], len(ids), pick(index.keys, ids), index, ids)

    def cases_of_ids(self, ids: Ints) -> Ints:
        """From positions in the index to cases. Ids that are unknown, or that `where` removed, come out negative."""
        if self.index is None or self.ids is None:
            return ids
        cases = np.full(len(self.index) + 1, _REMOVED, np.int32)
        cases[self.ids] = np.arange(self.size)
        cases[UNKNOWN_ID] = UNKNOWN_ID
        return cases[ids]

    def cases_of_rows(self, rows: Rows) -> Ints:
        assert self.index is not None
        return self.cases_of_ids(at_rows(self.index.of_row, rows))


def repeats(table: Table, columns: IdColumns, rows: Rows, cases: Ints, whose: str = "") -> Iterator[Problem]:
    """The problem of several rows for one case."""
    repeated = np.flatnonzero(np.bincount(cases)[cases] > 1)
    repeated = repeated[~np.isin(rows_at(rows, repeated), columns.unnamed(table))]
    if not len(repeated):
        return
    found, of_case = rows_at(rows, repeated), cases[repeated]
    firsts = np.sort(np.unique(of_case, return_index=True)[1])

    def described(first: int) -> str:
        same = found[of_case == of_case[first]]
        return f"{quoted(spelled(columns.keys(table), same[0]))} ({listing(map(table.row_name, same), len(same), 3)})"

    examples = listing(map(described, firsts[:EXAMPLES]), len(firsts))
    yield Problem(
        f"{count(len(firsts), 'id')} {'is' if len(firsts) == 1 else 'are'} repeated{whose}: {examples}",
        table.where(found[0]),
        "Keep one row for each case. If the rows are different cases, add the column that tells them apart to `id`."
        + _distribution_hint(table, columns, len(repeated) == len(cases) > 2 * len(firsts)),
    )


def _distribution_hint(table: Table, columns: IdColumns, all_repeat: bool) -> str:
    for key, pattern in _ROW_LABELS.items():
        for name in table.header:
            if name not in columns.names and re.fullmatch(pattern, loose_name(name)):
                return f" If they make up a distribution, add `{key}: {name}` to the predictions."
    if all_repeat:
        return " If they are quantiles or draws, add `quantile_column` or `sample_column` to the predictions."
    return ""
