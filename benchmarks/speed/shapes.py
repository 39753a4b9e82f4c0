"""Data in the other layouts, sizes and spellings that the wide suite times. Each function fills a folder."""

from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from benchmarks.speed import data
from benchmarks.speed.data import Made, days, labels, write

Columns = dict[str, Any]


class Draw:
    """Outcomes and predictions for cases that are described by the given columns, ready to be laid out in files."""

    def __init__(self, cases: int, ids: Columns | None = None, about: Columns | None = None, models=5, seed=0):
        self.rng = np.random.default_rng(seed)
        self.ids = ids or {"id": labels("case-", np.arange(cases))}
        actual = data.draw_actuals(cases, self.rng)
        self.outcomes = {**self.ids, **(about or {}), "actual": actual}
        self.predictions = {
            name: data.draw_predictions(actual, number, self.rng)
            for number, name in enumerate(data.model_names(models))
        }

    def save(self, path: Path, *parts: Columns) -> None:
        table = pa.concat_tables(pa.table(part) for part in parts)
        write(path, [table.take(self.rng.permutation(len(table)))])

    def made(self, path: str, **settings: Any) -> Made:
        dataset = {"path": path, "id": list(self.ids), "actual": "actual", **settings}
        actual, weight = self.outcomes["actual"], self.outcomes.get("weight", 1.0)
        scores = {name: data.scores_from(data.loss_sums(actual, own, weight)) for name, own in self.predictions.items()}
        return Made(data.config_for({"cases": dataset}, list(scores)), scores)

    def column_each(self, folder: Path, path: str = "outcomes.csv", **settings: Any) -> Made:
        self.save(folder / path, self.outcomes | self.predictions)
        return self.made(path, **settings)

    def file_each(self, folder: Path, ids: Columns | None = None, **settings: Any) -> Made:
        self.save(folder / "outcomes.csv", self.outcomes)
        for name, prediction in self.predictions.items():
            self.save(folder / f"{name}.csv", {**(ids or self.ids), "prediction": prediction})
        return self.made("outcomes.csv", predictions={"path": "{model}.csv", "column": "prediction"}, **settings)


def column_each(folder: Path, cases: int) -> Made:
    return Draw(cases).column_each(folder)


def workbook(folder: Path, cases: int) -> Made:
    return Draw(cases).column_each(folder, "outcomes.xlsx")


def long_table(folder: Path, cases: int) -> Made:
    draw = Draw(cases)
    parts = [
        {**draw.outcomes, "model": pa.repeat(name, cases), "prediction": prediction}
        for name, prediction in draw.predictions.items()
    ]
    draw.save(folder / "outcomes.csv", *parts)
    return draw.made("outcomes.csv", predictions={"column": "prediction", "where": {"model": "{model}"}})


def compound_ids(folder: Path, cases: int) -> Made:
    rows = np.arange(cases)
    ids = {"store": labels("store-", rows // 1000, 5), "item": labels("item-", rows // 10 % 100, 3), "size": rows % 10}
    return Draw(cases, ids).file_each(folder, dependence="none")


def date_ids(folder: Path, cases: int) -> Made:
    minutes = pa.array(data.FIRST_DAY * 86_400 + np.arange(cases) * 60, pa.timestamp("s"))
    return Draw(cases, {"at": minutes}).file_each(folder, time="at")


def panel(folder: Path, cases: int) -> Made:
    series, day = np.divmod(np.arange(cases), 100)
    ids = {"series": labels("series-", series, 6), "day": days(day)}
    return Draw(cases, ids).file_each(folder, time="day", group="series")


def weights(folder: Path, cases: int) -> Made:
    weight = np.random.default_rng(1).uniform(0.1, 10, cases).round(2)
    return Draw(cases, about={"weight": weight}).file_each(folder, weight="weight")


def groups(folder: Path, cases: int) -> Made:
    about = {"customer": labels("customer-", np.arange(cases) // 2)}
    return Draw(cases, about=about).file_each(folder, group="customer")


def segments(folder: Path, cases: int, count: int) -> Made:
    about = {"store": labels("store-", np.arange(cases) % count, 5)}
    return Draw(cases, about=about).file_each(folder, segments=["store"])


def guardrails(folder: Path, cases: int, count: int) -> Made:
    """On a mean, on a quantile, and on an interval, each in every segment."""
    made = segments(folder, cases, count)
    made.config["decision"]["guardrails"] = [
        {"metric": "bias_percent", "by": "store", "between": [-10, 10]},
        {"metric": "p95_ae", "by": "store", "at_most": 100},
        {"metric": "mae", "by": "store", "worse_by_at_most": "5%", "evidence": "not_refuted"},
    ]
    return made


def small_files(folder: Path, cases: int, count: int, suffix: str = "csv") -> Made:
    """One table in a folder of parts."""
    draw = Draw(cases)
    table = pa.table(draw.outcomes | draw.predictions)
    (folder / "parts").mkdir()
    for number, rows in enumerate(np.array_split(np.arange(cases), count)):
        write(folder / "parts" / f"part-{number:05}.{suffix}", [table.take(rows)])
    return draw.made("parts")


def models(folder: Path, cases: int, count: int) -> Made:
    return Draw(cases, models=count).file_each(folder)


def datasets(folder: Path, cases: int, count: int) -> Made:
    made = {f"set_{n:03}": Draw(cases, seed=n).column_each(folder, f"set_{n:03}.csv") for n in range(count)}
    config, scores = made["set_000"]
    config["datasets"] = {name: own.config["datasets"]["cases"] for name, own in made.items()}
    config["decision"]["dataset"] = "all"
    return Made(config, scores)


def with_rationale(folder: Path, cases: int) -> Made:
    made = data.standard(folder, cases)
    made.config["decision"]["rationale"] = "Every unit of error costs the same."
    return made


def title_row(folder: Path, cases: int) -> Made:
    made = data.standard(folder, cases)
    for path in folder.iterdir():
        path.write_bytes(b"Quarterly export\n\n" + path.read_bytes())
    return made


def decimal_commas(folder: Path, cases: int) -> Made:
    """With no `format` in the config, so the marks have to be told from the files."""
    made = data.standard(folder, cases)
    for path in folder.iterdir():
        path.write_bytes(path.read_bytes().translate(bytes.maketrans(b",.", b";,")))
    return made


def mismatched_ids(folder: Path, cases: int) -> Made:
    """Every id in every prediction file has lost its leading zeros."""
    return Draw(cases).file_each(folder, ids={"id": labels("case-", np.arange(cases), 1)})
