"""Nobody gets `registered` after a recorded look, and nobody loses it for honest work."""

from datetime import datetime

import numpy as np
import pandas as pd
import pytest

import evalreport
from evalreport.audit import ledger
from tests.audit.project import Project, orders

LATE = ("after_results", "registered_after_look")
NO_IDS = {"datasets.orders.id": None}
VALIDATION = {"path": "validation.csv", "id": "order", "actual": "minutes"}


def with_validation(project):
    project.save(orders(seed=1), "validation.csv")
    return project.edit({"datasets.validation": VALIDATION, "decision.dataset": "orders"})


def test_a_plan_registered_and_amended_before_any_look_is_registered(project):
    project.succeed("check")
    project.register()
    project.amend({"decision.primary_metric": "rmse"})
    registration = project.run()["registration"]
    assert (registration["status"], registration["amendments"]) == ("registered", 1)
    assert registration["earlier_verdicts"] == registration["plan_changes"] == []


def test_running_first_and_registering_afterwards_is_after_results(project):
    project.run()
    assert "after_results" in project.succeed("register", "--seen-results", "no")
    assert project.status() == LATE


def test_a_look_from_python_counts_with_a_file_or_a_frame(project):
    evalreport.evaluate(project.config, frames={"orders.csv": orders()})
    final = project.copy("final.yaml")
    final.register()
    assert final.status() == LATE


def test_a_run_that_failed_on_its_data_is_no_look(project):
    project.save(orders().drop(columns="steady")).refuse("run", code=3)
    project.save(orders()).register()
    assert project.status() == ("registered",)


@pytest.mark.parametrize(
    ("first", "then", "rewrite"),
    [
        pytest.param({}, {}, None, id="a new config name"),
        pytest.param({}, {"decision.primary_metric": "rmse"}, None, id="another metric"),
        pytest.param({}, {"datasets": {"final": VALIDATION | {"path": "orders.csv"}}}, None, id="a new dataset name"),
        pytest.param({}, {"models": ["spare", "steady"]}, None, id="other models"),
        pytest.param({}, {"datasets.orders.weight": "value"}, None, id="weights"),
        pytest.param({}, {"datasets.orders.where": {"order": ["o1", "o2"]}}, None, id="a narrower where"),
        pytest.param({"datasets.orders.where": {"city": "York"}}, {"datasets.orders.where": None}, None, id="a wider"),
        pytest.param(NO_IDS, {"datasets.orders.where": {"city": "York"}}, None, id="a where without ids"),
        pytest.param({}, NO_IDS, None, id="ids dropped"),
        pytest.param({}, {}, lambda table: table.assign(order="new-" + table.order), id="renamed ids"),
        pytest.param(NO_IDS, {}, lambda table: table.sample(frac=1, random_state=0), id="reordered without ids"),
        pytest.param({}, {}, lambda table: table[table.erratic - table.minutes < 20], id="outliers removed"),
        pytest.param(NO_IDS, {}, lambda table: table.drop([7, 27, 47]), id="outliers removed without ids"),
        pytest.param({}, {}, lambda table: pd.concat([table, orders(5, 120)[60:]]), id="cases added"),
        pytest.param({}, {}, lambda table: table.assign(minutes=[1, *table.minutes[1:]]), id="an outcome corrected"),
    ],
)
def test_a_look_counts_under_any_disguise(project, first, then, rewrite):
    project.edit(first).run()
    if rewrite:
        project.save(rewrite(orders()))
    final = project.copy("final.yaml", then)
    final.register()
    registration = final.run()["registration"]
    assert "registered_after_look" in registration["causes"]
    assert (registration["status"], registration["other_configs"]) == ("after_results", ["config.yaml"])


def test_opening_the_hold_out_alone_or_as_a_side_dataset_is_a_look(project):
    with_validation(project).edit({"decision.dataset": "validation"}).run("--dataset", "orders")
    project.edit({"decision.dataset": "orders"}).register()
    assert project.status() == LATE


