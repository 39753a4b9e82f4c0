"""Python values of mixed types, as a workbook, a JSON file or a data frame holds them, to a column."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from evalreport.tables.arrays import Column, from_numpy, from_strings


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


def _number_text(cell: Any) -> str:
    """Among numbers typed as text, an exponent keeps a true number's point from being taken for a thousands mark."""
    text = cell_text(cell)
    return f"{text}e0" if isinstance(cell, float) and math.isfinite(cell) and "e" not in text else text
