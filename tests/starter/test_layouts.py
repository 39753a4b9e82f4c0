"""Layouts in which columns or rows that look like rivals are not, and the keys that `init` adds for them."""

import numpy as np
import pandas as pd
import pytest
import yaml

from tests.starter.test_guesses import DAYS, IDS, A, B, Y, expected, init, maes, refusal, save
from tests.support import cli, run


def test_numbered_models_are_no_quantiles(tmp_path):
    save(tmp_path / "a.csv", y=Y, **{"ridge_0.1": A, "ridge_0.5": B, "p1": A + 1, "p2": A + 2})
    assert init(tmp_path, "a.csv")[1] == ["ridge_0.1", "ridge_0.5", "p1", "p2"]


@pytest.mark.parametrize("pattern", ["yhat{}", "h{}", "t+{}", "pred_step_{}", "lgbm_{}_day_ahead"])
def test_steps_ahead_are_no_rivals(tmp_path, pattern):
    first, second = pattern.format(1), pattern.format(2)
    save(tmp_path / "a.csv", ds=DAYS, y=Y, **{first: A, second: B})
    assert "steps ahead" in refusal(tmp_path, "a.csv")
    assert init(tmp_path, "a.csv", "--model", first)[1] == [first]


def test_outcomes_as_rows(tmp_path):
    kinds = {"model_id": [None, 1, 2], "source": ["ACTUAL", "a", "b"], "key": ["actual", "prediction", "prediction"]}
    repeated = {name: np.repeat(values, 40) for name, values in kinds.items()}
    save(tmp_path / "a.csv", **repeated, date=[*DAYS] * 3, value=[*Y, *A, *B])
    assert "group" not in init(tmp_path, "a.csv")[0]
    assert maes(tmp_path) == expected("a", "b")


def test_a_label_that_only_describes_the_outcome_makes_no_model(tmp_path):
    save(tmp_path / "truth.csv", id=IDS, status=["observed", "imputed"] * 20, sales=Y)
    save(tmp_path / "a.csv", id=IDS, sales=A)
    assert init(tmp_path, "truth.csv", "a.csv")[1] == ["a"]


def across(values, **labels):
    months = pd.date_range("2025-01-01", periods=10, freq="MS").strftime("%b %Y")
    return pd.DataFrame(values.reshape(4, 10), columns=months).assign(product=list("wxyz"), **labels)


@pytest.mark.parametrize("one_sheet", [True, False])
def test_periods_across(tmp_path, one_sheet):
    tables = {"actuals": Y, "a": A, "b": B}
    if one_sheet:
        pd.concat(across(values, line=name) for name, values in tables.items()).to_csv(tmp_path / "p.csv", index=False)
    else:
        for name, values in tables.items():
            across(values).to_csv(tmp_path / f"{name}.csv", index=False)
    dataset, _ = init(tmp_path, "*.csv")
    assert (dataset["time"], dataset["group"]) == ("period", "product")
    assert maes(tmp_path) == expected("a", "b")


@pytest.mark.parametrize("argument", ["data", "data/*.csv"])
@pytest.mark.parametrize("names", [("jan", "feb"), ("part-0", "part-1"), ("site=x/0", "site=y/0")])
def test_parts_are_one_table(tmp_path, argument, names):
    for name, rows in zip(names, (slice(20), slice(20, 40)), strict=True):
        save(tmp_path / f"data/{name}.csv", id=IDS[rows], y=Y[rows], a=A[rows], b=B[rows])
    init(tmp_path, argument.replace("*", "*/*") if "/" in names[0] else argument)
    assert maes(tmp_path) == expected("a", "b")


def test_a_folder_of_models_is_never_pooled(tmp_path):
    save(tmp_path / "data/run1.csv", id=IDS, y=Y, prediction=A)
    save(tmp_path / "data/run2.csv", id=IDS[::-1], y=Y[::-1], prediction=B[::-1])
    init(tmp_path, "data")
    assert maes(tmp_path) == expected("run1", "run2")


@pytest.mark.parametrize("case", ["row", "patient", "obs_no", ".row"])
@pytest.mark.parametrize(
    "repeat", [{"repeat": [1, 2, 3]}, {"Resample": ["Fold1.Rep1", "Fold1.Rep2", "Fold1.Rep3"]}, {}]
)
def test_the_case_of_a_repeated_cross_validation_is_its_group(tmp_path, case, repeat):
    repeats = {name: np.repeat(values, 40) for name, values in repeat.items()}
    a, b = (np.concatenate([model, model + 0.1, model - 0.1]) for model in (A, B))
    save(tmp_path / "a.csv", y=[*Y] * 3, **repeats, **{case: [*range(40)] * 3}, a=a, b=b)
    dataset, models = init(tmp_path, "a.csv")
    assert (dataset["group"], models) == (case, ["a", "b"])


def test_copies_with_no_column_for_the_case_stop(tmp_path):
    save(tmp_path / "a.csv", y=[*Y] * 3, a=[*A] * 3, b=[*B] * 3)
    assert "--group" in refusal(tmp_path, "a.csv")


@pytest.mark.parametrize(
    ("frequency", "written", "season"), [("D", "%F", 7), ("MS", "%b-%y", 12), ("W-MON", "%G%V", 52)]
)
def test_a_dated_history_gets_the_usual_season(tmp_path, frequency, written, season):
    times = pd.date_range("2005-01-03", periods=160, freq=frequency).strftime(written)
    past = np.random.default_rng(1).normal(50, 9, 120).round(2)
    save(tmp_path / "history.csv", period=times[:120], y=past)
    save(tmp_path / "a.csv", period=times[120:], y=Y, a=A, b=B)
    init(tmp_path, "a.csv", "history.csv")
    scale = np.abs(past[season:] - past[:-season]).mean()
    mase = run(tmp_path / "config.yaml")["datasets"]["a"]["scores"]["a"]["mase"]["value"]
    assert mase == pytest.approx(np.abs(Y - A).mean() / scale)
    checked = cli("check", "config.yaml", cwd=tmp_path).out
    assert "The calendar is" in checked
    assert f"a season of {season} " in checked


def test_days_without_a_row_are_asked_about(tmp_path):
    cells = pd.DataFrame({"sku": np.repeat(list("wxyz"), 10), "date": [*DAYS[:10]] * 4})
    sold = np.arange(40) % 3
    cells.assign(actual=sold)[sold > 0].to_csv(tmp_path / "sales.csv", index=False)
    cells.assign(a=A / 50, b=B / 50).to_csv(tmp_path / "forecast.csv", index=False)
    assert "--absent zero" in refusal(tmp_path, "*.csv")
    init(tmp_path, "*.csv", "--absent", "zero")
    assert maes(tmp_path)["a"] == pytest.approx(np.abs(sold - A / 50).mean())


def test_a_code_for_no_value_is_listed_with_its_key(tmp_path):
    save(tmp_path / "a.csv", id=IDS, y=np.where(np.arange(40) % 9, Y, -999), a=A, b=B)
    finished = cli("init", "a.csv", cwd=tmp_path)
    assert (finished.code, "blank: [-999]" in finished.err) == (3, True)
    assert yaml.safe_load((tmp_path / "config.yaml").read_text())["models"] == ["a", "b"]