def test_validation_runs_beforehand_leave_the_plan_registered_and_are_listed(project):
    with_validation(project).run("--dataset", "validation")
    project.edit({"decision.primary_metric": "rmse"}).run("--dataset", "validation")
    project.register()
    project.save(orders(seed=1).assign(steady=lambda table: table.spare), "validation.csv")
    assert project.status("--dataset", "validation") == ("registered",)
    results = project.run()
    assert results["registration"]["status"] == "registered"
    assert results["registration"]["earlier_verdicts"] == []
    kinds = [event["kind"] for event in results["audit"]["history"]]
    assert kinds == ["development", "development", "registered", "development", "look"]


@pytest.mark.parametrize("ids", [{}, NO_IDS])
def test_two_parts_of_one_file_are_different_outcomes(project, ids):
    project.edit(ids).copy("explore.yaml", {"datasets.orders.where": {"city": ["York", "Hull"]}}).run()
    project.edit({"datasets.orders.where": {"city": "Leeds"}}).register()
    assert project.status() == ("registered",)


@pytest.mark.parametrize(
    ("column", "explored", "tested", "is_look"),
    [
        ("number", {"to": 9}, {"from": 10}, False),
        ("number", {"from": 0, "to": 29}, {"from": 30, "to": 59}, False),
        ("number", {"to": 10}, {"from": 10}, True),
        ("number", [10], {"from": 9}, True),
        ("day", {"from": "2026-01", "to": "2026-01"}, {"from": "2026-02-01"}, False),
        ("day", {"to": "2026-01"}, {"from": "2026-01-31"}, True),
    ],
)
def test_ranges_of_one_file_share_outcomes_only_where_they_meet(project, column, explored, tested, is_look):
    project.save(orders().assign(number=range(60), day=pd.date_range("2026-01-01", periods=60)))
    project.edit({"datasets.orders.dependence": "none"})
    project.copy("explore.yaml", {"datasets.orders.where": {column: explored}}).run()
    project.edit({"datasets.orders.where": {column: tested}}).register()
    assert ("registered_after_look" in project.status()) is is_look


def test_parts_of_one_file_that_the_predictions_select_are_different_outcomes(project):
    project.save(orders()[:30].drop(columns="minutes"), "early.csv").save(
        orders()[30:].drop(columns="minutes"), "late.csv"
    )
    project.edit({"datasets.orders.missing": "common", "datasets.orders.predictions.path": "late.csv"})
    project.copy("explore.yaml", {"datasets.orders.predictions.path": "early.csv"}).run()
    project.register()
    assert project.status() == ("registered",)


@pytest.mark.parametrize(("ids", "arrange"), [({}, np.array), (NO_IDS, np.array), (NO_IDS, np.sort)])
@pytest.mark.parametrize("mean", [0.5, 4, 60])
def test_counts_that_share_their_values_and_ids_by_chance_are_different_outcomes(project, ids, arrange, mean):
    for seed in range(3):
        sales = arrange(np.random.default_rng(seed).poisson(mean, 1000))
        table = pd.DataFrame({"order": range(1000), "minutes": sales, "steady": 1, "erratic": np.roll(sales, 1)})
        month = project.save(table).copy(f"month{seed}.yaml", ids)
        month.register()
        assert month.status() == ("registered",)


def test_the_same_values_in_another_order_or_format_are_the_same_inputs(project):
    project.edit(NO_IDS | {"datasets.orders.weight": "value", "datasets.orders.segments": "city"}).register()
    project.run()
    orders().sample(frac=1, random_state=1).to_parquet(project.folder / "orders.parquet")
    assert project.edit({"datasets.orders.path": "orders.parquet"}).status() == ("registered",)


