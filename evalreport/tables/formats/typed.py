"""Parquet files and data frames, whose columns come with types."""

from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import pyarrow as pa

from evalreport.errors import DataError, Problem
from evalreport.plan.model import Format
from evalreport.support.parallel import each
from evalreport.tables.arrays import TEXT, Column, from_numpy
from evalreport.tables.formats.cells import column_of
from evalreport.tables.formats.grid import HEAD_ROWS, Grid, RowNumbers, tidy_name
from evalreport.tables.parsing.text import as_text

_ROWS_AT_ONCE = 10**6


def open_parquet(content: pa.Buffer, path: str, written: Format, names: Collection[str]) -> Grid:
    from pyarrow.parquet import ParquetFile

    def guarded(step: Callable[[], Any]) -> Any:
        try:
            return step()
        except (pa.ArrowException, OSError, ValueError) as error:
            message = f"the file cannot be read as Parquet: {str(error).strip()}"
            raise DataError(Problem(message, path, "Export it again, and check that it was copied whole.")) from None

    def opened(metadata: Any = None) -> ParquetFile:
        return ParquetFile(pa.BufferReader(content), metadata=metadata, binary_type=pa.large_binary())

    file = guarded(opened)
    fields = guarded(lambda: file.schema_arrow.names)
    counted = guarded(lambda: _range_indexes(file))

    def columns(positions: Sequence[int]) -> list[Column]:
        chosen = list(dict.fromkeys(fields[at] for at in positions if at < len(fields)))

        def read(groups: range) -> pa.Table:
            part = opened(file.metadata).read_row_groups(groups, chosen)
            part.validate(full=True)
            return pa.Table.from_arrays(list(map(_plain, part.columns)), part.column_names)

        groups = range(file.num_row_groups)
        step = max(1, len(groups) * _ROWS_AT_ONCE // max(1, file.metadata.num_rows))
        parts = [groups[at : at + step] for at in groups[::step]] or [groups]
        table = pa.concat_tables(each(read, parts, file.metadata.num_rows))
        stored = [table.column(table.column_names.index(fields[at])) for at in positions if at < len(fields)]
        indexes = [counted[at - len(fields)][1] for at in positions if at >= len(fields)]
        return [*stored, *(from_numpy(np.arange(index.start, index.stop, index.step)) for index in indexes)]

    def preview() -> list[list[str]]:
        first = next(file.iter_batches(HEAD_ROWS), None)
        return [] if first is None else [as_text(_plain(column)).to_pylist() for column in first.columns]

    return Grid(
        [tidy_name(field) for field in (*fields, *(name for name, _ in counted))],
        lambda positions, _: (guarded(lambda: columns(positions)), 1),
        lambda: guarded(preview),
    )


def _range_indexes(file: Any) -> list[tuple[str, range]]:
    """pandas saves a named index of evenly spaced numbers in the file's metadata, and not as a column."""
    with suppress(LookupError, TypeError, ValueError):
        described = [index for index in file.schema_arrow.pandas_metadata["index_columns"] if isinstance(index, dict)]
        indexes = [(index["name"], range(index["start"], index["stop"], index["step"])) for index in described]
        stored = (None, *file.schema_arrow.names)
        return [(name, rows) for name, rows in indexes if name not in stored and len(rows) == file.metadata.num_rows]
    return []


def open_frame(frame: Any, path: str) -> Grid:
    if hasattr(frame, "iloc") and hasattr(frame, "columns"):
        series = [frame.iloc[:, at] for at in range(frame.shape[1])]
        levels = [name for name in frame.index.names if name is not None and name not in frame.columns]
        series += [frame.index.get_level_values(name).to_series() for name in levels]
        header, convert = [*frame.columns, *levels], _from_pandas
    elif hasattr(frame, "get_columns"):
        series, header, convert = frame.get_columns(), frame.columns, _from_polars
    else:
        message = f"a {type(frame).__name__} cannot stand in for this file"
        raise DataError(Problem(message, path, "Pass a pandas or Polars DataFrame."))

    def read(positions: Sequence[int], numeric: Collection[int]) -> tuple[list[Column], RowNumbers]:
        return [_plain(convert(series[at], at in numeric)) for at in positions], 1

    def preview() -> list[list[str]]:
        return [as_text(_plain(convert(column.head(HEAD_ROWS), False))).to_pylist() for column in series]

    return Grid([tidy_name(name) for name in header], read, preview)


def _from_pandas(series: Any, numeric: bool) -> Column:
    if str(series.dtype).startswith("period"):
        series = series.dt.start_time
    elif str(series.dtype).startswith("interval") or str(getattr(series.dtype, "categories", "")).startswith(
        "Interval"
    ):
        series = series.astype(object).map(str, na_action="ignore")
    try:
        return pa.array(series, from_pandas=True)
    except (pa.ArrowException, OverflowError, TypeError, ValueError):  # mixed types
        return column_of([None if blank else cell for cell, blank in zip(series, series.isna(), strict=True)], numeric)


def _from_polars(series: Any, numeric: bool) -> Column:
    return column_of(series.to_list(), numeric) if str(series.dtype) in ("Object", "Int128") else series.to_arrow()


def _plain(column: Column) -> Column:
    if pa.types.is_dictionary(column.type):
        column = (
            column.cast(pa.dictionary(column.type.index_type, TEXT)) if _is_text(column.type.value_type) else column
        )
        column = column.cast(column.type.value_type)
    return column.cast(TEXT) if _is_text(column.type) else column


def _is_text(kind: pa.DataType) -> bool:
    return kind in (pa.string(), pa.string_view(), pa.null())
