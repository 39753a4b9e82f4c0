"""Puts a run's files in their folder, all of them or none."""

import io
import re
import shutil
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from evalreport.errors import ConfigError, OutputError, Problem
from evalreport.support.disk import locked, staging, write_durably

if TYPE_CHECKING:
    from evalreport.results.evaluation import ResultsFile

FORMATS = ("html", "pdf", "md", "json")
RESULTS = "results.json"


@dataclass(frozen=True)
class Published:
    written: list[Path]
    removed: list[Path]  # documents that showed earlier results
    failure: OutputError | None  # why a document that was asked for is not among them


def default_folder(config: Path) -> Path:
    return Path("reports", config.stem)


def parse_formats(formats: str | Iterable[str]) -> list[str]:
    """The documents to make. `json` names none, since results.json is always written."""
    names = [name.strip().lower() for name in (formats.split(",") if isinstance(formats, str) else formats)]
    remedy = f"Choose from {', '.join(FORMATS)}, with commas between them."
    if unknown := [name for name in names if name not in FORMATS]:
        raise ConfigError(*(Problem(f"{name!r} is not a format", remedy=remedy) for name in unknown))
    return [name for name in FORMATS if name in names and name != "json"]


def require_apart(folder: Path, inputs: Iterable[Path]) -> None:
    """A file of outcomes may well be called metrics.csv."""
    for path in inputs:
        if path.name in (RESULTS, "metrics.csv") and path.resolve() == (folder / path.name).resolve():
            raise ConfigError(Problem("the output would overwrite this input", str(path), "Choose another --out."))


def publish(results: "ResultsFile", folder: Path, formats: Collection[str]) -> Published:
    from evalreport.report.documents import FILES, render

    rendered = render(results, formats)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with locked(folder, sweep=True), staging(folder) as scratch:
            stale = _stale(folder, rendered.files, FILES.values())
            _replace(folder, scratch, rendered.files, stale)
    except OSError as error:
        remedy = "The earlier output is as it was. Free some space, close the files or choose another folder."
        raise OutputError(Problem(f"the output cannot be written: {error.strerror}", str(folder), remedy)) from None
    return Published([folder / name for name in rendered.files], [folder / name for name in stale], rendered.failure)


def attached_results(pdf: bytes) -> bytes | None:
    """The results.json that one of our PDFs carries."""
    import logging

    from pypdf import PdfReader

    logging.getLogger("pypdf").setLevel(logging.CRITICAL)
    try:
        return PdfReader(io.BytesIO(pdf)).attachments[RESULTS][0]
    except Exception:  # a damaged PDF can fail in any way
        return None


def _stale(folder: Path, files: Mapping[str, bytes], documents: Iterable[str]) -> list[str]:
    earlier = folder / RESULTS
    if earlier.is_file() and earlier.read_bytes() == files[RESULTS]:
        return []
    return [name for name in documents if name not in files and _is_ours(folder / name)]


def _is_ours(path: Path) -> bool:
    """The folder may hold a summary.md or a report.pdf of the user's own, which must stay."""
    if not path.is_file():
        return False
    if path.suffix == ".pdf":
        return attached_results(path.read_bytes()) is not None
    return re.search(rb"evalreport \d+\.\d+", path.read_bytes()) is not None


def _replace(folder: Path, scratch: Path, files: Mapping[str, bytes], stale: list[str]) -> None:
    """Only renames follow the last write. The old files leave before results.json turns, so two runs never mix."""
    changed = []
    for name, content in files.items():
        if (folder / name).is_dir():
            raise IsADirectoryError(0, f"{name} is a folder")
        if not (folder / name).is_file() or (folder / name).read_bytes() != content:
            write_durably(scratch / name, content)
            changed.append(name)
    old = {name: scratch / f"old-{name}" for name in (*stale, *changed) if (folder / name).exists()}
    if RESULTS in old:
        shutil.copy2(folder / RESULTS, old[RESULTS])
    try:
        for name in old.keys() - {RESULTS}:
            (folder / name).replace(old[name])
        for name in sorted(changed, key=lambda name: name != RESULTS):
            (scratch / name).replace(folder / name)
    except BaseException:
        for name in (*stale, *changed):
            if name not in old:
                (folder / name).unlink(missing_ok=True)
            elif old[name].exists():
                old[name].replace(folder / name)
        raise
