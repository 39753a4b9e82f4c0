"""Outcomes that are stored once, without the `origin` column. Each serves every forecast that was made of it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from evalreport.cases.alignment.due import KnownSpan
from evalreport.cases.alignment.ids import IdColumns
from evalreport.cases.alignment.keys import Index, concatenated, spelled
from evalreport.cases.alignment.matching import ModelRows
from evalreport.cases.alignment.mismatch import Cause, likely_cause
from evalreport.cases.alignment.pooling import unmatched_ids, values_by_column
from evalreport.cases.model import Note
from evalreport.errors import DataError, Problem
from evalreport.plan.model import Dataset
from evalreport.sample import Flags, Ints
from evalreport.support import overall
from evalreport.tables.arrays import Column, pick, ranked
from evalreport.tables.formats.grid import loose_name
from evalreport.tables.parsing.times import Kind, Times, spell
from evalreport.tables.table import Table, rows_at
from evalreport.tables.wording import quoted


@dataclass(frozen=True)
class _Forecasts:
    """What one model has forecast, and when."""

    targets: Ints  # each row's position among the outcomes' distinct ids, or -1
    origins: Ints
    kind: Kind
    strays: Column  # the ids, without their origin, that are due and yet have no outcome
    times: list[tuple[Times, Times] | None]  # for each id column of times: the outcomes' and its own


def with_origins(table: Table, models: Sequence[ModelRows], notices: list[Note]) -> Table:
    """The outcomes' table with a row for each origin from which a row was forecast, and none for the others."""
    dataset, requests = models[0].dataset, models[0].requests
    assert dataset.origin is not None
    shared = without_origin(dataset, dataset.id)
    index = shared.index(table)
    selected = table.select(requests.where_in(table))
    if unreadable := list(shared.problems(table, selected)):
        raise DataError(*unreadable)
    made = [_forecasts(own, table, shared) for own in models]
    kind = made[0].kind
    for own, forecasts in zip(models, made, strict=True):
        if forecasts.kind != kind:
            message = f"the origins of {own.name!r} are {forecasts.kind}, but those of {models[0].name!r} are {kind}"
            raise DataError(Problem(message, own.table.place, "Write them the same way in every file."))
    targets, origins, distinct = _distinct_pairs(made)
    overall.require_some("forecasts with outcomes", len(targets))
    distinct, origins = overall.renumbered("origins", distinct, origins)
    _tell_of_strays(table, shared, made, targets, notices)
    counts = np.bincount(targets, minlength=len(index))
    if len(shared.names) == len(dataset.id) and counts.max() > 1:
        message = f"{quoted(spelled(index.keys, int(counts.argmax())))} was forecast from several origins"
        raise DataError(Problem(message, table.place, f"Add {quoted(dataset.origin)} to `id`."))
    copies = counts[index.of_row]
    rows = np.repeat(np.arange(len(table)), copies)
    first_pair = (counts.cumsum() - counts)[index.of_row]
    pairs = np.arange(len(rows)) + np.repeat(first_pair - (copies.cumsum() - copies), copies)
    found = Times(origins[pairs].astype(np.int32), distinct, kind, [])
    return table.with_times(rows, dataset.origin, found, spell(distinct, kind))


def _is_origin(dataset: Dataset, column: str) -> bool:
    return loose_name(column) == loose_name(dataset.origin or "")


def without_origin(dataset: Dataset, names: tuple[str, ...]) -> IdColumns:
    ids = IdColumns.of(dataset, names)
    kept = [at for at, column in enumerate(dataset.id) if not _is_origin(dataset, column)]
    return IdColumns(tuple(ids.names[at] for at in kept), tuple(ids.temporal[at] for at in kept))


def _forecasts(own: ModelRows, outcomes: Table, shared: IdColumns) -> _Forecasts:
    dataset, table = own.dataset, own.table
    ids = without_origin(dataset, own.source.id)
    column = own.name_of(dataset.origin or "")
    table.require([column])
    selected = own.selected()
    timed = IdColumns((column,), (True,))
    if unreadable := [*ids.problems(table, selected), *timed.problems(table, selected)]:
        raise DataError(*unreadable)
    rows = rows_at(selected, np.arange(len(table if selected is None else selected)))
    rows = rows[own.has_value(rows)]
    index = shared.index(outcomes)
    targets = table.cached(("found", ids, index), lambda: index.find(ids.keys(table)))[rows]
    actual = outcomes.numbers(dataset.actual).values
    is_stray: Flags = targets < 0
    times: list[tuple[Times, Times] | None] = []
    for ours, theirs, is_time in zip(shared.names, ids.names, ids.temporal, strict=True):
        times.append((outcomes.times(ours), table.times(theirs).among(rows)) if is_time else None)
        if pair := times[-1]:
            is_stray &= ~KnownSpan.of(pair[0], actual).ends_before(pair[1].values)
    has_match = overall.some((own.name, "has outcomes"), (targets >= 0).any())
    # With no match at all, even the later ones are evidence of what went wrong.
    strays = pick(ids.keys(table), rows[is_stray] if has_match else rows)
    origins = table.times(column)
    return _Forecasts(targets, origins.distinct[origins.codes[rows]], origins.kind, strays, times)


def _distinct_pairs(made: list[_Forecasts]) -> tuple[Ints, Ints, Ints]:
    """Each target with each of its origins, by target. The origins are codes into the third array."""
    targets = np.concatenate([forecasts.targets for forecasts in made])
    is_known = targets >= 0
    if not is_known.any():
        return targets[:0], targets[:0], targets[:0]
    distinct, codes = ranked(np.concatenate([forecasts.origins for forecasts in made])[is_known])
    pairs = ranked(targets[is_known].astype(np.int64) * len(distinct) + codes)[0]
    return pairs // len(distinct), pairs % len(distinct), distinct


def _tell_of_strays(
    table: Table, shared: IdColumns, made: list[_Forecasts], targets: Ints, notices: list[Note]
) -> None:
    """Ids that every model misspells would otherwise pass for outcomes that nobody forecast."""
    keys, strays = shared.index(table).keys, concatenated([forecasts.strays for forecasts in made])
    unforecast = np.flatnonzero(np.bincount(targets, minlength=len(keys)) == 0)
    cause: Cause | None = None
    if overall.some("strays", len(strays)) and overall.some("outcomes without a forecast", len(unforecast)):
        times = [None] * len(shared.names) if len(targets) else made[0].times
        known = values_by_column("ids of outcomes", keys, len(shared.names))
        ours = unmatched_ids("ids without a forecast", pick(keys, unforecast))
        theirs = unmatched_ids("ids of strays", Index(strays).keys if len(strays) else strays)
        cause = likely_cause(ours, theirs, shared.names, known, times) if len(ours) and len(theirs) else None
    if not len(targets):
        message = f"no forecast has an outcome. The outcomes have ids such as {quoted(spelled(keys, 0))}"
        if len(strays):
            message += f", and the forecasts {quoted(spelled(strays, 0))}"
        if cause:
            message += f". The likely cause is {cause}"
        remedy = "Write the ids the same way in both files, or wait until some forecasts are due."
        raise DataError(Problem(message, table.place, remedy))
    if cause:
        notices.append(Note("ids_differ", f"Some forecasts may lack their outcome only because of {cause.reason}."))
