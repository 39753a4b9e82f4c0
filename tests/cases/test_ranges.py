"""Ranges in `where`."""

import pandas as pd
import pytest

from evalreport.errors import ConfigError
from evalreport.plan.canonical import canonical_plan
from evalreport.plan.model import Plan
from tests.cases.backtests import backtest, scores
from tests.cases.files import csv, parquet, says

HOURS = pd.date_range("2025-12-30", "2026-04-02 18:00", freq="6h")


def table(cells):
    return {"y.csv": csv("id,x,y,m", *((row, cell, row + 1, row + 2) for row, cell in enumerate(cells)))}


def kept(folder, files, ends, **settings):
    return folder.dataset(files, where={"x": ends}, dependence="none", **settings)["cases"]


@pytest.mark.parametrize(
    ("ends", "days"),
    [
        ({"from": "2026-01-01", "to": "2026-03-31"}, 90),
        ({"from": "2026-04-01"}, 2),
        ({"to": "2025-12-31", "from": None}, 2),
        ({"from": "2026-02", "to": "2026-02"}, 28),
        ({"from": "2026Q1", "to": "2026Q1"}, 90),
        ({"from": "2026-W02", "to": "2026-W03"}, 14),
        ({"to": 2025}, 2),
        ({"to": "2025-12-31 06:00"}, 1.5),
    ],
)
def test_an_end_includes_all_of_the_period_that_it_names(folder, ends, days):
    assert kept(folder, table(HOURS), ends) == 4 * days


def test_a_day_is_the_local_one(folder):
    local = pd.date_range("2026-03-01", "2026-03-03 05:00", freq="h", tz="Asia/Tokyo")
    typed = {"y.parquet": parquet({"id": range(54), "x": local, "y": range(54), "m": range(1, 55)})}
    for files in (table(local), typed):
        assert kept(folder, files, {"to": "2026-03-01"}) == 24
        assert kept(folder, files, {"to": "2026-03-01T00:00Z"}) == 10


def test_dates_are_compared_as_dates_however_they_are_written(folder):
    days = pd.date_range("2026-01-25", periods=20)
    for spelling in ("%d/%m/%Y", "%Y%m%d", "%d %b %Y"):
        assert kept(folder, table(days.strftime(spelling)), {"from": "2026-01-30", "to": "2026-02-03"}) == 5


def test_numbers_are_compared_as_numbers(folder):
    assert kept(folder, table([-2.5, -1, 2, 9, 10, 10.5, 100, ""]), {"from": -1, "to": 10}) == 4


def test_predictions_take_a_range(folder):
    predictions = csv("id,version,p", *((case, version, version) for case in "ab" for version in (1, 5)))
    source = {"path": "p.csv", "column": "p", "where": {"version": {"from": 2}}}
    assert folder.mae({"y.csv": "id,y\na,4\nb,8\n", "p.csv": predictions}, predictions=source) == 2


@pytest.mark.parametrize(
    ("cells", "ends", "words"),
    [
        ([1, 2, "three"], {"from": 2}, "three"),
        ([1, 2, 3], {"from": 3, "to": 1}, "no row has a value from"),
        ([1, 2, 3], {"from": "2026-01-01"}, "holds no dates"),
        (["a", "b", "c"], {"from": "a"}, "holds no dates"),
        (["2026-01-01", "2026-01-02", "soon"], {"to": "2026-01-02"}, "soon"),
        (["2026-01-01", "2026-01-02"], {"to": "01/02/2026"}, "not plainly a date"),
    ],
)
def test_a_range_that_cannot_be_applied_stops(folder, cells, ends, words):
    says(folder.refusal(table(cells), where={"x": ends}, dependence="none"), words)


@pytest.mark.parametrize("ends", [{}, {"min": 1}, {"from": 1, "until": 3}])
def test_a_range_has_only_from_and_to(folder, ends):
    says(folder.refusal(table([1, 2]), ConfigError, where={"x": ends}), "`from`, `to` or both")


def test_a_range_in_time_leaves_the_history_its_past():
    data = backtest(0)
    data.history = pd.concat([data.history, data.cases[["unique_id", "ds", "y"]]])
    start = data.cases["cutoff"].max() + pd.Timedelta(days=1)
    naive = {"models": {"a": {}, "b": {"naive": "mean"}}}
    # This range would leave the history a few days, so it is not dropped merely for leaving none.
    ranges = {"ds": {"from": start - pd.Timedelta(days=3)}, "cutoff": {"from": data.cases["cutoff"].max()}}
    filtered = data.results(where=ranges, top=naive)["datasets"]["data"]
    data.cases = data.cases[data.cases["ds"] >= start]
    assert scores(filtered, "mase") == pytest.approx(scores(data.results(top=naive)["datasets"]["data"], "mase"))


@pytest.mark.parametrize("absent", [None, "zero"])
def test_a_range_in_time_changes_neither_the_scale_nor_what_a_naive_model_knows(absent):
    data = backtest(1)
    last = data.cases["cutoff"].max()
    naive = {"models": {"a": {}, "b": {"naive": "last"}}}
    found = data.results(where={"cutoff": {"from": last}}, top=naive, absent=absent)["datasets"]["data"]

    cases = data.cases[data.cases["cutoff"] == last].set_index("unique_id")
    cases["b"] = data.cases[data.cases["ds"] == last].set_index("unique_id")["y"]
    cases["scale"] = data.history.groupby("unique_id")["y"].apply(lambda past: past.diff().abs().mean())
    expected = [((cases[model] - cases["y"]).abs() / cases["scale"]).mean() for model in "ab"]
    assert scores(found, "mase") == pytest.approx(expected)


def test_the_results_and_the_plan_carry_the_range(folder):
    files, where = table([1, 2, 3]), {"x": {"to": 3, "from": 2}, "id": [2, 1]}
    assert folder.dataset(files, where=where)["declared"]["where"]["x"] == {"from": "2", "to": "3"}
    form = canonical_plan(Plan.model_validate(folder.config(files, where=where)))
    assert form.at("datasets", "data", "where") == {"id": ["1", "2"], "x": {"from": "2", "to": "3"}}
