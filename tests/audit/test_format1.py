"""A ledger and a results.json of format 1, which every later release must open. See make_fixture.py."""

import json
import re
import shutil

import pandas as pd
import pytest
import yaml
from pypdf import PdfReader

import evalreport
from evalreport import comparison
from evalreport.audit.ledger import read_ledger
from tests.audit.make_fixture import FIXTURE
from tests.audit.project import Project, answer, changed, edited


@pytest.fixture
def old(tmp_path):
    folder = shutil.copytree(FIXTURE, tmp_path / "old")
    return Project(folder, settings=yaml.safe_load((folder / "config.yaml").read_text()))


@pytest.fixture
def results():
    return json.loads((FIXTURE / "results.json").read_text(encoding="utf-8"))


def test_the_ledger_the_token_and_the_results_verify_and_the_scores_recompute(old, results):
    options = ["--expect", results["registration"]["digest"], "--tsa-cert", "authority.pem"]
    out = old.succeed("verify", "--results", "results.json", *options)
    for part in ("intact, with 5 entries", "Timestamp: valid", "values agree", "used method 1", "Today's method"):
        assert part in out


@pytest.mark.parametrize("column", ["minutes", "steady", "value", "city", "order"])
def test_changed_data_fails(old, column):
    table = pd.read_csv(old.folder / "orders.csv")
    table.loc[:1, column] = table[column][1::-1].to_numpy()
    assert "differ from what the run" in old.save(table).refuse("verify", "--results", "results.json")


def test_edited_results_fail(old, results):
    (old.folder / "results.json").write_text(json.dumps(edited(results, {"datasets.orders.scores.steady.mae.low": 0})))
    assert "do not match the hash" in old.refuse("verify", "--results", "results.json")


def test_the_scores_are_verified_but_another_decision_is_only_mentioned(old, monkeypatch):
    compare = comparison.compare
    today = {"decision.status": "clear", "datasets.orders.scores.steady.mae.low": 0}
    monkeypatch.setattr(comparison, "compare", lambda *arguments: changed(compare(*arguments), today))
    assert "another decision, which differs in its status" in old.succeed("verify", "--results", "results.json")
    today["datasets.orders.scores.steady.mae.value"] = 3.0
    assert "steady.mae.value" in old.refuse("verify", "--results", "results.json")


def test_every_old_entry_opens_whole(old):
    entries = read_ledger(old.config).by_hash
    for content in old.entries().values():
        opened = entries[content["sha256"]].model_dump(mode="json", exclude_unset=True)
        for inputs in opened.get("inputs", {}).values():
            inputs["ids"] = inputs["ids"] and inputs["ids"]["sha256"]
            inputs["columns"] = {name: marks["signature"] for name, marks in inputs["columns"].items()}
        assert opened == content


def test_the_old_results_render_and_are_written_back_unchanged(results, tmp_path):
    evalreport.Results(results).write(tmp_path, "html,pdf,md")
    assert json.loads((tmp_path / "results.json").read_bytes()) == results
    pages = [(tmp_path / name).read_text(encoding="utf-8") for name in ("report.html", "summary.md")]
    pages.append(PdfReader(tmp_path / "report.pdf").pages[0].extract_text())
    for page in pages:
        text = " ".join(re.sub("(?s)<style.*?</style>|<[^>]*>", "", page).split())
        assert "Undecided" in text
        assert f"{results['datasets']['orders']['scores']['steady']['rmse']['value']:.2f}" in text


def test_predictions_replaced_since_an_old_look_are_noticed(old):
    table = pd.read_csv(old.folder / "orders.csv")
    replaced = old.save(table.assign(steady=table.spare)).run()["registration"]["replaced_predictions"]
    assert replaced == [{"dataset": "orders", "model": "steady", "versions": 2}]


def test_a_new_run_finds_the_old_plan_inputs_and_history_unchanged(old, results):
    new = old.edit({"title": "Today"}).run()
    assert new["plan"] == results["plan"]
    assert new["registration"]["causes"] == ["amended_after_look"]
    for key in ("status", "digest", "time", "by", "amendments", "plan_changes"):
        assert new["registration"][key] == results["registration"][key]
    kinds = [event["kind"] for event in new["audit"]["history"]]
    assert kinds == ["development", "registered", "look", "amended", "look", "look"]


def test_a_plan_of_an_older_method_says_which_decided(old):
    assert "Method 2 of evalreport decided; the plan was registered under method 1." in answer(old.run())


def test_old_results_can_be_signed_and_still_verify(old):
    old.out.mkdir(parents=True)
    shutil.copy(old.folder / "results.json", old.out)
    old.succeed("sign", "--by", "Risk", "--role", "Reviewer", "--decision", "approve")
    assert "Signed: approve" in old.succeed("verify", "--results", old.out / "results.json")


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
