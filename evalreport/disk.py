"""Writing that survives a crash, a full disk and another run at the same time."""

import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import mkdtemp

_STAGING = ".evalreport-staging-"


@contextmanager
def staging(folder: Path) -> Iterator[Path]:
    """Has `folder` to itself, and gives a scratch folder from which files can be renamed into it."""
    folder.mkdir(parents=True, exist_ok=True)
    with _lock(folder) as alone:
        if alone:
            for abandoned in folder.glob(f"{_STAGING}*"):
                shutil.rmtree(abandoned, ignore_errors=True)
        scratch = Path(mkdtemp(prefix=_STAGING, dir=folder))
        try:
            yield scratch
        finally:
            shutil.rmtree(scratch, ignore_errors=True)


def write_durably(path: Path, content: bytes) -> None:
    with path.open("wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())


@contextmanager
def _lock(folder: Path) -> Iterator[bool]:
    """Locks the folder itself, so that no lock file is left to commit and a killed process holds nothing."""
    if sys.platform == "win32":
        yield False
        return
    import fcntl

    handle = os.open(folder, os.O_RDONLY)
    try:
        locked = False
        with suppress(OSError):  # some network drives have no locks
            fcntl.flock(handle, fcntl.LOCK_EX)
            locked = True
        yield locked
        with suppress(OSError):
            os.fsync(handle)
    finally:
        os.close(handle)
