"""Tells the type checker what the results guarantee."""

from typing import TypeVar

T = TypeVar("T")


def known(value: T | None) -> T:
    """For a field that may be null elsewhere, but not where it is read: the leader's own score, say."""
    assert value is not None
    return value
