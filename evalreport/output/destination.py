"""Where a run's files may go: never onto an input or a file of the user's, and never into a ledger."""

import os
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from evalreport.errors import ConfigError, OutputError, Problem
from evalreport.output.names import DOCUMENTS, RESULTS, SCORES
from evalreport.output.ownership import EarlierOutput, Owner
from evalreport.plan.model import Plan
from evalreport.plan.sources import fill
from evalreport.support.disk import locked
from evalreport.tables.paths import files_of

if TYPE_CHECKING:
    from evalreport.pipeline import Config

_ELSEWHERE = "Choose another folder with --out, or in `write`."


@dataclass(frozen=True)
class Sources:
    """What results were made from. Saved results know their inputs only by content."""

    files: Sequence[Path] = ()
    hashes: Collection[str] = ()
    ledger: Path | None = None

    @classmethod
    def of(cls, config: "Config") -> "Sources":
        """The paths are absolute, since the working folder may change before the results are written."""
        from evalreport.audit.ledger import FOLDER

        base = config.folder.absolute()
        files = [file for path in _input_paths(config.plan) for file in files_of(path, base)]
        return cls([*files, config.path.absolute()] if config.path else files, ledger=base / FOLDER)

    def include(self, path: Path) -> bool:
        if not path.is_file():
            return any(_is_same(path, file) for file in self.files if file.name == path.name or file.is_symlink())
        return any(_is_same(path, file) for file in self.files) or (bool(self.hashes) and _sha256(path) in self.hashes)


@dataclass(frozen=True)
class Destination:
    folder: Path
    formats: Collection[str]
    sources: Sources

    def require_free(self) -> None:
        """Cheap, so that a refusal comes before the work and before a look is on record."""
        require_outside_ledger(self.folder, self.sources.ledger)
        with self.explaining_failures():
            if not self.folder.is_dir():
                self.require_nothing_in_the_way()
                return
            with locked(self.folder, sweep=False):
                self.require_nothing_in_the_way()

    def require_nothing_in_the_way(self, names: Collection[str] | None = None) -> None:
        """Of these files, or else of a run's."""
        earlier, problems = EarlierOutput(self.folder), []
        for name in (RESULTS, SCORES, *(DOCUMENTS[kind] for kind in self.formats)) if names is None else names:
            path = self.folder / name
            if path.is_dir():
                raise IsADirectoryError(0, f"{name} is a folder")
            if self.sources.include(path):
                problems.append(Problem("the output would overwrite this input", str(path), _ELSEWHERE))
            elif earlier.owner(name) is Owner.USER:
                message = "the output would overwrite this file, which evalreport did not write or which was edited"
                problems.append(Problem(message, str(path), f"Rename, move or delete it. {_ELSEWHERE}"))
        if problems:
            raise ConfigError(*problems)

    @contextmanager
    def explaining_failures(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            remedy = "The earlier output is as it was. Free some space, close the files or choose another folder."
            message = f"the output cannot be written: {error.strerror}"
            raise OutputError(Problem(message, str(self.folder), remedy)) from None


def require_outside_ledger(folder: Path, ledger: Path | None = None) -> None:
    """Any project's ledger is known by its name, and this one's also behind a link."""
    from evalreport.audit.ledger import FOLDER

    real = Path(os.path.realpath(folder))
    names = {part.casefold() for path in (real, Path(os.path.abspath(folder))) for part in path.parts}
    if FOLDER in names or (ledger and real.is_relative_to(os.path.realpath(ledger))):
        raise ConfigError(
            Problem("the output would go into the ledger, which holds only entries", str(folder), _ELSEWHERE)
        )


def _input_paths(plan: Plan) -> set[str]:
    paths = set()
    for name, dataset in plan.datasets.items():
        shared = [part.path for part in (dataset, dataset.history, dataset.predictions) if part]
        for model, settings in plan.models.items():
            paths |= {fill(path, name, model) for path in (*shared, settings.path) if path}
    return paths


def _is_same(one: Path, other: Path) -> bool:
    try:
        return one.samefile(other)
    except OSError:  # an input that is not there yet
        return os.path.realpath(one) == os.path.realpath(other)


def _sha256(path: Path) -> str:
    import hashlib

    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
