"""The rows that one piece of a table sends to one part, packed for the way."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from evalreport.sample import Ints
from evalreport.support.ordering import order_by
from evalreport.tables.arrays import Column, from_numpy, to_numpy
from evalreport.tables.table import Table, rows_at

_PACKING = pa.ipc.IpcWriteOptions(compression=pa.Codec("zstd", compression_level=-1), use_threads=False)


@dataclass(frozen=True)
class Fragment:
    piece: int | None  # None for rows from a part, which stand as in the whole table
    content: bytes

    def unpacked(self) -> tuple[Ints, dict[int, Column]]:
        """Its rows in the piece, and its columns by their position there."""
        batch = pa.ipc.open_stream(self.content).read_all()
        rows = to_numpy(batch.column(0), np.int64).cumsum()
        return rows, dict(zip(map(int, batch.column_names[1:]), batch.columns[1:], strict=True))


def fragments_of(table: Table, piece: int | None, part_of_row: Ints, parts: int) -> Sequence[Fragment | None]:
    """One for each part, or None where it has no rows. A row for a part past the last is left out."""
    sizes = np.bincount(part_of_row, minlength=parts)[:parts]
    order = order_by(part_of_row)[: sizes.sum()]
    rows = rows_at(table.source_rows, order).astype(np.int64)
    names, indices = ["rows", *map(str, table.columns)], from_numpy(order)
    columns = [column.take(indices) for column in table.columns.values()]

    def fragment(start: int, size: int) -> Fragment:
        steps = np.diff(rows[start : start + size], prepend=0)  # they pack better than the rows
        batch = pa.Table.from_arrays([from_numpy(steps), *(column.slice(start, size) for column in columns)], names)
        sink = pa.BufferOutputStream()
        with pa.ipc.new_stream(sink, batch.schema, options=_PACKING) as writer:
            writer.write_table(batch)
        return Fragment(piece, sink.getvalue().to_pybytes())

    starts = (sizes.cumsum() - sizes).tolist()
    return [fragment(start, size) if size else None for start, size in zip(starts, sizes.tolist(), strict=True)]
