"""Each stop names the file, the row, the value and the remedy."""

import gzip
import io
import zipfile
from datetime import date, time, timedelta

import pytest

from evalreport.errors import ConfigError
from tests.cases.files import MAE, OUTCOMES, PREDICTIONS, csv, pair, parquet, says, workbook
from tests.support import cli, write_config

LONG = {"column": "p", "where": {"team": "{model}"}}


def test_every_problem_of_a_run_is_listed_together(folder):
    files = {"y.csv": OUTCOMES + "a,21\ne,lots\n", "a.csv": "id,p\na,inf\n", "b.csv": "id,q\na,1\n"}
    config = folder.config(files, models=["a", "b", "c"], predictions={"path": "{model}.csv", "column": "p"})
    finished = cli("check", write_config(folder.path, config).name, cwd=folder.path)
    assert finished.code == 3
    says(
        " ".join(finished.err.split()),
        "repeated",
        "'lots'",
        "'inf'",
        "lacks 3",
        "no column 'p'",
        "c.csv: the file does not",
    )


def test_a_model_that_lacks_cases(folder):
    says(folder.refusal(pair(predictions="id,p\na,1\nb,2\n")), "p.csv", "2 of the 4", "'c'", "'d'", "missing: common")


@pytest.mark.parametrize("cell", ["", "NaN", "n/a", "NA", "null", "#N/A"])
def test_a_blank_prediction_or_outcome(folder, cell):
    says(folder.refusal(pair(predictions=PREDICTIONS.replace("19", cell))), "p.csv, line 4", "'a'", "missing: common")
    says(folder.refusal(pair(OUTCOMES.replace("25", cell))), "y.csv, line 3", "missing: common")
    assert folder.mae(pair(OUTCOMES.replace("25", cell), PREDICTIONS.replace("19", cell)), missing="common") == 5.5


def test_a_row_with_only_an_unused_cell_is_a_case_without_an_outcome(folder):
    says(folder.refusal({"y.csv": "y,m\n1,2\nNA,NaN\n5,5\n"}, id=[]), "line 3", "blank")
    says(folder.refusal({"y.csv": "name,y,m\na,1,2\nb,,\nc,5,5\n"}, id=[]), "line 3", "blank")


def test_a_repeated_or_blank_id(folder):
    says(folder.refusal(pair(OUTCOMES + "b,25\n")), "y.csv", "'b' (line 3 and line 6)")
    says(folder.refusal(pair(predictions=PREDICTIONS + "b,\n"), missing="common"), "p.csv", "'b' (line 3 and line 6)")
    says(folder.refusal(pair(OUTCOMES + " ,25\n")), "y.csv, line 6", "'id' is blank")
    says(folder.refusal(pair(predictions=PREDICTIONS + ",25\n")), "p.csv, line 6", "'id' is blank")


def test_the_rows_of_a_case_in_a_long_table_must_agree(folder):
    text = "id,y,team,p\n1,5,a,6\n1,6,b,8\n1,5,a,7\n"
    message = folder.refusal({"y.csv": text}, models=["a", "b"], predictions=LONG)
    says(message, "two values in the column 'y'", "'5' (line 2)", "'6' (line 3)", "repeated for 'a'")


def test_a_where_value_or_a_model_that_matches_no_row(folder):
    files = {"y.csv": "id,y,team,p\n1,5,boosted,6\n1,5,linear,8\n"}
    says(folder.refusal(files, models=["Boostd"], predictions=LONG), "'Boostd'", "nearest values are 'boosted'")
    says(folder.refusal(files, models=["p"], where={"team": ["linear", "boost"]}), "'boost'", "'boosted'")


@pytest.mark.parametrize(
    ("ours", "theirs", "cause"),
    [
        ("00{}", "{}", "leading zeros"),
        ("s-00{}", "s-{}", "leading zeros"),
        ("sku{}", "SKU{}", "letter case"),
        ("{}", "order_{}", "a prefix"),
        ("x{}y", "2026-x{}y", "a prefix"),
        ("2026-03-1{}", "1{}/03/2026", "another date spelling"),
        ("2026-03-01 0{}:00", "2026-03-01 0{}:00+01:00", "a time zone on one side"),
        ("12345{}7890123456", "1.2345{}E+15", "rounded long ids"),
    ],
)
@pytest.mark.parametrize("missing", ["error", "common"])
def test_ids_that_do_not_match_get_their_likely_cause(folder, ours, theirs, cause, missing):
    files = [
        csv(header, *((form.format(n), 1) for n in range(3, 8))) for header, form in (("id,y", ours), ("id,p", theirs))
    ]
    says(folder.refusal(pair(*files), missing=missing, dependence="none"), "p.csv", cause)


