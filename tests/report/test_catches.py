"""What page one says could change the reader's mind, on data built to have that one fault."""

import re

import numpy as np
import pandas as pd
import pytest

from evalreport import evaluate
from evalreport.report.words.catch import Bearing, Catch, compete
from tests.report.test_sentences import ACTUAL, CASES, CLEAR, misses, requirement, scored, words
from tests.support import evaluate_columns

ROW = np.arange(CASES)
UNBIASED = {"guardrails": [{"metric": "bias_percent", "between": [-1, 1]}]}


def of_models(models, columns, dataset=None, **decision):
    config = {
        "decision": {"primary_metric": "mae", **decision},
        "datasets": {"d": {"path": "d.csv", "actual": "y", **(dataset or {})}},
        "models": models,
    }
    return evaluate(config, {"d.csv": pd.DataFrame({"y": ACTUAL, **columns})})


def test_a_guardrail_that_stops_the_leader_is_named_with_its_number():
    results = scored({"old": misses(60, 5), "low": 0.98 * ACTUAL}, decision={"baseline": "old", **UNBIASED})
    assert "Keep old: low fails a guardrail." in words(results)
    assert "better than old. But a guardrail rules out low. low runs" in words(results)
    assert "low runs 2.0% too low in total; the limit is 1% either way." in words(results)
    assert requirement(results.data, "low").startswith("low does not qualify. It fails a guardrail. low runs 2.0%")


def test_without_a_baseline_a_guardrail_hands_the_choice_on():
    said = words(scored({"fair": misses(60, 5), "low": 0.98 * ACTUAL}, decision=UNBIASED))
    assert "Use fair." in said
    assert "low has the best score, but fails a guardrail. Only fair passes every guardrail." in said


def test_a_baseline_that_breaks_a_guardrail_itself_is_not_told_to_be_kept():
    models = {"old": {"facts": {"latency": 25}}, "new": {"facts": {"latency": 9}}}
    columns = {
        "old": misses(10),
        "new": np.where(ROW < 20, misses(12), misses(5)),
        "area": np.where(ROW < 20, "no", "x"),
    }
    guardrails = [{"metric": "mae", "by": "area", "worse_by_at_most": "2%"}, {"fact": "latency", "at_most": 20}]
    said = words(of_models(models, columns, {"segments": "area"}, baseline="old", guardrails=guardrails))
    assert "Neither model passes every guardrail, so old stays by default." in said
    assert "Where area is no, the MAE of new is 20.0% worse than that of old; it must be at most 2% worse." in said
    assert "The declared latency of old is 25; it must be at most 20." in said


