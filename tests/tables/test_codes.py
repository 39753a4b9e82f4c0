"""A code for a missing value stops the run, and honest extremes do not."""

import numpy as np
import pandas as pd
import pytest

from tests.cases.files import csv, says
from tests.cases.test_properties import cases_of

CASES = 300


def table(actual, predicted):
    return {"y.csv": csv("id,y,m", *zip(range(len(actual)), actual, predicted, strict=True))}


@pytest.mark.parametrize("column", ["y", "m"])
@pytest.mark.parametrize(
    ("code", "centre", "spread"),
    [
        ("-999", 20, 4),
        ("-999.0", 0, 10),
        ("-9999", 50_000, 9000),
        ("9999", 1500, 300),
        ("99999", 20, 4),
        ("-1", 800, 100),
        ("-9", 50, 10),
        ("-8", 5, 1),
        ("-3", 50, 10),
        ("-99.9", 2, 5),
        ("999.9", 60, 10),
        ("-32768", 0, 300),
        ("8888", 70, 10),
        ("9.96921e36", 280, 10),
        ("-5000", 20, 4),
    ],
)
def test_a_code_stops_until_it_is_declared(folder, column, code, centre, spread):
    actual = np.random.default_rng(1).normal(centre, spread, CASES).round(1)
    cells = {"y": list(actual), "m": list(actual + 2)}
    cells[column][5::50] = [code] * 6
    files = table(cells["y"], cells["m"])
    says(folder.refusal(files, missing="common"), "line 7", f"'{column}'", "blank: [")
    found = folder.dataset(files, missing="common", format={"blank": [float(code)]})
    assert (found["cases"], found["scores"]["m"]["mae"]["value"]) == (CASES - 6, pytest.approx(2))


def test_an_empty_list_says_that_the_value_is_real(folder):
    actual = [999, 999, *range(10, 30)]
    says(folder.refusal(table(actual, actual)), "blank: []")
    assert folder.dataset(table(actual, actual), format={"blank": []})["cases"] == 22


def test_every_code_is_named_and_words_may_be_codes(folder):
    actual = ["?", -999, -999, -998, -998, 9999, 9999, *range(10, 30)]
    files = table(actual, [20] * 27)
    says(folder.refusal(files, format={"blank": "?"}), 'blank: ["?", -999, -998, 9999]')
    assert folder.dataset(files, missing="common", format={"blank": ["?", -999, -998, 9999]})["cases"] == 20


def test_a_code_in_the_history_stops_too(folder):
    past = csv("t,y", *((t, -999 if t in (3, 9) else 20 + t % 5) for t in range(30)))
    files = {"y.csv": "t,y,m\n30,20,21\n31,22,21\n", "past.csv": past}
    says(folder.refusal(files, id="t", time="t", history={"path": "past.csv"}), "past.csv, line 5", "-999")


HONEST = {
    "zero-inflated": lambda random: random.lognormal(8, 0.3, CASES) * (random.random(CASES) < 0.4),
    "capped": lambda random: np.minimum(random.lognormal(6, 1, CASES).round(), 999),
    "heavy and capped": lambda random: np.minimum((100 * random.pareto(1, CASES)).round(), 9999),
    "heavy": lambda random: random.standard_cauchy(CASES).round(),
    "counts with returns": lambda random: random.poisson(3, CASES) - 1,
    "stake lost or won": lambda random: np.where(random.random(CASES) < 0.6, -1, random.lognormal(0, 1, CASES)),
    "prize or nothing": lambda random: 999 * (random.random(CASES) < 0.1),
    "percent": lambda random: np.minimum(random.normal(90, 8, CASES), 99.9).round(1),
    "policy limit": lambda random: np.where(random.random(CASES) < 0.02, 10**6, random.lognormal(6, 1, CASES)),
}


@pytest.mark.parametrize("kind", HONEST)
def test_honest_extremes_are_scored(folder, kind):
    config = folder.config({"y.csv": ""}, id=[])
    for seed in range(20):
        actual = HONEST[kind](np.random.default_rng(seed))
        (cases,) = cases_of(config, {"y.csv": pd.DataFrame({"y": actual, "m": actual + 0.5})})
        assert list(cases.sample.actual) == list(actual)


@pytest.mark.parametrize(
    "tiers", [[9, 19, 29, 49, 99], [99, 199, 299, 999], [9.99, 19.99, 29.99, 99.99], [-9, 40, 50, 60]]
)
def test_a_value_that_a_model_comes_near_is_real(folder, tiers):
    random = np.random.default_rng(0)
    actual = random.choice(tiers, CASES)
    near = random.normal(actual, 3).round(2)
    assert folder.mae(table(actual, near)) == pytest.approx(np.abs(actual - near).mean())
    assert folder.mae(table(near, actual)) == pytest.approx(np.abs(actual - near).mean())
    says(folder.refusal(table(actual, random.normal(np.median(actual), 3, CASES))), "like a code")


@pytest.mark.parametrize(("code", "beside"), [(999, [999] * 6), (999, [998] * 6), (-999, range(-990, -984))])
def test_a_model_that_holds_or_has_learnt_a_code_does_not_make_it_real(folder, code, beside):
    actual = np.random.default_rng(0).normal(50, 10, CASES).round(1)
    predicted = actual + 2
    actual[:6], predicted[:6] = code, beside
    says(folder.refusal(table(actual, predicted)), "column 'y'", f"blank: [{code}]")
