"""Whether two conditions of `where` on one column can keep the same row, judged from their words alone."""

import re
from typing import TypeAlias

Allowed: TypeAlias = list[str] | dict[str, str]  # values, or a range with `from` and `to`

_ISO_DATE = re.compile(r"\d{4}(-\d\d){0,2}([ T][\d:.]+)?")


def overlap(one: Allowed, other: Allowed) -> bool:
    """False also where ends cannot be compared, such as dates in a local format. The cases' sketch then decides."""
    if isinstance(one, list) and isinstance(other, list):
        return bool(set(one) & set(other))
    return any(
        _is_in_order(low, other_high) and _is_in_order(other_low, high)
        for low, high in _spans(one)
        for other_low, other_high in _spans(other)
    )


def _spans(allowed: Allowed) -> list[tuple[str, str]]:
    if isinstance(allowed, dict):
        return [(allowed.get("from", ""), allowed.get("to", ""))]
    return [(value, value) for value in allowed]


def _is_in_order(low: str, high: str) -> bool:
    """An open end is empty. An upper end includes all of the day, month or year that it names."""
    if not low or not high or low == high:
        return True
    if _ISO_DATE.fullmatch(low) and _ISO_DATE.fullmatch(high):
        return low.replace("T", " ")[: len(high)] <= high.replace("T", " ")
    try:
        return float(low) <= float(high)
    except ValueError:
        return False
