"""Reads one table in pieces on the workers, and leaves its rows in the inboxes of their parts."""

import operator
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from evalreport.cases.reading.cache import with_draws
from evalreport.cluster.parts import StoredParts
from evalreport.cluster.routing import Route
from evalreport.cluster.shuffle import Inbox, Shuffle
from evalreport.cluster.workers import Workers
from evalreport.plan.model import Format
from evalreport.sample import Ints
from evalreport.tables.formats.grid import Grid, positions_of
from evalreport.tables.layouts.parts import ColumnKey, Heading, keyed, united
from evalreport.tables.pieces.cutting import Piece
from evalreport.tables.pieces.excerpt import codes_in, columns_with_suspects, excerpt_of, stride_for
from evalreport.tables.pieces.fragments import Fragment, fragments_of
from evalreport.tables.pieces.outline import Outline, PieceRead
from evalreport.tables.pieces.survey import Survey
from evalreport.tables.reading import ColumnRequest, RowsRead, read_rows


@dataclass(frozen=True)
class Wanted:
    """What is read from each piece of a table, and where its rows go."""

    written: Format
    columns: ColumnRequest
    patterns: Collection[str]
    labels: Collection[str]
    route: Route


@dataclass(frozen=True)
class Delivered:
    outline: Outline
    shuffle: Shuffle
    inboxes: Sequence[Inbox]
    rows_by_part: Ints


@dataclass(frozen=True)
class _Found:
    piece: PieceRead
    survey: Survey
    rows_by_part: Ints


@dataclass(frozen=True)
class _Reader:
    piece: Piece
    number: int
    wanted: Wanted
    numbers_as_text: bool = False
    totals: Ints = field(default_factory=lambda: np.zeros(0, np.intp))

    def read(self) -> tuple[Grid, RowsRead]:
        piece, wanted, columns = self.piece, self.wanted, self.wanted.columns
        try:
            grid = piece.stored().grid(wanted.written, columns.required, columns.optional)
            columns = with_draws(columns, wanted.patterns, grid.header)
            if self.numbers_as_text:
                columns = replace(columns, textual=columns.textual | columns.numeric)
            rows = read_rows(grid, piece.path, wanted.written, columns)
        finally:
            piece.require_unchanged()
        if len(self.totals):
            rows.table.mark_totals(np.isin(np.arange(len(rows.table)), self.totals))
        return grid, rows

    def split(self, pieces: int, parts: int) -> tuple[_Found, Sequence[Fragment | None]]:
        (grid, rows), route = self.read(), self.wanted.route
        table = rows.table
        if not (len(table) and all(map(table.has, route.columns))):  # a lack is told once all the headers are known
            part_of_row: Ints = np.full(len(table), parts)
        elif route.columns:
            part_of_row = route.parts(table, parts)
        else:
            part_of_row = np.full(len(table), self.number * parts // pieces)
        labels, textual = (
            {at for name in names for at in grid.positions(name)}
            for names in (self.wanted.labels, self.wanted.columns.textual)
        )
        keys = list(keyed(tuple(grid.header)))
        piece = PieceRead(
            heading=Heading(self.piece.files[0].part.name, grid.header, grid.delimiter),
            sheet=grid.sheet,
            types={keys[at]: column.type for at, column in table.columns.items()},
            numeric={keys[at] for at in rows.numeric if at not in textual},
            rows=len(table),
            row_name=table.row_namer(),
            preview=table.preview,
            totals=table.totals,
            skipped_totals=table.skipped_totals,
        )
        found = _Found(piece, Survey.of(rows, labels), np.bincount(part_of_row, minlength=parts)[:parts])
        return found, fragments_of(table, self.number, part_of_row, parts)

    def find_totals(self) -> dict[int, Ints]:
        return {self.number: np.flatnonzero(self.read()[1].totals())}

    def excerpt(self, columns: Collection[ColumnKey], stride: int) -> list[Fragment]:
        return excerpt_of(self.read()[1].table, self.number, columns, stride)


def deliver(workers: Workers, pieces: Sequence[Piece], wanted: Wanted, parts: int) -> Delivered:
    """Usually in one pass. What only the whole table shows can make it read the pieces again."""
    readers = [_Reader(piece, number, wanted) for number, piece in enumerate(pieces)]
    delivered = _delivered(workers, readers, parts)
    if mixed := _files_read_two_ways(pieces, delivered.outline):
        readers = [replace(one, numbers_as_text=one.piece.files[0].part.name in mixed) for one in readers]
        delivered = _delivered(workers, readers, parts)
    if wanted.written.totals != "keep" and delivered.outline.survey.may_hold_totals:
        filled = [one for one, piece in zip(readers, delivered.outline.pieces, strict=True) if piece.rows]
        totals = StoredParts.of(workers, filled).map_together(_Reader.find_totals).merged(lambda own: own, operator.or_)
        if any(map(len, totals.values())):
            readers = [replace(one, totals=totals.get(one.number, one.totals)) for one in readers]
            delivered = _delivered(workers, readers, parts)
    outline = delivered.outline
    if columns := columns_with_suspects(outline):
        excerpt = StoredParts.of(workers, readers).merged(
            partial(_Reader.excerpt, columns=columns, stride=stride_for(outline))
        )
        return replace(delivered, outline=replace(outline, codes=codes_in(outline, excerpt, columns)))
    return delivered


def _delivered(workers: Workers, readers: Sequence[_Reader], parts: int) -> Delivered:
    shuffle, path, wanted = Shuffle(workers, parts), readers[0].piece.path, readers[0].wanted
    pieces, survey, rows_by_part = [], Survey({}, {}, False), np.zeros(parts, np.int64)
    for found in shuffle.deliver([partial(reader.split, len(readers), parts) for reader in readers]):
        pieces.append(found.piece)
        survey += found.survey
        rows_by_part += found.rows_by_part
    names = united(path, [piece.heading for piece in pieces], [*wanted.columns.required, *wanted.columns.optional])
    keys, header = list(names), list(names.values())
    labels = {keys[at] for name in wanted.labels for at in positions_of(name, header)}
    outline = Outline(path, wanted.written, names, labels, pieces, survey)
    return Delivered(outline, shuffle, shuffle.inboxes(), rows_by_part)


def _files_read_two_ways(pieces: Sequence[Piece], outline: Outline) -> set[str]:
    """A text file's numbers are read from text throughout if any of them must be."""
    first_types: dict[str, Mapping[ColumnKey, object]] = {}
    return {
        read.heading.file
        for piece, read in zip(pieces, outline.pieces, strict=True)
        if piece.stretch and read.rows and first_types.setdefault(read.heading.file, read.types) != read.types
    }
