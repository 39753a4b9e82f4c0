"""with_duckdb.py MODEL...: one join and three metrics in SQL, with no intervals and no report."""

import json
import sys
from pathlib import Path

import duckdb

METRICS = {
    "mae": "avg(abs(actual - {model}.prediction))",
    "rmse": "sqrt(avg((actual - {model}.prediction) * (actual - {model}.prediction)))",
    "mape": "100 * avg(abs((actual - {model}.prediction) / actual))",
}

models = sys.argv[1:]
columns = ", ".join(formula.format(model=model) for model in models for formula in METRICS.values())
joins = " ".join(f"JOIN '{model}.csv' AS {model} USING (id)" for model in models)
values = iter(duckdb.sql(f"SELECT {columns} FROM 'outcomes.csv' {joins}").fetchall()[0])
scores = {model: {metric: next(values) for metric in METRICS} for model in models}
Path("scores.json").write_text(json.dumps(scores))
