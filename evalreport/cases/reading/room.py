"""Refuses, before anything is read, data that cannot fit in memory."""

from contextlib import suppress
from pathlib import Path

import psutil

from evalreport.cases.reading.cache import TableCache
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
    needed = max(largest, sum(_held(plan, tables, name) for name in tables.needs))
    if needed > (room := _room()):
        message = f"the data needs more than {needed / 1e9:,.1f} GB of memory, and there is {room / 1e9:,.1f} GB"
        raise OutputError(Problem(message, remedy=remedy))


def _held(plan: Plan, tables: TableCache, name: str) -> int:
    """By the cases and their analysis, where each row of outcomes is known to be one."""
    dataset = plan.datasets[name]
    requests = tables.needs[name]
    if requests.where or requests.long_inline or requests.outcomes.format.across:
        return 0
    if dataset.origin and not requests.inline:  # only the outcomes that were forecast may be cases
        return 0
    ranged = sum(source.kind != "point" for source in requests.sources.values())
    # With the outcome, and the errors of a model as they are sorted.
    numbers = 3 + len(plan.models) + ranged * len(requests.quantile_levels or ())
    return tables.files[requests.outcomes.path].footprint.rows * (_NUMBER * numbers + (_ID if dataset.id else 0))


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
