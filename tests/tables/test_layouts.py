"""Folders, patterns, periods across, and the keys of `frames`."""

import hashlib
from datetime import date
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pytest

from evalreport import evaluate
from evalreport.errors import ConfigError
from tests.cases.files import MAE, OUTCOMES, pair, parquet, says, workbook
from tests.cases.test_properties import cases_of

PARTS = {
    "data/shop=New%20York/0.csv": "id,y,m\na,20,19\nb,25,27\n",
    "data/shop=York/0.csv": "M,note,id,y\n27,x,c,30\n32,x,d,40\n",
}
CLUTTER = {
    "data/_SUCCESS": "",
    "data/README.txt": "x",
    "data/_temporary/0.csv": "id,y,m\nz,1,99\n",
    "data/shop=York/.0.csv.crc": "x",
    "data/shop=York/empty.csv": "",
    "data/shop=York/header.csv": "id,y,m\n",
}


@pytest.mark.parametrize("path", ["data", "data/", "data/*", "data/*/*.csv", "data/**/*.csv", "d*/shop=*"])
def test_a_folder_or_pattern_is_one_table_with_its_folders_as_columns(folder, path):
    assert folder.mae(PARTS | CLUTTER, path=path) == MAE
    assert folder.mae(PARTS | CLUTTER, path=path, where={"shop": "New York"}) == 1.5


def test_parts_keep_their_values_where_their_types_differ(folder):
    files = {
        "d/0.parquet": parquet({"id": [2**53 + 1], "y": [20], "m": pa.array([1.234], pa.float32())}),
        "d/1.parquet": parquet({"m": ["1.000,5"], "y": [1000.0], "id": [str(2**53)]}),
        "d/2.parquet": parquet({"id": [7.0], "y": [1.5], "m": [None]}),
    }
    assert folder.mae(files, path="d", missing="common") == pytest.approx((20 - 1.234 + 0.5) / 2)


@pytest.mark.parametrize(
    ("name", "content", "parts"),
    [
        ("shop=York/1.csv", "id,y,m\n\ne,lots,1\n", ["shop=York/1.csv, line 3", "'lots'"]),
        ("shop=York/1.csv", "id,y,m\ne,1\nf,1,1\n", ["shop=York/1.csv, line 2", "too few"]),
        ("shop=York/1.csv", "id,y,m\na,1,1\n", ["New%20York/0.csv, line 2", "shop=York/1.csv, line 2"]),
        ("shop=York/1.csv", "id,y\ne,1\n", ["shop=York/1.csv", "lacks 'm'"]),
        ("shop=York/1.csv", "id;y;m\ne;1.234;1\n", ["shop=York/1.csv", "';'"]),
        ("copy.parquet", parquet({"id": ["a"]}), ["copy.parquet", "different formats"]),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_problem_names_its_part(folder, name, content, parts):
    says(folder.refusal(PARTS | {f"data/{name}": content}, path="data"), *parts)


def test_a_pattern_that_matches_nothing(folder):
    says(folder.refusal(PARTS, path="data/*.parquet"), "data/*.parquet", "no table files")


def test_a_run_written_into_the_folder_is_not_read_back(folder):
    evaluate(folder.config(PARTS, path="data")).write("data/report", formats=["json"])
    assert Path("data/report/metrics.csv").exists()
    assert folder.mae(PARTS, path="data") == folder.mae(PARTS, path="data/*/*.csv") == MAE


def test_the_hash_of_a_folder_is_that_of_its_list_of_hashes(folder):
    (cases,) = cases_of(folder.config(dict(reversed(PARTS.items())), path="data"))
    lines = [f"{hashlib.sha256(text.encode()).hexdigest()}  {name[5:]}\n" for name, text in PARTS.items()]
    assert cases.files[0].sha256 == hashlib.sha256("".join(lines).encode()).hexdigest()


ACROSS = {"id": ["id", "when"], "time": "when", "group": "id", "format": {"across": "when"}}
BY_KIND = {"where": {"kind": "actual"}, "predictions": {"where": {"kind": "{model}"}}}


def plan_sheet(headings, last=32):
    rows = [["a", "Bolts", "actual", 20, 25, 45], ["a", "Bolts", "m", 19, 27, 46], []]
    rows += [["b", "Nuts", "m", 27, last, 59], ["b", "Nuts", "actual", 30, 40, 70]]
    return {"y.xlsx": workbook([["id", "name", "kind", *headings, "Total"], *rows])}


@pytest.mark.parametrize(
    ("headings", "second"),
    [
        (["Jan 2026", "Feb 2026"], "2026-02-01"),
        ([date(2026, 1, 5), date(2026, 1, 12)], "2026-01-12"),
        (["F1", "F2"], 2),
    ],
)
def test_periods_across_become_rows(folder, headings, second):
    assert folder.mae(plan_sheet(headings), **ACROSS, **BY_KIND) == MAE
    one_period = BY_KIND | {"where": {"kind": "actual", "when": second}}
    assert folder.mae(plan_sheet(headings), **ACROSS, **one_period) == 5


def test_numbered_periods_match_across_files_whatever_their_headings(folder):
    assert folder.mae(pair("id,d_41,d_42\na,20,25\nb,30,40\n", "id,F1,F2\nb,27,32\na,19,27\n"), **ACROSS) == MAE


def test_a_fault_across_names_its_cell_and_no_other_column_is_given_the_cells(folder):
    says(folder.refusal(plan_sheet(["F1", "F2"], "soon"), **ACROSS, **BY_KIND), "row 5, under 'F2'", "'soon'")
    says(folder.refusal(plan_sheet(["F1", "F2"]), **ACROSS, **BY_KIND, weight="size"), "no column 'size'")
    says(folder.refusal(plan_sheet(["F1", "F2"]), **ACROSS, where={"kind": "actual"}), "no column 'm'")


def test_a_frame_stands_in_however_its_path_is_spelled(folder):
    config = folder.config(pair(OUTCOMES))
    frame = pd.DataFrame({"id": list("abcd"), "p": [21, 26, 31, 41]})
    for key in ("./p.csv", Path("p.csv"), folder.path / "p.csv", "other/../p.csv"):
        assert evaluate(config, {key: frame}).table().loc["m", "mae"] == 1
    with pytest.raises(ConfigError, match=r"(?s)no file 'q\.csv'.*'p\.csv'"):
        evaluate(config, {"q.csv": frame})
    with pytest.raises(ConfigError, match="two keys"):
        evaluate(config, {"p.csv": frame, "./p.csv": frame})
