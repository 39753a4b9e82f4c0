"""Looks for codes for missing values in rows from all the pieces: those with a suspect value, and some of the rest."""

from collections.abc import Collection

import numpy as np

from evalreport.tables.layouts.parts import ColumnKey, keyed
from evalreport.tables.parsing.codes import suspects_among
from evalreport.tables.parsing.numbers import read_numbers
from evalreport.tables.pieces.fragments import Fragment, fragments_of
from evalreport.tables.pieces.outline import Outline
from evalreport.tables.table import Table

_SAMPLED_CELLS = 5_000_000
_ROWS_OF_A_SUSPECT = 200  # from each piece


def columns_with_suspects(outline: Outline) -> set[ColumnKey]:
    """Labels too, since they may be cut into bins or compared with a range."""
    if outline.written.blank == ():
        return set()
    found = {key for key, numbers in outline.survey.ranges.items() if numbers.may_hold_code}
    for (key, _), cells in outline.survey.cells.items():
        if key in outline.labels and suspects_among(read_numbers(cells.values, outline.written).values)[0]:
            found.add(key)
    return found


def stride_for(outline: Outline) -> int:
    return 1 + outline.starts[-1] * len(outline.pieces[0].types) // _SAMPLED_CELLS


def excerpt_of(table: Table, piece: int, columns: Collection[ColumnKey], stride: int) -> list[Fragment]:
    is_chosen = np.zeros(len(table), bool)
    is_chosen[::stride] = True
    for key, position in keyed(tuple(table.header)).items():
        if key in columns and len(table):
            values = table.numbers_as_written(position).values
            suspects, rest = suspects_among(values)
            ends = [np.fmin.reduce(rest), np.fmax.reduce(rest)] if len(rest) else []
            for value in (*suspects, *ends):
                is_chosen[np.flatnonzero(values == value)[: _ROWS_OF_A_SUSPECT if value in suspects else 1]] = True
    fragment = fragments_of(table, piece, np.where(is_chosen, 0, 1), 1)[0]
    return [fragment] if fragment else []


def codes_in(outline: Outline, excerpt: list[Fragment], columns: Collection[ColumnKey]) -> dict[ColumnKey, list[float]]:
    table = outline.table(excerpt)
    chosen = {key: position for position, key in enumerate(outline.names) if key in columns}
    return {key: Table.codes_for_blanks(table, at, table.numbers_as_written(at)) for key, at in chosen.items()}
