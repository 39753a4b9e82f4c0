"""Seeded files for the jobs in docs/recipes.md, as their owners would have them."""

import numpy as np
import pandas as pd


def weekly_sales(items, weeks):
    """Intermittent, seasonal demand: about 60% zeros. One item in fifty has never sold."""
    rng = np.random.default_rng(1)
    season = 1 + 0.5 * np.sin(2 * np.pi * (np.arange(weeks) / 52 + rng.random((items, 1)) / 4))
    sells = rng.random((items, weeks)) < rng.beta(2, 3, (items, 1)) * season
    sold = sells * (1 + rng.poisson(rng.lognormal(1, 0.8, (items, 1)) * season))
    sold[::50] = 0
    names, dates = [f"sku-{item:04}" for item in range(items)], pd.date_range("2023-01-01", periods=weeks, freq="W")
    return pd.DataFrame({"y": sold.ravel()}, pd.MultiIndex.from_product([names, dates], names=["unique_id", "ds"]))


def with_prices(backtest):
    rng, items = np.random.default_rng(2), backtest["unique_id"].unique()
    holding = rng.uniform(0.1, 1, len(items)).round(2)
    shortage = (holding * rng.uniform(1.5, 6, len(items))).round(2)
    return backtest.merge(pd.DataFrame({"unique_id": items, "shortage_cost": shortage, "holding_cost": holding}))


def demand(folder, items=30, origins=8):
    """A backtest of four lead times, in the columns of statsforecast's `cross_validation`."""
    sales = weekly_sales(items, 104 + origins + 3)
    wide, windows = sales["y"].unstack("unique_id"), []
    for known in range(104, 104 + origins):
        window = wide.iloc[known : known + 4].stack().rename("y").reset_index().assign(cutoff=wide.index[known - 1])
        past = wide.iloc[:known]
        window["AutoETS"] = window["unique_id"].map(1.2 * past.ewm(alpha=0.1).mean().iloc[-1] - 0.05)
        window["CrostonSBA"] = window["unique_id"].map(0.95 * past.mean())
        windows.append(window[["unique_id", "ds", "cutoff", "y", "AutoETS", "CrostonSBA"]])
    with_prices(pd.concat(windows)).to_csv(folder / "backtest.csv", index=False)
    sales.to_csv(folder / "sales.csv")


def planning(folder, items=24, stores=3):
    """Five origins, a quarter apart, each with three months of forecasts. The planners overrode one in eight."""
    rng, months = np.random.default_rng(7), pd.date_range("2023-01-01", periods=51, freq="MS")
    series = pd.MultiIndex.from_product([range(items), range(stores)]).to_frame(index=False, name=["item", "store"])
    series["unique_id"] = [f"sku-{item:02}/store-{store}" for item, store in series.to_numpy()]
    series["category"] = np.array(["dairy", "drinks", "frozen", "snacks"])[series["item"] % 4]
    series.to_csv(folder / "products.csv", index=False)
    sales = series[["unique_id"]].assign(usual=rng.lognormal(3, 0.6, len(series)))
    sales = sales.merge(pd.DataFrame({"ds": months}), how="cross")
    expected = sales.pop("usual") * (1 + 0.3 * np.sin(2 * np.pi * sales["ds"].dt.month / 12))
    sales["y"] = rng.poisson(expected * rng.gamma(12, 1 / 12, len(sales)))
    sales.to_csv(folder / "monthly.csv", index=False)
    sales["AutoETS"] = (expected * rng.lognormal(0, 0.15, len(sales))).round(1)
    sales["LightGBM"] = (0.92 * expected * rng.lognormal(0, 0.03, len(sales))).round(1)
    backtest = sales[sales["ds"] >= months[36]]
    backtest = backtest.assign(cutoff=backtest["ds"].dt.to_period("Q").dt.start_time - pd.DateOffset(months=1))
    backtest.to_csv(folder / "cv.csv", index=False)
    overrides = backtest.sample(frac=1 / 8, random_state=rng)
    overrides["units"] = (overrides["AutoETS"] * rng.lognormal(0.1, 0.2, len(overrides))).round()
    overrides[["unique_id", "ds", "cutoff", "units"]].to_csv(folder / "overrides.csv", index=False)


