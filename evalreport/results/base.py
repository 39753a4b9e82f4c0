"""What every record is made of."""

import math
from typing import Annotated, TypeAlias

from pydantic import AfterValidator, BaseModel, ConfigDict


def _finite(value: float | None) -> float | None:
    """JSON has no NaN, and no reader wants −0."""
    return value + 0.0 if value is not None and math.isfinite(value) else None


Number: TypeAlias = Annotated[float | None, AfterValidator(_finite)]


class Record(BaseModel):
    """A field that an earlier release did not write needs a default, so that its files still open."""

    model_config = ConfigDict(frozen=True, defer_build=True)


class Estimate(Record):
    """A value with its interval. The bounds are null where the data is too little for one."""

    value: Number
    low: Number
    high: Number

    @property
    def reason(self) -> None:
        return None


class Undefined(Record):
    """A score that does not exist, with why, and on how many cases."""

    value: None = None
    reason: str
    cases: int | None = None

    @property
    def low(self) -> None:
        return None

    @property
    def high(self) -> None:
        return None


Score: TypeAlias = Estimate | Undefined