def test_replaced_predictions_are_named_with_their_versions_even_once_restored(project):
    project.register()
    project.run()
    for shift in (1, 2, 0):
        registration = project.save(orders().assign(erratic=lambda t, by=shift: t.erratic - by)).run()["registration"]
    assert (registration["status"], registration["causes"]) == ("after_results", ["predictions_replaced"])
    assert registration["replaced_predictions"] == [{"dataset": "orders", "model": "erratic", "versions": 3}]


def test_swapping_two_models_files_is_a_replacement(project):
    project.register()
    project.run()
    project.save(orders().rename(columns={"steady": "erratic", "erratic": "steady"}))
    assert [change["model"] for change in project.run()["registration"]["replaced_predictions"]] == [
        "erratic",
        "steady",
    ]


@pytest.mark.parametrize("ids", [{}, NO_IDS])
@pytest.mark.parametrize(
    "rewrite",
    [lambda table: table.assign(minutes=table.minutes + 1e-9), lambda table: table[1:], lambda _: orders(9)[:50]],
)
def test_changed_outcomes_are_not_blamed_on_the_models(project, ids, rewrite):
    project.edit(ids).register_unpinned()
    project.run()
    assert project.save(rewrite(orders())).status() == ("after_results", "outcomes_changed")


@pytest.mark.parametrize(
    ("key", "column"), [("weight", "value"), ("group", "city"), ("time", "value"), ("segments", "city")]
)
def test_changed_weights_groups_periods_or_segments_count(project, key, column):
    project.edit({f"datasets.orders.{key}": column}).register_unpinned()
    project.run()
    project.save(orders().assign(**{column: sorted(orders()[column])}))
    assert project.status() == ("after_results", "columns_changed")


def test_tuning_under_another_config_and_name_after_registering_is_after_results(project):
    project.register()
    project.copy("explore.yaml", {"models": ["steady", "erratic", "spare"]}).run()
    registration = project.save(orders().assign(erratic=orders().spare)).run()["registration"]
    assert registration["causes"] == ["predictions_replaced"]


def test_scoring_other_models_on_the_same_outcomes_beforehand_is_after_results(project):
    project.register()
    project.copy("explore.yaml", {"models": ["spare"]}).run()
    registration = project.run()["registration"]
    assert (registration["causes"], "spare" in registration["other_models"]) == (["other_models"], True)


@pytest.mark.parametrize("study", [{"datasets.orders.where": {"city": "York"}}, {"models": ["steady"]}, {}])
def test_studying_a_part_afterwards_costs_nothing_but_beforehand_it_does(project, study):
    project.register()
    first = project.run()
    project.copy("study.yaml", study).run()
    assert project.run() == first
    assert project.edit({"title": "Final"}).status() == ("registered",)

    project.save(orders(seed=3))
    second = project.copy("second.yaml")
    second.register()
    second.copy("peek.yaml", study).run()
    assert second.status()[0] == ("after_results" if study else "registered")


def test_two_deciding_datasets_may_share_their_outcomes(project):
    project.save(orders().assign(steady=orders().spare), "later.csv")
    project.edit({"datasets.later": VALIDATION | {"path": "later.csv"}, "decision.dataset": "all"}).register()
    assert project.status("--dataset", "later") == project.status() == ("registered",)


def test_declaring_to_have_seen_results_is_after_results_with_no_look_on_record(project):
    project.register()
    project.amend({"decision.primary_metric": "rmse"}, seen="yes")
    registration = project.run()["registration"]
    assert registration["causes"] == ["results_seen"]
    assert [earlier["primary_metric"] for earlier in registration["earlier_verdicts"]] == ["mae"]


def test_a_new_name_for_the_dataset_does_not_undo_that_declaration(project):
    project.register(seen="yes")
    project.amend({"datasets": {"renamed": VALIDATION | {"path": "orders.csv"}}})
    assert project.status() == ("after_results", "results_seen")


