"""Reads each file once, with the columns that any dataset or model needs, and forgets it after its last use."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from threading import Lock
from typing import Any

from evalreport.cases.files import Wanted, open_grid, read_bytes, read_table, sha256
from evalreport.cases.model import InputFile
from evalreport.cases.needs import Need, needs_of
from evalreport.cases.table import Table
from evalreport.errors import DataError
from evalreport.plan.model import Format, Plan


@dataclass
class _File:
    wanted: dict[Format, Wanted] = field(default_factory=lambda: defaultdict(Wanted))
    users: set[str] = field(default_factory=set)
    tables: dict[Format, Table | DataError] = field(default_factory=dict)
    sha256: str | None = None
    lock: Lock = field(default_factory=Lock)


class Library:
    def __init__(self, plan: Plan, datasets: Sequence[str], base: Path, frames: Mapping[str, Any]) -> None:
        self._base, self._frames = base, frames
        self._files: dict[str, _File] = defaultdict(_File)
        self.needs = {dataset: needs_of(plan, dataset) for dataset in datasets}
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

    def table(self, need: Need) -> Table:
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

    def size(self, path: str) -> int:
        with suppress(OSError):
            return (self._base / path).stat().st_size
        return 0

    def inputs(self, paths: Iterable[str]) -> list[InputFile]:
        return [InputFile(path, self._files[path].sha256) for path in dict.fromkeys(paths)]

    def _read(self, path: str, file: _File) -> None:
        content = None
        for written, wanted in file.wanted.items():
            try:
                if path in self._frames:
                    from evalreport.cases.formats.typed import open_frame

                    grid = open_frame(self._frames[path], path)
                else:
                    if content is None:
                        content = read_bytes(self._base / path, path)
                        file.sha256 = sha256(content)
                    grid = open_grid(content, path, written, wanted.required)
                file.tables[written] = read_table(grid, path, written, wanted)
            except DataError as error:
                file.tables[written] = DataError(*error.problems)
