"""Runs the command as users do, and writes the small files that tests feed it."""

import contextlib
import io
import json
from dataclasses import dataclass, replace
from pathlib import Path
from types import SimpleNamespace

import pandas as pd
import yaml

ROOT = Path(__file__).parent.parent


@dataclass
class Finished:
    code: int
    out: str
    err: str


def with_arrays(cases):
    """The account of cases that lie in one part, with that part's arrays."""
    part = cases.parts.shared(lambda part: part)
    return SimpleNamespace(**vars(cases), sample=part.sample, ids=part.ids, describe=cases.describe)


def divided(cases, choose):
    """The same cases in the parts whose positions `choose` gives for their number."""
    from evalreport.support.parts import Parts

    whole = cases.parts.shared(lambda part: part)

    def part(positions):
        ids = None if whole.ids is None else whole.ids.take(positions)
        return replace(whole, sample=whole.sample.take(positions), ids=ids, data_rows=positions)

    return replace(cases, parts=Parts(map(part, choose(cases.size))))


def cli(*arguments, cwd):
    from evalreport.cli import main

    out, err = io.StringIO(), io.StringIO()
    with contextlib.chdir(cwd), contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
        try:
            code = main([str(argument) for argument in arguments])
        except SystemExit as stop:
            code = stop.code
    return Finished(code, out.getvalue(), err.getvalue())


def write_config(folder, config, name="config.yaml"):
    path = Path(folder) / name
    path.write_text(config if isinstance(config, str) else yaml.safe_dump(config, sort_keys=False), encoding="utf-8")
    return path


def run(config, *options, formats="json"):
    """Runs a config that must succeed, and gives its results.json."""
    finished = cli("run", config.name, "--format", formats, *options, cwd=config.parent)
    assert finished.code == 0, finished.err
    return json.loads((config.parent / "reports" / config.stem / "results.json").read_text(encoding="utf-8"))


def evaluate_columns(actual, models, metric="mae", *, columns=None, dataset=None, decision=None, **config):
    """Evaluates predictions given as lists, through the Python interface. The dataset is named `data`."""
    from evalreport import evaluate

    frame = pd.DataFrame({"y": actual, **models, **(columns or {})})
    config = {
        "decision": {"primary_metric": metric, **(decision or {})},
        "datasets": {"data": {"path": "data.csv", "actual": "y", **(dataset or {})}},
        "models": list(models),
        **config,
    }
    return evaluate(config, frames={"data.csv": frame})
