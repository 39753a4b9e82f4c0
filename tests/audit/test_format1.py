"""A ledger and a results.json of format 1, which every later release must open. See make_fixture.py."""

import json
import shutil

import pytest
import yaml

import evalreport
from tests.audit.make_fixture import FIXTURE
from tests.audit.project import Project


@pytest.fixture
def old(tmp_path):
    folder = shutil.copytree(FIXTURE, tmp_path / "old")
    return Project(folder, settings=yaml.safe_load((folder / "config.yaml").read_text()))


@pytest.fixture
def results():
    return json.loads((FIXTURE / "results.json").read_text(encoding="utf-8"))


def test_the_ledger_the_token_and_the_results_verify_and_the_numbers_recompute(old, results, monkeypatch):
    # The fixture stands for an earlier release even while the version number has not moved.
    monkeypatch.setattr("evalreport.audit.verification.__version__", "later")
    options = ["--expect", results["registration"]["digest"], "--tsa-cert", "authority.pem"]
    out = old.succeed("verify", "--results", "results.json", *options)
    assert all(part in out for part in ("intact, with 5 entries", "Timestamp: valid", "results.json agrees"))


def test_a_new_run_finds_the_old_plan_inputs_and_history_unchanged(old, results):
    new = old.edit({"title": "Today"}).run()
    assert new["plan"] == results["plan"]
    assert new["registration"]["causes"] == ["amended_after_look"]
    for key in ("status", "digest", "time", "by", "amendments", "plan_changes"):
        assert new["registration"][key] == results["registration"][key]
    kinds = [event["kind"] for event in new["audit"]["history"]]
    assert kinds == ["development", "registered", "look", "amended", "look", "look"]


def test_the_old_marks_still_recognise_a_part_of_the_cases_under_another_name(old):
    lines = (old.folder / "orders.csv").read_text().splitlines()
    (old.folder / "part.csv").write_text("\n".join(lines[:40]))
    renamed = old.copy("renamed.yaml", {"datasets.orders.path": "part.csv"})
    renamed.register()
    assert "registered_after_look" in renamed.status()


def test_the_old_results_open_in_python(results):
    opened = evalreport.Results(results)
    assert (results["format"], opened.verdict["leader"]) == (1, "steady")
    assert opened.table().loc["steady", "rmse"] == results["datasets"]["orders"]["scores"]["steady"]["rmse"]["value"]
