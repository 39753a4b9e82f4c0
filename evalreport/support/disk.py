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
    """A scratch folder whose files can be renamed into `folder`."""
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
def locked(folder: Path, *, sweep: bool) -> Iterator[None]:
    """Waits until no other run is at work in the folder. `sweep` then clears away the scratch of killed runs.

    The lock is on the folder itself, so no lock file is left to commit and a killed process holds nothing.
    """
    if sys.platform == "win32":
        yield
        return
    import fcntl

    handle = os.open(folder, os.O_RDONLY)
    try:
        with suppress(OSError):  # some network drives have no locks
            fcntl.flock(handle, fcntl.LOCK_EX)
            for abandoned in folder.glob(f"{_STAGING}*") if sweep else ():
                shutil.rmtree(abandoned, ignore_errors=True)
        yield
        with suppress(OSError):
            os.fsync(handle)
    finally:
        os.close(handle)
