"""The cases that a model lacks. Whether that stops the run is judged later, once it is known which are scored."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from evalreport.cases.alignment.matching import Match, ModelTable
from evalreport.cases.alignment.mismatch import Cause, is_shifted_by_one, likely_cause
from evalreport.cases.alignment.outcomes import OFFER_COMMON, Outcomes
from evalreport.cases.alignment.pooling import listed_ids, unmatched_ids
from evalreport.cases.forecasting.observed import in_use_overall
from evalreport.cases.model import Note
from evalreport.errors import Problem
from evalreport.plan.model import Dataset
from evalreport.sample import Flags, Ints
from evalreport.support import overall
from evalreport.support.phrases import count
from evalreport.tables.arrays import pick
from evalreport.tables.table import rows_at
from evalreport.tables.wording import listing, quoted

_OFF_BY_ONE = Cause("rows counted from 0 in one file and from 1 in the other, which pairs each case with its neighbour")


@dataclass(frozen=True)
class Mismatch:
    """The model lacks some of the outcomes' ids, and has others of its own."""

    own_ids: str  # how many, with examples
    matched: int
    is_grave: bool  # too few ids match for the rest to be trusted
    cause: Cause | None


@dataclass(frozen=True)
class Unpredicted:
    model: str
    place: str
    column: str
    row_name: Callable[[int], str]
    without_row: Flags
    blank_rows: Ints  # ascending, without those that are already reported as faults
    blank_cases: Ints
    mismatch: Mismatch | None
    has_fallback: bool

    def judge(self, dataset: Dataset, outcomes: Outcomes, scored: Flags) -> Iterator[Problem | Note]:
        is_strict = dataset.missing == "error" and not self.has_fallback
        if is_strict and (chosen := scored[self.blank_cases]).any():
            yield self._blank(dataset, outcomes, self.blank_rows[chosen], self.blank_cases[chosen])
        missing, mismatch = self.without_row & scored, self.mismatch
        cause = mismatch.cause if mismatch else None
        is_grave = mismatch is not None and mismatch.is_grave
        if dataset.absent and (cause or is_grave):  # a misspelt id would pass for a case with an outcome of 0
            yield from self._absent(outcomes, self.without_row)
        elif not overall.some((self.model, "lacks scored cases"), missing.any()):
            return
        elif is_strict or is_grave:
            yield from self._absent(outcomes, missing)
        elif cause:
            message = f"Some ids of {self.model} may have failed to match only because of {cause.reason}."
            yield Note("ids_differ", message, self.model)

    def _blank(self, dataset: Dataset, outcomes: Outcomes, rows: Ints, cases: Ints) -> Problem:
        def named(row: int, case: int) -> str:
            if dataset.match == "position" or not dataset.id:
                return self.row_name(row)
            return f"{quoted(outcomes.describe(case))} ({self.row_name(row)})"

        message = (
            f"{self.model!r} lacks a prediction for {count(len(rows), 'case')}, where the column "
            f"{quoted(self.column)} is blank, NaN or n/a: {listing(map(named, rows, cases), len(rows))}"
        )
        return Problem(message, f"{self.place}, {self.row_name(rows[0])}", f"Fill them in. {OFFER_COMMON}")

    def _absent(self, outcomes: Outcomes, missing: Flags) -> Iterator[Problem]:
        if not missing.any():  # they are in other parts
            return
        message = (
            f"{self.model!r} lacks {np.count_nonzero(missing):,} of the {count(len(missing), 'case')}: "
            f"{outcomes.examples(missing)}"
        )
        remedy = f"Add its predictions for them. {OFFER_COMMON}"
        if mismatch := self.mismatch:
            message += f". It has {mismatch.own_ids}"
            if mismatch.cause:
                message += f". The likely cause is {mismatch.cause}"
            elif mismatch.is_grave:
                message = f"{'few' if mismatch.matched else 'no'} ids match. {message}"
            if mismatch.cause or mismatch.is_grave:
                remedy = "Write the ids the same way in both files, and check that they are for the same cases."
        yield Problem(message, self.place, remedy)


def unpredicted_of(own: ModelTable, match: Match, lacking: Flags) -> Unpredicted:
    table, column = own.table, own.value_columns[0]
    cases = np.arange(len(lacking)) if match.cases is None else match.cases
    without_row = np.ones(len(lacking), bool)
    without_row[cases] = False
    blank = np.flatnonzero(lacking[cases])
    reported = np.concatenate([table.totals, *(fault.rows for fault in table.numbers(column).faults)])
    blank = blank[~np.isin(rows_at(match.rows, blank), reported)]
    blank = blank[np.argsort(rows_at(match.rows, blank))]
    return Unpredicted(
        model=own.name,
        place=table.place,
        column=column,
        row_name=table.row_namer(),
        without_row=without_row,
        blank_rows=rows_at(match.rows, blank),
        blank_cases=cases[blank],
        mismatch=mismatch_of(own, match),
        has_fallback=own.name in own.requests.with_fallback,
    )


def mismatch_of(own: ModelTable, match: Match) -> Mismatch | None:
    if match.cases is None or not overall.some((own.name, "extra ids"), len(match.extra)):
        return None
    without_row = np.flatnonzero(np.bincount(match.cases, minlength=len(own.outcomes)) == 0)
    if not overall.some((own.name, "cases without a row"), len(without_row)):
        return None
    counts = np.array([len(own.outcomes), len(match.cases), len(without_row), len(match.extra)])
    cases, matched, missing, extra = overall.total((own.name, "matches"), counts).tolist()
    ours = unmatched_ids((own.name, "ours"), pick(own.outcomes.roster.keys, without_row))
    theirs = unmatched_ids((own.name, "theirs"), pick(own.ids.keys(own.table), match.extra))
    own_ids = f"{count(extra, 'id')} that the outcomes lack: {listed_ids(theirs, extra)}"
    if is_shifted_by_one(ours, theirs, cases):
        return Mismatch(own_ids, matched, True, _OFF_BY_ONE)
    rows = np.append(rows_at(match.rows, np.arange(len(match.cases))), match.extra)
    times = [
        (in_use_overall(there, None), in_use_overall(own.table.times(name), rows)) if there else None
        for name, there in zip(own.ids.names, own.outcomes.id_times, strict=True)
    ]
    cause = likely_cause(ours, theirs, own.ids.names, own.outcomes.id_values, times)
    due = extra - overall.total((own.name, "not yet due"), own.not_yet_due(match.extra))
    if own.name in own.requests.with_fallback:  # it may well have few of the cases, but would hide what is misspelt
        is_grave = cause is not None and due > 0
    else:
        is_grave = matched < min(missing, extra if cause else due)
    return Mismatch(own_ids, matched, is_grave or not matched, cause)
