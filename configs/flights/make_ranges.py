"""Writes ranges.csv from the outcomes and predictions beside it. README.md gives the method."""

from pathlib import Path

import pandas as pd

HERE = Path(__file__).parent
LEVELS = [0.05, 0.25, 0.5, 0.75, 0.95]
FIRST_DAY = "2013-12-01"
DELAY = pd.Timedelta(days=2)  # yesterday's last flights may still be in the air
# Each range's point model, and whether it keeps the distance bands apart.
RANGES = {"schedule": ("schedule", False), "pooled": ("boosted_median", False), "by_distance": ("boosted_median", True)}


def ranges(flights: pd.DataFrame, model: str, by_distance: bool) -> pd.DataFrame:
    predicted = pd.read_csv(HERE / "predictions" / f"{model}.csv", index_col="flight")["predicted_minutes"]
    errors = flights["minutes"] - predicted.loc[flights.index]
    rows = {}
    for flight in flights[flights["day"] >= FIRST_DAY].itertuples():
        known = flights["day"] <= flight.day - DELAY
        if by_distance:
            known &= flights["distance"] == flight.distance
        rows[flight.Index] = predicted[flight.Index] + errors[known].quantile(LEVELS)
    return pd.DataFrame(rows).T.round().astype(int)


def main() -> None:
    flights = pd.read_csv(HERE / "outcomes.csv", index_col="flight", parse_dates=["day"])
    tables = [ranges(flights, *recipe).add_prefix(f"{name}_q") for name, recipe in RANGES.items()]
    pd.concat(tables, axis=1).to_csv(HERE / "ranges.csv", index_label="flight", lineterminator="\n")


if __name__ == "__main__":
    main()
