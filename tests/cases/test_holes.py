"""Outcomes that have no row. With `absent: zero`, the results must be those of the table that has its zeros."""

import numpy as np
import pandas as pd
import pytest

from evalreport import evaluate
from evalreport.errors import DataError
from tests.cases.files import says

DAYS = pd.date_range("2024-03-01", periods=20)


def grid(skus=8):
    rng = np.random.default_rng(0)
    frame = pd.MultiIndex.from_product([range(skus), DAYS], names=["sku", "day"]).to_frame(index=False)
    frame["y"] = rng.poisson(1.0, len(frame))
    frame.loc[frame.day.isin(DAYS[[0, -1]]), "y"] += 1
    return frame.assign(
        a=rng.normal(1, 0.2, len(frame)),
        b=rng.normal(1.6, 0.2, len(frame)),
        aisle=np.where(frame.sku < 4, "food", "toys"),
        price=1.0 + frame.sku,
        weekday=frame.day.dt.day_name(),
        promo=rng.choice(["yes", "no"], len(frame)),
    )


def dataset_of(frames, top=None, **settings):
    dataset = {"path": "y.csv", "actual": "y", "id": ["sku", "day"], "time": "day", "group": "sku"}
    dataset |= {"predictions": {"path": "p.csv"}} | settings
    config = {"decision": {"primary_metric": "rmse"}, "datasets": {"data": dataset}, "models": ["a", "b"]}
    return evaluate(config | (top or {}), frames).data["datasets"]["data"]


def refusal(frames, **settings):
    with pytest.raises(DataError) as raised:
        dataset_of(frames, **settings)
    return str(raised.value)


def wide(frame, *columns):
    return {"p.csv": frame[["sku", "day", "a", "b", *columns]]}


def sales(frame):
    return {"y.csv": frame.drop(columns=["a", "b"]).query("y != 0").sample(frac=1, random_state=0)}


def zeroed(query):
    frame = grid()
    frame.loc[frame.eval(query), "y"] = 0
    return frame


def per_model(frame):
    return {f"{model}.csv": frame.rename(columns={model: "p", "sku": "item"})[["item", "day", "p"]] for model in "ab"}


def long(frame):
    return {"p.csv": frame.melt(["sku", "day"], ["a", "b"], "model", "p")}


