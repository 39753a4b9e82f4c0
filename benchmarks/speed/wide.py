"""evalreport alone, across its commands, formats and shapes of data, at a usual size and at ten times that."""

import sys
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from benchmarks.speed import distributions, hierarchy, quantiles, shapes, workspace
from benchmarks.speed.data import Made
from benchmarks.speed.measure import (
    EVALREPORT,
    RESULTS,
    Failed,
    Job,
    Timing,
    cells,
    measure,
    our_run,
    our_scores,
    print_table,
)
from benchmarks.speed.peers import SCRIPTS
from benchmarks.speed.workspace import CONFIG, Workspace


def _check(label: str, space: Workspace) -> Job:
    return Job(label, space, [EVALREPORT, "check", CONFIG])


def _verify(label: str, space: Workspace) -> Job:
    command = [EVALREPORT, "verify", CONFIG, "--results", RESULTS]
    return Job(label, space, command, before=our_run(label, space, "json"))


def _plan(label: str, space: Workspace) -> Job:
    return Job(label, space, [EVALREPORT, "plan", CONFIG, "--format", "html"])


def _register(label: str, space: Workspace) -> Job:
    return Job(label, space, [EVALREPORT, "register", CONFIG, "--seen-results", "no", "--format", "html"])


def _power(label: str, space: Workspace) -> Job:
    return Job(label, space, [EVALREPORT, "power", CONFIG, "--dataset", "cases", "--gain", "5%"])


def _init(label: str, space: Workspace) -> Job:
    files = ["outcomes.csv", *(f"{model}.csv" for model in space.scores)]
    return Job(label, space, [EVALREPORT, "init", *files, "--out", "new.yaml"])


def _frames(label: str, space: Workspace, library: str) -> Job:
    return Job(label, space, [sys.executable, SCRIPTS / "with_frames.py", library], our_scores)


def _levels(folder: Path, cases: int) -> Made:
    return hierarchy.backtest(folder, cases // (hierarchy.STEPS * hierarchy.ORIGINS), with_levels=True)


def _refusal(label: str, space: Workspace) -> Job:
    return Job(label, space, our_run(label, space).command, code=3, says="case-")


class Scenario(NamedTuple):
    words: str
    source: str | Callable[..., Made] = "csv"  # The standard data's file suffix, or a function that fills a folder.
    job: Callable[[str, Workspace], Job] = our_run
    cases: int = 100_000
    count: int | None = None  # Of segments, models or datasets, which then grow tenfold in place of the cases.
    counted: str | None = None  # What they are, if not the scenario's name.


SCENARIOS = {
    "csv": Scenario("A CSV file per model"),
    "check": Scenario("`check`", job=_check),
    "verify": Scenario("`verify`", job=_verify),
    "init": Scenario("`init`", job=_init),
    "plan": Scenario("`plan`", job=_plan),
    "register": Scenario("`register`", shapes.with_rationale, _register),
    "power": Scenario("`power`", job=_power),
    "pandas": Scenario("`evaluate` on pandas frames", "parquet", partial(_frames, library="pandas")),
    "polars": Scenario("`evaluate` on Polars frames", "parquet", partial(_frames, library="polars")),
    "tsv": Scenario("TSV files", "tsv"),
    "gzip": Scenario("Gzipped CSV files", "csv.gz"),
    "parquet": Scenario("Parquet files", "parquet"),
    "jsonl": Scenario("JSON Lines files", "jsonl"),
    "xlsx": Scenario("A workbook with a column per model", shapes.workbook, cases=10_000),
    "columns": Scenario("A column per model", shapes.column_each),
    "long": Scenario("One long table", shapes.long_table),
    "compound-ids": Scenario("Ids of three columns", shapes.compound_ids),
    "date-ids": Scenario("Timestamps as ids", shapes.date_ids),
    "weights": Scenario("Case weights", shapes.weights),
    "panel": Scenario("Series of 100 days, by time and group", shapes.panel),
    "groups": Scenario("Groups of two cases", shapes.groups, cases=200_000),
    "segments": Scenario("Many segments", shapes.segments, cases=200_000, count=1000),
    "guardrails": Scenario("Three guardrails in each segment", shapes.guardrails, our_run, 200_000, 100, "segments"),
    "files": Scenario("A folder of small CSV files", shapes.small_files, count=500),
    "parquet-files": Scenario(
        "A folder of small Parquet files", partial(shapes.small_files, suffix="parquet"), count=500, counted="files"
    ),
    "levels": Scenario("A backtest with a history and 12 levels", _levels, cases=336_000),
    "quantiles": Scenario("A backtest with a column for each of 8 quantiles", quantiles.backtest),
    "polars-quantiles": Scenario("`evaluate` on that backtest", quantiles.backtest, partial(_frames, library="polars")),
    "long-quantiles": Scenario("A row for each of 23 quantiles", distributions.long_quantiles, cases=20_000),
    "draws": Scenario("A column for each of 1,000 draws", distributions.draws, cases=2000),
    "long-draws": Scenario("A row for each of 1,000 draws", partial(distributions.draws, long=True), cases=500),
    "normals": Scenario("Normal distributions", distributions.normals),
    "models": Scenario("Many models", shapes.models, cases=10_000, count=20),
    "datasets": Scenario("Many datasets, no documents", shapes.datasets, partial(our_run, formats="json"), 200, 40),
    "title-row": Scenario("A title above the header", shapes.title_row),
    "decimal-commas": Scenario("Semicolons and decimal commas", shapes.decimal_commas),
    "mismatch": Scenario("A refusal, as no id matches", shapes.mismatched_ids, _refusal),
}


def _job(name: str, cache: Path, scale: float, times: int) -> Job:
    scenario = SCENARIOS[name]
    source, cases = scenario.source, round(scenario.cases * scale)
    sizes = (cases, scenario.count * times) if scenario.count else (cases * times,)
    if isinstance(source, str):
        space = workspace.standard(cache, sizes[0], source)
    else:
        space = workspace.prepare(cache, "-".join(map(str, (name, *sizes))), lambda folder: source(folder, *sizes))
    size = f"{sizes[1]:,} {scenario.counted or name}, {cases:,} cases" if scenario.count else f"{sizes[0]:,} cases"
    return scenario.job(f"{name}: {size}", space)


def _growth(usual: Timing | Failed, tenfold: Timing | Failed) -> list[str]:
    if isinstance(usual, Failed) or isinstance(tenfold, Failed):
        return ["", ""]
    return [f"{tenfold.seconds / usual.seconds:.1f}", f"{tenfold.peak / usual.peak:.1f}"]


def run(names: Sequence[str], cache: Path, repeats: int, timeout: float, scale: float) -> list[Timing | Failed]:
    jobs = {(name, times): _job(name, cache, scale, times) for name in names for times in (1, 10)}
    measure({"csv": our_run("1,000 cases", workspace.standard(cache, 1000))}, 1, timeout, "Warm-up")
    results = measure(jobs, repeats, timeout)
    rows = []
    for name in names:
        usual, tenfold = results[name, 1], results[name, 10]
        size = jobs[name, 1].label.removeprefix(f"{name}: ")
        rows.append([name, SCENARIOS[name].words, size, *cells(usual), *cells(tenfold), *_growth(usual, tenfold)])
    timings = ["Time", "CPU", "Peak", "Time at 10×", "CPU at 10×", "Peak at 10×"]
    print_table(["Scenario", "What", "Usual size", *timings, "Time growth", "Memory growth"], rows)
    return list(results.values())
