"""A file's columns, each interpreted once however many datasets and models read it."""

from collections.abc import Callable, Hashable, Iterable, Iterator, MutableMapping, Sequence
from copy import copy
from dataclasses import replace
from difflib import get_close_matches
from functools import partial
from typing import Any, TypeAlias, TypeVar

import numpy as np
import pyarrow as pa

from evalreport.errors import DataError, Problem
from evalreport.plan.model import Format
from evalreport.plan.rules import nearest
from evalreport.plan.sources import Condition
from evalreport.plan.values import Between
from evalreport.sample import Flags, Floats, Ints
from evalreport.support import overall
from evalreport.support.ordering import order_by, starts_by
from evalreport.support.phrases import count
from evalreport.tables.arrays import Column, from_numpy, gather, pick
from evalreport.tables.formats.grid import Grid, RowNamer, compactly, positions_of
from evalreport.tables.parsing.codes import find_codes, refusing_codes
from evalreport.tables.parsing.lookup import ValueFinder
from evalreport.tables.parsing.numbers import Fault, Numbers, read_numbers
from evalreport.tables.parsing.text import Categories, as_text, categories
from evalreport.tables.parsing.times import UNKNOWN, Times, read_times
from evalreport.tables.ranges import UnreadableEndError, is_of_numbers, numbers_within, times_within
from evalreport.tables.wording import EXAMPLES, listing, quoted

T = TypeVar("T")
Rows: TypeAlias = Ints | None  # positions in a table; None is all of them


def at_rows(values: Any, rows: Rows) -> Any:
    return values if rows is None else gather(values, rows)


def rows_at(rows: Rows, chosen: Ints) -> Ints:
    """From positions among `rows` to positions in the table."""
    return chosen if rows is None else rows[chosen]


