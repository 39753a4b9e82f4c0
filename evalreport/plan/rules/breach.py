"""A broken rule."""

from collections.abc import Iterable
from typing import NamedTuple

from evalreport.plan.document import Location


class Breach(NamedTuple):
    location: Location
    message: str
    remedy: str


def nearest(word: str, choices: Iterable[str]) -> str:
    """A remedy that names the closest choice, or lists them."""
    from difflib import get_close_matches

    by_lower = {choice.lower(): choice for choice in choices}
    if close := get_close_matches(word.lower()[:100], by_lower, n=1, cutoff=0.6):
        return f"Did you mean {by_lower[close[0]]!r}?"
    return f"The choices are: {', '.join(list(by_lower.values())[:30])}."
