"""evalreport beside its peers, as ratios against the project's speed targets."""

import sys
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from benchmarks.speed import hierarchy, quantiles, workspace
from benchmarks.speed.measure import EVALREPORT, Failed, Job, Timing, cells, measure, our_run, peer_scores, print_table
from benchmarks.speed.peers import PEERS, SCRIPTS, Peer

SMALL, MILLION = 1000, 1_000_000


class Run(NamedTuple):
    tool: str
    cases: int = SMALL
    suffix: str = "csv"


class Target(NamedTuple):
    """A ratio of `top` to `bottom`, in time or in peak memory. Without a bottom, the peak in GB."""

    words: str
    top: Run
    bottom: Run | None
    at_least: float | None = None
    at_most: float | None = None
    memory: bool = False


def speed_over(peer: str, cases: int, at_least: float | None = None) -> Target:
    return Target(f"{cases:,} cases: our speed over {peer}'s", Run(peer, cases), Run("html", cases), at_least)


_TEN_MILLION = Run("html", 10 * MILLION), Run("utilsforecast", 10 * MILLION)
_PARQUET = Run("html", 100 * MILLION, "parquet"), Run("html", 10 * MILLION, "parquet")
_BACKTESTS = Run("12-levels", hierarchy.SERIES), Run("no-levels", hierarchy.SERIES)
_QUANTILES = Run("our-quantiles", 5 * MILLION), Run("their-quantiles", 5 * MILLION)
_CLUSTER = Run("cluster", 100 * MILLION, "parquet")


def within_6_gb(words: str, run: Run) -> Target:
    return Target(f"{words} on a local cluster: peak memory of all processes in GB", run, None, at_most=6, memory=True)


COMPARISONS = {
    "startup": [
        Target("`--help`: time over importing NumPy", Run("help"), Run("numpy"), at_most=2),
        Target("A config error: time over importing NumPy", Run("config-error"), Run("numpy"), at_most=2),
    ],
    "pdf": [Target("1,000 cases: time with the PDF over HTML alone", Run("html,pdf"), Run("html"), at_most=2)],
    "evidently-1k": [speed_over("evidently", SMALL, 3)],
    "bootstrap-1k": [speed_over("bootstrap", SMALL)],
    "utilsforecast-1k": [speed_over("utilsforecast", SMALL)],
    "evidently-1m": [speed_over("evidently", MILLION, 10)],
    "bootstrap-1m": [speed_over("bootstrap", MILLION, 30)],
    "utilsforecast-1m": [speed_over("utilsforecast", MILLION, 1)],
    "duckdb-1m": [speed_over("duckdb", MILLION)],
    "duckdb-10m": [speed_over("duckdb", 10 * MILLION, 1)],
    "utilsforecast-10m": [
        speed_over("utilsforecast", 10 * MILLION, 1),
        Target("10,000,000 cases: our peak memory over utilsforecast's", *_TEN_MILLION, at_most=1, memory=True),
    ],
    "quantiles": [
        Target("A quantile backtest of 5,000,000 rows: our time over utilsforecast's", *_QUANTILES, at_most=0.5),
        Target("The same: our peak memory over utilsforecast's", *_QUANTILES, at_most=0.5, memory=True),
    ],
    "levels": [Target("A backtest of M5's shape: time with its 12 levels over none", *_BACKTESTS, at_most=2)],
    "parquet-100m": [
        Target("100,000,000 cases from Parquet: time over 10,000,000", *_PARQUET, at_most=13),
        Target("100,000,000 cases from Parquet: peak memory in GB", _PARQUET[0], None, at_most=16, memory=True),
    ],
    "cluster-100m": [
        Target("100,000,000 cases: time on a local cluster over in memory", _CLUSTER, _PARQUET[0], at_most=3),
        within_6_gb("100,000,000 cases", _CLUSTER),
    ],
    "cluster-300m": [within_6_gb("300,000,000 cases", _CLUSTER._replace(cases=300 * MILLION))],
    "cluster-quantiles": [within_6_gb("10,000,000 cases with 23 quantiles", Run("hub", 10 * MILLION))],
}


