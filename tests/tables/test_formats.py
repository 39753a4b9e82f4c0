"""Each ordinary kind of file gives the clean file's result, or its real cause."""

import bz2
import gzip
import io
import lzma
import re
import zipfile

import openpyxl
import pandas as pd
import pyarrow as pa
import pytest
import xlsxwriter
import xlwt

from evalreport.tables.paths import FORMATS
from tests.cases.files import MAE, csv, pair, parquet, says, workbook

ROWS = [["id", "y", "m"], ["a", 20, 19], ["b", 25, 27], ["c", 30, 27], ["d", 40, 32]]
CLEAN = csv("id,y,m", *ROWS[1:])
FRAME = pd.DataFrame(ROWS[1:], columns=ROWS[0])


def saved(write):
    write(stream := io.BytesIO())
    return stream.getvalue()


def zipped(members):
    with zipfile.ZipFile(stream := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return stream.getvalue()


def members_of(book):
    with zipfile.ZipFile(io.BytesIO(book)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def old_workbook():
    book = xlwt.Workbook()
    sheet = book.add_sheet("Data")
    for row, cells in enumerate(ROWS):
        for column, cell in enumerate(cells):
            sheet.write(row, column, cell)
    return saved(book.save)


def with_huge_duration():
    book = openpyxl.load_workbook(io.BytesIO(workbook(ROWS)))
    book.active["D3"] = 1.7e12
    book.active["D3"].number_format = "[h]:mm:ss"
    book.active["E3"] = -1e300
    book.active["E3"].number_format = "yyyy-mm-dd"
    return saved(book.save)


def with_row_names(delimiter, name='"{}"'):
    rows = [(name.format(number), f"{y}.0", case, m) for number, (case, y, m) in enumerate(ROWS[1:], 1)]
    return csv(delimiter.join(map(name.format, ["y", "id", "m"])), *rows, delimiter=delimiter)


SAME = {
    "y.feather": saved(FRAME.to_feather),
    "y.xls": old_workbook(),
    "y.zip": zipped({"__MACOSX/._y.csv": "x", "README.txt": "x", "data/y.csv": CLEAN}),
    "y.csv.bz2": bz2.compress(CLEAN.encode()),
    "y.csv.xz": lzma.compress(CLEAN.encode()),
    "y.csv.zst": pa.compress(CLEAN.encode(), "zstd", asbytes=True),
    "own-packing.parquet.gzip": parquet(FRAME),
    "packed.parquet.gz": gzip.compress(parquet(FRAME)),
    "utf16.txt": CLEAN.replace(",", "\t").encode("utf-16"),
    "utf16-be.csv": ("\ufeff" + CLEAN).encode("utf-16-be"),
    "odd-bytes.csv": CLEAN.replace("\n", ",café\n").encode("cp1252"),
    "source.csv": CLEAN + ",,\nSource: the ledger,,\nFigures are provisional,,\n",
    "source-close.csv": CLEAN.replace("\n", "\r\n") + "Source: ledger\r\n",
    "prose.csv": CLEAN + "\nPrepared by Finance, second floor\n",
    "count.csv": CLEAN + "(4 rows)\n",
    "sql.csv": CLEAN + "\n(4 rows affected)\n\nCompletion time: 2026-03-01T10:00:00\n",
    "footer.xlsx": workbook([*ROWS, [], ["Source: the ledger"]]),
    "r.tsv": with_row_names("\t"),
    "r.txt": with_row_names(" "),
    "r.csv": with_row_names(","),
    "r-unquoted.csv": with_row_names(",", "{}") + "\n(4 rows)",
    "duration.xlsx": with_huge_duration(),
    "part-names.xlsx": zipped(
        {name.replace("sheet1", "Sheet1"): xml for name, xml in members_of(workbook(ROWS)).items()}
    ),
    "unused-formula.xlsx": workbook([[*ROWS[0], "gap"], *([*row, "=B2-C2"] for row in ROWS[1:])]),
}


@pytest.mark.parametrize("name", SAME)
def test_an_ordinary_file_reads_as_the_clean_one(folder, name):
    found = folder.dataset({name: SAME[name]})
    assert (found["cases"], found["scores"]["m"]["mae"]["value"]) == (4, MAE)


def with_formulas(results):
    book = xlsxwriter.Workbook(stream := io.BytesIO())
    sheet = book.add_worksheet()
    sheet.write_row(0, 0, ROWS[0])
    for row, (cells, result) in enumerate(zip(ROWS[1:], results, strict=True), 1):
        sheet.write_row(row, 0, cells[:2])
        sheet.write_formula(row, 2, f"=B{row + 1}-20", value=result)
    book.close()
    return stream.getvalue()


def without_cell_names(book):
    return zipped({name: re.sub(rb' r="[A-Z]*\d+"', b"", xml) for name, xml in members_of(book).items()})


REFUSED = {
    "zeros.xlsx": (with_formulas([0] * 4), "row 2", "never calculated"),
    "no-values.xlsx": (workbook([*ROWS, ["e", 1, "=B6*2"]]), "row 6", "never calculated"),
    "error.xlsx": (without_cell_names(workbook([*ROWS, ["e", 1, "#DIV/0!"]])), "row 6", "#DIV/0!"),
    "stray.xlsx": (workbook([*ROWS, *[[]] * 100_000, [" "]]), "row 100006", "stray cells"),
    "book.csv": (workbook(ROWS), ".xlsx"),
    "columns.csv": (parquet(FRAME), ".parquet"),
    "two.zip": (zipped({"a.csv": CLEAN, "b.csv": CLEAN}), "'a.csv' and 'b.csv'"),
    "cut.csv.xz": (lzma.compress(CLEAN.encode())[:-20], "cut short"),
    "cut.feather": (saved(FRAME.to_feather)[:-20], "Feather"),
    "percent.csv": (CLEAN + "e,12%,1\n", "line 6", "percentage"),
    "heading.csv": (CLEAN.replace("y", "ý").encode("cp1252"), "heading", "encoding"),
    "decimal-commas.csv": ("id,y,m\n1,20,5,19\n2,25,5,27\n", "too many"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_a_file_that_cannot_be_read_names_its_real_cause(folder, name):
    content, *parts = REFUSED[name]
    says(folder.refusal({name: content}, missing="common"), name, *parts)


def test_a_calculated_formula_may_be_zero(folder):
    assert folder.mae({"y.xlsx": with_formulas([0, 5, 10, 20])}) == 20


@pytest.mark.parametrize("ending", ["New York,,\n", "\ne,,\n", "Note 9,5,\n"])
def test_a_last_case_without_values_is_no_footer(folder, ending):
    says(folder.refusal({"y.csv": CLEAN + ending}), "missing: common")


def test_an_id_that_r_wrote_with_an_exponent_is_the_whole_number(folder):
    files = pair("id,y\n100000,5\n12000000,7\n100001,9\n", "id,p\n1e+05,6\n1.2e+07,8\n100001,10\n")
    assert folder.mae(files) == 1


def test_an_unknown_kind_of_file_is_told_every_kind_that_is_read(folder):
    says(folder.refusal({"y.sav": "id,y,m\n1,2,3\n"}), "'.sav'", *(one for some in FORMATS.values() for one in some))
