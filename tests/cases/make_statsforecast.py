"""Writes statsforecast.json. Run it where statsforecast is installed, which the tests do not need."""

import json
from pathlib import Path

import numpy as np
import pandas as pd

SEASON, HORIZON = 3, 4
KINDS = ["last", "seasonal", "mean", "median"]


def series():
    """Two series of whole numbers that end together and start apart."""
    rows = [
        (name, t, float((t * t * 7 + start * 5) % 23)) for name, start in (("a", 0), ("b", 5)) for t in range(start, 30)
    ]
    return pd.DataFrame(rows, columns=["unique_id", "ds", "y"])


if __name__ == "__main__":
    import statsforecast
    from statsforecast.models import HistoricAverage, Naive, SeasonalNaive

    history = series()
    models = [Naive(alias="last"), SeasonalNaive(SEASON, alias="seasonal"), HistoricAverage(alias="mean")]
    table = statsforecast.StatsForecast(models, freq=1).cross_validation(HORIZON, history, n_windows=4, step_size=3)
    table = table.sort_values(["unique_id", "cutoff", "ds"])
    # statsforecast has no median model.
    known = (history[(history.unique_id == row.unique_id) & (history.ds <= row.cutoff)] for row in table.itertuples())
    table["median"] = [np.median(past.y) for past in known]
    expected = {"statsforecast": statsforecast.__version__, "origins": sorted(set(table.cutoff))}
    Path(__file__).with_name("statsforecast.json").write_text(
        json.dumps(expected | table[KINDS].to_dict("list")) + "\n"
    )
