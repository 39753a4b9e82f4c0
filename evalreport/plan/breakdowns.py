"""The ways to regroup a dataset's cases: segments group errors, and levels add up outcomes and forecasts first."""

from itertools import pairwise
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Discriminator, Field, Tag, field_validator, model_validator

from evalreport.plan.roles import key
from evalreport.plan.values import Keyword, Name, Names, Section

LEAD_TIME = "lead time"  # the segments that a backtest gets unasked


class Binned(Section):
    column: Name = key("The column of numbers.", ...)
    bins: tuple[float, ...] = key(
        "The edges. Each bin includes its lower one. [] keeps every value.", ..., max_length=100
    )

    @field_validator("bins")
    @classmethod
    def _edges_ascend(cls, edges: tuple[float, ...]) -> tuple[float, ...]:
        if any(first >= second for first, second in pairwise(edges)):
            raise ValueError("list the edges in rising order, each once")
        return edges


def column_of(segment: str | Binned) -> str:
    return segment if isinstance(segment, str) else segment.column


def _each_once(segments: tuple[str | Binned, ...]) -> tuple[str | Binned, ...]:
    columns = list(map(column_of, segments))
    if twice := next((column for column in columns if columns.count(column) > 1), None):
        raise ValueError(f"{twice!r} is listed twice")
    return segments


def _segment_form(value: Any) -> str:
    return "<bins>" if isinstance(value, dict | Binned) else "<column>"


_Segment = Annotated[Annotated[Name, Tag("<column>")] | Annotated[Binned, Tag("<bins>")], Discriminator(_segment_form)]
Segments = Annotated[
    tuple[_Segment, ...],
    Field(max_length=100),
    AfterValidator(_each_once),
    BeforeValidator(
        lambda value: value if isinstance(value, list | tuple) else [value],
        json_schema_input_type=str | Binned | list[str | Binned],
    ),
]


class Level(Section):
    by: Names | None = key("Adds up the cases that share these columns, the time and the origin. Default: the group.")
    over: Keyword[Literal["horizon", "week", "month", "quarter", "year"]] | None = key(
        "Also adds up over an origin's lead times, or over calendar periods."
    )

    @model_validator(mode="after")
    def _adds_something(self) -> Self:
        if self.by is None and self.over is None:
            raise ValueError("give `by`, `over` or both; the total is `by: []`")
        return self
