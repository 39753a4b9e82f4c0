"""The columns that a `samples` pattern stands for."""

import re
from collections.abc import Sequence

from evalreport.tables.formats.grid import loose_name, tidy_name


def matching_columns(pattern: str, header: Sequence[str]) -> list[str]:
    """Only `*` and `?` are special, since Stan and PyMC write brackets in names. Case counts as in any name."""
    for spell in (tidy_name, loose_name):
        wildcards = re.escape(spell(pattern)).replace(r"\*", ".*").replace(r"\?", ".")
        matcher = re.compile(re.sub(r"(\.\*)+", ".*", wildcards))
        if found := [name for name in header if name and matcher.fullmatch(spell(name))]:
            return found
    return []
