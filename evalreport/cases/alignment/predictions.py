"""One model's rows to the dataset's cases."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from evalreport.cases.adjustments import converted, unlogged
from evalreport.cases.alignment.ids import IdColumns, repeats
from evalreport.cases.alignment.keys import spelled
from evalreport.cases.alignment.mismatch import SAMPLE, is_shifted_by_one, likely_cause
from evalreport.cases.alignment.outcomes import OFFER_COMMON, Outcomes, disagreements
from evalreport.cases.checks.units import unit_finding
from evalreport.cases.model import Note
from evalreport.cases.reading.requests import DatasetRequests
from evalreport.errors import DataError, Problem
from evalreport.plan.model import Dataset, Model
from evalreport.sample import Flags, Floats, Ints
from evalreport.support.phrases import count
from evalreport.tables.arrays import in_batches, pick
from evalreport.tables.table import Rows, Table, at_rows, rows_at
from evalreport.tables.wording import listing, quoted


@dataclass
class Placement:
    """Puts one model's predictions in the order of the cases, and keeps what was found on the way."""

    name: str
    model: Model
    dataset: Dataset
    needs: DatasetRequests
    table: Table
    outcomes: Outcomes
    needed: Flags  # the cases that are not excluded for a reason of their own
    extra: int = 0
    problems: list[Problem] = field(default_factory=list)
    notices: list[Note] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.source = self.needs.sources[self.name]
        self.ids = IdColumns.of(self.dataset, self.source.id)

    def fill(self, predictions: Floats) -> None:
        table, column = self.table, self.source.column
        rows, cases, extra = self._match()
        numbers = table.numbers(column)
        self.problems += table.faulty(column, numbers.faults, rows)
        transform = self.model.transform or self.dataset.transform
        values = unlogged(
            at_rows(numbers.values, rows), transform, table, column, rows, self.problems, self.model.scale
        )
        if cases is None:
            predictions[:] = values
        else:
            predictions.fill(np.nan)
            in_batches(lambda batch: predictions.put(cases[batch], values[batch]), len(cases))
        lacking = np.isnan(predictions)
        by_id = self.dataset.match == "id" or (self.name in self.needs.inline and self.ids.names)
        if by_id and cases is not None and len(lacking) - np.count_nonzero(lacking) < len(cases):
            self.problems += repeats(table, self.ids, rows, cases, f" for {self.name!r}")
        if cases is not None:
            self.problems += self._other_outcomes(rows, cases)
        self.extra = len(extra)
        if self.extra:
            message = (
                f"{self.name} has predictions for {count(self.extra, 'id')} without an outcome. They were not scored."
            )
            self.notices.append(Note("extra_ids", message, self.name, self.extra))
        if lacking.any():
            self._explain(lacking, rows, np.arange(len(lacking)) if cases is None else cases, extra)
        if not self.problems:
            self._check_unit(predictions, self.needed & ~lacking)

    def _check_unit(self, predictions: Floats, usable: Flags) -> None:
        cases = None if usable.all() else np.flatnonzero(usable)
        actual, predicted = at_rows(self.outcomes.actual, cases), at_rows(predictions, cases)
        finding = unit_finding(self.name, self.model, actual, predicted, bool(self.dataset.transform), self.table.place)
        if isinstance(finding, Problem):
            self.problems.append(finding)
        elif finding:
            self.notices.append(finding)

    def _match(self) -> tuple[Rows, Ints | None, Ints]:
        """The model's rows, the case of each (None where they are in order), and its rows for unknown ids."""
        table, roster, nothing = self.table, self.outcomes.roster, np.zeros(0, np.intp)
        if self.name in self.needs.inline and not self.source.where:
            if roster.index and any(self.needs.sources[model].where for model in self.needs.inline):
                values = table.numbers(self.source.column).values
                cases = roster.cases_of_rows(roster.selected)
                self.problems += disagreements(table, roster, cases, self.source.column, values)
            return roster.rows, None, nothing
        if unmatched := list(table.unmatched(self.source.where)):
            raise DataError(*unmatched)
        own = dict(self.source.where)
        inherited = [(column, values) for column, values in self.needs.where if column not in own and table.has(column)]
        rows = table.select([*inherited, *self.source.where])
        if rows is not None and not len(rows):
            message = f"{self.name!r} has no row that the dataset's `where` keeps"
            raise DataError(
                *table.unmatched(inherited), Problem(message, table.place, "Add its predictions, or leave it out.")
            )
        if self.name in self.needs.inline and roster.index:
            return rows, roster.cases_of_rows(rows), nothing
        self.problems += table.totals_among(rows)
        if self.dataset.match == "position" or not roster.index:
            return *self._by_position(rows), nothing
        if unreadable := list(self.ids.problems(table, rows)):
            raise DataError(*unreadable)
        cases = self._by_id(rows)
        if cases.min() >= 0:
            return rows, cases, nothing
        known = np.flatnonzero(cases >= 0)
        return rows_at(rows, known), cases[known], rows_at(rows, np.flatnonzero(cases == -1))

    def _by_id(self, rows: Rows) -> Ints:
        roster, index = self.outcomes.roster, self.outcomes.roster.index
        assert index is not None
        found = self.table.cached(("found", self.ids, index), lambda: index.find(self.ids.keys(self.table)))
        return roster.cases_of_ids(at_rows(found, rows))

    def _by_position(self, rows: Rows) -> tuple[Rows, Ints]:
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
            return rows, np.arange(size)
        cases = np.argsort(rows_at(roster.rows, np.arange(size)))
        if all(map(table.has, self.ids.names)):
            named = self._by_id(rows)
            # Ids that are all known, yet in another order, show that the positions do not correspond.
            if named.min() >= 0 and len(wrong := np.flatnonzero(named != cases)):
                here, there = (quoted(self.outcomes.describe(found[wrong[0]])) for found in (named, cases))
                message = f"this row has the id {here}, but the outcomes have {there} in its position"
                raise DataError(Problem(message, table.where(rows_at(rows, wrong[:1])[0]), "Remove `match: position`."))
        return rows, cases

    def _other_outcomes(self, rows: Rows, cases: Ints) -> Iterator[Problem]:
        """A copy of the outcomes beside the predictions must be the same outcomes."""
        table, column = self.table, self.dataset.actual
        if not table.has(column) or (self.name in self.needs.inline and self.ids.names):
            return
        siblings = (source.column for source in self.needs.sources.values() if source.path == self.source.path)
        if any(table.has(name) and table.position(name) == table.position(column) for name in siblings):
            return
        copy = at_rows(table.numbers(column).values, rows)
        differing = _beyond_rounding(copy, self.outcomes.as_written[cases])
        if len(differing) and (self.model.transform or self.model.scale or self.dataset.transform):
            # The copy may be in the model's own unit, or already unlogged.
            readings = (
                copy,
                converted(copy, self.model.transform),
                converted(copy, self.model.transform, self.model.scale),
            )
            if any(not len(_beyond_rounding(reading, self.outcomes.actual[cases])) for reading in readings):
                return
        if len(differing):
            case, row = cases[differing[0]], rows_at(rows, differing[:1])[0]
            message = (
                f"the models were scored on different outcomes: the column {quoted(column)} beside the predictions of "
                f"{self.name!r} differs from the dataset's in {count(len(differing), 'case')}. For "
                f"{quoted(self.outcomes.describe(case))} it has {table.cell(column, row)}, and the dataset "
                f"{self.outcomes.as_written[case]:.12g}"
            )
            yield Problem(
                message, table.where(row), "Make the predictions again on the same data, or correct the outcomes."
            )

    def _explain(self, lacking: Flags, rows: Rows, cases: Ints, extra: Ints) -> None:
        table, column, outcomes = self.table, self.source.column, self.outcomes
        absent = np.ones(len(lacking), bool)
        absent[cases] = False
        strict = self.dataset.missing == "error"
        if strict:
            blank = np.sort(rows_at(rows, np.flatnonzero((lacking & self.needed)[cases])))
            for reported in (table.totals, *(fault.rows for fault in table.numbers(column).faults)):
                blank = np.setdiff1d(blank, reported)
            if len(blank):
                message = (
                    f"{self.name!r} lacks a prediction for {count(len(blank), 'case')}, where the column "
                    f"{quoted(column)} is blank, NaN or n/a: {listing(map(self._row_with_id, blank), len(blank))}"
                )
                self.problems.append(Problem(message, table.where(blank[0]), f"Fill them in. {OFFER_COMMON}"))
        if not (missing := absent & self.needed).any():
            return
        message = (
            f"{self.name!r} lacks {np.count_nonzero(missing):,} of the {count(len(missing), 'case')}: "
            f"{outcomes.examples(missing)}"
        )
        remedy, few, cause = f"Add its predictions for them. {OFFER_COMMON}", False, None
        if len(extra):
            few, cause = self._mismatch(absent, extra, len(cases))
            examples = listing((quoted(spelled(self.ids.keys(table), row)) for row in extra), len(extra))
            message += f". It has {count(len(extra), 'id')} that the outcomes lack: {examples}"
            message += f". The likely cause is {cause}" if cause else ""
            if few or cause:
                remedy = "Write the ids the same way in both files, and check that they are for the same cases."
            if few and not cause:
                message = f"{'few' if len(cases) else 'no'} ids match. {message}"
        if strict or few:
            self.problems.append(Problem(message, table.place, remedy))
        elif cause:
            words = f"Some ids of {self.name} may have failed to match only because of {cause.partition('. Name')[0]}."
            self.notices.append(Note("ids_differ", words, self.name))

    def _mismatch(self, absent: Flags, extra: Ints, matched: int) -> tuple[bool, str | None]:
        """Whether too few ids match for the rest to be trusted, and why they may not."""
        ours = pick(self.outcomes.roster.keys, np.flatnonzero(absent))
        theirs = pick(self.ids.keys(self.table), extra[:SAMPLE])
        if is_shifted_by_one(ours, theirs, len(absent)):
            return (
                True,
                "rows counted from 0 in one file and from 1 in the other, which pairs each case with its neighbour",
            )
        kinds = [
            (kind, kind and self.table.times(name).kind)
            for name, kind in zip(self.ids.names, self.outcomes.id_kinds, strict=True)
        ]
        return matched < min(len(ours), len(extra)), likely_cause(ours, theirs, self.ids.names, kinds)

    def _row_with_id(self, row: int) -> str:
        if self.dataset.match == "position" or not self.ids.names:
            return self.table.row_name(row)
        return f"{quoted(spelled(self.ids.keys(self.table), row))} ({self.table.row_name(row)})"


def _beyond_rounding(first: Floats, second: Floats) -> Ints:
    """Where they differ by more than six significant digits, or the coarser one's last decimal, can explain."""
    gap = np.abs(first - second)
    differing = np.flatnonzero(gap > 5e-6 * np.abs(second))
    for values in (first, second):
        known = values[np.isfinite(values)] if len(differing) else values[:0]
        for decimals in range(10) if known.any() else ():
            if (np.round(known, decimals) == known).all():
                differing = differing[gap[differing] > 0.5001 * 10.0**-decimals]
                break
    return differing
