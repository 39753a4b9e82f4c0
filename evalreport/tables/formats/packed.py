"""Compressed files."""

import lzma
import os
import zipfile
import zlib
from typing import Any

import pyarrow as pa

from evalreport.errors import DataError, Problem
from evalreport.tables.paths import format_name, is_hidden, without_packing
from evalreport.tables.wording import listing, quoted

MAX_UNPACKED = 8 * 10**9
_ALWAYS_UNPACKED = 200 * 10**6
_ARROW_CODECS = {".gz": "gzip", ".gzip": "gzip", ".bz2": "bz2", ".zst": "zstd"}
_DAMAGED = (OSError, EOFError, ValueError, RuntimeError, lzma.LZMAError, zipfile.BadZipFile, zlib.error)


def unpacked(content: pa.Buffer, path: str) -> tuple[pa.Buffer, str]:
    """The bytes inside, and a name whose extension gives their format."""
    name, packing = without_packing(path), os.path.splitext(path)[1].lower()
    if name == path or content[:4].to_pybytes() == b"PAR1":  # Parquet packs its own pages, whatever its name says
        return content, name
    try:
        if packing == ".zip":
            archive = zipfile.ZipFile(pa.BufferReader(content))
            member = _only_table(archive, path)
            return _drained(archive.open(member), len(content), path), member if format_name(member) else name
        if packing == ".xz":
            return _drained(lzma.LZMAFile(pa.BufferReader(content)), len(content), path), name
        stream = pa.CompressedInputStream(pa.BufferReader(content), _ARROW_CODECS[packing])
        return _drained(stream, len(content), path), name
    except _DAMAGED:
        remedy = f"Copy it again or, if it is already unpacked, take {packing} off its name."
        raise DataError(Problem(f"the file is not {packing}, has a password or is cut short", path, remedy)) from None


def _only_table(archive: zipfile.ZipFile, path: str) -> str:
    files = [name for name in archive.namelist() if not name.endswith("/") and not is_hidden(name)]
    tables = [name for name in files if format_name(name) and "readme" not in name.lower()] or files
    if len(tables) != 1:
        found = listing(map(quoted, tables), len(tables)) or "nothing"
        raise DataError(Problem(f"the archive holds {found}", path, "Unpack it, and give one file or the folder."))
    return tables[0]


def _drained(stream: Any, packed_size: int, path: str) -> pa.Buffer:
    content = bytearray()  # grows in place, where Arrow's buffers double and copy
    # Tables pack to a tenth or so, so the ratio stops a file that would fill the memory long before it does.
    most = min(MAX_UNPACKED, max(100 * packed_size, _ALWAYS_UNPACKED))
    while block := stream.read(1 << 20):
        content += block
        if len(content) > most:
            size = "8 GB" if most == MAX_UNPACKED else "200 MB and 100 times its size"
            raise DataError(Problem(f"the file unpacks to over {size}, which is the limit", path, "Use Parquet."))
    return pa.py_buffer(content)
