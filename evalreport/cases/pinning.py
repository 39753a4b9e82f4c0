"""A dataset's outcomes alone. No model's file is opened, and no column of predictions is parsed."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from evalreport.cases.alignment.attributes import AttributeTable
from evalreport.cases.alignment.ids import IdColumns, Roster
from evalreport.cases.reading.cache import TableCache
from evalreport.cases.reading.requests import requests_of
from evalreport.errors import DataError, Problem
from evalreport.plan.model import Plan
from evalreport.plan.values import Filter
from evalreport.sample import Floats
from evalreport.tables.arrays import Column, pick
from evalreport.tables.table import at_rows


@dataclass(frozen=True)
class KnownOutcomes:
    """Those that `where` keeps and that are not blank, in an order that owes nothing to the file's."""

    ids: Column | None
    actual: Floats
    weight: Floats | None
    file_sha256: str | None


def known_outcomes(plan: Plan, name: str, base: Path, frames: Mapping[Any, Any]) -> KnownOutcomes:
    bare, origin = _without_models(plan, name), plan.datasets[name].origin
    try:
        return _read(bare, name, base, frames)
    except DataError:
        # The outcomes of a backtest may lack the origin, which only the forecasts then have.
        if origin is None or origin in requests_of(plan, name).outcomes.textual:
            raise
    dataset = bare.datasets[name]
    ids = tuple(column for column in dataset.id if column != origin)
    where = {column: allowed for column, allowed in dataset.where.items() if column != origin}
    datasets = {name: dataset.model_copy(update={"origin": None, "id": ids, "where": where})}
    return _read(bare.model_copy(update={"datasets": datasets}), name, base, frames)


def _read(bare: Plan, name: str, base: Path, frames: Mapping[Any, Any]) -> KnownOutcomes:
    dataset = bare.datasets[name]
    tables = TableCache(bare, [name], base, _frames_read_by(bare, name, base, frames))
    requests = tables.needs[name]
    table = tables.table(requests.outcomes)
    if requests.attributes:
        table = AttributeTable(dataset, requests, tables.table(requests.attributes), table).added_to(table)
    selected = table.select(requests.where)
    numbers = table.numbers(dataset.actual)
    if problems := [*table.faulty(dataset.actual, numbers.faults, selected)]:
        raise DataError(*problems)
    if np.isnan(at_rows(numbers.values, selected)).all():
        raise DataError(Problem("there are no outcomes yet", table.place))

    roster = Roster.of(table, IdColumns.of(dataset, dataset.id), selected)
    actual = at_rows(numbers.values, roster.rows)
    weight = at_rows(table.numbers(dataset.weight).values, roster.rows) if dataset.weight else None
    known = np.flatnonzero(~np.isnan(actual))
    if roster.keys is None:
        known = known[np.lexsort([column[known] for column in (weight, actual) if column is not None])]
    return KnownOutcomes(
        ids=None if roster.keys is None else pick(roster.keys, known),
        actual=actual[known],
        weight=None if weight is None else weight[known],
        file_sha256=tables.inputs([requests.outcomes.path])[0].sha256,
    )


def _without_models(plan: Plan, name: str) -> Plan:
    dataset = plan.datasets[name]
    needless = {"segments": (), "levels": {}, "history": None, "where": _one_row_per_case(plan, name)}
    datasets = {name: dataset.model_copy(update=needless)}
    return plan.model_copy(update={"models": {}, "costs": None, "datasets": datasets})


def _one_row_per_case(plan: Plan, name: str) -> Filter:
    """Without ids, the cases of a long table are the rows of any one model."""
    dataset, requests = plan.datasets[name], requests_of(plan, name)
    long_models = sorted(model for model in requests.inline if requests.sources[model].where)
    if dataset.id or not long_models:
        return dataset.where
    own = requests.sources[long_models[0]].where
    return dataset.where | {column: allowed for column, allowed in own if type(allowed) is tuple}


def _frames_read_by(plan: Plan, name: str, base: Path, frames: Mapping[Any, Any]) -> dict[Any, Any]:
    paths = {os.path.realpath(base / request.path) for request in requests_of(plan, name).all}
    return {
        key: frame
        for key, frame in frames.items()
        if paths & {os.path.realpath(base / str(key)), os.path.realpath(str(key))}
    }
