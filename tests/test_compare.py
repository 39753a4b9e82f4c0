"""`evalreport.compare`, on arrays as a notebook has them."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from pytest import approx
from sklearn.metrics import root_mean_squared_error

from evalreport import ConfigError, DataError, compare, evaluate


@pytest.fixture
def held_out():
    """With the shuffled index that a train-test split leaves."""
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"y": rng.gamma(9, 5, 200)}, index=rng.permutation(1000)[:200])
    frame = frame.assign(ridge=frame.y + rng.normal(0, 6, 200), gbm=frame.y + rng.normal(0, 3, 200))
    return frame.assign(store=np.arange(200) % 25, city=np.tile(["Leeds", "York"], 100), w=rng.uniform(1, 2, 200))


def rmse(results, model):
    return results.table().loc[model, "rmse"]


def test_it_gives_what_the_same_config_gives(held_out, tmp_path):
    columns = {"group": held_out.store, "weight": held_out.w, "segments": held_out.city}
    found = compare(held_out.y, held_out[["ridge", "gbm"]], metric="rmse", baseline="ridge", margin="5%", **columns)
    config = {
        "decision": {"primary_metric": "rmse", "baseline": "ridge", "margin": "5%"},
        "datasets": {"data": {"path": "d.csv", "actual": "y", "group": "store", "weight": "w", "segments": "city"}},
        "models": ["ridge", "gbm"],
    }
    assert found.data["datasets"] == evaluate(config, {"d.csv": held_out}).data["datasets"]
    assert found.verdict["action"] == "adopt"
    assert tmp_path / "report.html" in found.write(tmp_path, "html")


@pytest.mark.parametrize(
    "as_given",
    [
        lambda values: values.sort_index(),
        lambda values: values.sort_values().to_frame(),
        lambda values: pd.concat([values, pd.Series([1.0], index=[5000])]),
        lambda values: values.to_numpy(),
        lambda values: values.to_numpy()[:, None],
        lambda values: values.tolist(),
        lambda values: pl.Series(values.to_numpy()),
    ],
)
def test_series_are_matched_by_index_and_other_arrays_by_position(held_out, as_given):
    found = compare(held_out.y, {"actual": as_given(held_out.gbm)}, metric="rmse")
    assert rmse(found, "actual") == approx(root_mean_squared_error(held_out.y, held_out.gbm))


@pytest.mark.parametrize("missing", ["error", "common"])
def test_a_series_that_lost_its_index_is_never_matched_by_position(held_out, missing):
    with pytest.raises(DataError, match="matched by index"):
        compare(held_out.y, {"gbm": held_out.gbm.reset_index(drop=True)}, metric="rmse", missing=missing)


def test_missing_common_scores_the_labels_that_all_have(held_out):
    found = compare(held_out.y, {"gbm": held_out.gbm[10:], "ridge": held_out.ridge}, metric="rmse", missing="common")
    assert rmse(found, "ridge") == approx(root_mean_squared_error(held_out.y[10:], held_out.ridge[10:]))


def test_series_in_different_orders_cannot_be_matched_to_a_plain_array(held_out):
    with pytest.raises(DataError, match="outcomes have none"):
        compare(held_out.y.to_numpy(), {"a": held_out.gbm, "b": held_out.ridge.sort_index()}, metric="mae")


def test_an_index_of_dates_asks_about_time(held_out):
    daily = held_out.set_index(pd.date_range("2026-01-01", periods=200))
    with pytest.raises(ConfigError, match="has dates"):
        compare(daily.y, daily[["gbm"]], metric="mae")
    found = compare(daily.y, daily[["gbm"]], metric="mae", time=daily.index)
    assert found.data["datasets"]["data"]["design"]["periods"] == 200


def test_repeated_cross_validation_stops_until_it_has_its_group(held_out):
    repeats = pd.concat([held_out] * 3)
    with pytest.raises(ConfigError, match="group"):
        compare(repeats.y, repeats[["gbm", "ridge"]], metric="mae")
    found = compare(repeats.y, repeats[["gbm", "ridge"]], metric="mae", group=repeats.index)
    assert found.data["datasets"]["data"]["design"]["groups"] == 200


@pytest.mark.parametrize(
    ("predictions", "settings", "error", "message"),
    [
        ({"a": [1, 2]}, {}, DataError, "2 values, and the outcomes have 3"),
        ({"a": np.ones((3, 2))}, {}, DataError, "shape"),
        ({"a": np.ma.masked_equal([1, 2, 4], 2)}, {}, DataError, "blank"),
        ([1, 2, 3], {}, ConfigError, "no names"),
        ({"a": [1, 2, 4]}, {"margn": 1}, ConfigError, "Did you mean 'margin'"),
    ],
)
def test_bad_arguments_are_named(predictions, settings, error, message):
    with pytest.raises(error, match=message):
        compare([1, 2, 3], predictions, metric="mae", **settings)
