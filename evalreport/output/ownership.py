"""Whether a file with one of our names is ours, to the byte.

Each document carries a seal: a line that no viewer shows, with the hash of all its other bytes. So the proof goes
wherever the file is copied, and the folder needs no list of its own.
"""

import hashlib
import io
import json
import re
from enum import Enum, auto
from functools import cached_property
from pathlib import Path

from evalreport.errors import ConfigError
from evalreport.output.names import DOCUMENTS, PLANS, RESULTS, SCORES

_HTML, _PDF, _MARKDOWN = DOCUMENTS["html"], DOCUMENTS["pdf"], DOCUMENTS["md"]
_SEALS = {
    _HTML: b"\n<!-- evalreport-sha256 %s -->\n",
    _PDF: b"%% evalreport-sha256 %s\n",
    _MARKDOWN: b"\n[evalreport-sha256]: %s\n",
}
_SEALS |= {PLANS[kind]: _SEALS[DOCUMENTS[kind]] for kind in PLANS}
_SEALED_HASH = re.compile(rb"evalreport-sha256(?:\]:)? ([0-9a-f]{64})")
# What the first release wrote, which had no seals, and scores whose results.json is gone.
_LOOKS = {
    _HTML: re.compile(rb'<!doctype html>.*<meta name="generator" content="evalreport \d.*</html>\s*', re.I | re.S),
    _MARKDOWN: re.compile(rb"## .*\nMade by evalreport \d\S*\s*", re.S),
    SCORES: re.compile(rb"dataset,model,metric,value,low,high,reason\r?\n.*", re.S),
}


class Owner(Enum):
    NOBODY = auto()  # there is no such file
    EVALREPORT = auto()
    UNPROVEN = auto()  # it looks like ours, but nothing shows that it was never edited
    USER = auto()


def sealed(name: str, content: bytes) -> bytes:
    return _with_line(name, content, _SEALS[name] % _hash(content)) if name in _SEALS else content


def plan_mark(name: str, digest: str, declaration: str | None) -> bytes:
    """An unseen line that says which plan a document shows, and as which entry declared it."""
    return _SEALS[name].replace(b"sha256", b"plan") % f"{digest} {declaration or 'draft'}".encode()


def sealed_plan(name: str, content: bytes, mark: bytes) -> bytes:
    return sealed(name, _with_line(name, content, mark))


def _with_line(name: str, content: bytes, line: bytes) -> bytes:
    # A PDF must end with the offset of its index, and a line put just before that moves nothing.
    place = content.rindex(b"startxref") if name.endswith(".pdf") else len(content)
    return content[:place] + line + content[place:]


def attached_results(pdf: bytes) -> bytes | None:
    """The results.json that one of our PDFs carries."""
    from pypdf import PdfReader

    try:
        return PdfReader(io.BytesIO(pdf)).attachments[RESULTS][0]
    except Exception:  # a damaged PDF can fail in any way
        return None


class EarlierOutput:
    """What a folder holds before a run writes to it."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def owner(self, name: str) -> Owner:
        path = self._folder / name
        if not path.is_file():
            return Owner.USER if path.is_symlink() or path.exists() else Owner.NOBODY
        content = path.read_bytes()
        if name in _SEALS and (claims := _SEALED_HASH.findall(content)):
            unsealed = content.replace(_SEALS[name] % claims[-1], b"", 1)
            return Owner.EVALREPORT if sealed(name, unsealed) == content else Owner.USER
        if content == self._data_files.get(name):
            return Owner.EVALREPORT
        return Owner.UNPROVEN if self._looks_like_ours(name, content) else Owner.USER

    def _looks_like_ours(self, name: str, content: bytes) -> bool:
        if name == RESULTS:
            return bool(self._data_files)
        if name == _PDF:
            return _is_plain_report(content)
        if name == SCORES and self.owner(RESULTS) is Owner.EVALREPORT:
            return False  # or it would be the very scores of those results
        return name in _LOOKS and _LOOKS[name].fullmatch(content) is not None

    @cached_property
    def _data_files(self) -> dict[str, bytes]:
        """results.json and metrics.csv, as we would write them for the results that are there."""
        from evalreport.report.documents import render
        from evalreport.results.evaluation import Evaluation, ResultsFile

        try:
            content = json.loads((self._folder / RESULTS).read_bytes())
            is_ours = isinstance(content, dict) and content.keys() <= Evaluation.model_fields.keys()
            return render(ResultsFile(content), []).files if is_ours else {}
        except (OSError, ValueError, LookupError, RecursionError, ConfigError):
            return {}


def _is_plain_report(pdf: bytes) -> bool:
    """Whether it carries results, and no viewer has saved it or put a note or a signature in it."""
    from pypdf import PdfReader

    if not pdf.startswith(b"%PDF") or pdf.count(b"%%EOF") != 1 or attached_results(pdf) is None:
        return False
    reader = PdfReader(io.BytesIO(pdf))
    producer = reader.metadata.producer if reader.metadata else None
    marks = {mark.get_object().get("/Subtype") for page in reader.pages for mark in page.annotations or ()}
    return str(producer).startswith("WeasyPrint") and marks <= {"/Link"}


def _hash(content: bytes) -> bytes:
    return hashlib.sha256(content).hexdigest().encode()
