"""From the command's paths to tables. A folder or a pattern is one table in parts, or else a table in each file."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from evalreport.errors import DataError, Problem
from evalreport.plan.model import Format
from evalreport.starter.guessing.columns import File, without
from evalreport.starter.guessing.hubs import MODEL_OUTPUT, hub_tables, rounds_as_folders
from evalreport.starter.options import Given
from evalreport.tables.paths import files_of, format_name, parts_of

_PART_NAME = re.compile(r"(part|chunk|shard)[-_.]?\d", re.IGNORECASE)


def open_files(given: Given) -> list[File]:
    written = Format.model_construct(encoding=given.encoding or None, sheet=given.sheet or None)
    whole = [path for path in (given.outcomes, given.history, given.attributes) if path]
    files: dict[str, File] = {}
    problems: list[Problem] = []
    paths: list[Path] = []
    for argument in given.files:
        with _collecting(problems):
            paths += [argument] if argument in whole else _tables_of(argument, written, given)
    for path in (*rounds_as_folders(paths), *whole):
        with _collecting(problems):
            if (real := os.path.realpath(path)) not in files:
                files[real] = File(path, written)
    if problems:
        raise DataError(*problems)
    return list(files.values())


@contextmanager
def _collecting(problems: list[Problem]) -> Iterator[None]:
    try:
        yield
    except DataError as error:
        problems += map(_before_any_config, error.problems)


def _tables_of(path: Path, written: Format, given: Given) -> list[Path]:
    if (of_hub := hub_tables(path, given)) is not None:
        return of_hub
    files = files_of(str(path))
    folders = sorted({file.parent for file in files})
    if len(folders) > 1 and folders[0].resolve().parent.name == MODEL_OUTPUT:
        return files
    if path.is_dir() and len(files) > len(folders) > 1 and _are_rivals(path, folders, written):
        return folders
    return [path] if _is_one_table(path, written) else files


def _are_rivals(path: Path, folders: list[Path], written: Format) -> bool:
    """Whether each folder is one model's table in parts."""
    if any(folder.parent != path or "=" in folder.name for folder in folders):
        return False
    if not all(_is_one_table(folder, written) for folder in folders if len(files_of(str(folder))) > 1):
        return False
    first, second = (File(folder, written) for folder in folders[:2])
    return first.grid.header != second.grid.header or not _have_other_cases(first, second)


def _is_one_table(path: Path, written: Format) -> bool:
    """Parts have the same columns and other cases, while the files of rival models have the same cases."""
    parts = parts_of(str(path))
    if not parts or not parts[0].name or (path.is_dir() and format_name(path.name)):
        return True
    if all(part.labels or _PART_NAME.match(part.file.name) for part in parts):
        return True
    if len(parts) == 1:
        return False
    first, *others = (File(part.file, written) for part in parts)
    if any(other.grid.header != first.grid.header for other in others):
        return False
    return _have_other_cases(first, others[0])


def _have_other_cases(first: File, second: File) -> bool:
    labelling = without(first.cells, [*first.amounts, *first.row_numbers])
    return bool(labelling) and _cases(first, labelling).isdisjoint(_cases(second, labelling))


def _cases(file: File, columns: list[str]) -> set[tuple[str, ...]]:
    found = map(file.table.categories, columns)
    return set(zip(*(column.names.take(column.codes).to_pylist() for column in found), strict=True))


def _before_any_config(problem: Problem) -> Problem:
    remedy = problem.remedy.replace("Paths start from the config's folder.", "").strip()
    for option in ("encoding", "sheet"):
        if option in remedy and "format" in remedy:
            remedy += f" For `init`, give it as --{option}."
    return Problem(problem.message, problem.where, remedy)
