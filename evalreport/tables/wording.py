"""The phrases that messages about data share."""

from collections.abc import Iterable
from itertools import islice

EXAMPLES = 5


def quoted(value: str) -> str:
    return repr(value if len(value) <= 80 else value[:77] + "...")


def listing(items: Iterable[str], total: int, limit: int = EXAMPLES) -> str:
    """The first few items, and how many more there are."""
    shown = list(islice(items, limit))
    if total > len(shown):
        shown.append(f"{total - len(shown):,} more")
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))
