"""The one way from a config to its results, for the command and for Python alike."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

from evalreport.errors import ConfigError, DataError, Problem
from evalreport.plan.allowance import Allowance
from evalreport.plan.load import load_plan, plan_from_mapping
from evalreport.plan.model import Plan
from evalreport.plan.rules import nearest

if TYPE_CHECKING:
    from distributed import Client

    from evalreport.analysis.power import Advice
    from evalreport.cases.model import Cases
    from evalreport.cluster.workers import Workers
    from evalreport.results.evaluation import ResultsFile

Progress = Callable[[str], None]


def quiet(step: str) -> None:
    """Shows no progress."""


@dataclass(frozen=True)
class Config:
    plan: Plan
    path: Path | None  # None for a mapping, which has no ledger
    workers: "Workers | None" = None  # which hold the data, or else this process does

    @property
    def folder(self) -> Path:
        return self.path.parent if self.path else Path()


def open_config(config: str | os.PathLike[str] | Mapping[str, Any]) -> Config:
    if isinstance(config, Mapping):
        return Config(plan_from_mapping(config), None)
    return Config(load_plan(Path(config)), Path(config))


@contextmanager
def on_cluster(config: Config, cluster: "str | Client | None") -> Iterator[Config]:
    """Cases that are loaded within it can be used only within it."""
    if cluster is None:
        yield config
        return
    if find_spec("distributed") is None or find_spec("cryptography") is None:
        remedy = "Install evalreport again with its extra `dask`, as in `pip install '.[dask]'`."
        raise ConfigError(Problem("Dask is not installed", "--cluster", remedy))
    from evalreport.cluster.connection import connected

    with connected(cluster) as workers:
        yield replace(config, workers=workers)


def check(config: Config, dataset: str | None = None, progress: Progress = quiet) -> Sequence["Cases"]:
    """Everything that could stop a run on account of the data. No score is computed and nothing is recorded."""
    cases = load(config, _chosen(config.plan, dataset), None, progress)
    from evalreport.comparison import require_defined

    require_defined(config.plan, cases)
    return cases


def run(
    config: Config, dataset: str | None = None, frames: Mapping[str, Any] | None = None, progress: Progress = quiet
) -> "ResultsFile":
    """The run is on record before anyone can see it."""
    return _recorded(config, _load_as_declared(config, _chosen(config.plan, dataset), frames, progress), progress)


def power(config: Config, dataset: str, gain: Allowance, progress: Progress = quiet) -> tuple["Advice", "ResultsFile"]:
    """The advice rests on the pilot's scores, so it is on record as a run."""
    plan, names = config.plan, _chosen(config.plan, dataset)
    _require_showable(plan, gain)
    cases = _load_as_declared(config, names, None, progress)
    results = _recorded(config, cases, progress)
    from evalreport.analysis.power import advise
    from evalreport.comparison.subjects import subjects_of

    scorer = subjects_of(plan, cases)[dataset].at(plan.decision.level).primary
    return advise(scorer, list(plan.models), plan.decision, gain), results


def _require_showable(plan: Plan, gain: Allowance) -> None:
    """What can be refused before anything is scored."""
    if len(plan.models) == 1:
        raise ConfigError(Problem("a gain is of one model over another, and the config has only one", "--gain"))
    margin = Allowance.of(plan.decision.margin)
    if gain.amount <= margin.amount and (gain.is_percent == margin.is_percent or not margin.amount):
        message = f"the gain is no more than the margin, {plan.decision.margin}, so no amount of data would show it"
        raise ConfigError(Problem(message, "--gain", "Give the gain that you expect, not the least that would do."))


def require_as_declared(config: Config, dataset: str | None, loaded: Sequence["Cases"]) -> None:
    """Stops where the audit would stop a run. `loaded` is empty if the data did not load."""
    _require_plan(config)
    _require_cases(config, _chosen(config.plan, dataset), None, loaded)


def _require_plan(config: Config) -> None:
    from evalreport.audit.declarations import require_declared
    from evalreport.audit.ledger import read_ledger

    if config.path:
        require_declared(read_ledger(config.path), config.path, config.plan)


def _require_cases(
    config: Config, names: list[str], frames: Mapping[str, Any] | None, loaded: Sequence["Cases"]
) -> None:
    from evalreport.audit.ledger import read_ledger
    from evalreport.audit.pins import require_pinned

    if config.path:
        require_pinned(read_ledger(config.path), config.path, config.plan, names, frames or {}, loaded)


def _load_as_declared(
    config: Config, names: list[str], frames: Mapping[str, Any] | None, progress: Progress
) -> Sequence["Cases"]:
    _require_plan(config)
    try:
        cases = load(config, names, frames, progress)
    except DataError:
        _require_cases(config, names, frames, [])  # changed cases are the likelier cause, and must be settled first
        raise
    _require_cases(config, names, frames, cases)
    return cases


def _recorded(config: Config, cases: Sequence["Cases"], progress: Progress) -> "ResultsFile":
    from concurrent.futures import ThreadPoolExecutor

    from evalreport.audit.fingerprints import fingerprints
    from evalreport.audit.recording import record_run
    from evalreport.comparison import compare

    with ThreadPoolExecutor(1) as beside:
        inputs = beside.submit(fingerprints, config.plan, cases)
        comparison = compare(config.plan, cases, progress)
    progress("Recording the run")
    return record_run(config.path, config.plan, cases, inputs.result(), comparison)


def _chosen(plan: Plan, dataset: str | None) -> list[str]:
    if dataset is not None and dataset not in plan.datasets:
        raise ConfigError(Problem(f"there is no dataset {dataset!r}", "--dataset", nearest(dataset, plan.datasets)))
    return list(plan.datasets) if dataset is None else [dataset]


def load(config: Config, names: list[str], frames: Mapping[str, Any] | None, progress: Progress) -> Sequence["Cases"]:
    if config.workers:
        from evalreport.cluster.load import load_on

        return load_on(config.workers, config.plan, names, config.folder, frames, progress)
    from evalreport.cases.load import load_cases

    return load_cases(config.plan, names, config.folder, frames, progress)
