"""Runs commands as whole processes, checks what they computed, and tabulates their times."""

import json
import math
import os
import subprocess
import sys
import sysconfig
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import NamedTuple, TypeVar

from benchmarks.speed.data import Scores
from benchmarks.speed.peers import SCRIPTS, TELEMETRY_OFF
from benchmarks.speed.workspace import CONFIG, Workspace

EVALREPORT = Path(sysconfig.get_path("scripts")) / "evalreport"
RESULTS = "reports/config/results.json"
TOLERANCE = 1e-9

Command = Sequence[str | Path]
Key = TypeVar("Key", bound=Hashable)


class Failed(Exception):
    """A run that did not do its job, and whose time therefore means nothing."""


class Timing(NamedTuple):
    seconds: float
    cpu_seconds: float
    peak: float  # bytes


@dataclass(frozen=True)
class Job:
    label: str
    workspace: Workspace
    command: Command
    read_scores: Callable[[Path], Scores] | None = None
    code: int = 0
    says: str = ""  # Tells the intended refusal from another with the same exit code.
    before: "Job | None" = None  # Runs first, untimed.


def our_scores(folder: Path) -> Scores:
    first, *_ = json.loads((folder / RESULTS).read_text())["datasets"].values()
    return {model: {name: score["value"] for name, score in row.items()} for model, row in first["scores"].items()}


def peer_scores(folder: Path) -> Scores:
    return json.loads((folder / "scores.json").read_text())


def our_run(label: str, workspace: Workspace, formats: str = "html", *options: str) -> Job:
    return Job(label, workspace, [EVALREPORT, "run", CONFIG, "--format", formats, *options], our_scores)


def _run(job: Job, timeout: float) -> Timing:
    if job.before:
        _run(job.before, timeout)
    done = subprocess.run(
        [sys.executable, "-I", "-S", SCRIPTS / "stopwatch.py", str(timeout), *job.command],
        cwd=job.workspace.folder,
        env=os.environ | TELEMETRY_OFF,
        capture_output=True,
        text=True,
    )
    output = done.stderr[-2000:]
    if done.returncode:
        raise Failed(f"did not start\n{output}")
    measured = json.loads(done.stdout)
    code = measured.pop("code")
    if measured["seconds"] >= timeout:
        raise Failed(f"stopped after {timeout:g} s")
    if code != job.code:
        raise Failed(f"exit code {code}, not {job.code}\n{output}")
    if job.says not in done.stderr:
        raise Failed(f"its message lacks '{job.says}'\n{output}")
    if job.read_scores:
        _require_agreement(job.read_scores(job.workspace.folder), job.workspace.scores)
    return Timing(**measured)


def _require_agreement(found: Scores, expected: Scores) -> None:
    for model, row in expected.items():
        for metric, value in row.items():
            score = found.get(model, {}).get(metric)
            if score is None or not math.isclose(score, value, rel_tol=TOLERANCE):
                raise Failed(f"{metric} of {model} is {score}, not {value}")


def measure(jobs: Mapping[Key, Job], repeats: int, timeout: float, stage: str = "Run") -> dict[Key, Timing | Failed]:
    """Each job's median times and highest peak. The jobs take turns, so that a busy spell falls on all alike."""
    runs: dict[Key, list[Timing]] = {key: [] for key in jobs}
    failures: dict[Key, Failed] = {}
    for repeat in range(1, repeats + 1):
        for key, job in jobs.items():
            if key in failures:
                continue
            print(f"{stage} {repeat} of {repeats}: {job.label}: ", end="", file=sys.stderr, flush=True)
            job.workspace.reset()
            try:
                runs[key].append(_run(job, timeout))
                print(f"{runs[key][-1].seconds:.2f} s", file=sys.stderr)
            except Failed as failure:
                failures[key] = failure
                print(failure, file=sys.stderr)
    return {key: failures.get(key) or _summary(runs[key]) for key in jobs}


def _summary(runs: list[Timing]) -> Timing:
    seconds, cpu_seconds, peaks = zip(*runs, strict=True)
    return Timing(median(seconds), median(cpu_seconds), max(peaks))


def cells(result: Timing | Failed) -> list[str]:
    """Wall time, CPU time and peak memory."""
    if isinstance(result, Failed):
        return [f"failed: {str(result).splitlines()[0]}", "", ""]
    return [f"{result.seconds:.2f} s", f"{result.cpu_seconds:.2f} s", f"{result.peak / 1e9:.2f} GB"]


def print_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    print()
    for row in (header, ["---"] * len(header), *rows):
        print(f"| {' | '.join(row)} |")
