"""What a file of attributes and a backtest offer: segments, and levels of aggregation."""

import numpy as np

from evalreport.starter.dialogue.asking import choose, listed
from evalreport.starter.draft import AS_GIVEN, Draft, Setting
from evalreport.starter.guessing import structure
from evalreport.starter.guessing.columns import File, without
from evalreport.starter.guessing.roles import Files
from evalreport.starter.options import Given
from evalreport.tables.parsing.times import DAY, UNKNOWN

_SPANS = {"day": (1, 1), "week": (7, 7), "quarter": (84, 93), "year": (358, 372)}  # in days
_MOST_ATTRIBUTES = 8
_WHY = "outcomes and forecasts are also added up; remove this if such sums mean nothing"


def coarse_attributes(file: File, keys: list[str], remarks: list[str]) -> list[str]:
    columns = without([*file.labels, *file.whole_numbers], [*keys, *file.row_numbers])
    coarse = structure.coarse(file, columns, len(file.table) - 1)[:_MOST_ATTRIBUTES]
    if others := without(file.cells, [*keys, *coarse, *file.row_numbers]):
        remarks.append(f"Further attributes, which `segments` and `levels` may name: {listed(others)}.")
    return coarse


def offer_levels(draft: Draft, files: Files, when: structure.TimeColumns, attributes: list[str], given: Given) -> None:
    """A hub's places often contain each other, and its medians do not add up, so there they are only offered."""
    levels: dict[str, dict[str, str | list[str]]] = {name: {"by": [name]} for name in attributes}
    group = draft.dataset.get("group")
    has_several_series = group and files.outcomes.variety(group.value) > 1
    if when.time and has_several_series and (when.origin or attributes or given.levels):
        levels.setdefault("total", {"by": []})
    backtest = next((file for file in (files.outcomes, *files.predictions) if file.find(when.origin or "")), None)
    if backtest and (span := _span(backtest, when)):
        levels.setdefault(span, {"over": "horizon"})
    if not levels:
        return
    in_rows = any(file.row_label for file in (files.outcomes, *files.predictions))
    is_usual = bool(when.time and not in_rows and (has_several_series or attributes) and draft.has_points)
    if given.levels == "yes":
        draft.set("levels", levels, AS_GIVEN)
    elif given.levels is None and is_usual and _is_wanted(list(levels)):
        draft.set("levels", levels, _WHY)
    elif draft.has_points:
        draft.offers["levels"] = Setting(levels, "to score sums of the point forecasts too, if the outcome adds up")


def _is_wanted(levels: list[str]) -> bool:
    question = f"The winner can change once forecasts are added up. Score these levels too: {listed(levels)}?"
    return choose(question, ["Yes: the outcome adds up, as sales do", "No: it does not, as prices do not"]) != 1


def _span(file: File, when: structure.TimeColumns) -> str | None:
    """What to call all the lead times of an origin together. None where there is only one."""
    time = file.find(when.time or "")
    if not time or not when.origin:
        return None
    times, origins = file.table.times(time), file.table.categories(when.origin).codes
    steps = np.unique(times.values[origins == origins.max()])
    steps = steps[steps != UNKNOWN]
    if len(steps) < 2:
        return None
    days = np.diff(steps).mean() * len(steps) / DAY if times.kind == "dates" else 0
    return next((name for name, (least, most) in _SPANS.items() if least <= days <= most), "horizon")