@pytest.mark.parametrize("seen", ["no", None])
def test_a_metric_changed_after_a_look_gives_both_verdicts(project, seen):
    project.register()
    before = project.run()["decision"]
    project.amend({"decision.primary_metric": "rmse"}, seen=seen)
    results = project.run()
    (earlier,) = results["registration"]["earlier_verdicts"]
    assert results["registration"]["causes"] == ["amended_after_look"]
    assert (results["decision"]["leader"], earlier["decision"]["leader"]) == ("steady", "erratic")
    assert earlier["decision"].items() <= before.items()


def test_the_earlier_verdict_keeps_its_own_target_and_quantile_but_takes_todays_predictions(project):
    project.edit({"decision.primary_metric": "pinball", "metrics.pinball.quantile": 0.9, "decision.target": 0.5}).run()
    project.save(orders().rename(columns={"steady": "erratic", "erratic": "steady"}))
    (earlier,) = project.edit({"metrics.pinball.quantile": 0.1, "decision.target": 9}).run()["registration"][
        "earlier_verdicts"
    ]
    assert (earlier["settings"], earlier["decision"]["leader"]) == ({"quantile": 0.9}, "steady")
    assert earlier["decision"]["target"]["erratic"] == "missed"


def test_an_earlier_metric_that_is_now_undefined_gives_the_verdict_that_was_recorded(project):
    leader = project.edit({"decision.primary_metric": "mape"}).run()["decision"]["leader"]
    project.save(orders().assign(minutes=0)).edit({"decision.primary_metric": "mae"})
    (earlier,) = project.run()["registration"]["earlier_verdicts"]
    assert (earlier["recomputed"], earlier["decision"]["leader"]) == (False, leader)


def test_a_second_plan_registered_for_the_same_outcomes_shows_the_first_ones_verdict(project):
    other = project.copy("other.yaml", {"decision.primary_metric": "rmse"})
    project.register()
    other.register()
    project.run()
    registration = other.run()["registration"]
    assert [earlier["config"] for earlier in registration["earlier_verdicts"]] == ["config.yaml"]
    assert (registration["status"], registration["causes"]) == ("after_results", ["several_plans"])


@pytest.mark.parametrize(("seed", "status"), [(1, "registered"), (0, "after_results")])
def test_an_amendment_that_names_a_new_dataset_starts_afresh_only_on_new_outcomes(project, seed, status):
    project.register()
    project.run()
    project.amend({"decision.primary_metric": "rmse"}, seen=None)
    project.save(orders(seed), "validation.csv").edit({"datasets": {"spring": VALIDATION}})
    assert "--seen-results" in project.refuse("amend", "--reason", "A new quarter.", code=2)
    project.amend({})
    registration = project.run()["registration"]
    assert (registration["status"], registration["earlier_datasets"]) == (status, ["orders"])


@pytest.mark.parametrize(("steps", "status"), [(("run", "register"), LATE), (("register", "run"), ("registered",))])
def test_a_clock_that_runs_backwards_changes_nothing(project, monkeypatch, steps, status):
    for step, year in zip(steps, (2031, 1999), strict=True):
        clock = type("Clock", (datetime,), {"now": staticmethod(lambda zone, y=year: datetime(y, 1, 1, tzinfo=zone))})
        monkeypatch.setattr(ledger, "datetime", clock)
        getattr(project, step)()
    assert project.status() == status


def test_an_overlap_is_seen_in_data_of_many_chunks(tmp_path):
    values = np.random.default_rng(0).normal(size=(3, 300_000))
    table = pd.DataFrame({"order": range(300_000), "minutes": values[0], "steady": values[1], "erratic": values[2]})
    explore = Project(tmp_path, "explore.yaml")
    evalreport.evaluate(explore.config, frames={"orders.csv": table})
    final = explore.copy("final.yaml")
    final.register()
    results = evalreport.evaluate(final.config, frames={"orders.csv": table[::2]})
    assert "registered_after_look" in results.data["registration"]["causes"]
