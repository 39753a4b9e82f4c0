"""A fault in one piece of the data is told as it is in memory, with its file and its row."""

import pandas as pd
import pytest

from evalreport import evaluate
from evalreport.errors import ConfigError
from tests.cluster.studies import ON_ONE_CLUSTER, config_of, orders, recorded, refusal

pytestmark = ON_ONE_CLUSTER


def saved(table, folder, **dataset):
    table.to_csv(folder / "y.csv", index=False)
    return config_of(folder / "y.csv", **{"id": "id", "time": "day", **dataset})


@pytest.mark.parametrize("layout", [{}, {"group": "shop"}])
def test_an_id_repeated_in_two_files(tmp_path, client, layout):
    table = orders()
    table.loc[2900, ["id", "shop"]] = ["order 7", table["shop"][7] + 1]
    (tmp_path / "y").mkdir()
    for number in range(3):
        table[1000 * number :][:1000].to_parquet(tmp_path / "y" / f"part-{number}.parquet", row_group_size=100)
    message = refusal(config_of(tmp_path / "y", id="id", time="day", **layout), client)
    assert "'order 7' (part-0.parquet, row 8 and part-2.parquet, row 901)" in message


@pytest.mark.parametrize(
    ("cell", "cause"),
    [
        ("lost", "is not a number"),
        (-999, "like a code for a missing value"),
        ("12,5", "other decimal or thousands marks"),
    ],
)
def test_a_bad_cell_far_down_a_file(tmp_path, client, cell, cause):
    table = orders().astype({"y": object})
    table.loc[2500, "y"] = cell
    message = refusal(saved(table, tmp_path), client)
    assert "line 2502" in message
    assert cause in message


def test_a_row_that_is_cut_short(tmp_path, client):
    config = saved(orders(), tmp_path)
    lines = (tmp_path / "y.csv").read_text().splitlines()
    lines[2000] = lines[2000][:15]
    (tmp_path / "y.csv").write_text("\n".join(lines))
    assert "line 2001" in refusal(config, client)


@pytest.mark.parametrize("label", ["Total", ""])
def test_a_grand_total(tmp_path, client, label):
    table = orders()[["id", "y", "a", "b"]]
    table.loc[len(table)] = [label, *table[["y", "a", "b"]].sum()]
    assert "line 3002: the row with" in refusal(saved(table, tmp_path, time=None), client)


def test_a_file_that_lacks_a_column_which_the_others_have(tmp_path, client):
    (tmp_path / "y").mkdir()
    orders()[:1500].to_csv(tmp_path / "y" / "early.csv", index=False)
    orders()[1500:].drop(columns="id").to_csv(tmp_path / "y" / "late.csv", index=False)
    assert "late.csv: the file lacks 'id'" in refusal(config_of(tmp_path / "y", id="id", time="day"), client)


def test_a_file_that_is_not_there(tmp_path, client):
    config = saved(orders(), tmp_path, predictions={"path": str(tmp_path / "{model}.csv")})
    assert "a.csv: the file does not exist" in refusal(config, client)


def test_a_misspelt_column(tmp_path, client):
    assert "there is no column 'ident'" in refusal(saved(orders(), tmp_path, id="ident"), client)


def test_predictions_in_another_unit(tmp_path, client):
    assert "about 60 times too large" in refusal(saved(orders().eval("a = a * 60"), tmp_path), client)


def test_copies_of_a_case_that_lie_in_different_parts(tmp_path, client):
    once = orders(800).drop(columns="day")
    repeats = pd.concat(once.assign(repeat=repeat, a=once["a"] + repeat / 10) for repeat in range(4))
    repeats["id"] = range(len(repeats))
    assert "repeat like copies" in refusal(saved(repeats, tmp_path, time=None), client)


def test_dates_without_a_time(tmp_path, client):
    assert "has dates in 'day'" in refusal(saved(orders(), tmp_path, time=None), client)


def test_settings_that_are_wrong(tmp_path, client):
    config = saved(orders(), tmp_path)
    with pytest.raises(ConfigError, match="not a size"):
        recorded(config, client, "large")
    with pytest.raises(ConfigError, match="not a Dask client"):
        evaluate(config, client=client.cluster)
