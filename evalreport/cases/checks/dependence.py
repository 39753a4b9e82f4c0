"""The stop that asks whether cases are independent, since assuming so wrongly makes intervals far too narrow."""

from collections.abc import Iterator

from evalreport.errors import Problem
from evalreport.plan.model import Dataset
from evalreport.tables.parsing.times import looks_like_dates
from evalreport.tables.table import Table
from evalreport.tables.wording import listing, quoted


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
