"""Seeded forecasts that are distributions, in each of the layouts that users keep them in."""

import numpy as np
import pandas as pd
import pytest

from evalreport import evaluate
from evalreport.errors import DataError

LEVELS = np.array([0.025, 0.1, 0.25, 0.5, 0.75, 0.9, 0.975])
IN_COLUMNS = {"quantiles": {float(level): f"q{level}" for level in LEVELS}}
IN_ROWS = {"quantile_column": "level", "column": "value"}
DRAWS_IN_COLUMNS = {"samples": "draw_*"}
DRAWS_IN_ROWS = {"sample_column": "draw", "column": "value"}
NORMAL = {"column": "mean", "sd": "sd"}


def outcomes(seed=0, cases=60):
    rng = np.random.default_rng(seed)
    return pd.DataFrame({"id": np.arange(cases), "y": rng.gamma(4, 10, cases) + 30, "w": rng.uniform(0.2, 3, cases)})


def draws_for(actual, seed=1, size=41):
    """By case and draw."""
    rng = np.random.default_rng(seed)
    centre = np.asarray(actual) + rng.normal(0, 4, len(actual))
    return centre[:, None] + rng.gamma(3, 3, (len(actual), size)) - 9


def quantiles_of(draws, levels=LEVELS):
    return np.quantile(draws, levels, axis=1).T


def wide(values, names=None):
    names = names or [f"draw_{number}" for number in range(values.shape[1])]
    return pd.DataFrame(values, columns=names).rename_axis("id").reset_index()


def wide_quantiles(values):
    return wide(values, list(IN_COLUMNS["quantiles"].values()))


def long(values, label="draw", labels=None):
    frame = pd.DataFrame(values, columns=labels).rename_axis("id").reset_index()
    frame = frame.melt("id", var_name=label).astype({label: float if labels is not None else int})
    return frame.sample(frac=1, random_state=0)


def long_quantiles(values, levels=LEVELS):
    return long(values, "level", list(levels))


def config_of(models, metric="wis", top=None, **dataset):
    """Each model reads the file that is named after it."""
    data = {"path": "y.csv", "id": "id", "actual": "y", "predictions": {"path": "{model}.csv"}, **dataset}
    return {"decision": {"primary_metric": metric}, "datasets": {"data": data}, "models": models, **(top or {})}


def evaluated(actual, models, metric="wis", top=None, frames=None, **dataset):
    """`models` maps each name to its frame, if it has one, and its settings."""
    tables = {f"{name}.csv": frame for name, (frame, _) in models.items() if frame is not None}
    config = config_of({name: settings for name, (_, settings) in models.items()}, metric, top, **dataset)
    return evaluate(config, frames={"y.csv": actual, **tables, **(frames or {})})


def scores(actual, frame, settings, metric="wis", **options):
    return evaluated(actual, {"m": (frame, settings)}, metric, **options).table().loc["m"]


def refusal(actual, models, error=DataError, **options):
    with pytest.raises(error) as raised:
        evaluated(actual, models, **options)
    return str(raised.value)


def notes(results, kind="adjustments"):
    return {note["code"]: note for note in results.data["datasets"]["data"][kind]}
