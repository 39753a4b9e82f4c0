"""The files that a `path` stands for: itself, a folder's parts, or the matches of a pattern with `*`."""

import glob
import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path, PurePath
from urllib.parse import unquote

# Each key is a module in formats/.
FORMATS = {
    "delimited": (".csv", ".tsv", ".txt", ".tab"),
    "parquet": (".parquet", ".pq"),
    "feather": (".feather", ".arrow", ".ipc"),
    "workbook": (".xlsx", ".xlsm", ".xls"),
    "json_lines": (".jsonl", ".ndjson"),
}
PACKINGS = (".gz", ".gzip", ".bz2", ".xz", ".zst", ".zip")

_HIDDEN = (".", "_", "~$")  # such as .part-0.crc, _SUCCESS, _temporary/ and the lock of an open workbook
_NO_VALUE = "__HIVE_DEFAULT_PARTITION__"


@dataclass(frozen=True)
class Part:
    """One file of a table."""

    file: Path
    name: str  # from the folder or the start of the pattern, with forward slashes; empty for a lone file
    labels: tuple[tuple[str, str], ...] = ()  # from its `key=value` folders


def files_of(path: str, base: Path = Path()) -> list[Path]:
    """Every file that `path` reads, in a fixed order. Empty where a folder or a pattern has none."""
    return [part.file for part in parts_of(path, base)]


def parts_of(path: str, base: Path = Path()) -> list[Part]:
    steps = PurePath(path).parts
    if os.path.isdir(base / path):
        root, names = base / path, _below(base / path)
    elif "*" in path and not os.path.exists(base / path):
        first = next(at for at, step in enumerate(steps) if "*" in step)
        root = base.joinpath(*steps[:first])
        names = _matching(root, "/".join(steps[first:]))
    else:
        return [Part(base / path, "")]
    parts = [Part(root / name, name, _labels([*steps, *name.split("/")[:-1]])) for name in sorted(set(names))]
    return [part for part in parts if _is_table(part.file)]


def format_name(name: str) -> str | None:
    suffix = os.path.splitext(without_packing(name))[1].lower()
    return next((kind for kind, suffixes in FORMATS.items() if suffix in suffixes), None)


def without_packing(name: str) -> str:
    stem, suffix = os.path.splitext(name)
    return stem if suffix.lower() in PACKINGS else name


def is_hidden(name: str) -> bool:
    return any(step.startswith(_HIDDEN) and "=" not in step for step in name.split("/")) or name.endswith(".crc")


def _matching(root: Path, pattern: str) -> list[str]:
    # Only `*` is special, since brackets and question marks occur in ordinary names.
    escaped = "*".join(map(glob.escape, pattern.split("*")))
    names = []
    for found in glob.glob(escaped, root_dir=root, recursive=True):
        name = PurePath(found).as_posix()
        if is_hidden(name) and not is_hidden(pattern):
            continue
        if os.path.isdir(root / name):
            names += [f"{name}/{below}" for below in _below(root / name)]
        else:
            names.append(name)
    return names


def _below(folder: Path) -> list[str]:
    names: list[str] = []
    for inside, folders, files in os.walk(folder, followlinks=True):
        folders[:] = [name for name in folders if not is_hidden(name) and not _leads_back(Path(inside, name))]
        prefix = Path(inside).relative_to(folder)
        names += [(prefix / name).as_posix() for name in files if not is_hidden(name)]
    return names


def _leads_back(folder: Path) -> bool:
    return folder.is_symlink() and any(folder.resolve() == above.resolve() for above in folder.absolute().parents)


def _is_table(file: Path) -> bool:
    """A file with no extension may be a part, so it is kept, to be refused by name."""
    name = file.name.lower()
    if name.startswith(("readme", "license", "licence")) or _is_our_output(file):
        return False
    return format_name(name) is not None or name.endswith(PACKINGS) or "." not in name


def _is_our_output(file: Path) -> bool:
    """metrics.csv is the only table that a run writes."""
    if file.name == "metrics.csv":
        with suppress(OSError):
            return b"evalreport" in file.with_name("results.json").read_bytes()
    return False


def _labels(folders: Sequence[str]) -> tuple[tuple[str, str], ...]:
    pairs = dict(step.split("=", 1) for step in folders if "=" in step[1:] and "*" not in step)
    return tuple((unquote(key), "" if value == _NO_VALUE else unquote(value)) for key, value in pairs.items())
