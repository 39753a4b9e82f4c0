import html
import re

import pandas as pd
import polars as pl
import pytest
from sklearn.metrics import mean_absolute_error, root_mean_squared_error

import evalreport
from tests.audit.project import CONFIG, edited, new_project, orders
from tests.support import evaluate_columns


@pytest.fixture
def project(tmp_path):
    return new_project(tmp_path)


def test_python_and_the_command_give_the_same_bytes_and_share_one_ledger_entry(project):
    results = evalreport.evaluate(str(project.config))
    written = results.write(project.folder / "from_python", ["html", "md"])
    assert project.run(formats="html,md") == results.data
    assert {path.name: path.read_bytes() for path in written} == project.outputs()
    assert len(project.entries()) == 1


@pytest.mark.parametrize("frame", [orders(), pl.DataFrame(orders().to_dict("list"))])
def test_a_frame_stands_in_for_a_file_and_has_the_same_fingerprints(project, frame):
    project.register()
    from_file = project.run()
    from_frame = evalreport.evaluate(project.config, frames={"orders.csv": frame}).data
    assert from_frame["datasets"] == from_file["datasets"]
    assert from_frame["registration"] == from_file["registration"]
    assert from_frame["audit"]["inputs"]["orders"] == from_file["audit"]["inputs"]["orders"] | {
        "files": [{"path": "orders.csv", "sha256": None}]
    }


def test_a_mapping_has_no_ledger_and_reads_from_the_working_folder(project, monkeypatch):
    monkeypatch.chdir(project.folder)
    data = evalreport.evaluate(CONFIG).data
    assert (data["registration"]["status"], data["audit"]["time"], data["audit"]["history"]) == (
        "unregistered",
        None,
        [],
    )
    assert not project.ledger.exists()
    assert evalreport.evaluate(CONFIG).data == data


def test_the_verdict_and_the_frames_of_scores():
    table = orders()
    results = evalreport.evaluate(CONFIG, frames={"orders.csv": table})
    assert results.verdict["leader"] == "erratic"
    assert results.table().loc["steady", "rmse"] == pytest.approx(root_mean_squared_error(table.minutes, table.steady))
    score = results.scores.set_index(["dataset", "model", "metric"]).loc["orders", "erratic", "mae"]
    assert score["low"] < score["value"] < score["high"]
    assert score["value"] == pytest.approx(mean_absolute_error(table.minutes, table.erratic))


def test_an_undefined_score_is_missing_and_has_its_reason():
    results = evaluate_columns([50, 50, 50], {"a": [49, 50, 52]})
    (score,) = results.scores.query("metric == 'r2'").itertuples()
    assert pd.isna(score.value)
    assert pd.isna(results.table().loc["a", "r2"])
    assert score.reason == results.data["datasets"]["data"]["scores"]["a"]["r2"]["reason"]


def test_one_dataset_of_several_can_be_opened_or_tabled():
    second = {"path": "validation.csv", "actual": "minutes"}
    config = edited(CONFIG, {"datasets.validation": second, "decision.dataset": "validation"})
    frames = {"orders.csv": orders(), "validation.csv": orders(seed=1)}
    both = evalreport.evaluate(config, frames)
    assert both.table().equals(evalreport.evaluate(config, frames, dataset="validation").table())
    assert not both.table().equals(both.table("orders"))
    with pytest.raises(evalreport.ConfigError, match="orders, validation"):
        both.table("other")


def test_a_notebook_shows_the_report_in_a_frame_of_its_own(tmp_path):
    results = evaluate_columns([1, 2, 3], {'<b>"a"</b>': [1, 2, 4], "b": [2, 3, 5]})
    shown = re.fullmatch('<iframe [^<>]*srcdoc="([^"<>]*)"></iframe>', results._repr_html_())
    results.write(tmp_path, "html")
    assert html.unescape(shown[1]) == (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "fixed in advance?" in " ".join(repr(results).split())


def test_problems_are_raised_as_our_own_errors(project):
    project.register()
    with pytest.raises(evalreport.DataError):
        evalreport.evaluate(project.config, frames={"orders.csv": orders().drop(columns="steady")})
    with pytest.raises(evalreport.ConfigError, match="docx"):
        evalreport.evaluate(project.config).write(project.out, "docx")
    with pytest.raises(evalreport.AuditError, match="primary_metric"):
        evalreport.evaluate(project.edit({"decision.primary_metric": "rmse"}).config)
