"""Where metrics are undefined."""

from __future__ import annotations

from typing import TYPE_CHECKING

from evalreport.metrics.record import Offence, Restriction
from evalreport.support.phrases import agree, count

if TYPE_CHECKING:
    from evalreport.metrics.batch import Batch
    from evalreport.sample import Flags

OVERFLOW = "its value is too large to compute"


def _are(offence: Offence, noun: str, whose: str = "") -> str:
    return f"{count(offence.cases, noun)}{whose} {agree(offence.cases, 'is', 'are')}"


def _lacks_scale(batch: Batch) -> Flags:
    import numpy as np

    return np.full(len(batch.actual), not batch.has_scale)


def _is_unscalable(batch: Batch) -> Flags:
    return ~(batch.mase_scale > 0) if batch.has_scale else ~_lacks_scale(batch)


def _unscalable(offence: Offence) -> str:
    whose = "" if offence.groups is None else f" of {count(offence.groups, 'group')}"
    return f"the history{whose} is flat or too short"


CONSTANT_ACTUALS = Restriction(
    lambda batch: batch.actual == batch.outcomes.least, lambda offence: "the actuals are constant", only_if_all=True
)
ZERO_ACTUAL = Restriction(lambda batch: batch.actual == 0, lambda offence: f"{_are(offence, 'actual')} 0")
ONLY_ZERO_ACTUALS = Restriction(lambda batch: batch.actual == 0, lambda offence: "every actual is 0", only_if_all=True)
NEGATIVE_ACTUAL = Restriction(lambda batch: batch.actual < 0, lambda offence: f"{_are(offence, 'actual')} negative")
NEGATIVE_PREDICTION = Restriction(
    lambda batch: batch.prediction < 0,
    lambda offence: f"{_are(offence, 'prediction', f' of {offence.model}')} negative",
)
UNORDERED_HISTORY = Restriction(_lacks_scale, lambda offence: "the history has no time column to put it in order")
UNSCALABLE_HISTORY = Restriction(_is_unscalable, _unscalable, of_groups=True)
