"""The kinds of value that a config holds, and the shorthand that each accepts."""

import os
from typing import Annotated, Any, TypeVar

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, model_validator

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


def _cell_text(value: Any) -> Any:
    """Python callers may filter on booleans and dates, which a config file would spell as text."""
    if isinstance(value, bool):
        return str(value).lower()
    return value.isoformat() if hasattr(value, "isoformat") else value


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
Cells = Annotated[
    tuple[Annotated[str, BeforeValidator(_cell_text)], ...],
    Field(min_length=1),
    BeforeValidator(_as_list, json_schema_input_type=_Cell | list[_Cell]),
]
Filter = dict[Name, Cells]
Amount = Annotated[float, Field(ge=0, le=1e100)]
