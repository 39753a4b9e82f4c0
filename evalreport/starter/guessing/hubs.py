"""A forecast hub's folders: model-output has a folder for each model, and target-data the outcomes."""

import os
from collections.abc import Sequence
from pathlib import Path

from evalreport.starter.dialogue.asking import undecided
from evalreport.starter.options import Given
from evalreport.tables.paths import files_of, is_hidden

MODEL_OUTPUT, TARGET_DATA = "model-output", "target-data"


def hub_tables(path: Path, given: Given) -> list[Path] | None:
    """None unless it is a hub, or one of a hub's folders."""
    if not path.is_dir():
        return None
    real = Path(os.path.abspath(path))
    if (path / MODEL_OUTPUT).is_dir():
        outcomes = _target_data(path / TARGET_DATA, given) if (path / TARGET_DATA).is_dir() else []
        return [*outcomes, *_models(path / MODEL_OUTPUT)]
    if real.name == MODEL_OUTPUT:
        return _models(path) or None
    if real.name == TARGET_DATA:
        return _target_data(path, given)
    return [path] if real.parent.name == MODEL_OUTPUT else None


def _models(folder: Path) -> list[Path]:
    return [path for path in _tables_in(folder) if path.is_dir()]


def _tables_in(folder: Path) -> list[Path]:
    return [path for path in sorted(folder.iterdir()) if not is_hidden(path.name) and files_of(str(path))]


def _target_data(folder: Path, given: Given) -> list[Path]:
    if given.outcomes:
        return []
    readable = files_of(str(folder))
    tables = [path for path in _tables_in(folder) if path.is_dir() or path in readable]
    for standard in ("time-series", "oracle-output"):
        if found := [path for path in tables if path.name.split(".")[0] == standard]:
            return found[:1]
    if len(tables) > 1:
        raise undecided(f"Which file in {folder} holds the outcomes?", "Say which with --outcomes.")
    return tables


def rounds_as_folders(paths: Sequence[Path]) -> list[Path]:
    """A shell spells out model-output/*/*.csv, whose files are the rounds of a model and no rivals."""
    whole = {os.path.abspath(path) for path in paths}
    tables = []
    for path in paths:
        is_round = path.is_file() and Path(os.path.abspath(path)).parent.parent.name == MODEL_OUTPUT
        if not is_round or sum(other.parent == path.parent for other in paths) == 1:
            tables.append(path)
        elif path.parent not in tables:
            if not whole.issuperset(map(os.path.abspath, files_of(str(path.parent)))):
                question = f"Some of the files in {path.parent} are given, and a model is read from its whole folder."
                raise undecided(question, "Give the folder, and choose rounds as in --where reference_date=FROM..TO.")
            tables.append(path.parent)
    return tables
