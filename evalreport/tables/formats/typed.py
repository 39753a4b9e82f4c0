"""Arrow's many column types to the few that the parsers read, each with the value that a CSV file would give."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any
from uuid import UUID

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from evalreport.errors import DataError, Problem
from evalreport.sample import Floats
from evalreport.tables.arrays import TEXT, Column, chunks, encode, from_numpy, from_strings, in_batches, to_numpy
from evalreport.tables.parsing.text import as_text, spelled_distinct

_TEXT_TYPES = (pa.string(), TEXT, pa.string_view(), pa.null(), pa.binary(), pa.large_binary(), pa.binary_view())
_RENAMED_FREQUENCIES = {"A": "Y", "H": "h", "T": "min", "S": "s"}  # in files from before pandas 2.2
_EXACT_POWERS = 10.0 ** np.arange(23)


@contextmanager
def readable_as(kind: str, path: str) -> Iterator[None]:
    try:
        yield
    except (pa.ArrowException, OSError, ValueError) as error:
        message = f"the file cannot be read as {kind}: {str(error).strip()}"
        raise DataError(Problem(message, path, "Export it again, and check that it was copied whole.")) from None


def is_text(kind: pa.DataType) -> bool:
    return (kind.value_type if pa.types.is_dictionary(kind) else kind) in _TEXT_TYPES


def among_text(schema: pa.Schema) -> Callable[[Sequence[int], str], list[int]]:
    """A grid's `may_match`."""
    return lambda positions, pattern: [at for at in positions if at < len(schema) and is_text(schema.field(at).type)]


def simple_columns(table: Any) -> list[Column]:
    return [simplified(column, field.metadata) for column, field in zip(table.columns, table.schema, strict=True)]


def first_cells(batch: Any) -> list[list[str]]:
    return [as_text(column).to_pylist() for column in simple_columns(batch)]


def simplified(column: Column, metadata: dict[bytes, bytes] | None = None) -> Column:
    """`metadata` describes an extension type that is not registered, as pandas' are not until it converts one."""
    kind = column.type
    if pa.types.is_dictionary(kind):
        parts = [simplified(chunk.dictionary, metadata).take(chunk.indices) for chunk in chunks(column)]
        return pa.chunked_array(parts) if parts else pa.nulls(0, TEXT)
    if isinstance(kind, pa.BaseExtensionType):
        storage = pa.chunked_array([chunk.storage for chunk in chunks(column)], kind.storage_type)
        settings = kind.__arrow_ext_serialize__() if isinstance(kind, pa.ExtensionType) else b""
        return _from_extension(storage, kind.extension_name, settings)
    if metadata and (name := metadata.get(b"ARROW:extension:name")):
        return _from_extension(column, name.decode(), metadata.get(b"ARROW:extension:metadata", b""))
    if kind == pa.float16():
        codes, distinct = encode(from_numpy(to_numpy(column, np.float16, np.nan).view(np.uint16)))
        return from_numpy(to_numpy(distinct, np.float16).astype(str).astype(np.float64)[codes])
    if kind == pa.float32():
        narrow = to_numpy(column, np.float32, np.nan)
        return from_numpy(np.concatenate([[], *in_batches(lambda rows: _as_printed(narrow[rows]), len(narrow))]))
    if pa.types.is_nested(kind):
        return _spelled(column, str)
    return as_text(column) if is_text(kind) and kind != TEXT else column


def _from_extension(storage: Column, name: str, settings: bytes) -> Column:
    if name == "arrow.uuid":
        return spelled_distinct(storage, lambda values: (str(UUID(bytes=value)) for value in values))
    if name == "arrow.bool8":
        return storage.cast(pa.bool_())
    if name == "pandas.period":
        import pandas as pd

        frequency = re.sub(r"^[AHTS]\b", lambda old: _RENAMED_FREQUENCIES[old[0]], json.loads(settings)["freq"])
        return spelled_distinct(storage, lambda counts: map(str, pd.PeriodIndex.from_ordinals(counts, freq=frequency)))
    if name == "pandas.interval":
        closed = json.loads(settings)["closed"]
        left = "[" if closed in ("left", "both") else "("
        right = "]" if closed in ("right", "both") else ")"
        return _spelled(storage, lambda ends: f"{left}{ends['left']}, {ends['right']}{right}")
    return simplified(storage)


def _spelled(column: Column, spell: Callable[[Any], str]) -> Column:
    return from_strings(["" if cell is None else spell(cell) for cell in column.to_pylist()])


def _as_printed(narrow: NDArray[np.float32]) -> Floats:
    """The shortest decimal that rounds to each value: 8.7, not 8.699999809. Twice as fast as by way of text."""
    with np.errstate(invalid="ignore"):
        wide = narrow.astype(np.float64)
    size = np.abs(wide)
    is_usual = (size >= 1e-12) & (size < 1e6)
    rare = np.flatnonzero(~is_usual & (size > 0))
    wide[rare] = to_numpy(from_numpy(narrow[rare]).cast(TEXT).cast(pa.float64()), np.float64)
    rows = np.flatnonzero(is_usual)
    scale = _EXACT_POWERS[5 - np.floor(np.log10(size[rows])).astype(np.intp)]
    for _digits in range(6, 10):  # rounding to 6 digits also finds any shorter form, and 9 always suffice
        rounded = np.rint(wide[rows] * scale) / scale
        fits = rounded.astype(np.float32) == narrow[rows]
        done, left = np.flatnonzero(fits), np.flatnonzero(~fits)
        wide[rows[done]] = rounded[done]
        rows, scale = rows[left], scale[left] * 10
    return wide
