"""Names each value in which results differ from what they should be."""

import json
import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from evalreport.errors import AuditError, Problem

_ABSENT = object()
_SENTENCES = ("message", "reason", "because", "objection")


@dataclass(frozen=True)
class Tolerance:
    relative: float = 0
    absolute: float = 0
    sentences: bool = False  # the wording of messages may differ
    added_keys: bool = False  # a later release may give keys that the file lacks
    dropped_keys: bool = False  # or may no longer give some that it has
    remarks: bool = False  # or may have other notices and limits to state


_MOST_LISTED = 200
RECOMPUTED = "recomputing gives"
# Results that match their recorded hash were not edited, so what differs there is the machine or the release.
UNEDITED = Tolerance(relative=1e-6, absolute=1e-12, sentences=True)
EDITED = Tolerance(relative=1e-9)


def refuse(found: Iterable[str], where: str) -> None:
    problems = [Problem(message, where) for message in found]
    if len(problems) > _MOST_LISTED:
        problems[_MOST_LISTED:] = [Problem(f"and {len(problems) - _MOST_LISTED:,} more values differ", where)]
    if problems:
        raise AuditError(*problems)


def differences(given: Any, expected: Any, source: str, tolerance: Tolerance, path: str = "") -> Iterator[str]:
    """`source` says where the expected values come from."""
    if isinstance(given, dict) and isinstance(expected, dict):
        for key in expected | given:
            excused = (
                (tolerance.added_keys and key not in given)
                or (tolerance.dropped_keys and key not in expected)
                or (tolerance.sentences and key in _SENTENCES and isinstance(given.get(key), str))
                or (tolerance.remarks and _are_remarks(given.get(key)) and _are_remarks(expected.get(key)))
            )
            if not excused:
                inner = f"{path}.{key}" if path else key
                yield from differences(given.get(key, _ABSENT), expected.get(key, _ABSENT), source, tolerance, inner)
    elif isinstance(given, list) and isinstance(expected, list | tuple) and len(given) == len(expected):
        for index, pair in enumerate(zip(given, expected, strict=True)):
            yield from differences(*pair, source, tolerance, f"{path}[{index}]")
    elif not _same(given, expected, tolerance):
        yield f"{path} is {_shown(given)}, but {source} {_shown(expected)}"


def _are_remarks(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(item, dict) and "message" in item for item in value)


def _same(given: Any, expected: Any, tolerance: Tolerance) -> bool:
    if isinstance(given, bool) != isinstance(expected, bool):
        return False
    if isinstance(given, float) and isinstance(expected, float):
        return math.isclose(given, expected, rel_tol=tolerance.relative, abs_tol=tolerance.absolute)
    return bool(given == expected)


def _shown(value: Any) -> str:
    text = "absent" if value is _ABSENT else json.dumps(value, ensure_ascii=False)
    return text if len(text) <= 100 else f"{text[:100]}…"
