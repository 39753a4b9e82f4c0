"""Backtests, naive models and MASE's scale."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from utilsforecast.losses import mase

from evalreport.cases.load import load_cases
from evalreport.errors import ConfigError, DataError
from evalreport.plan.load import plan_from_mapping
from tests.cases.files import says
from tests.cases.make_statsforecast import HORIZON, KINDS, SEASON, series
from tests.support import with_arrays

PAST = {"path": "past.csv"}


def backtest(history, origins, horizon=HORIZON):
    """Every series' next periods after each origin, which is a position among the history's times."""
    times = np.sort(history.ds.unique())
    windows = (history[history.ds.isin(times[at + 1 : at + 1 + horizon])].assign(cutoff=times[at]) for at in origins)
    return pd.concat(windows, ignore_index=True).reset_index(names="row")


def load(cases, history, season=SEASON, **settings):
    """The sample, and the table of its naive forecasts and scales in the order of `cases`."""
    dataset = {"path": "y", "id": "row", "actual": "y", "time": "ds", "origin": "cutoff", "group": "unique_id"}
    config = {
        "decision": {"primary_metric": "mae"},
        "datasets": {"data": dataset | {"history": {"path": "past", "season": season}} | settings},
        "models": {kind: {"naive": kind} for kind in KINDS},
    }
    found = with_arrays(*load_cases(plan_from_mapping(config), ["data"], Path(), {"y": cases, "past": history}))
    table = pd.DataFrame(
        found.sample.predictions.T, [int(found.describe(n)) for n in range(len(found.sample))], KINDS[:]
    )
    return found.sample, table.assign(scale=found.sample.mase_scale).sort_index()


@pytest.mark.parametrize(
    "frequency", ["D", "B", "W", "2W", "MS", "ME", "QS", "h", "15min", "zoned", "integer", "yyyymm"]
)
@pytest.mark.parametrize("history_stops", [False, True])
def test_naive_forecasts_agree_with_statsforecast(frequency, history_stops):
    expected = json.loads(Path(__file__).with_name("statsforecast.json").read_text())
    history = series()
    special = {
        "zoned": pd.date_range("2026-03-10", periods=30, tz="Europe/London"),
        "integer": np.arange(30),
        "yyyymm": pd.date_range("2024-01", periods=30, freq="MS").strftime("%Y%m").astype(int),
    }
    times = special[frequency] if frequency in special else pd.date_range("2026-01-01", periods=30, freq=frequency)
    history["ds"] = times[history.ds]
    cases = backtest(history, expected["origins"]).sort_values(["unique_id", "cutoff", "ds"], ignore_index=True)
    cases["row"] = cases.index
    if history_stops:
        history = history[history.ds <= cases.cutoff.min()]
    found = load(cases, history.sample(frac=1, random_state=0))[1]
    for kind in KINDS:
        assert found[kind].to_numpy() == pytest.approx(expected[kind], rel=1e-6), kind


def test_the_scale_agrees_with_utilsforecast():
    history = series()
    train, cases = history[history.ds < 24], backtest(history, [23]).drop(columns="cutoff").assign(m=0.0)
    found = load(cases, history, origin=None)[1]
    expected = mase(cases, ["m"], SEASON, train).m.to_numpy()
    assert (cases.y / found.scale).groupby(cases.unique_id).mean().to_numpy() == pytest.approx(expected)


@given(
    seed=st.integers(0, 10**6), season=st.integers(1, 4), origins=st.sets(st.integers(12, 26), min_size=1, max_size=5)
)
def test_nothing_peeks(seed, season, origins):
    rng = np.random.default_rng(seed)
    history = series().assign(y=lambda frame: rng.normal(size=len(frame)))
    history = history[
        (rng.random(len(history)) < 0.85) | (history.ds < 12) | history.ds.isin(range(min(origins), min(origins) + 2))
    ]
    cases = backtest(series(), origins).drop(columns="y").assign(y=lambda frame: np.sin(frame.ds))
    before = load(cases, history, season)[1]
    for origin in origins:
        changed = (table.assign(y=table.y.where(table.ds <= origin, 1e17)) for table in (cases, history))
        after = load(*changed, season)[1]
        assert after[cases.cutoff <= origin].equals(before[cases.cutoff <= origin])
        assert after.scale.equals(before.scale)


def test_without_origins_the_forecasts_are_made_before_the_first_case():
    history = series()
    cases = backtest(history, [20])
    assert load(cases, history, origin=None)[1].equals(load(cases, history)[1])


def test_a_forecast_for_the_origins_own_period_does_not_know_it():
    history = series()
    cases = backtest(history, [20, 22])
    same, shifted = load(cases, history), load(cases.assign(cutoff=cases.cutoff + 1), history)
    assert shifted[1].equals(same[1])
    assert shifted[0].horizon == same[0].horizon == 2


def test_a_row_with_no_outcome_and_no_time_changes_no_forecast():
    history = series()
    history["ds"] = pd.date_range("2026-01-01", periods=30, freq="B")[history.ds]
    cases = backtest(history, [20, 22])
    stray = pd.concat([cases, pd.DataFrame({"row": [999], "unique_id": "a"})])
    assert load(stray, history, missing="common")[1].equals(load(cases, history)[1])


def test_a_missing_row_does_not_shift_the_season():
    days = pd.date_range("2026-03-02", periods=28)
    history = pd.DataFrame({"unique_id": "a", "ds": days, "y": days.day_of_week * 1.0})
    cases = backtest(history, [20], 7)
    assert list(load(cases, history.drop([17, 19]), 7)[1].seasonal) == list(cases.y)


@pytest.mark.parametrize(
    ("frequency", "every", "overlap", "leads"),
    [
        ("W", 1, 3, ["1 week", "2 weeks", "3 weeks"]),
        ("D", 2, 2, ["1 day", "2 days", "3 days"]),
        ("ME", 3, 1, ["1 month", "2 months", "3 months"]),
        ("h", 4, 1, ["1 hour", "2 hours", "3 hours"]),
    ],
)
def test_the_periods_of_a_backtest_are_its_origins(frequency, every, overlap, leads):
    history = series()
    history["ds"] = pd.date_range("2026-01-01", periods=30, freq=frequency)[history.ds]
    cases = backtest(history, range(12, 12 + 4 * every, every), 3)
    sample = load(cases, history)[0]
    assert [pd.Timestamp(name) for name in sample.period.names] == sorted(cases.cutoff.unique())
    assert (sample.horizon, sample.segments["lead time"].names) == (overlap, leads)


FLAT = {
    "y.csv": "id,g,t,y,m\n1,a,3,10,14\n2,flat,3,5,6\n3,new,3,5,6\n",
    "past.csv": "g,t,y\na,2,3\na,1,1\nflat,1,5\nflat,2,5\nother,1,oops\n",
}


def test_groups_that_mase_cannot_scale_stop_it_or_are_excluded(folder):
    says(folder.refusal(FLAT, metric="mase", group="g", time="t", history=PAST), "MASE")
    found = folder.dataset(FLAT, metric="mase", group="g", time="t", history=PAST | {"flat": "exclude"})
    assert (found["scores"]["m"]["mase"]["value"], found["excluded"]) == (2, 2)
    says(found["exclusions"][0]["message"], "2 cases", "2 groups")


def test_history_that_goes_unused_or_has_gaps_is_pointed_out(folder):
    files = {"y.csv": "id,g,t,y,m\n1,a,9,1,2\n", "past.csv": "g,t,y\na,1,1\na,2,\na,3,4\nA,3,1\na,5,2\n"}
    notices = folder.notices(files, group="g", time="t", history=PAST | {"season": 2}, top={"name_cases": True})
    says(notices["history_blank"] + notices["history_extra"] + notices["history_gaps"], "1 row", "'A'", "1 gap")


@pytest.mark.parametrize("spelling", ["NORTH", "North.", "\uff2eorth"])
def test_a_group_spelt_two_ways_in_the_history_stops(folder, spelling):
    files = {"y.csv": "id,g,t,y,m\n1,North,4,1,2\n", "past.csv": f"g,t,y\nNorth,1,1\n{spelling},2,5\nNorth,3,4\n"}
    says(folder.refusal(files, group="g", time="t", history=PAST), "line 3", "'North'", "spelt another way")


def test_a_naive_model_without_a_past_lacks_those_cases(folder):
    settings = {"models": {"m": {"naive": "last"}}, "group": "g", "time": "t", "history": PAST}
    says(folder.refusal(FLAT, **settings), "no rows for 1 group", "'new'", "'other'")
    assert folder.mae(FLAT, **settings, missing="common") == 3.5


def test_the_training_mean_needs_no_time_and_is_unlogged_first(folder):
    files = {"y.csv": "id,y\n1,0\n", "past.csv": f"y\n{np.log(2)}\n{np.log(8)}\n"}
    assert folder.mae(files, models={"m": {"naive": "mean"}}, history=PAST, transform="exp") == pytest.approx(4)
    assert (
        not folder.dataset(files, models={"m": {"naive": "mean"}}, history=PAST)["scores"]["m"]
        .get("mase", {})
        .get("value")
    )
    says(folder.refusal(files, ConfigError, models={"m": {"naive": "seasonal"}}, history=PAST | {"season": 2}), "time")


def test_the_history_may_be_the_earlier_rows_of_the_datasets_own_file(folder):
    files = {"y.csv": "id,split,y\n1,train,2\n2,train,4\n3,test,10\n4,test,20\n"}
    settings = {"models": {"m": {"naive": "mean"}}, "where": {"split": "test"}, "history": {"path": "y.csv"}}
    assert folder.mae(files, time="id", **settings) == 12
    says(folder.refusal(files, **settings), "would hold the outcomes")


def test_where_picks_the_right_series_from_a_shared_history(folder):
    files = {"y.csv": "id,kind,y,m\n3,x,5,9\n", "past.csv": "id,kind,y\n1,x,1\n1,z,0\n2,x,3\n2,z,100\n"}
    assert folder.dataset(files, time="id", where={"kind": "x"}, history=PAST)["scores"]["m"]["mase"]["value"] == 2
    says(folder.refusal(files, time="id", history=PAST), "past.csv", "line 2 and line 3", "`group`")


def test_times_must_be_comparable_and_follow_their_origin(folder):
    files = {"y.csv": "id,t,o,y,m\n1,2026-03-01,2026-03-02,1,2\n", "past.csv": "t,y\n1,1\n"}
    says(folder.refusal(files, time="t", origin="o", history=PAST), "line 2", "before its origin", "whole numbers")


@pytest.mark.parametrize("horizon", [1, 3, 10])
@pytest.mark.parametrize("history_stops", [False, True])
def test_with_a_declared_horizon_a_naive_model_knows_what_the_others_knew(horizon, history_stops):
    history = series()
    cases = history[history.ds >= 20].reset_index(drop=True).reset_index(names="row")
    past = history[history.ds < 20] if history_stops else history
    found = load(cases, past, origin=None, horizon=horizon)[1]
    for case in cases.itertuples():
        known = history[(history.unique_id == case.unique_id) & (history.ds <= max(case.ds - horizon, 19))]
        same_phase = known[(case.ds - known.ds) % SEASON == 0]
        expected = [known.y.iloc[-1], known.y.mean(), same_phase.y.iloc[-1]]
        assert found.loc[case.row, ["last", "mean", "seasonal"]].tolist() == pytest.approx(expected)


def daily_sales(stores):
    """The cases and the history, which has twelve whole weeks."""
    frame = pd.MultiIndex.from_product([range(stores), pd.date_range("2024", periods=140)], names=["g", "ds"])
    frame = frame.to_frame(index=False)
    frame["y"] = np.random.default_rng(0).normal(50, 5, len(frame)) * (1 + frame.g)
    frame["g"] = "store " + frame.g.astype(str)
    return frame[frame.ds >= "2024-03-25"], frame[frame.ds < "2024-03-25"]


def weekly(frame, how="sum"):
    return frame.groupby(["g", pd.Grouper(key="ds", freq="W")]).y.agg(how).reset_index()


def notices_of(cases, history):
    dataset = {"path": "y", "actual": "y", "time": "ds", "group": "g", "history": {"path": "past", "season": 7}}
    config = {"decision": {"primary_metric": "mae"}, "datasets": {"d": dataset}, "models": {"last": {"naive": "last"}}}
    (found,) = load_cases(plan_from_mapping(config), ["d"], Path(), {"y": cases, "past": history})
    return {note.code for note in found.notices} & {"history_level", "history_spacing"}


@pytest.mark.parametrize("stores", [1, 6])
def test_a_history_in_another_unit_or_frequency_stops(stores):
    cases, history = daily_sales(stores)
    for ours, theirs, cause in [
        (cases, history.assign(y=history.y * 1000), "another unit.* times larger"),
        (cases, history.assign(y=history.y / 1e6), "another unit.* times smaller"),
        (cases, weekly(history), "another frequency.* times larger"),
        (weekly(cases), history, "another frequency.* times smaller"),
    ]:
        with pytest.raises(DataError, match=cause):
            notices_of(ours, theirs)


@pytest.mark.parametrize("stores", [1, 6])
def test_a_real_change_of_level_or_spacing_gets_a_notice_at_most(stores):
    cases, history = daily_sales(stores)
    rng = np.random.default_rng(1)
    assert notices_of(cases.assign(y=cases.y / 100), history) == {"history_level"}
    assert notices_of(cases.assign(y=cases.y * 20), history.assign(y=rng.poisson(1, len(history)))) == {"history_level"}
    assert notices_of(cases, weekly(history, "last")) == {"history_spacing"}
    assert not notices_of(weekly(cases, "last"), history)
    assert not notices_of(cases.assign(y=cases.y * 3), history)
    for _ in range(10):
        assert not notices_of(*(part.assign(y=part.y * (rng.random(len(part)) < 0.1)) for part in (cases, history)))


def test_a_group_that_the_history_lacks_is_named():
    cases, history = daily_sales(3)
    with pytest.raises(DataError, match=r"no rows for 1 group .*'store 1'") as stop:
        notices_of(cases, history[history.g != "store 1"])
    assert "too little" not in str(stop.value)
    with pytest.raises(DataError, match="too little history from before 56 cases"):
        notices_of(cases, history.assign(y=history.y.mask(history.g == "store 1")))
    with pytest.raises(DataError, match=r"'store 1'.*It has 'shop 1', which the dataset lacks"):
        notices_of(cases, history.replace({"store 1": "shop 1"}))
