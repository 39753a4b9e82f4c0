"""Columns that are joined on from a file of attributes."""

import pytest

from tests.cases.files import csv, says

SALES = csv("id,shop,y,m", (1, "007", 10, 11), (2, "007", 10, 13), (3, "012", 10, 15), (4, "031", 10, 17))
SHOPS = [("007", "north", 1), ("012", "south", 2), ("031", "north", 4)]


def settings(shops=SHOPS, header="shop,region,size", sales=SALES, **more):
    files = {"y.csv": sales, "shops.csv": shops if isinstance(shops, str) else csv(header, *shops)}
    own = {"path": "y.csv", "group": "shop", "attributes": {"path": "shops.csv"}, "top": {"name_cases": True}}
    return {"files": files} | own | more


def test_attributes_serve_as_segments_weights_prices_and_filters(folder):
    segments = folder.dataset(**settings(segments=["region"]))["segments"]["region"]
    assert {name: part["cases"] for name, part in segments.items()} == {"north": 3, "south": 1}
    assert folder.mae(**settings(weight="size")) == pytest.approx((1 + 3 + 2 * 5 + 4 * 7) / 8)
    assert folder.mae(**settings(where={"region": "north"})) == pytest.approx(11 / 3)
    assert folder.mae(**settings(where={"size": {"from": 2}})) == 6
    priced = folder.dataset(**settings(top={"costs": {"over": {"column": "size"}, "under": 1}}))
    assert priced["scores"]["m"]["cost"]["value"] == pytest.approx(42 / 4)


def test_the_group_may_be_an_attribute_of_the_id(folder):
    chains = settings([(4, "x"), (3, "x"), (2, "x"), (1, "z")], "id,chain", group="chain", average="per_group")
    assert folder.mae(**chains) == pytest.approx((1 + 5) / 2)


def test_the_file_has_a_format_of_its_own(folder):
    german = "shop;size\n007;1.000\n012;2.000\n031;4.000,0\n"
    written = {"path": "shops.csv", "format": {"decimal": ",", "thousands": "."}}
    assert folder.mae(**settings(german, weight="size", attributes=written)) == pytest.approx(42 / 8)


def test_the_table_may_stand_under_a_title(folder):
    titled = "Our shops,,\n,,\n" + csv("shop,region,size", *SHOPS)
    assert folder.mae(**settings(titled, weight="size")) == pytest.approx(42 / 8)


def test_a_filter_on_an_attribute_reaches_a_long_table(folder):
    rows = [(case, shop, team, 10, 10 + case) for case, shop in enumerate(["007", "012", "031"]) for team in "mn"]
    long = {"sales": csv("id,shop,team,y,p", *rows), "predictions": {"column": "p", "where": {"team": "{model}"}}}
    assert folder.mae(**settings(where={"region": "north"}, **long)) == 1


def test_a_series_that_never_sold_has_its_attributes_too(folder):
    files = {
        "y.csv": csv("shop,day,y", ("007", 1, 4), ("007", 2, 4)),
        "p.csv": csv("shop,day,p", *((shop, day, 3) for shop in ("007", "012") for day in (1, 2))),
        "shops.csv": csv("shop,region,size", *SHOPS),
    }
    keys = {"id": ["shop", "day"], "group": "shop", "time": "day", "attributes": {"path": "shops.csv"}}
    assert folder.mae(files, absent="zero", weight="size", **keys) == pytest.approx((1 + 2 * 3) / 3)


def test_rows_that_no_case_uses_are_not_checked(folder):
    assert folder.mae(**settings([*SHOPS, ("099", "", "x"), ("099", "", -1)], weight="size")) == pytest.approx(42 / 8)


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"shops": [*SHOPS, ("012", "east", 2)]}, ["repeated among the attributes", "012", "line 3"]),
        ({"shops": SHOPS[1:]}, ["no row for 2 cases", "007"]),
        ({"shops": SHOPS[1:], "where": {"region": "south"}}, ["no row for 2 cases"]),
        ({"shops": [(int(shop), *rest) for shop, *rest in SHOPS]}, ["no row for 4 cases", "leading zeros"]),
        ({"header": "store,region,size"}, ["share no id or group column", "store"]),
        ({"segments": ["regoin"]}, ["there is no column", "regoin", "Did you mean"]),
        ({"shops": [*SHOPS[:2], ("031", "north", "big")]}, ["shops.csv, line 4", "big"]),
        ({"shops": [*SHOPS[:2], ("031", "north", "")]}, ["shops.csv, line 4", "is blank"]),
        ({"shops": [*SHOPS[:2], ("031", "north", -4)]}, ["negative weight"]),
        ({"attributes": {"path": "lost.csv"}}, ["lost.csv"]),
    ],
)
def test_a_faulty_join_stops(folder, changes, words):
    says(folder.refusal(**settings(**{"segments": ["region"], "weight": "size"} | changes)), *words)


def test_a_column_in_both_files_must_agree(folder):
    sales = csv("id,shop,size,y,m", (1, "007", "1.0", 10, 11), (2, "012", 2, 10, 14))
    assert folder.mae(**settings(sales=sales, weight="size")) == 3
    says(folder.refusal(**settings(sales=sales.replace(",2,10", ",3,10"), weight="size")), "in both files", "1 case")