def houses(folder, cases=1460, extra_noise=0.004):
    """Out-of-fold predictions of log1p(price). The candidate is production with some noise added."""
    rng = np.random.default_rng(3)
    worth = rng.normal(12, 0.38, cases)
    table = pd.DataFrame({"Id": np.arange(1, cases + 1), "fold": rng.integers(0, 5, cases)})
    table["log_price"] = np.log1p(np.expm1(worth + 0.09 * rng.standard_t(5, cases)).round(-2))
    table["production"] = worth + rng.normal(0, 0.04, cases)
    table["small"] = table["production"] + rng.normal(0, extra_noise, cases)
    table.to_csv(folder / "oof.csv", index=False)


def waits(folder, days=180, patients=12):
    """A workbook with a title above the table. Busy days are shared by the clinics, and come in runs."""
    rng, clinics = np.random.default_rng(4), {"Eastgate": 22, "Harbour": 30, "Northfield": 26, "St Mary's": 48}
    busy = np.convolve(rng.normal(0, 2, days + 4), np.ones(5) / 5**0.5, "valid")
    index = pd.MultiIndex.from_product([pd.date_range("2026-01-05", periods=days), clinics, range(patients)])
    table = index.to_frame(index=False, name=["Date", "Clinic", "Visit"])
    table["Visit"] = [f"V{visit:06}" for visit in table.index]
    usual, rush = table["Clinic"].map(clinics), np.repeat(busy, len(clinics) * patients)
    expected = (usual + rush) * rng.lognormal(0, 0.25, len(table))
    table["Wait (min)"] = (expected * rng.gamma(8, 1 / 8, len(table))).round()
    table["Queue model"] = (expected * rng.lognormal(0, 0.12, len(table))).round(1)
    table["Vendor"] = (expected * rng.lognormal(0, 0.2, len(table)) + 1).round(1)
    table["Posted time"] = usual
    with pd.ExcelWriter(folder / "waits.xlsx", engine="openpyxl") as workbook:
        table.to_excel(workbook, sheet_name="Waits", startrow=2, index=False)
        workbook.sheets["Waits"]["A1"] = "Outpatient waiting times"


def deliveries(folder, cases=400):
    """A validation set and a hold-out, with a file for each model on each."""
    rng = np.random.default_rng(5)
    for dataset in ("validation", "holdout"):
        expected = rng.gamma(9, 4, cases)
        orders = pd.DataFrame({"order": [f"{dataset[0]}{order:05}" for order in range(cases)]})
        orders.assign(minutes=(expected + rng.normal(0, 4, cases)).round(1)).to_csv(
            folder / f"{dataset}.csv", index=False
        )
        (folder / dataset).mkdir()
        for model, noise in {"current": 5, "forest": 3.2, "boosted": 2.5}.items():
            predicted = orders.assign(prediction=(expected + rng.normal(0, noise, cases)).round(2))
            predicted.sample(frac=1, random_state=rng).to_csv(folder / dataset / f"{model}.csv", index=False)


def yields(folder, cases=150):
    """One model's predictions, and the outcomes that it was trained on."""
    rng = np.random.default_rng(6)
    expected = rng.normal(8, 0.8, 5 * cases)
    fields = pd.DataFrame({"field": np.arange(len(expected)), "tonnes": rng.normal(expected, 1).round(2)})
    fields[cases:].to_csv(folder / "train.csv", index=False)
    fields.assign(ridge=rng.normal(expected, 0.3).round(2))[:cases].to_csv(folder / "test.csv", index=False)
