"""with_utilsforecast_quantiles.py MODEL...: MAE, quantile loss and coverage on Polars, with no intervals or report."""

import json
import sys
from pathlib import Path

import polars as pl
from utilsforecast.evaluation import evaluate
from utilsforecast.losses import coverage, mae, mqloss

# Each of its metrics under our name, with the factor between them.
OURS = {"mae": ("mae", 1), "mqloss": ("wis", 2), "coverage_level80": ("coverage_80", 100)}

models = sys.argv[1:]
by_run = evaluate(pl.read_parquet("backtest.parquet"), [mae, mqloss, coverage], models=models, level=[50, 80, 90, 95])
# Every series and origin has as many rows, so the mean of their scores is the score of all the rows.
means = {row["metric"]: row for row in by_run.group_by("metric").agg(pl.col(models).mean()).to_dicts()}
scores = {model: {ours: factor * means[its][model] for its, (ours, factor) in OURS.items()} for model in models}
Path("scores.json").write_text(json.dumps(scores))
