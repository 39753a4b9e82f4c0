"""results.json: its schema, and what it must not give away."""

import json

import jsonschema
import numpy as np
import pandas as pd
import pytest
from pypdf import PdfReader

import evalreport
from tests.audit.make_fixture import FIXTURE
from tests.support import ROOT, cli, run, write_config


@pytest.fixture
def patients(tmp_path):
    """One patient has the largest outcome, the largest miss and a ward to themselves; another lacks a prediction."""
    rng = np.random.default_rng(0)
    stay = rng.gamma(4, 2, 80).round(2)
    frame = pd.DataFrame({"id": [f"NHS-{number:04}" for number in range(80)], "stay": stay})
    frame = frame.assign(a=stay + rng.normal(0, 1, 80), b=stay + rng.normal(0, 1.2, 80), ward="general")
    frame.loc[7, ["stay", "ward"]] = 31.4159, "isolation"
    frame.loc[9, "b"] = None
    frame.to_csv(tmp_path / "stays.csv", index=False)
    dataset = {"path": "stays.csv", "id": "id", "actual": "stay", "segments": "ward", "missing": "common"}
    return {"decision": {"primary_metric": "mae"}, "datasets": {"stays": dataset}, "models": ["a", "b"]}


def all_that_is_written(folder):
    files = [*(folder / "reports").rglob("*.*"), *(folder / "evalreport-ledger").glob("*.json")]
    pages = [page.extract_text() for file in files if file.suffix == ".pdf" for page in PdfReader(file).pages]
    return "\n".join(pages + [file.read_text(encoding="utf-8") for file in files if file.suffix != ".pdf"])


def test_no_file_names_a_case_its_outcome_or_a_segment_of_one(tmp_path, patients):
    results = run(write_config(tmp_path, patients), formats="html,pdf,md")
    assert results["datasets"]["stays"]["small_segments"] == {"ward": 1}
    written = all_that_is_written(tmp_path)
    assert [secret for secret in ("NHS-", "31.4159", "isolation") if secret in written] == []


def test_name_cases_shows_them(tmp_path, patients):
    run(write_config(tmp_path, patients | {"name_cases": True}), formats="html")
    written = all_that_is_written(tmp_path)
    assert [secret for secret in ("NHS-0007", "NHS-0009", "31.4159", "isolation") if secret not in written] == []


def test_the_schema_holds_for_new_results_and_for_those_of_format_1(tmp_path):
    schema = json.loads(cli("schema", "--results", cwd=tmp_path).out)
    config = {
        "decision": {"primary_metric": "mae", "baseline": "one_big_miss", "target": 3},
        "datasets": {"d": {"path": ROOT / "configs/data/reversed_ranking.csv", "actual": "actual"}},
        "models": ["one_big_miss", "always_a_bit_off"],
    }
    new = evalreport.evaluate(config).data
    jsonschema.validate(new, schema)
    jsonschema.validate(json.loads((FIXTURE / "results.json").read_text(encoding="utf-8")), schema)
    new["decision"]["status"] = "certain"
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(new, schema)
