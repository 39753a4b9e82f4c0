"""Backtests in Parquet, as StatsForecast writes them: five models, each with a point and its quantiles."""

from collections import defaultdict
from pathlib import Path
from statistics import NormalDist
from typing import Any

import numpy as np
import pyarrow as pa

from benchmarks.speed import data
from benchmarks.speed.data import Made, days, labels, write

STEPS, ORIGINS = 25, 4
RANGES = (50, 80, 90, 95)
ENDS = {
    round(0.5 + sign * percent / 200, 3): f"{side}-{percent}"
    for percent in RANGES
    for sign, side in ((-1, "lo"), (1, "hi"))
}


HUB_LEVELS = (0.01, 0.025, *(round(0.05 * step, 2) for step in range(1, 20)), 0.975, 0.99)
_ROWS_IN_A_FILE = 200_000


def backtest(folder: Path, rows: int) -> Made:
    """In one file, with eight quantiles."""
    table, scores = _rows(np.arange(rows), ENDS, np.random.default_rng(0))
    write(folder / "backtest.parquet", [table])
    return Made(_config("backtest.parquet", ENDS), scores)


def hub_levels(folder: Path, rows: int) -> Made:
    """In a folder of files, with 23 quantiles."""
    rng, ends = np.random.default_rng(0), {level: f"q{level}" for level in HUB_LEVELS}
    scores: data.Scores = {model: defaultdict(float) for model in data.model_names()}
    (folder / "backtest").mkdir()
    for start in range(0, rows, _ROWS_IN_A_FILE):
        table, own = _rows(np.arange(start, min(start + _ROWS_IN_A_FILE, rows)), ends, rng)
        write(folder / "backtest" / f"part-{start:010}.parquet", [table])
        for model, row in own.items():
            for metric, value in row.items():
                scores[model][metric] += value * len(table) / rows
    return Made(_config("backtest", ends), scores)


def _rows(numbers: np.ndarray, ends: dict[float, str], rng: np.random.Generator) -> tuple[pa.Table, data.Scores]:
    series, day = np.divmod(numbers, STEPS * ORIGINS)
    actual = data.draw_actuals(len(numbers), rng)
    columns = {
        "unique_id": labels("series-", series, 6),
        "ds": days(day),
        "cutoff": days(day // STEPS * STEPS - 1),
        "y": actual,
    }
    scores = {}
    for number, model in enumerate(data.model_names()):
        columns[model] = point = data.draw_predictions(actual, number, rng)
        pinball = 0.0
        for level, end in ends.items():
            columns[f"{model}-{end}"] = quantile = point * np.exp(0.19 * NormalDist().inv_cdf(level))
            pinball += np.maximum(level * (actual - quantile), (1 - level) * (quantile - actual)).mean()
        inside = (columns[f"{model}-{ends[0.1]}"] <= actual) & (actual <= columns[f"{model}-{ends[0.9]}"])
        mae = np.abs(actual - point).mean()
        scores[model] = {"mae": mae, "wis": 2 * pinball / len(ends), "coverage_80": 100 * inside.mean()}
    return pa.table(columns), scores


def _config(path: str, ends: dict[float, str]) -> dict[str, Any]:
    dataset = {
        "path": path,
        "id": ["unique_id", "ds", "cutoff"],
        "actual": "y",
        "group": "unique_id",
        "time": "ds",
        "origin": "cutoff",
        "predictions": {"quantiles": {level: f"{{model}}-{end}" for level, end in ends.items()}},
    }
    decision = {"primary_metric": "wis", "baseline": data.model_names()[0]}
    return {"decision": decision, "datasets": {"backtest": dataset}, "models": data.model_names()}
