"""From a path to an opened table: its bytes, unpacked, in the reader of its format."""

import hashlib
import os
import stat
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from importlib import import_module
from io import BufferedReader
from pathlib import Path

import numpy as np
import pyarrow as pa

from evalreport.errors import DataError, Problem
from evalreport.plan.model import Format
from evalreport.plan.rules import nearest
from evalreport.tables.formats.grid import Grid, RawFile, Stretch
from evalreport.tables.formats.packed import unpacked
from evalreport.tables.layouts.parts import joined_parts
from evalreport.tables.paths import FORMATS, Part, format_name, parts_of
from evalreport.tables.reading import ColumnRequest, read_table

__all__ = ["ColumnRequest", "StoredTable", "open_grid", "open_path", "read_bytes", "read_table"]

_SUFFIXES = [suffix for suffixes in FORMATS.values() for suffix in suffixes]
_KINDS = f"Save it as {', '.join(_SUFFIXES[:-1])} or {_SUFFIXES[-1]}. It may be packed, as in .csv.gz or .zip."


@dataclass(frozen=True)
class StoredTable:
    """The bytes of every file that a `path` stands for."""

    path: str
    parts: list[Part]
    contents: list[pa.Buffer]
    stretch: Stretch | None = None  # to read alone, of the one file

    @classmethod
    def read(cls, path: str, parts: Sequence[Part]) -> "StoredTable":
        if not parts:
            remedy = "Paths start from the config's folder. Files whose names start with . or _ are passed over."
            raise DataError(Problem("the folder or pattern has no table files", path, remedy))
        return cls(path, list(parts), [read_bytes(part.file, place_of(path, part)) for part in parts])

    def sha256(self) -> str:
        return sha256_of(self.parts, [hashlib.sha256(content).hexdigest() for content in self.contents])

    def grid(self, written: Format, names: Collection[str] = (), optional: Collection[str] = ()) -> Grid:
        """`names` are the columns that tell which row is the header, and `optional` the others that will be read."""
        if not self.parts[0].name:
            return open_grid(self.contents[0], self.path, written, names, optional, self.stretch)
        require_one_format(self.path, self.parts)
        opened = {}
        for part, content in zip(self.parts, self.contents, strict=True):
            if len(content):  # Spark leaves an empty file for a part with no rows
                own = set(names).difference(key for key, _ in part.labels)
                opened[part] = open_grid(content, place_of(self.path, part), written, own, optional, self.stretch)
        if not opened:
            raise DataError(Problem("every file is empty", self.path, "Export them again."))
        return joined_parts(self.path, opened, [*names, *optional])


def sha256_of(parts: Sequence[Part], hashes: Sequence[str]) -> str:
    """A lone file's own hash; for parts, that of the list which `sha256sum` prints, in order of name."""
    if not parts[0].name:
        return hashes[0]
    lines = (f"{digest}  {part.name}\n" for part, digest in zip(parts, hashes, strict=True))
    return hashlib.sha256("".join(lines).encode(errors="backslashreplace")).hexdigest()


def open_path(path: str, written: Format, base: Path = Path()) -> Grid:
    """Opens a file, a folder or a pattern."""
    return StoredTable.read(path, parts_of(path, base)).grid(written)


def read_bytes(path: Path, shown: str) -> pa.Buffer:
    with reading(path, shown) as file:
        # NumPy asks for huge pages, which fill several times faster than Arrow's small ones.
        content = np.empty(os.fstat(file.fileno()).st_size, np.uint8)
        return pa.py_buffer(content[: file.readinto(content.data)])


@contextmanager
def reading(path: Path, shown: str) -> Iterator[BufferedReader]:
    try:
        if not stat.S_ISREG(path.stat().st_mode):
            raise DataError(Problem("this is not an ordinary file", shown, "Save the table as a file first."))
        with path.open("rb") as file:
            yield file
    except FileNotFoundError:
        beside = sorted(os.listdir(path.parent)) if os.access(path.parent, os.R_OK) else []
        remedy = f"Paths start from the config's folder. {nearest(path.name, beside) if beside else ''}"
        raise DataError(Problem("the file does not exist", shown, remedy.strip())) from None
    except OSError as error:
        raise DataError(Problem(f"the file cannot be read: {error.strerror}", shown)) from None


def open_grid(
    content: pa.Buffer,
    path: str,
    written: Format,
    names: Collection[str],
    optional: Collection[str] = (),
    stretch: Stretch | None = None,
) -> Grid:
    if not len(content):
        raise DataError(Problem("the file is empty", path, "Export it again."))
    content, name = unpacked(content, path)
    kind = format_name(name)
    if kind is None:
        suffix = Path(name).suffix.lower()
        cause = f"files of the kind {suffix!r} cannot be read" if suffix else "the file's name has no extension"
        raise DataError(Problem(cause, path, _KINDS))
    reader = import_module(f"evalreport.tables.formats.{kind}")  # only now, as each loads its own library
    grid: Grid = reader.open_file(RawFile(content, path, written, names, optional, stretch))
    for flaw in grid.flaws:
        is_unreadable = any(flaw.marker in heading for heading in grid.header)
        if is_unreadable and not (names and all(map(grid.positions, names))):
            raise DataError(Problem(f"a heading {flaw.cause}", path, flaw.remedy))
    return grid


def place_of(path: str, part: Part) -> str:
    return f"{path}, {part.name}" if part.name else path


def require_one_format(path: str, parts: Sequence[Part]) -> None:
    """Files of two formats are more likely two copies of a table than its parts."""
    examples = {format_name(part.name): part.name for part in parts}
    examples.pop(None, None)
    if len(examples) > 1:
        first, second, *_ = examples.values()
        remedy = f"Give a pattern that matches only the parts, such as '*{Path(first).suffix}'."
        raise DataError(Problem(f"the files are of different formats, as {first} and {second} are", path, remedy))
