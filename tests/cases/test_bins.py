"""Segments that are cut from numbers, and the order in which segments stand."""

import re

import numpy as np
import pandas as pd
import pytest

from evalreport.errors import DataError
from tests.support import evaluate_columns

RNG = np.random.default_rng(0)


def sizes(values, column="x", bins=None, **settings):
    actual = np.random.default_rng(1).normal(50, 5, len(values))
    dataset = {"segments": [column if bins is None else {"column": column, "bins": bins}]}
    results = evaluate_columns(
        actual, {"m": actual + 1}, columns={column: values}, dataset=dataset, name_cases=True, **settings
    )
    return {name: part["cases"] for name, part in results.data["datasets"]["data"]["segments"][column].items()}


def edges_of(segments):
    return [float(re.match(r"[-\d.,]+", name)[0].replace(",", "")) for name in list(segments)[1:]]


def test_a_bin_includes_its_lower_edge():
    found = sizes([3, 17.9, 18, 34, 35, 50, 90, None], bins=[18, 35, 50])
    expected = {"under 18": 2, "18 to under 35": 2, "35 to under 50": 1, "50 and over": 2, "(blank)": 1}
    assert list(found.items()) == list(expected.items())


def test_declared_bins_need_numbers():
    with pytest.raises(DataError, match="teen"):
        sizes(["3", "teen", "40"], bins=[18])


@pytest.mark.parametrize(
    "values",
    [RNG.normal(0, 1e-3, 21), RNG.lognormal(12, 1, 12_000), RNG.integers(-500, 500, 400), np.arange(100)],
    ids=["tiny", "past the limit", "whole", "consecutive"],
)
def test_many_numbers_are_cut_into_fifths_at_no_single_cases_value(values):
    found = sizes(values)
    edges = edges_of(found)
    assert list(found.values()) == pd.cut(values, [-np.inf, *edges, np.inf], right=False).value_counts().tolist()
    assert list(found.values()) == pytest.approx([len(values) / 5] * 5, abs=1 + 0.04 * len(values))
    assert not np.isin(edges, values).any()


def test_a_common_value_stays_in_one_bin():
    found = sizes(np.append(np.zeros(650), RNG.lognormal(3, 0.5, 350)))
    assert next(iter(found.values())) == 650
    assert len(found) == 3


def test_a_word_among_the_numbers_is_a_segment_of_its_own():
    assert list(sizes([*map(str, RNG.normal(40, 9, 200)), "unknown", "unknown"]).items())[5:] == [("unknown", 2)]


@pytest.mark.parametrize(
    ("column", "values", "segments"),
    [
        ("age", RNG.integers(18, 80, 5000), 5),
        ("filiale", RNG.integers(0, 45, 2000), 45),
        ("StoreNumber", np.arange(100) % 45, 45),
        ("x", [f"{number:03}" for number in range(60)], 60),
        ("x", np.arange(100) % 12 / 2, 12),
    ],
)
def test_codes_and_a_few_numbers_are_not_cut(column, values, segments):
    assert len(sizes(values, column)) == segments


def test_no_bins_keep_every_value_and_so_does_a_guardrail_by_whole_numbers():
    values = np.arange(100) % 45
    assert len(sizes(values)) == 5
    assert len(sizes(values, bins=[])) == 45
    assert len(sizes(values, decision={"guardrails": [{"metric": "mae", "by": "x", "at_most": 2}]})) == 45


@pytest.mark.parametrize(
    "names",
    [
        ["-10", "-2.5", "0", "0.25", "0.5", "3", "20"],
        ["Jan", "Feb", "Apr", "Dec"],
        ["Monday", "Friday", "Sunday"],
        ["Low", "Medium", "High", "Very high"],
        ["April", "Berlin", "March"],
    ],
)
def test_segments_stand_in_their_natural_order(names):
    assert list(sizes(names[::-1])) == names
