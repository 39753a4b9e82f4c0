"""A table with periods across, as one with a row for each cell."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from evalreport.errors import DataError, Problem
from evalreport.tables.arrays import Column, from_strings, matches, pick
from evalreport.tables.formats.cells import stacked
from evalreport.tables.formats.grid import Grid, RowNamer
from evalreport.tables.parsing.text import is_blank
from evalreport.tables.parsing.times import looks_like_dates
from evalreport.tables.totals import SUMMARY_LABEL
from evalreport.tables.wording import quoted

_NOT_WORDS = r"(?i)[-+\d.,]+e[-+]?\d+|#.*|n/?a|nan|null|none"  # numbers, errors and blanks that have letters


def cells_as_rows(grid: Grid, path: str, name: str, used: Collection[str], value_names: Collection[str]) -> Grid:
    """`name` is the new column of periods. The cells' column answers to all the `value_names` that are not headings."""
    if grid.positions(name):
        raise DataError(Problem(f"there is already a column {quoted(name)}", path, "Give `format.across` a new name."))
    first_cells = [*grid.preview(), *([] for _ in grid.header)]
    periods = _periods(grid.header, first_cells, {at for column in used for at in grid.positions(column)})
    if not periods:
        raise DataError(Problem("no column is left to be a period", path, "Remove `format.across`."))
    kept = [at for at in range(len(grid.header)) if at not in periods]
    value_name, *aliases = sorted(column for column in value_names if not grid.positions(column)) or ["value"]
    headings = [grid.header[at] for at in periods]

    def read(positions: Sequence[int], numeric: Collection[int]) -> tuple[list[Column], RowNamer]:
        are_numbers = len(kept) + 1 in numeric
        amounts = [at for order, at in enumerate(kept) if order in numeric] + list(periods if are_numbers else ())
        columns, namer = grid.read(range(len(grid.header)), amounts)
        filled = np.flatnonzero(~np.logical_and.reduce([is_blank(column) for column in columns]))
        rows, across = np.repeat(filled, len(periods)), np.tile(np.arange(len(periods)), len(filled))

        def column(at: int) -> Column:
            if at < len(kept):
                return pick(columns[kept[at]], rows)
            if at == len(kept):
                return pick(from_strings(list(periods.values())), across)
            cells = stacked([columns[period] for period in periods], are_numbers)
            return pick(cells, across * len(columns[0]) + rows)

        return list(map(column, positions)), _namer(namer, filled.tolist(), headings)

    def preview() -> list[Sequence[str]]:
        values = [cell for at in periods for cell in first_cells[at][:10]]
        return [*(first_cells[at] for at in kept), list(periods.values()), values]

    def may_match(positions: Sequence[int], pattern: str) -> list[int]:
        found = grid.may_match([kept[at] for at in positions if at < len(kept)], pattern)
        return [kept.index(at) for at in found]

    header = [*(grid.header[at] for at in kept), name, value_name]
    return replace(
        grid, header=header, read=read, preview=preview, may_match=may_match, aliases=dict.fromkeys(aliases, value_name)
    )


def _periods(header: Sequence[str], first_cells: Sequence[Sequence[str]], taken: Collection[int]) -> dict[int, str]:
    """The period of each column that is one. Descriptions, row numbers and a column of totals are not."""
    free = {at: name for at, name in enumerate(header) if name and at not in taken}
    dated = {at: name for at, name in free.items() if re.fullmatch(r"(19|20)\d{2,6}", name) or _is_date(name)}
    if 2 * len(dated) >= len(free):
        return dated
    is_total = matches(from_strings(header), SUMMARY_LABEL)
    counted = [at for at in free if not is_total[at] and not _is_description(first_cells[at])]
    if dated.keys() >= set(counted):
        return dated
    return {at: str(number) for number, at in enumerate(counted, 1)}


def _is_date(heading: str) -> bool:
    return looks_like_dates("date", [heading])


def _is_description(cells: Sequence[str]) -> bool:
    words = [cell for cell in cells if re.search(r"[^\W\d_]", cell) and not re.fullmatch(_NOT_WORDS, cell.strip())]
    return 2 * len(words) > sum(bool(cell.strip()) for cell in cells)


def _namer(namer: RowNamer, rows: Sequence[int], headings: Sequence[str]) -> RowNamer:
    return lambda cell: f"{namer(rows[cell // len(headings)])}, under {quoted(headings[cell % len(headings)])}"
