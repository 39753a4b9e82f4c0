"""Puts a run's files in their folder, all of them or none."""

import shutil
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING

from evalreport.errors import OutputError
from evalreport.output.destination import Destination, require_outside_ledger
from evalreport.output.names import EVERY_FILE, PLANS, RESULTS
from evalreport.output.ownership import EarlierOutput, Owner, plan_mark, sealed, sealed_plan
from evalreport.support.disk import locked, staging, write_durably

if TYPE_CHECKING:
    from evalreport.audit.standing import Standing
    from evalreport.plan.model import Plan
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
            leftovers += _other_plans(folder, *_plan_of(results))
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


def publish_plan(plan: "Plan", standing: "Standing", destination: Destination) -> Published:
    folder = destination.folder
    shown = standing.plan.digest, standing.declaration.sha256 if standing.declaration else None
    require_outside_ledger(folder, destination.sources.ledger)
    files, failure = {}, None
    if destination.formats:
        from evalreport.report.plan_document import render_plan

        rendered = render_plan(plan, standing, destination.formats)
        failure = rendered.failure
        for kind, content in rendered.files.items():
            files[PLANS[kind]] = sealed_plan(PLANS[kind], content, plan_mark(PLANS[kind], *shown))
    with destination.explaining_failures():
        if not files and not folder.is_dir():
            return Published([], [], [], [], failure)
        folder.mkdir(parents=True, exist_ok=True)
        with locked(folder, sweep=True), staging(folder) as scratch:
            destination.require_nothing_in_the_way(files)
            leftovers = [name for name in _other_plans(folder, *shown) if name not in files]
            stale = [name for name in leftovers if EarlierOutput(folder).owner(name) is Owner.EVALREPORT]
            _replace(folder, scratch, files, stale)
    return Published(
        written=[folder / name for name in files],
        removed=[folder / name for name in stale],
        kept=[],
        outdated=[folder / name for name in leftovers if name not in stale],
        failure=failure,
    )


def _plan_of(results: "ResultsFile") -> tuple[str, str | None]:
    audit = results.evaluation.audit
    declared = [event.entry for event in audit.history if event.kind in ("registered", "amended")]
    return audit.plan_digest, declared[-1] if declared else None


def _other_plans(folder: Path, digest: str, declaration: str | None) -> list[str]:
    """The documents there that say that they show another plan. A scan of a signed one says nothing."""
    present = {name: (folder / name).read_bytes() for name in PLANS.values() if (folder / name).is_file()}
    return [
        name
        for name, content in present.items()
        if b"evalreport-plan " in content and plan_mark(name, digest, declaration) not in content
    ]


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
