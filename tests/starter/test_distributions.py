"""Tables of quantiles, draws and normal distributions, as libraries and hubs write them."""

import json
import math

import numpy as np
import pandas as pd
import pytest
import scoringrules
import yaml
from scipy.stats import norm

from tests.starter.test_guesses import A, B, Y, expected, init, maes, refusal
from tests.support import cli, run

ORIGINS = pd.to_datetime(np.tile(np.repeat(["2026-01-03", "2026-01-31"], 4), 5))
TIMES = ORIGINS + pd.to_timedelta(np.tile([7, 14, 21, 28], 10), "D")
SERIES = np.repeat(list("vwxyz"), 8)
POINTS = {"a": A, "b": B}
DRAWS = {name: point[:, None] + np.random.default_rng(2).normal(0, 2, (40, 6)) for name, point in POINTS.items()}
LEVELS = [0.1, 0.5, 0.9]
WEEK = pd.Timedelta(weeks=1)


def quantile(model, level):
    return POINTS[model] + 2 * norm.ppf(level)


def wis(model, levels, cases=slice(None)):
    losses = [scoringrules.quantile_score(Y, quantile(model, level), level)[cases] for level in levels]
    return 2 * np.mean(losses)


def both(levels):
    return pytest.approx({model: wis(model, levels) for model in POINTS})


def write(path, *frames):
    path.parent.mkdir(parents=True, exist_ok=True)
    pd.concat(frames).to_csv(path, index=False)


def results(folder, *arguments, metric="wis", baseline=None):
    """Of the config that `init` writes, with only its blanks filled in."""
    finished = cli("init", *arguments, cwd=folder)
    assert finished.code == 0, finished.err
    config = folder / "config.yaml"
    text = config.read_text().replace("  primary_metric:\n", f"  primary_metric: {metric}\n")
    config.write_text(text.replace("  baseline:", f"  baseline: {baseline or ''}"))
    return run(config)


def scores(folder, *arguments, metric="wis"):
    (dataset,) = results(folder, *arguments, metric=metric)["datasets"].values()
    return {model: own[metric]["value"] for model, own in dataset["scores"].items()}


def backtest():
    return pd.DataFrame({"unique_id": SERIES, "ds": TIMES, "cutoff": ORIGINS, "y": Y})


@pytest.mark.parametrize(
    ("columns", "levels"),
    [
        ({"{}": 0.5, "{}-lo-95": 0.025, "{}-lo-80": 0.1, "{}-hi-80": 0.9, "{}-hi-95": 0.975}, [0.025, 0.1, 0.9, 0.975]),
        ({"{}-median": 0.5, "{}-lo-80.0": 0.1, "{}-hi-80.0": 0.9}, LEVELS),
        ({"{}": 0.5, "{}-q-10": 0.1, "{}-q-50": 0.5, "{}-q-90": 0.9}, LEVELS),
        ({"{}_ql0.1": 0.1, "{}_ql0.5": 0.5, "{}_ql0.9": 0.9}, LEVELS),
        ({"{}_p10": 0.1, "{}_p90": 0.9}, [0.1, 0.9]),
        ({"{}_mean": 0.5, "{}_lower_90": 0.05, "{}_upper_90": 0.95}, [0.05, 0.95]),
    ],
)
def test_each_model_has_its_quantiles_in_columns(tmp_path, columns, levels):
    values = {name.format(model): quantile(model, level) for model in POINTS for name, level in columns.items()}
    write(tmp_path / "cv.csv", backtest().assign(**values))
    assert scores(tmp_path, "cv.csv") == both(levels)
    assert "#   wis " in (tmp_path / "config.yaml").read_text()


