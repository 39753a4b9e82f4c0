"""A metric is one record: once it is in the catalogue, everything else knows it."""

import json

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy.special import huber

from evalreport.metrics.catalogue import METRICS
from evalreport.metrics.record import Metric, MetricText, Parameter, Restriction
from tests.support import cli, run, write_config


def huber_loss(batch):
    size, bend = abs(batch.error), batch.settings.parameter
    return np.where(size <= bend, size**2 / 2, bend * (size - bend / 2))


HUBER = Metric(
    "huber",
    "Huber loss",
    MetricText(
        name="Huber's loss",
        formula="mean of e²/2 up to the bend, and linear beyond",
        meaning="a squared miss that stops growing quickly at a bend",
        rewards="predicting about the mean",
        caution="It forgives wild misses.",
        fits="a few outcomes are wrongly recorded",
        reading="scores {score} with a bend at {setting}",
        stance="wild misses are forgiven",
        remedy="Mend the outcomes of a million.",
    ),
    huber_loss,
    degree=2,
    rewards="mean",
    parameter=Parameter("bend", "Where the loss turns linear.", 2, lambda bend: bend > 0, "positive", True),
    restrictions=(Restriction(lambda batch: batch.actual > 1e6, lambda offence: f"{offence.cases} are huge"),),
    unit="squared",
)


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.setitem(METRICS, HUBER.key, HUBER)
    rng = np.random.default_rng(0)
    y = rng.normal(50, 10, 400)
    frame = pd.DataFrame({"y": y, "old": y + rng.normal(0, 6, 400), "new": y + rng.normal(0, 3, 400)})
    frame = frame.assign(region=np.tile(["north", "south"], 200), day=np.arange(400) // 4)
    frame.to_csv(tmp_path / "d.csv", index=False)
    settings = {
        "outcome": {"name": "wait", "unit": "minutes"},
        "decision": {"primary_metric": "huber", "baseline": "old", "rationale": "Some waits are misrecorded."},
        "metrics": {"huber": {"bend": 4}},
        "costs": {"large_errors": "disproportionate"},
        "datasets": {"d": {"path": "d.csv", "actual": "y", "time": "day", "segments": "region"}},
        "models": ["old", "new"],
    }
    return write_config(tmp_path, settings), frame


def test_it_is_scored_decides_and_is_reported_registered_and_verified(project):
    config, frame = project
    assert cli("register", config.name, "--seen-results", "no", cwd=config.parent).code == 0
    results = run(config, formats="html,md")
    found, losses = results["datasets"]["d"], huber(4, frame.y - frame.new)
    score = found["scores"]["new"]["huber"]
    assert score["low"] < score["value"] == approx(losses.mean())
    assert found["segments"]["region"]["north"]["scores"]["new"]["value"] == approx(losses[::2].mean())
    assert found["sensitivity"]["leaders"]["huber"] == ["new"]
    assert (results["decision"]["action"], results["plan"]["metrics"]) == ("adopt", {"huber": {"bend": 4}})
    assert (results["metric_choice"]["consistent"], results["metric_choice"]["objection"]) == (True, None)
    reports = config.parent / "reports" / "config"
    assert "with a bend at 4 minutes" in (reports / "summary.md").read_text(encoding="utf-8")
    assert "It forgives wild misses." in (reports / "report.html").read_text(encoding="utf-8")
    assert "d,new,huber," in (reports / "metrics.csv").read_text(encoding="utf-8")
    assert cli("verify", config.name, cwd=config.parent).code == 0


def test_the_help_and_the_schema_list_it(project):
    folder = project[0].parent
    assert "stops growing quickly at a bend" in cli("metrics", "huber", cwd=folder).out
    schema = json.loads(cli("schema", cwd=folder).out)
    assert "huber" in schema["$defs"]["Decision"]["properties"]["primary_metric"]["enum"]
    assert "bend" in schema["properties"]["metrics"]["anyOf"][0]["properties"]["huber"]["properties"]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [("bend: 4", "bend: -1", "It must be positive"), ("bend: 4", "bent: 4", "Did you mean 'bend'")],
)
def test_its_parameter_is_checked(project, old, new, message):
    config = project[0]
    config.write_text(config.read_text().replace(old, new))
    finished = cli("check", config.name, cwd=config.parent)
    assert (finished.code, message in finished.err) == (2, True)


def test_its_restriction_stops_a_run_with_its_remedy(project):
    config, frame = project
    frame.assign(**{name: frame[name] + 1e6 for name in ("y", "old", "new")}).to_csv(
        config.parent / "d.csv", index=False
    )
    finished = cli("check", config.name, cwd=config.parent)
    assert finished.code == 3
    assert "400 are huge" in finished.err
    assert "Mend the outcomes of a million." in finished.err
