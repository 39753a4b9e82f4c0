"""The one way from a config to its results, for the command and for Python alike."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from evalreport.errors import ConfigError, Problem
from evalreport.plan.load import load_plan, plan_from_mapping
from evalreport.plan.model import Plan
from evalreport.plan.rules import nearest

if TYPE_CHECKING:
    from evalreport.cases.model import Cases
    from evalreport.results.evaluation import ResultsFile

Progress = Callable[[str], None]


def quiet(step: str) -> None:
    """Shows no progress."""


@dataclass(frozen=True)
class Config:
    plan: Plan
    path: Path | None  # None for a mapping, which has no ledger

    @property
    def folder(self) -> Path:
        return self.path.parent if self.path else Path()


def open_config(config: str | os.PathLike[str] | Mapping[str, Any]) -> Config:
    if isinstance(config, Mapping):
        return Config(plan_from_mapping(config), None)
    return Config(load_plan(Path(config)), Path(config))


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
    names = _chosen(config.plan, dataset)
    from concurrent.futures import ThreadPoolExecutor

    from evalreport.audit.declarations import require_declared
    from evalreport.audit.ledger import read_ledger

    if config.path:
        require_declared(read_ledger(config.path), config.path, config.plan)
    cases = load(config, names, frames, progress)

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
    from evalreport.cases.load import load_cases

    return load_cases(config.plan, names, config.folder, frames, progress)
