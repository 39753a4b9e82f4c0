"""The cells of a table of two codes, such as series and period, in which values are added up."""

from dataclasses import dataclass

import numpy as np

from evalreport.sample import Floats, Ints
from evalreport.support import overall
from evalreport.tables.arrays import ranked


@dataclass(frozen=True)
class Cells:
    """The pairs of codes that occur, sorted by the first and then by the second."""

    of_entry: Ints
    first: Ints
    second: Ints
    sizes: Ints
    is_pooled: bool = False  # the cells, their sizes and their sums are those of all the parts

    @classmethod
    def of(cls, first: Ints, second: Ints) -> "Cells":
        """The second codes may be any whole numbers."""
        least = int(second.min())
        width = int(second.max()) - least + 1
        keys = np.multiply(first, width, dtype=np.int64)
        keys += second
        keys -= least
        if (int(first.max()) + 1) * width > 4 * len(keys):
            distinct, keys = ranked(keys)
            sizes = np.bincount(keys)
        else:  # counting is several times quicker than hashing
            sizes = np.bincount(keys)
            distinct = np.flatnonzero(sizes)
            if len(distinct) < len(sizes):
                keys, sizes = (np.cumsum(sizes > 0) - 1)[keys], sizes[distinct]
        return cls(keys, distinct // width, distinct % width + least, sizes)

    def __len__(self) -> int:
        return len(self.sizes)

    def pooled(self) -> "Cells":
        if not overall.is_divided():
            return self
        keys, own = overall.renumbered("cells", self.first << 32 | self.second, np.arange(len(self)))
        sizes = overall.total("sizes of cells", np.bincount(own, self.sizes, len(keys)).astype(np.int64))
        return Cells(own[self.of_entry], keys >> 32, keys & 0xFFFFFFFF, sizes, is_pooled=True)

    def sums(self, values: Floats) -> Floats:
        own = np.bincount(self.of_entry, values, len(self)).astype(np.float64, copy=False)
        return overall.total("sums of cells", own) if self.is_pooled else own


def value_of_each(codes: Ints, values: Ints) -> Ints:
    """For each code, the value of one of its entries."""
    found = np.zeros(int(codes.max()) + 1, values.dtype)
    found[codes] = values
    return found
