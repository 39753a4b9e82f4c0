"""Sizes at which the work is arranged differently, and must give the same answers."""

import numpy as np
import pandas as pd
import pytest

from evalreport import evaluate
from evalreport.errors import DataError
from tests.support import evaluate_columns

CASES = 240_000


def test_with_very_many_groups_a_secondary_metric_gets_the_interval_it_would_have_as_primary():
    random = np.random.default_rng(1)
    group, actual = random.permutation(CASES) // 2, random.normal(100, 10, CASES)
    models = {"a": actual + random.normal(size=CASES // 2)[group]}
    options = {"columns": {"g": group, "w": random.uniform(1, 3, CASES)}, "dataset": {"group": "g", "weight": "w"}}
    secondary, primary = (evaluate_columns(actual, models, metric, **options).data for metric in ("rmse", "mae"))
    found, expected = (results["datasets"]["data"]["scores"]["a"]["mae"] for results in (secondary, primary))
    assert found == pytest.approx(expected, rel=1e-9)
    assert found["value"] == pytest.approx(np.average(np.abs(actual - models["a"]), weights=options["columns"]["w"]))


def test_a_long_run_of_distinct_times_is_matched_as_time_and_its_faults_are_named():
    times = pd.Series(pd.date_range("2026-01-01", periods=30_000, freq="min"))
    outcomes = pd.DataFrame({"at": times.dt.strftime("%Y-%m-%d %H:%M"), "y": np.arange(30_000.0)})
    predictions = pd.DataFrame({"at": times, "m": outcomes.y + 2}).sample(frac=1, random_state=0)
    dataset = {"path": "y", "id": "at", "time": "at", "actual": "y", "predictions": {"path": "m"}}
    config = {"decision": {"primary_metric": "mae"}, "datasets": {"d": dataset}, "models": ["m"]}
    assert evaluate(config, {"y": outcomes, "m": predictions}).table().loc["m", "max_error"] == 2

    outcomes.loc[25_000, "at"], outcomes.loc[26_000, "at"] = "soon", None
    with pytest.raises(DataError, match=r"(?s)25001: 'soon'.*26001"):
        evaluate(config, {"y": outcomes, "m": predictions})
