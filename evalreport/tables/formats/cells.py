"""Python values of mixed types, or columns of mixed types, to one column."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from evalreport.tables.arrays import TEXT, Column, chunks, from_numpy, from_strings
from evalreport.tables.parsing.text import as_text


def cell_text(cell: Any) -> str:
    if isinstance(cell, float):
        return "" if math.isnan(cell) else str(int(cell)) if cell.is_integer() else str(cell)
    return "" if cell is None else str(cell)


def column_of(cells: Sequence[Any], numeric: bool) -> Column:
    if not numeric:
        return from_strings([cell if type(cell) is str else cell_text(cell) for cell in cells])
    if all(type(cell) is float for cell in cells):
        return from_numpy(np.array(cells, np.float64))
    return from_strings([_number_text(cell) for cell in cells])


def stacked(columns: Sequence[Column], numeric: bool) -> Column:
    """The columns end to end. Where their types differ, each keeps its own reading."""
    kinds = {column.type for column in columns if column.null_count < len(column)} or {TEXT}
    if numeric and all(pa.types.is_floating(kind) or pa.types.is_integer(kind) for kind in kinds):
        kinds = {pa.float64()}
    kind = kinds.pop() if len(kinds) == 1 else TEXT

    def converted(column: Column) -> Column:
        if column.null_count == len(column):
            return pa.nulls(len(column), kind)
        if kind != TEXT:
            return column if column.type == kind else column.cast(kind, safe=False)
        if numeric and (pa.types.is_floating(column.type) or pa.types.is_decimal(column.type)):
            return from_strings([_number_text(None if cell is None else float(cell)) for cell in column.to_pylist()])
        return as_text(column)

    return pa.chunked_array([chunk for column in columns for chunk in chunks(converted(column))], kind)


def _number_text(cell: Any) -> str:
    """Among numbers typed as text, an exponent keeps a true number's point from being taken for a thousands mark."""
    text = cell_text(cell)
    return f"{text}e0" if isinstance(cell, float) and math.isfinite(cell) and "e" not in text else text
