"""A config key, and its role. One with no mark belongs to the registered plan while it differs from its default."""

from enum import Enum, auto
from typing import Annotated, Any, TypeVar

from pydantic import Field
from pydantic.fields import FieldInfo

T = TypeVar("T")


class Role(Enum):
    PLAN = auto()
    FILLED = auto()
    LABEL = auto()
    STORAGE = auto()


# What the report shows, but what decides nothing.
Label = Annotated[T, Role.LABEL]
# Where the inputs are and how they are written. Fingerprints watch the values themselves.
Storage = Annotated[T, Role.STORAGE]
# In the plan even at its default. Never mark a new key so: old plans would lose their digests.
Filled = Annotated[T, Role.FILLED]


def key(description: str, default: Any = None, **limits: Any) -> Any:
    return Field(default, description=description, **limits)


def role_of(field: FieldInfo) -> Role:
    return next((mark for mark in field.metadata if isinstance(mark, Role)), Role.PLAN)
