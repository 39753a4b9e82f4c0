"""Puts a run's files in their folder, all of them or none."""

import shutil
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING

from evalreport.errors import OutputError
from evalreport.output.destination import Destination
from evalreport.output.names import EVERY_FILE, RESULTS
from evalreport.output.ownership import EarlierOutput, Owner, sealed
from evalreport.support.disk import locked, staging, write_durably

if TYPE_CHECKING:
    from evalreport.results.evaluation import ResultsFile


@dataclass(frozen=True)
class Published:
    written: list[Path]
    removed: list[Path]  # documents that showed earlier results
    kept: list[Path]  # where earlier files are now that could have been edited
    outdated: list[Path]  # documents of the user's own, left beside results that have changed
    failure: OutputError | None  # why a document that was asked for is not among them


def publish(results: "ResultsFile", destination: Destination) -> Published:
    from evalreport.report.documents import render

    folder, rendered = destination.folder, render(results, destination.formats)
    files = {name: sealed(name, content) for name, content in rendered.files.items()}
    with destination.explaining_failures():
        folder.mkdir(parents=True, exist_ok=True)
        with locked(folder, sweep=True), staging(folder) as scratch:
            destination.require_nothing_in_the_way()  # again, since the work took time
            changed = {name: content for name, content in files.items() if not _holds(folder / name, content)}
            leftovers = [name for name in EVERY_FILE if name not in files] if RESULTS in changed else []
            leftovers = [name for name in leftovers if not destination.sources.include(folder / name)]
            earlier = EarlierOutput(folder)
            owners = {name: earlier.owner(name) for name in (*changed, *leftovers)}
            stale = [name for name in leftovers if owners[name] in (Owner.EVALREPORT, Owner.UNPROVEN)]
            kept = _keep_copies(folder, [name for name, owner in owners.items() if owner is Owner.UNPROVEN])
            _replace(folder, scratch, changed, stale)
    return Published(
        written=[folder / name for name in files],
        removed=[folder / name for name in stale if owners[name] is Owner.EVALREPORT],
        kept=kept,
        outdated=[folder / name for name in leftovers if owners[name] is Owner.USER],
        failure=rendered.failure,
    )


def _holds(path: Path, content: bytes) -> bool:
    return path.is_file() and path.read_bytes() == content


def _keep_copies(folder: Path, names: Sequence[str]) -> list[Path]:
    if not names:
        return []
    # The underscore keeps it out of any folder or pattern that is read as data.
    candidates = (folder / f"_earlier-{number}" for number in count(1))
    keep = next(path for path in candidates if not path.exists())
    keep.mkdir()
    for name in names:
        write_durably(keep / name, (folder / name).read_bytes())
    return [keep / name for name in names]


def _replace(folder: Path, scratch: Path, changed: Mapping[str, bytes], stale: Sequence[str]) -> None:
    """Only renames follow the last write. The old files leave before results.json turns, so two runs never mix."""
    for name, content in changed.items():
        write_durably(scratch / name, content)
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
