"""A finding that could change the reader's mind, and its claim to a place on page one."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import IntEnum

_MOST_ON_PAGE_ONE = 5


class Bearing(IntEnum):
    """On the decision."""

    BACKGROUND = 0  # never on page one
    QUALIFIES = 1  # on page one if there is room
    WEIGHS = 2  # a reader might decide otherwise
    REVERSES = 3  # for some use, or by some rule, the answer is another
    DECIDES = 4  # it changed the choice, or voids it


@dataclass(frozen=True)
class Catch:
    code: str
    bearing: Bearing
    lead: str  # a few words in bold, such as "Not for totals."
    text: str

    @property
    def words(self) -> int:
        return len(f"{self.lead} {self.text}".split())


def compete(catches: Iterable[Catch], room: int) -> tuple[list[Catch], list[Catch]]:
    """Those for page one and the rest, each by bearing. Whatever weighs on the decision may overrun the `room`."""
    first: list[Catch] = []
    rest: list[Catch] = []
    for catch in sorted(catches, key=lambda catch: -catch.bearing):
        fits = catch.bearing >= Bearing.WEIGHS or (catch.bearing == Bearing.QUALIFIES and catch.words <= room)
        if fits and len(first) < _MOST_ON_PAGE_ONE:
            first.append(catch)
            room -= catch.words
        else:
            rest.append(catch)
    return first, rest
