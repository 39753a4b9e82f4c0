"""The jobs of docs/recipes.md, run from the configs printed there. Expected numbers come from plain pandas."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from tests import job_files
from tests.pages import blocks, file_name
from tests.support import ROOT, cli, run, write_config

RECIPES = {file_name(text): text for _, text in blocks(ROOT / "docs/recipes.md")}


def recipe(folder, name, changes=None):
    text = RECIPES[name]
    for old, new in (changes or {}).items():
        assert old in text
        text = text.replace(old, new)
    return write_config(folder, text, name)


def scores(results, dataset, metric):
    return {model: own[metric]["value"] for model, own in results["datasets"][dataset]["scores"].items()}


def segment_scores(results, dataset, column):
    segments = results["datasets"][dataset]["segments"][column]
    return {name: {model: own["value"] for model, own in part["scores"].items()} for name, part in segments.items()}


def summary(config):
    return (config.parent / "reports" / config.stem / "summary.md").read_text(encoding="utf-8")


def backtest_errors(folder):
    """The backtest, and each model's actual minus prediction."""
    table = pd.read_csv(folder / "backtest.csv", parse_dates=["ds", "cutoff"])
    sales = pd.read_csv(folder / "sales.csv", parse_dates=["ds"])
    earlier = sales.assign(ds=sales["ds"] + pd.Timedelta(weeks=52)).rename(columns={"y": "last_year"})
    table = table.merge(earlier, how="left")
    predictions = table[["last_year", "AutoETS", "CrostonSBA"]].assign(AutoETS=table["AutoETS"].clip(lower=0))
    return table, predictions.rsub(table["y"], axis=0)


def priced(table, errors):
    short, left_over = errors.clip(lower=0), (-errors).clip(lower=0)
    return short.mul(table["shortage_cost"], axis=0) + left_over.mul(table["holding_cost"], axis=0)


