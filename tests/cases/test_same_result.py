"""Files as people save them give the result of the clean file."""

import gzip
from datetime import UTC, date, datetime
from decimal import Decimal

import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from evalreport import evaluate
from tests.cases.files import MAE, OUTCOMES, PREDICTIONS, csv, pair, parquet, workbook

SPELLINGS = {
    "semicolons": lambda text: text.replace(",", ";"),
    "tabs": lambda text: text.replace(",", "\t"),
    "bars": lambda text: text.replace(",", "|"),
    "quoted": lambda text: '"' + text.strip().replace(",", '","').replace("\n", '"\n"') + '"',
    "quoted after spaces": lambda text: '"' + text.strip().replace(",", '", "').replace("\n", '"\n"') + '"',
    "windows line ends": lambda text: text.replace("\n", "\r\n"),
    "doubled windows line ends": lambda text: text.replace("\n", "\r\r\n"),
    "old mac line ends": lambda text: text.replace("\n", "\r"),
    "mixed line ends": lambda text: text.replace("\n", "\r\n", 2),
    "byte-order mark": lambda text: "\ufeff" + text,
    "title": lambda text: "Export, by id\nMade on Monday\n\n" + text,
    "sep line": lambda text: "sep=;\n" + text.replace(",", ";"),
    "blank rows": lambda text: text.replace("\n", "\n\n") + "\n \n",
    "rows of separators": lambda text: text.replace("\n", "\n,\n", 2) + ",,,,\n",
    "empty last columns": lambda text: text.replace("\n", ",,\n"),
    "empty first column": lambda text: "," + text.strip().replace("\n", "\n,"),
    "separator after the rows only": lambda text: text.replace("\n", ",\n").replace(",\n", "\n", 1),
    "separator after the header only": lambda text: text.replace("\n", ",\n", 1),
    "note over two lines": lambda text: text.replace("\n", ',"a, b\nc"\n'),
    "spaces": lambda text: text.replace(",", " \u00a0, ").replace("\n", " \n "),
    "capitals in the header": lambda text: text[:4].upper() + text[4:],
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_a_text_file_reads_the_same_however_it_is_laid_out(folder, spelling):
    rewrite = SPELLINGS[spelling]
    clean = folder.results(pair())
    found = folder.results(pair(rewrite(OUTCOMES), rewrite(PREDICTIONS)))
    assert found["datasets"] == clean["datasets"]
    assert found["datasets"]["data"]["scores"]["m"]["mae"]["value"] == MAE


def test_extensions_may_be_in_capitals_and_gzipped(folder):
    assert folder.mae({"Y.CSV": OUTCOMES, "p.tsv.GZ": gzip.compress(PREDICTIONS.replace(",", "\t").encode())}) == MAE


def test_spaces_stand_for_underscores_but_an_exact_name_wins(folder):
    assert folder.mae({"y.csv": "id,Wait Time,m\na,5,3\n"}, actual="wait_time") == 2
    assert folder.mae({"y.csv": "id,Y,y,m\na,9,5,3\n"}) == 2


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_a_declared_encoding_is_used(folder, encoding):
    content = "id,durée,m\né,5,3\n".encode(encoding)
    assert folder.mae({"y.csv": content}, actual="durée", format={"encoding": encoding}) == 2


@pytest.mark.parametrize(
    ("cells", "written"),
    [
        (["1234,5", "2"], {}),
        (["1.234,5", "2"], {}),
        (["1,234.5", "2"], {}),
        (["1 234,5", "2"], {}),
        (["1\u202f234,5", "2,0"], {}),
        (["1'234.5", "2"], {}),
        (["1,2345e3", "2"], {}),
        (["+1234.5", "2."], {}),
        (["$1,234.50", "$2.00"], {}),
        (["1.234,50 €", "2,00 €"], {}),
        (["1,240.5", "(4)"], {}),
        (["1240,5", "−4"], {}),
        (["1240,5", "4-"], {}),
        (["1,234", "2.5"], {}),
        (["1.234", "2,5"], {}),
        (["1,500", "1235"], {"decimal": ","}),
        (["1.500", "1235"], {}),
        (["1,234", "2.5"], {"thousands": ","}),
    ],
)
def test_decimal_and_thousands_marks_are_read_where_there_is_one_reading(folder, cells, written):
    text = csv("id;y;m", *((row, cell, 0) for row, cell in enumerate(cells)), delimiter=";")
    assert folder.dataset({"y.csv": text}, format=written)["actuals"]["mean"] == 1236.5 / 2


def test_ids_that_look_like_blanks_or_numbers_stay_text(folder):
    ids = ["NA", "null", "nan", "007", "7", "9007199254740993", "9007199254740992", "1e3", "1000"]
    rows = [(name, 10 * number) for number, name in enumerate(ids)]
    found = folder.dataset(pair(csv("id,y", *rows), csv("id,p", *((name, y + 1) for name, y in reversed(rows)))))
    assert (found["cases"], found["scores"]["m"]["max_error"]["value"]) == (len(ids), 1)


def test_ids_match_across_types_and_accents(folder):
    outcomes = "id,y\n12,5\n9007199254740993,7\n"
    assert folder.mae(pair(outcomes, "id,p\n12.0,6\n9007199254740993,8\n")) == 1
    assert folder.mae({"y.csv": outcomes, "p.parquet": parquet({"id": [9007199254740993, 12], "p": [8, 6]})}) == 1
    assert folder.mae({"y.csv": outcomes, "p.jsonl": '{"id":9007199254740993,"p":8}\n{"id":12.0,"p":6}'}) == 1
    assert folder.mae(pair("id,y\ncaf\u00e9,5\n", "id,p\ncafe\u0301,6\n")) == 1


def test_a_no_break_space_in_an_id_is_a_space(folder):
    assert folder.mae(pair("id,y\nNew\u00a0York,5\n", "id,p\nNew York,6\n")) == 1


def test_the_parts_of_a_compound_id_do_not_run_together(folder):
    files = pair("a,b,y\n1,12,5\n11,2,50\n", "a,b,p\n11,2,51\n1,12,6\n")
    assert folder.mae(files, id=["a", "b"], dependence="none") == 1


@pytest.mark.parametrize(
    "days",
    [
        ("2026-03-01 00:00:00", "2026-03-13T00:00:00.000"),
        ("1 Mar 2026", "Friday, March 13th, 2026"),
        ("01-Mar-26", "13MAR2026"),
        ("01/03/2026", "13/03/2026"),
        ("3/1/2026 12:00 AM", "3/13/2026 0:00"),
        ("1.3.26", "13.3.26"),
        ("2026/3/1", "2026/3/13"),
        ("20260301", "20260313"),
        (date(2026, 3, 1), date(2026, 3, 13)),
        (datetime(2026, 3, 1), datetime(2026, 3, 13)),
    ],
)
def test_the_time_column_is_compared_as_time(folder, days):
    files = {"y.csv": "day,y\n2026-03-13,50\n2026-03-01,5\n", "p.parquet": parquet({"day": days, "p": [6, 51]})}
    assert folder.mae(files, id="day", time="day") == 1


def test_date_format_settles_the_order_and_leaves_iso_dates_alone(folder):
    files = pair("day,y\n01/02/2026,5\n02/01/2026,50\n", "day,p\n2026-02-01,6\n2026-01-02,51\n")
    assert folder.mae(files, id="day", time="day", format={"date_format": "%d/%m/%Y"}) == 1


def test_the_repeated_hour_when_the_clocks_change_is_two_cases(folder):
    hours = pa.array([datetime(2026, 11, 1, hour, tzinfo=UTC) for hour in (7, 6)], pa.timestamp("ns", "US/Central"))
    files = {
        "y.csv": "at,y\n2026-11-01 01:00-05:00,5\n2026-11-01 01:00-06:00,50\n",
        "p.parquet": parquet({"at": hours, "p": [51, 6]}),
    }
    assert folder.mae(files, id="at", time="at") == 1


@pytest.mark.parametrize("kind", [pa.uint32(), pa.int64(), pa.float32(), pa.decimal128(12, 2)])
def test_narrow_types_do_not_overflow(folder, kind):
    large = pa.array([Decimal(4_000_000_000)]).cast(kind)
    found = folder.dataset({"y.parquet": parquet({"id": ["a"], "y": large, "m": pa.array([0], pa.int8())})})
    assert found["scores"]["m"]["mse"]["value"] == 1.6e19


def test_a_workbook_is_read_from_the_sheet_that_has_the_columns(folder):
    table = [["Waiting times"], [], [None, "ID", "y", "m"], [None, 1, 1.234, "1,5"], [], [None, 2, "1.000,5", 1000]]
    assert folder.mae({"y.xlsx": workbook(Notes=[["Read me"]], Data=table)}) == pytest.approx((0.266 + 0.5) / 2)


def test_each_model_may_have_a_sheet(folder):
    book = workbook(Truth=[["id", "y"], [1, 5]], a=[["id", "p"], [1, 6]], b=[["id", "p"], [1, 8]])
    sheets = {"format": {"sheet": "Truth"}, "predictions": {"column": "p", "format": {"sheet": "{model}"}}}
    assert folder.mae({"y.xlsx": book}, "b", models=["a", "b"], **sheets) == 3


def test_json_lines_may_mix_types_and_leave_out_keys(folder):
    text = '{"id": 1, "y": 5, "m": "6", "x": {"a": []}}\n\n{"m": 8.5, "y": 7.5, "id": "b"}\r\n{"id": 3, "y": 1}'
    found = folder.dataset({"y.jsonl": text}, missing="common")
    assert (found["scores"]["m"]["mae"]["value"], found["excluded"]) == (1, 1)


@pytest.mark.parametrize(
    "frame",
    [
        pd.DataFrame({"p": [6, 8]}, index=pd.Index([1, 2], name="id")),
        pd.DataFrame({"id": pd.Categorical(["2", "1"]), "p": pd.array([8, 6], "Int8")}),
        pd.DataFrame({"id": [1.0, "2"], "p": ["6", 8.0], "other": [object(), {}]}),
        pl.DataFrame({"id": ["2", "1"], "p": [8, 6]}),
        pl.DataFrame({"id": ["2", "1"], "p": [8, 6]}, schema={"id": pl.Categorical, "p": pl.Float32}),
    ],
)
def test_a_data_frame_stands_in_for_a_file(folder, frame):
    config = folder.config({"y.csv": "id,y\n1,5\n2,7\n"}, predictions={"path": "p.csv", "column": "p"})
    assert evaluate(config, {"p.csv": frame}).table().loc["m", "max_error"] == 1


def test_an_index_that_pandas_saved_as_a_range_is_a_column(folder):
    saved = pd.DataFrame({"p": [8, 6]}, index=pd.RangeIndex(2, 0, -1, name="id")).to_parquet()
    assert folder.mae({"y.csv": "id,y\n1,5\n2,7\n", "p.parquet": saved}) == 1


def test_a_long_table_gives_the_scores_of_a_column_per_model(folder):
    wide = folder.dataset({"y.csv": "id,y,a,b\n1,5,6,8\n2,7,7,3\n"}, models=["a", "b"])
    text = "id,y,team,p\n2,7,b,3\n1,5,a,6\n1,5.0,b,8\n2,7,a,7\n1,5,unlisted,#REF!\n"
    long = folder.dataset({"y.csv": text}, models=["a", "b"], predictions={"column": "p", "where": {"team": "{model}"}})
    assert long["scores"] == wide["scores"]


def test_outcomes_may_be_rows_of_the_long_table(folder):
    text = "id,kind,y\n1,actual,5\n2,m,9\n2,actual,7\n1,m,7\n"
    assert (
        folder.mae({"y.csv": text}, where={"kind": "actual"}, predictions={"column": "y", "where": {"kind": "m"}}) == 2
    )


def test_where_filters_predictions_too_and_removed_cases_are_not_extra(folder):
    outcomes = "id,y,kept\n1,5,TRUE\n2,oops,FALSE\n"
    for predictions in ("id,p\n1,6\n2,inf\n", "id,p,kept\n1,6,True\n1,9,False\n"):
        found = folder.dataset(pair(outcomes, predictions), where={"kept": True})
        assert found["coverage"]["m"] == {"matched": 1, "missing": 0, "extra": 0}
        assert found["scores"]["m"]["mae"]["value"] == 1


def test_position_matches_rows_in_order(folder):
    assert folder.mae(pair(predictions="p\n19\n27\n27\n32\n"), match="position") == MAE
    assert folder.mae(pair(predictions="p\n19\n27\n27\n32\n"), match="position", id=[]) == MAE
    assert folder.mae(pair(predictions="p\n19\n27\n27\n32\n"), match="position", where={"id": ["b", "d"]}) == 5


def test_a_copy_of_the_outcomes_may_be_rounded_and_a_kaggle_file_has_none(folder):
    assert folder.mae(pair("id,y\na,1.2345\nb,7.891\n", "id,y,p\na,1.23,1.2345\nb,7.89,7.891\n")) == 0
    kaggle = pair(predictions=PREDICTIONS.replace("p", "y"))
    assert folder.mae(kaggle, predictions={"path": "p.csv", "column": "y"}) == MAE


@pytest.mark.parametrize(
    "text",
    [
        "id,y,m\na,1,1\nb,2,2\nc,3,3\n",
        "id,y,m\nTotal Wine,4,4\nb,20,20\nc,3,3\n",
        "id,city,y,m\na,Leeds,1,1\nb,York,2,2\nc,,3,3\n",
        "id,grade,y,m\na,Average,2,2\nb,Good,3,3\nc,Poor,1,1\nd,Average,2,2\n",
    ],
)
def test_a_case_that_only_resembles_a_total_is_scored(folder, text):
    assert folder.dataset({"y.csv": text})["cases"] == text.count("\n") - 1
