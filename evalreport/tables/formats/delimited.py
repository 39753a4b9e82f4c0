"""CSV and TSV. Arrow reads every body. One that is not a record on each line is first tidied, or faulted."""

import csv
import io
import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice, pairwise

import numpy as np
import pyarrow as pa
import pyarrow.csv

from evalreport.errors import DataError, Problem
from evalreport.sample import Ints
from evalreport.support.phrases import count
from evalreport.tables.arrays import TEXT, Column, occurs_in
from evalreport.tables.formats.grid import (
    FOOT_ROWS,
    HEAD_ROWS,
    Grid,
    RawFile,
    RowNamer,
    Stretch,
    counted_from,
    find_header,
    footer_length,
    numbered,
    tidy_name,
)
from evalreport.tables.formats.plain_text import as_utf8, occurrences
from evalreport.tables.parsing.numbers import USUAL_BLANKS, declared_decimal
from evalreport.tables.parsing.text import is_blank
from evalreport.tables.wording import EXAMPLES, quoted

_BLOCK = 1 << 21
_TAIL = 1 << 16  # bytes in which to look for notes under the table


def open_file(file: RawFile) -> Grid:
    stretch = file.stretch or Stretch(0, len(file.content), 0)
    content, flaws = as_utf8(replace(file, content=file.content[: stretch.top if stretch.start else stretch.stop]))
    lines = _first_lines(content)
    if not any(line.strip() for line in lines):
        raise DataError(Problem("the file is empty", file.path, "Export it again."))
    head = _best_head(lines, file)
    start, lines_before = len("".join(lines[: head.lines_taken]).encode()), head.lines_taken
    if stretch.start:
        content, flaws_below = as_utf8(replace(file, content=file.content[stretch.start : stretch.stop]))
        start, lines_before, flaws = 0, stretch.rows_before, flaws | flaws_below
    if stretch.stop == len(file.content) and (end := start + _end_of_table(content[start:], head)) < len(content):
        content = content[:end]
        if not stretch.start:
            head = _Head.of(_first_lines(content), head.delimiter, file.names)
            lines_before = head.lines_taken
    pointed = head.delimiter == "," and declared_decimal(file.written) != ","
    body = _Body(content[start:], file.path, head, pointed, lines_before + 1)
    return Grid(head.header, body.read, head.preview, body.may_match, head.delimiter, flaws=flaws)


def _lines(content: pa.Buffer) -> Iterator[str]:
    return io.TextIOWrapper(pa.BufferReader(content), "utf-8", newline="")


def _first_lines(content: pa.Buffer) -> list[str]:
    return list(islice(_lines(content), 2 * HEAD_ROWS))


def _is_filled(fields: Sequence[str]) -> bool:
    return bool("".join(fields).strip())


def _best_head(lines: list[str], file: RawFile) -> "_Head":
    announced = re.fullmatch(r'"?sep=(.)"?\s*', lines[0], re.IGNORECASE)
    given = file.written.delimiter or (announced[1] if announced else None)
    if given and (not given.isascii() or given in '"\r\n\0'):
        raise DataError(Problem(f"{given!r} cannot be the delimiter", file.path, "Use a comma, a semicolon or a tab."))
    delimiters = given or (";\t|," if declared_decimal(file.written) == "," else ",;\t|")
    top = "".join(lines)
    heads = [_Head.of(lines, mark, file.names) for mark in delimiters if mark in top or mark == delimiters[0]]
    best = max(heads, key=lambda head: head.rating)
    if not given and len(best.header) == 1:  # spaces also stand inside values, so they are the last resort
        spaced = _Head.of(lines, " ", file.names)
        is_even = len(spaced.header) > 1 and {len(row) for row in spaced.rows} == {spaced.width}
        if is_even and (spaced.rating[0] > best.rating[0] or not file.names):
            return spaced
    return best


def _end_of_table(body: pa.Buffer, head: "_Head") -> int:
    """Where the body ends without the notes under it."""
    lines = body[max(0, len(body) - _TAIL) :].to_pybytes().splitlines(keepends=True)[1:][-FOOT_ROWS:]
    with suppress(csv.Error):
        rows = (next(csv.reader([line.decode()], delimiter=head.delimiter)) for line in reversed(lines))
        notes = b"".join(lines[len(lines) - footer_length(rows, len(head.header)) :])
        if notes and notes.count(b'"') % 2 == 0:  # or else they are the end of a quoted field
            end = len(body) - len(notes)
            return end - (2 if body[end - 2 : end].to_pybytes() == b"\r\n" else 1)
    return len(body)


