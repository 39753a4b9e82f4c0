"""One model's predictions in the order of the cases, and what was found on the way."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from evalreport.cases.adjustments import converted
from evalreport.cases.alignment.holes import Holes, holes_of
from evalreport.cases.alignment.ids import repeats
from evalreport.cases.alignment.matching import ModelRows, ModelTable
from evalreport.cases.alignment.unpredicted import Unpredicted, unpredicted_of
from evalreport.cases.alignment.values import ModelValues
from evalreport.cases.distributions.reading import read_distribution
from evalreport.cases.distributions.record import Distribution
from evalreport.cases.model import Note
from evalreport.errors import Problem
from evalreport.plan.model import Model
from evalreport.sample import Floats, Ints
from evalreport.support import overall
from evalreport.support.phrases import count
from evalreport.tables.table import Rows, at_rows, rows_at
from evalreport.tables.wording import quoted


@dataclass
class ModelFindings:
    """Holds on to no table, so that each file can be forgotten once it is aligned."""

    problems: list[Problem] = field(default_factory=list)
    notices: list[Note] = field(default_factory=list)
    place: str | None = None  # of its file, once its predictions are placed
    extra: int = 0  # ids that the outcomes lack
    holes: Holes | None = None  # those of them that lie among the cases
    not_yet_due: int = 0  # those of them that lie after the last outcome
    distribution: Distribution | None = None
    unpredicted: Unpredicted | None = None


def place_predictions(own: ModelTable, model: Model, predictions: Floats, found: ModelFindings) -> None:
    """Fills `predictions`, with NaN for a case that the model lacks. A distribution gives its centre."""
    predictions.fill(np.nan)
    match = own.match(found.problems)
    rows, cases, reader = match.rows, match.cases, ModelValues(own, model, match)
    if own.source.kind == "point":
        reader.place(reader.read(own.source.column, rows, found.problems), predictions)
    else:
        found.problems += _shared_draws(own)
        found.distribution = read_distribution(reader)
        predictions[:] = found.distribution.centre
    lacking = np.isnan(predictions)
    if cases is not None:
        by_id = own.dataset.match == "id" or (own.is_inline and own.ids.names)
        if by_id and np.count_nonzero(~lacking) < len(cases):
            found.problems += repeats(own.table, own.ids, rows, cases, f" for {own.name!r}")
        every = match.every_row or match
        found.problems += _other_outcomes(own, model, every.rows, cases if every.cases is None else every.cases)
    found.extra = len(match.extra)
    found.not_yet_due = own.not_yet_due(match.extra)
    found.place = own.table.place
    if not own.dataset.absent:
        found.holes = holes_of(own, match.extra)
    if overall.some((own.name, "lacks cases"), lacking.any()):
        found.unpredicted = unpredicted_of(own, match, lacking)


def _shared_draws(own: ModelTable) -> Iterator[Problem]:
    """`ets*` also matches the draws of `ets2`."""
    source = own.source
    for name, other in own.requests.sources.items() if source.samples else ():
        is_beside = (other.path, other.format, other.where) == (source.path, source.format, source.where)
        if is_beside and other.samples and other.samples != source.samples:
            theirs = ModelRows(name, own.dataset, own.requests, own.table).value_columns
            if set(theirs) < set(own.value_columns):
                message = f"the `samples` of {own.name!r} also match the draws of {name!r}, such as {quoted(theirs[0])}"
                yield Problem(message, own.table.place, "Give a pattern that tells them apart, or rename the columns.")


def _other_outcomes(own: ModelTable, model: Model, rows: Rows, cases: Ints) -> Iterator[Problem]:
    """A copy of the outcomes beside the predictions must be the same outcomes."""
    table, column, outcomes = own.table, own.dataset.actual, own.outcomes
    if not table.has(column) or (own.is_inline and own.ids.names):
        return
    siblings = (source.column for source in own.requests.sources.values() if source.path == own.source.path)
    if any(table.has(name) and table.position(name) == table.position(column) for name in siblings):
        return
    copy = at_rows(table.numbers(column).values, rows)
    differing = _beyond_rounding(copy, outcomes.as_written[cases])
    if not len(differing):
        return
    if model.is_converted or own.dataset.transform:
        # The copy may be in the model's own unit, or already unlogged.
        readings = (copy, converted(copy, model.transform), converted(copy, model.transform, model.scale, model.offset))
        if any(not len(_beyond_rounding(reading, outcomes.actual[cases])) for reading in readings):
            return
    case, row = cases[differing[0]], rows_at(rows, differing[:1])[0]
    message = (
        f"the models were scored on different outcomes: the column {quoted(column)} beside the predictions of "
        f"{own.name!r} differs from the dataset's in {count(len(differing), 'case')}. For "
        f"{quoted(outcomes.describe(case))} it has {table.cell(column, row)}, and the dataset "
        f"{outcomes.as_written[case]:.12g}"
    )
    yield Problem(message, table.where(row), "Make the predictions again on the same data, or correct the outcomes.")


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
