import json
import shutil

import pytest

import evalreport
from evalreport.audit import verification
from tests.audit.project import CONFIG, changed, edited, orders
from tests.support import cli, run, write_config


@pytest.fixture
def results(project):
    project.register()
    project.run()
    return project.out / "results.json"


def tamper(path, changes):
    path.write_text(json.dumps(edited(json.loads(path.read_text()), changes)))


def test_verify_recomputes_a_recorded_run_and_writes_nothing(project, results):
    def snapshot():
        return {path: path.stat().st_mtime_ns for path in project.folder.rglob("*")}

    before = snapshot()
    assert "results.json agrees" in project.succeed("verify")
    assert "Status: registered." in project.succeed("verify", "--results", results)
    assert snapshot() == before
    results.unlink()
    assert "recorded verdict agrees" in project.succeed("verify")


def test_verify_reads_the_results_that_the_pdf_carries(project):
    project.run(formats="pdf")
    pdf = shutil.move(project.out / "report.pdf", project.folder / "signed.pdf")
    assert "printed pages are not compared" in project.succeed("verify", "--results", pdf)
    project.edit({"title": "Other"}).run()
    project.succeed("verify", "--results", pdf)
    pdf.write_bytes(pdf.read_bytes()[:2000])
    assert "no whole results" in project.refuse("verify", "--results", pdf)


def test_each_edited_number_is_named(project, results):
    edits = {"datasets.orders.scores.steady.mae.value": 1.5, "datasets.orders.scores.erratic.r2.low": 0.1}
    tamper(results, edits)
    message = project.refuse("verify", "--results", results)
    assert message.count("error:") == 2
    assert all(f"{key} is {value}, but recomputing gives" in message for key, value in edits.items())
    assert project.refuse("verify").count("error:") == 2


@pytest.mark.parametrize("options", [(), ("--plan-only",)])
@pytest.mark.parametrize(
    "edit",
    [
        {"decision.leader": "steady"},
        {"decision.contenders": []},
        {"datasets.orders.cases": 61},
        {"is_final": 1},
        {"notices": None},
        {"approved": True},
        {"registration.status": "unregistered"},
        {"registration": None},
        {"audit.time": "2020-01-01T00:00:00Z"},
        {"audit.history": []},
        {"audit.versions.evalreport": "0.0.1", "notices": None},
        {"plan.decision.rationale": "Another."},
    ],
)
def test_any_other_edit_is_caught_with_or_without_the_data(project, results, edit, options):
    tamper(results, edit)
    project.refuse("verify", "--results", results, *options)


def test_rounding_between_machines_is_tolerated(project, results):
    data = json.loads(results.read_text())
    data["datasets"]["orders"]["scores"]["steady"]["mae"]["value"] *= 1 + 1e-13
    results.write_text(json.dumps(data))
    project.succeed("verify", "--results", results)


def test_another_version_is_mentioned_and_may_have_other_notices_but_not_other_numbers(project, results, monkeypatch):
    from evalreport import comparison

    compare, later = comparison.compare, {"notices": [{"code": "new", "message": "New.", "dataset": "orders"}]}
    monkeypatch.setattr(verification, "__version__", "9.0.0")
    monkeypatch.setattr(comparison, "compare", lambda *arguments: changed(compare(*arguments), later))
    assert f"made by evalreport {evalreport.__version__}, and this is 9.0.0" in project.succeed("verify")
    later["datasets.orders.scores.steady.mae.value"] = 3.0
    assert "steady.mae.value" in project.refuse("verify")


@pytest.mark.parametrize("content", ["{", "[]", '{"accuracy": 0.9}', '{"audit": {"entry": "0"}}'])
def test_something_else_in_the_usual_place_does_not_fail_a_plain_verify(project, results, content):
    results.write_text(content)
    assert "was not checked" in project.succeed("verify")


@pytest.mark.parametrize("named", [True, False])
def test_results_verify_after_name_cases_and_the_title_have_changed(project, named):
    project.edit({"name_cases": named}).run()
    assert "results.json agrees" in project.edit({"name_cases": not named, "title": "New"}).succeed("verify")


def test_a_file_without_ids_verifies_in_another_order(project):
    project.edit({"datasets.orders.id": None}).run()
    assert "in another order" in project.save(orders()[::-1]).succeed("verify")


