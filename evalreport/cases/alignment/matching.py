"""Which of a model's rows belongs to which case. Nothing here looks at what the model predicts."""

from dataclasses import dataclass, field

import numpy as np

from evalreport.cases.alignment.ids import UNKNOWN_ID, IdColumns
from evalreport.cases.alignment.outcomes import Outcomes, disagreements
from evalreport.cases.reading.requests import DatasetRequests
from evalreport.errors import DataError, Problem
from evalreport.plan.model import Dataset
from evalreport.plan.sources import Source
from evalreport.sample import Ints
from evalreport.support.phrases import count
from evalreport.tables.table import Rows, Table, at_rows, rows_at
from evalreport.tables.wording import quoted


@dataclass(frozen=True)
class Match:
    rows: Rows
    cases: Ints | None  # of each row; None where the rows are the cases, in order
    extra: Ints = field(default_factory=lambda: np.zeros(0, np.intp))  # the rows whose id the outcomes lack


@dataclass(frozen=True)
class ModelTable:
    """The table that holds one model's predictions, and the outcomes that it is to meet."""

    name: str
    dataset: Dataset
    requests: DatasetRequests
    table: Table
    outcomes: Outcomes

    @property
    def source(self) -> Source:
        return self.requests.sources[self.name]

    @property
    def ids(self) -> IdColumns:
        return IdColumns.of(self.dataset, self.source.id)

    @property
    def is_inline(self) -> bool:
        return self.name in self.requests.inline

    def match(self, problems: list[Problem]) -> Match:
        table, roster = self.table, self.outcomes.roster
        if self.is_inline and not self.source.where:
            if roster.index and any(self.requests.sources[model].where for model in self.requests.inline):
                values = table.numbers(self.source.column).values
                cases = roster.cases_of_rows(roster.selected)
                problems += disagreements(table, roster, cases, self.source.column, values)
            return Match(roster.rows, None)
        if unmatched := list(table.unmatched(self.source.where)):
            raise DataError(*unmatched)
        own = dict(self.source.where)
        inherited = [
            (column, values) for column, values in self.requests.where if column not in own and table.has(column)
        ]
        rows = table.select([*inherited, *self.source.where])
        if rows is not None and not len(rows):
            message = f"{self.name!r} has no row that the dataset's `where` keeps"
            raise DataError(
                *table.unmatched(inherited), Problem(message, table.place, "Add its predictions, or leave it out.")
            )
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
