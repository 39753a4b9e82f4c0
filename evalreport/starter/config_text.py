"""A draft as YAML text. Users' names are quoted wherever YAML could read them as anything but text."""

import re
import sys
from textwrap import wrap
from typing import Any

import yaml

from evalreport.plan.model import Dataset
from evalreport.starter.draft import Draft

_POINT_METRICS = {
    "mae": "each unit of error costs the same",
    "rmse": "large misses cost far more",
    "rmsle": "misses matter as ratios",
}
_RANGE_METRICS = {
    "wis": "the whole range matters, and each unit of error costs the same",
    "log_wis": "the whole range matters, and misses matter as ratios",
}
_COST = {"cost": "too high and too low have different prices; add `costs: {over: 1, under: 3}`"}
_PLAIN = re.compile(r"(\.\./)*[^\W\d]([\w./() -]*[\w)])?")
_KEYWORDS = ("null", "true", "false", "yes", "no", "on", "off")
_COMMENT_COLUMN = 30
_WIDTH = 110


def config_text(draft: Draft) -> str:
    lines = [
        "# Written by `evalreport init`. Check each guess, and fill in the blanks.",
        "outcome:",
        _line("  name:", "what is predicted, such as delivery time"),
        _line("  unit:", "such as minutes"),
        "",
        "decision:",
        f"  primary_metric: {draft.metric}" if draft.metric else f"{_metric_choices(draft)}\n  primary_metric:",
        _line("  rationale:", "why this metric; required to register"),
        _line("  baseline:", "the model in use today, if there is one"),
        "",
    ]
    for name, section in draft.sections.items():
        lines += [f"{name}: {inline(section)}", ""]
    lines += ["datasets:", f"  {inline(draft.name)}:"]
    for key in filter(draft.dataset.__contains__, Dataset.model_fields):
        lines += _setting(key, *draft.dataset[key])
    for key, offer in draft.offers.items():
        lines += [f"    # {line.removeprefix('    ')}" for line in _setting(key, *offer)]
    lines += ["", *_models(draft.models), ""]
    # Remarks hold names only as `quoted` spells them, with no line break or control character.
    lines += [f"# {line}" for remark in draft.remarks for line in wrap(remark, _WIDTH)]
    return "\n".join(lines).rstrip("\n") + "\n"


def _metric_choices(draft: Draft) -> str:
    metrics = (_RANGE_METRICS if draft.has_distributions else {}) | (_POINT_METRICS if draft.has_points else {}) | _COST
    width = max(map(len, metrics))
    lines = [
        "Choose the metric from what errors cost, before you see any score:",
        *(f"  {metric:<{width}}  {meaning}" for metric, meaning in metrics.items()),
        "`evalreport metrics` describes these and the others.",
    ]
    return "\n".join(f"  # {line}" for line in lines)


def _setting(key: str, value: Any, why: str) -> list[str]:
    line = f"    {key}: {inline(value)}"
    if isinstance(value, dict) and (key == "levels" or len(line) > _WIDTH):
        return [_line(f"    {key}:", why), *(f"      {inline(name)}: {inline(item)}" for name, item in value.items())]
    return [_line(line, why)]


def _models(models: dict[str, dict[str, Any]]) -> list[str]:
    if any(models.values()):
        return ["models:", *(f"  {inline(name)}: {inline(settings)}" for name, settings in models.items())]
    line = f"models: {inline(list(models))}"
    return [line] if len(line) <= _WIDTH else ["models:", *(f"  - {inline(name)}" for name in models)]


def _line(text: str, comment: str) -> str:
    return f"{text:<{_COMMENT_COLUMN - 2}}  # {comment}" if comment else text


def inline(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{inline(key)}: {inline(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(inline, value)) + "]"
    if not isinstance(value, str):
        return repr(value).removesuffix(".0")
    if _PLAIN.fullmatch(value) and value.lower() not in _KEYWORDS:
        return value
    return yaml.dump(value, default_style='"', allow_unicode=True, width=sys.maxsize).strip()
