"""JSON Lines. Arrow reads a file whose fields keep one type; Python's json module reads or faults the rest."""

import io
import json
import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import islice
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.json

from evalreport.errors import DataError, Problem
from evalreport.tables.arrays import TEXT, Column, occurs_in
from evalreport.tables.formats.cells import cell_text, column_of
from evalreport.tables.formats.grid import (
    HEAD_ROWS,
    Grid,
    RawFile,
    RowNamer,
    counted_from,
    numbered,
    positions_of,
    tidy_name,
)
from evalreport.tables.formats.plain_text import as_utf8, occurrences
from evalreport.tables.wording import quoted


def open_file(file: RawFile) -> Grid:
    content, flaws = as_utf8(file)
    path = file.path
    head = [record for _, record in islice(_records(content, path), HEAD_ROWS)]
    if not head:
        raise DataError(Problem("the file is empty", path, "Export it again."))
    fields = list(dict.fromkeys(field for record in head for field in record))
    unseen = [name for name in (*file.names, *file.optional) if not positions_of(name, fields)]
    if any(occurs_in(content, _key_pattern(name)) for name in unseen):
        fields = list(dict.fromkeys(field for _, record in _records(content, path) for field in record))

    def read(positions: Sequence[int], numeric: Collection[int]) -> tuple[list[Column], RowNamer]:
        with suppress(pa.ArrowException, UnicodeError):  # 11 times as fast as the json module
            # Types are given, because Arrow's own guesses turn long ids into floats and drop time zones.
            schema = pa.schema([(fields[at], _type_of(head, fields[at], at in numeric)) for at in positions])
            options = pyarrow.json.ParseOptions(explicit_schema=schema, unexpected_field_behavior="ignore")
            table = pyarrow.json.read_json(pa.BufferReader(content), parse_options=options)
            if len(table) == occurrences(content, "\n") + 1:
                return list(table.columns), counted_from("line", 1)
        lines, rows, chosen = [], [], [fields[at] for at in positions]
        for line, record in _records(content, path, chosen):
            lines.append(line)
            rows.append([record.get(field) for field in chosen])
        cells = zip(positions, zip(*rows, strict=True), strict=True)
        return [column_of(column, at in numeric) for at, column in cells], numbered("line", np.array(lines))

    def preview() -> list[list[str]]:
        return [[cell_text(record.get(field)) for record in head] for field in fields]

    def may_match(positions: Sequence[int], pattern: str) -> Sequence[int]:
        in_a_value = rf'({pattern})([^"]*")?\s*[,}}]|\\'  # an escape could hide anything
        return positions if positions and occurs_in(content, in_a_value) else []

    return Grid([tidy_name(field) for field in fields], read, preview, may_match, flaws=flaws)


def _key_pattern(name: str) -> str:
    """Matches wherever the name may stand, in any spacing, and with any letter but a plain one escaped."""
    return ".*".join(re.findall(r"[A-Za-z0-9]+", name)) + r'[^"]*"\s*:'


def _type_of(head: list[dict[str, Any]], field: str, numeric: bool) -> pa.DataType:
    kinds = {type(record.get(field)) for record in head}
    if str in kinds:
        return TEXT
    if bool in kinds:
        return pa.bool_()
    return pa.float64() if numeric else pa.int64()


def _records(content: pa.Buffer, path: str, single: Collection[str] = ()) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each object and its line. The keys in `single` must not be given twice."""
    decoder = json.JSONDecoder(object_pairs_hook=partial(_without_repeats, single))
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


def _without_repeats(single: Collection[str], pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    record = dict(pairs)
    if len(record) < len(pairs) and any([key for key, _ in pairs].count(name) > 1 for name in single):
        raise ValueError("it has a key twice")
    return record
