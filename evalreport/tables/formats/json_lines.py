"""JSON Lines. Arrow reads a file whose fields keep one type; Python's json module reads or faults the rest."""

import io
import json
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.json

from evalreport.errors import DataError, Problem
from evalreport.plan.model import Format
from evalreport.tables.arrays import TEXT, Column
from evalreport.tables.formats.cells import cell_text, column_of
from evalreport.tables.formats.grid import HEAD_ROWS, Grid, RowNumbers, positions_of, tidy_name
from evalreport.tables.formats.plain_text import as_utf8, occurrences
from evalreport.tables.wording import quoted


def open_json_lines(content: pa.Buffer, path: str, written: Format, names: Collection[str]) -> Grid:
    content = as_utf8(content, written.encoding, path)
    head = [record for _, record in islice(_records(content, path), HEAD_ROWS)]
    if not head:
        raise DataError(Problem("the file is empty", path, "Export it again."))
    fields = list(dict.fromkeys(field for record in head for field in record))
    if not all(positions_of(name, fields) for name in names):
        fields = list(dict.fromkeys(field for _, record in _records(content, path) for field in record))

    def read(positions: Sequence[int], numeric: Collection[int]) -> tuple[list[Column], RowNumbers]:
        with suppress(pa.ArrowException, UnicodeError):
            # Types are given, because Arrow's own guesses turn long ids into floats and drop time zones.
            schema = pa.schema([(fields[at], _type_of(head, fields[at], at in numeric)) for at in positions])
            options = pyarrow.json.ParseOptions(explicit_schema=schema, unexpected_field_behavior="ignore")
            table = pyarrow.json.read_json(pa.BufferReader(content), parse_options=options)
            if len(table) == occurrences(content, "\n") + 1:
                return list(table.columns), 1
        lines, rows = [], []
        for line, record in _records(content, path):
            lines.append(line)
            rows.append([record.get(fields[at]) for at in positions])
        cells = zip(*rows, strict=True)
        return [column_of(column, at in numeric) for at, column in zip(positions, cells, strict=True)], np.array(lines)

    def preview() -> list[list[str]]:
        return [[cell_text(record.get(field)) for record in head] for field in fields]

    return Grid([tidy_name(field) for field in fields], read, preview, "line")


def _type_of(head: list[dict[str, Any]], field: str, numeric: bool) -> pa.DataType:
    kinds = {type(record.get(field)) for record in head}
    if str in kinds:
        return TEXT
    if bool in kinds:
        return pa.bool_()
    return pa.float64() if numeric else pa.int64()


def _records(content: pa.Buffer, path: str) -> Iterator[tuple[int, dict[str, Any]]]:
    decoder = json.JSONDecoder(object_pairs_hook=_without_repeats)
    for line, text in enumerate(io.TextIOWrapper(pa.BufferReader(content), "utf-8"), 1):
        if not text.strip():
            continue
        try:
            record = decoder.decode(text)
            if not isinstance(record, dict):
                raise ValueError("it is another kind of value")
        except (ValueError, RecursionError) as error:
            message = f"{quoted(text.strip())} is not a JSON object: {getattr(error, 'msg', error)}"
            remedy = 'Write one object on each line, such as {"id": "a", "y": 1.5}.'
            raise DataError(Problem(message, f"{path}, line {line}", remedy)) from None
        yield line, record


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    record = dict(pairs)
    if len(record) < len(pairs):
        raise ValueError("it has a key twice")
    return record