@pytest.mark.parametrize("level", [None, "total"])
def test_a_level_that_changes_the_leader_is_told_with_bias_as_its_cause(level):
    columns = {"noisy": misses(100, 5), "low": ACTUAL - 60, "week": ROW // 10, "store": ROW % 10}
    columns["noisy"] += 10
    dataset = {"time": "week", "group": "store", "levels": {"total": {"by": []}}}
    said = words(of_models(["noisy", "low"], columns, dataset, **({"level": level} if level else {})))
    if level:
        assert "Use noisy for forecasts added up to one total. Added up to one total, noisy misses by 100" in said
        assert "Not for single stores." in said
    else:
        assert "Use low for single stores." in said
        assert "Not for totals. Added up to one total, the error of low is 6.0 times as much as that of noisy, " in said
        assert "because low runs 3.0% too low." in said


def test_only_a_large_bias_is_told():
    assert "a runs low. In total, its predictions are 40.0% too low." in words(scored({"a": 0.6 * ACTUAL}))
    assert not re.search("runs low|% too low", words(scored({"a": 0.99 * ACTUAL})))


@pytest.mark.parametrize(("factor", "is_told"), [(1.5, True), (1.1, False)])
def test_a_large_segment_that_is_far_off_is_told_though_the_total_is_right(factor, is_told):
    few = ROW < 100
    actual = np.where(few, 10.0, 1000)
    columns = {"y": actual, "m": np.where(few, factor * actual, actual - 5), "kind": np.where(few, "few", "many")}
    said = words(of_models(["m", "n"], columns | {"n": actual + 8}, {"segments": "kind"}))
    assert ("Those of n were 80.0% too high." in said) is is_told
    assert ("in places" in said) is is_told
    assert (
        "m runs high in places. Where kind is few, its predictions were 50.0% too high in total." in said
    ) is is_told


def test_a_short_test_is_told_beside_a_recommendation_however_full_the_page(monkeypatch):
    monkeypatch.setattr("evalreport.report.words.front._WORDS", 0)
    options = {"columns": {"week": ROW // 50, "store": ROW % 50}, "dataset": {"time": "week", "group": "store"}}
    adopted, kept = (words(scored(CLEAR, decision={"baseline": model}, **options)) for model in ("old", "new"))
    assert "Replace old" in adopted
    assert "The test has only 4 weeks." in adopted
    assert "The test has only" not in kept


def test_a_newest_period_that_is_much_worse_is_told_with_its_date():
    months = pd.date_range("2020-01-01", periods=20, freq="MS").repeat(10)
    options = {"columns": {"t": months}, "dataset": {"time": "t"}}
    said = words(scored({"a": np.where(ROW >= 190, misses(25), misses(5)), "b": misses(20)}, **options))
    assert "a did much worse of late. In the newest data (August 2021), it misses by 25.00 kg on average" in said
    assert "conditions like those tested: January 2020 to August 2021." in said
    assert "of late" not in words(scored(CLEAR, **options))


@pytest.mark.parametrize(("width", "is_told"), [(5, True), (10, False)])
def test_ranges_that_miss_too_often_are_told(width, is_told):
    sizes = np.select([ROW % 10 < 5, ROW % 10 < 8], [1, 8], 20)
    columns = {"a": ACTUAL + sizes, "lo": ACTUAL + sizes - width, "hi": ACTUAL + sizes + width}
    said = words(of_models({"a": {"quantiles": {0.1: "lo", 0.9: "hi"}}}, columns))
    assert ("The 80% range of a held only 50.0% of the outcomes." in said) is is_told
    assert ("too narrow" in said) is is_told


def test_overrides_that_hurt_and_the_cases_filled_in_are_told():
    columns = {"system": misses(5, 1), "planner": np.where(ROW < 50, misses(9, 2), np.nan)}
    said = words(of_models({"system": {}, "planner": {"fallback": "system"}}, columns))
    assert "The overrides hurt. On the 50 cases where planner gave its own prediction" in said
    assert "150 predictions of planner were filled in from system." in said


def test_another_metric_is_asked_about_the_decision_and_not_the_lead():
    spiky = np.where(ROW % 40 == 0, misses(45), misses(5))
    results = scored({"old": misses(10), "new": spiky}, decision={"baseline": "old"})
    assert results.data["datasets"]["data"]["sensitivity"]["leaders"]["rmse"] == ["new"]
    assert "Yes. If large misses count extra (RMSE), old would stay, as the gain of new would not be shown" in words(
        results
    )
    assert "MSE," not in words(results).replace("RMSE", "")


def test_no_percentage_is_taken_of_a_score_near_zero():
    models = {"mean": np.full(CASES, ACTUAL.mean() + 1), "new": misses(100, 5)}
    said = words(evaluate_columns(ACTUAL, models, "r2", decision={"baseline": "mean", "margin": "2%"}))
    assert "97% less squared error" in said
    assert "better than mean (by squared error), more than the 2% gain required" in said
    assert ",000%" not in said


def test_labels_stand_for_names_and_a_right_to_left_one_is_isolated(tmp_path):
    results = of_models({"old": {"label": "יער"}, "new": {"label": "v2: boosted"}}, CLEAR, baseline="old")
    assert "Replace “\u2068יער\u2069” with “v2: boosted”." in repr(results)
    results.write(tmp_path, "html,md")
    assert "**Replace *\u2068יער\u2069* with *v2: boosted*.**" in (tmp_path / "summary.md").read_text(encoding="utf-8")
    assert "<bdi>יער</bdi> with <bdi>v2: boosted</bdi>" in (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "\u2068" not in (tmp_path / "results.json").read_text(encoding="utf-8")


def test_catches_compete_by_bearing_and_only_lesser_ones_give_way_to_the_room():
    catches = [Catch(bearing.name, bearing, "Lead.", "Two words.") for bearing in Bearing]
    first, rest = compete(catches, room=0)
    assert [catch.code for catch in first + rest] == ["DECIDES", "REVERSES", "WEIGHS", "QUALIFIES", "BACKGROUND"]
    assert len(first) == 3
    assert len(compete(catches, room=100)[0]) == 4
