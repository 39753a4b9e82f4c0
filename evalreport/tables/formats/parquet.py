"""Parquet files."""

from collections.abc import Collection, Sequence
from contextlib import suppress

import numpy as np
import pyarrow as pa
from pyarrow.parquet import FileMetaData, ParquetFile

from evalreport.support.chunks import chunks_of
from evalreport.support.parallel import each
from evalreport.tables.arrays import Column, chunks, from_numpy, to_numpy
from evalreport.tables.formats.cells import stacked
from evalreport.tables.formats.grid import HEAD_ROWS, Grid, RawFile, RowNamer, Stretch, counted_from, tidy_name
from evalreport.tables.formats.typed import among_text, first_cells, readable_as, simple_columns

_ROWS_AT_ONCE = 10**6
_VALUES_AT_ONCE = 10**7  # a wide file is read a few columns at a time, so that they share the memory for decoding


def open_file(file: RawFile) -> Grid:
    def opened(metadata: FileMetaData | None = None) -> ParquetFile:
        return ParquetFile(pa.BufferReader(file.content), metadata=metadata, binary_type=pa.large_binary())

    with readable_as("Parquet", file.path):
        parquet = opened()
        schema, metadata = parquet.schema_arrow, parquet.metadata
        fields, indexes = schema.names, _range_indexes(schema, metadata.num_rows)
    header = [*fields, *indexes]
    stretch = file.stretch or Stretch(0, metadata.num_row_groups, 0)
    groups = range(stretch.start, stretch.stop)
    rows = sum(metadata.row_group(group).num_rows for group in groups)

    def stored(names: list[str]) -> dict[str, Column]:
        step = max(1, len(groups) * _ROWS_AT_ONCE // max(1, rows))
        pieces = [groups[piece] for piece in chunks_of(len(groups), step)] or [groups]

        def read_piece(piece: range) -> dict[str, Column]:
            reader = opened(metadata) if len(pieces) > 1 else parquet
            table = reader.read_row_groups(piece, names, use_threads=rows > HEAD_ROWS)
            table.validate(full=True)
            return dict(zip(table.column_names, simple_columns(table), strict=True))

        read_pieces = each(read_piece, pieces, rows)
        return {name: _joined_if_floats(stacked([one[name] for one in read_pieces], numeric=False)) for name in names}

    def read(positions: Sequence[int], numeric: Collection[int]) -> tuple[list[Column], RowNamer]:
        chosen = list(dict.fromkeys(header[at] for at in positions if at < len(fields)))
        found: dict[str, Column] = {}

        def column(name: str) -> Column:
            if name in indexes:
                index = indexes[name][stretch.rows_before :][:rows]
                return from_numpy(np.arange(index.start, index.stop, index.step))
            return found[name]

        with readable_as("Parquet", file.path):
            for some in chunks_of(len(chosen), max(1, _VALUES_AT_ONCE // max(1, rows))):
                found |= stored(chosen[some])
        return [column(header[at]) for at in positions], counted_from("row", stretch.rows_before + 1)

    def preview() -> list[list[str]]:
        with readable_as("Parquet", file.path):
            first = next(parquet.iter_batches(HEAD_ROWS), None)
            return [] if first is None else first_cells(first)

    return Grid([tidy_name(name) for name in header], read, preview, among_text(schema))


def _joined_if_floats(column: Column) -> Column:
    """Scoring needs them in one array, and until then their pieces would be held beside it."""
    if column.type != pa.float64() or column.null_count or len(chunks(column)) < 2:
        return column
    return from_numpy(to_numpy(column, np.float64))


def _range_indexes(schema: pa.Schema, length: int) -> dict[str, range]:
    """pandas saves a named index of evenly spaced numbers in the file's metadata, and not as a column."""
    with suppress(LookupError, TypeError, ValueError):
        described = [index for index in schema.pandas_metadata["index_columns"] if isinstance(index, dict)]
        indexes = {index["name"]: range(index["start"], index["stop"], index["step"]) for index in described}
        stored = (None, *schema.names)
        return {name: rows for name, rows in indexes.items() if name not in stored and len(rows) == length}
    return {}
