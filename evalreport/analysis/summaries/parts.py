"""The cases, in parts. Every analysis reaches them through here: it summarises a part, merges, and finishes.

Data that fits in memory is the case of one part.
"""

import operator
from collections.abc import Callable, Iterable
from functools import reduce
from typing import Generic, TypeVar

from evalreport.support.chunks import chunks_of

Part = TypeVar("Part")
Changed = TypeVar("Changed")
Summary = TypeVar("Summary")

# Arrays of this many values stay in the processor's cache, which makes a pass several times faster.
_VALUES_PER_CHUNK = 1 << 16


class Parts(Generic[Part]):
    def __init__(self, parts: Iterable[Part]) -> None:
        self._parts = list(parts)

    def map(self, change: Callable[[Part], Changed]) -> "Parts[Changed]":
        """Each result stays with its part."""
        return Parts(map(change, self._parts))

    def filter(self, keep: Callable[[Part], bool]) -> "Parts[Part]":
        return Parts(filter(keep, self._parts))

    def merged(
        self, summarise: Callable[[Part], Summary], merge: Callable[[Summary, Summary], Summary] = operator.add
    ) -> Summary:
        """Only summaries leave their parts, so they must be small."""
        return reduce(merge, map(summarise, self._parts))


def cached_chunks(columns: int, rows: int = 1, least: int = 256) -> list[slice]:
    """Slices of a table's columns that each fit in the processor's cache."""
    return chunks_of(columns, max(_VALUES_PER_CHUNK // rows, least))
