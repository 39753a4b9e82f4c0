"""The levels of quantiles, in one spelling however they were stored."""

from collections.abc import Iterable, Sequence
from itertools import chain
from typing import TypeAlias

import numpy as np

from evalreport.plan.model import Plan
from evalreport.plan.sources import Condition, source_of
from evalreport.plan.values import Between
from evalreport.sample import Flags, Floats
from evalreport.tables.arrays import Column, from_strings, pick
from evalreport.tables.parsing.numbers import read_numbers
from evalreport.tables.table import Table

Levels: TypeAlias = tuple[float, ...]

HUB_LEVELS: Levels = (0.01, 0.025, *(step / 20 for step in range(1, 20)), 0.975, 0.99)
_FLOAT32_ERROR = 6e-8


def rounded(level: float) -> float:
    """To 8 decimals, which alone would leave float32's 0.975 at 0.97500002."""
    short = round(level, 6)
    return short if abs(level - short) < _FLOAT32_ERROR else round(level, 8)


def after_scale(levels: Iterable[float], scale: float | None) -> Levels:
    """A negative scale turns the lowest quantile into the highest."""
    is_mirrored = scale is not None and scale < 0
    return tuple(sorted(rounded(1 - level if is_mirrored else level) for level in levels))


def declared_levels(plan: Plan, dataset: str) -> Levels | None:
    """Those on which the models will be compared, or None where only the files can tell."""
    sources = {name: source_of(plan, dataset, name) for name, model in plan.models.items() if not model.naive}
    for name, source in sources.items():
        if source.quantiles:
            return after_scale((level for level, _ in source.quantiles), plan.models[name].scale)
    return None if any(source.quantile_column for source in sources.values()) else HUB_LEVELS


def spelled_levels(levels: Iterable[float]) -> str:
    return ", ".join(f"{level:.8g}" for level in levels)


def levels_by_code(table: Table, column: str) -> Floats:
    """The level that each of the column's categories stands for, or NaN."""
    return table.cached(("levels", table.position(column)), lambda: _levels(table, table.categories(column).names))


def _levels(table: Table, names: Column) -> Floats:
    # No level has thousands, so the number of a mark's decimals leaves no doubt about it.
    pointed = from_strings([name.replace(",", ".") for name in names.to_pylist()])
    written = table.written.model_copy(update={"decimal": ".", "thousands": None})
    return np.array([rounded(level) for level in read_numbers(pointed, written).values.tolist()])


def as_table_spells(conditions: Sequence[Condition], table: Table, level_columns: Iterable[str]) -> list[Condition]:
    """The conditions, with each level that they name replaced by the table's own spellings of it."""
    positions = {table.position(column) for column in level_columns if table.has(column)}

    def spellings(column: str, chosen: Flags) -> list[str]:
        return list(pick(table.categories(column).names, np.flatnonzero(chosen)).to_pylist())

    def respelled(column: str, values: tuple[str, ...] | Between) -> tuple[str, ...] | Between:
        stored, named = levels_by_code(table, column), _levels(table, from_strings(values))
        if isinstance(values, Between):
            low, high = np.where([bool(end) for end in values], named, [-np.inf, np.inf])
            return tuple(spellings(column, (low <= stored) & (stored <= high))) or values
        found = (spellings(column, stored == level) or [value] for value, level in zip(values, named, strict=True))
        return tuple(chain.from_iterable(found))

    return [
        (column, respelled(column, values) if table.position(column) in positions else values)
        for column, values in conditions
    ]
