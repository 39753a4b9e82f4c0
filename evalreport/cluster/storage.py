"""Keeps a part on a worker's disk, with each large array in a file that is mapped and not read.

An analysis makes a hundred passes that each need a few arrays. Dask's own spilling would read them all each time.
"""

import os
import pickle
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa

from evalreport.cluster.pickling import pickled

_OWN_FILE = 1 << 16  # bytes
_INDEX = "index"


class _Slice(NamedTuple):
    offset: int
    size: int


@dataclass(frozen=True)
class Loaded:
    """Its arrays are read-only."""

    value: Any
    files: dict[Path, pa.Buffer]


def load(folder: Path) -> Loaded:
    content, slices = pickle.loads((folder / _INDEX).read_bytes())
    files = {}
    for number in range(len(slices)):
        with pa.memory_map(str(folder / str(number))) as mapped:
            files[folder / str(number)] = mapped.read_buffer()
    buffers = [memoryview(file.slice(*own)).toreadonly() for file, own in zip(files.values(), slices, strict=True)]
    return Loaded(pickle.loads(content, buffers=buffers), files)


def store(value: Any, folder: Path, source: Loaded | None = None) -> None:
    """An array that `source` already has on disk is linked and not copied."""
    shutil.rmtree(folder, ignore_errors=True)
    folder.parent.mkdir(exist_ok=True)
    folder.mkdir()
    slices: list[_Slice] = []

    def stays_inside(buffer: pickle.PickleBuffer) -> bool:
        data = pa.py_buffer(buffer.raw())
        if data.size < _OWN_FILE:
            return True
        slices.append(_written(data, folder / str(len(slices)), source.files if source else {}))
        return False

    content = pickled(value, stays_inside)
    (folder / _INDEX).write_bytes(pickle.dumps((content, slices)))


def _written(data: pa.Buffer, file: Path, known: dict[Path, pa.Buffer]) -> _Slice:
    for path, mapped in known.items():
        if 0 <= (offset := data.address - mapped.address) <= mapped.size - data.size:
            os.link(path, file)
            return _Slice(offset, data.size)
    file.write_bytes(data)
    return _Slice(0, data.size)
