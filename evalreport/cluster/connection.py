"""Starts or reaches a Dask cluster."""

import logging
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import dask
import dask.system
from distributed import Client, LocalCluster
from distributed.system import MEMORY_LIMIT
from distributed.utils import silence_logging_cmgr

from evalreport.cluster.workers import Workers
from evalreport.errors import ConfigError, Problem

_LOOPBACK = "127.0.0.1"
_MEMORY_OF_A_WORKER = 2 * 10**9
_SECONDS_TO_CONNECT = 10
_SETTINGS = {"distributed.admin.large-graph-warning-threshold": "1 TB"}  # the names of millions of groups are large
_LOCAL_SETTINGS = {
    "distributed.scheduler.http.routes": [],
    "distributed.worker.http.routes": [],
    "distributed.worker.profile.enabled": False,
    # Dask makes glibc give back every freed array at once, so that the next must fetch its pages again.
    "distributed.nanny.pre-spawn-environ.MALLOC_TRIM_THRESHOLD_": None,
}


@contextmanager
def connected(cluster: "str | Client") -> Iterator[Workers]:
    """`local`, a scheduler's address, or a client, which is left open."""
    with ExitStack() as stack:
        stack.enter_context(dask.config.set(_SETTINGS))
        if isinstance(cluster, str):
            stack.enter_context(silence_logging_cmgr(logging.CRITICAL))  # our own error says what went wrong
            client = stack.enter_context(_local() if cluster == "local" else _reached(cluster))
        elif isinstance(cluster, Client):
            client = cluster
        else:
            raise ConfigError(Problem(f"a {type(cluster).__name__} is not a Dask client", "client"))
        workers = Workers(client)
        stack.callback(workers.clear)
        yield workers


@contextmanager
def _local() -> Iterator[Client]:
    """Whoever can reach a scheduler can run code on it, so even on loopback it asks for a key made for this run."""
    workers = min(dask.system.CPU_COUNT, max(1, MEMORY_LIMIT // _MEMORY_OF_A_WORKER))
    with (
        dask.config.set(_LOCAL_SETTINGS),
        LocalCluster(
            n_workers=workers,
            threads_per_worker=1,
            host=_LOOPBACK,
            security=True,
            dashboard_address=f"{_LOOPBACK}:0",
            worker_dashboard_address=None,
            scheduler_kwargs={"dashboard": False},
            memory_limit=0,  # parts are mapped from disk, which Dask would take for a leak
            silence_logs=logging.CRITICAL,
        ) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        yield client


def _reached(address: str) -> Client:
    try:
        return Client(address, timeout=_SECONDS_TO_CONNECT, set_as_default=False)
    except (OSError, ValueError, TypeError) as error:
        remedy = "Give `local`, or the address that `dask scheduler` prints, such as tcp://HOST:8786."
        raise ConfigError(Problem(f"no Dask scheduler answers at {address!r}: {error}", "--cluster", remedy)) from None
