"""Levels of aggregation, against pandas' groupby and utilsforecast."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from utilsforecast import losses

from evalreport.errors import DataError
from tests.cases.backtests import MODELS, backtest, remarks, scores
from tests.support import evaluate_columns

BY_STATE, TOTAL = {"by": ["state"]}, {"by": []}
GROUPINGS = [[], ["state"], ["state", "kind"], ["unique_id"]]


def errors(sums):
    return sums[MODELS].sub(sums["y"], axis=0)


def assert_sums(level, sums):
    assert level["cases"] == len(sums)
    assert scores(level, "mae") == pytest.approx(errors(sums).abs().mean().tolist())
    assert scores(level, "bias_percent") == pytest.approx((100 * errors(sums).sum() / sums["y"].abs().sum()).tolist())


def scaled(loss, sums, history, season):
    """utilsforecast's score for each series and origin."""
    runs = sums.groupby("cutoff") if "cutoff" in sums else [(None, sums)]
    columns = ["unique_id", "ds", "y"]
    return pd.concat(loss(run[[*columns, *MODELS]], MODELS, season, history[columns]) for _, run in runs)


def assert_scales(level, sums, history, season):
    assert scores(level, "rmsse") == pytest.approx(scaled(losses.rmsse, sums, history, season)[MODELS].mean().tolist())
    changes = history.groupby("unique_id")["y"].apply(lambda past: past.diff(season).abs().mean())
    mase = errors(sums).abs().div(sums["unique_id"].map(changes), axis=0).mean()
    assert scores(level, "mase") == pytest.approx(mase.tolist())


@pytest.mark.parametrize(("seed", "freq", "season"), [(0, "D", 7), (1, "W-SAT", 1), (2, "ME", 12), (3, "B", 5)])
def test_sums_across_series_and_their_history(seed, freq, season):
    data = backtest(seed, freq, spacing=2 + seed)
    found = data.results({str(by): {"by": by} for by in GROUPINGS}, season=season)["datasets"]["data"]
    for by in GROUPINGS:
        level, sums = found["levels"][str(by)], data.summed(data.cases, by)
        assert_sums(level, sums)
        assert_scales(level, sums, data.summed(data.history, by), season)
        assert level["design"]["horizon"] == found["design"]["horizon"]
        assert level["design"]["groups"] == (sums["unique_id"].nunique() if by else None)
        assert not level["remarks"]
    assert_scales(found, data.cases, data.history, season)


def test_weights_add_up_as_in_wrmsse():
    data = backtest(4)
    found = data.results({"state": BY_STATE}, weight="w")["datasets"]["data"]
    for scoring, by in ((found, ["unique_id"]), (found["levels"]["state"], ["state"])):
        sums = data.summed(data.cases, by)
        each = scaled(losses.rmsse, sums, data.summed(data.history, by), 1)
        weight = each["unique_id"].map(sums.groupby("unique_id")["w"].first())
        assert scores(scoring, "rmsse") == pytest.approx(np.average(each[MODELS], axis=0, weights=weight))
        assert scores(scoring, "mae") == pytest.approx(np.average(errors(sums).abs(), axis=0, weights=sums["w"]))


def test_per_group_counts_each_of_a_levels_series_the_same():
    data = backtest(5)
    late = data.cases["cutoff"] == data.cases["cutoff"].max()
    data.cases = data.cases[~(late & data.cases["unique_id"].isin(["s0", "s2", "s4"]))]
    sums = data.summed(data.cases, ["state"])
    expected = errors(sums).abs().groupby(sums["unique_id"]).mean().mean()
    assert scores(data.level(BY_STATE, average="per_group"), "mae") == pytest.approx(expected.tolist())


@pytest.mark.parametrize(
    ("freq", "over", "past", "steps", "season", "summed_season"),
    [
        ("D", "week", 40, 25, 7, 1),
        ("D", "month", 130, 75, 7, 1),
        ("B", "week", 40, 18, 5, 1),
        ("B", "month", 100, 50, 1, 1),
        ("W-WED", "month", 130, 14, 52, 12),
        ("MS", "quarter", 40, 8, 12, 4),
        ("ME", "year", 50, 25, 12, 1),
        ("QS", "year", 18, 9, 4, 1),
    ],
)
@pytest.mark.parametrize("origins", [1, 3])
def test_only_whole_calendar_periods_are_compared(freq, over, past, steps, season, summed_season, origins):
    data = backtest(past + origins, freq, past, steps, origins, spacing=3)
    data = data.without_origins() if origins == 1 else data
    level, sums = data.level({"by": ["state"], "over": over}, season=season), data.summed(data.cases, ["state"], over)

    assert_sums(level, sums)
    in_periods = [
        table.assign(ds=table["ds"].dt.start_time) for table in (sums, data.summed(data.history, ["state"], over))
    ]
    assert_scales(level, *in_periods, summed_season)
    left_out = len(data.cases) - 3 * sums["dates"].sum()
    assert f"of {left_out:,} cases in all were left out" in remarks(level)["level_partial"]
    assert level["design"]["periods"] == sums["cutoff" if origins > 1 else "ds"].nunique()


