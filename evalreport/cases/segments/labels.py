"""The scored cases' segments, and what the report must say of them."""

import unicodedata
from collections.abc import Mapping, Sequence

import numpy as np

from evalreport.cases.model import Note
from evalreport.cases.segments.bins import Bins
from evalreport.cases.segments.order import MAX_SEGMENT_VALUES, in_natural_order
from evalreport.sample import Ints, Labels
from evalreport.support import overall
from evalreport.support.phrases import count
from evalreport.tables.arrays import Names, pick
from evalreport.tables.parsing.text import Categories
from evalreport.tables.table import Rows, at_rows
from evalreport.tables.wording import quoted

BLANK = "(blank)"


def segments_of(
    columns: Mapping[str, Categories], bins: Mapping[str, Bins], kept: Rows, name_cases: bool
) -> tuple[dict[str, Labels], list[Note]]:
    segments, notes = {}, []
    for column, found in columns.items():
        is_blank = found.blank
        if cut := bins.get(column):
            codes, used = in_use(at_rows(cut.labels.codes, kept))
            segments[column] = Labels(codes, _with_blank_named([cut.labels.names[code] for code in used]))
            is_blank = cut.labels.codes == cut.labels.count - 1
        else:
            segments[column] = labels_of(at_rows(found.codes, kept), found)
        if cut and not cut.is_declared:
            message = (
                f"The column {column} has many different numbers, so it was cut into bins of about a fifth of the "
                "cases each. The config's `bins` sets other edges, and `bins: []` keeps every value."
            )
            notes.append(Note("binned_segment", message))
        if blank := overall.count((column, "blank"), at_rows(is_blank, kept)):
            shown = segments[column].names[-1]
            message = f"The column {column} is blank in {count(blank, 'case')}, shown as the segment {shown}."
            notes.append(Note("blank_segment", message, cases=blank))
        if twins := near_twins(segments[column].names):
            named = f": {twins}" if name_cases else ", since they differ only in their letters' case or form"
            message = f"The column {column} has values that may be one, but count as different segments{named}."
            notes.append(Note("similar_segments", message))
    return segments, notes


def labels_of(codes: Ints, column: Categories) -> Labels:
    """Some of a column's codes, in natural order unless they are too many to show."""
    codes, used = in_use(codes)
    if len(used) > MAX_SEGMENT_VALUES:
        return Labels(codes, Names(pick(column.names, used)))
    names = pick(column.names, used).to_pylist()
    order = in_natural_order(names)
    return Labels(np.argsort(order).astype(np.int32)[codes], _with_blank_named([names[position] for position in order]))


def in_use(codes: Ints) -> tuple[Ints, Ints]:
    """The codes renumbered without gaps, and the old code of each new one."""
    present = np.zeros(int(codes.max()) + 1, bool)
    present[codes] = True
    used = overall.distinct("labels in use", np.flatnonzero(present))
    if len(used) == used[-1] + 1:
        return codes, used
    return used.searchsorted(np.arange(len(present))).astype(np.int32)[codes], used


def near_twins(names: Sequence[str]) -> str | None:
    """The first two names that differ only in letter case, the letters' width or a closing full stop."""
    seen: dict[str, str] = {}
    for name in names:
        if (twin := seen.setdefault(unicodedata.normalize("NFKC", name).casefold().rstrip("."), name)) != name:
            return f"{quoted(twin)} and {quoted(name)}"
    return None


def _with_blank_named(names: list[str]) -> list[str]:
    blank = BLANK
    while blank in names:
        blank = f"({blank})"
    return [name or blank for name in names]
