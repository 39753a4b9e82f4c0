"""with_bootstrap.py MODEL...: three metrics, and a paired bootstrap of the leader's gap in MAE to each rival."""

import json
import sys
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.stats import bootstrap
from sklearn.metrics import mean_absolute_error, mean_absolute_percentage_error, root_mean_squared_error

models = sys.argv[1:]
table = pd.read_csv("outcomes.csv", usecols=["id", "actual"])
for model in models:
    table = table.merge(pd.read_csv(f"{model}.csv").rename(columns={"prediction": model}), on="id")

scores = {
    model: {
        "mae": mean_absolute_error(table.actual, table[model]),
        "rmse": root_mean_squared_error(table.actual, table[model]),
        "mape": 100 * mean_absolute_percentage_error(table.actual, table[model]),
    }
    for model in models
}
leader, *rivals = sorted(models, key=lambda model: scores[model]["mae"])
misses = {model: (table.actual - table[model]).abs().to_numpy() for model in models}
for rival in rivals:
    result = bootstrap(
        (misses[rival], misses[leader]),
        lambda first, second, axis: first.mean(axis) - second.mean(axis),
        paired=True,
        n_resamples=2000,
        method="percentile",  # The default, BCa, takes quadratic time.
        batch=max(1, 2_000_000 // len(table)),  # Unbatched, a million cases need tens of gigabytes.
        rng=np.random.default_rng(0),
    )
    print(rival, result.confidence_interval)
Path("scores.json").write_text(json.dumps(scores))
