"""Writes a few small files and evaluates them as a user would."""

import io

import openpyxl
import pytest

from evalreport import evaluate
from evalreport.errors import DataError

OUTCOMES = "id,y\na,20\nb,25\nc,30\nd,40\n"
PREDICTIONS = "id,p\nd,32\nb,27\na,19\nc,27\n"
MAE = 3.5


class Folder:
    """The outcomes are `y` in the first file, and the model `m` is `p` in the second, or `m` in the only one."""

    def __init__(self, path):
        self.path = path

    def config(self, files, *, models=("m",), top=None, metric="mae", **dataset):
        for name, content in files.items():
            (self.path / name).parent.mkdir(parents=True, exist_ok=True)
            (self.path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        first, *others = files
        settings = {"path": first, "actual": "y", "id": "id"}
        if others and not {"history", "path"} & set(dataset):
            settings["predictions"] = {"path": others[0], "column": "p"}
        return {
            "decision": {"primary_metric": metric},
            "datasets": {"data": settings | dataset},
            "models": models if isinstance(models, dict) else list(models),
            **(top or {}),
        }

    def results(self, files, **settings):
        return evaluate(self.config(files, **settings)).data

    def dataset(self, files, **settings):
        return self.results(files, **settings)["datasets"]["data"]

    def mae(self, files, model="m", **settings):
        return self.dataset(files, **settings)["scores"][model]["mae"]["value"]

    def refusal(self, files, error=DataError, **settings):
        with pytest.raises(error) as raised:
            self.results(files, **settings)
        return str(raised.value)

    def notices(self, files, **settings):
        return {notice["code"]: notice["message"] for notice in self.results(files, **settings)["notices"]}


def pair(outcomes=OUTCOMES, predictions=PREDICTIONS):
    return {"y.csv": outcomes, "p.csv": predictions}


def csv(header, *rows, delimiter=","):
    return "".join(f"{row}\n" for row in (header, *(delimiter.join(map(str, row)) for row in rows)))


def workbook(rows=None, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, content in (sheets or {"Sheet1": rows}).items():
        sheet = book.create_sheet(name)
        for row in content:
            sheet.append(row)
    saved = io.BytesIO()
    book.save(saved)
    return saved.getvalue()


def parquet(table):
    import pyarrow as pa
    import pyarrow.parquet

    saved = io.BytesIO()
    pyarrow.parquet.write_table(pa.table(table), saved)
    return saved.getvalue()


def says(message, *parts):
    for part in parts:
        assert part in message, message
