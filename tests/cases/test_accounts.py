"""What was excluded, adjusted or suspected is counted and said."""

import json

import numpy as np
import pandas as pd
import pytest

from evalreport import evaluate
from evalreport.errors import DataError
from tests.cases.files import MAE, OUTCOMES, PREDICTIONS, csv, pair, says
from tests.support import evaluate_columns, run, write_config

NAMED = {"name_cases": True}
RNG = np.random.default_rng(0)
ACTUAL = RNG.lognormal(4, 0.4, 200)
GOOD = ACTUAL * RNG.lognormal(0, 0.1, 200)


def counts(notes):
    return {note["code"]: note["cases"] for note in notes}


def with_model(predictions, actual=ACTUAL, **settings):
    config = {
        "decision": {"primary_metric": "mae"},
        "datasets": {"data": {"path": "data.csv", "actual": "y"}},
        "models": {"m": settings},
    }
    return evaluate(config, {"data.csv": pd.DataFrame({"y": actual, "m": predictions})}).data


def codes(results):
    return {notice["code"] for notice in results["notices"]}


def test_extra_ids_are_counted_and_never_scored(folder):
    files = pair(predictions=PREDICTIONS + "x,1000\nz,5\n")
    assert folder.mae(files) == MAE
    assert folder.dataset(files)["coverage"]["m"] == {"matched": 4, "missing": 0, "extra": 2}
    says(folder.notices(files)["extra_ids"], "2 ids")


def test_each_excluded_case_is_counted_once(folder):
    text = "id,y,a,b,w\n1,0,1,2,1\n2,0,1,2,1\n3,0,10,,1\n4,,1,,\n5,0,,9,0\n"
    found = folder.dataset({"y.csv": text}, models=["a", "b"], missing="common", weight="w")
    assert [found["scores"][model]["mae"]["value"] for model in "ab"] == [1, 2]
    assert counts(found["exclusions"]) == {"missing_outcome": 1, "zero_weight": 1, "missing_prediction": 1}
    assert (found["cases"], found["excluded"]) == (2, 3)


def test_per_group_gives_every_group_the_same_total_weight(folder):
    text = "id,g,w,y,m\n1,a,1,0,1\n2,a,3,0,5\n3,b,100,0,10\n4,c,0,0,99\n"
    assert folder.mae({"y.csv": text}, group="g", weight="w", average="per_group") == pytest.approx((4 + 10) / 2)


def test_segments_stand_in_natural_order_and_a_blank_is_one_of_them(folder):
    files = {"y.csv": "id,s,y,m\n1,week 10,1,2\n2,,1,2\n3,week 2,1,2\n4,NA,1,2\n5,10.0,1,2\n6,9,1,2\n7, 10,1,2\n"}
    found = folder.dataset(files, segments="s", top=NAMED)["segments"]["s"]
    assert list(found) == ["9", "10", "NA", "week 2", "week 10", "(blank)"]
    assert found["10"]["cases"] == 2
    says(folder.notices(files, segments="s")["blank_segment"], "1 case")


def test_segments_that_differ_only_in_case_are_pointed_out(folder):
    files = {"y.csv": "id,s,y,m\n1,West,1,2\n2,WEST,1,2\n3,East,1,2\n"}
    says(folder.notices(files, segments="s", top=NAMED)["similar_segments"], "'WEST' and 'West'")
    assert "West" not in folder.notices(files, segments="s")["similar_segments"]


def test_what_was_left_out_is_named_only_on_request(folder):
    outcomes = "id,y,w\nAda,,1\nBo,2,0\nCy,3,1\nDee,4,1\nEd,4,1\nFlo,5,1\nGus,6,1\n"
    files = pair(outcomes, "id,p\nAda,1\nBo,1\nCy,\ndee,4\nEd,4\nFlo,4\nGus,4\n")
    for named in (False, True):
        results = folder.results(files, missing="common", weight="w", top={"name_cases": named})
        assert "ids_differ" in codes(results)
        assert [f"'{name}'" in json.dumps(results) for name in ("Ada", "Bo", "Cy", "Dee")] == [named] * 4


@pytest.mark.parametrize("path", ["../home/ada/y.csv", "{root}/home/ada/y.csv", "../work/../home/ada/y.csv"])
def test_a_path_that_leaves_the_configs_folder_is_cut_to_its_file(tmp_path, path):
    for name in ("home/ada", "work/runs"):
        (tmp_path / name).mkdir(parents=True)
    (tmp_path / "home/ada/y.csv").write_text(OUTCOMES)
    (tmp_path / "work/runs/p.csv").write_text(PREDICTIONS)
    predictions = {"path": "runs/p.csv", "column": "p"}
    dataset = {"path": path.format(root=tmp_path), "actual": "y", "id": "id", "predictions": predictions}
    config = {"decision": {"primary_metric": "mae"}, "datasets": {"data": dataset}, "models": ["m"]}
    results = json.dumps(run(write_config(tmp_path / "work", config)))
    says(results, '"y.csv"', '"runs/p.csv"')
    assert "home/ada" not in results


