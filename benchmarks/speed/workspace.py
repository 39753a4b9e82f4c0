"""Cached folders of data, each with its config and the scores that it must give."""

import json
import shutil
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import yaml

from benchmarks.speed import data
from evalreport.plan.load import load_plan

CONFIG = "config.yaml"
MANIFEST = "manifest.json"


@dataclass(frozen=True)
class Workspace:
    folder: Path
    inputs: list[str]
    scores: data.Scores

    def reset(self) -> None:
        """Removes the ledger and every output, and reads the inputs so that no run meets a cold disk."""
        for path in self.folder.iterdir():
            if path.name in self.inputs:
                for file in path.iterdir() if path.is_dir() else [path]:
                    _read_through(file)
            elif path.is_dir():
                shutil.rmtree(path)
            elif path.name != MANIFEST:
                path.unlink()


def _read_through(path: Path) -> None:
    with path.open("rb") as file:
        while file.read(1 << 22):
            pass


def prepare(cache: Path, name: str, make: Callable[[Path], data.Made]) -> Workspace:
    """The named folder, made unless it is there already. Delete it to have it made again."""
    folder = cache / "data" / name
    manifest = folder / MANIFEST
    if not manifest.exists():  # It is written last, so a folder without it is unfinished.
        print(f"Making {name}", file=sys.stderr)
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        config, scores = make(folder)
        (folder / CONFIG).write_text(yaml.safe_dump(config, sort_keys=False))
        manifest.write_text(json.dumps({"inputs": sorted(path.name for path in folder.iterdir()), "scores": scores}))
    load_plan(folder / CONFIG)
    return Workspace(folder, **json.loads(manifest.read_text()))


def standard(cache: Path, cases: int, suffix: str = "csv") -> Workspace:
    return prepare(cache, f"{suffix}-{cases}", lambda folder: data.standard(folder, cases, suffix))
