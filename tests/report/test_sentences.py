"""Each branch of page one's words, on errors built so that the truth is known."""

import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from evalreport import evaluate
from evalreport.metrics.catalogue import METRICS
from evalreport.report import terminal
from evalreport.report.words.digits import Digits, rough, rough_beside
from evalreport.results.evaluation import ResultsFile
from tests.support import evaluate_columns, write_config

CASES = 200
ACTUAL = 1000 + 10.0 * np.arange(CASES)
SWING = np.tile([1.0, -1.0, -1.0, 1.0], CASES // 4)
DIRECTION = np.tile([1.0, -1.0], CASES // 2)


def misses(size, swing=0.0):
    """Predictions whose MAE is `size`, with misses alternately `swing` above and below it."""
    return ACTUAL + DIRECTION * (size + swing * SWING)


def scored(models, cases=CASES, **options):
    options.setdefault("outcome", {"unit": "kg"})
    return evaluate_columns(ACTUAL[:cases], {name: values[:cases] for name, values in models.items()}, **options)


def unquoted(text):
    return " ".join(re.sub("[“”]", "", text).split())


def words(results):
    return unquoted(repr(results))


def requirement(content, model):
    return unquoted(terminal.requirement(ResultsFile(content), model))


def page(results, folder):
    results.write(folder, "html")
    text = (folder / "report.html").read_text(encoding="utf-8").partition("<body>")[2]
    return " ".join(re.sub("<[^>]+>", " ", re.sub("</code>|</?bdi[^>]*>", "", text)).replace("&#39;", "'").split())


CLEAR = {"old": misses(10, 1), "new": misses(8, -1)}
CLOSE = {"old": misses(10, 4), "new": misses(9.5, -4)}

PAGE_ONE = {
    "clear": (CLEAR, {}, ["Use new.", "8.00 kg on average, against 10.00 kg for old: 20% less", "more than chance"]),
    "close": (
        CLOSE,
        {},
        [
            "Undecided: new is ahead, but by too little to call.",
            "old is too close to new to call. old could be up to 0.62 kg better",
            "Settling it would take",
        ],
    ),
    "far behind, yet not ruled out": (
        {"steady": misses(10), "wild": np.where(np.arange(CASES) < 3, misses(600), misses(5))},
        {},
        ["The test cannot rule out wild as best, despite larger errors."],
    ),
    "adopt": (
        CLEAR,
        {"baseline": "old", "margin": "5%"},
        ["Replace old with new.", "17% to 23% better", "than the 5% gain"],
    ),
    "margin in units": (CLEAR, {"baseline": "old", "margin": 1}, ["1.72 to 2.28 kg better", "the 1 kg gain required"]),
    "short of the margin": (
        CLEAR,
        {"baseline": "old", "margin": "30%"},
        [
            "Keep old: new does not beat it by 30%.",
            "17% to 23% better than old, short of the 30% gain required",
        ],
    ),
    "margin not shown": (CLOSE, {"baseline": "old", "margin": "2%"}, ["so the 2% gain required is not shown"]),
    "gain not shown": (
        CLOSE,
        {"baseline": "old"},
        [
            "Undecided: new is ahead of old, but not shown to beat it.",
            "at worst 6.6% worse than old, and at best 15.4% better",
            "old stays by default",
        ],
    ),
    "worse": (
        CLEAR,
        {"baseline": "new"},
        ["Keep new: old does not beat it.", "old is 21% to 30% worse than new."],
    ),
    "no worse than": (
        CLEAR,
        {"baseline": "new", "margin": "-40%"},
        ["old can stand in for new.", "within the 40% loss allowed"],
    ),
    "too much worse": (
        CLEAR,
        {"baseline": "new", "margin": "-1%"},
        ["old does not come within 1% of it.", "beyond the 1% loss allowed"],
    ),
    "allowance not shown": (
        CLOSE,
        {"baseline": "new", "margin": "-1%"},
        ["Keep new: old is not shown to come within 1% of it."],
    ),
    "target met": (CLEAR, {"target": 9}, ["Use new: it meets the target of 9 kg.", "old misses it."]),
    "target missed": (CLEAR, {"target": 5}, ["No model meets the target of 5 kg; new comes closest."]),
    "target not shown": (
        CLEAR,
        {"target": 8},
        ["Undecided: new is not shown to meet the target", "by too little to rule out chance"],
    ),
    "better but off target": (
        CLEAR,
        {"baseline": "old", "target": 5},
        ["No model meets the target of 5 kg; new comes closest.", "new misses the target"],
    ),
    "candidate loses": (CLEAR, {"candidate": "old"}, ["old is not the best model.", "not the declared candidate"]),
    "candidate undecided": (CLOSE, {"candidate": "new"}, ["Undecided: new is ahead, but by too little to call."]),
    "two qualify": (CLOSE | {"base": misses(30)}, {"baseline": "base"}, ["Replace base with new.", "old also passes"]),
    "erratic leader": (
        {"base": misses(10), "erratic": misses(9, 9), "steady": misses(9.5, 0.1)},
        {"baseline": "base"},
        ["Replace base with steady.", "erratic has the best score (9.00 kg), but"],
    ),
    "tie": ({"a": misses(5, 2), "b": misses(5, -2)}, {}, ["Undecided: a and b tie.", "the same as b"]),
    "identical": ({"a": misses(5, 2), "b": misses(5, 2)}, {}, ["a and b tie.", "the same prediction on every case"]),
    "perfect": ({"a": ACTUAL, "b": misses(5, 2)}, {}, ["Use a.", "100% less", "be true. a equals the outcome"]),
    "far worse": ({"a": misses(2, 1), "b": misses(9, 1)}, {"candidate": "b"}, ["4.5 times as much"]),
    "alone": (
        {"a": misses(5, 2)},
        {},
        ["a misses by 5.00 kg on average.", "could be 4.72 to 5.30 kg", "only model"],
    ),
    "alone as the baseline": ({"a": misses(5, 2)}, {"baseline": "a"}, ["a misses by 5.00 kg on average."]),
    "alone on target": ({"a": misses(5, 2)}, {"target": 6}, ["a meets the target of 6 kg."]),
    "alone off target": ({"a": misses(5, 2)}, {"target": 4}, ["a misses the target of 4 kg."]),
    "alone near target": ({"a": misses(5, 2)}, {"target": 5}, ["a is not shown to meet the target of 5 kg."]),
    "metrics disagree": (
        {"spiky": misses(5, 5), "steady": misses(6)},
        {},
        ["differently? Yes. If large misses count extra (RMSE), steady would be chosen."],
    ),
    "metrics agree": ({"old": misses(10, 1), "new": misses(5, 1)}, {}, ["differently? No. Six others were tried."]),
    "identical to the baseline": (
        {"old": misses(5, 2), "copy": misses(5, 2)},
        {"baseline": "old"},
        ["copy does exactly as well as old."],
    ),
    "tied challengers": (
        {"old": misses(9), "a": misses(5, 2), "b": misses(5, -2)},
        {"baseline": "old"},
        ["Replace old with a or b: they tie."],
    ),
    "clear, yet not at the stricter level": (
        {"old": misses(10), "new": misses(9.4, 4), "poor": misses(20)},
        {"baseline": "old"},
        ["Undecided: new is ahead of old", "Intervals are at 97.5%, not 95%, as 2 models face the baseline."],
    ),
    "ties under most metrics": (
        {"a": ACTUAL + 5, "b": ACTUAL - 5},
        {"primary_metric": "rmsle"},
        ["Use a.", "there would be no clear winner"],
    ),
    "none of several": (CLEAR | {"third": misses(12, 1)}, {"baseline": "new"}, ["Keep new: no other model beats it."]),
    "one test each": (
        {"base": misses(10, 9), "steady": misses(9.5), "twin": misses(9.4, 9)},
        {"baseline": "base", "target": 9.6},
        ["Undecided: twin is not shown to meet the target of 9.6 kg."],
    ),
    "worse than the mean": ({"a": misses(700), "b": misses(800)}, {}, ["are poor. By squared error, a is worse than"]),
}


@pytest.mark.parametrize("name", PAGE_ONE)
def test_page_one_says_what_the_numbers_show(name):
    models, decision, expected = PAGE_ONE[name]
    said = words(scored(models, decision=decision))
    for part in expected:
        assert part in said


def test_a_higher_is_better_metric_is_not_told_as_a_percentage_less():
    said = words(scored(CLEAR, metric="within", metrics={"within": {"tolerance": 9}}, decision={"baseline": "old"}))
    assert "new is within 9 kg on 100.0% of cases, against 50.0% for old." in said
    assert "percentage points better than old" in said


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"cases": 1}, "the data has 1 case, where 20 are needed"),
        ({"cases": 19, "decision": {"baseline": "old"}}, "Undecided: new is ahead, but there is too little data"),
        ({"columns": {"w": [1000] + [1] * 199}, "dataset": {"weight": "w"}}, "cases count as only 1.4, where 5 are"),
        ({"columns": {"clinic": np.arange(200) % 4}, "dataset": {"group": "clinic"}}, "has 4 clinics, where 5 are"),
        ({"columns": {"g": np.arange(200).clip(0, 9)}, "dataset": {"group": "g"}}, "10 groups so unequal"),
        ({"columns": {"week": np.arange(200) % 2}, "dataset": {"time": "week"}}, "With 1 more week, a verdict"),
        ({"columns": {"t": np.arange(200) % 11}, "dataset": {"time": "t", "horizon": 4}}, "12 are needed because the"),
        ({"cases": 40, "metric": "p95_ae"}, "the data has 40 cases, where 73 are needed"),
    ],
)
def test_too_little_data_names_the_limit_and_claims_nothing(options, expected):
    said = words(scored(CLEAR, **options))
    assert expected in said
    assert not re.search("more than chance|Replace|Use |too close|qualif", said)


