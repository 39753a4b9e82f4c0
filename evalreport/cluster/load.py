"""From a plan's files to cases that lie in parts on the workers."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property, partial
from itertools import islice
from pathlib import Path
from typing import Any

import dask
import numpy as np
from dask.utils import parse_bytes

from evalreport.cases.alignment.align import collecting
from evalreport.cases.load import load_cases, load_dataset, load_each
from evalreport.cases.loading import Loading
from evalreport.cases.model import Cases
from evalreport.cases.reading.cache import TableCache
from evalreport.cases.reading.requests import TableRequest
from evalreport.cases.reading.room import require_room
from evalreport.cluster.part_tables import PartTables, TableKey, keyed_requests
from evalreport.cluster.parts import StoredParts
from evalreport.cluster.reading import Delivered, Wanted, deliver
from evalreport.cluster.regrouping import regrouped
from evalreport.cluster.routing import Routes, UndividedError, label_names
from evalreport.cluster.shuffle import Inbox
from evalreport.cluster.workers import Workers
from evalreport.errors import ConfigError, DataError, Problem
from evalreport.plan.model import Plan
from evalreport.support.overall import TooLittleError
from evalreport.support.parts import Parts, first_of
from evalreport.tables.files import require_one_format, sha256_of
from evalreport.tables.pieces.cutting import Scanned, pieces_of, scan

_PART_SIZE = "256MB"  # of the columns that are read


def load_on(
    workers: Workers,
    plan: Plan,
    names: Sequence[str],
    base: Path,
    frames: Mapping[str, Any] | None,
    progress: Callable[[str], None],
) -> list[Cases]:
    if frames:  # they are in this process's memory already
        return load_cases(plan, names, base, frames, progress)
    return load_each(names, lambda name: _Divider(workers, plan, name, base.absolute()).load(), progress)


def _part_size() -> int:
    given = dask.config.get("evalreport.part-size", _PART_SIZE)
    try:
        return max(1, parse_bytes(given))
    except ValueError:
        raise ConfigError(Problem(f"{given!r} is not a size such as {_PART_SIZE}", "evalreport.part-size")) from None


class _Divider:
    def __init__(self, workers: Workers, plan: Plan, name: str, base: Path) -> None:
        self._workers, self._plan, self._name, self._base = workers, plan, name, base
        self._dataset, self._part_size = plan.datasets[name], _part_size()
        self._tables = TableCache(plan, [name], base, {})
        self._requests, self._files = self._tables.needs[name], self._tables.files

    def load(self) -> Cases:
        parts = -(-sum(file.footprint.unpacked for file in self._files.values()) // self._part_size)
        reason = "it is smaller than one part"
        try:
            while parts > 1:
                try:
                    return self._in_parts(parts)
                except TooLittleError:
                    parts, reason = parts // 2, "too few of its series have cases, forecasts and history"
        except UndividedError as error:
            reason = str(error)
        whole = partial(_aligned_whole, self._plan, self._name, self._base)
        return load_dataset(self._plan, self._name, StoredParts.of(self._workers, [reason]).map(whole))

    def _in_parts(self, parts: int) -> Cases:
        for request in self._requests.all:
            if not self._files[request.path].footprint.stored:
                self._tables.table(request)  # raises, with why there is nothing to read
        routes = Routes.of(self._dataset, self._requests)
        delivered = self._delivered(routes, parts)
        if routes.are_regrouped:
            delivered = regrouped(self._workers, self._dataset, self._requests, routes, delivered)
        try:
            return load_dataset(self._plan, self._name, self._aligned(routes, delivered))
        except DataError as error:
            message = f"the cluster divided the cases into {parts:,} parts, and any counts above may be of one alone"
            raise DataError(*error.problems, Problem(message, f"dataset {self._name!r}")) from None

    def _delivered(self, routes: Routes, parts: int) -> dict[TableKey, Delivered]:
        requests_of_table = defaultdict(list)
        for request, key in keyed_requests(self._requests, routes):
            is_small = self._files[key.path].footprint.unpacked < self._part_size
            if request is self._requests.attributes and (is_small or routes.are_regrouped or not key.route.columns):
                continue  # every part reads them whole
            requests_of_table[key].append(request)
        delivered, problems = {}, list[Problem]()
        for key, requests in requests_of_table.items():
            with collecting(problems):
                delivered[key] = self._deliver(key, requests, routes, parts)
        if problems:
            raise DataError(*problems)
        return delivered

    def _deliver(self, key: TableKey, requests: Sequence[TableRequest], routes: Routes, parts: int) -> Delivered:
        file = self._files[key.path]
        require_one_format(key.path, file.parts)
        labels = {name for request in requests for name in label_names(self._dataset, self._requests, request)}
        wanted = Wanted(key.written, file.wanted[key.written], file.patterns, labels, key.route)
        pieces = list(pieces_of(key.path, self._scanned[key.path], self._piece_size(key.path)))
        delivered = deliver(self._workers, pieces, wanted, parts)
        header = delivered.outline.table([])
        for request in requests:
            header.require_columns(request.required_of(header))
        if not delivered.outline.starts[-1]:
            header.require([])
        group = [self._dataset.group or ""] if routes.are_regrouped and self._requests.outcomes in requests else []
        if not all(map(header.has, [*key.route.columns, *group])):
            raise UndividedError(f"{key.path} lacks a column by which it would be divided")
        return delivered

    @cached_property
    def _scanned(self) -> dict[str, list[Scanned]]:
        scans = [
            partial(scan, path, part, next(iter(file.wanted)), self._piece_size(path))
            for path, file in self._files.items()
            for part in file.parts
        ]
        found = iter(StoredParts.of(self._workers, scans).merged(lambda run: [run()]))
        return {path: list(islice(found, len(file.parts))) for path, file in self._files.items()}

    def _piece_size(self, path: str) -> int:
        """In bytes on disk. Reading a piece takes several copies of it."""
        footprint = self._files[path].footprint
        return max(1, self._part_size * footprint.stored // max(footprint.unpacked, footprint.stored) // 2)

    def _aligned(self, routes: Routes, delivered: dict[TableKey, Delivered]) -> Parts[Loading]:
        """Takes over `delivered`, so that the inboxes leave the disk before the next step fills it."""
        hashes = {
            path: sha256_of(self._files[path].parts, [file.sha256 for file in files])
            for path, files in self._scanned.items()
        }
        outlines = {key: one.outline for key, one in delivered.items()}
        sizes = np.sum([one.rows_by_part for one in delivered.values()], axis=0)
        inboxes = [{key: one.inboxes[part] for key, one in delivered.items()} for part in range(len(sizes))]
        filled = StoredParts.of(self._workers, list(zip(sizes, inboxes, strict=True))).filter(lambda own: own[0] > 0)
        plan, name, base = self._plan, self._name, self._base

        def align(own: tuple[int, Mapping[TableKey, Inbox]]) -> Loading:
            tables = PartTables(TableCache(plan, [name], base, {}), routes, outlines, own[1], hashes)
            return Loading.of(plan, name, tables)

        aligned = filled.map_together(align)
        delivered.clear()
        # A part with a problem has stopped answering, which later steps cannot do without.
        if problems := aligned.merged(lambda part: part.problems, first_of):
            raise DataError(*problems)
        return aligned


def _aligned_whole(plan: Plan, name: str, base: Path, reason: str) -> Loading:
    tables = TableCache(plan, [name], base, {})
    require_room(plan, tables, f"One worker must hold all of the dataset {name!r}, since {reason}.")
    return Loading.of(plan, name, tables)
