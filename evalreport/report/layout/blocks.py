"""What a section is made of. Every text in a block is plain text, which the templates escape."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import ClassVar, TypeAlias

from evalreport.report.layout.charts import Plot


@dataclass(frozen=True)
class Mark:
    """A bar, line or point inside a table's cell. Its ends are percentages of the cell's width."""

    shape: str  # bar, faint, line, dot, tick, rule or goal
    start: float
    end: float
    colour: str = ""


@dataclass(frozen=True)
class Cell:
    text: str = ""
    note: str = ""  # in small type under the text
    strong: bool = False
    colour: str = ""  # of a model's swatch
    marks: Sequence[Mark] = ()


class Header(Cell):
    """Heads a column of text."""

    css_class: ClassVar[str] = "t"


class NumberHeader(Header):
    css_class = "n"


class PlotHeader(Header):
    css_class = "p"


@dataclass(frozen=True)
class TableBlock:
    kind: ClassVar[str] = "table"
    caption: str
    headers: Sequence[Header]
    rows: Sequence[Sequence[Cell]]
    note: str = ""
    style: str = ""

    @property
    def is_short(self) -> bool:
        """Whether it is worth keeping on one page, at the price of a gap on the page before."""
        return self.style != "prose" and sum(2 if any(cell.note for cell in row) else 1 for row in self.rows) <= 8


@dataclass(frozen=True)
class Panel:
    title: str  # says what is measured upward
    plot: Plot


@dataclass(frozen=True)
class Key:
    label: str
    colour: str
    stroke: str = "solid"  # or dashed, or area


@dataclass(frozen=True)
class Figure:
    kind: ClassVar[str] = "figure"
    caption: str
    panels: Sequence[Panel]
    keys: Sequence[Key] = ()
    note: str = ""

    @property
    def rows(self) -> list[Sequence[Panel]]:
        """Two panels to a row. Of an odd number, the first has a row to itself."""
        alone = len(self.panels) % 2
        pairs = [self.panels[start : start + 2] for start in range(alone, len(self.panels), 2)]
        return [self.panels[:1], *pairs] if alone else pairs


@dataclass(frozen=True)
class Text:
    kind: ClassVar[str] = "text"
    text: str
    lead: str = ""  # in bold before the text


@dataclass(frozen=True)
class Quote:
    kind: ClassVar[str] = "quote"
    text: str


@dataclass(frozen=True)
class Heading:
    kind: ClassVar[str] = "heading"
    text: str


@dataclass(frozen=True)
class Bullets:
    kind: ClassVar[str] = "bullets"
    items: Sequence[Text]


Block: TypeAlias = TableBlock | Figure | Text | Quote | Heading | Bullets


@dataclass(frozen=True)
class Chapter:
    topic: str  # such as "Scores", above the heading and in the contents
    heading: str  # states the finding
    blocks: Sequence[Block] = field(default_factory=tuple)
    template: str = ""  # for a section with markup of its own


def cells(*texts: str) -> list[Cell]:
    return [Cell(text) for text in texts]


def bullets(texts: Sequence[str]) -> list[Block]:
    return [Bullets([Text(text) for text in texts])] if texts else []


def paragraph(*parts: str | None, lead: str = "") -> list[Block]:
    """Of the sentences that there are, if any."""
    text = " ".join(filter(None, parts))
    return [Text(text, lead)] if text else []


class Ruler:
    """Places values along a cell."""

    def __init__(self, *values: float | None) -> None:
        known = [0.0, *(value for value in values if value is not None)]
        self._least, self._range = min(known), max(known) - min(known)

    def mark(self, shape: str, start: float, end: float | None = None, colour: str = "") -> Mark:
        ends = (start, start if end is None else end)
        left, right = sorted(round(100 * (value - self._least) / (self._range or 1), 2) for value in ends)
        return Mark(shape, left, right, colour)