@pytest.mark.parametrize(
    ("dataset", "expected"),
    [
        ({"time": "day", "group": "clinic"}, "The verdict is for these 4 clinics only."),
        ({"time": "day", "group": "store_id", "dependence": "group"}, "The verdict is for these 50 days only"),
        ({"time": "day", "dependence": "none"}, "As declared, the cases count as independent"),
    ],
)
def test_page_one_says_whom_the_verdict_is_for(dataset, expected):
    row = np.arange(CASES)
    columns = {"day": row // 4, "clinic": row % 4, "store_id": row % 4 + 4 * (row // 40)}
    assert expected in words(scored(CLEAR, columns=columns, dataset=dataset))


@pytest.mark.parametrize(
    ("predictions", "decision", "expected"),
    [
        (misses(10), {}, "Use model: it beats the naive forecast."),
        (misses(550, 100), {}, "model does not beat the naive forecast."),
        (misses(495, 100), {}, "model is ahead of the naive forecast, but not shown to beat it."),
        (misses(495, 100), {"margin": "-20%"}, "model is within the allowed margin of the naive forecast."),
        (misses(10), {"target": 5}, "No model meets the target of 5; model comes closest."),
    ],
)
def test_a_naive_baseline_is_beaten_and_never_replaced_or_kept(predictions, decision, expected):
    config = {
        "decision": {"primary_metric": "mae", "baseline": "mean", **decision},
        "datasets": {"data": {"path": "data.csv", "actual": "y", "history": {"path": "past.csv"}}},
        "models": {"model": {}, "mean": {"naive": "mean"}},
    }
    frames = {"data.csv": pd.DataFrame({"y": ACTUAL, "model": predictions}), "past.csv": pd.DataFrame({"y": ACTUAL})}
    said = words(evaluate(config, frames))
    assert expected in said
    assert not re.search("Replace|Keep", said)


def test_a_metric_against_the_declared_costs_is_a_caution_that_names_the_other_winner():
    said = words(scored({"low": ACTUAL - 4, "high": ACTUAL + 5}, costs={"under": 3, "over": 1}))
    assert "The primary metric, MAE, does not match the declared costs." in said
    assert "If misses count at their declared cost, high would lead instead. The declared metric still decides." in said


def test_the_saving_is_given_per_year_with_its_interval():
    costs = {"under": 2, "over": 2, "currency": "EUR", "cases_per_year": 1000}
    said = words(scored(CLEAR, decision={"baseline": "old"}, costs=costs))
    assert "new saves about 4,000 EUR a year (95% interval: 3,400 to 4,600)" in said


def test_an_excluded_case_that_was_the_hardest_is_on_page_one():
    results = evaluate_columns([0, 0, 0], {"A": [1, 1, 10], "B": [2, 2, None]}, dataset={"missing": "common"})
    assert "Yes, on those kept. On 2 cases; another 1 was left out, as B did not predict it." in words(results)
    assert "The excluded case was the hardest for A" in words(results)


def test_excluded_cases_that_were_easier_are_called_so_in_the_body_alone(tmp_path):
    results = evaluate_columns([0, 0, 0], {"A": [4, 4, 1], "B": [5, 5, None]}, dataset={"missing": "common"})
    easier = "For A the excluded cases were easier than the rest: it missed them by 1.00 on average"
    assert easier in page(results, tmp_path)
    assert "easier" not in words(results)


def test_a_segment_is_said_to_reverse_only_when_that_is_shown(tmp_path):
    north = np.arange(CASES) < 40
    options = {"columns": {"region": np.where(north, "north", "south")}, "dataset": {"segments": "region"}}
    real = scored({"a": np.where(north, misses(9, 1), misses(5)), "b": misses(7)}, **options)
    assert "Where region is north, b is shown to beat a: MAE 7.00 against 9.00 kg." in words(real)
    assert "Leaving out the cases where region is south would put b first overall." in page(real, tmp_path)
    chance = scored({"a": np.where(north, misses(7.1, 3), misses(5)), "b": misses(7)}, **options)
    assert "shown to beat" not in words(chance)
    assert "a is ahead of b in 1 of 2 segments In no segment is any model shown to beat a" in page(chance, tmp_path)


def test_page_one_names_the_segments_that_miss_a_target_met_overall():
    north = np.arange(CASES) < 40
    options = {"columns": {"region": np.where(north, "north", "south")}, "dataset": {"segments": "region"}}
    said = words(scored({"a": np.where(north, misses(9), misses(5))}, decision={"target": 7}, **options))
    assert "On these cases a misses the target where region is north (9.00 kg)." in said


def test_with_too_few_periods_page_one_says_how_steadily_the_leader_led():
    said = words(scored(CLEAR, columns={"week": np.arange(CASES) // 40}, dataset={"time": "week", "horizon": 2}))
    assert "It was ahead in all 5 weeks." in said


def test_with_one_period_page_one_says_what_the_groups_alone_show():
    columns = {"week": np.zeros(CASES, int), "store": np.arange(CASES) // 5}
    said = words(scored(CLEAR, columns=columns, dataset={"time": "week", "group": "store"}))
    assert "For this week only, judged across the stores, the lead of new is clear." in said


def test_a_score_with_no_upper_bound_is_not_said_to_meet_a_target():
    said = words(scored({"a": ACTUAL + 50 * (np.arange(CASES) == 0)}, decision={"target": 9}))
    assert "no bound can be given on how bad its score could be" in said


def test_page_one_says_when_weights_leave_few_cases():
    said = words(scored(CLEAR, columns={"w": [200] * 5 + [1] * 195}, dataset={"weight": "w"}))
    assert "cases are weighted by w, so the data counts as about 7.1 cases" in said


def test_a_late_change_of_metric_that_changes_the_choice_is_a_caution(tmp_path):
    pd.DataFrame({"y": ACTUAL, "old": misses(6), "new": misses(5, 5)}).to_csv(tmp_path / "data.csv", index=False)
    for metric in ("rmse", "mae"):
        decision = {"primary_metric": metric, "baseline": "old"}
        config = {
            "decision": decision,
            "datasets": {"d": {"path": "data.csv", "actual": "y"}},
            "models": ["old", "new"],
        }
        said = words(evaluate(write_config(tmp_path, config)))
    assert "Replace old with new." in said
    assert "in which large misses count extra (RMSE), no model would have been chosen over the baseline." in said


def test_a_segment_that_cannot_be_scored_is_not_counted_as_lost(tmp_path):
    options = {"columns": {"site": ["lone"] + ["main"] * 199}, "dataset": {"segments": "site"}}
    text = page(scored(CLEAR, metric="r2", name_cases=True, **options), tmp_path)
    assert "new is ahead of old in the only segment where R² is defined" in text
    assert "Undefined: the actuals are constant." in text


def test_a_hair_of_a_gap_gets_no_estimate_of_cases():
    assert "times as much data, or perhaps far more" in words(scored({"a": misses(10, 4), "b": misses(9.95, -4)}))


def test_a_run_that_leaves_the_deciding_data_unopened_recommends_nothing():
    datasets = {name: {"path": "data.csv", "actual": "y"} for name in ("validation", "holdout")}
    decision = {"primary_metric": "mae", "baseline": "old", "dataset": "holdout"}
    config = {"decision": decision, "datasets": datasets, "models": list(CLEAR)}
    said = words(evaluate(config, {"data.csv": pd.DataFrame({"y": ACTUAL, **CLEAR})}, dataset="validation"))
    assert "On validation, new is ahead. This is no decision: that needs holdout." in said
    assert "Replace" not in said


@given(st.floats(7, 13), st.floats(0, 6), st.sampled_from(["60%", "-1%", 5]))
def test_the_margin_that_the_data_is_said_to_support_passes(size, swing, declared):
    models = {"old": misses(10, 1), "new": misses(size, -swing)}
    said = requirement(scored(models, decision={"baseline": "old", "margin": declared}).data, "new")
    if supported := re.search(r"pass [^.]*?(?:\.\d[^.]*?)?margin of (−?[\d.]*\d%?)", said):
        margin = supported[1].replace("−", "-")
        assert scored(models, decision={"baseline": "old", "margin": margin}).verdict["qualified"] == ["new"]
    else:
        assert declared == "-1%"


def test_a_tie_is_broken_and_never_told_as_a_lead_that_changes(tmp_path):
    text = page(evaluate_columns([20, 25, 30, 40], {"spiky": [21, 24, 31, 33], "steady": [22, 23, 32, 36]}), tmp_path)
    assert "The tie is also broken under 5 other metrics." in text
    assert "The tie is broken under" in text
    assert not re.search("lead (also )?changes|changes the lead", text)


def test_the_audit_trail_records_a_tie_as_a_tie(tmp_path):
    pd.DataFrame({"y": ACTUAL, "a": misses(5, 2), "b": misses(5, -2)}).to_csv(tmp_path / "data.csv", index=False)
    config = {"decision": {"primary_metric": "mae"}, "datasets": {"d": {"path": "data.csv", "actual": "y"}}}
    text = page(evaluate(write_config(tmp_path, config | {"models": ["a", "b"]})), tmp_path)
    assert "a tied for first by MAE." in text


def test_a_cost_ratio_that_comes_from_the_quantile_is_not_called_a_price(tmp_path):
    text = page(scored(CLEAR, metric="pinball", metrics={"pinball": {"quantile": 0.8}}), tmp_path)
    assert "By the declared quantile, too low costs 4 times as much as too high." in text
    assert "By the declared prices" not in text


def test_the_sections_state_each_crossover(tmp_path):
    actual = [50] * 4
    text = page(evaluate_columns(actual, {"A": [50, 50, 50, 40], "B": [47] * 4}), tmp_path)
    assert "A has the smallest errors at first, and the lead passes to B at 1.15." in text
    assert "A is the closer on 3 cases and B on 1." in text
    assert "R² is undefined because the actuals are constant." in text
    text = page(evaluate_columns(actual, {"low": [46] * 4, "high": [56] * 4}), tmp_path)
    assert "low is cheapest until too low costs 1.5 times as much as too high, when high takes over." in text
    assert "high predicts 10.00 higher than low" in text
    assert "No model has smaller errors than low" in text
    assert "No rival does better than low on any single case." in text


@pytest.mark.parametrize(
    ("models", "decision", "model", "expected"),
    [
        (CLEAR, {}, "new", "new qualifies. The lead of new over old is more than chance"),
        (CLEAR, {}, "old", "only a clear leader qualifies"),
        (CLEAR, {"baseline": "old"}, "old", "It is the baseline"),
        (CLEAR, {"candidate": "old"}, "new", "Only the candidate, old, was on trial."),
        ({"a": misses(5)}, {}, "a", "it has no test to pass"),
    ],
)
def test_the_gate_says_why(models, decision, model, expected):
    assert expected in requirement(scored(models, decision=decision).data, model)


@given(st.data())
def test_any_small_evaluation_gives_whole_sentences(tmp_path, data):
    cases, count = data.draw(st.sampled_from([1, 2, 5, 24, 80])), data.draw(st.integers(1, 4))
    random = np.random.default_rng(data.draw(st.integers(0, 1000)))
    unit = data.draw(st.sampled_from([1, 1e-9, 1e12]))
    actual = random.integers(1, data.draw(st.sampled_from([2, 30])), cases) * unit
    models = {f"m{n}": actual + random.integers(0, data.draw(st.integers(1, 3)), cases) * unit for n in range(count)}
    metric = data.draw(
        st.sampled_from(
            [
                key
                for key, one in METRICS.items()
                if one.ranks and set(one.needs) <= {"prices"} and key not in ("r2", "deviance")
            ]
        )
    )
    results = evaluate_columns(
        actual,
        models,
        metric,
        columns={"t": np.arange(cases) // 2, "g": np.arange(cases) % 7, "w": random.integers(1, 4, cases)},
        dataset=data.draw(st.sampled_from([{}, {"time": "t", "horizon": 1}, {"group": "g", "weight": "w"}]))
        | {"segments": "g"},
        decision=data.draw(st.sampled_from([{}, {"baseline": "m0", "margin": "-1%"}, {"baseline": "m0", "target": 2}])),
        metrics={"pinball": {"quantile": 0.8}, "within": {"tolerance": unit}},
        costs={"over": 1, "under": [{"per_unit": 2, "fee": 1}], "cases_per_year": 100},
    )
    assert not re.search(
        r"\b(None(?!:)|nan|inf)\b|[{}]|\.\.| \.| ,|\b1 cases", words(results) + page(results, tmp_path)
    )


@given(st.lists(st.floats(1e-12, 1e15), min_size=2, max_size=6), st.floats(2e-9, 1e-2))
def test_different_scores_never_print_alike(values, nudge):
    nudged = values[0] * (1 + nudge)
    digits = Digits.for_values([*values, nudged])
    assert digits(values[0]) != digits(nudged)


@given(st.floats(-1e9, 1e9).filter(lambda value: abs(value) > 1e-6))
def test_a_bound_is_rounded_outward(value):
    low, high = (float(rough(value, toward=toward).replace(",", "").replace("−", "-")) for toward in (-1, 1))
    slack = 1e-9 * abs(value)
    assert low - slack <= value <= high + slack
    assert high - low <= 0.11 * abs(value)


@pytest.mark.parametrize(
    ("value", "limit", "toward", "expected"),
    [(-2.9843, -3, -1, "−2.99"), (-23.71, -25, -1, "−24"), (2.46, 2.45, -1, "2.46"), (99.6, 100, 0, "99.6")],
)
def test_a_number_has_just_the_digits_that_keep_it_on_its_side_of_a_limit(value, limit, toward, expected):
    assert rough_beside(value, limit, toward) == expected
