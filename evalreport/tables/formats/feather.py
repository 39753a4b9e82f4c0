"""Feather, which is Arrow's own file format."""

from collections.abc import Collection, Sequence

import pyarrow as pa

from evalreport.tables.arrays import Column
from evalreport.tables.formats.grid import HEAD_ROWS, Grid, RawFile, RowNamer, counted_from, tidy_name
from evalreport.tables.formats.typed import among_text, first_cells, readable_as, simple_columns


def open_file(file: RawFile) -> Grid:
    with readable_as("Feather", file.path):
        table = pa.ipc.open_file(file.content).read_all()
        table.validate(full=True)
        header = [tidy_name(name) for name in table.column_names]

    def read(positions: Sequence[int], numeric: Collection[int]) -> tuple[list[Column], RowNamer]:
        with readable_as("Feather", file.path):
            return simple_columns(table.select(positions)), counted_from("row", 1)

    return Grid(header, read, lambda: first_cells(table.slice(0, HEAD_ROWS)), among_text(table.schema))
