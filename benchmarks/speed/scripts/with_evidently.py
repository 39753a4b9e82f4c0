"""with_evidently.py MODEL...: a regression report per model, saved as HTML."""

import json
import sys
from pathlib import Path

import pandas as pd
from evidently import DataDefinition, Dataset, Regression, Report
from evidently.presets import RegressionPreset

outcomes = pd.read_csv("outcomes.csv", usecols=["id", "actual"])
definition = DataDefinition(
    numerical_columns=["actual", "prediction"], regression=[Regression(target="actual", prediction="prediction")]
)
scores = {}
for model in sys.argv[1:]:
    joined = outcomes.merge(pd.read_csv(f"{model}.csv"), on="id")
    dataset = Dataset.from_pandas(joined[["actual", "prediction"]], data_definition=definition)
    snapshot = Report([RegressionPreset()]).run(dataset)
    snapshot.save_html(f"{model}.html")
    values = {metric["metric_name"].partition("(")[0]: metric["value"] for metric in snapshot.dict()["metrics"]}
    scores[model] = {"mae": values["MAE"]["mean"], "rmse": values["RMSE"], "mape": values["MAPE"]["mean"]}
Path("scores.json").write_text(json.dumps(scores))
