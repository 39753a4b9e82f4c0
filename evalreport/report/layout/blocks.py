"""What a section is made of. Every text in a block is plain text, which the templates escape."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import ClassVar, TypeAlias

from evalreport.report.layout.charts import Plot

_NARROWEST_SIDE = 0.5  # times the other


@dataclass(frozen=True)
class Mark:
    """A bar, line or point inside a table's cell. Its ends are percentages of the cell's width."""

    shape: str  # a class in the CSS, such as bar, line, dot or rule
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
    warns: bool = False  # so its note must not be missed

    @property
    def has_two_lines(self) -> bool:
        return bool(self.text and self.note)


class Header(Cell):
    """Heads a column of text."""

    css_class: ClassVar[str] = "t"
    has_sides: ClassVar[bool] = False

    @property
    def label(self) -> str:
        """On one line, for a phone. A sign at its end stays with the word before."""
        is_a_sign = len(self.note) == 1
        label = (" " if is_a_sign else ", ").join(filter(None, [self.text, self.note]))
        return re.sub(" (?=[%↑↓±]$)", "\N{NO-BREAK SPACE}", label)


class NumberHeader(Header):
    css_class = "n"


class PlotHeader(Header):
    css_class = "p"


class SidesHeader(PlotHeader):
    """Says which side of the zero line is worse and which better. Its one mark is that line."""

    has_sides = True

    @property
    def label(self) -> str:
        return "Right of the upright line is better"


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
    """One panel, or two side by side. That is low enough to keep on one page."""

    kind: ClassVar[str] = "figure"
    caption: str
    panels: Sequence[Panel]
    keys: Sequence[Key] = ()
    note: str = ""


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


def figures(caption: str, panels: Sequence[Panel], keys: Sequence[Key], note: str) -> list[Block]:
    """For any number of panels. Of an odd number, the first stands alone."""
    alone = len(panels) % 2
    rows = [panels[:1]] if alone else []
    rows += [panels[start : start + 2] for start in range(alone, len(panels), 2)]
    return [
        Figure(f"{caption}, continued" if place else caption, row, keys, note if row is rows[-1] else "")
        for place, row in enumerate(rows)
    ]


def bullets(texts: Sequence[str]) -> list[Block]:
    """One alone is a paragraph."""
    return [Bullets([Text(text) for text in texts])] if len(texts) > 1 else paragraph(*texts)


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


class GainRuler(Ruler):
    """Better is to the right of 0, and each side is wide enough for the word that says so."""

    def __init__(self, *values: float | None) -> None:
        known = [0.0, *(value for value in values if value is not None)]
        worst, best = min(known), max(known)
        room = _NARROWEST_SIDE * (max(-worst, best) or 1)
        self.least, self.most = min(worst, -room), max(best, room)
        super().__init__(self.least, self.most)

    @property
    def header(self) -> SidesHeader:
        return SidesHeader(marks=[self.mark("rule", 0)])
