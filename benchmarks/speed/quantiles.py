"""A backtest in one Parquet file, as StatsForecast writes it: five models, each with a point and eight quantiles."""

from pathlib import Path
from statistics import NormalDist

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


def backtest(folder: Path, rows: int) -> Made:
    rng = np.random.default_rng(0)
    series, day = np.divmod(np.arange(rows), STEPS * ORIGINS)
    actual = data.draw_actuals(rows, rng)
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
        for level, end in ENDS.items():
            columns[f"{model}-{end}"] = quantile = point * np.exp(0.19 * NormalDist().inv_cdf(level))
            pinball += np.maximum(level * (actual - quantile), (1 - level) * (quantile - actual)).mean()
        inside = (columns[f"{model}-lo-80"] <= actual) & (actual <= columns[f"{model}-hi-80"])
        mae = np.abs(actual - point).mean()
        scores[model] = {"mae": mae, "wis": 2 * pinball / len(ENDS), "coverage_80": 100 * inside.mean()}
    write(folder / "backtest.parquet", [pa.table(columns)])

    dataset = {
        "path": "backtest.parquet",
        "id": ["unique_id", "ds", "cutoff"],
        "actual": "y",
        "group": "unique_id",
        "time": "ds",
        "origin": "cutoff",
        "predictions": {"quantiles": {level: f"{{model}}-{end}" for level, end in ENDS.items()}},
    }
    decision = {"primary_metric": "wis", "baseline": data.model_names()[0]}
    return Made({"decision": decision, "datasets": {"backtest": dataset}, "models": list(scores)}, scores)
