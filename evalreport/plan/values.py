"""The kinds of value that a config holds, and the shorthand that each accepts."""

import os
from collections.abc import Iterable, Set
from datetime import datetime, timedelta
from typing import Annotated, Any, Literal, NamedTuple, TypeVar

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Discriminator, Field, Tag, model_validator

T = TypeVar("T")


class Section(BaseModel):
    """A mapping in the config."""

    model_config = ConfigDict(
        extra="forbid", frozen=True, allow_inf_nan=False, coerce_numbers_to_str=True, defer_build=True
    )

    @model_validator(mode="before")
    @classmethod
    def _blank_means_absent(cls, value: Any) -> Any:
        if value is None:
            return {}
        if isinstance(value, dict):
            return {key: item for key, item in value.items() if item is not None or key not in cls.model_fields}
        return value


class Between(NamedTuple):
    """A range of `where`, with its ends as written. An open end is empty."""

    low: str
    high: str


def _lower(value: Any) -> Any:
    return value.strip().lower() if isinstance(value, str) else value


def _as_list(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


def _distinct(values: tuple[str, ...]) -> tuple[str, ...]:
    for position, value in enumerate(values):
        if values.index(value) < position:
            raise ValueError(f"{value!r} is listed twice")
    return values


def _path_text(value: Any) -> Any:
    return os.fspath(value) if isinstance(value, os.PathLike) else value


def _as_cells(value: Any) -> Any:
    """Python callers may give a set, a range or an array."""
    is_one = isinstance(value, str | bytes | dict) or not isinstance(value, Iterable) or getattr(value, "ndim", 1) == 0
    if is_one:
        return [value]
    return sorted(value, key=str) if isinstance(value, Set) else list(getattr(value, "array", value))


def _cell_text(value: Any) -> Any:
    """Python callers may filter on booleans, times and NumPy's values, which a config file would spell as text."""
    if isinstance(value, bool) or getattr(getattr(value, "dtype", None), "kind", None) == "b":
        return str(value).lower()
    if type(value).__name__ == "timedelta64":
        value = value.astype("m8[us]").item()
    if isinstance(value, timedelta):
        clock = (datetime.min + timedelta(0, value.seconds, value.microseconds)).time()
        return f"{value.days} days {clock.isoformat()}"
    if hasattr(value, "isoformat"):
        return value.isoformat()
    is_library_value = type(value).__module__.partition(".")[0] in ("numpy", "pandas", "uuid")
    return str(value) if is_library_value else value


def _range_ends(value: dict[Any, Any]) -> dict[Any, Any]:
    ends = {end: cell for end, cell in value.items() if cell not in (None, "")}
    if not ends or not ends.keys() <= {"from", "to"}:
        raise ValueError("a range has `from`, `to` or both, and no other key")
    return ends


def _condition_form(value: Any) -> str:
    return "<range>" if isinstance(value, dict) else "<values>"


def _printable(value: str) -> str:
    if any(ord(letter) < 32 or 127 <= ord(letter) < 160 for letter in value):
        raise ValueError("it holds a line break or another control character")
    return value


Keyword = Annotated[T, BeforeValidator(_lower)]
Text = Annotated[str, Field(min_length=1)]
Name = Annotated[str, Field(min_length=1, max_length=1000), AfterValidator(_printable)]
FilePath = Annotated[Name, BeforeValidator(_path_text)]
Names = Annotated[
    tuple[Name, ...],
    Field(max_length=100),
    AfterValidator(_distinct),
    BeforeValidator(_as_list, json_schema_input_type=str | list[str]),
]
_Cell = str | float | bool
_CellText = Annotated[str, BeforeValidator(_cell_text, json_schema_input_type=str | float)]
_CellTexts = tuple[_CellText, ...]
_ONE_OR_MANY = BeforeValidator(_as_cells, json_schema_input_type=_Cell | list[_Cell])
Cells = Annotated[_CellTexts, Field(min_length=1), _ONE_OR_MANY]
Codes = Annotated[_CellTexts, _ONE_OR_MANY]  # an empty list says that there are none
Range = Annotated[dict[Literal["from", "to"], _CellText], BeforeValidator(_range_ends)]
_Condition = Annotated[Cells, Tag("<values>")] | Annotated[Range, Tag("<range>")]
Filter = dict[Name, Annotated[_Condition, Discriminator(_condition_form)]]
Amount = Annotated[float, Field(ge=0, le=1e100)]