def test_the_cause_is_found_in_one_part_of_a_compound_id(folder):
    outcomes = "shop,at,y\n01,2026-03-01,5\n02,2026-03-01,6\n"
    settings = {"id": ["shop", "at"], "time": "at"}
    says(folder.refusal(pair(outcomes, "shop,at,p\n1,2026-03-01,5\n2,2026-03-01,6\n"), **settings), "leading zeros")
    says(folder.refusal(pair(outcomes, "shop,at,p\n01,2026-03-01T00:00Z,5\n"), **settings), "time zone on one side")


def test_rows_counted_from_zero_do_not_pass_for_ids_counted_from_one(folder):
    files = pair(csv("id,y", *((n + 1, n) for n in range(9))), csv("id,p", *((n, n) for n in range(9))))
    says(folder.refusal(files, missing="common"), "counted from 0")


def test_position_needs_equal_lengths_and_no_ids_to_the_contrary(folder):
    says(folder.refusal(pair(predictions="p\n1\n2\n"), match="position"), "2 rows", "4 cases")
    says(folder.refusal(pair(), match="position"), "p.csv, line 2", "'d'", "'a'")


@pytest.mark.parametrize("ids", ["id", []])
def test_a_blank_prediction_matched_by_position(folder, ids):
    files = pair(predictions="p\n19\nNaN\n27\n32\n")
    says(folder.refusal(files, match="position", id=ids), "p.csv, line 3", "missing: common")
    assert folder.mae(files, match="position", id=ids, missing="common") == 4


def test_blanks_in_lone_columns_do_not_shift_the_positions(folder):
    files = pair("y\n1\n\n30\n40\n", "p\n2\n20\n\n41\n")
    assert folder.mae(files, match="position", id=[], missing="common") == 1


def test_a_copy_of_the_outcomes_that_differs(folder):
    message = folder.refusal(pair(predictions="id,y,p\na,20,1\nb,25,1\nc,31,1\nd,40,1\n"))
    says(message, "p.csv, line 4", "different outcomes", "'31'", "30")


@pytest.mark.parametrize("cell", ["inf", "-Infinity", "#DIV/0!", "about 12", "12%", "-", "1e+101", "1_0", "0x10"])
def test_a_cell_that_is_no_number_stops_even_under_missing_common(folder, cell):
    message = folder.refusal(pair(predictions=PREDICTIONS.replace("19", cell)), missing="common")
    says(message, "p.csv, line 4", cell.replace("Infinity", "inf"))


def test_an_error_cell_in_a_workbook_is_not_taken_for_a_blank(folder):
    book = workbook([["Title"], [], ["id", "y", "m"], ["a", 1, 2], ["b", 2, "#DIV/0!"]])
    says(folder.refusal({"y.xlsx": book}, missing="common"), "sheet 'Sheet1', row 5", "#DIV/0!")


def test_rows_are_numbered_as_an_editor_shows_them(folder):
    text = 'Title\r\n\r\nid,y,m,note\r\na,1,2,"two\r\nlines"\r\n\r\nb,x,2,\r\n'
    says(folder.refusal({"y.csv": text}), "line 7")
    says(folder.refusal({"y.csv": "Title\n\nid,y,m\n\na,1,2\n,,\nb,x,2\n"}), "line 7")
    says(folder.refusal({"y.jsonl": '{"id":1,"y":1,"m":1}\n\n{"id":2,"y":"x","m":1}'}), "line 3")


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        ("id,y\na,1,5\nb,2\n", ["line 2", "'a,1,5'", "too many"]),
        ("id,y\na,1,5\nb,2,5\n", ["line 2", "too many"]),
        ("id,y,note\na,1,\nb,2,5,\n", ["line 3", "too many"]),
        ("id,y,note\na,1,x\nb,2", ["line 3", "too few"]),
        ('id,y,note\na,1,"open\nb,2,x\nc,3,x\n', ["line 2", "not closed"]),
        ('id,y,note\na,1,"one\nb,2,x\nc,3,"two\n', ["line 2", "not closed"]),
    ],
)
def test_a_row_of_the_wrong_shape(folder, text, parts):
    says(folder.refusal(pair(text), missing="common"), "y.csv", *parts)


