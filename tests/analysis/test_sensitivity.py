from itertools import combinations

import numpy as np
import pytest
import xarray as xr
from pytest import approx
from scores.continuous import murphy_score

from tests.analysis.reference import analysis, gap_bounds, of_errors, random_case, score

seeded = pytest.mark.parametrize("seed", range(20))


def small_errors(seed, cases=9, models=4):
    """Odd seeds have weights. Unlike shapes at a like size make the lead change often."""
    rng = np.random.default_rng(seed)
    errors = rng.normal(rng.normal(size=(models, 1)), 1, (models, cases))
    errors *= abs(errors) ** rng.uniform(-0.7, 1, (models, 1))
    errors *= rng.uniform(0.95, 1.05, (models, 1)) / np.sqrt(np.mean(errors**2, axis=1, keepdims=True))
    weight = rng.lognormal(0, 0.5, cases) if seed % 2 else None
    return errors, weight


def sensitivity(errors, weight, metric="mae"):
    return of_errors({str(model): row for model, row in enumerate(errors)}, metric, weight=weight)["sensitivity"]


def changes_on(grid, losses, tolerance):
    leader = losses.argmin(axis=0)
    return [
        {"at": approx(grid[step], abs=tolerance), "before": str(leader[step]), "after": str(leader[step + 1])}
        for step in np.flatnonzero(np.diff(leader))
    ]


@seeded
def test_power_crossovers_agree_with_a_fine_grid(seed):
    errors, weight = small_errors(seed)
    powers = np.linspace(1, 4, 6001)
    means = np.average(abs(errors)[:, None] ** powers[:, None], axis=2, weights=weight)
    assert sensitivity(errors, weight)["power_crossovers"] == changes_on(powers, means, 0.001)


@seeded
def test_cost_ratio_crossovers_agree_with_a_fine_grid(seed):
    errors, weight = small_errors(seed)
    ratios = np.linspace(0.1, 10, 9901)
    costs = np.average(np.maximum(ratios[:, None] * errors[:, None], -errors[:, None]), axis=2, weights=weight)
    assert sensitivity(errors, weight)["cost_ratio_crossovers"] == changes_on(ratios, costs, 0.001)


@seeded
@pytest.mark.parametrize(("metric", "power"), [("mae", 1), ("rmse", 2)])
def test_cases_to_flip_agrees_with_trying_every_removal(seed, metric, power):
    rng = np.random.default_rng(seed)
    errors = rng.integers(0, [[5], [7], [9]], (3, 9))  # whole numbers, so that ties occur
    weight = rng.integers(1, 4, 9) if seed % 2 else None
    losses = errors**power * (1 if weight is None else weight)
    leader = losses.sum(axis=1).argmin()

    def flips(kept):
        totals = losses[:, kept].sum(axis=1)
        return totals.min() < totals[leader]

    fewest = next((count for count in range(1, 9) if any(map(flips, combinations(range(9), 9 - count)))), None)
    assert sensitivity(errors, weight, metric)["cases_to_flip"] == fewest


def test_no_count_of_cases_is_given_for_a_quantile_or_a_lead_on_every_case():
    assert sensitivity([[1, 2, 9], [3, 3, 3]], None, "median_ae")["cases_to_flip"] is None
    assert sensitivity([[1, 2, 3], [1, 3, 4]], None)["cases_to_flip"] is None


@seeded
def test_dominance_agrees_with_every_hinge_loss(seed):
    # Each symmetric convex loss is a mixture of the losses max(|e| − k, 0).
    rng = np.random.default_rng(seed)
    errors = rng.integers(-6, 7, (8, 5))
    weight = rng.integers(1, 4, 5) if seed % 2 else None
    hinges = (np.maximum(abs(errors)[:, None] - np.arange(7)[:, None], 0) * (1 if weight is None else weight)).sum(2)
    leader = (errors**2 * (1 if weight is None else weight)).sum(axis=1).argmin()
    expected = {"leader_dominates": [], "dominate_leader": [], "same_errors": []}
    for model in np.delete(np.arange(8), leader):
        if (hinges[model] == hinges[leader]).all():
            expected["same_errors"].append(str(model))
        elif (hinges[model] >= hinges[leader]).all():
            expected["leader_dominates"].append(str(model))
    assert sensitivity(errors, weight, "rmse")["dominance"] == expected


def test_a_leader_by_the_median_can_be_dominated():
    assert sensitivity([[1, 1, 9], [2, 2, 2]], None, "median_ae")["dominance"]["dominate_leader"] == ["1"]


