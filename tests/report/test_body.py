"""What the sections after page one say, on data whose answers are known by construction."""

import re

import numpy as np
import pandas as pd

from evalreport import evaluate
from tests.report.test_sentences import page


def body(tmp_path, frame, dataset, models, **decision):
    config = {
        "decision": {"primary_metric": "mae", **decision},
        "datasets": {"d": {"path": "d.csv", "actual": "y", **dataset}},
        "models": models,
    }
    return page(evaluate(config, {"d.csv": frame}), tmp_path).partition("Contents")[2]


def shops():
    """`low` is always 1 under. `noisy` misses by 2, up in half of the shops and down in the rest."""
    shop, day = np.divmod(np.arange(20 * 30), 30)
    frame = pd.DataFrame({"shop": shop, "day": day, "y": 10.0, "size": np.where(shop < 4, "small", "large")})
    return frame.assign(low=9.0, noisy=10 + 2.0 * (-1) ** (shop + day))


def test_a_level_that_changes_the_leader_names_bias_as_the_cause(tmp_path):
    dataset = {"id": ["shop", "day"], "time": "day", "group": "shop", "levels": {"all": {"by": []}}}
    text = body(tmp_path, shops(), dataset, ["low", "noisy"])
    assert "Added up to one total, noisy has the best score, and not low" in text
    assert "it runs 10.0% too low" in text
    assert "low is ahead of noisy for all 20 shops" in text
    assert "low was ahead of noisy in all 30 days" in text
    assert "Forecasts against outcomes, with nothing added up" in text


def test_a_small_score_in_a_biased_segment_is_not_left_to_look_good(tmp_path):
    y = np.repeat([1.0, 100.0], 50)
    frame = pd.DataFrame({"y": y, "kind": np.repeat(["few", "many"], 50), "b": y + 9})
    frame["a"] = y + np.where(y == 1, 0.5, np.tile([5, -5], 50))
    text = body(tmp_path, frame, {"segments": "kind"}, ["a", "b"])
    assert "Where kind is few, the predictions of a are 50.0% too high in total. So the low MAE there" in text


def test_each_guardrail_is_in_words_with_each_models_result(tmp_path):
    guardrails = [{"metric": "bias_percent", "by": "size", "between": [-3, 3]}, {"fact": "ms", "at_most": 20}]
    models = {"low": {"facts": {"ms": 9}}, "noisy": {"facts": {"ms": 25}}}
    text = body(tmp_path, shops(), {"segments": "size"}, models, guardrails=guardrails)
    assert "Bias in percent must be between −3% and 3%, in every segment of size." in text
    assert "The fact ms must be at most 20. It is declared, not measured." in text
    assert "fails: −10.0% where size is" in text
    assert "fails in 2 of 2 segments passes: 9" in text
    assert "fails: 25" in text


def test_a_range_that_holds_too_little_is_called_too_narrow(tmp_path):
    frame = pd.DataFrame({"y": np.arange(1000) % 100, "m": 50, "m_lo": 24.5, "m_hi": 74.5})
    dataset = {"predictions": {"quantiles": {0.1: "{model}_lo", 0.9: "{model}_hi"}}}
    text = body(tmp_path, frame, dataset, ["m"], primary_metric="wis")
    assert "The 80% range of m holds 50.0% of the outcomes" in text
    assert "so it is too narrow" in text


def test_a_range_far_off_its_promise_is_not_passed_as_honest_for_want_of_data(tmp_path):
    """Of twelve shops, three lie wholly outside their ranges."""
    shop = np.repeat(np.arange(12), 50)
    frame = pd.DataFrame({"shop": shop, "y": np.where(shop < 3, 99, 50), "m": 51, "m_lo": 40, "m_hi": 60})
    dataset = {"group": "shop", "predictions": {"quantiles": {0.05: "{model}_lo", 0.95: "{model}_hi"}}}
    text = body(tmp_path, frame, dataset, ["m"], primary_metric="wis")
    assert "The 90% range of m holds 75.0% of the outcomes" in text
    assert "it looks too narrow, but there is too little data to be sure" in text


def test_an_honest_wide_range_does_not_hide_a_narrower_one_that_is_far_off(tmp_path):
    frame = pd.DataFrame({"y": np.arange(1000) % 100, "m": 50, "m_a": 4.5, "m_b": 44.5, "m_c": 54.5, "m_d": 94.5})
    quantiles = {0.05: "{model}_a", 0.25: "{model}_b", 0.75: "{model}_c", 0.95: "{model}_d"}
    text = body(tmp_path, frame, {"predictions": {"quantiles": quantiles}}, ["m"], primary_metric="wis")
    assert "not shown to be too narrow or too wide. Its 50% range is further from its promise, and holds 10.0%" in text


def test_the_metrics_that_decide_otherwise_are_named_with_what_they_decide(tmp_path):
    """`spiky` is exact but for one case in ten: MAE 1 against 2, RMSE 3.2 against 2."""
    y = np.full(1000, 100.0)
    frame = pd.DataFrame({"y": y, "steady": y + 2, "spiky": y + 10 * (np.arange(1000) % 10 == 0), "old": y + 20})
    text = body(tmp_path, frame, {}, ["steady", "spiky", "old"], baseline="old")
    assert re.search(r"Under RMSE[^.]*, steady would be chosen", text)