@dataclass(frozen=True)
class _Head:
    """The top of the file, as one delimiter splits it."""

    delimiter: str
    rating: tuple[int, ...]
    header: list[str]
    lines_taken: int  # by the header and all above it
    rows: list[list[str]]

    @classmethod
    def of(cls, lines: list[str], delimiter: str, names: Collection[str]) -> "_Head":
        reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
        rows, ends = [[""]], [0]
        with suppress(csv.Error):
            for row in reader:
                rows.append(row)
                ends.append(reader.line_num)
        at, rating = find_header(rows[1 : HEAD_ROWS + 1], names)
        at = min(at + 1, len(rows) - 1)
        header = [tidy_name(name) for name in rows[at]]
        body = [row for row in rows[at + 1 :] if _is_filled(row)]
        if len(lines) == 2 * HEAD_ROWS:
            body = body[:-1]  # it may be cut off inside a quoted field
        if _have_row_names(body, len(header), delimiter, quoted_first=lines[-1].startswith('"')):
            header.insert(0, "")
        return cls(delimiter, rating, header, ends[at], body)

    def preview(self) -> list[list[str]]:
        return [[row[at] for row in self.rows[:HEAD_ROWS] if at < len(row)] for at in range(len(self.header))]

    @cached_property
    def width(self) -> int:
        """Fields in a row. The header may differ from all the rows by empty fields at the end of either."""
        widths = {len(row) for row in self.rows}
        if len(widths) != 1 or _is_filled(self.header[min(widths) :]):
            return len(self.header)
        return len(self.header) if any(_is_filled(row[len(self.header) :]) for row in self.rows) else min(widths)


def _have_row_names(rows: list[list[str]], named: int, delimiter: str, quoted_first: bool) -> bool:
    """R starts each row with a name that has no heading. A comma inside a number must not pass for that."""
    if {len(row) for row in rows} != {named + 1} or not any(row[-1].strip() for row in rows):
        return False
    first, *others = zip(*rows, strict=True)
    if len(set(first)) < len(first):
        return False
    is_numbered = all(name.isdigit() for name in first)
    if delimiter != "," or (quoted_first and is_numbered):
        return is_numbered or quoted_first or delimiter == "\t"
    counts_rows = first == tuple(str(number + 1) for number in range(len(first)))
    columns = others if counts_rows or quoted_first else [first, *others]
    split_number = re.compile(r"[-+]?\d+,(\d+|\d{3}\.\d+)")
    may_be_split = (
        all(split_number.fullmatch(f"{left},{right}") for left, right in zip(*pair, strict=True))
        for pair in pairwise(columns)
    )
    return (is_numbered or quoted_first) and not any(may_be_split)


