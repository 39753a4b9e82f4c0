"""Charts as SVG, with their text kept as text and the same bytes on every run.

Titles and keys are left to the page, where they wrap. Marks go straight on a figure, since Matplotlib's Axes and
their ticks take most of a small chart's time.
"""

import io
import math
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

import matplotlib
from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Polygon
from matplotlib.ticker import MaxNLocator
from matplotlib.transforms import IdentityTransform

from evalreport.report.layout.widths import length
from evalreport.support.phrases import shorten

INK, _MUTED, _RULE = "#1c2026", "#565d66", "#e1e3e7"
# Lengths are in points. A narrow chart is half of a printed page, or the whole of a phone.
_NARROW, _WIDE, _HEIGHT = 230, 476, 116
_DIGIT, _LINE = 4.5, 10
_STYLE: Any = {  # Matplotlib's type for its keys differs between releases
    **{key: value for key, value in matplotlib.rcParamsDefault.items() if key != "backend"},
    "svg.fonttype": "none",
    "svg.hashsalt": "evalreport",
    "text.parse_math": False,
    "font.sans-serif": ["Arial", "Liberation Sans", "DejaVu Sans"],
    "font.size": 8,
    "text.color": _MUTED,
}


@dataclass(frozen=True)
class Line:
    colour: str
    x: Sequence[float]
    y: Sequence[float | None]
    stroke: Literal["solid", "dashed", "guide"] = "solid"


@dataclass(frozen=True)
class Area:
    colour: str
    x: Sequence[float]
    low: Sequence[float]
    high: Sequence[float]
    opacity: float = 0.2


@dataclass(frozen=True)
class Plot:
    lines: Sequence[Line]
    x_label: str = ""
    ticks: Mapping[float, str] = field(default_factory=dict)  # evenly thinned until they fit; by default, numbers
    areas: Sequence[Area] = ()
    flags: Mapping[float, str] = field(default_factory=dict)  # labelled vertical rules
    with_zero: bool = False
    ceiling: float = math.inf  # lines are cut off above it
    y_ticks: bool = True

    def svg(self, wide: bool) -> bytes:
        with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
            # The reader's own fonts draw the text, so a glyph that Matplotlib's font lacks does no harm.
            warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
            drawing, output = _Drawing(self, _WIDE if wide else _NARROW), io.BytesIO()
            drawing.draw()
            undated = dict.fromkeys(("Date", "Creator", "Format", "Type"))
            FigureCanvasSVG(drawing.figure).print_svg(output, metadata=undated)  # type: ignore[no-untyped-call]
        return output.getvalue()


@dataclass(frozen=True)
class _Scale:
    least: float
    most: float
    start: float
    end: float

    def __call__(self, value: float | None) -> float:
        if value is None:
            return math.nan
        return round(self.start + (self.end - self.start) * (value - self.least) / (self.most - self.least), 1)


