"""Runs the examples in README.md and docs/.

Each page gets a folder with a copy of configs/, an orders.csv, and the files that FILES gives it. Then, in page order:

- A `yaml` block must be YAML. With top-level `datasets` and `models` it is a whole config, and must load.
  If its first line is `# NAME.yaml`, it is also written to that file.
- A `python` block runs. A page's blocks share their variables.
- On a page in FILES, a `sh` block runs in a shell, and a `text` block must be part of what the last one printed.
  On other pages, each `evalreport` command in a `sh` block must fit the command line's grammar.
"""

import json
import os
import re
import shlex
import shutil
import subprocess
import sysconfig

import numpy as np
import pandas as pd
import pytest
import yaml

from evalreport.cli.grammar import _parser
from evalreport.plan.load import load_plan
from tests import job_files
from tests.pages import FENCE, blocks, file_name
from tests.support import ROOT, write_config

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def tutorial_files(folder):
    shutil.copytree(ROOT / "configs/flights", folder, dirs_exist_ok=True)


def recipe_files(folder):
    job_files.demand(folder)
    job_files.houses(folder)
    job_files.waits(folder, patients=1)
    job_files.deliveries(folder)
    job_files.yields(folder)


FILES = {"tutorial.md": tutorial_files, "recipes.md": recipe_files, "levels.md": job_files.planning}


def common_files(folder):
    shutil.copytree(ROOT / "configs", folder / "configs", ignore=shutil.ignore_patterns("evalreport-ledger"))
    rng = np.random.default_rng(0)
    orders = pd.DataFrame({"order_id": range(200), "minutes": rng.integers(20, 60, 200)})
    orders["city"] = rng.choice(["Leeds", "York"], 200)
    orders["ordered_at"] = pd.date_range("2026-03-01", periods=200, freq="6h")
    for model, noise in {"model_a": 3, "model_b": 4}.items():
        orders[model] = (orders["minutes"] + rng.normal(0, noise, 200)).round(1)
    orders.to_csv(folder / "orders.csv", index=False)


def shell(script, folder):
    path = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])
    options = {"cwd": folder, "env": os.environ | {"PATH": path}, "stdin": subprocess.DEVNULL}
    finished = subprocess.run(["sh", "-ec", script], capture_output=True, text=True, **options)
    assert finished.returncode == 0, f"{script}\n{finished.stdout}{finished.stderr}"
    return finished.stdout


def require_grammar(script):
    for command in re.findall(r"^(?:\S*/)?evalreport ([^|>;&\n]*)", script.replace("\\\n", " "), re.MULTILINE):
        try:
            _parser().parse_args(shlex.split(command, comments=True))
        except SystemExit as stop:
            assert stop.code == 0, command


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page)], ids=lambda page: page.name)
def test_the_examples_work(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    common_files(tmp_path)
    if runs := FILES.get(page.name):
        runs(tmp_path)
    variables, printed = {}, ""
    for language, text in blocks(page):
        if language == "yaml":
            path = write_config(tmp_path, text, file_name(text) or "example.yaml")
            if {"datasets", "models"} <= set(yaml.safe_load(text) or ()):
                load_plan(path)
        elif language == "python":
            exec(compile(text, page.name, "exec"), variables)
        elif language == "sh" and runs:
            printed = shell(text, tmp_path)
        elif language == "sh":
            require_grammar(text)
        elif language == "text" and runs:
            assert text in printed
    if page.name == "tutorial.md":
        results = json.loads((tmp_path / "reports/config/results.json").read_text(encoding="utf-8"))
        assert results["registration"]["status"] == "registered"


def prose(page):
    return FENCE.sub("", page.read_text(encoding="utf-8"))


def anchors(page):
    """As GitHub makes them from the headings."""
    headings = re.findall(r"^#+ (.+)$", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_relative_links_lead_somewhere(page):
    broken = []
    for link in re.findall(r'(?:\]\(|\b(?:src|href)=")(?!\w+:)([^)"\s]+)', prose(page)):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(link)
    assert not broken
