"""Refuses, before anything is read, data that cannot fit in memory."""

from contextlib import suppress
from pathlib import Path

import psutil

from evalreport.cases.reading.cache import TableCache
from evalreport.cases.reading.requests import DatasetRequests
from evalreport.errors import OutputError, Problem
from evalreport.plan.model import Plan

_NUMBER = 8  # bytes
_ID = 20  # bytes for the shortest id, with its hash and its place in the index
_GROUP_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


def require_room(plan: Plan, tables: TableCache, remedy: str) -> None:
    """The estimate errs low, so that nothing which would have run is refused."""
    largest = max(
        file.footprint.stored + _NUMBER * file.footprint.rows * file.footprint.columns for file in tables.files.values()
    )
    needed = max(largest, sum(_held(plan, tables, requests) for requests in tables.needs.values()))
    if needed > (room := _room()):
        message = f"the data needs more than {needed / 1e9:,.1f} GB of memory, and there is {room / 1e9:,.1f} GB"
        raise OutputError(Problem(message, remedy=remedy))


def _held(plan: Plan, tables: TableCache, requests: DatasetRequests) -> int:
    """By the cases and their analysis, where each row of outcomes is known to be one."""
    if requests.where or requests.long_inline or requests.outcomes.format.across:
        return 0
    quantiles = (
        len(requests.quantile_levels or ()) if any(own.kind != "point" for own in requests.sources.values()) else 0
    )
    numbers = 3 + len(plan.models) * (1 + quantiles)  # with the outcome, and the errors of a model as they are sorted
    has_ids = any(source.id for source in requests.sources.values())
    return tables.files[requests.outcomes.path].footprint.rows * (_NUMBER * numbers + (_ID if has_ids else 0))


def _room() -> int:
    limits = [psutil.virtual_memory().total]
    for path in _GROUP_LIMITS:
        with suppress(OSError, ValueError):
            limits.append(int(Path(path).read_text()))
    room = min(limits) + psutil.swap_memory().total
    if psutil.LINUX:
        own = (psutil.Process().rlimit(kind)[0] for kind in (psutil.RLIMIT_AS, psutil.RLIMIT_DATA))
        return min([room, *(limit for limit in own if limit > 0)])
    return room
