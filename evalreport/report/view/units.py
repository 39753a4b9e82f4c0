"""The unit of a score, and how it is joined to a number or a title."""

import re

from evalreport.metrics.record import Metric


def unit_of(metric: Metric, outcome: str, currency: str, gap: bool) -> str:
    """`gap` asks for that of a difference between two scores."""
    return {
        "outcome": outcome,
        "squared": outcome and (f"{outcome}²" if outcome.isalpha() else f"({outcome})²"),
        "percent": "percentage points" if gap else "%",
        "currency": currency,
        "none": "",
    }[metric.unit]


def one_of(unit: str) -> str:
    """The unit as it follows "per", or nothing where its singular is not plain."""
    if re.fullmatch("[a-z]{2,}(?:[bcdfgklmnprtwy]|[tlrn]e)s", unit):
        return unit.removesuffix("s")
    return "" if unit.endswith("s") or " " in unit else unit


def quantity(number: str, unit: str) -> str:
    return f"{number}{unit}" if unit in ("", "%") else f"{number} {unit}"


def titled(text: str, unit: str) -> str:
    return f"{text} ({unit})" if unit else text
