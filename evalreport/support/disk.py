"""Writing that survives a crash, a full disk and another run at the same time."""

import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

_STAGING = ".evalreport-staging-"
_FOLDERS_TAKE_LOCKS = sys.platform != "win32"


@contextmanager
def staging(folder: Path) -> Iterator[Path]:
    """A scratch folder whose files can be renamed into `folder`."""
    # Not mkdtemp: on Windows, files made in its folder stay private to their owner wherever they are moved.
    scratch = folder / f"{_STAGING}{os.urandom(8).hex()}"
    scratch.mkdir()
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

    The lock puts nothing in the folder, so there is no file to commit and a read-only folder can be verified.
    """
    lock = _lock_on_folder if _FOLDERS_TAKE_LOCKS else _lock_on_temporary_file
    with lock(folder) as is_held:
        if sweep and is_held:
            for abandoned in folder.glob(f"{_STAGING}*"):
                shutil.rmtree(abandoned, ignore_errors=True)
        yield


@contextmanager
def _lock_on_folder(folder: Path) -> Iterator[bool]:
    """Unlike a file of filelock's elsewhere, it also holds between users and containers."""
    import fcntl

    handle, is_held = os.open(folder, os.O_RDONLY), False
    try:
        with suppress(OSError):  # some network drives have no locks
            fcntl.flock(handle, fcntl.LOCK_EX)
            is_held = True
        yield is_held
        with suppress(OSError):
            os.fsync(handle)
    finally:
        os.close(handle)


@contextmanager
def _lock_on_temporary_file(folder: Path) -> Iterator[bool]:
    from hashlib import sha256
    from tempfile import gettempdir

    from filelock import FileLock

    name = sha256(os.fsencode(os.path.normcase(folder.resolve()))).hexdigest()[:32]
    with FileLock(Path(gettempdir(), f"evalreport-{name}.lock")):
        yield True