class Table:
    """Columns are asked for by name or by position in the header."""

    def __init__(self, path: str, written: Format, grid: Grid, columns: dict[int, Column], namer: RowNamer) -> None:
        self.place = f"{path}, sheet {quoted(grid.sheet)}" if grid.sheet else path
        self.written = written
        self.header = grid.header
        self.columns = columns
        self.preview: list[tuple[str, Sequence[str]]] = []  # each column's name and first cells, if asked for
        self.totals: Ints = np.zeros(0, np.intp)  # rows that look like totals, and are still in the table
        self.skipped_totals = 0
        self.source_rows: Rows = None  # in a part of a table: where each row stands in the whole
        self._delimiter, self._aliases, self._namer = grid.delimiter, grid.aliases, namer
        self._cache: MutableMapping[Hashable, Any] = {}

    def __len__(self) -> int:
        return len(next(iter(self.columns.values()), ()))

    def keep_rows(self, keep: Flags) -> None:
        kept, namer = compactly(np.flatnonzero(keep)), self._namer
        self._namer = lambda row: namer(kept(row))
        self.columns = {position: column.filter(from_numpy(keep)) for position, column in self.columns.items()}
        self._cache.clear()

    def with_times(self, rows: Ints, name: str, times: Times, spelled: Column) -> "Table":
        """These rows, which may repeat, with one more column, whose times are read and each `spelled` once."""
        table, position, namer = copy(self), len(self.header), self._namer
        table.header = [*self.header, name]
        table.columns = {at: pick(column, rows) for at, column in self.columns.items()}
        table.columns[position] = pick(spelled, times.codes)
        table.totals = np.flatnonzero(np.isin(rows, self.totals))
        table._namer = lambda row: namer(rows[row])
        # Some rows alone could be read otherwise, or be ambiguous, so the whole column's reading stands.
        labels = categories(spelled)
        labels = replace(labels, codes=labels.codes[times.codes])
        table._cache = {("times", position): times, ("categories", position): labels}
        for key, read in list(self._cache.items()):
            if isinstance(read, Numbers | Times):
                faults = [replace(fault, rows=np.flatnonzero(np.isin(rows, fault.rows))) for fault in read.faults]
                if isinstance(read, Times):
                    table._cache[key] = replace(read.among(rows), faults=faults)
                else:
                    table._cache[key] = Numbers(read.values[rows], faults)
        return table

    def forget(self, names: Iterable[str]) -> None:
        """Frees these columns of numbers, which must not be read again."""
        for position in map(self.position, names):
            self.columns[position] = pa.nulls(len(self))
            self._cache.pop(("numbers", position), None)

    def mark_totals(self, totals: Flags) -> None:
        if self.written.totals != "skip":
            self.totals = np.flatnonzero(totals)
        elif totals.any():
            self.skipped_totals = int(totals.sum())
            self.keep_rows(~totals)

    def cached(self, key: Hashable, make: Callable[[], T]) -> T:
        if key not in self._cache:
            self._cache[key] = make()
        value: T = self._cache[key]
        return value

    def _positions(self, name: str) -> list[int]:
        return positions_of(self._aliases.get(name, name), self.header)

    def has(self, name: str) -> bool:
        return bool(self._positions(name))

    def position(self, column: str | int) -> int:
        return column if isinstance(column, int) else self.cached(column, lambda: self._positions(column)[0])

    def require(self, names: Iterable[str]) -> None:
        self.require_columns(names)
        if not len(self):
            raise DataError(Problem(f"there are no data rows. {self.columns_found()}", self.place, "Export it again."))

    def require_columns(self, names: Iterable[str]) -> None:
        problems = []
        for name in dict.fromkeys(names):
            found = self._positions(name)
            if len(found) > 1:
                twins = listing((f"{quoted(self.header[at])} (column {at + 1})" for at in found), len(found))
                message = f"{len(found)} columns have the name {quoted(name)}: {twins}. {self.columns_found()}"
                problems.append(Problem(message, self.place, "Rename or delete all but one."))
            elif not found:
                close = nearest(name, filter(None, self.header))
                remedy = close if close.startswith("Did") else "Correct the name in the config or in the file."
                problems.append(
                    Problem(f"there is no column {quoted(name)}. {self.columns_found()}", self.place, remedy)
                )
        if problems:
            raise DataError(*problems)

    def columns_found(self) -> str:
        names = [quoted(name) for name in self.header if name]
        return f"The columns found are {listing(names, len(names), 30)}." if names else "No columns were found."

    def holder(self, column: str) -> "Table":
        """The table that a column was read from."""
        return self

    def raw(self, column: str | int) -> Column:
        return self.columns[self.position(column)]

    def numbers(self, column: str | int) -> Numbers:
        position = self.position(column)

        def read() -> Numbers:
            numbers = self.numbers_as_written(position)
            if self.written.blank != ():
                numbers = refusing_codes(numbers, self.written.blank or (), self.codes_for_blanks(position, numbers))
            if self.raw(column).type == pa.float64() and not numbers.faults:
                self.columns[position] = from_numpy(numbers.values)  # one copy serves for both
            return numbers

        return self.cached(("numbers", position), read)

    def numbers_as_written(self, position: int) -> Numbers:
        return read_numbers(self.raw(position), self.written, self._delimiter)

    def codes_for_blanks(self, position: int, numbers: Numbers) -> list[float]:
        def read(other: int, rows: Ints) -> Floats:
            return read_numbers(pick(self.columns[other], rows), self.written, self._delimiter).values

        return find_codes(numbers.values, (partial(read, other) for other in self.columns if other != position))

    def times(self, column: str | int) -> Times:
        position = self.position(column)
        return self.cached(("times", position), lambda: self._read_times(position))

    def _read_times(self, position: int) -> Times:
        return read_times(self.raw(position), self.written.date_format)

    def categories(self, column: str | int) -> Categories:
        position = self.position(column)
        return self.cached(("categories", position), lambda: self._read_categories(position))

    def _read_categories(self, position: int) -> Categories:
        return categories(self.raw(position))

    def select(self, conditions: Sequence[Condition]) -> Rows:
        """The rows that meet every condition, ascending."""
        rows = self._with_values([condition for condition in conditions if not isinstance(condition[1], Between)])
        for name, ends in conditions:
            if isinstance(ends, Between):
                inside, faults = self._within(name, ends)
                suspects = rows_at(rows, np.arange(len(self if rows is None else rows))) if faults else self.totals
                if unreadable := list(self.faulty(name, faults, np.setdiff1d(suspects, self.totals))):
                    raise DataError(*unreadable)
                rows = rows_at(rows, np.flatnonzero(at_rows(inside, rows)))
        return rows

    def _within(self, name: str, ends: Between) -> tuple[Flags, list[Fault]]:
        """Which rows lie in the range, and those of which that cannot be told."""

        def compare() -> tuple[Flags, list[Fault]]:
            if is_of_numbers(ends) and overall.some(("numbers", name), np.isfinite(self.numbers(name).values).any()):
                return numbers_within(self.numbers(name).values, ends), self.numbers(name).faults
            times, holder = self.times(name), self.holder(name)
            try:
                if times.kind == "whole numbers" or times.distinct[-1] == UNKNOWN:
                    raise UnreadableEndError(f"the column holds no {'numbers' if is_of_numbers(ends) else 'dates'}")
                return times_within(self.raw(name), times, ends, holder.written.date_format), times.faults
            except UnreadableEndError as error:
                message = f"`where` has a range for the column {quoted(name)}, but {error}"
                remedy = "A range takes numbers, or dates such as 2026-03-31, as its column does. List other values."
                raise DataError(Problem(message, holder.place, remedy)) from None

        return self.cached(("range", self.position(name), *ends), compare)

    def _with_values(self, conditions: Sequence[Condition]) -> Rows:
        """In time that grows with the rows of the narrowest condition."""
        if not conditions:
            return None
        allowed = [(name, np.unique(np.concatenate(self._codes(name, values)))) for name, values in conditions]

        def spans(name: str, codes: Ints) -> list[Ints]:
            order, starts = self.cached(("rows", self.position(name)), lambda: _by_code(self.categories(name)))
            return [order[starts[code] : starts[code + 1]] for code in codes]

        narrowest = min((spans(*condition) for condition in allowed), key=lambda parts: sum(map(len, parts)))
        rows: Ints = np.sort(np.concatenate([np.zeros(0, np.int32), *narrowest]))
        for name, codes in allowed if len(allowed) > 1 else ():
            rows = rows[np.isin(self.categories(name).codes[rows], codes)]
        return rows

    def _codes(self, name: str, values: Sequence[str]) -> list[Ints]:
        def finder() -> ValueFinder:
            holder = self.holder(name)
            return ValueFinder(self.categories(name).names, holder.raw(name).type, holder.written.date_format)

        return list(map(self.cached(("finder", self.position(name)), finder).find, values))

    def unmatched(self, conditions: Sequence[Condition]) -> Iterator[Problem]:
        """A problem for each value or range that no row has."""
        for name, values in conditions:
            if isinstance(values, Between):
                if not overall.some(("in range", name), self._within(name, values)[0].any()):
                    ends = (f"{word} {quoted(end)}" for word, end in zip(("from", "up to"), values, strict=True) if end)
                    message = f"no row has a value {' '.join(ends)} in the column {quoted(name)}"
                    yield Problem(message, self.holder(name).place, "Widen the range, with its lower end as `from`.")
                continue
            for value, codes in zip(values, self._codes(name, values), strict=True):
                if not len(codes):
                    names = self.categories(name).names
                    known = {found.lower(): found for found in names[:10_000].to_pylist()}
                    close = get_close_matches(value.lower()[:100], known, EXAMPLES, 0.5) or list(known)[:EXAMPLES]
                    remedy = f"The nearest values are {listing((quoted(known[found]) for found in close), len(close))}."
                    yield Problem(
                        f"no row has {quoted(value)} in the column {quoted(name)}", self.holder(name).place, remedy
                    )

    def row_name(self, row: int) -> str:
        return self._namer(row)

    def row_namer(self) -> Callable[[int], str]:
        """Like `row_name`, without keeping the columns alive."""
        return self._namer

    def where(self, row: int) -> str:
        return f"{self.place}, {self.row_name(row)}"

    def cell(self, column: str | int, row: int) -> str:
        return quoted(as_text(pick(self.raw(column), np.array([row])))[0].as_py())

    def faulty(self, column: str, faults: Iterable[Fault], rows: Rows) -> Iterator[Problem]:
        """A problem for each kind of fault among these rows."""
        for fault in faults:
            found = fault.rows if rows is None else fault.rows[np.isin(fault.rows, rows)]
            if len(found):
                message = f"{self.cell(column, found[0])} in the column {quoted(column)} {fault.cause}"
                if len(found) > 1:
                    others = (f"{self.row_name(row)} ({self.cell(column, row)})" for row in found[1:])
                    message += (
                        f". The same goes for {count(len(found) - 1, 'more row')}: {listing(others, len(found) - 1)}"
                    )
                yield Problem(message, self.where(found[0]), fault.remedy)

    def blank(self, column: str, rows: Ints, remedy: str, faults: Iterable[Fault] = ()) -> Iterator[Problem]:
        """The problem of these rows having no value, but for those already reported as faults or totals."""
        for reported in (self.totals, *(fault.rows for fault in faults)) if len(rows) else ():
            rows = np.setdiff1d(rows, reported)
        if len(rows):
            message = f"the column {quoted(column)} is blank"
            if len(rows) > 1:
                message += f" in {count(len(rows), 'row')}: {listing(map(self.row_name, rows), len(rows))}"
            yield Problem(message, self.where(rows[0]), remedy)

    def totals_among(self, rows: Rows) -> Iterator[Problem]:
        found = self.totals if rows is None or not len(self.totals) else np.intersect1d(self.totals, rows)
        if len(found):
            cells = listing((self.cell(position, found[0]) for position in self.columns), len(self.columns))
            message = f"the row with {cells} looks like a total or an average of the other rows"
            if len(found) > 1:
                message += f", as well as {listing(map(self.row_name, found[1:]), len(found) - 1)}"
            remedy = "Set `format.totals` to `skip` to leave it out, or to `keep` if it is a real case."
            yield Problem(message, self.where(found[0]), remedy)


def _by_code(labels: Categories) -> tuple[Ints, Ints]:
    return order_by(labels.codes).astype(np.int32), starts_by(labels.codes, len(labels.names))
