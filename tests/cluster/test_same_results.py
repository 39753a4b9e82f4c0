"""Workers that each see a part of the data give the results of one process that sees it all."""

import numpy as np
import pandas as pd
import pytest

from tests.cases.backtests import backtest
from tests.cluster.studies import (
    ON_ONE_CLUSTER,
    assert_same_results,
    config_of,
    orders,
    recorded,
)

pytestmark = ON_ONE_CLUSTER
BACKTEST = {"id": ["unique_id", "ds", "cutoff"], "group": "unique_id", "time": "ds", "origin": "cutoff"}


def test_a_file_for_each_model_with_gaps_weights_bins_and_guardrails(tmp_path, client):
    table = orders(40_000)  # enough for the arrays of a part to be mapped from disk
    table.drop(columns=["a", "b"]).to_parquet(tmp_path / "y.parquet", row_group_size=3000)
    for seed, model in enumerate("ab"):
        table[["id", model]].sample(frac=0.99, random_state=seed).to_csv(tmp_path / f"{model}.csv", index=False)
    config = config_of(
        tmp_path / "y.parquet",
        id="id",
        time="day",
        weight="price",
        segments=["region", "price"],
        missing="common",
        predictions={"path": str(tmp_path / "{model}.csv")},
        top={"costs": {"over": 1, "under": {"column": "price"}}},
    )
    config["decision"] |= {"baseline": "b", "guardrails": [{"metric": "p95_ae", "by": "region", "at_most": 30}]}
    found = assert_same_results(config, client, "1500kB")
    assert found["excluded"] > 700


@pytest.mark.parametrize("layout", [{"dependence": "none"}, {"group": "shop", "time": "day"}])
def test_one_file_without_ids(tmp_path, client, layout):
    orders().drop(columns="id").to_csv(tmp_path / "y.csv", index=False)
    assert_same_results(config_of(tmp_path / "y.csv", "median_ae", **layout), client)


def test_groups_that_only_the_outcomes_name(tmp_path, client):
    table = orders()
    table.drop(columns=["a", "b"]).to_csv(tmp_path / "y.csv", index=False)
    table[["id", "a", "b"]].sample(frac=1, random_state=0).to_csv(tmp_path / "models.csv", index=False)
    models = {"path": str(tmp_path / "models.csv")}
    assert_same_results(config_of(tmp_path / "y.csv", id="id", group="shop", time="day", predictions=models), client)


def test_a_backtest_in_a_folder_with_history_naive_models_attributes_and_levels(tmp_path, client):
    made = backtest(3, past=60, steps=14, origins=6, series=24)
    made.cases.assign(fold=made.cases["cutoff"].rank(method="dense")).to_parquet(tmp_path / "cv", partition_cols="fold")
    made.history.to_csv(tmp_path / "history.csv", index=False)
    made.series.to_csv(tmp_path / "series.csv", index=False)
    config = config_of(
        tmp_path / "cv",
        "rmsse",
        {"a": {}, "b": {}, "naive": {"naive": "seasonal"}},
        **BACKTEST,
        history={"path": str(tmp_path / "history.csv"), "season": 7},
        attributes={"path": str(tmp_path / "series.csv")},
        levels={"total": {"by": []}, "weeks": {"over": "week"}, "states": {"by": ["state"], "over": "horizon"}},
    )
    assert set(assert_same_results(config, client, "60kB")["levels"]) == {"total", "weeks", "states"}


def test_outcomes_stored_once_with_holes_and_long_quantiles(tmp_path, client):
    cases = backtest(5, steps=7, origins=8, spacing=3, series=20).cases
    outcomes = cases.drop_duplicates(["unique_id", "ds"])[["unique_id", "ds", "y"]]
    outcomes[outcomes["y"] > 8].to_csv(tmp_path / "y.csv", index=False)
    long = cases.melt(["unique_id", "ds", "cutoff"], ["a", "b"], "model").merge(
        pd.Series([0.1, 0.5, 0.9], name="q"), "cross"
    )
    long.assign(value=long["value"] + 16 * (long["q"] - 0.5)).to_csv(tmp_path / "hub.csv", index=False)
    hub = {"path": str(tmp_path / "hub.csv"), "column": "value", "quantile_column": "q", "where": {"model": "{model}"}}
    config = config_of(tmp_path / "y.csv", "wis", **BACKTEST, predictions=hub, missing="common")
    assert_same_results(config, client, "100kB")


