import math
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from evalreport.audit.fingerprints import fingerprints as fingerprints_of
from evalreport.cases.load import load_cases
from evalreport.plan.load import plan_from_mapping
from evalreport.sample import Form
from tests.audit.project import CONFIG, orders
from tests.support import divided, evaluate_columns

values = st.integers(-(10**6), 10**6).map(lambda number: number / 8 + 0.1)


def fingerprints(actual, predictions, ids, **dataset):
    results = evaluate_columns(actual, {"a": predictions}, columns={"id": ids}, dataset={"id": "id", **dataset})
    inputs = results.data["audit"]["inputs"]["data"]
    return inputs["outcomes"], inputs["predictions"]["a"]


@given(st.lists(st.tuples(values, values), min_size=2, max_size=8), st.randoms(use_true_random=False))
def test_row_order_changes_no_fingerprint_and_the_last_bit_of_a_prediction_changes_only_its_own(pairs, random):
    rows = [(*pair, f"c{number}") for number, pair in enumerate(pairs)]
    outcomes, predictions = fingerprints(*zip(*rows, strict=True))
    random.shuffle(rows)
    assert fingerprints(*zip(*rows, strict=True)) == (outcomes, predictions)
    rows[0] = (rows[0][0], math.nextafter(rows[0][1], math.inf), rows[0][2])
    nudged = fingerprints(*zip(*rows, strict=True))
    assert (nudged[0] == outcomes, nudged[1] == predictions) == (True, False)


def test_zero_has_one_fingerprint_whatever_its_sign():
    assert fingerprints([0.0, 1], [-0.0, 2], ["x", "y"]) == fingerprints([-0.0, 1], [0.0, 2], ["x", "y"])


def test_an_undone_log_may_differ_in_its_last_digits_as_it_does_between_processors():
    def unlogged(shift):
        return fingerprints([1.5 + shift, 2.5], [1.25 + shift, 2.75], ["x", "y"], transform="exp")

    assert unlogged(0) == unlogged(1e-15) != unlogged(1e-5)


def test_values_are_tied_to_their_ids():
    before, after = (fingerprints([1, 1, 2], [3, 4, 5], list(ids)) for ids in ("xyz", "yxz"))
    assert (before[0] == after[0], before[1] == after[1]) == (True, False)


@pytest.mark.parametrize("ids", [{"id": "id"}, {}])
@pytest.mark.parametrize("distinct", [3, 200, 10**9])
def test_parts_drawn_at_random_add_up_to_the_fingerprints_of_the_whole(ids, distinct):
    draw, size = np.random.default_rng(distinct), 40_000
    table = pd.DataFrame({name: draw.integers(1, 30, size) for name in ("a", "b", "w", "g", "t", "s")})
    table = table.assign(id=range(size), y=draw.integers(0, distinct, size), a=draw.normal(distinct / 2, 1, size))
    dataset = {"path": "d.csv", "actual": "y", "weight": "w", "group": "g", "time": "t", "segments": "s", **ids}
    plan = plan_from_mapping({"decision": {"primary_metric": "mae"}, "datasets": {"d": dataset}, "models": ["a"]})
    cases = load_cases(plan, ["d"], Path(), {"d.csv": table})

    split = divided(cases[0], lambda size: map(np.sort, np.split(draw.permutation(size), [1, 9, 5000])))
    (whole,), (added_up,) = (fingerprints_of(plan, some).values() for some in (cases, [split]))
    only_of_one_part = {"ids": {"sha256"}, "outcomes": {"sha256"}, "predictions": {"a": {"sha256"}}}
    assert added_up.model_dump(exclude=only_of_one_part) == whole.model_dump(exclude=only_of_one_part)


def test_every_quantile_is_part_of_its_models_fingerprint():
    plan = plan_from_mapping(CONFIG)
    (cases,) = load_cases(plan, ["orders"], Path(), {"orders.csv": orders()})

    def with_quantiles(quantiles):
        ranges = {"forms": (Form("quantiles"), Form()), "levels": (0.1, 0.9), "quantiles": quantiles}
        parts = cases.parts.map(lambda part: replace(part, sample=replace(part.sample, **ranges)))
        return fingerprints_of(plan, [replace(cases, parts=parts)])["orders"].predictions

    quantiles = np.ones((2, 2, 60))
    before = with_quantiles(quantiles)
    quantiles[0, 0, 17] = 0.5
    after = with_quantiles(quantiles)
    assert before["erratic"] == after["erratic"]
    assert not set(before["steady"]) & set(after["steady"])
