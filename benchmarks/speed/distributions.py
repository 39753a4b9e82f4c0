"""Distributions in the other layouts that the wide suite times. Each function fills a folder."""

from pathlib import Path
from statistics import NormalDist

import numpy as np
import pyarrow as pa

from benchmarks.speed import data
from benchmarks.speed.data import Made, labels, write

HUB_LEVELS = [0.01, 0.025, *(step / 20 for step in range(1, 20)), 0.975, 0.99]
DRAWS = 1000
_SPREAD = 0.19


def _points(folder: Path, cases: int) -> tuple[pa.Array, np.ndarray, dict[str, np.ndarray]]:
    """Writes the outcomes, and gives their ids, their values and each model's median."""
    rng = np.random.default_rng(0)
    ids, actual = labels("case-", np.arange(cases)), data.draw_actuals(cases, rng)
    write(folder / "outcomes.csv", [pa.table({"id": ids, "actual": actual})])
    return ids, actual, {name: data.draw_predictions(actual, at, rng) for at, name in enumerate(data.model_names())}


def _made(metric: str, predictions: dict[str, str], scores: data.Scores) -> Made:
    dataset = {"path": "outcomes.csv", "id": "id", "actual": "actual", "predictions": predictions}
    decision = {"primary_metric": metric, "baseline": data.model_names()[0]}
    return Made({"decision": decision, "datasets": {"cases": dataset}, "models": list(scores)}, scores)


def long_quantiles(folder: Path, cases: int) -> Made:
    """As forecast hubs keep them: a CSV file for each model, with a row for each case and level."""
    ids, actual, medians = _points(folder, cases)
    case, level = np.repeat(np.arange(cases), len(HUB_LEVELS)), np.tile(HUB_LEVELS, cases)
    factors = np.exp([_SPREAD * NormalDist().inv_cdf(one) for one in HUB_LEVELS])
    scores = {}
    for name, median in medians.items():
        value = np.outer(median, factors).ravel().round(3)
        write(folder / f"{name}.csv", [pa.table({"id": ids.take(case), "quantile": level, "value": value})])
        error = actual[case] - value
        scores[name] = {"wis": 2 * np.maximum(level * error, (level - 1) * error).mean()}
    return _made("wis", {"path": "{model}.csv", "column": "value", "quantile_column": "quantile"}, scores)


def draws(folder: Path, cases: int, long: bool = False) -> Made:
    """A Parquet file for each model, with a column or else a row for each draw."""
    ids, actual, medians = _points(folder, cases)
    rng, scores = np.random.default_rng(1), {}
    for name, median in medians.items():
        values = (median * rng.lognormal(0, _SPREAD, (DRAWS, cases))).round(3)
        if long:
            draw, case = np.divmod(np.arange(values.size), cases)
            columns = {"id": ids.take(case), "draw": draw, "value": values.ravel()}
        else:
            columns = {"id": ids} | {f"draw_{number}": row for number, row in enumerate(values)}
        write(folder / f"{name}.parquet", [pa.table(columns)])
        half_spread = (2 * np.arange(DRAWS) - DRAWS + 1) @ np.sort(values, axis=0) / DRAWS**2
        scores[name] = {"crps": (np.abs(values - actual).mean(axis=0) - half_spread).mean()}
    layout = {"column": "value", "sample_column": "draw"} if long else {"samples": "draw_*"}
    return _made("crps", {"path": "{model}.parquet", **layout}, scores)


def normals(folder: Path, cases: int) -> Made:
    ids, actual, means = _points(folder, cases)
    for name, mean in means.items():
        write(folder / f"{name}.csv", [pa.table({"id": ids, "mean": mean, "sd": (_SPREAD * mean).round(3)})])
    scores = {name: data.scores_from(data.loss_sums(actual, mean)) for name, mean in means.items()}
    return _made("crps", {"path": "{model}.csv", "column": "mean", "sd": "sd"}, scores)
