import numpy as np
import pytest
from pytest import approx

from tests.analysis.reference import bounds, gap_bounds, of_errors, random_case, results
from tests.support import evaluate_columns

TIERS = [{"beyond": 2, "per_unit": 0.2, "fee": 1}, {"beyond": 15, "per_unit": 0.5, "fee": 5}]


@pytest.mark.parametrize(
    ("error", "cost"),
    [(0, 0), (2, 0), (3, 1.2), (15, 1 + 13 * 0.2), (16, 1 + 13 * 0.2 + 5 + 0.5), (-20, 2)],
)
def test_each_tier_prices_its_own_part_of_a_miss_and_fees_add_up(error, cost):
    found = of_errors({"A": [error]}, "cost", costs={"under": TIERS, "over": 0.1})
    assert found["scores"]["A"]["cost"]["value"] == approx(cost)


def test_a_miss_at_a_tiers_edge_pays_no_fee_despite_binary_rounding():
    costs = {"under": [{"beyond": 0.3, "fee": 5}], "over": 0}
    found = results([1.1], {"A": [0.8]}, "cost", costs=costs)
    assert found["datasets"]["data"]["scores"]["A"]["cost"]["value"] == 0


def test_costs_from_a_column_are_weighted_case_by_case():
    found = evaluate_columns(
        [10, 10, 10],
        {"A": [8, 13, 9]},
        "cost",
        columns={"price": [5, 100, 7], "w": [1, 2, 3]},
        dataset={"weight": "w"},
        costs={"under": {"column": "price"}, "over": 1},
    ).data["datasets"]["data"]
    assert found["scores"]["A"]["cost"]["value"] == approx((10 + 2 * 3 + 3 * 7) / 6)


def test_the_yearly_saving_is_the_gap_in_cost_times_the_cases_in_a_year():
    y, models, _ = random_case(0)
    costs = {"under": 3, "over": 1, "cases_per_year": 1000}
    found = results(y, models, costs=costs, decision={"baseline": "m2"})["datasets"]["data"]["costs"]
    best, _, baseline = (np.where(y > p, 3 * (y - p), p - y) for p in models.values())
    saving = found["savings"]["m0"]["per_year"]
    assert saving["value"] == approx(1000 * np.mean(baseline - best))
    assert bounds(saving) == approx(1000 * np.array(gap_bounds(best, baseline)))
    assert found["models"]["m0"]["too_low"] == approx(3 * np.maximum(y - models["m0"], 0).mean())


@pytest.mark.parametrize(
    ("costs", "suggested"),
    [
        ({"under": TIERS, "over": 1, "measured_in": "ratios"}, ["cost"]),
        ({"under": 3, "over": 1, "large_errors": "disproportionate"}, ["cost", "pinball"]),
        ({"measured_in": "ratios", "large_errors": "disproportionate"}, ["rmsle", "mape", "smape"]),
        ({"large_errors": "disproportionate", "under": 1, "over": 1}, ["rmse", "mse", "r2"]),
        ({"large_errors": "proportional"}, ["mae", "wape", "mase"]),
        ({"under": 2, "over": 2}, ["mae", "wape", "mase", "cost"]),
    ],
)
def test_the_first_declaration_that_applies_suggests_the_metric(costs, suggested):
    choice = results([10, 20], {"A": [20, 20]}, costs=costs)["metric_choice"]
    assert choice["suggested"] == suggested
    assert choice["consistent"] is ("mae" in suggested)


def test_rmsle_is_not_suggested_where_its_added_1_swamps_the_outcomes():
    choice = results([0.02, 0.03], {"A": [0.03, 0.04]}, "rmsle", costs={"measured_in": "ratios"})["metric_choice"]
    assert (choice["suggested"], choice["consistent"]) == (["mape", "smape"], False)
    assert "on outcomes this small" in choice["objection"]


def test_no_costs_suggest_nothing():
    choice = results([1, 2], {"A": [2, 2]})["metric_choice"]
    assert (choice["suggested"], choice["consistent"]) == ([], None)


@pytest.mark.parametrize(("quantile", "consistent"), [(0.75, True), (0.25, False)])
def test_pinball_fits_the_costs_only_at_their_quantile(quantile, consistent):
    options = {"costs": {"under": 3, "over": 1}, "metrics": {"pinball": {"quantile": quantile}}}
    assert results([1, 2], {"A": [2, 2]}, "pinball", **options)["metric_choice"]["consistent"] is consistent


def test_the_declared_metric_decides_and_the_suggested_ones_leader_is_named():
    found = results([50] * 4, {"A": [50, 50, 50, 40], "B": [47] * 4}, costs={"large_errors": "disproportionate"})
    assert found["decision"]["leader"] == "A"
    assert found["metric_choice"]["would_lead"] == ["B"]
