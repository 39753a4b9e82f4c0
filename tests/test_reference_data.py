"""Published evaluations, against results computed by a separate, plain implementation."""

import json
import os
from pathlib import Path

import pytest

from tests.support import cli, run

CONFIGS = ["steels/config", "steels/good_enough", "electricity/config", "covid/config", "m3/config", "m3/by_frequency"]
JOBS = ["tourism/backtest", "retail/monthly", "diabetes/repeated"]


def assert_contains(found, expected, path=""):
    if isinstance(expected, dict):
        for key, value in expected.items():
            assert_contains(found[key], value, f"{path}/{key}")
    elif path.endswith("/contenders"):
        assert sorted(found) == sorted(expected), path
    elif isinstance(expected, list):
        assert len(found) == len(expected), path
        for one, other in zip(found, expected, strict=True):
            assert_contains(one, other, path)
    elif isinstance(expected, float):
        assert found == pytest.approx(expected, **({"abs": 0.002} if path.endswith("/at") else {"rel": 1e-6})), path
    else:
        assert found == expected, path


def edited(config, old, new):
    text = config.read_text()
    assert old in text
    config.write_text(text.replace(old, new))
    return config


@pytest.mark.parametrize("name", CONFIGS)
def test_a_published_evaluation_gives_its_expected_results(reference_data, name):
    folder, stem = name.split("/")
    config = reference_data(folder) / f"{stem}.yaml"
    assert_contains(run(config, formats="html"), json.loads(config.with_suffix(".expected.json").read_text()))
    assert (config.parent / "reports" / stem / "report.html").stat().st_size < 1_000_000


@pytest.mark.parametrize("name", JOBS)
def test_a_usual_job_gives_its_expected_results(reference_data, name):
    folder, stem = name.split("/")
    if not (Path(os.environ["EVALREPORT_REFERENCE_DATA"]).parent / "jobs" / folder).is_dir():
        pytest.skip("no folder of jobs lies beside EVALREPORT_REFERENCE_DATA")
    config = reference_data(f"../jobs/{folder}") / f"{stem}.yaml"
    assert_contains(run(config, formats="html"), json.loads(config.with_suffix(".expected.json").read_text()))


def test_treating_hours_as_independent_names_a_winner_that_is_not_one(reference_data):
    config = reference_data("electricity") / "config.yaml"
    assert run(config)["decision"]["status"] == "too_close"
    assert run(edited(config, "horizon: 24", "dependence: none"))["decision"]["status"] == "clear"


def test_a_method_that_covers_only_some_series_stops_the_run(reference_data):
    config = edited(reference_data("m3") / "config.yaml", "[THETA,", "[AAM1, THETA,")
    finished = cli("run", config.name, cwd=config.parent)
    assert finished.code == 3
    assert "AAM1" in finished.err
    assert "missing: common" in finished.err
