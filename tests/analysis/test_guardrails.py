"""Guardrails, against plain pandas and SciPy."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import stats

from evalreport import ConfigError, evaluate
from tests.support import cli, write_config


def houses(seed=0, cases=1200):
    """`new` is better overall and worse on the coast; `low` has the best MAE and runs low; `old` is the baseline."""
    rng = np.random.default_rng(seed)
    region = rng.choice(["city", "coast", "hills"], cases, p=[0.45, 0.1, 0.45])
    y = rng.gamma(20, 5, cases)
    noise = rng.normal(size=(3, cases))
    new = y + noise[1] * np.where(region == "coast", 16, 7)
    return pd.DataFrame({"y": y, "region": region, "old": y + 10 * noise[0], "new": new, "low": y - 4 + noise[2]})


def config(guardrails, baseline="old", models=None, **dataset):
    return {
        "decision": {"primary_metric": "mae", "baseline": baseline, "guardrails": guardrails},
        "datasets": {"d": {"path": "d.csv", "actual": "y", "segments": "region", **dataset}},
        "models": models or ["old", "new", "low"],
    }


def decide(guardrails, frame=None, **options):
    return evaluate(config(guardrails, **options), {"d.csv": houses() if frame is None else frame}).verdict


def mae_by_region(frame, model):
    return (frame[model] - frame.y).abs().groupby(frame.region).mean()


def test_a_leader_that_runs_low_is_stopped_and_the_next_is_chosen():
    frame, verdict = houses(), decide([{"metric": "bias_percent", "between": [-3, 3]}])
    (guardrail,) = verdict["guardrails"]
    assert (verdict["leader"], verdict["choice"], verdict["stopped"]) == ("low", "new", ["low"])
    assert guardrail["failed"] == ["low"]
    assert guardrail["checks"]["low"]["value"] == approx(100 * (frame.low.sum() / frame.y.sum() - 1))


@pytest.mark.parametrize("evidence", ["observed", "shown", "not_refuted"])
@pytest.mark.parametrize("allowance", ["2%", 0.2])
def test_harm_in_one_segment_is_named_with_its_figure(evidence, allowance):
    frame = houses()
    old, new = mae_by_region(frame, "old")["coast"], mae_by_region(frame, "new")["coast"]
    verdict = decide([{"metric": "mae", "by": "region", "worse_by_at_most": allowance, "evidence": evidence}])
    check = verdict["guardrails"][0]["checks"]["new"]
    assert (verdict["guardrails"][0]["failed"], check["segment"], check["failing_segments"]) == (["new"], "coast", 1)
    assert check["value"] == approx(100 * (new / old - 1) if allowance == "2%" else new - old)


@pytest.mark.parametrize("evidence", ["observed", "shown", "not_refuted"])
def test_worse_by_a_percentage_of_r2_is_of_the_squared_error(evidence):
    squared = houses().eval("old = (old - y) ** 2\nnew = (new - y) ** 2").query("region == 'coast'")
    verdict = decide([{"metric": "r2", "by": "region", "worse_by_at_most": "20%", "evidence": evidence}])
    check = verdict["guardrails"][0]["checks"]["new"]
    assert (check["passed"], check["value"]) == (False, approx(100 * (squared.new.sum() / squared.old.sum() - 1)))
    assert evidence == "observed" or check["low"] < check["value"] < check["high"]


def test_the_three_kinds_of_evidence_ask_for_more_and_less():
    worst = mae_by_region(houses(), "new").max()

    def passes(limit):
        kinds = ("shown", "observed", "not_refuted")
        limits = [{"metric": "mae", "by": "region", "at_most": limit, "evidence": kind} for kind in kinds]
        return ["new" not in guardrail["failed"] for guardrail in decide(limits)["guardrails"]]

    assert passes(1.5 * worst) == [True, True, True]
    assert passes(1.01 * worst) == [False, True, True]
    assert passes(0.99 * worst) == [False, False, True]
    assert passes(0.6 * worst) == [False, False, False]


def test_to_refute_allows_for_the_number_of_segments_and_to_show_does_not():
    frame = houses()
    coast = frame[frame.region == "coast"]
    gaps = (coast.new - coast.y).abs() - (coast.old - coast.y).abs()
    assert stats.skew(gaps) > 0  # so that the lower bound is the plain t bound
    for evidence, level in (("shown", 0.95), ("not_refuted", 1 - 0.05 / 3)):
        (found,) = decide([{"metric": "mae", "by": "region", "worse_by_at_most": 0, "evidence": evidence}])[
            "guardrails"
        ]
        assert found["checks"]["new"]["low"] == approx(stats.ttest_1samp(gaps, 0).confidence_interval(level).low)


@pytest.mark.parametrize("evidence", ["observed", "shown", "not_refuted"])
@pytest.mark.parametrize("metric", ["wape", "mape"])
def test_a_guardrail_that_is_undefined_in_a_segment_never_passes(metric, evidence):
    frame = houses()
    frame.loc[frame.region == "coast", ["y", "old", "new", "low"]] = 0, 1, 2, 3
    verdict = decide([{"metric": metric, "by": "region", "at_most": 1e6, "evidence": evidence}], frame)
    assert (verdict["guardrails"][0]["failed"], verdict["action"]) == (["old", "new", "low"], "keep")
    assert verdict["guardrails"][0]["checks"]["new"]["reason"]


def test_facts_are_held_to_their_limit_and_one_that_is_not_declared_fails():
    models = {"old": {"facts": {"ms": 25}}, "new": {"facts": {"ms": 20, "owner": "Pricing"}}, "low": None}
    limits = [{"fact": "ms", "at_most": 20}, {"fact": "ms", "worse_by_at_most": "-10%"}]
    verdict = decide(limits, models=models)
    assert [guardrail["failed"] for guardrail in verdict["guardrails"]] == [["old", "low"], ["old", "low"]]
    assert verdict["choice"] == "new"


def test_without_a_baseline_the_clear_leader_among_the_allowed_models_is_chosen():
    verdict = decide([{"metric": "bias_percent", "between": [-3, 3]}], baseline=None)
    assert (verdict["leader"], verdict["qualified"]) == ("low", ["new"])


def test_a_group_or_a_small_segment_is_not_named():
    frame = houses().assign(patient=np.arange(1200) // 6)
    frame.loc[0, ["region", "new"]] = "isle", 150
    limits = [{"metric": "mae", "by": column, "at_most": 1} for column in ("patient", "region")]
    found = decide(limits, frame, group="patient")["guardrails"]
    assert [(one["segments"], one["checks"]["new"]["segment"]) for one in found] == [(200, None), (4, None)]


def test_across_datasets_it_must_hold_in_each():
    settings = config([{"metric": "bias_percent", "between": [-3, 3]}])
    settings["decision"]["dataset"] = "all"
    settings["datasets"]["e"] = {"path": "e.csv", "actual": "y"}
    unbiased = houses(1).assign(low=lambda frame: frame.low + 4)
    verdict = evaluate(settings, {"d.csv": houses(), "e.csv": unbiased}).verdict
    assert (verdict["choice"], verdict["guardrails"][0]["checks"]["low"]["dataset"]) == ("new", "d")


def test_require_obeys_them(tmp_path):
    houses().to_csv(tmp_path / "d.csv", index=False)
    write_config(tmp_path, config([{"metric": "bias_percent", "between": [-3, 3]}]))
    codes = [cli("run", "config.yaml", "--format", "md", "--require", one, cwd=tmp_path).code for one in ("new", "low")]
    assert codes == [0, 1]


@pytest.mark.parametrize(
    ("guardrail", "message"),
    [
        ({"metric": "mea", "at_most": 1}, "no metric 'mea'"),
        ({"metric": "mae", "by": "regoin", "at_most": 1}, "Did you mean 'region'"),
        ({"metric": "mae", "level": "state", "at_most": 1}, "no level 'state'"),
        ({"fact": "latency", "at_most": 1}, "no model declares"),
        ({"metric": "mae", "worse_by_at_most": "2%"}, "needs a baseline"),
        ({"metric": "mae"}, "ive one limit"),
        ({"metric": "mae", "at_most": 2, "at_least": 1}, "ive one limit"),
        ({"metric": "mae", "between": [2]}, "two numbers"),
        ({"metric": "mae", "between": [2, 1]}, "lower limit first"),
        ({"metric": "mase", "at_most": 1}, "needs the history"),
        ({"metric": "coverage_80", "at_least": 75}, "only a point forecast"),
        ({"metric": "mae", "at_mots": 1}, "Did you mean 'at_most'"),
    ],
)
def test_a_guardrail_that_cannot_work_is_a_config_error(guardrail, message):
    with pytest.raises(ConfigError, match=message):
        decide([guardrail], baseline=None)
