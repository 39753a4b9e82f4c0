"""A seeded part of the calibration study. The bounds allow for the few replications."""

import numpy as np
import pytest
from pytest import approx
from scipy import stats

from benchmarks.calibration import cells, trials
from benchmarks.calibration.layouts import Layout
from benchmarks.calibration.tables import TABLES, markdown
from benchmarks.calibration.worlds import World

REPLICATIONS = 300
TIES = cells.INDEPENDENT | cells.DEPENDENT | cells.QUANTILES | cells.MANY_MODELS


def at_most(percent):
    """What a method that is just on target stays under in 99 seeds out of 100."""
    return 100 * stats.binom.ppf(0.99, REPLICATIONS, percent / 100) / REPLICATIONS


@pytest.mark.parametrize(
    ("world", "truth"),
    [
        (World(Layout()), np.sqrt(2 / np.pi)),
        (World(Layout(), "heavy", "rmse"), np.sqrt(3)),
        (World(Layout(), "heavy", "p95_ae"), stats.t.ppf(0.975, 3)),
        (World(Layout(), sized=True, weights="outcome"), np.sqrt(2 / np.pi) * np.exp(1.5 * 0.6**2)),
    ],
)
def test_the_studys_true_scores_agree_with_their_formulas(world, truth):
    assert world.truth(1.0) == approx(truth, rel=1e-3)


@pytest.mark.parametrize(
    "name",
    [
        "300 cases, skewed, MAE",
        "200 cases, random weights, MAE",
        "40 groups, normal, RMSE",
        "200 periods, ρ 0.8, MAE",
        "30 × 40 unbalanced panel, MAE",
        "200 cases, integer, median",
        "10 with two best, 200 cases",
    ],
)
def test_intervals_cover_the_truth_and_ties_seldom_get_a_verdict(name):
    rates = trials.rates(trials.tie, name, TIES[name], REPLICATIONS)
    assert 100 - rates["score"] <= at_most(7)
    assert 100 - rates["gap"] <= at_most(7)
    assert rates["clear"] <= at_most(6)
    assert rates["adopt"] <= at_most(3.5)


def test_a_hopeless_rival_is_found_only_with_its_own_rule():
    rates = trials.rates(trials.hopeless, "hopeless", cells.HOPELESS["200 periods, RMSE"], 40)
    assert rates["found_before"] < 10
    assert rates["found_after"] > 90


@pytest.mark.parametrize(
    "name", ["300 cases, heavy, RMSE", "6 groups, normal, MAE", "50 periods, ρ 0.95, MAE", "10 tied, 200 cases"]
)
def test_where_the_study_misses_its_targets_a_limit_is_stated(name):
    assert trials.rates(trials.tie, name, (TIES | cells.PERSISTENT)[name], 50)["stated"] >= 80


@pytest.mark.parametrize("table", ["margins", "hopeless"])
def test_a_table_has_a_row_for_each_cell(table):
    _, _, *rows = markdown(TABLES[table], 1)
    assert [row.split(" | ")[0] for row in rows] == [f"| {name}" for name in TABLES[table].cells]
