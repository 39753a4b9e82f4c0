"""A second shuffle, for a `group` that is no part of the id: rows that met by their id follow their case's group."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain

import numpy as np

from evalreport.cases.alignment.ids import IdColumns
from evalreport.cases.alignment.origins import without_origin
from evalreport.cases.reading.requests import DatasetRequests
from evalreport.cluster.part_tables import TableKey
from evalreport.cluster.reading import Delivered
from evalreport.cluster.routing import Route, Routes
from evalreport.cluster.shuffle import Inbox, Shuffle
from evalreport.cluster.workers import Workers
from evalreport.plan.model import Dataset
from evalreport.sample import Ints
from evalreport.tables.pieces.fragments import Fragment, fragments_of
from evalreport.tables.pieces.outline import Outline
from evalreport.tables.table import Table


def regrouped(
    workers: Workers,
    dataset: Dataset,
    requests: DatasetRequests,
    routes: Routes,
    delivered: Mapping[TableKey, Delivered],
) -> dict[TableKey, Delivered]:
    ids = {TableKey(requests.outcomes.path, requests.outcomes.format, routes.outcomes): dataset.id}
    for model, source in requests.sources.items():
        ids[TableKey(source.path, source.format, routes.models[model])] = source.id
    first = delivered[next(iter(ids))]
    parts = len(first.inboxes)
    mover = _Mover(dataset, requests, list(ids.values()), [delivered[key].outline for key in ids], parts)
    shuffle = Shuffle(workers, parts, len(ids))
    splits = [partial(mover.split, part, [delivered[key].inboxes[part] for key in ids]) for part in range(parts)]
    sizes = np.sum(list(shuffle.deliver(splits, [inbox.lane for inbox in first.inboxes])), axis=0)
    moved = {
        key: replace(delivered[key], inboxes=shuffle.inboxes(table), rows_by_part=sizes[table], shuffle=shuffle)
        for table, key in enumerate(ids)
    }
    return {**delivered, **moved}


@dataclass(frozen=True)
class _Mover:
    """The outcomes come first in each sequence."""

    dataset: Dataset
    requests: DatasetRequests
    ids: Sequence[tuple[str, ...]]
    outlines: Sequence[Outline]
    parts: int

    def split(self, part: int, inboxes: Sequence[Inbox]) -> tuple[Ints, list[Fragment | None]]:
        """A row without a case stays where it is."""
        tables = (outline.table(inbox.fragments()) for outline, inbox in zip(self.outlines, inboxes, strict=True))
        outcomes = next(tables)
        is_stored_once = bool(self.dataset.origin and not outcomes.has(self.dataset.origin))
        columns = [(without_origin if is_stored_once else IdColumns.of)(self.dataset, names) for names in self.ids]
        part_of_id = np.append(self._part_of_id(outcomes, columns[0]), part) if len(outcomes) else None
        sizes, fragments = [], list[Fragment | None]()
        for table, own in zip(chain([outcomes], tables), columns, strict=True):
            part_of_row: Ints = np.full(len(table), part)
            if part_of_id is not None and len(table):
                part_of_row = part_of_id[columns[0].index(outcomes).find(own.keys(table))]
            sizes.append(np.bincount(part_of_row, minlength=self.parts))
            fragments += fragments_of(table, None, part_of_row, self.parts)
        return np.array(sizes), fragments

    def _part_of_id(self, outcomes: Table, columns: IdColumns) -> Ints:
        """An id under two groups goes with the first that `where` keeps, so that a repeat is still found."""
        assert self.dataset.group
        index, own = columns.index(outcomes), Route((self.dataset.group,), is_group=True).parts(outcomes, self.parts)
        part_of_id = own[index.first_row]
        kept = outcomes.select(self.requests.where_in(outcomes))
        if kept is not None:
            part_of_id[index.of_row[kept[::-1]]] = own[kept[::-1]]
        return part_of_id
