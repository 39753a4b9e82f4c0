"""A config file or mapping to a checked Plan, or to every problem in it."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, get_args, get_origin

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from evalreport.errors import ConfigError, Problem
from evalreport.metrics.catalogue import METRICS
from evalreport.plan.document import MAX_BYTES, Document, Location, parse
from evalreport.plan.model import Plan, deciding_metrics
from evalreport.plan.rules import breaches, nearest
from evalreport.plan.values import Section

_EXPECTED = {
    "model_type": "a mapping of keys to values",
    "dict_type": "a mapping of keys to values",
    "tuple_type": "a list",
    "string_type": "a single piece of text",
    "float_type": "a number",
    "float_parsing": "a plain number, with a point for decimals",
    "int_type": "a whole number",
    "int_parsing": "a whole number",
}


def load_plan(path: Path) -> Plan:
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
        if len(content) > MAX_BYTES:
            raise ConfigError(Problem("the config is larger than 1 MB, which is the limit", str(path)))
        text = content.decode("utf-8-sig")
    except OSError as error:
        raise ConfigError(Problem(f"the config cannot be read: {error.strerror}", str(path))) from None
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise ConfigError(
            Problem("the config is not UTF-8 text", f"{path}, line {line}", "Save it as UTF-8.")
        ) from None
    return _validate(parse(text, str(path)))


def plan_from_mapping(config: Mapping[str, Any]) -> Plan:
    return _validate(Document("config", dict(config)))


def _validate(document: Document) -> Plan:
    try:
        plan = Plan.model_validate(document.data)
    except ValidationError as error:
        raise ConfigError(*document.problems, *_explain_all(error.errors(), document)) from None
    broken = [Problem(message, document.where(location), remedy) for location, message, remedy in breaches(plan)]
    if document.problems or broken:
        raise ConfigError(*document.problems, *broken)
    return plan


def _explain_all(errors: list[ErrorDetails], document: Document) -> list[Problem]:
    problems = []
    for error in errors:
        location = tuple(
            part for part in error["loc"] if part not in ("<number>", "<column>", "<tiers>", "<bins>", "[key]")
        )
        # A list whose items all failed is also reported as empty, which would only confuse.
        if error["type"] != "too_short" or not error["input"]:
            message, remedy = _explain(error, location)
            problems.append(Problem(message, document.where(location), remedy))
    return problems


def _explain(error: ErrorDetails, location: Location) -> tuple[str, str]:
    kind, value = error["type"], error["input"]
    name = f"`{'.'.join(map(str, location))}`" if location else "the config"
    if kind == "extra_forbidden":
        return f"{name} is not a known key", nearest(str(location[-1]), _section_at(error["loc"][:-1]).model_fields)
    if kind == "missing" and location in (("decision",), ("decision", "primary_metric")):
        remedy = "Choose it before you look at any score. `evalreport metrics` describes the choices."
        return "`decision.primary_metric` is required", remedy
    if kind == "missing" and isinstance(location[-1], int):
        return f"`{'.'.join(map(str, location[:-1]))}` is too short", "Give two numbers, as in [-3, 3]."
    if kind == "missing":
        return f"{name} is required", _section_at(error["loc"][:-1]).model_fields[str(location[-1])].description or ""
    if kind == "too_long":
        return f"{name} has {len(value):,} entries, and the limit is {error['ctx']['max_length']}", ""
    if kind in ("too_short", "string_too_short"):
        return f"{name} is empty", "Give it a value."
    shown = repr(value)[:80] if isinstance(value, str | int | float) else "blank" if value is None else "not valid"
    if kind == "primary_metric":
        if str(value).strip().lower() in METRICS:
            return f"{value} cannot be the primary metric", f"Choose one of: {', '.join(deciding_metrics())}."
        return f"{name} is {shown}", nearest(str(value), deciding_metrics())
    if kind == "literal_error":
        return f"{name} is {shown}", nearest(str(value), re.findall(r"'(.+?)'", error["ctx"]["expected"]))
    if kind in _EXPECTED:
        return f"{name} is {shown}", f"It must be {_EXPECTED[kind]}."
    cause = error["msg"].removeprefix("Value error, ").replace("Input should", "It must")
    return f"{name} is {shown}", f"{cause[0].upper()}{cause[1:]}."


def _section_at(location: Location) -> type[Section]:
    section: type[Section] = Plan
    parts = iter(location)
    for part in parts:
        if isinstance(part, str) and part in section.model_fields:
            found = _sections_in(section.model_fields[part].annotation)
            if get_origin(section.model_fields[part].annotation) is dict:  # its next part is a name of the user's
                next(parts)
            section = found[-1] if len(found) > 1 and "<tiers>" in location else found[0]
    return section


def _sections_in(annotation: Any) -> list[type[Section]]:
    if isinstance(annotation, type) and issubclass(annotation, Section):
        return [annotation]
    return [section for argument in get_args(annotation) for section in _sections_in(argument)]
