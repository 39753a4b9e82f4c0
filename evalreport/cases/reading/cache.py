"""Reads each file once, with the columns that any dataset or model needs, and forgets it after its last use."""

import os
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from threading import Lock
from typing import Any, Protocol

import pyarrow as pa

from evalreport.cases.distributions.patterns import matching_columns
from evalreport.cases.model import InputFile
from evalreport.cases.reading.requests import DatasetRequests, TableRequest, requests_of
from evalreport.errors import ConfigError, DataError, Problem
from evalreport.plan.model import Format, Plan
from evalreport.support.parallel import each
from evalreport.tables.files import StoredTable
from evalreport.tables.footprint import Footprint, footprint_of
from evalreport.tables.formats.frames import open_frame
from evalreport.tables.formats.grid import Grid, loose_name
from evalreport.tables.paths import Part, parts_of
from evalreport.tables.reading import ColumnRequest, read_table
from evalreport.tables.table import Table
from evalreport.tables.wording import listing, quoted

LARGE_FILE = 5 * 10**8  # bytes, from which on memory matters more than time


@dataclass
class CachedPath:
    wanted: dict[Format, ColumnRequest] = field(default_factory=lambda: defaultdict(ColumnRequest))
    patterns: set[str] = field(default_factory=set)
    users: set[str] = field(default_factory=set)
    readers: Counter[str] = field(default_factory=Counter)  # how many requests name each column
    tables: dict[Format, Table | DataError] = field(default_factory=dict)
    sha256: str | None = None
    parts: list[Part] = field(default_factory=list)
    size: int = 0
    lock: Lock = field(default_factory=Lock)

    @cached_property
    def footprint(self) -> Footprint:
        named = {name for wanted in self.wanted.values() for name in (*wanted.required, *wanted.optional)}
        return footprint_of(self.parts, None if self.patterns else named)


class Tables(Protocol):
    """What alignment reads from."""

    needs: dict[str, DatasetRequests]

    def table(self, need: TableRequest) -> Table: ...
    def release(self, path: str, dataset: str) -> None: ...
    def release_columns(self, need: TableRequest, columns: Iterable[str]) -> None: ...
    def size(self, path: str) -> int: ...
    def inputs(self, paths: Iterable[str]) -> list[InputFile]: ...


class TableCache:
    def __init__(self, plan: Plan, datasets: Sequence[str], base: Path, frames: Mapping[Any, Any]) -> None:
        self._frames = _frames_by_path(plan, base, frames)
        self.files: dict[str, CachedPath] = defaultdict(CachedPath)
        self.needs = {dataset: requests_of(plan, dataset) for dataset in datasets}
        for dataset, needs in self.needs.items():
            for need in needs.all:
                file = self.files[need.path]
                file.users.add(dataset)
                file.readers.update(map(loose_name, need.named))
                file.patterns.update([need.pattern] if need.pattern else [])
                wanted = file.wanted[need.format]
                wanted.required.update(need.textual, need.numeric)
                wanted.optional.update(need.optional_textual, need.optional_numeric)
                wanted.textual.update(need.textual, need.optional_textual)
                wanted.numeric.update(need.numeric, need.optional_numeric)
                wanted.preview |= need.preview
            for need, name in _value_names(needs, plan.datasets[dataset].actual):
                self.files[need.path].wanted[need.format].value_names.add(name)
        for path, file in self.files.items():
            if path not in self._frames:
                file.parts = parts_of(path, base)
                with suppress(OSError):
                    file.size = sum(part.file.stat().st_size for part in file.parts)

    def table(self, need: TableRequest) -> Table:
        file = self.files[need.path]
        with file.lock:
            if not file.tables:
                self._read(need.path, file)
        table = file.tables[need.format]
        if isinstance(table, DataError):
            raise DataError(*table.problems)
        table.require(need.required_of(table))
        return table

    def release(self, path: str, dataset: str) -> None:
        file = self.files[path]
        file.users.discard(dataset)
        if not file.users:
            file.tables.clear()
            if self.size(path) >= LARGE_FILE:
                pa.default_memory_pool().release_unused()

    def release_columns(self, need: TableRequest, columns: Iterable[str]) -> None:
        """Forgets those that nobody else reads. Patterns and `across` reach columns by other names."""
        file = self.files[need.path]
        if not (file.patterns or need.format.across):
            self.table(need).forget(name for name in columns if file.readers[loose_name(name)] == 1)

    def clear(self) -> None:
        self.files.clear()

    def size(self, path: str) -> int:
        return self.files[path].size

    def inputs(self, paths: Iterable[str]) -> list[InputFile]:
        return [InputFile(path, self.files[path].sha256) for path in dict.fromkeys(paths)]

    def _read(self, path: str, file: CachedPath) -> None:
        if path in self._frames:
            _tabulate(path, file, lambda written, wanted: open_frame(self._frames[path], path))
            return
        try:
            stored = StoredTable.read(path, file.parts)
        except DataError as error:
            file.tables = dict.fromkeys(file.wanted, error)
            return

        def parse() -> None:
            _tabulate(path, file, lambda written, wanted: stored.grid(written, wanted.required, wanted.optional))

        def digest() -> None:
            file.sha256 = stored.sha256()

        each(lambda step: step(), (parse, digest), file.size // 8)


def _tabulate(path: str, file: CachedPath, opened: Callable[[Format, ColumnRequest], Grid]) -> None:
    for written, wanted in file.wanted.items():
        try:
            grid = opened(written, wanted)
            file.tables[written] = read_table(grid, path, written, with_draws(wanted, file.patterns, grid.header))
        except DataError as error:
            file.tables[written] = DataError(*error.problems)  # without the traceback, which holds the file's bytes


def with_draws(wanted: ColumnRequest, patterns: Iterable[str], header: Sequence[str]) -> ColumnRequest:
    draws = {name for pattern in patterns for name in matching_columns(pattern, header)} - wanted.textual
    return replace(wanted, optional=wanted.optional | draws, numeric=wanted.numeric | draws)


def _value_names(needs: DatasetRequests, actual: str) -> Iterator[tuple[TableRequest, str]]:
    """What each reader calls a table's cells under `format.across`. Models that share one need a `where`."""
    for need in filter(None, (needs.outcomes, needs.history)):
        yield need, actual
    readers = Counter((need.path, need.format) for need in (needs.outcomes, *needs.models.values()))
    for model, need in needs.models.items():
        if needs.sources[model].where or readers[need.path, need.format] == 1:
            yield need, needs.sources[model].column


def _frames_by_path(plan: Plan, base: Path, frames: Mapping[Any, Any]) -> dict[str, Any]:
    """The frames under the config's own spellings of their paths."""
    if not frames:
        return {}
    paths = list(dict.fromkeys(need.path for dataset in plan.datasets for need in requests_of(plan, dataset).all))
    spellings = defaultdict(list)
    for path in paths:
        spellings[os.path.realpath(base / path)].append(path)
    found: dict[str, Any] = {}
    for key, frame in frames.items():
        meant = spellings.get(os.path.realpath(base / str(key))) or spellings.get(os.path.realpath(str(key)))
        if not meant:
            remedy = f"Its paths are {listing(map(quoted, paths), len(paths), 20)}."
            raise ConfigError(Problem(f"the config reads no file {quoted(str(key))}", "frames", remedy))
        if meant[0] in found:
            raise ConfigError(Problem(f"two keys stand for {quoted(meant[0])}", "frames", "Remove one."))
        found |= dict.fromkeys(meant, frame)
    return found
