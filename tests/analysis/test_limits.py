import numpy as np
import pytest

from tests.analysis.reference import SETTINGS, analysis, of_errors

CASES = np.arange(480)


def noise(seed):
    return np.random.default_rng(seed).uniform(1, 3, len(CASES))


def codes(errors, metric="mae", **options):
    return [limit["code"] for limit in of_errors(errors, metric, metrics=SETTINGS, **options)["limits"]]


@pytest.mark.parametrize("metric", ["mae", "rmse", "median_ae", "within"])
@pytest.mark.parametrize(
    "layout", [{}, {"time": CASES}, {"group": CASES % 40}, {"time": CASES // 8, "group": CASES % 8}]
)
def test_well_behaved_data_has_no_limit_of_its_own(metric, layout):
    assert codes({"A": noise(0), "B": noise(1)}, metric, **layout) == []


def test_a_verdict_with_no_intervals_has_no_limit_on_them():
    assert codes({"A": [1, 1, 1, 90], "B": [1, 1, 2, 90]}) == []


def test_drift_in_the_gap_to_the_runner_up_or_the_baseline_is_stated():
    errors = {"A": noise(0), "B": noise(1) + 0.1, "drifting": noise(2) + 0.5 + np.sin(CASES / 50)}
    assert codes(errors, time=CASES) == []
    assert codes(errors, time=CASES, decision={"baseline": "drifting"}) == ["drift"]
    assert codes({name: errors[name] for name in ("A", "drifting")}, time=CASES) == ["drift"]


def test_a_drifting_bias_is_stated_though_the_losses_hide_it():
    assert codes({"A": noise(0) * np.sign(np.cos(CASES / 80))}, time=CASES) == ["drift"]


@pytest.mark.parametrize(("periods", "expected"), [(4, ["few_periods"]), (11, ["few_periods"]), (12, [])])
def test_a_short_backtest_is_stated(periods, expected):
    assert codes({"A": 1 + CASES % periods % 2}, time=CASES % periods) == expected


def test_the_drift_of_a_rival_that_is_always_far_behind_is_no_limit():
    assert codes({"A": noise(0), "flat": 3 + CASES / 10}, time=CASES) == []


@pytest.mark.parametrize("metric", ["mae", "rmse", "r2"])
@pytest.mark.parametrize("layout", [{}, {"time": CASES}, {"group": CASES % 40}])
def test_a_score_that_rests_on_a_few_large_misses_is_stated(metric, layout):
    actual, spikes = 100 * noise(3), 80 * (CASES % 161 == 0)
    found = analysis(actual, {"A": actual + noise(0) + spikes, "B": actual + noise(1) + spikes}, metric, **layout)
    assert [limit["code"] for limit in found["limits"]] == ["large_misses"]


def test_the_large_misses_of_a_rival_far_behind_are_no_limit():
    assert codes({"A": noise(0), "B": noise(1) + 9000 * (CASES == 7)}) == []


@pytest.mark.parametrize(("models", "expected"), [(3, []), (4, ["best_of_many"])])
def test_a_leader_picked_from_many_near_equals_is_stated(models, expected):
    assert codes({f"m{shift}": np.roll(noise(0), shift) for shift in range(models)}) == expected
