"""Forecasts that lie among the cases and yet have no row of outcomes, as when a day without sales is not written down.

Leaving them out would score the models only where something happened, which favours the one that predicts most.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow.compute as pc

from evalreport.cases.alignment.due import KnownSpan
from evalreport.cases.alignment.keys import split
from evalreport.cases.alignment.matching import ModelTable
from evalreport.cases.alignment.pooling import distinct_values, first_ids, listed_ids
from evalreport.errors import Problem
from evalreport.sample import Flags, Ints
from evalreport.support import overall
from evalreport.support.phrases import count
from evalreport.tables.arrays import Column, pick, to_flags, to_numpy

_SEPARATORS = "_|:;#@ /-."  # those that seldom stand within a part come first
_FEWEST_ALIKE = 5
_GLANCE = 50_000


@dataclass(frozen=True)
class Holes:
    rows: Ints  # in the model's table
    keys: Column


def holes_of(own: ModelTable, extra: Ints) -> Holes | None:
    """`extra` are the model's rows whose id the outcomes lack."""
    if not overall.some((own.name, "extra ids"), len(extra)):
        return None
    rows = extra[own.has_value(extra)]
    for name, scored in zip(own.ids.names, own.outcomes.id_times, strict=True):
        if scored:
            times = own.table.times(name)
            rows = rows[KnownSpan.of(scored, own.outcomes.actual).holds(times.distinct[times.codes[rows]])]
    if not overall.some((own.name, "extra ids in time"), len(rows)):
        return None
    keys = pick(own.ids.keys(own.table), rows)
    is_hole = _lie_among_cases(own, rows, keys)
    if own.outcomes.roster.selected is not None and overall.some((own.name, "holes"), is_hole.any()):
        for part, removed in zip(split(keys, len(own.ids.names)), own.outcomes.removed_id_values, strict=True):
            is_hole &= ~to_flags(pc.is_in(part, removed))
    return Holes(rows[is_hole], pick(keys, np.flatnonzero(is_hole))) if is_hole.any() else None


def _lie_among_cases(own: ModelTable, rows: Ints, keys: Column) -> Flags:
    """By the best evidence there is: a time in the id, a time beside it, or the id's parts."""
    outcomes, id_size = own.outcomes, len(own.ids.names)
    if any(own.ids.temporal) or own.dataset.absent:
        return np.ones(len(rows), bool)
    if outcomes.time and (times := own.times_of(rows)) is not None:
        is_inside = KnownSpan.of(outcomes.time, outcomes.actual).holds(times)
        if outcomes.roster.selected is None:
            return is_inside
        # Under `where`, a date or a series without any case is taken to have been removed.
        is_inside &= np.isin(times, overall.distinct("times of cases", outcomes.time.among(None).distinct))
        if outcomes.group and own.dataset.group and own.table.has(column := own.name_of(own.dataset.group)):
            groups = own.table.categories(column)
            scored = distinct_values("groups of cases", pick(outcomes.group.names, np.unique(outcomes.group.codes)))
            is_inside &= to_flags(pc.is_in(groups.names, scored))[groups.codes[rows]]
        return is_inside
    if id_size > 1:
        return _all_known(split(keys, id_size), outcomes.id_values)
    return _made_of_known_parts(keys, own)


def _all_known(parts: Sequence[Column], known: Sequence[Column]) -> Flags:
    found = [to_flags(pc.is_in(part, values)) for part, values in zip(parts, known, strict=True)]
    return np.asarray(np.all(found, axis=0))


def _made_of_known_parts(keys: Column, own: ModelTable) -> Flags:
    """For a lone id such as `sku0_2024-03-01`. A few such ids, or any others, are just some other cases."""
    scored, fewest = own.outcomes.roster.keys, max(_FEWEST_ALIKE, overall.total("cases", len(own.outcomes)) / 100)
    nothing = np.zeros(len(keys), bool)
    if scored is None or overall.total((own.name, "ids to split"), len(keys)) < fewest:
        return nothing
    first = _undashed(first_ids("first id", scored))[0].as_py()
    separator = next((mark for mark in _SEPARATORS if mark in first), None)
    if separator is None:
        return nothing
    found = nothing.copy()
    for at_last in (True, False) if first.count(separator) > 1 else (True,):
        # A serial number after a prefix never recurs, which the first ids show at less cost than all.
        glanced = _halves(scored[:_GLANCE], separator, at_last)
        if all(overall.some("halves recur", len(pc.unique(half)) < len(half)) for half in glanced):
            known = [distinct_values("halves of ids", pc.unique(half)) for half in _halves(scored, separator, at_last)]
            found |= _all_known(_halves(keys, separator, at_last), known)
    return found if overall.count((own.name, "ids of known halves"), found) >= fewest else nothing


def _undashed(keys: Column) -> Column:
    """The ids as text in which a date is one part."""
    return pc.replace_substring_regex(split(keys, 1)[0], r"(\d{4})-(\d\d)-(\d\d)", r"\1\2\3")


def _halves(keys: Column, separator: str, at_last: bool) -> list[Column]:
    """What stands before and after the first separator, or the last. An id without one is both."""
    if not len(keys):
        return 2 * split(keys, 1)
    text = _undashed(keys) if separator == "-" else split(keys, 1)[0]
    pieces = pc.split_pattern(text, separator, max_splits=1, reverse=at_last)
    bounds = to_numpy(pieces.offsets, np.int32)
    return [pick(pieces.values, bounds[:-1]), pick(pieces.values, bounds[1:] - 1)]


def examples_of(keys: Column) -> str:
    return listed_ids(keys, len(keys))


def holes_problem(keys: Column, place: str) -> Problem:
    return Problem(
        f"there is no row for {count(len(keys), 'forecast')} within the scored dates and groups: {examples_of(keys)}. "
        "If rows are absent because nothing happened, leaving them out favours the model that predicts most",
        place,
        "Add `absent: zero` to the dataset if no row means an outcome of 0, or `missing: common` if these outcomes are "
        "unknown. To score only some series, name them in `where`.",
    )