@dataclass(frozen=True)
class _Body:
    content: pa.Buffer
    path: str
    head: _Head
    pointed: bool  # whether a point in a number can only be a decimal point
    first_line: int

    def may_match(self, positions: Sequence[int], pattern: str) -> Sequence[int]:
        return positions if positions and occurs_in(self.content, pattern) else []

    def read(self, positions: Sequence[int], numeric: Collection[int]) -> tuple[list[Column], RowNamer]:
        if self._line_count:
            with suppress(pa.ArrowInvalid):
                columns = self._parsed(self.content, positions, numeric, multiline=False)
                if len(columns[0]) == self._line_count:
                    return columns, counted_from("line", self.first_line)
        content, lines = self._tidied
        if not len(lines):
            return [pa.nulls(0, TEXT) for _ in positions], numbered("line", lines)
        return self._parsed(content, positions, numeric, multiline=True), numbered("line", lines)

    @cached_property
    def _has_quotes(self) -> bool:
        return occurrences(self.content, '"') > 0

    @cached_property
    def _line_count(self) -> int:
        """0 for a body that is empty, or that has spaces before its quotes, which Arrow would take for text."""
        spaced_quote = rf'(^|[\r\n\x{ord(self.head.delimiter):02x}]) +"'
        if not len(self.content) or (self._has_quotes and occurs_in(self.content, spaced_quote)):
            return 0
        return 1 + (occurrences(self.content, "\n") or occurrences(self.content, "\r"))

    def _parsed(
        self, content: pa.Buffer, positions: Sequence[int], numeric: Collection[int], multiline: bool
    ) -> list[Column]:
        surplus = range(len(self.head.header), self.head.width)

        def parse(typed: Collection[int]) -> pa.Table:
            types = {str(at): pa.float64() if at in typed else TEXT for at in (*positions, *surplus)}
            return pyarrow.csv.read_csv(
                pa.BufferReader(content),
                pyarrow.csv.ReadOptions(
                    column_names=[str(at) for at in range(self.head.width)],
                    block_size=_BLOCK,
                    use_threads=len(content) > _BLOCK,
                ),
                pyarrow.csv.ParseOptions(
                    delimiter=self.head.delimiter,
                    quote_char='"' if multiline or self._has_quotes else False,  # looking for none is quicker
                    newlines_in_values=multiline,
                    ignore_empty_lines=False,
                ),
                pyarrow.csv.ConvertOptions(
                    column_types=types,
                    include_columns=list(types),
                    include_missing_columns=True,
                    null_values=USUAL_BLANKS,
                    check_utf8=False,
                ),
            )

        try:  # numbers that Arrow reads itself take a fifth less time than by way of text, and 8 bytes each
            table = parse(numeric if self.pointed else ())
        except pa.ArrowInvalid:
            table = parse(())
        if not all(is_blank(table[str(at)]).all() for at in surplus):
            raise pa.ArrowInvalid("a row has too many fields")
        return [table[str(at)] for at in positions]

    @cached_property
    def _tidied(self) -> tuple[pa.Buffer, Ints]:
        """The records written again in plain form, and the line on which each starts."""
        width, named = self.head.width, len(self.head.header)
        text = io.StringIO()
        writer = csv.writer(text, delimiter=self.head.delimiter)
        lines, problems, ragged = [], [], 0
        for line, fields in self._records():
            if len(fields) == width and not _is_filled(fields[named:]):
                lines.append(line)
                writer.writerow(fields)
            elif not fields and width == 1:  # in a lone column, a blank row is a blank value
                lines.append(line)
                writer.writerow([""])
            elif _is_filled(fields):
                ragged += 1
                if ragged <= EXAMPLES:
                    problems.append(self._ragged(line, fields))
        if ragged > EXAMPLES:
            message = f"{count(ragged - EXAMPLES, 'more row')} with too many or too few fields"
            problems.append(Problem(message, self.path))
        if problems:
            raise DataError(*problems)
        return pa.py_buffer(text.getvalue().encode()), np.array(lines, np.int64)

    def _records(self) -> Iterator[tuple[int, list[str]]]:
        taken: list[str] = []

        def lines() -> Iterator[str]:
            for text in _lines(self.content):
                taken.append(text)
                yield text

        line = self.first_line
        try:
            for fields in csv.reader(lines(), delimiter=self.head.delimiter, skipinitialspace=True):
                if len(taken) > 1:  # a stray quote would swallow the rows that follow it
                    list(csv.reader(taken, delimiter=self.head.delimiter, skipinitialspace=True, strict=True))
                yield line, fields
                line += len(taken)
                taken.clear()
        except csv.Error:
            message = f"a quotation mark is not closed, or a field is over {csv.field_size_limit():,} characters long"
            remedy = 'Close the quote. Inside a quoted field, write a quotation mark twice: "a 12"" pipe".'
            raise DataError(Problem(message, f"{self.path}, line {line}", remedy)) from None

    def _ragged(self, line: int, fields: list[str]) -> Problem:
        expected, delimiter = len(self.head.header), self.head.delimiter
        if len(fields) > expected:
            amount = "many"
            remedy = (
                f"Put quotes around a value that holds {delimiter!r}, such as a decimal comma. "
                "If the first field is a row's name, give it a heading."
            )
        else:
            amount = "few"
            remedy = "Complete the row, or delete it if it is a note. Check that the file is not cut short."
        row = quoted(delimiter.join(fields))
        message = f"the row {row} has too {amount} fields: {len(fields)}, under a header of {expected}"
        return Problem(message, f"{self.path}, line {line}", remedy)