class _Drawing:
    def __init__(self, plot: Plot, width: int) -> None:
        self.plot, self.width = plot, width
        self.height = _HEIGHT + _LINE * len(plot.flags)
        self.figure = Figure((width / 72, self.height / 72), dpi=72, frameon=False)
        heights = [y for line in plot.lines for y in line.y if y is not None]
        heights += [y for area in plot.areas for y in (*area.low, *area.high)]
        if plot.with_zero:
            heights.append(0)
        least, most = _extent([min(y, plot.ceiling) for y in heights])
        self.y_ticks = _ticks(least, most, 5) if plot.y_ticks else {}
        left = max(map(length, self.y_ticks.values()), default=0) * _DIGIT + 7
        bottom = 2.5 * _LINE if plot.x_label else 1.5 * _LINE
        self.y = _Scale(least, most, bottom + 2, _HEIGHT - 5)
        places = [x for line in plot.lines for x in line.x] + [x for area in plot.areas for x in area.x]
        self.x = _Scale(*_extent(places), left + 3, width - 4)
        self.left, self.bottom = left, bottom

    def draw(self) -> None:
        self._frame()
        for area in self.plot.areas:
            outline = [*zip(area.x, area.low, strict=True), *zip(area.x[::-1], area.high[::-1], strict=True)]
            corners = [(self.x(x), self.y(y)) for x, y in outline]
            shape = Polygon(corners, fc=area.colour, alpha=area.opacity, lw=0, transform=IdentityTransform())
            self.figure.add_artist(shape)
        for line in reversed(self.plot.lines):
            self._line(line)
        for place, (x, text) in enumerate(sorted(self.plot.flags.items())):
            top, at = self.height - 1 - _LINE * place, self.x(x)
            self._stroke([at, at], [self.bottom, top], color=_MUTED, linewidth=0.7, linestyle=":")
            fits = at + length(text) * _DIGIT + 6 < self.width
            self._text(at + 3 if fits else at - 3, top - 7, text, "left" if fits else "right")

    def _line(self, line: Line) -> None:
        x, y = list(map(self.x, line.x)), list(map(self.y, line.y))
        if line.stroke == "guide":
            self._stroke(x, y, color=line.colour, linewidth=0.6)
            return
        if self.plot.ceiling < math.inf:
            y = [math.nan if height > self.y.end + 4 else height for height in y]
        weight = 1.4 if len(x) < self.width / 5 else 0.9
        dashes = (0, (3, 1.3)) if line.stroke == "dashed" else "-"
        marker = "o" if len(x) <= 12 else "none"
        self._stroke(x, y, color=line.colour, linewidth=weight, linestyle=dashes, marker=marker, markersize=2)

    def _frame(self) -> None:
        across = [self.left, self.width - 1]
        for value, text in self.y_ticks.items():
            is_zero = text == "0" and self.y.least < 0 < self.y.most
            self._stroke(across, [self.y(value)] * 2, color=_MUTED if is_zero else _RULE, linewidth=0.6, zorder=0)
            self._text(self.left - 4, self.y(value) - 2.8, text, "right")
        self._stroke(across, [self.bottom] * 2, color=_MUTED, linewidth=0.6)
        for at, centre, text in self._fitting_ticks():
            self._stroke([at, at], [self.bottom, self.bottom - 2.5], color=_MUTED, linewidth=0.6)
            self._text(centre, self.bottom - 11, text, "center")
        if self.plot.x_label:
            label = shorten(self.plot.x_label, int(self.width / _DIGIT) + 6)
            self._text(self.width / 2 + 6, 2.5, label, "center")

    def _fitting_ticks(self) -> list[tuple[float, float, str]]:
        """Each tick's place, its label's centre, which stays inside the chart, and its text."""
        ticks = list((self.plot.ticks or _ticks(self.x.least, self.x.most, 6)).items())
        halves = [length(text) * _DIGIT / 2 for _, text in ticks]
        centres = [
            min(max(self.x(value), half), self.width - half) for (value, _), half in zip(ticks, halves, strict=True)
        ]
        for step in range(1, len(ticks) + 1):
            kept = range(0, len(ticks), step)
            if all(centres[at] + halves[at] + 8 < centres[at + step] - halves[at + step] for at in kept[:-1]):
                return [(self.x(ticks[at][0]), centres[at], ticks[at][1]) for at in kept]
        return []

    def _stroke(self, x: list[float], y: list[float], **style: Any) -> None:
        self.figure.add_artist(Line2D(x, y, transform=IdentityTransform(), snap=False, **style))

    def _text(self, x: float, y: float, text: str, side: str) -> None:
        self.figure.text(x, y, text, ha=side, transform=IdentityTransform())


def _extent(values: Sequence[float]) -> tuple[float, float]:
    least, most = min(values, default=0), max(values, default=0)
    if most - least > 1e-7 * max(abs(least), abs(most)):
        return least, most
    room = abs(least) / 10 or 1
    return least - room, most + room


def _ticks(low: float, high: float, most: int) -> dict[float, str]:
    size, slack = max(abs(low), abs(high)), (high - low) / 50
    # The locator gives up on very small numbers, so it sees them near 1.
    scale = 10.0 ** math.floor(math.log10(size))
    steps = MaxNLocator(most, steps=[1, 2, 5, 10]).tick_values(low / scale, high / scale)
    places = [float(step) * scale for step in steps if low - slack <= step * scale <= high + slack]
    divisor, suffix = 1.0, ""
    if 1e5 <= size < 1e12:
        divisor, suffix = next(unit for unit in ((1e9, "bn"), (1e6, "m"), (1e3, "k")) if size >= unit[0])
    style = "z,.8g" if 1e-4 < size < 1e12 else "z.4g"
    texts = [f"{place / divisor:{style}}{suffix}" if abs(place) > 1e-9 * size else "0" for place in places]
    return {place: text.replace("-", "−") for place, text in zip(places, texts, strict=True)}
