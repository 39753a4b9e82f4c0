"""with_utilsforecast.py MODEL...: the join and three metrics on Polars, with no intervals and no report."""

import json
import sys
from pathlib import Path

import polars as pl
from utilsforecast.evaluation import evaluate
from utilsforecast.losses import mae, mape, rmse

models = sys.argv[1:]
table = pl.read_csv("outcomes.csv", columns=["id", "actual"]).rename({"actual": "y"})
for model in models:
    table = table.join(pl.read_csv(f"{model}.csv").rename({"prediction": model}), on="id")
# utilsforecast scores each series, so all the cases form one.
table = table.drop("id").with_columns(unique_id=pl.lit(0))

rows = evaluate(table, metrics=[mae, rmse, mape], models=models).to_dicts()
scores = {
    model: {row["metric"]: row[model] * (100 if row["metric"] == "mape" else 1) for row in rows} for model in models
}
Path("scores.json").write_text(json.dumps(scores))
