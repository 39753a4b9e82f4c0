"""Seeded outcomes and predictions, and the files that hold them."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.parquet

CHUNK = 1_000_000
FIRST_DAY = 20_089  # 1 January 2025, in days since 1970

Scores = dict[str, dict[str, float]]


class Made(NamedTuple):
    """The config for a folder of files, and the scores that its first dataset must get."""

    config: dict[str, Any]
    scores: Scores


def model_names(count: int = 5) -> list[str]:
    return [f"model_{number}" for number in range(1, count + 1)]


def labels(prefix: str, numbers: np.ndarray, digits: int = 9) -> pa.Array:
    padded = pc.ascii_lpad(pa.array(numbers).cast(pa.string()), digits, "0")
    return pc.binary_join_element_wise(prefix, padded, "")


def days(numbers: np.ndarray) -> pa.Array:
    return pa.array((FIRST_DAY + numbers).astype(np.int32), pa.date32())


def draw_actuals(cases: int, rng: np.random.Generator) -> np.ndarray:
    return rng.lognormal(4, 0.5, cases).round(3)


def draw_predictions(actual: np.ndarray, model: int, rng: np.random.Generator) -> np.ndarray:
    """Models that are close and differ in bias and tails, so that the metrics disagree and every analysis has work."""
    noise = rng.laplace(0, 0.138, len(actual)) if model % 2 else rng.normal(0, 0.18, len(actual))
    return (actual * np.exp(noise * (1 + 0.002 * model) + 0.02 * (model % 3 - 1))).round(3)


def loss_sums(actual: np.ndarray, prediction: np.ndarray, weight: Any = 1.0) -> np.ndarray:
    miss = np.abs(actual - prediction)
    return np.array([np.sum(weight * loss) for loss in (np.ones_like(miss), miss, miss**2, miss / actual)])


def scores_from(sums: np.ndarray) -> dict[str, float]:
    absolute, squared, relative = (sums[1:] / sums[0]).tolist()
    return {"mae": absolute, "rmse": squared**0.5, "mape": 100 * relative}


def config_for(datasets: dict[str, Any], models: list[str]) -> dict[str, Any]:
    return {
        "decision": {"primary_metric": "mae", "baseline": models[0]},
        "costs": {"over": 1, "under": 1, "currency": "EUR", "cases_per_year": 100_000},
        "datasets": datasets,
        "models": models,
    }


def write(path: Path, chunks: Iterable[pa.Table]) -> None:
    """Writes the chunks as one file, in the format that its name gives."""
    if path.suffix == ".parquet":
        _write_parquet(path, iter(chunks))
    elif path.suffix == ".xlsx":
        _write_workbook(path, pa.concat_tables(chunks))
    elif path.suffix == ".jsonl":
        import polars

        polars.from_arrow(pa.concat_tables(chunks)).write_ndjson(path)
    else:
        _write_delimited(path, chunks, "\t" if ".tsv" in path.suffixes else ",")


def _write_delimited(path: Path, chunks: Iterable[pa.Table], delimiter: str) -> None:
    options = pyarrow.csv.WriteOptions(include_header=False, delimiter=delimiter, quoting_style="none")
    with pa.output_stream(path) as stream:  # Compresses when the name ends in .gz.
        for number, chunk in enumerate(chunks):
            if number == 0:
                stream.write(f"{delimiter.join(chunk.column_names)}\n".encode())
            pyarrow.csv.write_csv(chunk, stream, options)


def _write_parquet(path: Path, chunks: Iterator[pa.Table]) -> None:
    first = next(chunks)
    with pyarrow.parquet.ParquetWriter(path, first.schema) as writer:
        writer.write_table(first)
        for chunk in chunks:
            writer.write_table(chunk)


def _write_workbook(path: Path, table: pa.Table) -> None:
    import openpyxl

    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet()
    sheet.append(table.column_names)
    for row in zip(*table.to_pydict().values(), strict=True):
        sheet.append(row)
    book.save(path)


def standard(folder: Path, cases: int, suffix: str = "csv") -> Made:
    """Five models in a file each, with text ids and every file in its own row order.

    Only the outcomes and one row order are held whole, at 16 bytes a case, so that 100 million cases fit in memory.
    """
    rng = np.random.default_rng(0)
    actual = draw_actuals(cases, rng)
    sums = {name: np.zeros(4) for name in model_names()}

    def shuffled() -> Iterator[np.ndarray]:
        order = rng.permutation(cases)
        for start in range(0, cases, CHUNK):
            yield order[start : start + CHUNK]

    def outcomes(rows: np.ndarray) -> pa.Table:
        about = {"day": days(rows * 365 // cases), "region": labels("region-", rows % 8, 1)}
        return pa.table({"id": labels("case-", rows), "actual": actual[rows], **about})

    def predictions(rows: np.ndarray, number: int, name: str) -> pa.Table:
        truth = actual[rows]
        prediction = draw_predictions(truth, number, rng)
        sums[name] += loss_sums(truth, prediction)
        return pa.table({"id": labels("case-", rows), "prediction": prediction})

    write(folder / f"outcomes.{suffix}", map(outcomes, shuffled()))
    for number, name in enumerate(sums):
        write(folder / f"{name}.{suffix}", (predictions(rows, number, name) for rows in shuffled()))

    dataset = {
        "path": f"outcomes.{suffix}",
        "id": "id",
        "actual": "actual",
        "predictions": {"path": f"{{model}}.{suffix}", "column": "prediction"},
        "time": "day",
        "dependence": "none",  # True of this data, and what the bootstrap assumes.
        "segments": ["region"],
    }
    return Made(config_for({"cases": dataset}, list(sums)), {name: scores_from(sums[name]) for name in sums})