@pytest.mark.parametrize("text", ['id,y,m\na,"1,234",1\n', "id;y;m\na;1.234;1\nb;987;1\n", "id\ty\tm\na\t1,234\t1\n"])
def test_a_mark_that_could_be_either_asks_for_format(folder, text):
    says(folder.refusal({"y.csv": text}), "line 2", "234'", "format")
    scores = folder.dataset({"y.csv": text}, format={"decimal": "." if "1," in text else ","})["scores"]
    assert scores["m"]["max_error"]["value"] == 1233


def test_a_number_typed_as_text_in_a_workbook_may_be_in_doubt_too(folder):
    files = {"y.xlsx": workbook([["id", "y", "m"], ["a", "2.234", 1.234], ["b", 1500, 1]])}
    says(folder.refusal(files), "row 2", "'2.234'", "format")
    assert folder.mae(files, format={"decimal": ","}) == pytest.approx((2234 - 1.234 + 1499) / 2)


def test_a_column_with_both_kinds_of_decimal_mark(folder):
    says(folder.refusal({"y.csv": "id;y;m\na;1,5;1\nb;2,5;1\nc;3.5;1\n"}), "line 4", "'3.5'", "marks")


@pytest.mark.parametrize("label", ["Total", "Grand total:", "Summe", ""])
@pytest.mark.parametrize("ids", ["id", []])
def test_a_totals_row(folder, label, ids):
    files = {"y.csv": f"id,y,m\na,20,19\nb,25,27\nc,30,27\nd,40,32\n{label},115,105\n"}
    says(folder.refusal(files, id=ids), "line 6", "total", "format.totals")
    assert folder.mae(files, id=ids, format={"totals": "skip"}) == MAE
    assert "totals_skipped" in folder.notices(files, id=ids, format={"totals": "skip"})
    if label or not ids:
        assert folder.mae(files, id=ids, format={"totals": "keep"}) == pytest.approx(24 / 5)


@pytest.mark.parametrize(
    "text",
    [
        "y,m\n20,19\n25,27\n30,27\n40,32\n115,105\n",
        "n,y,m\nTotal,115,105\na,20,19\nb,25,27\nc,30,27\nd,40,32\n",
        "n,y,m\na,20,19\nb,25,27\nc,30,27\nd,40,32\nAverage,28.75,26.25\n",
        "n,y,m\na,20,19\nb,25,27\nNorth total,45,46\nc,30,27\nd,40,32\nSouth total,70,59\nTotal,115,105\n",
    ],
)
def test_other_kinds_of_totals(folder, text):
    says(folder.refusal({"y.csv": text}, id=[]), "format.totals")
    assert folder.mae({"y.csv": text}, id=[], format={"totals": "skip"}) == MAE


def test_a_total_is_found_in_a_large_file(folder):
    text = csv("n,y,m", *((f"r{n}", n % 7, 3) for n in range(70_000)), ("Total", 210_000, 210_000))
    says(folder.refusal({"y.csv": text}, id=[]), "line 70002", "format.totals")


