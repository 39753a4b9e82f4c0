"""Small studies in files, and a way to run one in memory and in parts."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import dask
import numpy as np
import pandas as pd
import pytest
from pytest import approx

from evalreport import evaluate
from evalreport.audit.ledger import read_ledger
from evalreport.errors import EvalreportError
from tests.analysis.test_invariance import leaves
from tests.support import write_config

ON_ONE_CLUSTER = pytest.mark.xdist_group("cluster")


def orders(cases=3000, seed=0):
    rng = np.random.default_rng(seed)
    y = rng.gamma(3, 10, cases).round(2)
    return pd.DataFrame(
        {
            "id": [f"order {number}" for number in range(cases)],
            "day": pd.Timestamp("2025-01-01") + pd.to_timedelta(np.arange(cases) * 90 // cases, "D"),
            "shop": rng.integers(0, 40, cases),
            "region": rng.choice(["north", "south", "isles"], cases, p=[0.6, 0.399, 0.001]),
            "price": rng.lognormal(2, 1, cases).round(2),
            "y": y,
            "a": (y + rng.standard_t(4, cases) * 4).round(2),
            "b": (y + rng.normal(1, 5, cases)).round(2),
        }
    )


def config_of(path, metric="mae", models=("a", "b"), top=None, **dataset):
    return {
        "decision": {"primary_metric": metric},
        "datasets": {"data": {"path": str(path), "actual": "y", **dataset}},
        "models": models if isinstance(models, dict) else list(models),
        "name_cases": True,
        **(top or {}),
    }


class Run(NamedTuple):
    results: dict
    was_divided: bool


def recorded(config, client=None, part_size="40kB"):
    """With a ledger of its own."""
    with TemporaryDirectory() as folder, dask.config.set({"evalreport.part-size": part_size}):
        results = evaluate(write_config(folder, config), client=client).data
        return Run(results, was_divided(Path(folder)))


def was_divided(folder):
    """Only cases that lie in one part have their SHA-256 taken."""
    (entry,) = read_ledger(folder / "config.yaml").entries
    return entry.inputs["data"].outcomes.sha256 is None


def assert_same_results(config, client, part_size="40kB", divided=True):
    def comparable(results):
        return leaves(results | {"audit": results["audit"]["inputs"], "registration": None})

    found, expected = recorded(config, client, part_size), comparable(recorded(config).results)
    assert found.was_divided == divided
    assert comparable(found.results) == {
        path: approx(leaf, rel=1e-9, abs=1e-12) if isinstance(leaf, float) else leaf for path, leaf in expected.items()
    }
    return found.results["datasets"]["data"]


def refusal(config, client, part_size="40kB"):
    """The first problem, which must be the one that a run in memory has."""
    with pytest.raises(EvalreportError) as in_memory:
        evaluate(config)
    with pytest.raises(type(in_memory.value)) as divided:
        recorded(config, client, part_size)
    assert divided.value.problems[0] == in_memory.value.problems[0]
    return str(divided.value.problems[0])
