"""The first steps of loading: reads a dataset's files, and brings all that they hold into one order of cases."""

import os.path
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import PureWindowsPath

import numpy as np

from evalreport.cases.alignment.attributes import AttributeTable
from evalreport.cases.alignment.holes import Holes, holes_of
from evalreport.cases.alignment.keys import Index, concatenated
from evalreport.cases.alignment.matching import ModelRows, ModelTable
from evalreport.cases.alignment.origins import with_origins
from evalreport.cases.alignment.outcomes import Outcomes, read_outcomes
from evalreport.cases.alignment.predictions import ModelFindings, place_predictions
from evalreport.cases.alignment.unpredicted import mismatch_of
from evalreport.cases.alignment.zeros import with_zeros
from evalreport.cases.checks.dependence import dependence_questions
from evalreport.cases.forecasting.history import PastOutcomes, read_history
from evalreport.cases.model import InputFile, Note
from evalreport.cases.reading.cache import LARGE_FILE, Tables
from evalreport.cases.reading.requests import TableRequest
from evalreport.cases.segments.bins import Bins, bins_of
from evalreport.errors import DataError, Problem
from evalreport.plan.model import Plan
from evalreport.sample import Floats
from evalreport.support.phrases import count
from evalreport.tables.arrays import Column
from evalreport.tables.table import Table

# Two files are read at once between these sizes. Smaller ones gain nothing, and larger ones need the memory.
_SIDE_BY_SIDE = range(10**6, LARGE_FILE)


@dataclass
class Aligned:
    """Every case, scored or not, with its id, its key columns and its past. Naive models' rows are still empty."""

    dataset: str
    place: str  # the outcomes' file, for messages
    outcomes: Outcomes
    history: PastOutcomes | None
    predictions: Floats  # a row for each model, NaN where it lacks a case
    findings: Mapping[str, ModelFindings]
    bins: Mapping[str, Bins]  # for the segment columns that are cut
    files: Sequence[InputFile] = ()

    def writable_predictions(self) -> Floats:
        """A part that a worker has stored comes back read-only."""
        self.predictions = np.require(self.predictions, requirements="W")
        return self.predictions

    @cached_property
    def holes(self) -> Column | None:
        """The distinct ids, in canonical order, of forecasts among the cases that have no row of outcomes."""
        keys = [found.holes.keys for found in self.findings.values() if found.holes]
        return Index(concatenated(keys)).keys if keys else None


@dataclass
class Findings:
    """What loading has found to say about a dataset, apart from what it found about single models."""

    problems: list[Problem] = field(default_factory=list)
    questions: list[Problem] = field(default_factory=list)  # which the config must answer
    notices: list[Note] = field(default_factory=list)


@contextmanager
def collecting(problems: list[Problem]) -> Iterator[None]:
    try:
        yield
    except DataError as error:
        problems += error.problems


def align(plan: Plan, name: str, tables: Tables, findings: Findings) -> Aligned | None:
    """None where the outcomes cannot be read. Goes on after any other problem, so that one run shows them all."""
    return _Aligner(plan, name, tables, findings).align()