def test_draws(tmp_path, client):
    table, rng = orders(1000)[["id", "y"]], np.random.default_rng(0)
    draws = {
        f"{model}_{n}": table["y"] + rng.normal(0, 4, 1000)
        for model, size in (("a", 9), ("b", 20))
        for n in range(size)
    }
    table.assign(**draws).to_parquet(tmp_path / "y.parquet", row_group_size=200)
    config = config_of(tmp_path / "y.parquet", "crps", id="id", predictions={"samples": "{model}_*"})
    assert_same_results(config, client, "150kB")


def test_one_cell_settles_how_every_part_reads_its_numbers_and_dates(tmp_path, client):
    table = (
        orders()[["id", "y", "a", "b"]]
        .set_index("id")
        .map(lambda value: f"{abs(value) / 100 + 1:.3f}".replace(".", ","))
    )
    table["day"] = [f"{1 + row % 12:02}/{1 + row // 12 % 12:02}/2025" for row in range(len(table))]
    table.iloc[-1] = ["1,5", "1,25", "1,75", "13/01/2025"]
    table.to_csv(tmp_path / "y.csv", sep=";")
    found = assert_same_results(config_of(tmp_path / "y.csv", id="id", time="day"), client)
    assert 1 < found["actuals"]["mean"] < 2


def test_quoted_line_breaks_a_title_and_a_footer(tmp_path, client):
    text = orders().assign(remark='first line\n"second", line').to_csv(index=False)
    (tmp_path / "y.csv").write_text(f"Orders of 2025\n\n{text}\nSource: the tills\n")
    assert assert_same_results(config_of(tmp_path / "y.csv", id="id", time="day"), client, "80kB")["cases"] == 3000


def test_subtotals_are_skipped_in_every_piece(tmp_path, client):
    table = orders()[["id", "shop", "y", "a", "b"]]
    sums = (
        table.groupby("shop", as_index=False)[["y", "a", "b"]]
        .sum()
        .assign(id=lambda s: "Total " + s["shop"].astype(str))
    )
    pd.concat([table, sums]).sort_values("shop", kind="stable").to_csv(tmp_path / "y.csv", index=False)
    assert (
        assert_same_results(config_of(tmp_path / "y.csv", id="id", format={"totals": "skip"}), client)["cases"] == 3000
    )


def test_parts_without_a_case_are_joined_to_others(tmp_path, client):
    orders().to_csv(tmp_path / "y.csv", index=False)
    config = config_of(tmp_path / "y.csv", id=["id", "shop"], group="shop", time="day", where={"shop": [1, 2, 3, 4, 5]})
    assert_same_results(config, client, "20kB")


def test_rows_matched_by_position_stay_in_one_part(tmp_path, client):
    table = orders()
    table[["y"]].to_csv(tmp_path / "y.csv", index=False)
    table[["a", "b"]].to_csv(tmp_path / "models.csv", index=False)
    config = config_of(tmp_path / "y.csv", match="position", predictions={"path": str(tmp_path / "models.csv")})
    assert_same_results(config, client, "10kB", divided=False)


def test_no_copy_of_the_data_stays_on_the_workers(tmp_path, client):
    def files(dask_worker):
        from pathlib import Path

        return sorted(Path(dask_worker.local_directory).rglob("*"))

    orders().to_csv(tmp_path / "y.csv", index=False)
    before = client.run(files)
    assert recorded(config_of(tmp_path / "y.csv", id="id", time="day"), client).was_divided
    assert client.run(files) == before