@pytest.mark.parametrize(("horizon", "overlap"), [(1, 1), (2, 2), (8, 2), (9, 3)])
def test_weeks_overlap_as_far_as_forecasts_reach_into_them(horizon, overlap):
    data = backtest(6, steps=70, origins=1).without_origins()
    assert data.level({"over": "week"}, horizon=horizon)["design"]["horizon"] == overlap


def test_a_horizon_is_summed_for_each_origin_and_the_history_in_stretches_as_long():
    data = backtest(7, "MS", past=38, steps=3, origins=5, spacing=1)
    level, sums = data.level({"over": "horizon"}, season=12), data.summed(data.cases, ["unique_id"], "horizon")
    back = data.history.groupby("unique_id").cumcount(ascending=False) // 3
    history = data.history.assign(ds=-back)[back < 12].groupby(["unique_id", "ds"], as_index=False).sum()

    assert_sums(level, sums)
    assert_scales(level, sums, history, 4)
    assert (level["design"]["periods"], level["design"]["horizon"]) == (5, 3)


def test_a_horizon_that_is_cut_short_is_left_out():
    data = backtest(8, steps=4, origins=4, spacing=1)
    whole = data.cases[data.cases["cutoff"] < data.cases["cutoff"].max() - pd.Timedelta(days=1)]
    level = data.level({"over": "horizon"}, where={"ds": {"to": whole["ds"].max()}})
    assert_sums(level, data.summed(whole, ["unique_id"], "horizon"))
    assert "12 sums of 30 cases" in remarks(level)["level_partial"]


def test_forecasts_for_the_next_month_are_whole_in_february():
    data = backtest(9, steps=500, origins=1)
    cases = data.cases[data.cases["ds"].between("2016-04-01", "2016-09-30")]
    data.cases = cases.assign(cutoff=cases["ds"].dt.to_period("M").dt.start_time - pd.Timedelta(days=1))
    assert data.level({"over": "horizon"})["cases"] == 6 * 6


@pytest.mark.parametrize(
    ("freq", "level", "words"),
    [
        ("D", "month", "cover no whole month within the forecasts of one origin"),
        ("MS", "week", "do not add up to a week"),
    ],
)
def test_a_level_with_nothing_to_compare_stops(freq, level, words):
    with pytest.raises(DataError, match=words):
        backtest(10, freq).level({"over": level})


def test_calendar_periods_need_dates_which_may_be_coded():
    def quarters(times):
        levels = {"time": "t", "levels": {"q": {"over": "quarter"}}}
        results = evaluate_columns(range(14), {"a": range(1, 15)}, columns={"t": times}, dataset=levels)
        return results.data["datasets"]["data"]["levels"]["q"]

    level = quarters(pd.period_range("2024-02", periods=14, freq="M").strftime("%Y%m").astype(int))
    assert (level["cases"], level["scores"]["a"]["mae"]["value"]) == (4, 3)
    with pytest.raises(DataError, match="needs dates"):
        quarters(range(14))


def test_the_notes_say_what_missing_common_took_and_name_no_case():
    data = backtest(11)
    first = data.cases["ds"] == data.cases["ds"].min()
    data.cases.loc[first & data.cases["unique_id"].isin(["s0", "s1", "s3", "s5"]), "a"] = np.nan
    level = data.level(BY_STATE, missing="common")

    assert_sums(level, data.summed(data.cases.dropna(), ["state"]))
    note = remarks(level)["level_lacks_parts"]
    for words in ("4 cases that some model did not predict", "1 of the 23 sums incomplete", "nothing of 1 sum"):
        assert words in note
    assert not any(name in json.dumps(level) for name in ("s0", "s1"))


def test_a_series_without_a_row_is_told_of():
    data = backtest(12)
    assert "In 1 of the 12 sums" in remarks(replace(data, cases=data.cases[1:]).level(TOTAL))["level_uneven"]


