"""The folder of entries beside a config. Entries name their parents, so their order owes nothing to any clock."""

import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from graphlib import TopologicalSorter
from pathlib import Path
from typing import TypeVar

from evalreport.audit.entries import FORMAT, Declaration, Entry, Run, entry_from
from evalreport.errors import AuditError, OutputError, Problem
from evalreport.plan.canonical import canonical_json, digest
from evalreport.support.disk import locked, staging, write_durably

FOLDER = "evalreport-ledger"

Kind = TypeVar("Kind", bound=Entry)

_NAMED = 12  # digits of an entry's hash in its file's name
_RESTORE = "Entries are never edited or removed. Restore the folder from version control."


class Ledger:
    """Entries with all their ancestors. `entries` has every parent before its children."""

    def __init__(self, entries: Iterable[Entry] = ()) -> None:
        self.by_hash = {entry.sha256: entry for entry in entries}
        self._bit = {name: 1 << index for index, name in enumerate(self.by_hash)}
        self._ancestors: dict[str, int] = {}
        parents = {name: entry.parents for name, entry in self.by_hash.items()}
        for name in TopologicalSorter(parents).static_order():
            self._ancestors[name] = 0
            for parent in parents[name]:
                self._ancestors[name] |= self._ancestors[parent] | self._bit[parent]
        self.entries = sorted(
            self.by_hash.values(),
            key=lambda entry: (self._ancestors[entry.sha256].bit_count(), entry.time, entry.sha256),
        )

    def precedes(self, earlier: Entry, later: Entry) -> bool:
        """Whether `earlier` was in the ledger when `later` was written. Across git branches neither precedes."""
        return bool(self._ancestors[later.sha256] & self._bit[earlier.sha256])

    def newest(self, entries: list[Kind]) -> list[Kind]:
        """Those that none of the others follows: several after a merge."""
        followed = 0
        for entry in entries:
            followed |= self._ancestors[entry.sha256]
        return [entry for entry in entries if not followed & self._bit[entry.sha256]]

    def of(self, config: str | None) -> list[Entry]:
        return [entry for entry in self.entries if entry.config == config]

    def declarations(self, config: str | None) -> list[Declaration]:
        return [entry for entry in self.of(config) if isinstance(entry, Declaration)]

    def replaced_by(self, declaration: Declaration) -> list[Declaration]:
        """What held until then: nothing before a registration, and several after a merge."""
        return self.newest([one for one in self.declarations(declaration.config) if self.precedes(one, declaration)])

    @property
    def runs(self) -> list[Run]:
        return [entry for entry in self.entries if isinstance(entry, Run)]

    def runs_of(self, config: str | None) -> list[Run]:
        return [run for run in self.runs if run.config == config]

    def up_to(self, last: Entry) -> "Ledger":
        return Ledger([*(entry for entry in self.entries if self.precedes(entry, last)), last])

    def plus(self, entry: Entry) -> "Ledger":
        return Ledger([*self.entries, entry])

    def sealed(self, draft: Kind) -> Kind:
        """The entry that would record this draft now, just as it would be read back."""
        parents = sorted(entry.sha256 for entry in self.newest(self.entries))
        content = draft.model_dump(mode="json", exclude={"sha256"})
        content |= {"time": utc(datetime.now(UTC)), "parents": parents}
        return draft.model_validate(json.loads(canonical_json(content | {"sha256": digest(content)})))


class OpenLedger(Ledger):
    """The ledger while no other run can add to it."""

    def __init__(self, folder: Path) -> None:
        super().__init__(_read(folder))
        self._folder = folder

    def save(self, entry: Entry) -> Path:
        moment = entry.time.replace("-", "").replace(":", "")
        path = self._folder / f"{moment}-{entry.kind}-{entry.sha256[:_NAMED]}.json"
        text = json.dumps(entry.model_dump(mode="json"), indent=1, sort_keys=True, ensure_ascii=False) + "\n"
        with staging(self._folder) as scratch:
            write_durably(scratch / "entry", text.encode(errors="backslashreplace"))
            (scratch / "entry").replace(path)
        return path


def utc(moment: datetime) -> str:
    return moment.astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def read_ledger(config: Path) -> Ledger:
    folder = config.parent / FOLDER
    try:
        if not folder.is_dir():
            return Ledger()
        with locked(folder, sweep=False):
            return Ledger(_read(folder))
    except OSError as error:
        raise AuditError(Problem(f"the ledger cannot be read: {error.strerror}", str(folder))) from None


@contextmanager
def open_ledger(config: Path) -> Iterator[OpenLedger]:
    folder = config.parent / FOLDER
    try:
        folder.mkdir(exist_ok=True)
        with locked(folder, sweep=True):
            yield OpenLedger(folder)
    except OSError as error:
        remedy = "Nothing is shown unless it is on record. Free some space, or copy the project to a writable folder."
        raise OutputError(Problem(f"the ledger cannot be written: {error.strerror}", str(folder), remedy)) from None


def _read(folder: Path) -> list[Entry]:
    entries, problems = {}, list[Problem]()
    paths = sorted(path for path in folder.iterdir() if path.suffix == ".json" and not path.name.startswith("."))
    for path in paths:
        try:
            entries[path] = _entry(path)
        except AuditError as error:
            problems += error.problems
    known = {entry.sha256 for entry in entries.values()}
    damaged = " ".join(path.name for path in paths if path not in entries)
    for path, entry in entries.items():
        for parent in entry.parents:
            if parent not in known and parent[:_NAMED] not in damaged:
                problems.append(
                    Problem(f"the entry before this one, {parent[:_NAMED]}, is missing", str(path), _RESTORE)
                )
    if problems:
        raise AuditError(*problems)
    return list(entries.values())


def _entry(path: Path) -> Entry:
    try:
        content = json.loads(path.read_bytes())
        written, claimed = content["format"], content["sha256"]
        if written > FORMAT:
            message = f"this ledger entry has format {written}, and this release reads up to format {FORMAT}"
            raise AuditError(Problem(message, str(path), "Upgrade evalreport."))
        if claimed == digest({key: value for key, value in content.items() if key != "sha256"}):
            entry = entry_from(content)
            if claimed[:_NAMED] in path.name and entry.digest == entry.plan.digest:
                return entry
    except OSError as error:
        raise AuditError(Problem(f"this ledger entry cannot be read: {error.strerror}", str(path))) from None
    except (ValueError, KeyError, TypeError, RecursionError):
        remedy = f"If it is a file of your own, move it out of the folder. {_RESTORE}"
        raise AuditError(Problem("this is not a whole ledger entry", str(path), remedy)) from None
    raise AuditError(Problem("this ledger entry was edited: it does not match its hash", str(path), _RESTORE))
