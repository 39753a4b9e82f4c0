"""The columns that a `samples` pattern stands for."""

import re
from collections.abc import Sequence
from fnmatch import fnmatchcase

from evalreport.tables.formats.grid import loose_name, tidy_name

_SUMMARY = re.compile(r"(^|[\W_])(mean|avg|median|point|sd|std|var|min|max|lo|hi|low|high|lower|upper|count)([\W_]|$)")


def matching_columns(pattern: str, header: Sequence[str]) -> list[str]:
    """As a shell matches names, but brackets first stand for themselves, since Stan writes `y_rep[1]`."""
    for reading in (pattern.replace("[", "[[]"), pattern):
        for spell in (tidy_name, loose_name):
            if found := [name for name in header if name and fnmatchcase(spell(name), spell(reading))]:
                return found
    return []


def summaries_among(draws: Sequence[str]) -> list[str]:
    """The few columns that are named like a summary of the others, as `ets_mean` is beside `ets_1` and `ets_2`."""
    found = [name for name in draws if _SUMMARY.search(name.lower())]
    return found if len(found) < len(draws) else []
