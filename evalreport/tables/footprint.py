"""How large a table is, from a glance at a few of its files."""

import os
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass

import pyarrow as pa

from evalreport.tables.formats.grid import loose_name
from evalreport.tables.paths import Part, format_name, without_packing

_FILES_GLANCED = 4
_BYTES_GLANCED = 1 << 18
_BYTES_IN_A_CELL = 16  # between a number and an id
_PACKED_TO = 4


@dataclass(frozen=True)
class Footprint:
    stored: int  # bytes on disk
    unpacked: int  # about how many bytes its wanted columns take in memory
    rows: int = 0  # about how many; 0 where only reading it all would tell
    columns: int = 0  # of those wanted, how many it has


def footprint_of(parts: Sequence[Part], wanted: Collection[str] | None) -> Footprint:
    """None wants every column. A file that cannot be read counts as empty, since reading it will say why."""
    sizes = [_size(part) for part in parts]
    largest = sorted(range(len(parts)), key=sizes.__getitem__)[-_FILES_GLANCED:]
    glances = [_glance(parts[at], sizes[at], wanted) for at in largest if sizes[at]]
    if not glances:
        return Footprint(0, 0)
    scale = sum(sizes) / sum(glance.stored for glance in glances)
    unpacked, rows = sum(glance.unpacked for glance in glances), sum(glance.rows for glance in glances)
    return Footprint(sum(sizes), int(scale * unpacked), int(scale * rows), min(glance.columns for glance in glances))


def _size(part: Part) -> int:
    with suppress(OSError):
        return os.path.getsize(part.file) if part.file.is_file() else 0
    return 0


def _glance(part: Part, size: int, wanted: Collection[str] | None) -> Footprint:
    name = part.file.name
    with suppress(OSError, pa.ArrowException):
        if format_name(name) == "parquet":
            return _of_parquet(part, size, wanted)
        if format_name(name) == "delimited" and without_packing(name) == name:
            with part.file.open("rb") as file:
                file.seek(max(0, size - _BYTES_GLANCED) // 2)
                middle = file.read(_BYTES_GLANCED)
            lines = 0 if b'"' in middle else middle.count(b"\n")  # within quotes, a line is not a row
            return Footprint(size, size, size * lines // max(1, len(middle)), 1)
    return Footprint(size, _PACKED_TO * size)


def _of_parquet(part: Part, size: int, wanted: Collection[str] | None) -> Footprint:
    from pyarrow.parquet import read_metadata

    with part.file.open("rb") as file:
        metadata = read_metadata(file)
    names = set(map(loose_name, metadata.schema.names))
    columns = len(names if wanted is None else names.intersection(map(loose_name, wanted)))
    return Footprint(size, metadata.num_rows * columns * _BYTES_IN_A_CELL, metadata.num_rows, columns)