FORMS = {
    "scattered": (grid(), wide, {}),
    "a series without sales": (zeroed("sku == 3"), wide, {}),
    "a day without sales": (zeroed("day == '2024-03-09'"), wide, {}),
    "a series that stops": (zeroed("sku == 2 and day > '2024-03-09'"), wide, {}),
    "one series": (grid(1), wide, {"id": "day", "group": None}),
    "a file per model": (
        grid(),
        per_model,
        {"predictions": {"path": "{model}.csv", "column": "p", "id": ["item", "day"]}},
    ),
    "a long table": (grid(), long, {"predictions": {"path": "p.csv", "column": "p", "where": {"model": "{model}"}}}),
    "no time": (grid(), wide, {"time": None, "dependence": "group"}),
    "segments and weights": (grid(), wide, {"segments": ["aisle", "weekday"], "weight": "price"}),
    "a segment beside the forecasts": (grid(), lambda frame: wide(frame, "promo"), {"segments": ["promo"]}),
    "where, by series": (grid(), wide, {"where": {"aisle": "food"}}),
    "where, by date": (grid(), wide, {"where": {"weekday": ["Friday", "Wednesday"]}}),
    "a backtest": (
        grid().assign(cutoff=lambda frame: DAYS[(frame.day.dt.day - 1) // 5 * 5] - pd.Timedelta(days=1)),
        lambda frame: wide(frame, "cutoff"),
        {"id": ["sku", "day", "cutoff"], "origin": "cutoff"},
    ),
}


@pytest.mark.parametrize("form", FORMS)
def test_holes_stop_the_run_until_they_are_zeros_or_unknown(form):
    frame, layout, settings = FORMS[form]
    frames = sales(frame) | layout(frame)
    whole = dataset_of({"y.csv": frame.drop(columns=["a", "b"])} | layout(frame), **settings)
    scored = frame
    for column, values in settings.get("where", {}).items():
        scored = scored[scored[column].isin(np.atleast_1d(values))]
    holes = int((scored.y == 0).sum())
    says(refusal(frames, **settings), f"no row for {holes} forecasts", "`absent: zero`", "`missing: common`")

    filled = dataset_of(frames, absent="zero", **settings)
    for part in ("cases", "excluded", "scores", "segments", "verdict"):
        assert filled[part] == whole[part]
    assert [note["cases"] for note in filled["adjustments"]] == [holes]

    unknown = dataset_of(frames, missing="common", **settings)
    assert (unknown["cases"], unknown["excluded"]) == (len(scored) - holes, holes)
    assert [note["code"] for note in unknown["exclusions"]] == ["absent_outcome"]


@pytest.mark.parametrize("settings", [{}, {"absent": "zero"}])
def test_forecasts_beyond_the_scored_dates_or_left_blank_are_no_holes(settings):
    frame = grid().assign(y=lambda frame: frame.y + 1)
    frame.loc[25, ["y", "a", "b"]] = 0, np.nan, np.nan
    found = dataset_of(sales(frame[frame.day.between(DAYS[2], DAYS[14])]) | wide(frame), **settings)
    assert (found["cases"], found["excluded"]) == (8 * 13 - 1, 0)


@pytest.mark.parametrize(
    ("frame", "settings", "column"),
    [
        (grid(), {"segments": ["promo"]}, "promo"),
        (grid(), {"where": {"promo": "yes"}}, "promo"),
        (zeroed("sku == 3"), {"weight": "price"}, "price"),
        (zeroed("sku == 3"), {"where": {"aisle": "food"}}, "aisle"),
    ],
)
def test_what_cannot_be_known_of_an_added_case_is_refused(frame, settings, column):
    says(refusal(sales(frame) | wide(frame), absent="zero", **settings), f"{column!r} is unknown")


def test_misspelt_ids_never_become_zeros():
    frame = grid()
    misspelt = frame.assign(sku=frame.sku.astype(str).replace("3", "003"))
    says(refusal(sales(frame) | wide(misspelt), absent="zero", missing="common"), "leading zeros")


def test_an_outcome_known_from_another_origin_never_becomes_zero():
    frame = pd.concat(grid().assign(cutoff=DAYS[0] - pd.Timedelta(days=back)) for back in (1, 2, 3))
    frames = sales(frame[frame.cutoff != "2024-02-28"]) | wide(frame, "cutoff")
    says(refusal(frames, absent="zero", id=["sku", "day", "cutoff"], origin="cutoff"), "another origin")


def test_a_model_must_forecast_the_zeros_too():
    frame = grid()
    frame.loc[frame.y == 0, "b"] = np.nan
    says(refusal(sales(frame) | wide(frame), absent="zero"), "'b' lacks a prediction")


def test_with_a_lone_id_every_forecast_without_a_row_is_a_zero():
    frame = grid().assign(sku=range(160))
    frames = {name: table.drop(columns="day") for name, table in (sales(frame) | wide(frame)).items()}
    found = dataset_of(frames, absent="zero", id="sku", time=None, group=None)
    assert found["scores"]["a"]["mae"]["value"] == pytest.approx((frame.y - frame.a).abs().mean())


def with_one_id(frame, spelling, *beside):
    frame = frame.assign(key=[spelling.format(sku=row.sku, day=row.day, row=row.Index) for row in frame.itertuples()])
    return sales(frame) | {"p.csv": frame[["key", "a", "b", *beside]]}


@pytest.mark.parametrize(
    ("spelling", "beside", "settings"),
    [
        ("sku{sku}_{day:%F}", ["sku", "day"], {}),
        ("{row}", ["day"], {}),
        ("{row}", ["sku", "day"], {"where": {"aisle": "food"}}),
        ("sku{sku}_{day:%F}", [], {}),
        ("{day:%F}-A-{sku}", [], {}),
        ("{sku}|{day:%d/%m/%Y}|test", [], {}),
    ],
)
def test_holes_are_found_with_an_id_of_one_column(spelling, beside, settings):
    frame = grid()
    frames, settings = with_one_id(frame, spelling, *beside), settings | {"id": "key"}
    scored = frame.query("aisle == 'food'") if "where" in settings else frame
    holes = int((scored.y == 0).sum())
    says(refusal(frames, **settings), f"no row for {holes} forecasts", "`absent: zero`", "`missing: common`")
    assert dataset_of(frames, missing="common", **settings)["excluded"] == holes
    if "sku" in beside and "where" not in settings:  # no id column fixes the aisle of an added case
        found = dataset_of(frames, absent="zero", **settings)
        assert found["scores"]["a"]["mae"]["value"] == pytest.approx((scored.y - scored.a).abs().mean())


@pytest.mark.parametrize("beside", [[], ["sku", "day"]])
def test_later_forecasts_with_an_id_of_one_column_are_no_holes(beside):
    frames = with_one_id(grid().assign(y=lambda frame: frame.y + 1), "{sku}-{day:%F}", *beside)
    frames["y.csv"] = frames["y.csv"].query("day <= '2024-03-15'")
    assert dataset_of(frames, id="key")["cases"] == 8 * 15


def test_other_serial_numbers_are_no_holes():
    frames = with_one_id(grid(), "case-{row}")
    assert dataset_of(frames, id="key")["cases"] == len(frames["y.csv"])
