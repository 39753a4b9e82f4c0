"""From the command's paths to tables. A folder or a pattern is one table in parts, or else a table in each file."""

import os
import re
from pathlib import Path

from evalreport.errors import DataError, Problem
from evalreport.plan.model import Format
from evalreport.starter.guessing.columns import File, without
from evalreport.starter.options import Given
from evalreport.tables.paths import format_name, parts_of

_PART_NAME = re.compile(r"(part|chunk|shard)[-_.]?\d", re.IGNORECASE)


def open_files(given: Given) -> list[File]:
    written = Format.model_construct(encoding=given.encoding or None, sheet=given.sheet or None)
    whole = [path for path in (given.outcomes, given.history) if path]
    files: dict[str, File] = {}
    problems: list[Problem] = []
    for argument in (*given.files, *whole):
        try:
            is_one_table = argument in whole or _is_one_table(argument, written)
            for path in [argument] if is_one_table else [part.file for part in parts_of(str(argument))]:
                if (real := os.path.realpath(path)) not in files:
                    files[real] = File(path, written)
        except DataError as error:
            problems += map(_before_any_config, error.problems)
    if problems:
        raise DataError(*problems)
    return list(files.values())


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
    labelling = without(first.cells, [*first.amounts, *first.row_numbers])
    return bool(labelling) and _cases(first, labelling).isdisjoint(_cases(others[0], labelling))


def _cases(file: File, columns: list[str]) -> set[tuple[str, ...]]:
    found = map(file.table.categories, columns)
    return set(zip(*(column.names.take(column.codes).to_pylist() for column in found), strict=True))


def _before_any_config(problem: Problem) -> Problem:
    remedy = problem.remedy.replace("Paths start from the config's folder.", "").strip()
    for option in ("encoding", "sheet"):
        if option in remedy and "format" in remedy:
            remedy += f" For `init`, give it as --{option}."
    return Problem(problem.message, problem.where, remedy)
