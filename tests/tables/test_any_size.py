"""A file, and the same rows among unused columns and many more cases, behave alike."""

import json

import numpy as np
import pandas as pd
import pytest

from evalreport.errors import ConfigError, DataError
from tests.cases.files import parquet, says
from tests.cases.test_properties import cases_of

SIZES = [(6, 0), (2500, 24)]  # weeks of four shops, and unused columns


def sales(weeks, unused, seed=0):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame({"shop": list("abcd") * weeks, "week": np.repeat(np.arange(weeks), 4)})
    frame["y"] = random.integers(20, 60, len(frame)).astype(float)
    frame["m"] = frame.y + 2
    return frame.assign(**{f"x{column}": 0 for column in range(unused)})


def with_sums(frame, label, by, rows=slice(None)):
    sums = frame[rows].groupby(by)[["y", "m"]].sum().assign(shop=label, week=-1)
    return sums.reindex(columns=frame.columns, fill_value=0)


TOTALS = {
    "grand": lambda frame: [with_sums(frame, "Total", lambda row: 0)],
    "unlabelled": lambda frame: [with_sums(frame, "", lambda row: 0).assign(week=None)],
    "rollup": lambda frame: [with_sums(frame, "", "week"), with_sums(frame, "", lambda row: 0)],
    "each week": lambda frame: [with_sums(frame, "Total", "week")],
    "each shop and all": lambda frame: [with_sums(frame, "Subtotal", "shop"), with_sums(frame, "All", lambda row: 0)],
    "two levels": lambda frame: [with_sums(frame, "Total", "week"), with_sums(frame, "Region total", lambda n: n // 2)],
    "average": lambda frame: [frame[-1:].assign(shop="Average", y=frame.y.mean(), m=frame.m.mean())],
}
FORMS = {
    "csv": lambda frame: frame.to_csv(index=False),
    "parquet": lambda frame: parquet(frame.reset_index(drop=True)),
    "jsonl": lambda frame: frame.to_json(orient="records", lines=True),
}


@pytest.mark.parametrize("size", SIZES)
@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("kind", TOTALS)
def test_totals_are_found(folder, kind, form, size):
    frame = sales(*size).assign(week=lambda frame: frame.week.astype("Int64"))
    if kind == "unlabelled":  # any filled cell would be a label
        frame = frame[["shop", "week", "y", "m"]]
    files = {f"y.{form}": FORMS[form](pd.concat([frame, *TOTALS[kind](frame)]))}
    with pytest.raises(DataError, match=r"format\.totals"):
        cases_of(folder.config(files, id=[]))
    (cases,) = cases_of(folder.config(files, id=[], format={"totals": "skip"}))
    assert list(cases.sample.actual) == list(frame.y)


@pytest.mark.parametrize("size", SIZES)
def test_subtotals_of_only_some_blocks_are_found_beside_a_shop_called_total(folder, size):
    frame = sales(*size).assign(channel="all")
    frame.loc[frame.shop == "d", "shop"] = "Total Wine"
    sums = with_sums(frame, "Total", "week", slice(12)).set_axis([3.5, 7.5, 11.5])
    files = {"y.csv": pd.concat([frame, sums]).sort_index().to_csv(index=False)}
    (cases,) = cases_of(folder.config(files, id=[], format={"totals": "skip"}))
    assert list(cases.sample.actual) == list(frame.y)


ENDINGS = {
    "code": ("a,1,-999,1{}\nb,1,-999,1{}\n", "blank: [-999]"),
    "other mark": ('a,1,"1,5",1{}\n', "marks"),
    "ragged": ("a,1,1,5,1{}\n", "too many"),
    "open quote": ('"a,1,1,1{}\nb,1,1,1{}\n', "not closed"),
    "no outcome": ("a,1,,{}\n", "blank"),
    "spaced quote": ('a,1, "30", "32"{}\n', None),
    "footer": ("a,1,30,32{}\n\nSource: the ledger\n", None),
}


@pytest.mark.parametrize("size", SIZES)
@pytest.mark.parametrize("kind", ENDINGS)
def test_the_last_rows_are_read_as_the_first_would_be(folder, kind, size):
    ending, cause = ENDINGS[kind]
    files = {"y.csv": sales(*size).to_csv(index=False) + ending.replace("{}", ",0" * size[1])}
    if cause:
        says(folder.refusal(files, id=[]), f"line {4 * size[0] + 2}", cause)
    else:
        (cases,) = cases_of(folder.config(files, id=[]))
        assert list(cases.sample.predictions[0] - cases.sample.actual) == [2] * (4 * size[0] + 1)


@pytest.mark.parametrize("size", SIZES)
@pytest.mark.parametrize("form", ["csv", "parquet"])
def test_dates_that_start_late_are_asked_about(folder, form, size):
    frame = sales(*size)
    frame.loc[frame.index[-20:], "sold"] = "2026-03-01"
    says(folder.refusal({f"y.{form}": FORMS[form](frame)}, ConfigError, id=[]), "`time: sold`")


@pytest.mark.parametrize("cases", [3, 1000])
def test_a_key_that_first_appears_late_in_json_lines_is_a_column(folder, cases):
    records = [{"id": case, "p": 3} for case in range(cases)]
    records[-1]["y"] = 7
    files = {"y.csv": "id,y\n" + "".join(f"{case},1\n" for case in range(cases))}
    files["p.jsonl"] = "\n".join(map(json.dumps, records))
    says(folder.refusal(files), "different outcomes")


def test_parquet_read_a_few_columns_and_row_groups_at_a_time_is_the_same(folder, monkeypatch):
    monkeypatch.setattr("evalreport.tables.formats.parquet._ROWS_AT_ONCE", 10)
    monkeypatch.setattr("evalreport.tables.formats.parquet._VALUES_AT_ONCE", 30)
    frame = sales(6, 0)
    (cases,) = cases_of(folder.config({"y.parquet": frame.to_parquet(row_group_size=5)}, id=[]))
    assert list(cases.sample.actual) == list(frame.y)
    assert list(cases.sample.predictions[0]) == list(frame.m)