@pytest.mark.parametrize(
    ("low", "centre", "high", "levels"),
    [
        ("0.1", "0.5", "0.9", LEVELS),
        ("0.1", "mean", "0.9", [0.1, 0.9]),
        ("q10", "q50", "q90", LEVELS),
        ("P10", "P50", "P90", LEVELS),
        ("5%", "median", "95%", [0.05, 0.5, 0.95]),
        ("quantile_0.025", "prediction", "quantile_0.975", [0.025, 0.975]),
        ("sales_0.05", "sales_0.5", "sales_0.95", [0.05, 0.5, 0.95]),
        ("forecast[0.1]", "forecast", "forecast[0.9]", [0.1, 0.9]),
        ("Lo 80", "Point Forecast", "Hi 80", [0.1, 0.9]),
    ],
)
def test_a_file_per_model_with_a_test_and_a_training_set(tmp_path, low, centre, high, levels):
    cases = pd.DataFrame({"item_id": SERIES, "timestamp": TIMES})
    write(tmp_path / "test.csv", cases.assign(sales=Y))
    write(tmp_path / "train.csv", cases.assign(timestamp=TIMES - pd.Timedelta(weeks=8), sales=Y[::-1]))
    for model, point in POINTS.items():
        values = {low: quantile(model, levels[0]), centre: point, high: quantile(model, levels[-1])}
        write(tmp_path / f"{model}.csv", cases.assign(**values))
    assert scores(tmp_path, "*.csv") == both(levels)
    assert maes(tmp_path) == expected("a", "b")
    assert "history: {path: train.csv}" in (tmp_path / "config.yaml").read_text()


@pytest.mark.parametrize(("options", "levels"), [([], [0.1, 0.9]), (["--interval", "95"], [0.025, 0.975])])
def test_prophets_components_are_no_models_and_its_interval_is_stated(tmp_path, options, levels):
    days = pd.date_range("2026-03-01", periods=40)
    parts = ("trend", "additive_terms", "Christmas", "weekly")
    components = {f"{part}{bound}": A / 3 for part in parts for bound in ("", "_lower", "_upper")}
    bounds = {"yhat_lower": quantile("a", levels[0]), "yhat_upper": quantile("a", levels[1])}
    write(tmp_path / "actuals.csv", pd.DataFrame({"ds": days, "y": Y}))
    write(tmp_path / "a.csv", pd.DataFrame({"ds": days, **components, **bounds, "yhat": A}))
    assert scores(tmp_path, "*.csv", *options) == pytest.approx({"a": wis("a", levels)})
    assert ("Assumed" in (tmp_path / "config.yaml").read_text()) == (not options)


def test_prophets_backtests_and_the_table_that_they_came_from(tmp_path):
    for model, point in POINTS.items():
        bounds = {"yhat_lower": quantile(model, 0.1), "yhat_upper": quantile(model, 0.9)}
        write(tmp_path / f"{model}.csv", backtest().assign(yhat=point, **bounds)[:8].drop(columns="unique_id"))
    write(tmp_path / "df.csv", pd.DataFrame({"ds": pd.date_range(end="2026-01-03", periods=40, freq="7D"), "y": Y}))
    assert scores(tmp_path, "*.csv") == pytest.approx({model: wis(model, [0.1, 0.9], slice(8)) for model in POINTS})


def test_bounds_of_no_stated_size_are_not_guessed(tmp_path):
    write(tmp_path / "p.csv", pd.DataFrame({"y": Y, "a": A, "a_lower": A - 1, "a_upper": A + 1}))
    dataset, models = init(tmp_path, "p.csv")
    assert (models, "predictions" in dataset) == (["a"], False)
    assert "--interval 80" in (tmp_path / "config.yaml").read_text()


def test_the_outcome_is_never_the_centre_of_its_own_quantiles(tmp_path):
    columns = {f"sales_q{level * 100:.0f}": quantile("a", level) for level in LEVELS}
    write(tmp_path / "p.csv", pd.DataFrame({"sales": Y, **columns}))
    assert list(scores(tmp_path, "p.csv", "--actual", "sales").values()) == pytest.approx([wis("a", LEVELS)])
    assert list(maes(tmp_path).values()) == pytest.approx([np.abs(Y - A).mean()])


