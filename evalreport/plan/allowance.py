"""An amount by which scores may or must differ: a percentage, or a number in the metric's unit."""

import math
from typing import Any, NamedTuple


class Allowance(NamedTuple):
    amount: float
    is_percent: bool

    @classmethod
    def of(cls, spelled: str) -> "Allowance":
        return cls(float(spelled.removesuffix("%")), spelled.endswith("%"))


def spelled_allowance(value: Any) -> str:
    """One spelling for each amount, so that the plan's digest does not depend on it."""
    try:
        amount, is_percent = Allowance.of(str(value).strip())
    except ValueError:
        amount, is_percent = math.nan, False
    if not math.isfinite(amount):
        raise ValueError("write a percentage such as 2%, or a number in the metric's unit")
    number = repr(amount + 0.0).removesuffix(".0")
    return f"{number}%" if is_percent else number