def test_ranks_under_each_metric_follow_its_direction():
    y, models, _ = random_case(4, scales=(1, 1, 1, 1))
    ranks = analysis(y, models)["sensitivity"]["ranks"]
    assert set(ranks) == {"mae", "rmse", "mse", "r2", "rmsle", "mape", "smape", "wape", "median_ae", "p95_ae"}
    for metric, found in ranks.items():
        best_first = sorted(models, key=lambda m: score(metric, y, models[m], np.ones(60)), reverse=metric == "r2")
        assert sorted(found, key=found.get) == best_first


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("whole_numbers", [False, True])
def test_murphy_diagrams_agree_with_the_scores_package(weighted, whole_numbers):
    y, models, weight = random_case(0, 200)
    p = models["m2"]
    if whole_numbers:  # which fall on the thresholds
        y, p = np.clip(y.round(), 35, 75), p.round()
    found = analysis(y, {"A": p}, weight=weight if weighted else None)["misses"]
    for key, functional in (("murphy_median", "quantile"), ("murphy_mean", "expectile")):
        options = {"functional": functional, "alpha": 0.5, "preserve_dims": "all"}
        cases = murphy_score(xr.DataArray(p, dims="case"), xr.DataArray(y, dims="case"), found["thresholds"], **options)
        expected = np.average(cases["total"].transpose("theta", "case"), axis=1, weights=weight if weighted else None)
        assert found["models"]["A"][key] == approx(expected, abs=1e-10)


@pytest.mark.parametrize("metric", ["mae", "rmse", "r2", "median_ae"])
def test_segments_are_scored_alone_and_left_out_in_turn(metric):
    y, models, w = random_case(3, 90, (1, 1, 1))
    segment = np.tile(["x", "y", "z"], 30)
    found = analysis(y, models, metric, weight=w, segment=segment)["segments"]["segments"]
    best = max if metric == "r2" else min
    for name, entry in found.items():
        inside, rest = (
            {m: score(metric, y[k], p[k], w[k]) for m, p in models.items()} for k in (segment == name, segment != name)
        )
        assert {model: own["value"] for model, own in entry["scores"].items()} == approx(inside)
        assert entry["leaders"] == [best(inside, key=inside.get)]
        assert entry["leaders_without"] == [best(rest, key=rest.get)]


def test_each_segment_has_its_share_of_the_gap():
    found = of_errors({"A": [1, 1, 5] * 5, "B": [4, 4, 3] * 5}, segment=["x", "x", "y"] * 5)["segments"]["segments"]
    assert [found[name]["share_of_gap"] for name in "xy"] == approx([1.5, -0.5])


@pytest.mark.parametrize("seed", range(8))
def test_claims_about_segments_agree_with_holms_procedure(seed):
    rng = np.random.default_rng(seed)
    segment = np.repeat(list("uvwxyz"), 20)
    errors = {"A": np.full(120, 20.0)}
    for name in "BC":
        errors[name] = 20 + np.repeat([6, 3, *rng.uniform(-1, -0.3, 4)], 20) + rng.normal(size=120)

    def p_value(name, rival):
        """The least α at which the interval excludes 0."""
        low, high = 0.0, 1.0
        for _ in range(14):
            ends = gap_bounds(errors[rival][segment == name], errors["A"][segment == name], 1 - (low + high) / 2)
            low, high = (low, (low + high) / 2) if ends[0] * ends[1] > 0 else ((low + high) / 2, high)
        return high

    expected = {name: set() for name in "uvwxyz"}
    for place, (p, name, rival) in enumerate(sorted((p_value(n, r), n, r) for n in "uvwxyz" for r in "BC")):
        if p > 0.05 / (12 - place):
            break
        if errors[rival][segment == name].mean() < 20:
            expected[name].add(rival)
    found = of_errors(errors, segment=segment)["segments"]["segments"]
    assert {name: set(entry["beat_leader"]) for name, entry in found.items()} == expected


def test_a_step_in_a_segments_median_is_no_claim():
    a, b = np.repeat([1, 2, 1], [98, 102, 400]), np.repeat([1, 2, 3], [102, 98, 400])
    found = of_errors({"A": a, "B": b}, "median_ae", segment=np.repeat(["x", "y"], [200, 400]))["segments"]["segments"]
    assert (found["x"]["leaders"], found["x"]["beat_leader"]) == (["B"], [])


def test_the_gap_accumulates_over_time_to_the_whole_gap():
    found = of_errors({"A": [1, 5, 1, 1], "B": [3, 1, 3, 5]}, time=[1, 2, 3, 4])["timeline"]
    assert [stretch["leaders"] for stretch in found["stretches"]] == [["A"], ["B"], ["A"], ["A"]]
    assert found["cumulative_gap"] == {"B": approx([0.5, -0.5, 0, 1])}
