"""From a plan's files or data frames to aligned cases, or to every problem with them."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from evalreport.cases.adjustments import converted, dataset_notes, model_notes, raise_to_floor
from evalreport.cases.alignment.ids import Roster
from evalreport.cases.alignment.keys import fingerprint, spelled
from evalreport.cases.alignment.outcomes import OFFER_COMMON, Outcomes, read_outcomes
from evalreport.cases.alignment.predictions import Placement
from evalreport.cases.assembly import Selection, sample_of
from evalreport.cases.checks.dependence import dependence_questions
from evalreport.cases.forecasting.derive import Derived, Settings, derive
from evalreport.cases.forecasting.history import observed_of, read_history
from evalreport.cases.model import Cases, Coverage, Excluded, Note
from evalreport.cases.reading.cache import LARGE_FILE, TableCache
from evalreport.cases.reading.requests import TableRequest
from evalreport.errors import ConfigError, DataError, Problem
from evalreport.plan.model import Plan
from evalreport.sample import Floats
from evalreport.support.phrases import count
from evalreport.tables.arrays import Column, pick
from evalreport.tables.parsing.numbers import LARGEST
from evalreport.tables.table import Rows, Table, rows_at

# Two files are read at once between these sizes. Smaller ones gain nothing, and larger ones need the memory.
_SIDE_BY_SIDE = range(10**6, LARGE_FILE)


def load_cases(
    plan: Plan,
    names: Sequence[str],
    base: Path,
    frames: Mapping[str, Any] | None = None,
    progress: Callable[[str], None] = lambda step: None,
) -> list[Cases]:
    library = TableCache(plan, names, base, frames or {})
    loaded: list[Cases] = []
    problems: list[Problem] = []
    questions: list[Problem] = []
    for name in names:
        progress(f"Reading {name}")
        loader = _Loader(plan, name, library)
        with _collecting(problems):
            if cases := loader.load():
                loaded.append(cases)
        questions += loader.questions
    del library, loader
    pa.default_memory_pool().release_unused()
    if problems:
        raise DataError(*problems, *questions)
    if questions:
        raise ConfigError(*questions)
    return loaded


@contextmanager
def _collecting(problems: list[Problem]) -> Iterator[None]:
    try:
        yield
    except DataError as error:
        problems += error.problems


@dataclass
class _Findings:
    """What one step found. Steps run side by side, so each keeps its own, and they are joined in a fixed order."""

    problems: list[Problem] = field(default_factory=list)
    notices: list[Note] = field(default_factory=list)
    extra: int = 0


@dataclass
class _Groundwork:
    """All that is known before any prediction is read, and the array for them."""

    outcomes: Outcomes
    selection: Selection
    predictions: Floats
    derived: Derived | None = None  # None after a problem


class _Loader:
    def __init__(self, plan: Plan, name: str, library: TableCache) -> None:
        self.plan, self.name, self.library = plan, name, library
        self.dataset, self.needs = plan.datasets[name], library.needs[name]
        self.questions: list[Problem] = []
        self.own = _Findings()
        self.by_model = {model: _Findings() for model in plan.models}
        self.row_of = {model: row for row, model in enumerate(plan.models)}

    def load(self) -> Cases | None:
        """None where the config must first answer a question."""
        ground = self._read_files()
        findings = [self.own, *self.by_model.values()]
        if (problems := [problem for found in findings for problem in found.problems]) or ground is None:
            raise DataError(*problems)
        notices = [notice for found in findings for notice in found.notices]
        return None if self.questions else self._assemble(ground, notices)

    def _read_files(self) -> _Groundwork | None:
        by_path = defaultdict(list)
        for model, need in self.needs.models.items():
            by_path[need.path].append(model)
        first = dict.fromkeys(need.path for need in (self.needs.outcomes, self.needs.history) if need)
        beside = [model for path in first for model in by_path.pop(path, [])]

        def begin() -> _Groundwork | None:
            ground = self._groundwork()
            self._place(beside, lambda: ground)
            for path in first:
                self.library.release(path, self.name)
            return ground

        def follow(path: str, ground: Callable[[], _Groundwork | None]) -> None:
            self._place(by_path[path], ground)
            self.library.release(path, self.name)

        if max(map(self.library.size, by_path), default=0) not in _SIDE_BY_SIDE:
            ground = begin()
            for path in by_path:
                follow(path, lambda: ground)
            return ground
        pool = ThreadPoolExecutor(2)
        try:
            begun: Future[_Groundwork | None] = pool.submit(begin)
            list(pool.map(lambda path: follow(path, begun.result), by_path))
            return begun.result()
        finally:
            pool.shutdown(cancel_futures=True)

    def _table(self, need: TableRequest, findings: _Findings) -> Table | None:
        with _collecting(findings.problems):
            table = self.library.table(need)
            if skipped := table.skipped_totals:
                message = f"The rows of totals in {Path(need.path).name} were skipped ({count(skipped, 'row')})."
                findings.notices.append(Note("totals_skipped", message))
            return table
        return None

    def _groundwork(self) -> _Groundwork | None:
        table = self._table(self.needs.outcomes, self.own)
        past = self._table(self.needs.history, self.own) if self.needs.history else None
        self.questions += dependence_questions(self.name, self.dataset, table)
        if table is None:
            return None
        with _collecting(self.own.problems):
            outcomes = read_outcomes(self.plan, self.name, self.needs, table, self.own.problems)
            selection = Selection(outcomes, np.ones(len(outcomes), bool))
            if len(table.totals):  # already a problem, which would echo as every model's missing case
                selection.scored = ~np.isin(rows_at(outcomes.roster.rows, np.arange(len(outcomes))), table.totals)
            selection.exclude("missing_outcome", np.isnan(outcomes.actual), "for want of an outcome")
            if outcomes.weight is not None:
                selection.exclude("zero_weight", outcomes.weight == 0, "for a weight of 0")
            ground = _Groundwork(outcomes, selection, np.empty((len(self.plan.models), len(outcomes))))
            with _collecting(self.own.problems):
                history = None if past is None else read_history(self.dataset, self.needs, past, outcomes)
                if not self.own.problems:
                    ground.derived = derive(observed_of(outcomes), history, Settings.of(self.plan, self.name))
                    self.own.notices += ground.derived.notes
                    self._exclude_flat(selection, ground.derived.mase_scale)
                    self._place_naive(ground, ground.derived)
            return ground
        return None

    def _exclude_flat(self, selection: Selection, scale: Floats | None) -> None:
        if scale is not None and self.dataset.history and self.dataset.history.flat == "exclude":
            unscaled = ~(scale > 0) & selection.scored
            groups = count(len(np.unique(observed_of(selection.outcomes).series[unscaled])), "group")
            selection.exclude("flat_history", unscaled, f"with {groups} whose history is flat or too short for MASE")

    def _place_naive(self, ground: _Groundwork, derived: Derived) -> None:
        for name, model in self.plan.models.items():
            if model.naive is None:
                continue
            problems, where = self.by_model[name].problems, self.needs.history.path if self.needs.history else ""
            if model.naive not in derived.naive:
                message = f"the seasonal naive model {name!r} needs each case's time"
                self.questions.append(Problem(message, f"dataset {self.name!r}", "Add `time: COLUMN`."))
                continue
            forecast = converted(derived.naive[model.naive].values, None, model.scale)
            if (np.abs(forecast) > LARGEST).any():
                problems.append(
                    Problem(f"{name!r} is beyond {LARGEST:.0e} after its `scale`", where, "Check the scale.")
                )
            ground.predictions[self.row_of[name]] = forecast
            if self.dataset.missing == "error" and (lacking := np.isnan(forecast) & ground.selection.scored).any():
                message = (
                    f"the naive model {name!r} has too little history from before {count(int(lacking.sum()), 'case')}: "
                    f"{ground.outcomes.examples(lacking)}"
                )
                problems.append(Problem(message, where, f"Add earlier history. {OFFER_COMMON}"))

    def _place(self, models: list[str], groundwork: Callable[[], _Groundwork | None]) -> None:
        for model in models:
            findings = self.by_model[model]
            table = self._table(self.needs.models[model], findings)
            if table is None or (ground := groundwork()) is None:
                continue
            placement = Placement(
                model,
                self.plan.models[model],
                self.dataset,
                self.needs,
                table,
                ground.outcomes,
                ground.selection.scored,
                problems=findings.problems,
                notices=findings.notices,
            )
            with _collecting(findings.problems):
                placement.fill(ground.predictions[self.row_of[model]])
            findings.extra = placement.extra

    def _assemble(self, ground: _Groundwork, notices: list[Note]) -> Cases:
        outcomes, selection, predictions, models = (
            ground.outcomes,
            ground.selection,
            ground.predictions,
            self.plan.models,
        )
        derived = ground.derived
        assert derived is not None
        lacking = {
            model: blank for model, row in zip(models, predictions, strict=True) if (blank := np.isnan(row)).any()
        }
        missing = {model: int(np.count_nonzero(lacking.get(model, ()))) for model in models}
        incomplete = selection.exclude_incomplete(lacking, self.needs.outcomes.path)
        kept = None if selection.scored.all() else np.flatnonzero(selection.scored)
        size = len(outcomes if kept is None else kept)

        adjustments = list(dataset_notes(self.dataset, size))
        for (name, model), row in zip(models.items(), predictions, strict=True):
            if model.naive:
                rule = derived.naive[model.naive].rule
                message = f"{name} is a naive forecast, made for {count(size, 'case')}: {rule}."
                adjustments.append(Note("naive", message, name, size))
            adjustments += model_notes(name, model, size)
            if model.floor is not None:
                adjustments.append(raise_to_floor(name, model.floor, row, selection.scored))
        set_aside = Excluded(outcomes.actual[incomplete], predictions[:, incomplete]) if incomplete.any() else None
        sample, more_notices = sample_of(self.dataset, outcomes, predictions, derived, kept)

        describe, ids = _identity(outcomes.roster, kept)
        return Cases(
            dataset=self.name,
            sample=sample,
            describe=describe,
            ids=ids,
            ids_sha256=None if ids is None else fingerprint(ids),
            calendar=derived.calendar,
            season=derived.season,
            coverage={
                model: Coverage(len(outcomes) - missing[model], missing[model], self.by_model[model].extra)
                for model in models
            },
            files=self.library.inputs(need.path for need in self.needs.all),
            excluded=len(outcomes) - size,
            incomplete=set_aside,
            exclusions=selection.notes,
            adjustments=adjustments,
            notices=[*dict.fromkeys(notices), *more_notices],
        )


def _identity(roster: Roster, kept: Rows) -> tuple[Callable[[int], str], Column | None]:
    """How to name a scored case, holding on to nothing else, and their ids."""
    if roster.keys is None:
        rows = roster.rows if kept is None else rows_at(roster.rows, kept)
        # Not its line, which a title row or another file format would change, and the results with it.
        return lambda case: f"data row {1 + (case if rows is None else int(rows[case]))}", None
    keys = roster.keys if kept is None else pick(roster.keys, kept)
    return lambda case: spelled(keys, case), keys