@pytest.mark.parametrize(
    ("name", "content", "parts"),
    [
        ("y.csv", "id,y,y,m\na,1,2,3\n", ["2 columns have the name 'y'", "'m'"]),
        ("y.csv", "id,value,m\na,1,2\n", ["no column 'y'", "'id', 'value' and 'm'"]),
        ("y.csv", "id,y,m\n,,\n", ["no data rows", "'id', 'y' and 'm'"]),
        ("y.csv", "id,y,m", ["no data rows"]),
        ("y.csv", "", ["empty"]),
        ("y.csv", "\ufeff\n\n", ["empty"]),
        ("y.csv", "id,y,m\né,1,2\n".encode("cp1252"), ["line 2", "encoding"]),
        ("y.csv", "id,y,m\na,1,2\n".encode("utf-16-le"), ["encoding"]),
        ("y.csv.gz", gzip.compress(OUTCOMES.encode())[:-12], ["cut short"]),
        ("y.parquet", parquet({"id": [1]})[:-5], ["Parquet"]),
        ("y.xlsx", OUTCOMES, ["workbook"]),
        ("y.xlsx", workbook(A=[["id", "y", "m"]], B=[["id", "y", "m"]]), ["'A' and 'B'", "sheet"]),
        ("y.jsonl", '{"id":1,"y":1,"m":1}\n{"id":2,', ["line 2", "JSON"]),
        ("y.jsonl", '{"id":1,"y":1,"y":2,"m":1}', ["line 1", "twice"]),
        ("y.xls", "x", [".xlsx"]),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_cannot_serve(folder, name, content, parts):
    says(folder.refusal({name: content}), name, *parts)


@pytest.mark.parametrize(
    "files",
    [
        {"y.csv": "id,y,m\na,0:12,1\n"},
        {"y.csv": "id,y,m\na,2026-03-01,1\n"},
        {"y.xlsx": workbook([["id", "y", "m"], ["a", time(0, 12), 1]])},
        {"y.xlsx": workbook([["id", "y", "m"], ["a", timedelta(hours=30), 1]])},
        {"y.parquet": parquet({"id": ["a"], "y": [timedelta(minutes=12)], "m": [1]})},
        {"y.parquet": parquet({"id": ["a"], "y": [date(2026, 3, 1)], "m": [1]})},
    ],
)
def test_outcomes_that_are_dates_or_durations(folder, files):
    says(folder.refusal(files, dependence="none"), "'y'", "plain numbers")


@pytest.mark.parametrize(
    ("days", "parts"),
    [
        (["01/02/2026", "03/02/2026"], ["line 2", "day-first", "date_format"]),
        (["13/02/2026", "14/02/2026", "02/15/2026"], ["line 4", "'02/15/2026'"]),
        (["2026-02-28", "2026-02-30"], ["line 3", "'2026-02-30'"]),
        (["2026-03-01 01:00Z", "2026-03-01 02:00"], ["line 3", "time zone"]),
        (["1", "2", "2.5"], ["line 4", "'2.5'"]),
        (["2026-03-01", ""], ["line 3", "blank"]),
    ],
)
def test_times_that_cannot_be_read(folder, days, parts):
    says(
        folder.refusal({"y.csv": csv("id,day,y,m", *((n, day, 1, 2) for n, day in enumerate(days)))}, time="day"),
        *parts,
    )


@pytest.mark.parametrize(
    ("weights", "parts"),
    [((1, -2), ["line 3", "negative", "'-2'"]), ((1, ""), ["line 3", "blank"]), ((0, 0), ["zero"])],
)
def test_weights_that_cannot_weigh(folder, weights, parts):
    text = csv("id,y,m,w", *((n, 1, 2, weight) for n, weight in enumerate(weights)))
    says(folder.refusal({"y.csv": text}, weight="w", missing="common"), *parts)


def test_missing_common_that_leaves_nothing(folder):
    files = {"y.csv": "id,y,a,b\n1,1,,2\n2,1,2,\n3,1,2,\n"}
    says(folder.refusal(files, models=["a", "b"], missing="common"), "leaves no case", "b lacks 2 and a lacks 1")


def test_dates_or_a_compound_id_ask_about_dependence(folder):
    dated = {"y.csv": "id,Ordered,y,m\n1,1 Mar 2026,1,2\n2,2 Mar 2026,3,2\n"}
    says(folder.refusal(dated, ConfigError), "`time: Ordered`", "dependence: none")
    says(folder.refusal(dated, ConfigError, group="id"), "dependence: group")
    assert folder.mae(dated, dependence="none") == folder.mae(dated, time="ordered") == 1
    typed = {"y.parquet": parquet({"id": [1], "at": [date(2026, 3, 1)], "y": [1], "m": [2]})}
    says(folder.refusal(typed, ConfigError), "`time: at`")
    compound = {"y.csv": "a,b,zip,y,m\n1,1,20260301,1,2\n"}
    says(folder.refusal(compound, ConfigError, id=["a", "b"]), "several columns")
    assert folder.mae(compound, id=["a", "b"], group="a") == 1


def test_the_limit_on_segment_values(folder):
    text = csv("id,y,m", *((n, 1, 2) for n in range(10_001)))
    says(folder.refusal({"y.csv": text}, segments="id"), "10,001", "limit is 10,000")


def test_the_limits_on_workbooks(folder):
    saved = io.BytesIO(workbook([["id", "y", "m"], [1, 1, 1]]))
    with zipfile.ZipFile(saved, "a") as archive:
        archive.writestr("xl/large.xml", "x")
        archive.getinfo("xl/large.xml").file_size = 10**9
    says(folder.refusal({"y.xlsx": saved.getvalue()}), "1 GB")
    says(folder.refusal({"y.xlsx": workbook([["id", "y", "m"], *[[]] * 9000, {"XFD": 1}])}), "spans over")
