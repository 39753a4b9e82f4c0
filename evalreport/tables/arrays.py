"""Between Arrow and NumPy through their buffers.

pyarrow's own conversions import pandas, which takes 0.27 s: a quarter of a small run that writes only JSON.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeAlias, TypeVar, overload

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from evalreport.sample import Flags, Ints
from evalreport.support.chunks import chunks_of
from evalreport.support.parallel import each

Column: TypeAlias = Any  # an Arrow array, chunked or not
T = TypeVar("T")

TEXT = pa.large_string()
BATCH = 1 << 16  # rows whose temporaries stay in the processor's cache


def from_numpy(values: NDArray[Any], missing: Flags | None = None) -> Column:
    data = np.packbits(values, bitorder="little") if values.dtype == bool else np.ascontiguousarray(values)
    valid = None if missing is None else pa.py_buffer(np.packbits(~missing, bitorder="little"))
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), [valid, pa.py_buffer(data)])


def from_strings(values: Sequence[str]) -> Column:
    encoded = [value.encode(errors="backslashreplace") for value in values]
    offsets = np.zeros(len(encoded) + 1, np.int64)
    np.cumsum(np.fromiter(map(len, encoded), np.int64, len(encoded)), out=offsets[1:])
    return pa.Array.from_buffers(TEXT, len(encoded), [None, pa.py_buffer(offsets), pa.py_buffer(b"".join(encoded))])


def text_scalar(value: str) -> Any:
    return from_strings([value])[0]


def chunks(column: Column) -> list[Column]:
    return [chunk for chunk in getattr(column, "chunks", [column]) if len(chunk)]


def whole(column: Column) -> Column:
    """The column as one array."""
    parts = chunks(column)
    if not parts:
        return pa.nulls(0, column.type)
    return parts[0] if len(parts) == 1 else pa.concat_arrays(parts)


def to_numpy(column: Column, dtype: Any, null: float = 0) -> NDArray[Any]:
    """The values of a column whose Arrow type has the layout of `dtype`."""
    parts = []
    for chunk in chunks(column):
        values = np.frombuffer(chunk.buffers()[1], dtype, len(chunk), chunk.offset * np.dtype(dtype).itemsize)
        parts.append(np.where(to_flags(chunk.is_null()), null, values).astype(dtype) if chunk.null_count else values)
    return parts[0] if len(parts) == 1 else _end_to_end(parts, dtype)


def _end_to_end(parts: Sequence[NDArray[Any]], dtype: Any) -> NDArray[Any]:
    """Side by side, since the first write to new memory is slow."""
    bounds = np.cumsum([0, *map(len, parts)])
    joined = np.empty(bounds[-1], dtype)
    each(lambda at: np.copyto(joined[bounds[at] : bounds[at + 1]], parts[at]), range(len(parts)), len(joined))
    return joined


def to_flags(column: Column) -> Flags:
    array = whole(column)
    if not len(array):
        return np.zeros(0, bool)
    bits = np.unpackbits(np.frombuffer(array.buffers()[1], np.uint8), bitorder="little")
    return bits[array.offset : array.offset + len(array)].view(bool)


def text_buffers(array: Column) -> tuple[Ints, NDArray[np.uint8]]:
    """Where each value of a large or fixed-size text array starts and ends, and the bytes from first to last."""
    *_, offsets, data = array.buffers()
    if pa.types.is_fixed_size_binary(array.type):
        bounds = np.arange(array.offset, array.offset + len(array) + 1) * array.type.byte_width
    else:
        bounds = np.frombuffer(offsets, np.int64, len(array) + 1, array.offset * 8)
    return bounds, np.frombuffer(data or b"", np.uint8)[bounds[0] : bounds[-1]]


def holds(column: Column, character: str) -> bool:
    """Whether an ASCII character occurs anywhere in a column of text."""
    return any((text_buffers(chunk)[1] == ord(character)).any() for chunk in chunks(column))


def matches(column: Column, pattern: str) -> Flags:
    return to_flags(pc.match_substring_regex(column, pattern, ignore_case=True))


def as_one_text(content: Any) -> Column:
    """A buffer as an array of one value, without a copy."""
    bounds = pa.py_buffer(np.array([0, len(content)], np.int64))
    return pa.Array.from_buffers(TEXT, 1, [None, bounds, pa.py_buffer(content)])


def occurs_in(content: Any, pattern: str) -> bool:
    """Whether a pattern matches anywhere in a buffer of UTF-8."""
    return bool(matches(as_one_text(content), pattern)[0])


def pick(column: Column, rows: Ints) -> Column:
    if len(rows) < 20 and len(chunks(column)) > 1:  # `take` would first copy the chunks into one
        return whole(pa.chunked_array([column.slice(int(row), 1) for row in rows], column.type))
    return whole(column.take(from_numpy(rows)))


def encode(column: Column) -> tuple[Ints, Column]:
    """Each row's index into the distinct values, and those values."""
    parts = chunks(pc.dictionary_encode(column, null_encoding="encode"))
    codes = pa.chunked_array([part.indices for part in parts], pa.int32())
    return to_numpy(codes, np.int32), parts[-1].dictionary if parts else whole(column)


def ranked(values: Ints) -> tuple[Ints, Ints]:
    """The distinct values in order, and each value's rank. Hashing first spares sorting the repeats."""
    codes, found = encode(from_numpy(values.astype(np.int64, copy=False)))
    distinct, ranks = np.unique(to_numpy(found, np.int64), return_inverse=True)
    return distinct, ranks[codes]


def batches(rows: int) -> list[slice]:
    return chunks_of(rows, BATCH)


def in_batches(work: Callable[[slice], T], rows: int) -> list[T]:
    return each(work, batches(rows), rows)


def gather(values: NDArray[Any], rows: Ints, out: NDArray[Any] | None = None) -> NDArray[Any]:
    """`values[rows]`, without widening all the rows to 64 bits at once."""
    found = np.empty(len(rows), values.dtype) if out is None else out
    in_batches(lambda batch: values.take(rows[batch], out=found[batch], mode="wrap"), len(rows))
    return found


class Names(Sequence[str]):
    """Text that becomes Python strings only when asked for: there may be millions of groups or periods."""

    def __init__(self, array: Column) -> None:
        self.array = array

    def __len__(self) -> int:
        return len(self.array)

    def __iter__(self) -> Iterator[str]:
        return iter(self.array.to_pylist())

    @overload
    def __getitem__(self, index: int) -> str: ...
    @overload
    def __getitem__(self, index: slice) -> list[str]: ...
    def __getitem__(self, index: int | slice) -> str | list[str]:
        if isinstance(index, slice):
            return [self[position] for position in range(len(self))[index]]
        return str(self.array[int(index)].as_py())
