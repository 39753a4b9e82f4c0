"""Series one by one, value added, traces, and the choice under other metrics, against plain pandas."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from evalreport import evaluate


def backtest(seed=0):
    rng = np.random.default_rng(seed)
    frame = pd.MultiIndex.from_product([[f"s{n}" for n in range(30)], range(10, 40, 3), [1, 2, 3]])
    frame = frame.to_frame(index=False, name=["series", "origin", "lead"])
    frame["time"] = frame.origin + frame.lead
    frame["y"] = rng.gamma(20, 5, len(frame))
    scales = {"naive": 12, "smooth": 8, "boosted": np.where(frame.series == "s7", 17, 6)}
    return frame.assign(**{name: frame.y + rng.normal(0, scale, len(frame)) for name, scale in scales.items()})


def analyse(frame, name_cases=False, metric="mae", **decision):
    dataset = {"path": "cv.csv", "actual": "y", "time": "time", "origin": "origin", "group": "series"}
    config = {
        "decision": {"primary_metric": metric, **decision},
        "datasets": {"cv": dataset},
        "models": ["naive", "smooth", "boosted"],
        "name_cases": name_cases,
    }
    return evaluate(config, {"cv.csv": frame}).data["datasets"]["cv"]


def errors_of(frame):
    return frame[["naive", "smooth", "boosted"]].sub(frame.y, axis=0).abs()


@pytest.mark.parametrize("name_cases", [False, True])
def test_the_series_won_and_those_lost_most(name_cases):
    frame = backtest()
    maes = errors_of(frame).groupby(frame.series).mean()
    found = analyse(frame, name_cases, baseline="naive")["series"]
    assert found["wins"] == {"naive": 0, **maes.idxmin(axis=1).value_counts()}
    assert (found["model"], found["rival"], found["ahead_in"]) == (
        "boosted",
        "naive",
        (maes.boosted < maes.naive).sum(),
    )
    assert sum(found["gain_counts"]) == 30
    (worst,) = found["largest_losses"]
    assert worst["series"] == ("s7" if name_cases else None)
    assert [worst["score"], worst["rival_score"]] == approx(maes.loc["s7", ["boosted", "naive"]].tolist())


def test_each_model_is_held_against_the_naive_one_whatever_the_baseline():
    frame = backtest()
    maes = errors_of(frame).mean()
    added = analyse(frame, baseline="smooth")["value_added"]["over_naive"]
    assert added["baseline"] == "naive"
    assert added["models"]["smooth"]["percent"]["value"] == approx(100 * (1 - maes.smooth / maes.naive))
    against_it = analyse(frame, baseline="naive")
    assert against_it["value_added"]["over_naive"] == against_it["verdict"]["baseline_test"]


def test_the_trace_is_the_mean_at_each_time_and_single_series_need_name_cases():
    frame = backtest()
    (total,) = analyse(frame)["traces"]
    means = frame.groupby("time")[["y", "smooth"]].mean()
    assert total["starts"] == [str(time) for time in means.index]
    assert (total["actual"], total["predictions"]["smooth"]) == (
        approx(means.y.tolist()),
        approx(means.smooth.tolist()),
    )
    _, largest, *_ = analyse(frame, name_cases=True)["traces"]
    assert largest["series"] == frame.groupby("series").y.sum().idxmax()
    assert largest["actual"] == approx(frame[frame.series == largest["series"]].y.tolist())


def test_no_point_of_a_trace_is_a_few_cases_alone():
    (trace,) = analyse(backtest().query("series == 's1'").iloc[:-2])["traces"]
    assert trace["cases"] == [5, 5, 5, 5, 8]


@pytest.mark.parametrize("decision", [{}, {"baseline": "naive", "margin": "2%"}, {"baseline": "smooth"}])
def test_the_choice_under_another_metric_is_what_a_run_under_it_decides(decision):
    frame = backtest()
    choices = analyse(frame, **decision)["sensitivity"]["choices"]
    assert set(choices) == {"rmse", "rmsle", "mape", "smape", "median_ae", "p95_ae"}
    for metric, found in choices.items():
        verdict = analyse(frame, metric=metric, **decision)["verdict"]
        assert found == {key: verdict[key] for key in found}, metric


def test_a_total_that_has_no_groups_left_is_judged_over_time_and_not_as_independent_sums():
    dataset = {"path": "cv.csv", "actual": "y", "time": "time", "origin": "origin", "group": "series"}
    dataset |= {"dependence": "group", "levels": {"total": {"by": []}}}
    config = {"decision": {"primary_metric": "mae"}, "datasets": {"cv": dataset}, "models": ["naive", "smooth"]}
    found = evaluate(config, {"cv.csv": backtest()}).data["datasets"]["cv"]
    assert (found["design"]["dependence"], found["levels"]["total"]["design"]["dependence"]) == (["group"], ["time"])