def test_costs_come_from_a_column(folder):
    files, costs = {"y.csv": "id,y,m,c\n2,5,8,7\n1,5,3,10\n"}, {"costs": {"over": 1, "under": {"column": "c"}}}
    assert folder.dataset(files, top=costs)["scores"]["m"]["cost"]["value"] == (3 * 1 + 2 * 10) / 2
    says(folder.refusal({"y.csv": "id,y,m,c\n2,5,8,-7\n"}, top=costs), "line 2", "negative cost")


def test_transform_then_scale_then_floor_each_with_its_count(folder):
    text = f"id,y,m\n1,6,{np.log1p(3)}\n2,1,-5\n3,,-5\n"
    models = {"m": {"transform": "expm1", "scale": 2, "floor": 1}}
    found = folder.dataset({"y.csv": text}, models=models, missing="common")
    assert found["scores"]["m"]["mae"]["value"] == pytest.approx(0, abs=1e-12)
    assert counts(found["adjustments"]) == {"transform": 2, "scale": 2, "floor": 1}


def test_a_datasets_transform_unlogs_outcomes_and_predictions(folder):
    found = folder.dataset({"y.csv": f"id,y,m\n1,{np.log(100)},{np.log(90)}\n"}, transform="exp")
    assert found["scores"]["m"]["mae"]["value"] == pytest.approx(10)
    assert counts(found["adjustments"]) == {"transform": 1}
    says(folder.refusal({"y.csv": "id,y,m\n1,12,250000\n"}, transform="exp"), "line 2", "'250000'", "logarithms")


@pytest.mark.parametrize(
    ("predictions", "remedy", "setting"),
    [
        (GOOD * 60, "scale: 0.01666666667", {"scale": 1 / 60}),
        (GOOD / 1000, "scale: 1000", {"scale": 1000}),
        (-GOOD, "scale: -1", {"scale": -1}),
        (np.log1p(GOOD), "log scale", {"transform": "expm1"}),
    ],
)
def test_a_wrong_unit_or_a_log_scale_stops_the_run_until_it_is_declared(predictions, remedy, setting):
    with pytest.raises(DataError) as raised:
        with_model(predictions)
    says(str(raised.value), remedy, "`scale: 1`")
    mae = with_model(predictions, **setting)["datasets"]["data"]["scores"]["m"]["mae"]["value"]
    assert mae == pytest.approx(np.abs(ACTUAL - GOOD).mean())
    assert "looks_scaled" not in codes(with_model(predictions, scale=1))


@pytest.mark.parametrize(("curve", "cause"), [(np.sqrt, "square-root"), (np.log10, "log10"), (np.log2, "log2")])
def test_a_scale_that_no_setting_undoes_is_named(curve, cause):
    with pytest.raises(DataError) as raised:
        with_model(curve(GOOD))
    says(str(raised.value), f"on a {cause} scale", "replace each prediction")
    assert "`offset`" not in str(raised.value)


CELSIUS = RNG.normal(14, 8, 200)
WARM = CELSIUS + RNG.normal(0, 2, 200)
SKEWED = RNG.lognormal(3, 1.1, 200)
SKEWED_GOOD = SKEWED * RNG.lognormal(0, 0.2, 200)
WEAK = ACTUAL.mean() + 0.3 * (ACTUAL - ACTUAL.mean() + RNG.normal(0, 1.4 * ACTUAL.std(), 200))


@pytest.mark.parametrize(
    ("actual", "good", "scale", "offset", "symptom"),
    [
        (ACTUAL, GOOD, ACTUAL.std(), ACTUAL.mean(), "z-scores"),
        (ACTUAL, WEAK, ACTUAL.std(), ACTUAL.mean(), "z-scores"),
        (SKEWED, SKEWED_GOOD, SKEWED.std(), SKEWED.mean(), "z-scores"),
        (ACTUAL + 500, GOOD + 500, np.ptp(ACTUAL), ACTUAL.min() + 500, "min-max"),
        (SKEWED, SKEWED_GOOD, np.ptp(SKEWED), SKEWED.min(), "min-max"),
        (ACTUAL, GOOD, 1, ACTUAL.mean(), "centred"),
        (SKEWED, SKEWED_GOOD, 1, SKEWED.mean(), "centred"),
        (ACTUAL + 100, GOOD + 100, 9, 100, "another zero"),
        (CELSIUS * 1.8 + 32, WARM * 1.8 + 32, 1.8, 32, "`scale: 1.8` and `offset: 32`"),
        (CELSIUS, WARM, 1 / 1.8, -32 / 1.8, "in Fahrenheit, and the outcomes in Celsius"),
        (CELSIUS + 273.15, WARM + 273.15, 1, 273.15, "`offset: 273.15`"),
        (CELSIUS, WARM, 1, -273.15, "`offset: -273.15`"),
    ],
)
def test_another_zero_stops_the_run_until_it_is_declared(actual, good, scale, offset, symptom):
    given = (good - offset) / scale
    with pytest.raises(DataError) as raised:
        with_model(given, actual)
    says(str(raised.value), symptom, "offset", "`scale: 1`")
    found = with_model(given, actual, scale=float(scale), offset=float(offset))["datasets"]["data"]
    assert found["scores"]["m"]["mae"]["value"] == pytest.approx(np.abs(actual - good).mean())
    assert counts(found["adjustments"]) == {"scale": 200, "offset": 200}


