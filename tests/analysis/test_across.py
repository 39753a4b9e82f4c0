import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy.stats import gmean

from evalreport import evaluate
from tests.analysis.reference import SETTINGS, bounds, half_widths, random_case


def frame(seed, scales, unit=1, cases=80):
    y, models, _ = random_case(seed, cases, scales)
    return unit * pd.DataFrame({"y": y, **models})


def across(frames, metric="mae", **decision):
    config = {
        "decision": {"primary_metric": metric, "dataset": "all", **decision},
        "metrics": SETTINGS,
        "datasets": {name: {"path": f"{name}.csv", "actual": "y"} for name in frames},
        "models": ["m0", "m1"],
    }
    return evaluate(config, frames={f"{name}.csv": table for name, table in frames.items()}).data


FRAMES = {"a": frame(0, (1, 2.5)), "b": frame(1, (1, 1.1)), "c": frame(2, (1.3, 1))}


@pytest.mark.parametrize(
    ("metric", "loss", "power"),
    [("mae", abs, 1), ("rmse", np.square, 0.5), ("r2", np.square, 1), ("within", lambda e: abs(e) > 2, 1)],
)
def test_the_gap_averages_each_datasets_log_ratio_and_its_bounds(metric, loss, power):
    def log_ratio_with_bounds(table):
        ahead, behind = (loss((table.y - table[name]).to_numpy()) for name in ("m0", "m1"))

        def log_ratio(kept):
            return power * np.log(behind[kept].mean() / ahead[kept].mean())

        below, above = half_widths(log_ratio, np.arange(80), np.ones(80))
        return log_ratio(slice(None)) + np.array([0, -below, above])

    expected = 100 * np.expm1(np.mean([log_ratio_with_bounds(table) for table in FRAMES.values()], axis=0))
    gap = across(FRAMES, metric)["decision"]["gaps"]["m1"]
    assert (gap["value"], *bounds(gap)) == approx(expected)


def test_neither_a_datasets_unit_nor_their_order_changes_the_verdict():
    changed = {"c": FRAMES["c"] * 1e6, "b": FRAMES["b"], "a": FRAMES["a"] / 1e3}
    before, after = across(FRAMES)["decision"], across(changed)["decision"]
    assert after["gaps"]["m1"] == approx(before["gaps"]["m1"])
    assert (after["status"], after["contenders"]) == (before["status"], before["contenders"])


def test_the_ranking_without_each_dataset_is_by_the_geometric_mean_of_the_rest():
    without = across(FRAMES)["across"]["without"]
    for left_out in FRAMES:
        rest = [table for name, table in FRAMES.items() if name != left_out]
        means = {model: gmean([abs(table.y - table[model]).mean() for table in rest]) for model in ("m0", "m1")}
        assert without[left_out]["ranking"] == sorted(means, key=means.get)
    assert {entry["ranking"][0] for entry in without.values()} == {"m0", "m1"}


@pytest.mark.parametrize(("margin", "action"), [("19%", "adopt"), ("21%", "keep")])
def test_the_margin_is_a_percentage_of_the_baselines_score(margin, action):
    frames = {name: table.assign(m0=table.y + 0.8 * (table.m1 - table.y)) for name, table in FRAMES.items()}
    decision = across(frames, baseline="m1", margin=margin)["decision"]
    assert decision["gaps"]["m1"]["value"] == approx(25)
    assert decision["baseline_test"]["models"]["m0"]["percent"]["value"] == approx(20)
    assert decision["action"] == action


def test_one_small_dataset_makes_the_cases_too_few():
    decision = across({"a": FRAMES["a"], "small": frame(3, (1, 3), cases=10)}, baseline="m1")["decision"]
    assert (decision["status"], decision["action"]) == ("too_few", "keep")
    assert decision["shortfalls"] == [{"of": "cases", "have": 10, "need": 20, "dataset": "small"}]


@pytest.mark.parametrize("metric", ["mae", "r2", "median_ae"])
def test_a_perfect_score_counts_as_half_the_next_best(metric):
    found = across({"a": FRAMES["a"], "b": frame(1, (0, 1))}, metric)
    errors = (FRAMES["a"][["m0", "m1"]].sub(FRAMES["a"].y, axis=0)).abs()
    first, second = {"mae": errors.mean(), "r2": (errors**2).mean(), "median_ae": errors.median()}[metric]
    assert found["across"]["relative"] == approx({"m0": 1, "m1": gmean([second / first, 2])})
    assert found["decision"]["status"] == "clear"


def test_an_r2_that_rounds_to_1_still_ranks_across_datasets():
    found = across({"a": FRAMES["a"], "b": frame(1, (1e-10, 2e-10))}, "r2")
    assert found["across"]["leaders"]["r2"] == ["m0"]


def test_medians_on_either_side_of_a_step_are_too_close_across_datasets_too():
    table = pd.DataFrame({"y": 0, "m0": np.repeat([1, 2], [102, 98]), "m1": np.repeat([1, 2], [98, 102])})
    assert across({"a": table, "b": table}, "median_ae")["decision"]["status"] == "too_close"


def test_copies_of_a_dataset_narrow_the_interval_only_if_declared_independent():
    def widths(count, **decision):
        gap = across(dict.fromkeys("abcd"[:count], FRAMES["a"]), **decision)["decision"]["gaps"]["m1"]
        return np.diff(np.log1p(np.array([gap["low"], gap["value"], gap["high"]]) / 100))

    alone, independent = widths(2), widths(4, across="independent")
    assert widths(4) == approx(alone)
    assert independent == approx(alone - alone.min() / 2)


def test_sampled_datasets_are_at_least_five_and_are_themselves_the_units():
    frames = {f"d{seed}": frame(seed, (1, scale), cases=800) for seed, scale in enumerate([0.6, 1, 1.5, 2, 3])}
    logs = np.array([np.log(abs(one.y - one.m1).mean() / abs(one.y - one.m0).mean()) for one in frames.values()])
    expected = logs.mean() + half_widths(lambda kept: logs[kept].mean(), np.arange(5), np.ones(5)) * [-1, 1]
    sampled = across(frames, across="sampled")["decision"]
    assert bounds(sampled["gaps"]["m1"]) == approx(100 * np.expm1(expected))
    assert (sampled["status"], across(frames, across="independent")["decision"]["status"]) == ("too_close", "clear")
    assert across(FRAMES, across="sampled")["decision"]["shortfalls"] == [{"of": "datasets", "have": 3, "need": 5}]
