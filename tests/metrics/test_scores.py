import numpy as np
import pandas as pd
import pytest
from pytest import approx
from sklearn import metrics as sk
from utilsforecast import losses as uf

from evalreport import evaluate
from evalreport.errors import DataError
from tests.analysis.reference import SETTINGS, analysis, of_errors, random_case, score


def values(found, metric):
    return [scores[metric]["value"] for scores in found["scores"].values()]


def test_one_large_miss_wins_under_mae_and_loses_under_rmse():
    found = analysis([50] * 4, {"A": [50, 50, 50, 40], "B": [47] * 4}, "rmse")
    assert values(found, "mae") == [2.5, 3]
    assert values(found, "rmse") == [5, 3]
    assert values(found, "r2") == [None, None]
    assert found["sensitivity"]["power_crossovers"] == [{"at": approx(1.1514, abs=2e-4), "before": "A", "after": "B"}]
    assert found["sensitivity"]["cases_to_flip"] == 1


def test_the_textbook_example_has_its_published_scores():
    found = analysis([20, 25, 30, 40], {"A": [19, 27, 27, 32]})
    assert [values(found, key)[0] for key in ("mae", "mse", "rmse")] == approx([3.5, 19.5, 4.4159], abs=5e-5)


def test_a_tie_under_mae_is_broken_by_rmse():
    found = of_errors({"A": [1, 1, 1, 7], "B": [2, 2, 2, 4]})
    assert values(found, "mae") == [2.5, 2.5]
    assert values(found, "rmse") == approx([3.6056, 2.6458], abs=5e-5)
    assert found["sensitivity"]["leaders"]["mae"] == ["A", "B"]
    assert found["sensitivity"]["leaders"]["rmse"] == ["B"]


@pytest.mark.parametrize(
    ("actual", "prediction", "rmse", "rmsle"),
    [(1000, 600, 400, 0.5102), (1000, 1400, 400, 0.3362), (40, 30, 10, 0.2796), (400, 300, 100, 0.2869)],
)
def test_rmsle_adds_one_before_taking_logs(actual, prediction, rmse, rmsle):
    found = analysis([actual], {"A": [prediction]})
    assert values(found, "rmse") == [rmse]
    assert values(found, "rmsle") == approx([rmsle], abs=5e-5)


def test_the_lead_can_change_between_two_metrics_that_agree():
    found = of_errors({"A": [0, 0, 7, 9], "B": [1, 2, 3, 11]})["sensitivity"]
    assert found["leaders"]["mae"] == found["leaders"]["rmse"] == ["A"]
    there, back = found["power_crossovers"]
    assert (there["after"], back["after"]) == ("B", "A")
    assert 1 < there["at"] < 1.5 < back["at"] < 2


def test_rmse_equals_mae_only_when_every_miss_has_the_same_size():
    rng = np.random.default_rng(0)
    found = of_errors({"even": 3 * rng.choice([-1, 1], 9), **{f"m{i}": rng.normal(size=9) for i in range(30)}})
    even, *uneven = np.subtract(values(found, "rmse"), values(found, "mae"))
    assert even == 0
    assert min(uneven) > 0


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize(("seed", "cases"), [(0, 2), (1, 7), (2, 200), (3, 50_000)])
def test_every_metric_agrees_with_scikit_learn_and_with_its_formula(seed, cases, weighted):
    y, models, weight = random_case(seed, cases)
    w = weight if weighted else None
    found = analysis(y, models, weight=w, metrics=SETTINGS)["scores"]
    for name, p in models.items():
        ours = {key: entry["value"] for key, entry in found[name].items()}
        assert ours.pop("bias_percent") == approx(100 * np.average(p - y, weights=w) / np.average(abs(y), weights=w))
        assert ours == approx({key: score(key, y, p, weight if weighted else np.ones(cases)) for key in ours})
        theirs = {
            "mae": sk.mean_absolute_error(y, p, sample_weight=w),
            "mse": sk.mean_squared_error(y, p, sample_weight=w),
            "rmse": sk.root_mean_squared_error(y, p, sample_weight=w),
            "r2": sk.r2_score(y, p, sample_weight=w, force_finite=False),
            "rmsle": sk.root_mean_squared_log_error(y, p, sample_weight=w),
            "mape": 100 * sk.mean_absolute_percentage_error(y, p, sample_weight=w),
            "pinball": sk.mean_pinball_loss(y, p, sample_weight=w, alpha=0.8),
            "max_error": sk.max_error(y, p),
        }
        if not weighted:
            theirs |= {"median_ae": sk.median_absolute_error(y, p), "p95_ae": np.quantile(abs(y - p), 0.95)}
        assert {key: ours[key] for key in theirs} == approx(theirs, rel=1e-10)