@pytest.mark.parametrize(
    ("rewrite", "cause"),
    [
        (lambda table: table.assign(steady=table.spare), "predictions of 'steady' differ"),
        (lambda table: table.assign(minutes=table.spare), "cases or outcomes differ"),
        (lambda table: table.assign(order="x" + table.order), "ids"),
    ],
)
def test_verify_computes_no_score_for_inputs_that_no_run_recorded(project, results, monkeypatch, rewrite, cause):
    monkeypatch.setattr("evalreport.comparison.compare", None)
    project.save(rewrite(orders()))
    assert cause in project.refuse("verify")
    assert cause in project.refuse("verify", "--results", results)


def test_verify_computes_no_score_for_a_plan_that_no_run_recorded(project, monkeypatch):
    assert "no entry for this config" in project.refuse("verify")
    project.run()
    monkeypatch.setattr("evalreport.comparison.compare", None)
    assert 'was "mae", now "rmse"' in project.edit({"decision.primary_metric": "rmse"}).refuse("verify")
    project.register()
    assert "no run of this plan" in project.refuse("verify")
    assert "another plan" in project.refuse("verify", "--results", project.out / "results.json")


def test_verifying_a_development_run_leaves_the_hold_out_closed(project):
    project.edit({"datasets.holdout": {"path": "absent.csv", "actual": "minutes"}, "decision.dataset": "holdout"})
    project.run("--dataset", "orders")
    project.succeed("verify")


def test_verify_finds_an_older_run_whose_inputs_have_come_back(project, results):
    project.save(orders().assign(steady=orders().spare)).edit({"title": "Second"}).run()
    assert "now after_results" in project.save(orders()).succeed("verify")


def test_results_in_the_usual_place_whose_run_is_gone_are_pointed_out(project, results):
    before = project.entries()
    project.edit({"title": "Second"}).run()
    (project.entries().keys() - before.keys()).pop().unlink()
    assert "not in this ledger" in project.succeed("verify")


def test_a_reviewer_without_the_data_can_check_the_plan_and_the_results(project, results):
    digest = json.loads(results.read_text())["registration"]["digest"]
    (project.folder / "orders.csv").unlink()
    out = project.succeed("verify", "--plan-only", "--expect", digest.upper(), "--results", results)
    assert "as expected" in out
    assert "nothing was recomputed" in out


def test_an_unexpected_digest_fails_and_an_amended_one_shows_what_changed(project):
    digest = project.register()
    assert digest in project.refuse("verify", "--plan-only", "--expect", "0" * 64)
    assert "all 64 digits" in project.refuse("verify", "--plan-only", "--expect", "")
    project.amend({"decision.primary_metric": "rmse"})
    assert 'was "mae", now "rmse"' in project.refuse("verify", "--plan-only", "--expect", digest)


@pytest.mark.parametrize("content", [b"", b"[]", b'{"audit": {"entry": []}}', b"<html>", b"\xff\xfe\x00", b"[" * 10**5])
def test_a_file_that_holds_no_results_is_refused(project, results, content):
    results.write_bytes(content)
    assert "no whole results" in project.refuse("verify", "--results", results)


def test_results_of_another_config_or_of_no_ledger_are_refused(project, results):
    other = project.copy("other.yaml")
    other.run()
    assert "results of config.yaml" in other.refuse("verify", "--results", results)
    evalreport.evaluate(CONFIG, frames={"orders.csv": orders()}).write(project.out, "json")
    assert "without a ledger" in project.refuse("verify", "--results", results)
    assert "cannot be read" in project.refuse("verify", "--results", "absent.json", code=2)


def test_a_file_without_ids_still_verifies_once_it_has_a_title_row(tmp_path):
    rows = "y,a,b\n1,2,3\n5,5.5,9\n7,9,7\n"
    (tmp_path / "d.csv").write_text(rows)
    config = {"decision": {"primary_metric": "mae"}, "datasets": {"d": {"path": "d.csv", "actual": "y"}}}
    results = run(write_config(tmp_path, config | {"models": ["a", "b"], "name_cases": True}))
    assert results["datasets"]["d"]["misses"]["largest"][0]["case"] == "data row 3"
    (tmp_path / "d.csv").write_text(f"Export of 2 March\n\n{rows}")
    assert cli("verify", "config.yaml", "--results", "reports/config/results.json", cwd=tmp_path).code == 0
