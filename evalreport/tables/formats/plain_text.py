"""The bytes of a text file, as UTF-8."""

import codecs

import numpy as np
import pyarrow as pa
import webencodings

from evalreport.errors import DataError, Problem
from evalreport.support.chunks import chunks_of
from evalreport.tables.arrays import as_one_text
from evalreport.tables.formats.grid import Flaw, RawFile

_STRIDE = 1 << 20
_UNDECODED = "\ufffd"
_ASK = "Save it as UTF-8, or name its encoding, as in `format: {encoding: cp1252}` or `utf-16-le`."
_OTHER_FORMATS = {
    b"PK\x03\x04": "a workbook (.xlsx) or an archive (.zip)",
    b"\xd0\xcf\x11\xe0": "a workbook (.xls)",
    b"\x1f\x8b": "packed (.gz)",
    b"PAR1\x15": "Parquet (.parquet)",
    b"ARROW1\0": "Feather (.feather)",
}


def as_utf8(file: RawFile) -> tuple[pa.Buffer, frozenset[Flaw]]:
    """The text without a byte-order mark or the blank space that ends it, and the flaw of any undecodable bytes."""
    content, encoding, flaws = file.content, file.written.encoding, set()
    for signature, kind in _OTHER_FORMATS.items():
        if content[: len(signature)].to_pybytes() == signature:
            raise DataError(Problem(f"the file is not text, but {kind}", file.path, "Give it that extension."))
    if encoding or not _is_utf8(content):
        text = _decoded(content, encoding or "utf-8", file.path)
        if _UNDECODED in text:
            flaws.add(Flaw(_UNDECODED, f"is not text in the encoding {encoding or 'UTF-8'}", _ASK))
        content = pa.py_buffer(text.encode(errors="replace"))
    if b"\0" in content[:1000].to_pybytes():
        raise DataError(Problem("the file holds NUL bytes, as UTF-16 text or a binary file does", file.path, _ASK))
    start = len(codecs.BOM_UTF8) if content[:3].to_pybytes() == codecs.BOM_UTF8 else 0
    tail = content[max(start, len(content) - 4096) :].to_pybytes()
    return content[start : len(content) - len(tail) + len(tail.rstrip(b"\r\n \x1a"))], frozenset(flaws)


def occurrences(content: pa.Buffer, character: str) -> int:
    data = np.frombuffer(content, np.uint8)
    return sum(int(np.count_nonzero(data[piece] == ord(character))) for piece in chunks_of(len(data), _STRIDE))


def _decoded(content: pa.Buffer, encoding: str, path: str) -> str:
    """A byte-order mark overrules the encoding."""
    try:
        "".encode(encoding)  # refuses codecs that are not for text, too
        return str(
            webencodings.decode(content.to_pybytes(), webencodings.Encoding(encoding, codecs.lookup(encoding)))[0]
        )
    except (LookupError, ValueError):
        raise DataError(Problem(f"there is no text encoding called {encoding!r}", path, _ASK)) from None


def _is_utf8(content: pa.Buffer) -> bool:
    """Checks in place. Decoding would hold three more copies of the file, and takes 0.1 s for each 100 MB."""
    try:
        as_one_text(content).validate(full=True)
    except pa.ArrowInvalid:
        return False
    return True