@pytest.mark.parametrize("average", ["per_case", "per_group"])
@pytest.mark.parametrize("season", [1, 4])
def test_mase_and_smape_agree_with_utilsforecast(season, average):
    rng = np.random.default_rng(season)
    lengths = {"a": 3, "b": 6, "c": 9}
    rows = [(name, t, rng.gamma(4, 10 * length)) for name, length in lengths.items() for t in range(20 + length)]
    table = pd.DataFrame(rows, columns=["unique_id", "ds", "y"])
    past, test = table[table.ds < 20], table[table.ds >= 20]
    test = test.assign(A=test.y * rng.lognormal(0, 0.3, len(test)))
    dataset = {"path": "test.csv", "actual": "y", "time": "ds", "group": "unique_id", "average": average}
    dataset["history"] = {"path": "past.csv", "season": season}
    config = {"decision": {"primary_metric": "mase"}, "datasets": {"data": dataset}, "models": ["A"]}
    found = evaluate(config, frames={"test.csv": test, "past.csv": past}).data["datasets"]["data"]

    weights = list(lengths.values()) if average == "per_case" else None
    mase = uf.mase(test, ["A"], seasonality=season, train_df=past).sort_values("unique_id").A
    smape = 200 * uf.smape(test, ["A"]).sort_values("unique_id").A
    assert values(found, "mase") == approx([np.average(mase, weights=weights)])
    assert values(found, "smape") == approx([np.average(smape, weights=weights)])


def test_equal_weights_give_numpys_quantiles_even_with_tied_errors():
    errors = np.random.default_rng(0).integers(0, 9, 24)
    found = of_errors({"A": errors}, weight=np.full(24, 0.3))
    assert values(found, "median_ae") + values(found, "p95_ae") == approx(np.quantile(errors, [0.5, 0.95]))


def test_smape_counts_zero_for_zero_as_no_miss():
    assert values(analysis([0, 0, 10], {"A": [0, 5, 10]}), "smape") == approx([200 / 3])


def test_a_miss_of_exactly_the_tolerance_is_within_it_despite_binary_rounding():
    found = analysis([1.1, 1e6 + 0.1, 1.1], {"A": [0.8, 1e6 + 0.4, 0.799999]}, metrics={"within": {"tolerance": 0.3}})
    assert values(found, "within") == approx([200 / 3])


def test_r2_keeps_its_precision_on_outcomes_far_from_zero():
    y, models, _ = random_case(0)
    near, far = (analysis(y + shift, {"A": models["m0"] + shift})["scores"]["A"]["r2"] for shift in (0, 1e9))
    assert far == approx(near, rel=1e-6)


@pytest.mark.parametrize(
    ("metric", "actual", "prediction", "reason", "cases"),
    [
        ("r2", [0.1, 0.1, 0.1], [1, 2, 3], "the actuals are constant", 3),
        ("mape", [0, 0, 3], [1, 2, 3], "2 actuals are 0", 2),
        ("wape", [0, 0, 0], [1, 2, 3], "every actual is 0", 3),
        ("rmsle", [-0.5, 2, 3], [1, 2, 3], "1 actual is negative", 1),
        ("rmsle", [1, 2, 3], [-0.5, -2, 3], "2 predictions of A are negative", 2),
    ],
)
def test_an_undefined_metric_gives_its_reason_and_cannot_be_primary(metric, actual, prediction, reason, cases):
    assert analysis(actual, {"A": prediction})["scores"]["A"][metric] == {
        "value": None,
        "reason": reason,
        "cases": cases,
    }
    with pytest.raises(DataError, match=reason):
        analysis(actual, {"A": prediction}, metric)


def test_a_metric_that_is_undefined_for_one_model_scores_the_rest_and_names_no_leader():
    found = analysis([1, 2, 3], {"A": [-1, 2, 3], "B": [1, 2, 3]})
    assert values(found, "rmsle") == [None, 0]
    assert "rmsle" not in found["sensitivity"]["leaders"]
