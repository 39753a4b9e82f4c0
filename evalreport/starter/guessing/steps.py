"""Columns that are steps ahead of one forecast, and so no rivals."""

import re
from collections import defaultdict
from itertools import pairwise

import numpy as np

from evalreport.starter.dialogue.asking import undecided
from evalreport.starter.guessing import names
from evalreport.starter.guessing.columns import File
from evalreport.starter.guessing.names import named, words
from evalreport.tables.wording import listing, quoted

_STEP = re.compile(r"(?P<stem>.*?)_?(?P<step>\d+)(?P<rest>(_?[a-z]+)*)")
_STEP_WORD = re.compile(r"(^|_)(h|t|t_plus|steps?|lead|horizon|ahead|lag|d|day|week|wk|month)(_|$)")
_FORECAST_WORD = re.compile(r"(y_?hat|fc|fcst|forecast)$")


def refuse_steps(file: File, columns: list[str]) -> None:
    families: dict[tuple[str, str], dict[int, str]] = defaultdict(dict)
    for name in columns:
        if found := _STEP.fullmatch(words(name)):
            families[found["stem"], found["rest"]][int(found["step"])] = name
    for (stem, rest), steps in families.items():
        ordered = [steps[step] for step in sorted(steps)]
        if len(ordered) > 1 and _are_steps(file, f"{stem}_{rest}".strip("_"), ordered):
            question = f"In {file.path}, {_listed(ordered)} look like steps ahead of one forecast, not rival models."
            remedy = (
                "`init` cannot set up steps that stand in columns. Give --model once for each model's column at one "
                "step, or save a row for each time and origin. If they are rivals after all, name each with --model."
            )
            raise undecided(question, remedy)


def _are_steps(file: File, stem: str, columns: list[str]) -> bool:
    if _STEP_WORD.search(stem):
        return True
    if _FORECAST_WORD.fullmatch(stem) and (file.dates or named(names.TIME, file.cells)):
        return True
    if columns[0] == "F1" and len(columns) > 6:  # as in a submission to the M5 competition
        return True
    # Each further step ahead starts one row later.
    starts = [int(np.isnan(file.table.numbers(name).values).argmin()) for name in columns]
    return all(later == earlier + 1 for earlier, later in pairwise(starts))


def _listed(columns: list[str]) -> str:
    return listing(map(quoted, columns), len(columns), 4)