def _peer_job(peer: Peer, script: str, size: str, space: workspace.Workspace, cache: Path) -> Job:
    command = [peer.python(cache), SCRIPTS / script, *space.scores]
    return Job(f"{peer.name} ({peer.versions(cache)}), {size}", space, command, peer_scores)


def _quantiles_job(run: Run, cache: Path) -> Job:
    space = workspace.prepare(cache, f"quantiles-{run.cases}", partial(quantiles.backtest, rows=run.cases))
    size = f"{run.cases:,} rows of quantiles, parquet"
    if run.tool == "our-quantiles":
        return our_run(f"evalreport run --format html, {size}", space)
    return _peer_job(PEERS["utilsforecast"], "with_utilsforecast_quantiles.py", size, space, cache)


def _cluster_job(size: str, space: workspace.Workspace) -> Job:
    return our_run(f"evalreport run --format html --cluster local, {size}", space, "html", "--cluster", "local")


def _job(run: Run, cache: Path) -> Job:
    if run.tool.endswith("-quantiles"):
        return _quantiles_job(run, cache)
    if run.tool.endswith("-levels"):
        make = partial(hierarchy.backtest, series=run.cases, with_levels=run.tool != "no-levels")
        space = workspace.prepare(cache, f"{run.tool}-{run.cases}", make)
        return our_run(f"evalreport run --format html, {run.cases:,} series, {run.tool}", space)
    if run.tool == "hub":
        space = workspace.prepare(cache, f"hub-{run.cases}", partial(quantiles.hub_levels, rows=run.cases))
        return _cluster_job(f"{run.cases:,} rows of 23 quantiles, parquet", space)
    space = workspace.standard(cache, run.cases, run.suffix)
    size = f"{run.cases:,} cases, {run.suffix}"
    if run.tool in PEERS:
        return _peer_job(PEERS[run.tool], PEERS[run.tool].script, size, space, cache)
    if run.tool == "cluster":
        return _cluster_job(size, space)
    if run.tool == "numpy":
        return Job("importing NumPy", space, [sys.executable, "-c", "import numpy"])
    if run.tool == "help":
        return Job("evalreport --help", space, [EVALREPORT, "--help"])
    if run.tool == "config-error":
        # The fault is a misspelt key, so the run gets as far as validation.
        misspelt = cache / "misspelt.yaml"
        misspelt.write_text((space.folder / workspace.CONFIG).read_text().replace("baseline:", "basline:"))
        return Job("evalreport run, a misspelt key", space, [EVALREPORT, "run", misspelt], code=2, says="basline")
    return our_run(f"evalreport run --format {run.tool}, {size}", space, run.tool)


def _row(target: Target, results: dict[Run, Timing | Failed]) -> list[str]:
    wanted = "none"
    if target.at_least or target.at_most:
        wanted = f"at least {target.at_least}" if target.at_least else f"at most {target.at_most}"
    top = results[target.top]
    bottom = results[target.bottom] if target.bottom else Timing(1, 1, 1e9)
    if isinstance(top, Failed) or isinstance(bottom, Failed):
        return [target.words, "a run failed", wanted, ""]
    ratio = top.peak / bottom.peak if target.memory else top.seconds / bottom.seconds
    met = (target.at_least or 0) <= ratio <= (target.at_most or ratio)
    return [target.words, f"{ratio:.2f}", wanted, "" if wanted == "none" else "met" if met else "**missed**"]


def run(names: Sequence[str], cache: Path, repeats: int, timeout: float) -> list[Timing | Failed]:
    targets = [target for name in names for target in COMPARISONS[name]]
    jobs = {run: _job(run, cache) for target in targets for run in (target.top, target.bottom) if run}
    small = dict.fromkeys(run._replace(cases=SMALL) for run in jobs)
    measure({run: _job(run, cache) for run in small}, 1, timeout, "Warm-up")
    results = measure(jobs, repeats, timeout)
    print_table(["Comparison", "Measured", "Target", "Result"], (_row(target, results) for target in targets))
    print_table(["Run", "Time", "CPU", "Peak memory"], ([jobs[run].label, *cells(results[run])] for run in jobs))
    return list(results.values())
