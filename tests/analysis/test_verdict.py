import numpy as np
import pytest
from pytest import approx
from scipy import stats
from statsmodels.stats.power import TTestPower

from tests.analysis.reference import SETTINGS, analysis, bounds, gap_bounds, of_errors, random_case
from tests.analysis.test_invariance import leaves

WOBBLE = np.tile([-1.0, 1.0], 50)


def verdict(errors, metric="mae", **decision):
    return of_errors(errors, metric, decision=decision, metrics=SETTINGS)["verdict"]


@pytest.mark.parametrize("seed", range(25))
def test_status_contenders_and_qualifiers_agree_with_testing_every_pair(seed):
    rng = np.random.default_rng(seed)
    count = int(rng.integers(2, 7))
    shared = rng.gamma(4, 1, 40) + 8
    losses = {
        f"m{i}": shared + rng.uniform(0, 1) + rng.choice([0.1, 0.5, 2]) * rng.normal(size=40) for i in range(count)
    }
    ranking = sorted(losses, key=lambda name: losses[name].mean())
    strict = 1 - 0.05 / (count - 1)

    def beats(winner, loser, level, margin=0):
        return winner != loser and gap_bounds(losses[winner], losses[loser], level)[0] > margin

    standing = [name for name in ranking if not any(beats(rival, name, strict) for rival in ranking)]
    close = [rival for rival in standing[1:] if not beats(ranking[0], rival, 0.95)]
    clear = not close
    found = verdict(losses, baseline="m0", margin=0.05)
    assert found["too_close_to_call"] == close
    assert found["status"] == ("clear" if clear else "too_close")
    assert found["contenders"] == (ranking[:1] if clear else standing)
    assert found["qualified"] == [name for name in ranking if beats(name, "m0", strict, 0.05)]
    assert found["choice"] == [*found["qualified"], "m0"][0]
    assert found["action"] == ("adopt" if found["qualified"] else "keep")


def test_beating_the_runner_up_is_not_enough_for_a_clear_verdict():
    found = verdict({"A": 20 + 0 * WOBBLE, "copy": 20.01 + 0 * WOBBLE, "erratic": 20.1 + 9 * WOBBLE})
    assert (found["status"], found["contenders"], found["qualified"]) == ("too_close", ["A", "erratic"], [])
    assert found["too_close_to_call"] == ["erratic"]


def test_with_nothing_declared_only_a_clear_leader_qualifies():
    found = verdict({"B": 6 + WOBBLE, "A": 5 + 0 * WOBBLE})
    assert (found["qualified"], found["choice"], found["action"], found["target"]) == (["A"], "A", None, None)


def test_an_erratic_leader_can_fail_where_the_runner_up_qualifies():
    found = verdict({"old": 20 + 0 * WOBBLE, "steady": 19.5 + WOBBLE, "erratic": 19 + 15 * WOBBLE}, baseline="old")
    assert (found["leader"], found["qualified"], found["choice"]) == ("erratic", ["steady"], "steady")


@pytest.mark.parametrize(
    ("new", "margin", "outcome"),
    [
        (9, "5%", "passed"),
        (9, "9%", "not_shown"),
        (9, "13%", "falls_short"),
        (9, 0.7, "passed"),
        (9, 1.3, "falls_short"),
        (10.2, "-5%", "passed"),
        (10.2, "-3%", "not_shown"),
        (10.5, "-2%", "falls_short"),
    ],
)
def test_the_margin_is_held_against_an_interval_of_about_two_tenths_either_way(new, margin, outcome):
    found = verdict({"old": 10 + 0 * WOBBLE, "new": new + WOBBLE}, baseline="old", margin=margin)
    assert found["baseline_test"]["models"]["new"]["outcome"] == outcome
    assert found["action"] == ("adopt" if outcome == "passed" else "keep")


