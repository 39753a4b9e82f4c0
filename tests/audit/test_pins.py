"""The outcomes that existed at `register` are the ones that a run must score."""

import pandas as pd
import pytest

import evalreport
from tests.audit.project import answer, orders

NO_IDS = {"datasets.orders.id": None}
APART = {"datasets.orders.predictions": {"path": "predictions.csv"}}
LONG = {"datasets.orders.predictions": {"column": "guess", "where": {"model": "{model}"}}}


def without_the_worst(table):
    return table[table.erratic - table.minutes < 20]


def long(table):
    return table.melt(["order", "minutes"], ["steady", "erratic"], "model", "guess")


def test_dropped_rows_stop_a_run_until_an_amendment_that_page_one_names(project):
    assert "Pinned 60 outcomes" in project.succeed("register", "--seen-results", "no")
    project.save(without_the_worst(orders()))
    assert "57 have an outcome, where 60 had" in project.refuse("run")
    assert "the audit would stop a run" in project.succeed("check")
    assert len(project.entries()) == 1
    project.amend({})
    results = project.run()
    assert "amended once (the cases, from 60 to 57)" in answer(results)
    assert [pin["cases"] for pin in results["registration"]["pinned"]] == [57]
    project.succeed("verify")


@pytest.mark.parametrize(
    ("settings", "rewrite"),
    [
        ({}, lambda table: table.assign(minutes=[1, *table.minutes[1:]])),
        ({}, lambda table: table.assign(minutes=table.minutes[::-1].to_numpy())),
        ({}, lambda table: table.assign(order="x" + table.order)),
        (NO_IDS, without_the_worst),
        ({"datasets.orders.missing": "common"}, lambda table: table.assign(minutes=[None, *table.minutes[1:]])),
        ({"datasets.orders.weight": "value"}, lambda table: table.assign(value=[0, *table.value[1:]])),
        ({"datasets.orders.where": {"city": "York"}}, lambda table: table.assign(city=["York", *table.city[1:]])),
        (APART, without_the_worst),
    ],
)
def test_each_change_is_caught_in_a_file_or_a_frame(project, settings, rewrite):
    project.save(orders(), "predictions.csv").edit(settings).register()
    with pytest.raises(evalreport.AuditError):
        evalreport.evaluate(project.config, frames={"orders.csv": rewrite(orders())})
    assert "differ from those pinned" in project.save(rewrite(orders())).refuse("run")


def test_changing_the_cases_after_a_look_is_after_results(project):
    project.register()
    project.run()
    project.save(without_the_worst(orders())).amend({}, seen=None)
    assert project.status() == ("after_results", "amended_after_look", "outcomes_changed")


@pytest.mark.parametrize(("settings", "shape"), [({}, pd.DataFrame), (NO_IDS, pd.DataFrame), (LONG, long)])
def test_another_format_order_or_folder_is_no_change(project, settings, shape):
    project.save(shape(orders())).edit(settings).register()
    shuffled = shape(orders()).sample(frac=1, random_state=0)
    evalreport.evaluate(project.config, frames={"orders.csv": shuffled})
    (project.folder / "parts").mkdir()
    shuffled[:25].to_parquet(project.folder / "parts/part-0.parquet")
    shuffled[25:].to_parquet(project.folder / "parts/part-1.parquet")
    assert project.edit({"datasets.orders.path": "parts"}).status() == ("registered",)
    assert "the same as the one on record" in project.refuse("amend", "--reason", "None.", code=2)


@pytest.mark.parametrize("ids", [{}, NO_IDS | {"datasets.orders.match": "position"}])
def test_a_long_table_is_pinned_by_its_cases(project, ids):
    project.save(long(orders())).edit(LONG | ids).register()
    assert "57 have an outcome, where 60 had" in project.save(long(without_the_worst(orders()))).refuse("run")


def test_no_prediction_is_needed_to_pin(project):
    project.save(orders().drop(columns="steady").assign(erratic="to come")).register()
    assert project.save(orders()).run()["registration"]["pinned"]


def test_outcomes_that_lack_the_origin_are_pinned(project):
    outcomes = pd.DataFrame({"day": range(30), "minutes": orders().minutes[:30]})
    forecasts = pd.DataFrame({"made": range(-1, 29), "day": range(30), "steady": 50, "erratic": 60})
    backtest = {"path": "orders.csv", "actual": "minutes", "id": ["day", "made"], "time": "day", "origin": "made"}
    project.save(outcomes).save(forecasts, "predictions.csv").edit({"datasets.orders": backtest} | APART).register()
    assert project.save(outcomes[::-1]).run()["registration"]["pinned"][0]["cases"] == 30
    project.save(outcomes.assign(minutes=outcomes.minutes + 1)).refuse("run")


def test_withheld_predictions_qualify_the_answer(project):
    project.save(orders(), "predictions.csv").edit(APART | {"datasets.orders.missing": "common"}).register()
    results = project.save(without_the_worst(orders()), "predictions.csv").run()
    assert answer(results).startswith("Yes, but not the cases.")


def test_outcomes_that_arrive_later_are_unpinned_until_an_amendment(project):
    project.save(orders().assign(minutes=None))
    assert "not pinned" in project.succeed("register", "--seen-results", "no")
    project.save(orders()).amend({})
    project.save(without_the_worst(orders())).refuse("run")


def test_pinning_after_a_look_claims_nothing(project):
    project.register_unpinned()
    project.run()
    project.amend({})
    registration = project.run(formats="html")["registration"]
    assert (registration["status"], registration["pinned"]) == ("registered", [])
    assert "were not pinned" in (project.out / "report.html").read_text(encoding="utf-8")


def test_hiding_the_file_during_an_amendment_does_not_unpin_it(project):
    project.register()
    (project.folder / "orders.csv").unlink()
    project.amend({"decision.rationale": "In other words."})
    project.save(without_the_worst(orders())).refuse("run")