class _Aligner:
    def __init__(self, plan: Plan, name: str, tables: Tables, findings: Findings) -> None:
        self.plan, self.name, self.tables, self.findings = plan, name, tables, findings
        self.dataset, self.requests = plan.datasets[name], tables.needs[name]
        # Files are read side by side, so each model keeps its own findings, to be told in a fixed order.
        self.by_model = {model: ModelFindings() for model in plan.models}
        self.skipped_totals: dict[str, int] = {}
        self.attributes: AttributeTable | None = None

    def align(self) -> Aligned | None:
        aligned = self._read_files()
        paths = list(dict.fromkeys(request.path for request in self.requests.all))
        for path in paths:
            if skipped := self.skipped_totals.get(path):
                message = f"The rows of totals in {PureWindowsPath(path).name} were skipped ({count(skipped, 'row')})."
                self.findings.notices.append(Note("totals_skipped", message))
        if aligned is None:
            self.findings.problems += (problem for found in self.by_model.values() for problem in found.problems)
            return None
        aligned.outcomes.roster = replace(aligned.outcomes.roster, index=None, ids=None)  # large, and done with
        aligned.files = [replace(file, path=_shown_path(file.path)) for file in self.tables.inputs(paths)]
        return aligned

    def _read_files(self) -> Aligned | None:
        """Starts with the outcomes and the history, and forgets each file once its models are placed."""
        models_in = defaultdict(list)
        for model, request in self.requests.models.items():
            models_in[request.path].append(model)
        own = (self.requests.outcomes, self.requests.history, self.requests.attributes)
        first = dict.fromkeys(request.path for request in own if request)
        beside_outcomes = [model for path in first for model in models_in.pop(path, [])]

        def begin() -> Aligned | None:
            aligned = self._read_outcomes()
            self._place(beside_outcomes, lambda: aligned)
            for path in first:
                self.tables.release(path, self.name)
            return aligned

        def follow(path: str, begun: Callable[[], Aligned | None]) -> None:
            self._place(models_in[path], begun)
            self.tables.release(path, self.name)

        if max(map(self.tables.size, models_in), default=0) not in _SIDE_BY_SIDE:
            aligned = begin()
            for path in models_in:
                follow(path, lambda: aligned)
            return aligned
        pool = ThreadPoolExecutor(2)
        try:
            begun = pool.submit(begin)
            list(pool.map(lambda path: follow(path, begun.result), models_in))
            return begun.result()
        finally:
            pool.shutdown(cancel_futures=True)

    def _table(self, request: TableRequest, problems: list[Problem]) -> Table | None:
        with collecting(problems):
            table = self.tables.table(request)
            if table.skipped_totals:
                self.skipped_totals[request.path] = table.skipped_totals
            return table
        return None

    def _read_outcomes(self) -> Aligned | None:
        problems = self.findings.problems
        table = self._table(self.requests.outcomes, problems)
        past = self._table(self.requests.history, problems) if self.requests.history else None
        self.findings.questions += dependence_questions(self.name, self.dataset, table)
        more = self._table(self.requests.attributes, problems) if self.requests.attributes else None
        if table is None or (self.requests.attributes and more is None):
            return None
        with collecting(problems):
            stored, table = table, self._with_origins(table)
            if more is not None:
                self.attributes = AttributeTable(self.dataset, self.requests, more, table)
                table = self.attributes.added_to(table)
            outcomes = read_outcomes(self.plan, self.name, self.requests, table, problems)
            if self.dataset.absent == "zero" and not problems:
                outcomes = with_zeros(self.plan, table, outcomes, self._holes(outcomes))
            bins = bins_of(self.plan, self.name, table, outcomes, problems)
            history = None
            with collecting(problems):
                if past is not None:
                    known = self._all_outcomes(stored, table, more)
                    history = read_history(self.dataset, self.requests, past, outcomes, known)
            predictions = np.empty((len(self.plan.models), len(outcomes)))
            return Aligned(self.name, self.requests.outcomes.path, outcomes, history, predictions, self.by_model, bins)
        return None

    def _model_table(self, model: str, table: Table, outcomes: Outcomes) -> ModelTable:
        if self.attributes:
            table = self.attributes.added_to(table, self.requests.sources[model].id)
        return ModelTable(model, self.dataset, self.requests, table, outcomes)

    def _with_origins(self, table: Table) -> Table:
        if not self.dataset.origin or table.has(self.dataset.origin):
            return table
        models = [
            ModelRows(model, self.dataset, self.requests, self.tables.table(request))
            for model, request in self.requests.models.items()
        ]
        return with_origins(table, models, self.findings.notices)

    def _all_outcomes(self, stored: Table, joined: Table, attributes: Table | None) -> Table:
        """Naive models must also know the outcomes that nobody forecast, which joining the origins drops."""
        origin, group = self.dataset.origin, self.dataset.group
        if not origin or stored.has(origin):
            return joined
        if attributes is None or not group or stored.has(group):
            return stored
        return AttributeTable(self.dataset, self.requests, attributes, stored).added_to(stored)

    def _holes(self, outcomes: Outcomes) -> list[tuple[ModelTable, Holes]]:
        """Looks ahead at every model's ids. A problem with them comes up again when the model is placed."""
        found = []
        for model, request in self.requests.models.items():
            with suppress(DataError):
                own = self._model_table(model, self.tables.table(request), outcomes)
                match = own.match([])
                if (mismatch := mismatch_of(own, match)) and (mismatch.is_grave or mismatch.cause):
                    return []
                if holes := holes_of(own, match.extra):
                    found.append((own, holes))
        return found

    def _place(self, models: list[str], begun: Callable[[], Aligned | None]) -> None:
        for model in models:
            found = self.by_model[model]
            table = self._table(self.requests.models[model], found.problems)
            if table is None or (aligned := begun()) is None:
                continue
            own = self._model_table(model, table, aligned.outcomes)
            row = aligned.predictions[list(self.plan.models).index(model)]
            with collecting(found.problems):
                place_predictions(own, self.plan.models[model], row, found)
            # Or else a wide backtest's quantiles would all be held twice.
            self.tables.release_columns(self.requests.models[model], (column for _, column in own.source.quantiles))


def _shown_path(path: str) -> str:
    """Folders outside the config's own can tell of people and projects. Windows' rules know both kinds of slash."""
    parsed = PureWindowsPath(os.path.normpath(path.replace("\\", "/")))
    return parsed.name if parsed.anchor or parsed.parts[:1] in (("..",), ("~",)) else path
