"""Which rows must meet in one part: those of a case, and where time matters, those of a series."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import pyarrow as pa

from evalreport.cases.alignment.ids import IdColumns
from evalreport.cases.alignment.keys import hashes_of_all, joined
from evalreport.cases.forecasting.history import loosely
from evalreport.cases.reading.requests import DatasetRequests, TableRequest, label_columns
from evalreport.plan.model import Dataset
from evalreport.sample import Ints
from evalreport.tables.formats.grid import loose_name
from evalreport.tables.parsing.text import normalised
from evalreport.tables.table import Table


class UndividedError(Exception):
    """The dataset must be loaded as one part. The message follows "since"."""


@dataclass(frozen=True)
class Route:
    """Without columns, a piece's rows stay together."""

    columns: tuple[str, ...]
    is_group: bool = False

    def parts(self, table: Table, parts: int) -> Ints:
        if any(pa.types.is_duration(table.raw(column).type) for column in self.columns):
            raise UndividedError("its ids are durations")  # their spelling depends on the whole column
        if self.is_group:  # two spellings of a group must meet, to be told of
            groups = table.categories(self.columns[0])
            return (hashes_of_all(joined([loosely(groups.names)])) % parts)[groups.codes]
        return hashes_of_all(joined([normalised(table.raw(column)) for column in self.columns])) % parts


@dataclass(frozen=True)
class Routes:
    outcomes: Route  # for the attributes too
    history: Route
    models: Mapping[str, Route]

    @classmethod
    def of(cls, dataset: Dataset, requests: DatasetRequests) -> "Routes":
        _require_divisible(dataset, requests)
        is_temporal = IdColumns.of(dataset, dataset.id).temporal
        by_id = [at for at, is_time in enumerate(is_temporal) if not is_time]
        if dataset.id and not by_id:
            raise UndividedError("its ids are only times")
        group = dataset.group if dataset.time or dataset.history else None
        by_group = [at for at, name in enumerate(dataset.id) if group and loose_name(name) == loose_name(group)]
        if group and dataset.id and not by_group and dataset.absent:
            raise UndividedError("it has `absent`, and its `group` is not a column of its `id`")

        def route(ids: Sequence[str]) -> Route:
            if group and not dataset.id:
                return Route((group,), is_group=True)
            return Route(tuple(ids[at] for at in by_group or by_id), is_group=bool(by_group))

        outcomes = route(dataset.id)
        history = Route((group,), is_group=True) if group and not outcomes.is_group else outcomes
        return cls(outcomes, history, {model: route(source.id) for model, source in requests.sources.items()})

    @property
    def are_regrouped(self) -> bool:
        """Whether the rows first meet by their id, and are then sent on by their group."""
        return self.history != self.outcomes


def label_names(dataset: Dataset, requests: DatasetRequests, request: TableRequest) -> set[str]:
    """The columns that are read as labels or as times, and not only as a part of an id."""
    sources = requests.sources.values()
    meant = [dataset.group, dataset.time, dataset.origin, *label_columns(dataset), *dataset.where]
    labels = {loose_name(name) for name in meant if name}
    labels |= {loose_name(column) for source in sources for column, _ in source.where}
    only_ids = {source.sample_column for source in sources}
    for ids in (dataset.id, *(source.id for source in sources)):
        only_ids |= {own for name, own in zip(dataset.id, ids, strict=False) if loose_name(name) not in labels}
    return {
        name
        for name in (*request.textual, *request.optional_textual)
        if name not in only_ids or loose_name(name) in labels
    }


def _require_divisible(dataset: Dataset, requests: DatasetRequests) -> None:
    if any(request.format.across for request in requests.all):
        raise UndividedError("its periods lie across the columns")
    is_by_position = dataset.match == "position" or not dataset.id
    is_inline = requests.inline == set(requests.models) and (dataset.id or not requests.long_inline)
    if is_by_position and not is_inline:
        raise UndividedError("its rows are matched by position")
    if dataset.history and not dataset.group:
        raise UndividedError("it is a single series")