def test_eight_origins_give_costs_by_lead_time_but_no_verdict(tmp_path):
    job_files.demand(tmp_path)
    config = recipe(tmp_path, "demand.yaml")
    results = run(config, formats="md")
    table, errors = backtest_errors(tmp_path)
    costs = priced(table, errors)

    assert scores(results, "backtest", "cost") == pytest.approx(costs.mean().to_dict())
    decision = results["decision"]
    assert (decision["status"], decision["leader"], decision["qualified"]) == ("too_few", costs.mean().idxmin(), [])
    by_lead = segment_scores(results, "backtest", "lead time")
    for weeks, part in costs.groupby((table["ds"] - table["cutoff"]).dt.days // 7):
        assert by_lead[f"{weeks} week{'s' * (weeks > 1)}"] == pytest.approx(part.mean().to_dict())
    negative = (table["AutoETS"] < 0).sum()
    assert negative > 0
    assert f"{negative} of {len(table)} cases" in summary(config)
    assert "4 more origins" in summary(config)


def test_a_year_of_origins_gives_intervals(tmp_path):
    job_files.demand(tmp_path, origins=52)
    results = run(recipe(tmp_path, "demand.yaml"))
    costs = priced(*backtest_errors(tmp_path)).mean()

    assert results["decision"]["status"] in ("clear", "too_close")
    for rival, gap in (costs.drop(costs.idxmin()) - costs.min()).items():
        found = results["decision"]["gaps"][rival]
        assert found["value"] == pytest.approx(gap)
        assert found["low"] < gap < found["high"]


def test_items_with_a_flat_history_stop_mase_until_they_are_excluded(tmp_path):
    job_files.demand(tmp_path)
    by_mase = {"primary_metric: cost": "primary_metric: mase"}
    stopped = cli("run", recipe(tmp_path, "demand.yaml", by_mase), cwd=tmp_path)
    assert stopped.code == 3
    assert "flat: exclude" in stopped.err

    results = run(recipe(tmp_path, "demand.yaml", by_mase | {"season: 52": "season: 52, flat: exclude"}))
    table, errors = backtest_errors(tmp_path)
    past = pd.read_csv(tmp_path / "sales.csv", parse_dates=["ds"]).loc[lambda sales: sales["ds"] < table["ds"].min()]
    scale = table["unique_id"].map(past.groupby("unique_id")["y"].apply(lambda sold: sold.diff(52).abs().mean()))
    assert results["datasets"]["backtest"]["excluded"] == (scale == 0).sum() > 0
    expected = errors.abs().div(scale, axis=0)[scale > 0].mean()
    assert scores(results, "backtest", "mase") == pytest.approx(expected.to_dict())


@pytest.mark.parametrize(
    ("extra_noise", "code", "words"),
    [(0.004, 0, "small qualifies"), (0.01, 1, "may exceed the 1% loss"), (0.05, 1, "beyond the 1% loss")],
)
def test_the_gate_tells_good_enough_from_not_shown_from_worse(tmp_path, extra_noise, code, words):
    job_files.houses(tmp_path, extra_noise=extra_noise)
    finished = cli("run", recipe(tmp_path, "gate.yaml"), "--format", "md", "--require", "small", cwd=tmp_path)
    results = json.loads((tmp_path / "reports/gate/results.json").read_text(encoding="utf-8"))
    table = pd.read_csv(tmp_path / "oof.csv")

    assert finished.code == code
    assert words in " ".join(finished.out.split())
    errors = table[["production", "small"]].sub(table["log_price"], axis=0)
    assert scores(results, "houses", "rmsle") == pytest.approx(((errors**2).mean() ** 0.5).to_dict())
    in_dollars = np.expm1(table[["production", "small"]]).sub(np.expm1(table["log_price"]), axis=0)
    assert scores(results, "houses", "mae") == pytest.approx(in_dollars.abs().mean().to_dict())


def test_the_board_gets_the_target_and_each_clinic_from_a_workbook(tmp_path):
    job_files.waits(tmp_path, patients=2)
    table = pd.read_excel(tmp_path / "waits.xlsx", header=2, engine="openpyxl")
    misses = table[["Queue model", "Vendor", "Posted time"]].sub(table["Wait (min)"], axis=0).abs()
    config = recipe(tmp_path, "waits.yaml")
    results = run(config, formats="md")

    assert scores(results, "visits", "mae") == pytest.approx(misses.mean().to_dict())
    by_clinic = segment_scores(results, "visits", "Clinic")
    assert by_clinic == {name: pytest.approx(part.mean().to_dict()) for name, part in misses.groupby(table["Clinic"])}
    assert "these 4 clinics" in summary(config)

    best = misses["Queue model"].mean()
    for target, standing in {best - 2: "missed", best + 0.05: "not_shown", best + 3: "met"}.items():
        decision = run(recipe(tmp_path, "waits.yaml", {"target: 10": f"target: {target}"}))["decision"]
        assert decision["target"]["Queue model"] == standing


def test_runs_on_the_validation_set_leave_the_hold_out_registered(tmp_path):
    job_files.deliveries(tmp_path)
    (tmp_path / "holdout.csv").rename(tmp_path / "sealed")
    for metric in ("rmse", "mape", "mae"):
        config = recipe(tmp_path, "delivery.yaml", {"primary_metric: mae": f"primary_metric: {metric}"})
        assert list(run(config, "--dataset", "validation")["datasets"]) == ["validation"]
    assert cli("register", config, "--seen-results", "no", cwd=tmp_path).code == 0
    (tmp_path / "sealed").rename(tmp_path / "holdout.csv")
    results = run(config, formats="html")

    actual = pd.read_csv(tmp_path / "holdout.csv", index_col="order")["minutes"]
    predictions = {path.stem: pd.read_csv(path, index_col="order")["prediction"] for path in tmp_path.glob("holdout/*")}
    expected = {model: (actual - values).abs().mean() for model, values in predictions.items()}
    assert scores(results, "holdout", "mae") == pytest.approx(expected)
    assert (results["decision"]["choice"], results["decision"]["action"]) == (min(expected, key=expected.get), "adopt")
    assert results["registration"]["status"] == "registered"
    assert (tmp_path / "reports/delivery/report.html").read_text(encoding="utf-8").count(">Development run<") == 3


def test_opening_the_hold_out_before_registering_is_on_record(tmp_path):
    job_files.deliveries(tmp_path)
    config = recipe(tmp_path, "delivery.yaml")
    run(config)
    assert cli("register", config, "--seen-results", "no", cwd=tmp_path).code == 0
    assert run(config)["registration"]["status"] == "after_results"


def test_one_model_beats_the_training_mean_and_replaces_nothing(tmp_path):
    job_files.yields(tmp_path)
    config = recipe(tmp_path, "yield.yaml")
    results = run(config, formats="md")
    test = pd.read_csv(tmp_path / "test.csv").assign(training_mean=pd.read_csv(tmp_path / "train.csv")["tonnes"].mean())
    squares = test[["training_mean", "ridge"]].sub(test["tonnes"], axis=0) ** 2

    assert scores(results, "fields", "rmse") == pytest.approx((squares.mean() ** 0.5).to_dict())
    assert stats.ttest_rel(squares["training_mean"], squares["ridge"], alternative="greater").pvalue < 0.001
    assert results["decision"]["qualified"] == ["ridge"]
    assert "beats the naive forecast" in summary(config)
    assert "replace" not in summary(config).lower()
