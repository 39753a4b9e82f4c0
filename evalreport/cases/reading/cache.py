"""Reads each file once, with the columns that any dataset or model needs, and forgets it after its last use."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from threading import Lock
from typing import Any

import pyarrow as pa

from evalreport.cases.model import InputFile
from evalreport.cases.reading.requests import TableRequest, requests_of
from evalreport.errors import DataError
from evalreport.plan.model import Format, Plan
from evalreport.support.parallel import each
from evalreport.tables.files import ColumnRequest, open_grid, read_bytes, read_table
from evalreport.tables.formats.grid import Grid
from evalreport.tables.table import Table

LARGE_FILE = 5 * 10**8  # bytes, from which on memory matters more than time


@dataclass
class _File:
    wanted: dict[Format, ColumnRequest] = field(default_factory=lambda: defaultdict(ColumnRequest))
    users: set[str] = field(default_factory=set)
    tables: dict[Format, Table | DataError] = field(default_factory=dict)
    sha256: str | None = None
    lock: Lock = field(default_factory=Lock)


class TableCache:
    def __init__(self, plan: Plan, datasets: Sequence[str], base: Path, frames: Mapping[str, Any]) -> None:
        self._base, self._frames = base, frames
        self._files: dict[str, _File] = defaultdict(_File)
        self.needs = {dataset: requests_of(plan, dataset) for dataset in datasets}
        for dataset, needs in self.needs.items():
            for need in needs.all:
                file = self._files[need.path]
                file.users.add(dataset)
                wanted = file.wanted[need.format]
                wanted.required.update(need.textual, need.numeric)
                wanted.optional.update(need.optional_textual, need.optional_numeric)
                wanted.textual.update(need.textual, need.optional_textual)
                wanted.numeric.update(need.numeric, need.optional_numeric)
                wanted.preview |= need.preview

    def table(self, need: TableRequest) -> Table:
        file = self._files[need.path]
        with file.lock:
            if not file.tables:
                self._read(need.path, file)
        table = file.tables[need.format]
        if isinstance(table, DataError):
            raise DataError(*table.problems)
        table.require([*need.textual, *need.numeric, *filter(table.has, need.optional_textual)])
        return table

    def release(self, path: str, dataset: str) -> None:
        file = self._files[path]
        file.users.discard(dataset)
        if not file.users:
            file.tables.clear()
            if self.size(path) >= LARGE_FILE:
                pa.default_memory_pool().release_unused()

    def size(self, path: str) -> int:
        with suppress(OSError):
            return (self._base / path).stat().st_size
        return 0

    def inputs(self, paths: Iterable[str]) -> list[InputFile]:
        return [InputFile(path, self._files[path].sha256) for path in dict.fromkeys(paths)]

    def _read(self, path: str, file: _File) -> None:
        if path in self._frames:
            from evalreport.tables.formats.typed import open_frame

            _tabulate(path, file, lambda written, names: open_frame(self._frames[path], path))
            return
        try:
            content = read_bytes(self._base / path, path)
        except DataError as error:
            file.tables = dict.fromkeys(file.wanted, error)
            return

        def parse() -> None:
            _tabulate(path, file, lambda written, names: open_grid(content, path, written, names))

        def digest() -> None:
            file.sha256 = hashlib.sha256(content).hexdigest()

        each(lambda step: step(), (parse, digest), len(content) // 8)


def _tabulate(path: str, file: _File, opened: Callable[[Format, Collection[str]], Grid]) -> None:
    for written, wanted in file.wanted.items():
        try:
            file.tables[written] = read_table(opened(written, wanted.required), path, written, wanted)
        except DataError as error:
            file.tables[written] = DataError(*error.problems)  # without the traceback, which holds the file's bytes
