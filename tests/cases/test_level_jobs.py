"""Whole jobs with levels: the recipe of docs/levels.md, and real ones where their files are at hand."""

import json
import os
from pathlib import Path

import pandas as pd
import pytest

from tests import job_files
from tests.pages import blocks, file_name
from tests.support import ROOT, run, write_config
from tests.test_reference_data import assert_contains


def test_the_demand_recipe_decides_by_category(tmp_path):
    job_files.planning(tmp_path)
    (text,) = (text for _, text in blocks(ROOT / "docs/levels.md") if file_name(text) == "planning.yaml")
    results = run(write_config(tmp_path, text, "planning.yaml"))
    cases, overrides, products = (pd.read_csv(tmp_path / f"{name}.csv") for name in ("cv", "overrides", "products"))
    cases = cases.merge(overrides, how="left").merge(products)
    cases["planners"] = cases["units"].fillna(cases["AutoETS"])
    sums = cases.groupby(["category", "ds"])[["y", "AutoETS", "LightGBM", "planners"]].sum()
    wape = 100 * sums.drop(columns="y").sub(sums["y"], axis=0).abs().sum() / sums["y"].sum()

    dataset = results["datasets"]["backtest"]
    found = dataset["levels"]["category"]["scores"]
    assert {model: found[model]["wape"]["value"] for model in wape.index} == pytest.approx(wape.to_dict())
    assert dataset["design"]["periods"] == 5
    assert dataset["verdict"]["leader"] == "LightGBM"
    assert results["decision"]["leader"] == wape.idxmin()
    assert wape["LightGBM"] > wape["AutoETS"]


@pytest.mark.parametrize("name", ["tourism/levels", "tourism/guarded", "health/visits"])
def test_a_real_job_gives_its_expected_results(reference_data, name):
    folder, stem = name.split("/")
    if not (Path(os.environ["EVALREPORT_REFERENCE_DATA"]).parent / "jobs" / folder).is_dir():
        pytest.skip("no folder of jobs lies beside EVALREPORT_REFERENCE_DATA")
    config = reference_data(f"../jobs/{folder}") / f"{stem}.yaml"
    assert_contains(run(config), json.loads(config.with_suffix(".expected.json").read_text()))
