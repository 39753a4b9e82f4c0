"""A seeded part of the calibration study. The bounds allow for the few replications."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import stats

from benchmarks.calibration import trials
from benchmarks.calibration.layouts import Layout, autoregressive, grouped, overlapping, panel, series
from benchmarks.calibration.tables import TABLES, markdown
from benchmarks.calibration.worlds import Trend, World
from benchmarks.replay.windows import Backtest, rates

REPLICATIONS = 300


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
    "world",
    [
        World(Layout(30), "skewed", "rmse"),
        World(Layout(200), metric="within", weights="random"),
        World(Layout(200), "integer", "median_ae"),
        World(grouped(6, 30)),
        World(series(30, autoregressive(0.8))),
        World(series(36, overlapping(6), horizon=6)),
        World(panel(30, 4)),
    ],
)
def test_ties_seldom_get_a_verdict_and_a_missed_target_is_seldom_met(world):
    found = trials.rates(trials.tie, "seed", world, REPLICATIONS)
    assert found["clear"] <= at_most(6)
    assert found["adopt"] <= at_most(3.5)
    assert found["met"] <= at_most(6)


def test_a_quiet_spell_of_a_skewed_series_seldom_meets_a_target():
    world = World(series(30, autoregressive(0.8)), "skewed", "rmse")
    assert trials.rates(trials.tie, "seed", world, REPLICATIONS)["met"] <= at_most(6)


def test_the_study_can_fail_where_dependence_is_left_undeclared():
    class Undeclared(Layout):
        axes = ()

    found = trials.rates(trials.tie, "seed", World(Undeclared(30, 6, group_share=0.4)), 100)
    assert min(found["clear"], found["met"]) > 15


def test_a_score_well_under_the_target_is_found():
    assert 100 - trials.rates(trials.tie, "seed", World(Layout(300)), REPLICATIONS)["found"] <= at_most(10)


def test_a_flat_forecast_of_a_trend_is_beaten():
    assert trials.rates(trials.hopeless, "seed", Trend(series(200, autoregressive(0.5)), "rmse"), 40)["beaten"] > 90


@pytest.mark.parametrize("key", ["margins", "across", "guardrails", "hopeless"])
def test_a_table_has_a_row_for_each_cell(key):
    _, _, *rows = markdown(key, 1)
    assert [row.split(" | ")[0] for row in rows] == [f"| {name}" for name in TABLES[key].cells]


@pytest.mark.parametrize(("later_error", "reversed_share"), [(1, 0), (9, 100)])
def test_the_replay_holds_a_verdict_against_the_twelve_origins_that_follow(later_error, reversed_share):
    series_number, origin = np.divmod(np.arange(8 * 16), 16)
    noise = np.random.default_rng(0).uniform(1, 1.1, (2, len(origin)))
    predictions = {"A": np.where(origin < 4, 1, later_error) * noise[0], "B": 3 * noise[1]}
    table = pd.DataFrame({"unique_id": series_number, "cutoff": origin, "ds": origin, "y": 0, **predictions})
    assert rates([Backtest.of(table).replay(4)]) == dict.fromkeys(["t test", "evalreport"], (100, reversed_share))
