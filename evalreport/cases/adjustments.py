"""The changes that a config declares for outcomes and predictions: transform, scale, offset, then floor."""

from collections.abc import Iterator

import numpy as np

from evalreport.cases.model import Note
from evalreport.errors import Problem
from evalreport.plan.model import Dataset, Model, Transform
from evalreport.sample import Flags, Floats
from evalreport.support import overall
from evalreport.support.phrases import count
from evalreport.tables.parsing.numbers import LARGEST, Fault
from evalreport.tables.table import Rows, Table, rows_at

UNLOG = {"exp": np.exp, "expm1": np.expm1}


def converted(
    values: Floats, transform: Transform | None, scale: float | None = None, offset: float | None = None
) -> Floats:
    with np.errstate(over="ignore"):
        if transform:
            values = UNLOG[transform](values)
        if scale is not None:
            values = values * scale
        return values if offset is None else values + offset


def unlogged(
    values: Floats,
    transform: Transform | None,
    table: Table,
    column: str,
    rows: Rows,
    problems: list[Problem],
    scale: float | None = None,
) -> Floats:
    """`values` stand in these rows of the column. A value that grows past the limit is a problem."""
    if transform is None and scale is None:
        return values
    values = converted(values, transform, scale)
    if (huge := np.abs(values) > LARGEST).any():
        setting = f"`transform: {transform}`" if transform else f"`scale: {scale:g}`"
        remedy = "Check that the column really holds logarithms." if transform else "Check the scale."
        fault = Fault(np.sort(rows_at(rows, np.flatnonzero(huge))), f"is beyond {LARGEST:.0e} after {setting}", remedy)
        problems += table.faulty(column, [fault], None)
        values[huge] = LARGEST
    return values


def dataset_notes(dataset: Dataset, cases: int) -> Iterator[Note]:
    if dataset.transform:
        what = "outcomes, history and predictions" if dataset.history else "outcomes and predictions"
        message = f"The {what} are logarithms, undone with {dataset.transform} for {count(cases, 'case')}."
        yield Note("transform", message, cases=cases)


def model_notes(name: str, model: Model, cases: int) -> Iterator[Note]:
    if model.transform:
        message = f"The predictions of {name} are logarithms, undone with {model.transform} for {count(cases, 'case')}."
        yield Note("transform", message, name, cases)
    if model.scale is not None:
        message = f"The predictions of {name} were multiplied by {model.scale:.10g} for {count(cases, 'case')}."
        yield Note("scale", message, name, cases)
    if model.offset is not None:
        message = f"The predictions of {name} had {model.offset:.10g} added for {count(cases, 'case')}."
        yield Note("offset", message, name, cases)


def raise_to_floor(floor: float, predictions: Floats) -> Flags:
    """In place. Flags the positions along the last axis at which any value was raised."""
    raised = np.zeros(predictions.shape[-1], bool)
    for row in np.atleast_2d(predictions):
        raised |= row < floor
        np.maximum(row, floor, out=row)
    return raised


def floor_note(name: str, floor: float, low: Flags, scored: Flags) -> Note:
    raised, cases = overall.count((name, "floored"), low & scored), overall.count("scored", scored)
    message = (
        f"The predictions of {name} were raised to the floor of {floor:.10g} in {raised:,} of {count(cases, 'case')}."
    )
    return Note("floor", message, name, raised)
