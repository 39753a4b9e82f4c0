"""Forecasts that lie among the cases and yet have no row of outcomes, as when a day without sales is not written down.

Leaving them out would score the models only where something happened, which favours the one that predicts most.
"""

from dataclasses import dataclass

import numpy as np
import pyarrow.compute as pc

from evalreport.cases.alignment.keys import spelled, split
from evalreport.cases.alignment.matching import ModelTable
from evalreport.errors import Problem
from evalreport.sample import Flags, Floats, Ints
from evalreport.support.phrases import count
from evalreport.tables.arrays import Column, pick, to_flags
from evalreport.tables.parsing.times import Times
from evalreport.tables.wording import listing, quoted


@dataclass(frozen=True)
class Holes:
    rows: Ints  # in the model's table
    keys: Column


def holes_of(own: ModelTable, extra: Ints) -> Holes | None:
    """`extra` are the model's rows whose id the outcomes lack."""
    outcomes, names = own.outcomes, own.ids.names
    is_dated = any(own.ids.temporal)
    # A lone id that the outcomes lack is just some other case, unless the config says otherwise.
    if not len(extra) or not (is_dated or len(names) > 1 or own.dataset.absent):
        return None
    rows = extra[own.has_value(extra)]
    for name, scored in zip(names, outcomes.id_times, strict=True):
        if scored:
            times = own.table.times(name)
            rows = rows[within_span(times.distinct[times.codes[rows]], scored, outcomes.actual)]
    if not len(rows):
        return None
    keys = pick(own.ids.keys(own.table), rows)
    is_hole = np.ones(len(rows), bool)
    if outcomes.roster.selected is not None:
        for part, removed in zip(split(keys, len(names)), outcomes.removed_id_values, strict=True):
            is_hole &= ~to_flags(pc.is_in(part, removed))
    if not (is_dated or own.dataset.absent):
        for part, known in zip(split(keys, len(names)), outcomes.id_values, strict=True):
            is_hole &= to_flags(pc.is_in(part, known))
    return Holes(rows[is_hole], pick(keys, np.flatnonzero(is_hole))) if is_hole.any() else None


def within_span(times: Ints, scored: Times, actual: Floats) -> Flags:
    """Whether each time lies between the first and the last that has an outcome."""
    codes = scored.codes[~np.isnan(actual)]
    if not len(codes):
        return np.zeros(len(times), bool)
    return np.asarray((scored.distinct[codes.min()] <= times) & (times <= scored.distinct[codes.max()]))


def examples_of(keys: Column) -> str:
    return listing((quoted(spelled(keys, position)) for position in range(len(keys))), len(keys))


def holes_problem(keys: Column, place: str) -> Problem:
    return Problem(
        f"there is no row for {count(len(keys), 'forecast')} within the scored dates and groups: {examples_of(keys)}. "
        "If rows are absent because nothing happened, leaving them out favours the model that predicts most",
        place,
        "Add `absent: zero` to the dataset if no row means an outcome of 0, or `missing: common` if these outcomes are "
        "unknown. To score only some series, name them in `where`.",
    )
