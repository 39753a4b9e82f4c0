"""A backtest of the M5 competition's shape, with its twelve levels or without."""

from pathlib import Path

import numpy as np
import pyarrow as pa

from benchmarks.speed.data import Made, days, draw_predictions, labels, model_names, write

SERIES = 30_490
STORES, STEPS, ORIGINS, HISTORY_DAYS = 10, 28, 4, 364
LEVELS = [
    [],
    ["state"],
    ["store"],
    ["category"],
    ["department"],
    ["state", "category"],
    ["state", "department"],
    ["store", "category"],
    ["store", "department"],
    ["item"],
    ["item", "state"],
    ["item", "store"],
]


def backtest(folder: Path, series: int, with_levels: bool) -> Made:
    rng = np.random.default_rng(0)
    item, store = np.divmod(np.arange(series), STORES)
    names, rate = labels("series-", np.arange(series), 5), rng.lognormal(-0.5, 1, series)
    codes = {"item": item, "store": store, "state": store * 3 // STORES, "department": item % 7}
    codes["category"] = codes["department"] // 3
    attributes = {column: labels(f"{column}-", values, 4) for column, values in codes.items()}
    write(folder / "series.parquet", [pa.table({"series": names, **attributes})])

    def sales(first_day: int, length: int) -> pa.Table:
        owner, day = np.divmod(np.arange(series * length), length)
        sold = rng.poisson(rate[owner]).astype(float)
        return pa.table({"series": names.take(owner), "day": days(first_day + day), "sold": sold})

    def window(first_day: int) -> pa.Table:
        table = sales(first_day, STEPS).append_column("origin", days(np.full(series * STEPS, first_day - 1)))
        for number, model in enumerate(model_names()):
            table = table.append_column(model, pa.array(draw_predictions(rate.repeat(STEPS), number, rng)))
        return table

    write(folder / "history.parquet", [sales(0, HISTORY_DAYS)])
    cases = pa.concat_tables(window(HISTORY_DAYS + origin * STEPS) for origin in range(ORIGINS))
    write(folder / "backtest.parquet", [cases])

    dataset = {
        "path": "backtest.parquet",
        "id": ["series", "day", "origin"],
        "actual": "sold",
        "group": "series",
        "time": "day",
        "origin": "origin",
        "history": {"path": "history.parquet"},
    }
    if with_levels:
        levels = {" and ".join(by) or "total": {"by": list(by)} for by in LEVELS}
        dataset |= {"attributes": {"path": "series.parquet"}, "levels": levels}
    decision = {"primary_metric": "rmsse", "baseline": model_names()[0]}
    errors = {model: cases[model].to_numpy() - cases["sold"].to_numpy() for model in model_names()}
    scores = {model: {"mae": np.abs(miss).mean(), "rmse": np.mean(miss**2) ** 0.5} for model, miss in errors.items()}
    return Made({"decision": decision, "datasets": {"backtest": dataset}, "models": model_names()}, scores)
