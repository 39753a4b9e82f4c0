"""The stops that ask whether cases are independent, since assuming so wrongly makes intervals far too narrow."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa

from evalreport.cases.alignment.codes import codes_of, combined, determines
from evalreport.cases.alignment.ids import IdColumns
from evalreport.cases.alignment.outcomes import Outcomes
from evalreport.cases.checks.copies import case_column, common_multiple, marks_copies, repeat_like_copies
from evalreport.errors import Problem
from evalreport.plan.model import Dataset
from evalreport.sample import Floats, Ints
from evalreport.tables.arrays import pick
from evalreport.tables.parsing.text import Categories, categories
from evalreport.tables.parsing.times import looks_like_dates
from evalreport.tables.table import Rows, Table, at_rows
from evalreport.tables.wording import listing, quoted

_FEWEST_TIMES = 5
_FEWEST_VALUES = 8


def date_columns(table: Table) -> list[str]:
    return table.cached(("dates",), lambda: [name for name, cells in table.preview if looks_like_dates(name, cells)])


def dependence_questions(name: str, dataset: Dataset, table: Table | None) -> Iterator[Problem]:
    if dataset.dependence is not None or dataset.time:
        return
    where = f"dataset {name!r}"
    if table is not None and (dates := date_columns(table)):
        columns = listing((quoted(column) if column else "an unnamed column" for column in dates), len(dates))
        otherwise = (
            "`dependence: group` if only the groups matter"
            if dataset.group
            else "`dependence: none` if they are independent"
        )
        yield Problem(
            f"{table.place} has dates in {columns}, but the dataset has no `time`. Cases close in time are seldom "
            "independent, and treating them so can show a winner that is not one",
            where,
            f"Add `time: {dates[0] or 'COLUMN'}`, or {otherwise}.",
        )
    elif len(dataset.id) > 1 and not dataset.group:
        yield Problem(
            f"the id has several columns ({', '.join(dataset.id)}), but the dataset has no `time` or `group`. "
            "Cases that share a series or a period are seldom independent, and treating them so can show a winner "
            "that is not one",
            where,
            "Add `group: COLUMN`, `time: COLUMN` or both, or `dependence: none` if they are independent.",
        )


@dataclass(frozen=True)
class CaseValues:
    """What tells whether the scored cases are copies of each other."""

    actual: Floats
    errors: Floats | None  # of the models' mean prediction, where the cases have no time
    group: Ints | None
    time: Ints | None
    other_ids: Mapping[str, Categories]

    @classmethod
    def of(cls, outcomes: Outcomes, predictions: Floats, kept: Rows) -> "CaseValues":
        actual = at_rows(outcomes.actual, kept)
        errors = None
        if not outcomes.time:
            errors = np.nan_to_num(at_rows(predictions.mean(axis=0), kept) - actual, copy=False)
        group, time = (at_rows(column.codes, kept) if column else None for column in (outcomes.group, outcomes.time))
        others = {name: replace(found, codes=at_rows(found.codes, kept)) for name, found in outcomes.other_ids.items()}
        return cls(actual, errors, group, time, others)

    def __add__(self, other: "CaseValues") -> "CaseValues":
        def joined(ours: Any, theirs: Any) -> Any:
            return None if ours is None else np.append(ours, theirs)

        others = {name: _joined_labels(found, other.other_ids[name]) for name, found in self.other_ids.items()}
        arrays = {name: joined(getattr(self, name), getattr(other, name)) for name in ("errors", "group", "time")}
        return CaseValues(np.append(self.actual, other.actual), **arrays, other_ids=others)


def _joined_labels(first: Categories, second: Categories) -> Categories:
    return categories(pa.concat_arrays([pick(labels.names, labels.codes) for labels in (first, second)]))


def may_hold_copies(dataset: Dataset) -> bool:
    if dataset.dependence is not None or dataset.origin or dataset.horizon:
        return False
    id_columns = IdColumns.of(dataset, dataset.id)
    others = [name for name, is_time in zip(dataset.id, id_columns.temporal, strict=True) if not is_time]
    is_told_apart = any(id_columns.temporal) and set(others) <= {dataset.group}  # by time and group alone
    return not is_told_apart


def copy_questions(name: str, dataset: Dataset, cases: CaseValues) -> Iterator[Problem]:
    """Asks about outcomes that are scored several times, as in repeated cross-validation or overlapping origins."""
    if not len(cases.actual):
        return
    where, actual, group, errors = f"dataset {name!r}", cases.actual, cases.group, cases.errors
    others = {column: found.codes for column, found in cases.other_ids.items()}
    danger = "Counting each copy as a case of its own can show a winner that is not one"
    if cases.time is not None:
        if _recur_at_one_time(actual, cases.time, group, others):
            yield Problem(
                f"the outcomes repeat like copies at one time, as when several origins overlap. {danger}",
                where,
                "Add `origin: COLUMN` for when each forecast was made, or `horizon` for how many periods they reach "
                "(1 for repeats of one forecast). If there are several series, name their `group`.",
            )
        return
    crossing = {column: codes for column, codes in others.items() if group is None or not determines(codes, group)}
    column = case_column(actual, crossing)
    if column or repeat_like_copies(actual, errors, group):
        across = f", and across the groups in {quoted(dataset.group)}" if dataset.group else ""
        otherwise = "`dependence: group`" if dataset.group else "`dependence: none`"
        yield Problem(
            f"the outcomes repeat like copies, as in repeated cross-validation{across}. {danger}",
            where,
            f"Set `group: {column or 'COLUMN'}` to the column that names the case, so that its copies count as one. "
            f"For a backtest, add `time` and `origin`. If they really are different cases, add {otherwise}.",
        )


def _recur_at_one_time(actual: Floats, time: Ints, group: Ints | None, others: dict[str, Ints]) -> bool:
    if group is not None and determines(group, time):
        return False  # each group is one case, with its copies
    cells = time if group is None else combined(group, time)
    if np.bincount(cells).max() == 1:
        return False
    if marks_copies(cells, actual) or any(marks_copies(combined(cells, codes), actual) for codes in others.values()):
        return True
    values = codes_of(actual)
    if values.max() < _FEWEST_VALUES:
        return False
    telling = values != np.bincount(values).argmax()  # rows agree on the commonest outcome, such as 0, by chance
    ties = combined(cells[telling], values[telling])
    sizes = np.bincount(ties)
    # Counts that tie at one time also recur at others, and copies of finer values do not.
    keep_to_their_time = cells.max() >= _FEWEST_TIMES and values.max() >= 0.8 * ties.max()
    return bool(keep_to_their_time and np.mean(sizes > 1) > 0.5) or common_multiple(sizes) > 1
