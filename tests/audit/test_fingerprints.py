import math

from hypothesis import given
from hypothesis import strategies as st

from tests.support import evaluate_columns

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
