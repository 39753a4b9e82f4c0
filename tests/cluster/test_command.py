"""`--cluster`, as whole processes."""

import os
import resource
import socket
import subprocess
import sys
import time
from contextlib import contextmanager

import numpy as np
import psutil
import pyarrow as pa
import pyarrow.parquet
import pytest

from tests.cluster.studies import ON_ONE_CLUSTER, config_of, orders, was_divided
from tests.support import cli, write_config

pytestmark = ON_ONE_CLUSTER


@pytest.fixture
def study(tmp_path):
    orders().to_csv(tmp_path / "y.csv", index=False)
    write_config(tmp_path, config_of("y.csv", id="id", time="day", segments=["region"]))
    (tmp_path / "scratch").mkdir()
    return tmp_path


@contextmanager
def started(folder, *arguments, **options):
    settings = {"DASK_EVALREPORT__PART_SIZE": "40kB", "DASK_TEMPORARY_DIRECTORY": str(folder / "scratch")}
    command = [sys.executable, "-m", "evalreport", *arguments]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, cwd=folder, env=os.environ | settings, **pipes, **options) as process:
        try:
            yield process
        finally:
            process.kill()


def succeeds(folder, *arguments):
    with started(folder, *arguments) as process:
        out, err = process.communicate(timeout=300)
    assert (process.returncode, err) == (0, "")
    return out


def stored_parts(folder):
    return list((folder / "scratch").glob("*/*/evalreport-*/*"))


def at_work(process, folder):
    """Waits until the workers hold parts, and gives them."""
    while not stored_parts(folder):
        assert process.poll() is None
        time.sleep(0.05)
    return [child for child in psutil.Process(process.pid).children() if "spawn_main" in " ".join(child.cmdline())]


def test_a_run_on_a_local_cluster_listens_only_on_loopback_and_verifies_in_memory(study):
    with started(study, "run", "config.yaml", "--format", "json", "--cluster", "local") as process:
        workers = at_work(process, study)
        sockets = [one for each in (psutil.Process(process.pid), *workers) for one in each.net_connections()]
        assert process.communicate(timeout=300)[1] == ""
    assert process.returncode == 0
    assert {one.laddr.ip for one in sockets if one.status == psutil.CONN_LISTEN} == {"127.0.0.1"}
    assert not any(worker.is_running() for worker in workers)
    assert not stored_parts(study)
    assert was_divided(study)
    assert "agrees to within rounding" in succeeds(study, "verify", "config.yaml")


def test_a_run_in_memory_verifies_at_an_address_until_a_value_changes(study, client):
    address = ["--cluster", client.scheduler.address]
    succeeds(study, "run", "config.yaml", "--format", "json")
    assert "agrees to within rounding" in succeeds(study, "verify", "config.yaml", *address)
    assert succeeds(study, "check", "config.yaml", *address) == succeeds(study, "check", "config.yaml")

    changed = orders()
    changed.loc[1234, "a"] += 0.01
    changed.to_csv(study / "y.csv", index=False)
    with started(study, "verify", "config.yaml", *address) as process:
        assert "the predictions of 'a' differ" in process.communicate(timeout=300)[1]
    assert process.returncode == 4


def test_a_killed_worker_gives_a_clear_error_and_leaves_no_entry(study):
    with started(study, "run", "config.yaml", "--format", "json", "--cluster", "local") as process:
        at_work(process, study)[0].kill()
        error = process.communicate(timeout=120)[1]
    assert process.returncode == 5
    assert error.startswith("error: a worker of the cluster stopped")
    assert not list(study.rglob("*.json"))
    assert not stored_parts(study)


def test_a_worker_that_has_lost_its_disk_is_not_taken_to_have_no_rows(study):
    with started(study, "run", "config.yaml", "--format", "json", "--cluster", "local") as process:
        at_work(process, study)
        stored_parts(study)[0].parent.rename(study / "lost")
        error = process.communicate(timeout=120)[1]
    assert process.returncode == 5
    assert error.startswith("error: a worker")
    assert not (study / "evalreport-ledger").exists()


def test_an_address_at_which_nothing_answers(study):
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        with started(study, "check", "config.yaml", "--cluster", f"127.0.0.1:{silent.getsockname()[1]}") as process:
            assert "no Dask scheduler answers" in process.communicate(timeout=120)[1]
    assert process.returncode == 2


def test_without_the_extra_the_error_names_it(study, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    finished = cli("check", "config.yaml", "--cluster", "local", cwd=study)
    assert finished.code == 2
    assert "extra `dask`" in finished.err


@pytest.mark.skipif(not psutil.LINUX, reason="only Linux holds a process to this limit")
def test_data_that_cannot_fit_is_refused_before_it_is_read(study):
    rows = pa.table(dict.fromkeys(["y", "a", "b"], np.zeros(10**6, np.int8)))
    (study / "many").mkdir()
    pyarrow.parquet.write_table(rows, study / "one.parquet")
    for number in range(1000):
        (study / "many" / f"{number}.parquet").hardlink_to(study / "one.parquet")
    write_config(study, config_of("many"))

    def limit():
        resource.setrlimit(resource.RLIMIT_DATA, (4 * 10**9, 4 * 10**9))

    with started(study, "run", "config.yaml", preexec_fn=limit) as process:
        error = process.communicate(timeout=120)[1]
    assert process.returncode == 5
    assert "needs more than 40.0 GB of memory, and there is 4.0 GB" in error
    assert "--cluster local" in error
