"""CSV and TSV. Arrow reads a body with one record on each line; Python's csv module reads or faults the rest."""

import csv
import io
import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.csv

from evalreport.errors import DataError, Problem
from evalreport.plan.model import Format
from evalreport.support.phrases import count
from evalreport.tables.arrays import TEXT, Column, from_strings
from evalreport.tables.formats.grid import HEAD_ROWS, Grid, RowNumbers, find_header, tidy_name
from evalreport.tables.formats.plain_text import as_utf8, occurrences
from evalreport.tables.parsing.numbers import USUAL_BLANKS, declared_decimal
from evalreport.tables.parsing.text import is_blank
from evalreport.tables.wording import EXAMPLES, quoted

_BLOCK = 1 << 21


def open_delimited(content: pa.Buffer, path: str, written: Format, names: Collection[str]) -> Grid:
    content = as_utf8(content, written.encoding, path)
    lines = [line.decode(errors="ignore") for line in islice(_lines(content), 2 * HEAD_ROWS)]
    if not any(line.strip() for line in lines):
        raise DataError(Problem("the file is empty", path, "Export it again."))
    announced = re.fullmatch(r'"?sep=(.)"?\s*', lines[0], re.IGNORECASE)
    usual = ";\t|," if declared_decimal(written) == "," else ",;\t|"
    delimiters = written.delimiter or (announced[1] if announced else usual)
    if not delimiters.isascii() or set(delimiters) & set('"\r\n\0'):
        raise DataError(Problem(f"{delimiters!r} cannot be the delimiter", path, "Use a comma, a semicolon or a tab."))
    top = "".join(lines)
    heads = [_Head.of(lines, mark, names) for mark in delimiters if mark in top or mark == delimiters[0]]
    head = max(heads, key=lambda candidate: candidate.rating)
    start = sum(map(len, islice(_lines(content), head.lines_taken)))
    pointed = head.delimiter == "," and declared_decimal(written) != ","
    body = _Body(content[start:], path, head, pointed)
    return Grid(head.header, body.read, head.preview, "line", head.delimiter)


def _lines(content: pa.Buffer) -> Iterator[bytes]:
    # Latin-1 maps bytes to characters one to one, so this only splits, at any kind of line end.
    for line in io.TextIOWrapper(pa.BufferReader(content), "latin-1", newline=""):
        yield line.encode("latin-1")


def _is_filled(fields: Sequence[str]) -> bool:
    return bool("".join(fields).strip())


@dataclass(frozen=True)
class _Head:
    """The top of the file, as one delimiter splits it."""

    delimiter: str
    rating: tuple[int, ...]
    header: list[str]
    lines_taken: int  # by the header and all above it
    rows: list[list[str]]
    spaced_quotes: bool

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
        spaced = any(f'{delimiter} "' in line or line.startswith(' "') for line in lines[ends[at] :])
        body = [row for row in rows[at + 1 :] if _is_filled(row)]
        return cls(delimiter, rating, [tidy_name(name) for name in rows[at]], ends[at], body, spaced)

    def preview(self) -> list[list[str]]:
        return [[row[at] for row in self.rows[:HEAD_ROWS] if at < len(row)] for at in range(len(self.header))]

    @property
    def width(self) -> int:
        """Fields in a row. The header may differ from all the rows by empty fields at the end of either."""
        widths = {len(row) for row in self.rows}
        if len(widths) != 1 or _is_filled(self.header[min(widths) :]):
            return len(self.header)
        return len(self.header) if any(_is_filled(row[len(self.header) :]) for row in self.rows) else min(widths)


@dataclass(frozen=True)
class _Body:
    content: pa.Buffer
    path: str
    head: _Head
    pointed: bool  # whether a point in a number can only be a decimal point

    def read(self, positions: Sequence[int], numeric: Collection[int]) -> tuple[list[Column], RowNumbers]:
        if len(self.content) and not self.head.spaced_quotes:
            for typed in (numeric, ()) if numeric and self.pointed else ((),):
                with suppress(pa.ArrowInvalid):
                    return self._read_lines(positions, typed), self.head.lines_taken + 1
        return self._read_records(positions)

    def _read_lines(self, positions: Sequence[int], numeric: Collection[int]) -> list[Column]:
        width = self.head.width
        surplus = range(len(self.head.header), width)
        types = {str(at): pa.float64() if at in numeric else TEXT for at in (*positions, *surplus)}
        table = pyarrow.csv.read_csv(
            pa.BufferReader(self.content),
            pyarrow.csv.ReadOptions(
                column_names=[str(at) for at in range(width)], block_size=_BLOCK, use_threads=len(self.content) > _BLOCK
            ),
            pyarrow.csv.ParseOptions(delimiter=self.head.delimiter, ignore_empty_lines=False),
            pyarrow.csv.ConvertOptions(
                column_types=types,
                include_columns=list(types),
                include_missing_columns=True,
                null_values=USUAL_BLANKS,
                check_utf8=False,
            ),
        )
        one_line_each = len(table) == 1 + (occurrences(self.content, "\n") or occurrences(self.content, "\r"))
        if not one_line_each or not all(is_blank(table[str(at)]).all() for at in surplus):
            raise pa.ArrowInvalid("the lines are not regular")
        return [table[str(at)] for at in positions]

    def _read_records(self, positions: Sequence[int]) -> tuple[list[Column], RowNumbers]:
        width, named = self.head.width, len(self.head.header)
        cells: list[list[str]] = [[] for _ in positions]
        numbers, problems, ragged = [], [], 0
        for line, fields in self._records():
            if len(fields) == width and not (width > named and _is_filled(fields[named:])):
                numbers.append(line)
                for column, at in zip(cells, positions, strict=True):
                    column.append(fields[at] if at < width else "")
            elif _is_filled(fields):
                ragged += 1
                if ragged <= EXAMPLES:
                    problems.append(self._ragged(line, fields))
        if ragged > EXAMPLES:
            problems.append(
                Problem(f"{count(ragged - EXAMPLES, 'more row')} with too many or too few fields", self.path)
            )
        if problems:
            raise DataError(*problems)
        return [from_strings(column) for column in cells], np.array(numbers, np.int64)

    def _records(self) -> Iterator[tuple[int, list[str]]]:
        taken: list[str] = []

        def lines() -> Iterator[str]:
            for text in io.TextIOWrapper(pa.BufferReader(self.content), "utf-8", newline=""):
                taken.append(text)
                yield text

        line = self.head.lines_taken + 1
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
            amount, remedy = "many", f"Put quotes around a value that holds {delimiter!r}, such as a decimal comma."
        else:
            amount, remedy = (
                "few",
                "Complete the row, or delete it if it is a note. Check that the file is not cut short.",
            )
        row = quoted(delimiter.join(fields))
        message = f"the row {row} has too {amount} fields: {len(fields)}, under a header of {expected}"
        return Problem(message, f"{self.path}, line {line}", remedy)
