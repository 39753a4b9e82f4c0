"""Columns and rows that are sides of one forecast, and so no rivals: its quantiles, and its steps ahead."""

import re
from collections import defaultdict
from itertools import pairwise

import numpy as np

from evalreport.starter.dialogue.asking import undecided
from evalreport.starter.guessing import names
from evalreport.starter.guessing.columns import File, without
from evalreport.starter.guessing.names import named, words
from evalreport.tables.wording import listing, quoted

_QUANTILE = re.compile(
    r"(?P<stem>.*?)(?<![a-z\d.])(?P<mark>q|quantile|percentile|pct|p)?[-_ =]?"
    r"(?P<level>\d*\.\d+|\d+)(?P<percent>%)?[\])]?",
    re.IGNORECASE,
)
_STEP = re.compile(r"(?P<stem>.*?)_?(?P<step>\d+)(?P<rest>(_?[a-z]+)*)")
_STEP_WORD = re.compile(r"(^|_)(h|t|t_plus|steps?|lead|horizon|ahead|lag|d|day|week|wk|month)(_|$)")
_FORECAST_WORD = re.compile(r"(y_?hat|fc|fcst|forecast)$")
_MOST_LEVELS = 200


def point_forecasts(file: File, columns: list[str]) -> list[str]:
    """Without quantiles. A forecast that has no column for its point is represented by its median."""
    kept = columns
    by_words = {words(name): name for name in columns}
    for stem, levels in _quantile_families(file, columns).items():
        centres = [words(f"{stem} {word}") for word in ("", "mean", "point", "median")]
        points = [by_words[centre] for centre in centres if centre in by_words]
        if len(levels) == 1 and not points:
            continue  # a model that aims at one quantile
        points += [name for name, level in levels.items() if level == 0.5]
        if not points and (stem or not named(names.PREDICTION, without(columns, levels))):
            question = f"In {file.path}, {_listed(list(levels))} are quantiles of one forecast, with no median or mean."
            raise undecided(question, "Only point forecasts are scored. Give --model once for each model's column.")
        kept = without(kept, without([*levels, *points], points[:1]))
    return kept


def _quantile_families(file: File, columns: list[str]) -> dict[str, dict[str, float]]:
    families: dict[str, dict[str, float]] = defaultdict(dict)
    plainly_marked = set()
    for name in columns:
        if not (found := _QUANTILE.fullmatch(name)):
            continue
        stem, mark, digits = words(found["stem"]), (found["mark"] or "").lower(), found["level"]
        is_fraction = digits.startswith(("0.", ".")) and not found["percent"]
        whole = 1000 if len(digits) == 3 and digits.isdigit() else 100  # q975 and q025
        level = float(digits) if is_fraction else float(digits) / whole
        if 0 < level < 1 and (is_fraction or mark or found["percent"]):
            families[stem][name] = level
            if (mark not in ("", "p") and len(digits) > 1) or not (stem or mark):
                plainly_marked.add(stem)
    # `p1` and `ridge_0.1` may as well be models, unless each row rises with the number.
    return {stem: levels for stem, levels in families.items() if stem in plainly_marked or _rise(file, levels)}


def _rise(file: File, levels: dict[str, float]) -> bool:
    if len(levels) < 2 or max(levels.values()) < 0.5:
        return False
    values = [file.table.numbers(name).values for name in sorted(levels, key=levels.__getitem__)]
    return bool(np.mean(values[0] > values[-1]) < 0.02)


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


def refuse_quantile_rows(file: File) -> None:
    for name in named(names.QUANTILE_LEVEL, file.cells):
        if 1 < file.variety(name) <= min(_MOST_LEVELS, len(file.table) / 2):
            question = f"{file.path} has a row for each quantile, by {quoted(name)}, which `init` cannot set up."
            remedy = "Save only the median's rows, or write the config by hand and choose them with `where`."
            raise undecided(question, remedy)


def _listed(columns: list[str]) -> str:
    return listing(map(quoted, columns), len(columns), 4)
