import json

import numpy as np
import pytest
from pytest import approx

from tests.analysis.reference import SETTINGS, analysis, of_errors, random_case, results

PRIMARY = ["mae", "rmse", "mse", "r2", "rmsle", "mape", "smape", "wape", "median_ae", "p95_ae", "pinball", "within"]
LAYOUTS = {
    "cases": {},
    "weights": {"weight": np.arange(120) % 7 + 1},
    "panel": {"time": np.arange(120) // 6, "group": np.arange(120) % 6, "segment": np.arange(120) % 2},
}


def leaves(tree, path=""):
    if isinstance(tree, dict | list):
        branches = tree.items() if isinstance(tree, dict) else enumerate(tree)
        return {at: leaf for key, branch in branches for at, leaf in leaves(branch, f"{path}/{key}").items()}
    return {path: tree}


def findings(found):
    """Without the names of cases, which are their rows here."""
    kept = leaves({key: found[key] for key in ("scores", "verdict", "sensitivity", "segments", "timeline", "limits")})
    return {path: leaf for path, leaf in kept.items() if "first_cases" not in path}


@pytest.mark.parametrize("metric", ["mae", "r2", "median_ae", "within"])
@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("decimals", [0, 9])
def test_the_order_of_the_rows_changes_nothing(metric, layout, decimals):
    y, models, _ = random_case(0, 120)

    def in_order(rows):
        columns = {role: values[rows] for role, values in LAYOUTS[layout].items()}
        predictions = {name: p.round(decimals)[rows] for name, p in models.items()}
        return findings(analysis(y.round(decimals)[rows], predictions, metric, metrics=SETTINGS, **columns))

    assert in_order(np.random.default_rng(0).permutation(120)) == approx(in_order(np.arange(120)))


@pytest.mark.parametrize("metric", ["mae", "r2", "median_ae"])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_the_order_of_the_models_changes_nothing(metric, layout):
    y, models, _ = random_case(1, 120)
    options = {"decision": {"baseline": "m1"}, **LAYOUTS[layout]}
    forward, backward = (analysis(y, dict(order(models.items())), metric, **options) for order in (list, reversed))
    for found in (forward, backward):
        for names in found["sensitivity"]["dominance"].values():
            names.sort()
    assert findings(backward) == approx(findings(forward))


@pytest.mark.parametrize("unit", [60, 1e97, 1e-100])
@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize(("metric", "power"), [("mae", 1), ("rmse", 1), ("mse", 2), ("r2", 0), ("p95_ae", 1)])
def test_results_scale_with_the_unit(metric, power, layout, unit):
    y, models, _ = random_case(2, 120)
    options = {"decision": {"baseline": "m2", "margin": "5%"}, **LAYOUTS[layout]}
    before = analysis(y, models, metric, **options)
    after = analysis(y * unit, {name: p * unit for name, p in models.items()}, metric, **options)

    def numbers(found, factor):
        estimates = [found["verdict"]["gaps"], [scores[metric] for scores in found["scores"].values()]]
        return [value and value / factor for value in leaves(estimates).values()]

    def conclusions(found):
        verdict = [found["verdict"][key] for key in ("status", "contenders", "qualified", "data_needed")]
        keys = ("power_crossovers", "cost_ratio_crossovers", "cases_to_flip", "dominance")
        return leaves([verdict, [found["sensitivity"][key] for key in keys], found["limits"]])

    assert numbers(after, unit**power) == approx(numbers(before, 1))
    assert conclusions(after) == approx(conclusions(before))


@pytest.mark.parametrize("factor", [1e-200, 7, 1e98])
def test_only_the_ratios_of_the_weights_matter(factor):
    y, models, weight = random_case(3)
    assert findings(analysis(y, models, weight=weight * factor)) == approx(findings(analysis(y, models, weight=weight)))


@pytest.mark.parametrize("metric", PRIMARY)
@pytest.mark.parametrize("layout", LAYOUTS)
def test_identical_models_tie_and_the_first_by_name_leads(metric, layout):
    y, models, _ = random_case(4, 120)
    options = {"metrics": SETTINGS, "decision": {"baseline": "A"}, **LAYOUTS[layout]}
    found = analysis(y, {"B": models["m0"], "A": models["m0"]}, metric, **options)
    verdict = found["verdict"]
    assert (verdict["status"], verdict["leader"], verdict["tied"]) == ("too_close", "A", ["B"])
    assert (verdict["contenders"], verdict["action"], verdict["data_needed"]) == (["A", "B"], "keep", None)
    assert verdict["gaps"]["B"]["value"] == 0
    assert found["sensitivity"]["power_crossovers"] == found["sensitivity"]["cost_ratio_crossovers"] == []
    assert found["sensitivity"]["cases_to_flip"] is None


def test_a_difference_of_rounding_size_is_a_tie():
    found = of_errors({"A": np.full(50, 0.1 + 0.2), "B": np.full(50, 0.3)})["verdict"]
    assert (found["status"], found["leader"], found["tied"]) == ("too_close", "A", ["B"])


@pytest.mark.parametrize("metric", PRIMARY)
@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_perfect_model_leads_and_the_results_are_strict_json(metric, layout):
    y, models, _ = random_case(5, 120, (1, 0))
    found = results(y, models, metric, metrics=SETTINGS, **LAYOUTS[layout])
    json.dumps(found, allow_nan=False)
    assert found["decision"]["leader"] == "m1"
    if (metric, layout) != ("r2", "panel"):  # whose three blocks leave the variance of the outcomes in doubt
        assert found["decision"]["status"] == "clear"
    assert found["datasets"]["data"]["scores"]["m1"][metric]["value"] == {"r2": 1, "within": 100}.get(metric, 0)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_one_model_is_held_to_the_target_and_ranked_against_nothing(layout):
    y, models, _ = random_case(6, 120, (1,))
    found = results(y, models, decision={"target": 5}, **LAYOUTS[layout])["decision"]
    assert (found["status"], found["gaps"], found["qualified"]) == ("single_model", {}, ["m0"])


@pytest.mark.parametrize("metric", [metric for metric in PRIMARY if metric != "r2"])
def test_one_case_is_ranked_and_too_few(metric):
    found = results([10], {"A": [14], "B": [11]}, metric, metrics=SETTINGS, weight=[2], time=[1], segment=["x"])
    assert (found["decision"]["status"], found["decision"]["leader"]) == ("too_few", "B")
