"""Opens a file or a data frame as a Table."""

import os
import stat
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pyarrow as pa

from evalreport.errors import DataError, Problem
from evalreport.plan.model import Format
from evalreport.plan.rules import nearest
from evalreport.tables.arrays import from_numpy
from evalreport.tables.formats.grid import Grid, positions_of
from evalreport.tables.parsing.text import is_blank
from evalreport.tables.table import Table
from evalreport.tables.totals import find_totals, may_hold_total

MAX_UNZIPPED = 8 * 10**9
_ALWAYS_UNZIPPED = 200 * 10**6
_FEW_CELLS = 200_000  # a table this small may well come from a spreadsheet, and is searched in full for totals


@dataclass
class ColumnRequest:
    """The columns to read from one table."""

    required: set[str] = field(default_factory=set)  # these tell which row is the header
    optional: set[str] = field(default_factory=set)
    numeric: set[str] = field(default_factory=set)
    textual: set[str] = field(default_factory=set)
    preview: bool = False


def read_bytes(path: Path, shown: str) -> pa.Buffer:
    try:
        if not stat.S_ISREG(path.stat().st_mode):
            raise DataError(Problem("this is a folder or a device, not a file", shown, "Give the path of one file."))
        with path.open("rb") as file:
            # NumPy asks for huge pages, which fill several times faster than Arrow's small ones.
            content = np.empty(os.fstat(file.fileno()).st_size, np.uint8)
            return pa.py_buffer(content[: file.readinto(content.data)])
    except FileNotFoundError:
        beside = sorted(os.listdir(path.parent)) if os.access(path.parent, os.R_OK) else []
        remedy = f"Paths start from the config's folder. {nearest(path.name, beside) if beside else ''}"
        raise DataError(Problem("the file does not exist", shown, remedy.strip())) from None
    except OSError as error:
        raise DataError(Problem(f"the file cannot be read: {error.strerror}", shown)) from None


def open_grid(content: pa.Buffer, path: str, written: Format, names: Collection[str]) -> Grid:
    if not len(content):
        raise DataError(Problem("the file is empty", path, "Export it again."))
    name = path.lower()
    if name.endswith(".gz"):
        content, name = _unzipped(content, path), name.removesuffix(".gz")
    return _opener(Path(name).suffix, path)(content, path, written, names)


def _opener(suffix: str, path: str) -> Callable[[pa.Buffer, str, Format, Collection[str]], Grid]:
    if suffix in (".csv", ".tsv", ".txt", ".tab"):
        from evalreport.tables.formats.delimited import open_delimited

        return open_delimited
    if suffix in (".parquet", ".pq"):
        from evalreport.tables.formats.typed import open_parquet

        return open_parquet
    if suffix in (".xlsx", ".xlsm"):
        from evalreport.tables.formats.workbook import open_workbook

        return open_workbook
    if suffix in (".jsonl", ".ndjson"):
        from evalreport.tables.formats.json_lines import open_json_lines

        return open_json_lines
    remedy = "Save it as .csv, .tsv (either also .gz), .parquet, .xlsx or .jsonl."
    raise DataError(
        Problem(
            f"files of the kind {suffix!r} cannot be read" if suffix else "the file's name has no extension",
            path,
            remedy,
        )
    )


def _unzipped(content: pa.Buffer, path: str) -> pa.Buffer:
    unpacked = bytearray()  # grows in place, where Arrow's buffers double and copy
    # Tables pack to a tenth or so, so the ratio stops a file that would fill the memory long before it does.
    most = min(MAX_UNZIPPED, max(100 * len(content), _ALWAYS_UNZIPPED))
    try:
        stream = pa.CompressedInputStream(pa.BufferReader(content), "gzip")
        while len(block := stream.read_buffer(1 << 22)):
            unpacked += memoryview(block)
            if len(unpacked) > most:
                size = "8 GB" if most == MAX_UNZIPPED else "200 MB and 100 times its size"
                raise DataError(Problem(f"the file unpacks to over {size}, which is the limit", path, "Use Parquet."))
    except (OSError, pa.ArrowInvalid):
        remedy = "Copy it again or, if it is already unpacked, take .gz off its name."
        raise DataError(Problem("the file is not gzip, or is cut short", path, remedy)) from None
    return pa.py_buffer(unpacked)


def read_table(grid: Grid, path: str, written: Format, wanted: ColumnRequest) -> Table:
    """Reads the wanted columns without the blank rows, and marks the rows that look like totals."""

    def located(names: set[str]) -> set[int]:
        return {position for name in names for position in positions_of(name, grid.header)}

    positions = sorted(located(wanted.required | wanted.optional))
    numeric = located(wanted.numeric)
    columns, numbers = grid.read(positions, numeric - located(wanted.textual)) if positions else ([], 1)
    table = Table(path, written, grid, dict(zip(positions, columns, strict=True)), numbers, wanted.preview)
    if not len(table):
        return table

    # In a lone column a blank row is a blank value, and to drop it would shift the rows that are matched by position.
    blank = np.full(len(table), len(grid.header) > 1)
    for position in sorted(positions, key=lambda position: position not in numeric):
        if blank.any():
            blank &= is_blank(table.columns[position])
    amounts = [table.numbers(position).values for position in sorted(numeric)] if written.totals != "keep" else []
    small = len(table) * len(grid.header) <= _FEW_CELLS
    if not (blank.any() or (amounts and small) or any(map(may_hold_total, amounts))):
        return table

    # Only the whole row tells a blank row from a case without values, or a total from a case.
    cells = dict(table.columns)
    # Numbers are read again as text, where `NaN` is not an empty cell.
    unread = [at for at in range(len(grid.header)) if at not in cells or (at in numeric and blank.any())]
    if unread:
        cells.update(zip(unread, grid.read(unread, ())[0], strict=True))
    for position in unread if blank.any() else ():
        blank &= is_blank(cells[position])
    if blank.any():
        table.keep_rows(~blank)
        cells = {position: column.filter(from_numpy(~blank)) for position, column in cells.items()}
        amounts = [values[~blank] for values in amounts]
    if amounts and len(table):
        table.mark_totals(find_totals(amounts, [column for at, column in cells.items() if at not in numeric]))
    return table
