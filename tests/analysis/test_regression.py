"""Deviance, calibration, and segments' bias and gaps, against scikit-learn, model-diagnostics and pandas."""

import numpy as np
import pandas as pd
import pytest
from model_diagnostics import scoring
from pytest import approx
from scipy import stats
from sklearn.metrics import mean_tweedie_deviance

from evalreport import DataError
from tests.support import evaluate_columns


def claims(cases=900, seed=0):
    rng = np.random.default_rng(seed)
    risk = rng.lognormal(0.5, 0.6, cases)
    models = {"good": risk, "doubled": 2 * risk, "noisy": (risk * rng.lognormal(0, 0.7, cases)).round(1) + 0.1}
    return rng.poisson(risk).astype(float), models, rng.uniform(0.2, 1, cases)


def analyse(y, models, metric, weight=None, power=1, **dataset):
    columns = dataset.pop("columns", {}) | ({} if weight is None else {"w": weight})
    dataset |= {} if weight is None else {"weight": "w"}
    settings = {"deviance": {"power": power}}
    return evaluate_columns(y, models, metric, columns=columns, dataset=dataset, metrics=settings).data["datasets"][
        "data"
    ]


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("power", [-1, 0, 1, 1.5, 2, 3])
def test_deviance_is_scikit_learns(power, weighted):
    y, models, weight = claims()
    y, weight = y + (0.5 if power >= 2 else -1 if power <= 0 else 0), weight if weighted else None
    scores = analyse(y, models, "deviance", weight, power)["scores"]
    expected = {name: mean_tweedie_deviance(y, p, sample_weight=weight, power=power) for name, p in models.items()}
    assert {name: own["deviance"]["value"] for name, own in scores.items()} == approx(expected, rel=1e-10)


@pytest.mark.parametrize(("power", "first", "message"), [(1, 0, "1 prediction of good is 0"), (2, 1, "actuals are 0")])
def test_deviance_is_undefined_outside_its_domain(power, first, message):
    y, models, _ = claims()
    with pytest.raises(DataError, match=message):
        analyse(y, {"good": np.append(first, models["good"][1:])}, "deviance", power=power)


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize(("metric", "score"), [("rmse", scoring.SquaredError()), ("deviance", scoring.GammaDeviance())])
def test_the_decomposition_is_model_diagnostics(metric, score, weighted):
    y, models, weight = claims()
    y, weight = y + 0.5, weight if weighted else None
    found = analyse(y, models, metric, weight, power=2)["calibration"]
    for name, predictions in models.items():
        (expected,) = scoring.decompose(y, predictions, weight, scoring_function=score).to_dicts()
        ours = found["models"][name] | found
        parts = ("miscalibration", "discrimination", "uncertainty")
        assert [ours[part] for part in parts] == approx([expected[part] for part in parts], rel=1e-8)


def test_a_model_that_needs_rescaling_is_told_from_one_that_knows_less():
    y, models, _ = claims(210_000)  # beyond the size at which predictions are binned
    good, doubled, noisy = map(analyse(y, models, "rmse")["calibration"]["models"].get, models)
    (exact,) = scoring.decompose(y, models["doubled"], scoring_function=scoring.SquaredError()).to_dicts()
    assert doubled["miscalibration"] == approx(exact["miscalibration"], rel=1e-3)
    assert doubled["discrimination"] == approx(good["discrimination"], rel=1e-3)
    assert noisy["discrimination"] < good["discrimination"] / 2


def test_the_tenths_are_those_of_pandas():
    y, models, _ = claims()
    frame = pd.DataFrame({"actual": y, "prediction": models["good"]})
    expected = frame.groupby(pd.qcut(frame.prediction, 10), observed=True).mean()
    tenths = pd.DataFrame(analyse(y, models, "rmse")["calibration"]["models"]["good"]["tenths"])
    assert tenths[["actual", "prediction"]].to_numpy() == approx(expected.to_numpy())


def test_each_segment_has_its_bias_and_its_paired_gap():
    y, models, _ = claims()
    sex = np.tile(["f", "m"], len(y) // 2)
    found = analyse(y, models, "mae", columns={"sex": sex}, segments="sex")["segments"]["sex"]["m"]
    y, good, doubled = y[1::2], models["good"][1::2], models["doubled"][1::2]
    assert found["bias"]["doubled"] == approx((doubled - y).mean())
    assert found["bias_percent"]["doubled"] == approx(100 * (doubled.sum() / y.sum() - 1))
    paired = stats.ttest_rel(abs(doubled - y), abs(good - y)).confidence_interval()
    gap = found["gaps"]["doubled"]
    assert (gap["value"], gap["low"]) == approx((np.mean(paired), paired.low))
    assert gap["high"] >= paired.high
