"""From a plan's files or data frames to the cases that are scored, or to every problem with them.

Each dataset is read and aligned, has what follows from time derived, is checked, and is assembled.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import pyarrow as pa

from evalreport.cases.alignment.align import Findings, collecting
from evalreport.cases.alignment.holes import holes_problem
from evalreport.cases.checks.dependence import copy_questions, may_hold_copies
from evalreport.cases.checks.pairs import Pairs
from evalreport.cases.checks.units import is_plausible_quantile, unit_finding
from evalreport.cases.loading import Loading
from evalreport.cases.model import Cases, Note
from evalreport.cases.reading.cache import TableCache
from evalreport.cases.reading.room import require_room
from evalreport.errors import ConfigError, DataError, Problem
from evalreport.plan.model import Plan
from evalreport.support.parts import Parts, first_of

_MOST_GATHERED = 2_000_000  # cases, from several parts, among which to look for copies


def load_cases(
    plan: Plan,
    names: Sequence[str],
    base: Path,
    frames: Mapping[str, Any] | None = None,
    progress: Callable[[str], None] = lambda step: None,
) -> list[Cases]:
    """In memory."""
    tables = TableCache(plan, names, base, frames or {})
    require_room(plan, tables, "Add `--cluster local`, which works through the data a part at a time.")
    loaded = load_each(names, lambda name: load_dataset(plan, name, Parts([Loading.of(plan, name, tables)])), progress)
    tables.clear()
    pa.default_memory_pool().release_unused()
    return loaded


def load_each(names: Sequence[str], load: Callable[[str], Cases], progress: Callable[[str], None]) -> list[Cases]:
    """Goes on after a dataset that fails, so that one run shows every problem."""
    loaded: list[Cases] = []
    problems: list[Problem] = []
    questions: list[Problem] = []
    for name in names:
        progress(f"Reading {name}")
        try:
            with collecting(problems):
                loaded.append(load(name))
        except ConfigError as error:
            questions += error.problems
    if problems:
        raise DataError(*problems, *questions)
    if questions:
        raise ConfigError(*questions)
    return loaded


def load_dataset(plan: Plan, name: str, aligned: Parts[Loading]) -> Cases:
    """Raises ConfigError where the data is sound, but the config must first answer a question."""
    parts = aligned.map_together(Loading.with_derived)
    del aligned
    findings = parts.merged(lambda part: part.findings, _first_with_problems)
    for model in plan.models:
        for finding in _about_model(plan, name, model, parts):
            if isinstance(finding, Problem):
                findings.problems.append(finding)
            else:
                findings.notices.append(finding)
    dataset = plan.datasets[name]
    if not findings.problems and dataset.missing == "error":
        findings.problems += parts.merged(_holes, first_of)
    if not (findings.problems or findings.questions) and may_hold_copies(dataset):
        findings.questions += _copies(plan, name, parts)
    if findings.problems:
        raise DataError(*findings.problems, *findings.questions)
    if findings.questions:
        raise ConfigError(*findings.questions)
    return Cases.of(parts.map_together(partial(Loading.assembled, notices=findings.notices)))


@dataclass(frozen=True)
class _Told:
    """What the parts found about one model."""

    problems: list[Problem]
    notices: list[Note]
    place: str | None
    stand_in_level: float | None  # without a point forecast: that of the quantile that takes its place

    @classmethod
    def of(cls, model: str, part: Loading) -> "_Told":
        found = part.aligned.findings[model]
        distribution = found.distribution
        level = None if distribution is None or distribution.has_point else distribution.centre_level
        return cls(found.problems, found.notices, found.place, level)


_Found = TypeVar("_Found", Findings, _Told)


def _first_with_problems(first: _Found, second: _Found) -> _Found:
    return second if second.problems and not first.problems else first


def _about_model(plan: Plan, dataset: str, model: str, parts: Parts[Loading]) -> Iterator[Problem | Note]:
    told = parts.merged(partial(_Told.of, model), _first_with_problems)
    yield from told.problems
    yield from told.notices
    if told.problems or not told.place:
        return
    pairs = Pairs(parts.map(lambda part: part.pair(model)))
    finding = unit_finding(model, plan.models[model], pairs, bool(plan.datasets[dataset].transform), told.place)
    if finding and _stands(finding, told.stand_in_level, pairs):
        yield finding


def _stands(finding: Problem | Note, level: float | None, pairs: Pairs) -> bool:
    """Without a point forecast the check saw only a stand-in, whose mere bias says nothing of the model."""
    if level is None:
        return True
    return isinstance(finding, Problem) and (level == 0.5 or not is_plausible_quantile(pairs, level))


def _holes(part: Loading) -> list[Problem]:
    return [] if part.aligned.holes is None else [holes_problem(part.aligned.holes, part.aligned.place)]


def _copies(plan: Plan, name: str, parts: Parts[Loading]) -> list[Problem]:
    """Copies have one outcome, so the cases with the largest outcomes from all the parts come with their copies."""
    dataset = plan.datasets[name]
    if len(parts) == 1:
        return parts.shared(lambda part: list(copy_questions(name, dataset, part.values())))
    share = _MOST_GATHERED // len(parts)

    def least_left_out(part: Loading) -> float:
        actual = part.aligned.outcomes.actual[part.selection.scored]
        return float(np.partition(actual, -share)[-share]) if len(actual) > share else -np.inf

    bar = parts.merged(least_left_out, max)
    return list(copy_questions(name, dataset, parts.merged(lambda part: part.values(above=bar))))
