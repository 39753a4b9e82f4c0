"""Cuts a table's files into pieces of about one size, each of which can be read alone."""

import codecs
import hashlib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from io import BufferedReader
from itertools import accumulate, pairwise

import numpy as np
import pyarrow as pa
from pyarrow.parquet import read_metadata

from evalreport.errors import DataError, Problem
from evalreport.plan.model import Format
from evalreport.tables.files import StoredTable, place_of, reading
from evalreport.tables.formats.grid import FOOT_ROWS, HEAD_ROWS, Stretch
from evalreport.tables.paths import Part, format_name, without_packing

_BLOCK = 1 << 22
_TOP_LINES = 2 * HEAD_ROWS + 1
_BYTE_ORDER_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, b"\0\0")
_STATEFUL = ("iso2022", "hz", "utf-7")  # a line in these encodings depends on those before it


@dataclass(frozen=True)
class Scanned:
    """One file, read through once."""

    part: Part
    sha256: str
    size: int
    changed: int  # when, in nanoseconds
    stretches: Sequence[Stretch]  # none where it is read whole


@dataclass(frozen=True)
class Piece:
    """Whole files, or a stretch of one."""

    path: str
    files: Sequence[Scanned]
    stretch: Stretch | None = None

    def stored(self) -> StoredTable:
        parts = [file.part for file in self.files]
        if self.stretch is None:
            return StoredTable.read(self.path, parts)
        with pa.memory_map(str(parts[0].file)) as mapped:
            return StoredTable(self.path, parts, [mapped.read_buffer()], self.stretch)

    def require_unchanged(self) -> None:
        """Or else the recorded hash would not be that of the bytes that were scored."""
        for file in self.files:
            with reading(file.part.file, place_of(self.path, file.part)):
                now = file.part.file.stat()
            if (now.st_size, now.st_mtime_ns) != (file.size, file.changed):
                remedy = "Run again once it is written. Every worker must see the same file."
                raise DataError(Problem("the file changed while it was read", place_of(self.path, file.part), remedy))


def scan(path: str, part: Part, written: Format, piece_size: int) -> Scanned:
    with reading(part.file, place_of(path, part)) as file:
        found, name = part.file.stat(), part.file.name
        kind = format_name(name) if found.st_size > piece_size else None
        if kind == "delimited" and without_packing(name) == name and _has_plain_lines(file, written.encoding):
            sha256, stretches = _of_text(file, found.st_size, piece_size)
        else:
            sha256 = hashlib.file_digest(file, "sha256").hexdigest()
            stretches = _of_parquet(file, -(-found.st_size // piece_size)) if kind == "parquet" else []
    return Scanned(part, sha256, found.st_size, found.st_mtime_ns, stretches if len(stretches) > 1 else [])


def pieces_of(path: str, files: Sequence[Scanned], piece_size: int) -> Iterator[Piece]:
    """In the order of the rows."""
    waiting: list[Scanned] = []
    waiting_size = 0
    for file in filter(lambda file: file.size, files):  # Spark leaves an empty file for a part with no rows
        if waiting and (file.stretches or waiting_size + file.size > piece_size):
            yield Piece(path, waiting)
            waiting, waiting_size = [], 0
        yield from (Piece(path, [file], stretch) for stretch in file.stretches)
        if not file.stretches:
            waiting.append(file)
            waiting_size += file.size
    if waiting:
        yield Piece(path, waiting)


def _has_plain_lines(file: BufferedReader, encoding: str | None) -> bool:
    """Whether a line ends at each byte 10, and can be decoded without the others."""
    first = file.peek(3)
    if first.startswith(_BYTE_ORDER_MARKS) or (encoding and first.startswith(codecs.BOM_UTF8)):
        return False
    with suppress(LookupError, ValueError):
        codec = codecs.lookup(encoding or "utf-8").name
        return '"\n'.encode(codec) == b'"\n' and not codec.startswith(_STATEFUL)
    return False


def _of_text(file: BufferedReader, size: int, piece_size: int) -> tuple[str, list[Stretch]]:
    """Cuts at the ends of lines that lie outside quotes, below the top and above any notes under the table."""
    digest, cuts = hashlib.sha256(), [(0, 0)]
    done = lines = quotes = top = 0
    while block := file.read(min(_BLOCK, piece_size // 4 + 1)):
        digest.update(block)
        data = np.frombuffer(block, np.uint8)
        if not top or done >= cuts[-1][0] + piece_size:
            ends = np.flatnonzero(data == ord("\n"))
            is_outside = (quotes + np.flatnonzero(data == ord('"')).searchsorted(ends)) % 2 == 0
            numbers = lines + 1 + np.arange(len(ends))
            for at in np.flatnonzero(is_outside & (numbers >= _TOP_LINES))[:1].tolist():
                if top:
                    cuts.append((done + int(ends[at]) + 1, int(numbers[at])))
                top = top or done + int(ends[at]) + 1
        done += len(block)
        lines += int(np.count_nonzero(data == ord("\n")))
        quotes += int(np.count_nonzero(data == ord('"'))) if b'"' in block else 0
    bounds = [*(cut for cut in cuts if lines - cut[1] > 2 * FOOT_ROWS), (size, lines)]
    return digest.hexdigest(), [Stretch(start, stop, before, top) for (start, before), (stop, _) in pairwise(bounds)]


def _of_parquet(file: BufferedReader, pieces: int) -> list[Stretch]:
    with suppress(OSError, pa.ArrowException):  # reading it will say why
        metadata = read_metadata(file)
        groups = metadata.num_row_groups
        before = list(accumulate((metadata.row_group(group).num_rows for group in range(groups)), initial=0))
        starts = np.searchsorted(before, np.arange(pieces) * before[-1] // pieces)
        bounds = np.unique(np.append(starts, groups)).tolist()
        return [Stretch(start, stop, before[start]) for start, stop in pairwise(bounds)]
    return []