def test_columns_of_different_levels_give_the_shared_ones(tmp_path):
    levels = {"a": [0.05, 0.1, 0.5, 0.9], "b": [*LEVELS, 0.95]}
    values = {f"{model}_q{level}": quantile(model, level) for model in POINTS for level in levels[model]}
    write(tmp_path / "cv.csv", backtest().assign(**values))
    assert scores(tmp_path, "cv.csv") == both(LEVELS)


def crps_of_draws():
    return pytest.approx(
        {model: scoringrules.crps_ensemble(Y, draws, estimator="nrg").mean() for model, draws in DRAWS.items()}
    )


def test_draws_in_columns(tmp_path):
    values = {f"{model}_draw_{at}": DRAWS[model][:, at] for model in POINTS for at in range(6)}
    write(tmp_path / "cv.csv", backtest().assign(**values))
    assert scores(tmp_path, "cv.csv", metric="crps") == crps_of_draws()


def test_a_summary_among_the_draws_is_not_taken_for_one(tmp_path):
    write(tmp_path / "cv.csv", backtest().assign(draw_1=A, draw_2=B, draw_total=A + B))
    assert "'draw_total'" in refusal(tmp_path, "cv.csv")


def test_a_standard_deviation_makes_a_normal_distribution(tmp_path):
    write(tmp_path / "cv.csv", backtest().assign(a=A, a_sd=2.0, b=B, b_sd=3.0))
    wanted = {"a": scoringrules.crps_normal(Y, A, 2.0).mean(), "b": scoringrules.crps_normal(Y, B, 3.0).mean()}
    assert scores(tmp_path, "cv.csv", metric="crps") == pytest.approx(wanted)


def scoringutils(model, target="Deaths", **columns):
    cases = {"location": SERIES, "target_end_date": TIMES, "forecast_date": ORIGINS, "horizon": [1, 2, 3, 4] * 10}
    return pd.DataFrame({**cases, "target_type": target, "observed": Y, "model": model, **columns})


def quantile_rows(model, levels=LEVELS, target="Deaths"):
    frames = (scoringutils(model, target, quantile_level=level, predicted=quantile(model, level)) for level in levels)
    return pd.concat(frames)


@pytest.mark.parametrize("blank", ["", "NA"])
def test_scoringutils_targets_are_asked_about_and_never_pooled(tmp_path, blank):
    unforecast = pd.DataFrame({"location": ["v"], "target_end_date": [ORIGINS[0]], "target_type": "Deaths"})
    rows = [unforecast.assign(observed=3), quantile_rows("a"), quantile_rows("b", [0.05, *LEVELS])]
    pd.concat([*rows, quantile_rows("a", target="Cases")]).to_csv(tmp_path / "f.csv", index=False, na_rep=blank)
    assert "--where target_type=VALUE. The choices are 'Cases' and 'Deaths'" in refusal(tmp_path, "f.csv")
    assert "Did you mean 'Deaths'" in refusal(tmp_path, "f.csv", "--where", "target_type=Death")
    assert "Did you mean 'target_type'" in refusal(tmp_path, "f.csv", "--where", "targettype=Deaths")
    assert scores(tmp_path, "f.csv", "--where", "target_type=Deaths") == both(LEVELS)


@pytest.mark.parametrize("horizons", [["horizon=1,2"], ["horizon=..2"], ["horizon=1", "horizon=2"]])
def test_where_takes_lists_and_ranges(tmp_path, horizons):
    write(tmp_path / "f.csv", quantile_rows("a"), quantile_rows("b"))
    wanted = {model: wis(model, LEVELS, np.arange(40) % 4 < 2) for model in POINTS}
    assert scores(tmp_path, "f.csv", *(f"--where={one}" for one in horizons)) == pytest.approx(wanted)


def test_scoringutils_samples(tmp_path):
    frames = (scoringutils(model, sample_id=at, predicted=DRAWS[model][:, at]) for model in POINTS for at in range(6))
    write(tmp_path / "f.csv", *frames)
    assert scores(tmp_path, "f.csv", metric="crps") == crps_of_draws()


