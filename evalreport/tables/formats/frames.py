"""pandas and Polars data frames."""

from collections.abc import Collection, Sequence
from typing import Any

import pyarrow as pa

from evalreport.errors import DataError, Problem
from evalreport.tables.arrays import Column
from evalreport.tables.formats.cells import column_of
from evalreport.tables.formats.grid import HEAD_ROWS, Grid, RowNamer, counted_from, tidy_name
from evalreport.tables.formats.typed import simplified
from evalreport.tables.parsing.text import as_text

_WITHOUT_WORDS = ("int", "uint", "float", "bool", "date", "time", "duration", "period", "decimal", "double")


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

    def read(positions: Sequence[int], numeric: Collection[int]) -> tuple[list[Column], RowNamer]:
        return [simplified(convert(series[at], at in numeric)) for at in positions], counted_from("row", 1)

    def preview() -> list[list[str]]:
        return [as_text(simplified(convert(column.head(HEAD_ROWS), False))).to_pylist() for column in series]

    def may_match(positions: Sequence[int], pattern: str) -> list[int]:
        return [at for at in positions if not str(series[at].dtype).lower().startswith(_WITHOUT_WORDS)]

    return Grid([tidy_name(name) for name in header], read, preview, may_match)


def _from_pandas(series: Any, numeric: bool) -> Column:
    try:
        return pa.array(series, from_pandas=True)
    except (pa.ArrowException, OverflowError, TypeError, ValueError):  # mixed types
        return column_of([None if blank else cell for cell, blank in zip(series, series.isna(), strict=True)], numeric)


def _from_polars(series: Any, numeric: bool) -> Column:
    return column_of(series.to_list(), numeric) if str(series.dtype) in ("Object", "Int128") else series.to_arrow()