@pytest.mark.parametrize(
    ("margin", "action"), [(-2.21, "adopt"), (-2.19, "keep"), ("-22.5%", "adopt"), ("-22.4%", "keep")]
)
def test_a_percentage_margin_allows_for_chance_in_the_baselines_score(margin, action):
    old, new = 10 + WOBBLE, np.full(100, 12)
    assert -2.2 < stats.ttest_rel(old, new).confidence_interval().low < -2.19
    assert 1.224 < 12 / stats.ttest_1samp(old, 0).confidence_interval().low < 1.225
    assert verdict({"old": old, "new": new}, baseline="old", margin=margin)["action"] == action


def test_a_candidate_is_tested_alone_and_so_at_a_looser_level():
    errors = {"old": 10 + 0 * WOBBLE, "trial": 9.78 + WOBBLE, "best": 5 + WOBBLE, "other": 11 + WOBBLE}
    assert verdict(errors, baseline="old")["qualified"] == ["best"]
    assert verdict(errors, baseline="old", candidate="trial")["qualified"] == ["trial"]


def test_a_target_is_met_missed_or_not_shown_at_the_level_for_all_models():
    errors = {"good": 9 + WOBBLE, "near": 9.78 + WOBBLE, "bad": 11 + WOBBLE}
    found = verdict(errors, target=10)
    assert found["target"] == {"good": "met", "near": "not_shown", "bad": "missed"}
    assert found["qualified"] == ["good"]
    expected = stats.ttest_1samp(errors["near"], 0).confidence_interval(1 - 0.05 / 3)
    low, high = bounds(found["target_test"]["models"]["near"])
    assert low == approx(expected.low)
    assert expected.high < high < expected.high + 0.01
    assert verdict(errors, target=10, candidate="near")["qualified"] == ["near"]


def test_where_higher_is_better_the_target_is_a_floor_and_the_gap_is_positive():
    outside = {"good": 10, "bad": 60}
    found = verdict({name: 9 * (np.arange(100) < count) for name, count in outside.items()}, "within", target=70)
    assert found["target"] == {"good": "met", "bad": "missed"}
    assert found["gaps"]["bad"]["value"] == approx(50)


def test_a_model_must_pass_both_the_baseline_and_the_target():
    found = verdict({"old": 12 + 0 * WOBBLE, "better": 11 + WOBBLE}, baseline="old", target=10)
    assert (found["status"], found["qualified"], found["choice"], found["action"]) == ("clear", [], "old", "keep")


@pytest.mark.parametrize(("gap", "decision"), [(0.1, {}), (0.6, {"baseline": "B", "margin": 0.5})])
def test_the_data_needed_gives_a_t_test_beyond_the_margin_a_power_of_80_percent(gap, decision):
    found = verdict({"A": 10 + 0 * WOBBLE, "B": 10 + gap + WOBBLE}, **decision)
    needed = TTestPower().solve_power(0.1 / WOBBLE.std(ddof=1), alpha=0.05, power=0.8)
    assert 100 * found["data_needed"] == approx(needed, rel=0.05)
    assert found["data_needed_range"]["low"] < found["data_needed"] < found["data_needed_range"]["high"]
    assert found["data_needed_for"] == ("A" if decision else None)


def test_a_model_that_any_rival_beats_is_not_too_close_to_call():
    found = verdict(
        {"A": 20 + 9 * WOBBLE, "B": 20.5 + 9 * WOBBLE, "steady": 21 + 0 * WOBBLE, "copy": 21.1 + 0 * WOBBLE}
    )
    assert found["too_close_to_call"] == ["steady"]


