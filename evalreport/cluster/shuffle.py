"""Reads pieces on the workers, and sends each fragment to the lane that will hold its part."""

import pickle
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import cycle, zip_longest
from pathlib import Path
from typing import Any, TypeAlias, TypeVar

from distributed import get_worker

from evalreport.cluster.parts import Shelf, lanes_of
from evalreport.cluster.workers import Workers, unpacked
from evalreport.tables.pieces.fragments import Fragment

Summary = TypeVar("Summary")

# Reads one piece. Gives what it found, and a fragment or None for each table and part.
Split: TypeAlias = Callable[[], tuple[Summary, Sequence[Fragment | None]]]


@dataclass(frozen=True)
class Inbox:
    """One part's fragments of one table, in the lane that holds the part."""

    lane: int
    path: Path  # from the worker's own folder

    def fragments(self) -> list[Fragment]:
        path, found = get_worker().local_directory / self.path, []
        if path.exists():
            with path.open("rb") as file:
                while file.peek(1):
                    found.append(pickle.load(file))
        return found


class Shuffle:
    """Its inboxes last as long as it does."""

    def __init__(self, workers: Workers, parts: int, tables: int = 1) -> None:
        self._workers, self._shelf, self._parts = workers, Shelf(workers), parts
        self._lane_of_inbox = tables * lanes_of(parts, len(workers.lanes))

    def inboxes(self, table: int = 0) -> list[Inbox]:
        own = list(enumerate(self._lane_of_inbox))[table * self._parts :][: self._parts]
        return [Inbox(lane, Path(self._workers.lanes[lane].folder, self._shelf.name, str(at))) for at, lane in own]

    def deliver(self, splits: Sequence[Split[Summary]], lanes: Sequence[int] | None = None) -> Iterator[Summary]:
        """One split in each lane at a time, so that no more are in memory. Without `lanes`, they arrive in order."""
        queues = defaultdict(list)
        for lane, split in zip(lanes or cycle(range(len(self._workers.lanes))), splits, strict=False):
            queues[lane].append((lane, split))
        for wave in zip_longest(*queues.values()):
            yield from self._deliver_at_once(dict(filter(None, wave)))

    def _deliver_at_once(self, splits: Mapping[int, Split[Summary]]) -> list[Summary]:
        workers, receivers = self._workers, sorted(set(self._lane_of_inbox))
        sent = [
            workers.submit_for_several(lane, partial(_sorted_by_lane, split, self._lane_of_inbox), 1 + len(receivers))
            for lane, split in splits.items()
        ]
        found, *bundles = zip(*sent, strict=True)
        receive = partial(_receive, self._shelf.name)
        received = [workers.submit(lane, receive, *own) for lane, own in zip(receivers, bundles, strict=True)]
        return list(workers.results([*found, *received]))[: len(found)]


def _sorted_by_lane(split: Split[Summary], lane_of_inbox: Sequence[int], folder: Path) -> list[Any]:
    summary, fragments = split()
    bundles: dict[int, dict[int, Fragment]] = {lane: {} for lane in sorted(set(lane_of_inbox))}
    for inbox, fragment in enumerate(fragments):
        if fragment:
            bundles[lane_of_inbox[inbox]][inbox] = fragment
    return [summary, *bundles.values()]


def _receive(shelf: str, lane: Path, *bundles: bytes) -> None:
    (lane / shelf).mkdir(exist_ok=True)
    for bundle in bundles:
        for inbox, fragment in unpacked(bundle).items():
            with (lane / shelf / str(inbox)).open("ab") as file:
                pickle.dump(fragment, file)
