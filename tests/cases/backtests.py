"""Seeded backtests with attributes and a history, and their sums by plain pandas."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from evalreport import evaluate

MODELS = ["a", "b"]
PERIODS = {"week": "W", "month": "M", "quarter": "Q", "year": "Y"}


@dataclass
class Backtest:
    cases: pd.DataFrame
    history: pd.DataFrame
    series: pd.DataFrame
    freq: str

    def results(self, levels=None, *, season=1, decision=None, top=None, **dataset):
        origin = {"origin": "cutoff"} if "cutoff" in self.cases else {}
        settings = {
            "path": "cases",
            "actual": "y",
            "id": ["unique_id", "ds", *origin.values()],
            "group": "unique_id",
            "time": "ds",
            "history": {"path": "history", "season": season},
            "attributes": {"path": "series"},
            "levels": levels or {},
        }
        config = {
            "decision": {"primary_metric": "mae", **(decision or {})},
            "datasets": {"data": settings | origin | dataset},
            "models": MODELS,
            **(top or {}),
        }
        return evaluate(config, frames={"cases": self.cases, "history": self.history, "series": self.series}).data

    def level(self, level, **settings):
        return self.results({"it": level}, **settings)["datasets"]["data"]["levels"]["it"]

    def without_origins(self):
        return replace(self, cases=self.cases.drop(columns="cutoff"))

    def summed(self, table, by, over=None):
        """Sums of whole periods, in which `unique_id` names the level's series and `ds` the period."""
        table = table.merge(self.series)
        table["unique_id"] = table[by].agg("/".join, axis=1) if by else "total"
        table["date"] = table["ds"]
        if over:
            table["ds"] = table["cutoff"] if over == "horizon" else table["ds"].dt.to_period(PERIODS[over])
        groups = table.groupby([column for column in ("unique_id", "cutoff", "ds") if column in table])
        sums = groups[[column for column in ("y", "w", *MODELS) if column in table]].sum()
        sums = sums.assign(dates=groups["date"].nunique()).reset_index()
        if over not in PERIODS:
            return sums
        dates = pd.date_range("2005-01-01", "2035-01-01", freq=self.freq).to_period(PERIODS[over]).value_counts()
        return sums[sums["dates"] == sums["ds"].map(dates).astype(int)]


def backtest(seed, freq="D", past=40, steps=4, origins=3, spacing=None, series=6):
    rng, spacing = np.random.default_rng(seed), spacing or steps
    start = pd.Timestamp("2015-01-01") + pd.Timedelta(days=int(rng.integers(400)))
    dates = pd.date_range(start, periods=past + spacing * (origins - 1) + steps, freq=freq)
    names = [f"s{number}" for number in range(series)]
    rows = pd.MultiIndex.from_product([names, dates], names=["unique_id", "ds"]).to_frame(index=False)
    rows["y"] = rng.gamma(3, 10, len(rows)).round(2)
    windows = [
        rows[rows["ds"].isin(dates[known : known + steps])].assign(cutoff=dates[known - 1])
        for known in range(past, past + spacing * origins, spacing)
    ]
    cases = pd.concat(windows, ignore_index=True)
    cases["a"], cases["b"] = (cases["y"] + rng.normal(bias, 6 - bias, len(cases)) for bias in (0, 3))
    attributes = pd.DataFrame({"unique_id": names, "w": rng.uniform(1, 9, series).round(2)})
    attributes["state"] = np.resize(["north", "south"], series)
    attributes["kind"] = rng.permutation(np.resize(["food", "toys", "tools"], series))
    return Backtest(cases.sample(frac=1, random_state=rng), rows[rows["ds"] < dates[past]], attributes, freq)


def scores(scoring, metric):
    return [scoring["scores"][model][metric]["value"] for model in MODELS]


def remarks(level):
    return {remark["code"]: remark["message"] for remark in level["remarks"]}
