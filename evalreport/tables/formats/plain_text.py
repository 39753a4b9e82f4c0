"""The bytes of a text file, as UTF-8."""

import numpy as np
import pyarrow as pa

from evalreport.errors import DataError, Problem
from evalreport.tables.arrays import TEXT

_STRIDE = 1 << 20
_ASK = "Save it as UTF-8, or name its encoding, as in `format: {encoding: cp1252}` or `utf-16`."


def as_utf8(content: pa.Buffer, encoding: str | None, path: str) -> pa.Buffer:
    """Also drops a byte-order mark, and the blank space that ends the file."""
    try:
        if encoding or not _is_utf8(content):
            content = pa.py_buffer(str(content, encoding or "utf-8").encode())
    except LookupError:
        raise DataError(Problem(f"there is no text encoding called {encoding!r}", path, _ASK)) from None
    except UnicodeError as error:
        line = occurrences(content[: getattr(error, "start", 0)], "\n") + 1
        raise DataError(
            Problem(f"the text is not in the encoding {encoding or 'UTF-8'}", f"{path}, line {line}", _ASK)
        ) from None
    if b"\0" in content[:1000].to_pybytes():
        raise DataError(Problem("the file holds NUL bytes, as UTF-16 text or a binary file does", path, _ASK))
    start = 3 * (content[:3].to_pybytes() == b"\xef\xbb\xbf")
    tail = content[max(start, len(content) - 4096) :].to_pybytes()
    return content[start : len(content) - len(tail) + len(tail.rstrip(b"\r\n \x1a"))]


def occurrences(content: pa.Buffer, character: str) -> int:
    data = np.frombuffer(content, np.uint8)
    return sum(int(np.count_nonzero(data[at : at + _STRIDE] == ord(character))) for at in range(0, len(data), _STRIDE))


def _is_utf8(content: pa.Buffer) -> bool:
    """Checks in place: decoding a large file would copy it."""
    bounds = pa.py_buffer(np.array([0, len(content)], np.int64))
    try:
        pa.Array.from_buffers(TEXT, 1, [None, bounds, content]).validate(full=True)
    except pa.ArrowInvalid:
        return False
    return True
