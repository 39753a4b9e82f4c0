"""`Parts` that lie on the workers' disks."""

import operator
import weakref
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

from evalreport.cluster.replay import Replay
from evalreport.cluster.storage import load, store
from evalreport.cluster.workers import Workers
from evalreport.support.parts import Changed, Part, Parts, Summary, merged_in_pairs


class Shelf:
    """A folder in every lane, with a subfolder for each part. It goes when nothing refers to it."""

    def __init__(self, workers: Workers) -> None:
        self.workers, self.name = workers, workers.new_name()
        weakref.finalize(self, workers.discard, self.name)


def lanes_of(parts: int, lanes: int) -> list[int]:
    """Each lane has a run of parts, so that merging lane by lane keeps their order."""
    return [part * lanes // parts for part in range(parts)]


class StoredParts(Parts[Part]):
    def __init__(self, shelf: Shelf, held: Mapping[int, Sequence[int]]) -> None:
        """`held` has the numbers of the parts in each lane."""
        self._shelf, self._held = shelf, {lane: numbers for lane, numbers in held.items() if numbers}

    @classmethod
    def of(cls, workers: Workers, values: Sequence[Part]) -> "StoredParts[Part]":
        """From small values, such as the names of files."""
        held: dict[int, list[int]] = {}
        for number, lane in enumerate(lanes_of(len(values), len(workers.lanes))):
            held.setdefault(lane, []).append(number)
        shelf = Shelf(workers)
        own = {lane: {number: values[number] for number in numbers} for lane, numbers in held.items()}
        list(workers.run({lane: partial(_store_all, shelf.name, some) for lane, some in own.items()}))
        return cls(shelf, held)

    def __len__(self) -> int:
        return sum(map(len, self._held.values()))

    def __reduce__(self) -> tuple[Any, ...]:
        """A worker cannot reach the other parts."""
        return Parts, ((),)

    def map(self, change: Callable[[Part], Changed]) -> "StoredParts[Changed]":
        shelf = Shelf(self._shelf.workers)
        list(self._in_each_lane(partial(_change_all, change, shelf.name)))
        return StoredParts(shelf, self._held)

    def map_together(self, change: Callable[[Part], Changed]) -> "StoredParts[Changed]":
        shelf, notes = Shelf(self._shelf.workers), Shelf(self._shelf.workers)
        replay = Replay(change, list(chain(*self._held.values())), shelf.name, notes.name)
        while not replay.is_settled:
            replay = replay.after(self._in_each_lane(replay.in_lane))
        return StoredParts(shelf, self._held)

    def filter(self, keep: Callable[[Part], bool]) -> "StoredParts[Part]":
        kept = self._in_each_lane(lambda source, numbers: [at for at in numbers if keep(load(source / str(at)).value)])
        return StoredParts(self._shelf, dict(zip(self._held, kept, strict=True)))

    def merged(
        self, summarise: Callable[[Part], Summary], merge: Callable[[Summary, Summary], Summary] = operator.add
    ) -> Summary:
        def of_lane(source: Path, numbers: Sequence[int]) -> Summary:
            return merged_in_pairs((summarise(load(source / str(number)).value) for number in numbers), merge)

        return merged_in_pairs(self._in_each_lane(of_lane), merge)

    def shared(self, read: Callable[[Part], Summary]) -> Summary:
        lane, numbers = next(iter(self._held.items()))
        return StoredParts[Part](self._shelf, {lane: numbers[:1]}).merged(read)

    def _in_each_lane(self, work: Callable[[Path, Sequence[int]], Summary]) -> Iterator[Summary]:
        name = self._shelf.name
        tasks = {lane: partial(_on_shelf, work, name, numbers) for lane, numbers in self._held.items()}
        return self._shelf.workers.run(tasks)


def _on_shelf(work: Callable[[Path, Sequence[int]], Summary], name: str, numbers: Sequence[int], lane: Path) -> Summary:
    return work(lane / name, numbers)


def _store_all(name: str, values: Mapping[int, object], lane: Path) -> None:
    for number, value in values.items():
        store(value, lane / name / str(number))


def _change_all(change: Callable[[Any], object], name: str, source: Path, numbers: Sequence[int]) -> None:
    for number in numbers:
        part = load(source / str(number))
        store(change(part.value), source.with_name(name) / str(number), part)
