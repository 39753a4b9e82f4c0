"""Data in parts. Loading and every analysis reach it through here: summarise a part, merge, and finish.

Data that fits in memory is the case of one part. `cluster/` has the same for parts that lie on Dask's workers, to which
the functions are pickled, so they must capture only small things.
"""

import operator
from collections.abc import Callable, Iterable
from typing import Generic, TypeVar

Part = TypeVar("Part")
Changed = TypeVar("Changed")
Summary = TypeVar("Summary")


class Parts(Generic[Part]):
    def __init__(self, parts: Iterable[Part]) -> None:
        self._parts = list(parts)

    def __len__(self) -> int:
        return len(self._parts)

    def map(self, change: Callable[[Part], Changed]) -> "Parts[Changed]":
        """Each result stays with its part."""
        return Parts(map(change, self._parts))

    def map_together(self, change: Callable[[Part], Changed]) -> "Parts[Changed]":
        """As `map`, for a change that asks `overall` about the other parts."""
        assert len(self) == 1, "in memory, data is loaded whole"
        return self.map(change)

    def filter(self, keep: Callable[[Part], bool]) -> "Parts[Part]":
        return Parts(filter(keep, self._parts))

    def merged(
        self, summarise: Callable[[Part], Summary], merge: Callable[[Summary, Summary], Summary] = operator.add
    ) -> Summary:
        """Only summaries leave their parts, so they must be small."""
        return merged_in_pairs(map(summarise, self._parts), merge)

    def shared(self, read: Callable[[Part], Summary]) -> Summary:
        """Something that every part has alike."""
        return read(self._parts[0])


def first_of(earlier: Summary, later: Summary) -> Summary:
    """A merge that keeps the first summary that is not empty."""
    return earlier or later


def merged_in_pairs(summaries: Iterable[Summary], merge: Callable[[Summary, Summary], Summary]) -> Summary:
    """In order. Merging each into the total would copy a growing total, such as sums by group, once for every part."""
    waiting: list[Summary] = []
    for number, summary in enumerate(summaries, 1):
        while number % 2 == 0:
            summary, number = merge(waiting.pop(), summary), number // 2
        waiting.append(summary)
    while len(waiting) > 1:
        later = waiting.pop()
        waiting[-1] = merge(waiting[-1], later)
    return waiting[0]
