"""Which of a model's rows belongs to which case. Nothing here judges what the model predicts."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from evalreport.cases.alignment.due import KnownSpan
from evalreport.cases.alignment.ids import UNKNOWN_ID, IdColumns
from evalreport.cases.alignment.outcomes import Outcomes, disagreements
from evalreport.cases.distributions.patterns import matching_columns, summaries_among
from evalreport.cases.distributions.quantile_levels import as_table_spells
from evalreport.cases.reading.requests import OUTPUT_TYPE, DatasetRequests, is_long
from evalreport.errors import DataError, Problem
from evalreport.plan.model import Dataset
from evalreport.plan.sources import Source
from evalreport.sample import Flags, Ints
from evalreport.support import overall
from evalreport.support.phrases import count
from evalreport.tables.arrays import encode, pick
from evalreport.tables.formats.grid import loose_name
from evalreport.tables.parsing.times import UNKNOWN
from evalreport.tables.table import Rows, Table, at_rows, rows_at
from evalreport.tables.wording import listing, quoted


@dataclass(frozen=True)
class Match:
    rows: Rows
    cases: Ints | None  # of each row; None where the rows are the cases, in order
    extra: Ints = field(default_factory=lambda: np.zeros(0, np.intp))  # the rows whose id the outcomes lack
    every_row: "Match | None" = None  # where a forecast takes several rows, and the fields above hold the first of each


@dataclass(frozen=True)
class ModelRows:
    """The table that holds one model's predictions, and which of its rows and columns those are."""

    name: str
    dataset: Dataset
    requests: DatasetRequests
    table: Table

    @property
    def source(self) -> Source:
        return self.requests.sources[self.name]

    @property
    def ids(self) -> IdColumns:
        return IdColumns.of(self.dataset, self.source.id)

    @property
    def is_inline(self) -> bool:
        return self.name in self.requests.inline

    def name_of(self, column: str) -> str:
        """What this table calls one of the dataset's columns."""
        names = dict(zip(map(loose_name, self.dataset.id), self.source.id, strict=True))
        return names.get(loose_name(column), column)

    def is_outcome(self, column: str) -> bool:
        actual = self.dataset.actual
        return self.table.has(actual) and self.table.position(actual) == self.table.position(column)

    @cached_property
    def value_columns(self) -> list[str]:
        """Those that hold the forecast, but for a point or an `sd` beside them."""
        source = self.source
        if not source.samples:
            return [column for _, column in source.quantiles] or [source.column]
        named = {loose_name(column) for column in self.requests.named_in(source.path)}
        found = [name for name in matching_columns(source.samples, self.table.header) if loose_name(name) not in named]
        if not found:
            columns = listing(map(quoted, self.table.header), len(self.table.header), 30)
            message = f"no column of draws matches {quoted(source.samples)}. The columns found are {columns}"
            raise DataError(Problem(message, self.table.place, "Correct `samples`, in which * stands for any text."))
        if summaries := summaries_among(found):
            names = listing(map(quoted, summaries), len(summaries))
            message = f"{quoted(source.samples)} also matches what looks like a summary of the draws: {names}"
            raise DataError(Problem(message, self.table.place, "Narrow `samples`, as in 'draw_[0-9]*'."))
        self.table.require(name for name in found if found.count(name) > 1)
        return found

    def has_value(self, rows: Ints) -> Flags:
        return np.asarray(~np.isnan(self.table.numbers(self.value_columns[0]).values[rows]))

    def selected(self) -> Rows:
        """The rows that its own `where` keeps, and the dataset's as far as this table has those columns."""
        table, own = self.table, dict(self.source.where)
        inherited = [(column, kept) for column, kept in self.requests.where if column not in own and table.has(column)]
        level_columns = [self.source.quantile_column] if self.source.quantile_column else []
        inherited, conditions = (as_table_spells(some, table, level_columns) for some in (inherited, self.source.where))
        if unmatched := list(table.unmatched(conditions)):
            raise DataError(*unmatched)
        rows = table.select([*inherited, *conditions])
        overall.require_some((self.name, "rows"), rows is None or len(rows))
        if rows is not None and not len(rows):
            message = f"{self.name!r} has no row that the dataset's `where` keeps"
            raise DataError(
                *table.unmatched(inherited), Problem(message, table.place, "Add its predictions, or leave it out.")
            )
        if mixed := list(self._other_output_types(rows)):
            raise DataError(*mixed)
        return rows

    def _other_output_types(self, rows: Rows) -> Iterator[Problem]:
        """A hub stores means, probabilities and quantiles in one column, and a threshold can pass for a level."""
        if not (is_long(self.source) and self.table.has(OUTPUT_TYPE)):
            return
        types, wanted = self.table.categories(OUTPUT_TYPE), "quantile" if self.source.quantile_column else "sample"
        codes = at_rows(types.codes, rows)
        names = types.names.to_pylist()
        others = [int(code) for code in np.flatnonzero(np.bincount(codes)) if names[code] != wanted]
        is_chosen = OUTPUT_TYPE in dict([*self.source.where, *self.requests.where])
        if others and wanted in names and not is_chosen:
            strange = rows_at(rows, np.flatnonzero(np.isin(codes, others)))
            message = (
                f"{self.name!r} has {count(len(strange), 'row')} of other output types than {wanted!r}: "
                f"{listing((quoted(names[code]) for code in others), len(others))}"
            )
            remedy = f"Add `where: {{{OUTPUT_TYPE}: {wanted}}}` to the predictions."
            yield Problem(message, self.table.where(strange[0]), remedy)