def test_the_history_is_summed_only_where_every_series_has_one():
    data = backtest(13)
    launch = data.history["ds"].min() + pd.Timedelta(days=15)
    data.history = data.history[(data.history["unique_id"] != "s0") | (data.history["ds"] >= launch)]
    level, history = data.level(TOTAL), data.summed(data.history, [])
    assert_scales(level, data.summed(data.cases, []), history[history["ds"] >= launch], 1)
    assert "15 sums of the history" in remarks(level)["level_history_incomplete"]
    assert_scales(data.level(TOTAL, absent="zero"), data.summed(data.cases, []), history, 1)

    data.history = data.history[data.history["unique_id"] != "s0"]
    assert scores(data.level(TOTAL), "rmsse") == [None, None]


def test_the_history_of_a_series_that_is_filtered_out_is_not_added():
    data = backtest(14)
    kept = data.series.loc[data.series["kind"] != "toys", "unique_id"]
    cases, history = (data.summed(table[table["unique_id"].isin(kept)], []) for table in (data.cases, data.history))
    assert_scales(data.level(TOTAL, where={"kind": ["food", "tools"]}), cases, history, 1)


def test_a_column_that_changes_within_a_series_has_no_history():
    data = backtest(15)
    data.cases["promotion"] = np.resize(["yes", "no", "no"], len(data.cases))
    level = data.level({"by": ["promotion"]})
    assert_sums(level, data.summed(data.cases, ["promotion"]))
    assert scores(level, "mase") == [None, None]
    assert {"level_no_history", "level_shared_groups"} <= set(remarks(level))


def test_a_naive_model_is_summed_after_it_is_made():
    data = backtest(16, origins=1).without_origins()
    level = data.level(TOTAL, top={"models": {"a": {"floor": 30}, "b": {"naive": "median"}}})
    medians = data.cases["unique_id"].map(data.history.groupby("unique_id")["y"].median())
    assert_sums(level, data.summed(data.cases.assign(a=data.cases["a"].clip(lower=30), b=medians), []))


@pytest.mark.parametrize("group", [None, "agent"])
def test_levels_need_no_time(group):
    rng = np.random.default_rng(17)
    table = pd.DataFrame(rng.gamma(4, 5, (300, 3)), columns=["y", *MODELS])
    columns = {"town": rng.integers(0, 15, 300), "agent": rng.integers(0, 40, 300)}
    dataset = {"levels": {"town": {"by": "town"}, "total": TOTAL}, "group": group}
    results = evaluate_columns(table["y"], dict(table[MODELS]), columns=columns, dataset=dataset)
    levels = results.data["datasets"]["data"]["levels"]
    assert_sums(levels["town"], table.groupby(columns["town"]).sum())
    assert_sums(levels["total"], table.sum().to_frame().T)
    assert levels["total"]["verdict"]["status"] == "too_few"


def test_the_level_named_in_the_decision_decides():
    data = backtest(18, origins=12, series=60)
    by_case, in_total = (data.results({"total": TOTAL}, decision={"level": level}) for level in (None, "total"))
    assert (by_case["decision"]["leader"], by_case["decision"]["status"]) == ("b", "clear")
    assert (in_total["decision"]["leader"], in_total["decision"]["status"]) == ("a", "clear")


def test_the_order_of_rows_changes_nothing():
    data = backtest(19, steps=15, spacing=7)
    level = {"by": ["kind"], "over": "week"}
    turned = replace(data, cases=data.cases[::-1], history=data.history[::-1], series=data.series[::-1])
    assert data.level(level) == turned.level(level)


def test_quantiles_alone_do_not_add_up_but_their_median_does():
    data = backtest(20)
    for model in MODELS:
        data.cases[f"{model}-low"], data.cases[f"{model}-high"] = data.cases[model] - 5, data.cases[model] + 5
    sums = data.summed(data.cases, [])
    data.cases = data.cases.rename(columns={model: f"{model}-mid" for model in MODELS})
    ends, by_wis = {0.1: "{model}-low", 0.9: "{model}-high"}, {"primary_metric": "wis"}

    assert_sums(data.level(TOTAL, predictions={"quantiles": ends | {0.5: "{model}-mid"}}, decision=by_wis), sums)
    with pytest.raises(DataError, match="no point forecast or median"):
        data.level(TOTAL, predictions={"quantiles": ends}, decision=by_wis)