@pytest.mark.parametrize("one_file", [True, False])
def test_a_sample_id_that_names_the_case_numbers_no_draws(tmp_path, one_file):
    cases = pd.DataFrame({"sample_id": range(100, 140), "site": SERIES, "actual": Y})
    long = pd.concat(cases.assign(model=model, prediction=point) for model, point in POINTS.items())
    write(tmp_path / "p.csv", long if one_file else long.drop(columns="actual"))
    if not one_file:
        write(tmp_path / "truth.csv", cases)
    init(tmp_path, "*.csv")
    assert maes(tmp_path) == expected("a", "b")


def test_a_team_that_skips_forecasts_gets_a_fallback_or_costs_everyone_those_cases(tmp_path):
    write(tmp_path / "f.csv", quantile_rows("a"), quantile_rows("b").query("location != 'v'"))
    error = refusal(tmp_path, "f.csv")
    assert all(words in error for words in ("'b' lacks 8", "--missing common", "--fallback MODEL"))
    assert "no model 'c'" in refusal(tmp_path, "f.csv", "--fallback", "c")
    filled = (8 * wis("a", LEVELS, slice(8)) + 32 * wis("b", LEVELS, slice(8, 40))) / 40
    assert scores(tmp_path, "f.csv", "--fallback", "a") == pytest.approx({"a": wis("a", LEVELS), "b": filled})


def hub(folder, time="target_end_date", outcome="observation"):
    cases = pd.DataFrame({"reference_date": ORIGINS, "target": "hosp", "horizon": [1, 2, 3, 4] * 10})
    cases = cases.assign(location=SERIES, target_end_date=TIMES)
    for model, levels in {"a": LEVELS, "b": [0.01, *LEVELS]}.items():
        rows = [cases.assign(output_type="quantile", output_type_id=at, value=quantile(model, at)) for at in levels]
        rows += [cases.assign(output_type="mean", output_type_id="NA", value=0)]
        rows += [cases.assign(target="change", output_type="pmf", output_type_id="up", value=0.5)]
        rows += [rows[1].query("horizon == 1").assign(horizon=-1, target_end_date=lambda f: f.reference_date - WEEK)]
        for origin, frame in pd.concat(rows).groupby("reference_date"):
            write(folder / f"model-output/{model}/{origin:%F}-{model}.csv", frame)
    write(folder / "model-output/c/2026-01-03-c.csv", rows[-2])
    (folder / "model-output/README.md").write_text("Forecasts")
    write(folder / "auxiliary-data/locations.csv", pd.DataFrame({"location": list("vwxyz"), "population": 5}))
    truth = pd.DataFrame({time: TIMES, "location": SERIES, "target": "hosp", outcome: Y, "as_of": "2026-04-01"})
    revised = truth.assign(as_of="2026-03-01", **{outcome: Y / 2})
    write(folder / "target-data/time-series.csv", revised, truth, truth.assign(target="rate"))


@pytest.mark.parametrize(
    "arguments",
    [
        ["."],
        ["model-output", "target-data"],
        ["model-output/*/*.csv", "target-data/time-series.csv"],
        ["model-output/a", "model-output/b", "--outcomes", "target-data/time-series.csv"],
    ],
)
def test_a_hub(tmp_path, arguments):
    hub(tmp_path)
    assert scores(tmp_path, *arguments) == both(LEVELS)
    assert "levels" not in next(iter(yaml.safe_load((tmp_path / "config.yaml").read_text())["datasets"].values()))


def test_a_hub_whose_outcomes_have_names_of_their_own(tmp_path):
    hub(tmp_path, time="date", outcome="value")
    assert scores(tmp_path, ".") == both(LEVELS)


def test_a_hub_as_one_table_with_oracle_output(tmp_path):
    hub(tmp_path / "hub")
    files = sorted(tmp_path.glob("hub/model-output/*/*.csv"))
    write(tmp_path / "forecasts.csv", *(pd.read_csv(file).assign(model_id=file.parent.name) for file in files))
    oracle = pd.DataFrame({"location": SERIES, "target_end_date": TIMES, "target": "hosp", "oracle_value": Y})
    kinds = (oracle.assign(output_type=kind, output_type_id="NA") for kind in ("mean", "quantile"))
    write(tmp_path / "oracle-output.csv", *kinds)
    assert scores(tmp_path, "forecasts.csv", "oracle-output.csv") == both(LEVELS)