@dataclass(frozen=True)
class ModelTable(ModelRows):
    """A model's rows, and the outcomes that they are to meet."""

    outcomes: Outcomes

    def not_yet_due(self, extra: Ints) -> int:
        """How many of these rows are for a time after the last outcome."""
        known, times = self.outcomes.time, self.times_of(extra)
        if known is None or times is None:
            return 0
        return int(np.count_nonzero(KnownSpan.of(known, self.outcomes.actual).ends_before(times)))

    def times_of(self, rows: Ints) -> Ints | None:
        """What these rows are forecasts for, if this table tells in the outcomes' terms."""
        column, known = self.dataset.time, self.outcomes.time
        if not (column and known and self.table.has(self.name_of(column))):
            return None
        if not overall.some((self.name, "rows to date"), len(rows)):
            return None
        times = self.table.times(self.name_of(column))
        found: Ints = times.distinct[times.codes[rows]]
        is_dated = overall.some((self.name, "dated rows"), (found != UNKNOWN).any())
        return found if times.kind == known.kind and is_dated else None

    def match(self, problems: list[Problem]) -> Match:
        match = self._match_rows(problems)
        return self._first_rows(match) if is_long(self.source) else match

    def _first_rows(self, match: Match) -> Match:
        assert match.cases is not None
        extra = match.extra
        if len(extra):
            extra = np.sort(extra[np.unique(encode(pick(self.ids.keys(self.table), extra))[0], return_index=True)[1]])
        first = np.full(len(self.outcomes), -1)
        first[match.cases[::-1]] = np.arange(len(match.cases))[::-1]
        positions = np.sort(first[first >= 0])
        return Match(rows_at(match.rows, positions), match.cases[positions], extra, match)

    def _match_rows(self, problems: list[Problem]) -> Match:
        table, roster = self.table, self.outcomes.roster
        if self.is_inline and self.name not in self.requests.long_inline:
            if roster.index and self.requests.long_inline:
                cases = roster.cases_of_rows(roster.selected)
                for column in filter(None, [*self.value_columns, self.source.sd]):
                    problems += disagreements(table, roster, cases, column, table.numbers(column).values)
            return Match(roster.rows, None)
        rows = self.selected()
        if self.is_inline and roster.index:
            return Match(rows, roster.cases_of_rows(rows))
        problems += table.totals_among(rows)
        if self.dataset.match == "position" or not roster.index:
            return self._by_position(rows)
        if unreadable := list(self.ids.problems(table, rows)):
            raise DataError(*unreadable)
        cases = self._by_id(rows)
        if cases.min() >= 0:
            return Match(rows, cases)
        known = np.flatnonzero(cases >= 0)
        return Match(rows_at(rows, known), cases[known], rows_at(rows, np.flatnonzero(cases == UNKNOWN_ID)))

    def _by_id(self, rows: Rows) -> Ints:
        roster, index = self.outcomes.roster, self.outcomes.roster.index
        assert index is not None
        found = self.table.cached(("found", self.ids, index), lambda: index.find(self.ids.keys(self.table)))
        return roster.cases_of_ids(at_rows(found, rows))

    def _by_position(self, rows: Rows) -> Match:
        table, roster = self.table, self.outcomes.roster
        if rows is None and len(table) == self.outcomes.table_rows:
            rows = roster.selected  # a file without the columns of `where`, and a row for every row of the outcomes
        size = len(table if rows is None else rows)
        if size != roster.size:
            message = f"{self.name!r} has {count(size, 'row')}, but there are {count(roster.size, 'case')}"
            raise DataError(
                Problem(message, table.place, "`match: position` needs a row for each case, in order. Ids are safer.")
            )
        if roster.index is None:
            return Match(rows, np.arange(size))
        cases = np.argsort(rows_at(roster.rows, np.arange(size)))
        if all(map(table.has, self.ids.names)):
            named = self._by_id(rows)
            # Ids that are all known, yet in another order, show that the positions do not correspond.
            if named.min() >= 0 and len(wrong := np.flatnonzero(named != cases)):
                here, there = (quoted(self.outcomes.describe(found[wrong[0]])) for found in (named, cases))
                message = f"this row has the id {here}, but the outcomes have {there} in its position"
                raise DataError(Problem(message, table.where(rows_at(rows, wrong[:1])[0]), "Remove `match: position`."))
        return Match(rows, cases)