def test_with_too_few_periods_the_groups_alone_give_a_verdict_that_qualifies_nobody():
    y, models, _ = random_case(0, 80, (1, 3))
    layout = {"time": np.arange(80) % 2, "group": np.arange(80) // 2, "decision": {"baseline": "m1", "margin": "5%"}}
    found = analysis(y, models, **layout)["verdict"]
    over_groups = analysis(y, models, **layout, dataset={"dependence": "group"})["verdict"]
    assert (found["status"], found["action"], over_groups["action"]) == ("too_few", "keep", "adopt")
    expected = over_groups | {"qualified": [], "choice": "m1", "action": "keep"}
    assert leaves(found["on_these_periods"]) == approx(leaves(expected), abs=1e-12)
    assert analysis(y, models, time=layout["time"])["verdict"]["on_these_periods"] is None


@pytest.mark.parametrize(
    ("cases", "layout", "shortfall"),
    [
        (19, {}, {"of": "cases", "have": 19, "need": 20}),
        (20, {}, None),
        (40, {"group": np.arange(40) % 4}, {"of": "effective_groups", "have": 4, "need": 5}),
        (40, {"group": np.arange(40) % 5, "weight": np.full(40, 0.1)}, None),
        (40, {"group": np.maximum(np.arange(40), 29)}, {"of": "effective_groups", "have": 2, "need": 5}),
        (21, {"weight": [20] + [1] * 20}, {"of": "effective_cases", "have": 1600 / 420, "need": 5}),
        (442, {"group": np.arange(442) % 5}, None),
        (44, {"time": np.arange(44) % 2}, {"of": "periods", "have": 2, "need": 3}),
        (48, {"time": np.arange(48) % 3}, None),
        (23, {"time": np.arange(23), "dataset": {"horizon": 8}}, {"of": "periods", "have": 23, "need": 24}),
    ],
)
def test_too_few_follows_from_the_layout_however_large_the_gap(cases, layout, shortfall):
    errors = {"old": np.full(cases, 100), "new": np.ones(cases)}
    found = of_errors(errors, decision={"baseline": "old", "target": 50}, **layout)["verdict"]
    if shortfall is None:
        assert (found["status"], found["action"]) == ("clear", "adopt")
        return
    assert found["shortfalls"] == [approx(shortfall)]
    assert (found["status"], found["contenders"], found["qualified"]) == ("too_few", ["new", "old"], [])
    assert found["gaps"] == {"old": approx({"value": 99, "low": None, "high": None})}


def trending(periods):
    trend = np.linspace(50, 70, periods)
    return trend + np.random.default_rng(0).normal(size=periods), {"good": trend, "flat": np.full(periods, 50.0)}


@pytest.mark.parametrize("metric", ["mae", "rmse", "r2", "wape", "pinball", "median_ae"])
@pytest.mark.parametrize("periods", [48, 200])
def test_a_flat_forecast_of_a_trend_does_not_spoil_a_clear_verdict(metric, periods):
    y, models = trending(periods)
    found = analysis(y, models, metric, time=np.arange(periods), metrics=SETTINGS, decision={"baseline": "flat"})
    assert (found["verdict"]["status"], found["verdict"]["action"]) == ("clear", "adopt")
    gap = found["verdict"]["gaps"]["flat"]
    assert 0 < gap["low"] < gap["value"] < gap["high"]


def test_a_perfect_model_clearly_beats_a_flat_forecast_of_a_trend():
    y, models = trending(100)
    assert analysis(y, models | {"good": y}, time=np.arange(100))["verdict"]["status"] == "clear"


def test_a_rival_that_fails_in_one_long_spell_is_too_close_to_call():
    y, models, _ = random_case(0, 120, (1, 1))
    models["m1"][:50] += 40
    assert analysis(y, models, time=np.arange(120))["verdict"]["status"] == "too_close"


@pytest.mark.parametrize(("rise", "status"), [(2.5, "too_close"), (5, "clear")])
def test_a_drifting_rival_is_beaten_only_if_it_drifts_far(rise, status):
    steady = 1 + WOBBLE / 10
    found = of_errors({"steady": steady, "drifting": steady + np.linspace(0, rise, 100)}, time=range(100))
    assert found["verdict"]["status"] == status