def test_any_folder_with_a_folder_of_rounds_for_each_model(tmp_path):
    write(tmp_path / "sales.csv", backtest().drop(columns="cutoff"))
    for model, point in POINTS.items():
        for origin, frame in backtest().drop(columns="y").assign(forecast=point).groupby("cutoff"):
            write(tmp_path / f"runs/{model}/{origin:%d}.csv", frame)
    init(tmp_path, "sales.csv", "runs")
    assert maes(tmp_path) == expected("a", "b")


def attributes(folder):
    write(folder / "cv.csv", backtest().assign(a=A, b=B))
    described = {"unique_id": list("vwxyz"), "state": list("NNSSS"), "price": [1.5, 2.5, 3.1, 4.2, 5.3]}
    write(folder / "shops.csv", pd.DataFrame(described))


@pytest.mark.parametrize("arguments", [["*.csv"], ["cv.csv", "--attributes", "shops.csv"]])
def test_attributes_become_segments_and_levels(tmp_path, arguments):
    attributes(tmp_path)
    dataset, models = init(tmp_path, *arguments)
    assert (models, dataset["segments"]) == (["a", "b"], ["unique_id", "state"])
    errors = backtest().assign(error=A - Y, state=np.where(SERIES < "x", "N", "S"))
    by = {"state": ["state", "ds", "cutoff"], "total": ["ds", "cutoff"], "horizon": ["unique_id", "cutoff"]}
    levels = run(tmp_path / "config.yaml")["datasets"]["cv"]["levels"]
    assert {name: level["scores"]["a"]["mae"]["value"] for name, level in levels.items()} == pytest.approx(
        {name: errors.groupby(columns)["error"].sum().abs().mean() for name, columns in by.items()}
    )


def test_levels_may_be_declined_and_rows_chosen_by_an_attribute(tmp_path):
    attributes(tmp_path)
    assert "levels" not in init(tmp_path, "*.csv", "--levels", "no", "--where", "state=N")[0]
    assert maes(tmp_path)["a"] == pytest.approx(np.abs(Y - A)[:16].mean())


def test_predictions_that_are_no_numbers_do_not_pass_for_attributes(tmp_path):
    ids = pd.DataFrame({"id": [f"c{case}" for case in range(40)]})
    for name, values in {"truth": Y, "a": A, "b": [f"about {value}" for value in B]}.items():
        write(tmp_path / f"{name}.csv", ids.assign(sales=values))
    assert "b.csv" in refusal(tmp_path, "*.csv", code=3)


def differences(wanted, found, place=""):
    if isinstance(wanted, dict):
        return [one for key in wanted for one in differences(wanted[key], found[key], f"{place}/{key}")]
    agree = math.isclose(wanted, found, rel_tol=1e-6) if isinstance(wanted, float) else wanted == found
    return [] if agree else [(place, wanted, found)]


@pytest.mark.parametrize(
    ("job", "arguments"),
    [
        ("hub/deaths", "forecasts.csv.gz --where target_type=Deaths --fallback EuroCOVIDhub-baseline"),
        ("flu/hub", ". --missing common"),
        ("tourism/intervals", "cv.csv.gz history.csv.gz"),
        ("tourism/levels", "cv.csv.gz history.csv.gz series.csv"),
    ],
)
def test_real_jobs_give_their_expected_results(reference_data, job, arguments):
    name, stem = job.split("/")
    folder = reference_data(f"../jobs/{name}")
    decision = yaml.safe_load((folder / f"{stem}.yaml").read_text())["decision"]
    found = results(folder, *arguments.split(), metric=decision["primary_metric"], baseline=decision["baseline"])
    wanted = json.loads((folder / f"{stem}.expected.json").read_text())
    (wanted["datasets"],), (found["datasets"],) = wanted["datasets"].values(), found["datasets"].values()
    assert differences(wanted, found) == []
