"""What alignment reads from in one part of a dataset."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import NamedTuple

from evalreport.cases.model import InputFile
from evalreport.cases.reading.cache import TableCache
from evalreport.cases.reading.requests import DatasetRequests, TableRequest
from evalreport.cluster.routing import Route, Routes
from evalreport.cluster.shuffle import Inbox
from evalreport.plan.model import Format
from evalreport.support.overall import TooLittleError
from evalreport.tables.pieces.outline import Outline
from evalreport.tables.table import Table


class TableKey(NamedTuple):
    """Requests that share one read the very same table."""

    path: str
    written: Format
    route: Route


def keyed_requests(requests: DatasetRequests, routes: Routes) -> list[tuple[TableRequest, TableKey]]:
    routed = [
        (requests.outcomes, routes.outcomes),
        *((requests.models[name], own) for name, own in routes.models.items()),
    ]
    if requests.history:
        routed.append((requests.history, routes.history))
    if requests.attributes:
        routed.append((requests.attributes, routes.outcomes))
    return [(request, TableKey(request.path, request.format, route)) for request, route in routed]


class PartTables:
    def __init__(
        self,
        whole: TableCache,
        routes: Routes,
        outlines: Mapping[TableKey, Outline],
        inboxes: Mapping[TableKey, Inbox],
        hashes: Mapping[str, str],
    ) -> None:
        """`whole` serves the tables that have no inbox."""
        self.needs = whole.needs
        (requests,) = self.needs.values()
        self._whole, self._keys = whole, keyed_requests(requests, routes)
        self._outlines, self._inboxes, self._hashes = outlines, inboxes, hashes
        self._tables: dict[TableKey, Table] = {}

    def table(self, need: TableRequest) -> Table:
        key = next(key for request, key in self._keys if request is need)
        if key not in self._inboxes:
            return self._whole.table(need)
        if key not in self._tables:
            self._tables[key] = self._outlines[key].table(self._inboxes[key].fragments())
        if not len(self._tables[key]):
            raise TooLittleError
        return self._tables[key]

    def release(self, path: str, dataset: str) -> None:
        self._tables = {key: table for key, table in self._tables.items() if key.path != path}

    def release_columns(self, need: TableRequest, columns: Iterable[str]) -> None:
        """A part is small enough to keep them."""

    def size(self, path: str) -> int:
        """As if tiny, so that no thread is started: `overall` hears only this one."""
        return 0

    def inputs(self, paths: Iterable[str]) -> list[InputFile]:
        return [replace(file, sha256=self._hashes.get(file.path, file.sha256)) for file in self._whole.inputs(paths)]