def test_the_offset_comes_between_scale_and_floor_for_naive_models_too(folder):
    files = {"y.csv": "id,y,m\n1,10,1\n2,10,4\n", "past.csv": "y\n2\n4\n"}
    models = {"m": {"scale": 2, "offset": 3, "floor": 6}, "usual": {"naive": "mean", "scale": 2, "offset": -1}}
    scores = folder.dataset(files, models=models, history={"path": "past.csv"})["scores"]
    assert [scores[model]["mae"]["value"] for model in models] == [(4 + 1) / 2, 10 - 5]


@pytest.mark.parametrize(
    ("ours", "theirs", "cause"),
    [
        ({"freq": "MS"}, lambda times: times + pd.offsets.MonthEnd(), "start and the end of the month"),
        ({"freq": "QE"}, lambda times: times - pd.offsets.QuarterBegin(startingMonth=1), "first day of a month here"),
        ({"freq": "W-MON"}, lambda times: times - pd.Timedelta(days=1), "1 day earlier"),
        ({"freq": "W-MON"}, lambda times: times + pd.Timedelta(days=6), "6 days later"),
        ({"freq": "W-MON"}, lambda times: times[4:] - pd.Timedelta(days=1), "a week is named by its start"),
        ({"freq": "D"}, lambda times: times - pd.Timedelta(hours=5), "5 hours earlier"),
        ({"freq": "h"}, lambda times: times + pd.Timedelta(hours=2), "2 hours later"),
    ],
)
def test_a_constant_shift_in_time_is_named(folder, ours, theirs, cause):
    times = pd.date_range("2024-01-01", periods=24, **ours)
    outcomes = csv("g,t,y", *((group, time, 1) for group in "ab" for time in times))
    predictions = csv("g,t,p", *((group, time, 1) for group in "ab" for time in theirs(times)))
    says(folder.refusal(pair(outcomes, predictions), id=["g", "t"], time="t", group="g"), cause)


def test_the_cause_of_a_mismatch_is_sought_in_every_row(folder):
    outcomes = csv("id,y", *((f"k{case}", 1) for case in range(900)))
    strangers = [(f"other {'x' * case}", 1) for case in range(300)]
    predictions = csv("id,p", *strangers, *((f"K{case}", 1) for case in range(900)))
    says(folder.refusal(pair(outcomes, predictions)), "letter case")


def test_under_ten_cases_there_is_no_diagnosis():
    assert with_model(GOOD[:9] * 60, ACTUAL[:9])["datasets"]["data"]["cases"] == 9


@pytest.mark.parametrize("bias", [-25, 25, 100])
def test_a_model_that_runs_too_high_or_too_low_is_scored(bias):
    assert with_model(GOOD + bias)["datasets"]["data"]["cases"] == 200


def test_a_smaller_factor_is_only_a_notice():
    assert "looks_scaled" in codes(with_model(GOOD * 2.2))


@pytest.mark.parametrize("seed", range(12))
def test_a_model_that_is_merely_bad_is_not_diagnosed(seed):
    rng = np.random.default_rng(seed)
    cases = (10, 30, 500)[seed % 3]
    actual = rng.lognormal(3, (0.3, 1, 2, 2)[seed % 4], cases)
    wild = actual.copy()
    wild[actual.argmax()] *= 20
    models = {
        "shuffled": rng.permutation(actual),
        "constant": np.full(cases, 10 * actual.mean()),
        "zero": np.zeros(cases),
        "noisy": actual + rng.normal(0, 3 * actual.std(), cases),
        "wild": wild,
        "shrunk": (actual + actual.mean()) / 2,
    }
    assert "looks_scaled" not in codes(evaluate_columns(actual, models).data)


@pytest.mark.parametrize(
    "config", ["steels/config", "electricity/config", "covid/config", "m3/config", "m3/by_frequency"]
)
def test_no_published_model_is_diagnosed(reference_data, config):
    folder, name = config.split("/")
    assert "looks_scaled" not in codes(evaluate(reference_data(folder) / f"{name}.yaml").data)
