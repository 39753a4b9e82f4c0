"""The ledger takes a run in parts and a run in memory for looks at the same data."""

import shutil

import dask

from evalreport import evaluate
from tests.audit.make_fixture import FIXTURE
from tests.cluster.studies import ON_ONE_CLUSTER, config_of, orders
from tests.support import cli, write_config

pytestmark = ON_ONE_CLUSTER


def test_a_registered_plan_stays_so_until_the_predictions_change(tmp_path, client):
    orders().to_csv(tmp_path / "y.csv", index=False)
    decision = {"primary_metric": "mae", "rationale": "Every unit of error costs the same."}
    config = write_config(tmp_path, config_of("y.csv", id="id", time="day", top={"decision": decision}))
    assert cli("register", config, "--seen-results", "no", "--format", "none", cwd=tmp_path).code == 0
    in_memory = evaluate(config).data["registration"]
    with dask.config.set({"evalreport.part-size": "40kB"}):
        assert evaluate(config, client=client).data["registration"]["status"] == in_memory["status"] == "registered"
        orders().eval("a = a + 0.5").to_csv(tmp_path / "y.csv", index=False)
        changed = evaluate(config, client=client).data["registration"]
    again = evaluate(config).data["registration"]
    assert changed["status"] == again["status"] != "registered"


def test_a_run_of_format_1_verifies_in_parts(tmp_path, client):
    folder = shutil.copytree(FIXTURE, tmp_path / "old")
    with dask.config.set({"evalreport.part-size": "1kB"}):
        options = ["--results", "results.json", "--cluster", client.scheduler.address]
        finished = cli("verify", "config.yaml", *options, cwd=folder)
    assert finished.code == 0, finished.err
    assert "from the very same files" in finished.out
    assert "values agree" in finished.out
