"""The order in which people expect to read a column's values."""

import re
from collections.abc import Sequence

MAX_SEGMENT_VALUES = 10_000

_MONTHS = "january february march april may june july august september october november december"
_WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday"
_SCALES = (
    _MONTHS,
    "jan feb mar apr may jun jul aug sep sept oct nov dec",
    _WEEKDAYS,
    "mon tue tues wed thu thur thurs fri sat sun",
    "none very_low low medium med mid middle moderate high very_high",
    "tiny small medium large huge",
    "xxs xs s m l xl xxl",
    "poor fair good very_good excellent",
    "spring summer autumn fall winter",
    "morning afternoon evening night",
)


def in_natural_order(names: Sequence[str]) -> list[int]:
    """The names' positions. A blank comes last."""
    words = [re.sub(r"[ -]", "_", name.casefold()) for name in names]
    for scale in map(str.split, _SCALES):
        if set(words) <= {*scale, ""}:
            ranks = [[*scale, ""].index(word) for word in words]
            return sorted(range(len(names)), key=ranks.__getitem__)
    return sorted(range(len(names)), key=lambda position: natural_order(names[position]))


def natural_order(name: str) -> tuple[int, float, list[str | tuple[int, str]], str]:
    """A sort key that puts -1.5 before 2, 2 before 10, and week 2 before week 10."""
    if re.fullmatch(r"[-+]?[1-9][0-9]{0,2}(,[0-9]{3})+(\.[0-9]+)?", name):
        return 0, float(name.replace(",", "")), [], name
    if re.fullmatch(r"[-+−]?([0-9]+|[0-9]*[.,][0-9]+)(e[-+][0-9]+)?", name):
        return 0, float(name.replace(",", ".").replace("−", "-")), [], name
    parts = re.split(r"([0-9]+)", name.casefold())
    pieces = [
        (len(part.lstrip("0")), part.lstrip("0")) if position % 2 else part for position, part in enumerate(parts)
    ]
    return 1 if name else 2, 0, pieces, name
