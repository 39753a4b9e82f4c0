"""The recipes of docs/notebooks.md do what the page says."""

import contextlib
import os
import subprocess
import sysconfig

import pytest
import yaml
from pytest import approx
from sklearn.metrics import mean_poisson_deviance, root_mean_squared_error

from tests import job_files
from tests.pages import blocks, file_name
from tests.support import ROOT, write_config

PAGE = ROOT / "docs" / "notebooks.md"


@pytest.fixture(scope="module")
def notebook(tmp_path_factory):
    """The page's variables once all its code has run, and what MLflow's store then holds."""
    variables = {}
    with contextlib.chdir(tmp_path_factory.mktemp("notebook")):
        for language, text in blocks(PAGE):
            if language == "python":
                exec(compile(text, PAGE.name, "exec"), variables)
        store = variables["mlflow"].MlflowClient()
        (variables["logged"],) = store.search_runs(["0"])
        files = store.list_artifacts(variables["logged"].info.run_id, "evalreport")
    return variables | {"artifacts": {file.path for file in files}}


@pytest.mark.xdist_group("notebook")
def test_repeats_of_cross_validation_are_no_more_patients(notebook):
    assert notebook["repeated"].data["datasets"]["data"]["design"]["groups"] == len(notebook["y"])


@pytest.mark.xdist_group("notebook")
def test_the_tariff_by_age_is_adopted_on_its_deviance(notebook):
    expected = mean_poisson_deviance(
        notebook["claims_a_year"], notebook["risk"], sample_weight=notebook["policies"].years
    )
    assert notebook["tariffs"].table().loc["by_age", "deviance"] == approx(expected)
    assert notebook["tariffs"].verdict["choice"] == "by_age"


@pytest.mark.xdist_group("notebook")
def test_mlflows_store_holds_the_scores_the_decision_and_the_report(notebook):
    logged = notebook["logged"].data
    assert logged.metrics["ridge/rmse"] == approx(
        root_mean_squared_error(notebook["y"], notebook["out_of_fold"]["ridge"])
    )
    assert logged.tags["choice"] == "ridge"
    assert {"evalreport/report.html", "evalreport/results.json"} <= notebook["artifacts"]


@pytest.mark.parametrize(("margin", "code"), [("-25%", 0), ("25%", 1), ("much", 2)])
def test_the_job_summary_is_written_whether_or_not_the_gate_passes(tmp_path, margin, code):
    job_files.houses(tmp_path)
    gate = next(text for _, text in blocks(ROOT / "docs" / "recipes.md") if file_name(text) == "gate.yaml")
    write_config(tmp_path, gate.replace("-1%", margin), "gate.yaml")
    ((step,),) = (yaml.safe_load(text)["steps"] for language, text in blocks(PAGE) if language == "yaml")
    summary, path = tmp_path / "summary", os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])
    environment = os.environ | {"PATH": path, "GITHUB_STEP_SUMMARY": str(summary)}
    finished = subprocess.run(["bash", "-ec", step["run"]], cwd=tmp_path, env=environment, capture_output=True)
    assert finished.returncode == code
    assert (summary.exists() and "production" in summary.read_text(encoding="utf-8")) is (code <= 1)
