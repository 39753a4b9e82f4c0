"""A chart as SVG, with its text kept as text. Titles and keys are left to the page, where they wrap.

Matplotlib took 0.7 s to load and draw these few lines, three quarters of the time of the whole page.
"""

import math
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import NamedTuple

from markupsafe import Markup

from evalreport.report.layout.axes import Scale, extent, round_ticks
from evalreport.report.layout.charts import Area, Line, Plot
from evalreport.report.layout.widths import length
from evalreport.support.phrases import shorten

_MUTED, _RULE = "#565d66", "#e1e3e7"
# Lengths are in points, from the top left. A narrow chart is half of a printed page, or the whole of a phone.
_NARROW, _WIDE, _HEIGHT = 230, 476, 116
_DIGIT, _LINE, _BETWEEN_LABELS = 4.5, 10, 14
_MOST_DOTS = 12

Point = tuple[float, float]


class _Flag(NamedTuple):
    at: float
    row: int
    text: str
    fits: bool  # to the right of its rule


def svg(plot: Plot, wide: bool) -> str:
    drawing = _Drawing(plot, _WIDE if wide else _NARROW)
    return Markup(
        '<svg xmlns="http://www.w3.org/2000/svg" width="{0}pt" height="{1}pt" viewBox="0 0 {0} {1}" fill="{2}" '
        'font-family="Arial, Liberation Sans, sans-serif" font-size="8" stroke-linejoin="round">{3}</svg>'
    ).format(drawing.width, drawing.height, _MUTED, Markup().join(drawing.marks()))


class _Drawing:
    def __init__(self, plot: Plot, width: int) -> None:
        self.plot, self.width = plot, width
        heights = [y for line in plot.lines for y in line.y if y is not None]
        heights += [y for area in plot.areas for y in (*area.low, *area.high)]
        if plot.with_zero:
            heights.append(0)
        least, most = extent([min(y, plot.ceiling) for y in heights])
        self.y_ticks = round_ticks(least, most, min(6, most) if plot.counts else 6) if plot.y_ticks else {}
        self.left = round(max(map(length, self.y_ticks.values()), default=0) * _DIGIT + 7, 1)
        places = [x for line in plot.lines for x in line.x] + [x for area in plot.areas for x in area.x]
        self.x = Scale(*extent(places), self.left + 3, width - 4)
        self.flags = self._placed_flags()
        self.height = _HEIGHT + _LINE * len({flag.row for flag in self.flags})
        self.floor = self.height - (2.5 if plot.x_label else 1.5) * _LINE
        self.y = Scale(least, most, self.floor if least == 0 else self.floor - 3, self.height - _HEIGHT + 6)

    def _placed_flags(self) -> list[_Flag]:
        """A label that would run into the next flag's rule passes above it."""
        flags, row, taken = [], 0, -math.inf
        for x, text in sorted(self.plot.flags.items()):
            at, room = self.x(x), length(text) * _DIGIT + 6
            fits = at + room < self.width
            if (at if fits else at - room) < taken:
                row += 1
            flags.append(_Flag(at, row, text, fits))
            taken = at + room
        return flags

    def marks(self) -> Iterator[Markup]:
        """From the back to the front."""
        yield from self._y_axis()
        yield from self._x_axis()
        yield from (self._area(area) for area in self.plot.areas if area.low != area.high)
        for line in reversed(self.plot.lines):
            yield from self._line(line)
        for at, row, text, fits in self.flags:
            top = 1 + _LINE * row
            yield _stroke([[(at, self.floor), (at, top)]], _MUTED, 0.7, dashes="1 1.5")
            yield _text(at + 3 if fits else at - 3, top + 7, text, "start" if fits else "end")

    def _y_axis(self) -> Iterator[Markup]:
        for value, text in self.y_ticks.items():
            y, is_crossed = self.y(value), value == 0 and self.y.least < 0 < self.y.most
            yield _stroke([[(self.left, y), (self.width - 1, y)]], _MUTED if is_crossed else _RULE)
            yield _text(self.left - 4, y + 2.8, text, "end")

    def _x_axis(self) -> Iterator[Markup]:
        ticks, floor = self._fitting_ticks(), self.floor
        axis = [(self.left, floor), (self.width - 1, floor)]
        yield _stroke([axis, *([(at, floor), (at, floor + 2.5)] for at, _, _ in ticks)], _MUTED)
        yield from (_text(centre, floor + 11, text, "middle") for _, centre, text in ticks)
        if self.plot.x_label:
            label = shorten(self.plot.x_label, int(self.width / _DIGIT) + 6)
            yield _text(self.width / 2 + 6, self.height - 2.5, label, "middle")

    def _fitting_ticks(self) -> list[tuple[float, float, str]]:
        """Each tick's place, its label's centre, which stays inside the chart, and its text."""
        ticks = list((self.plot.ticks or round_ticks(self.x.least, self.x.most, 6)).items())
        halves = [length(text) * _DIGIT / 2 for _, text in ticks]
        centres = [
            min(max(self.x(value), half), self.width - half) for (value, _), half in zip(ticks, halves, strict=True)
        ]
        for step in range(1, len(ticks) + 1):
            kept = range(0, len(ticks), step)
            gaps = (centres[at + step] - halves[at + step] - centres[at] - halves[at] for at in kept[:-1])
            if all(gap >= _BETWEEN_LABELS for gap in gaps):
                return [(self.x(ticks[at][0]), centres[at], ticks[at][1]) for at in kept]
        return []

    def _area(self, area: Area) -> Markup:
        outline = [*zip(area.x, area.low, strict=True), *zip(area.x[::-1], area.high[::-1], strict=True)]
        path = _path([[(self.x(x), self.y(y)) for x, y in outline]])
        return Markup('<path d="{}Z" fill="{}" fill-opacity="{}"/>').format(path, area.colour, area.opacity)

    def _line(self, line: Line) -> Iterator[Markup]:
        """It breaks where a value is missing or above the ceiling."""
        heights = [math.inf if y is None or y > self.plot.ceiling else y for y in line.y]
        stretches = groupby(zip(line.x, heights, strict=True), key=lambda point: math.isfinite(point[1]))
        runs = [[(self.x(x), self.y(y)) for x, y in run] for is_drawn, run in stretches if is_drawn]
        if line.stroke == "guide":
            yield _stroke(runs, line.colour)
            return
        weight = 1.4 if len(line.x) < self.width / 5 else 0.9
        yield _stroke(runs, line.colour, weight, "4 2" if line.stroke == "dashed" else "none")
        for x, y in (point for run in runs for point in run if len(line.x) <= _MOST_DOTS or len(run) == 1):
            yield Markup('<circle cx="{}" cy="{}" r="1.5" fill="{}"/>').format(x, y, line.colour)


def _path(runs: Iterable[Iterable[Point]]) -> str:
    return "".join("M" + "L".join(f"{x:g} {y:g}" for x, y in run) for run in runs)


def _stroke(runs: Iterable[Iterable[Point]], colour: str, weight: float = 0.6, dashes: str = "none") -> Markup:
    path = Markup('<path d="{}" fill="none" stroke="{}" stroke-width="{}" stroke-dasharray="{}"/>')
    return path.format(_path(runs), colour, weight, dashes)


def _text(x: float, y: float, text: str, anchor: str) -> Markup:
    return Markup('<text x="{:.1f}" y="{:.1f}" text-anchor="{}">{}</text>').format(x, y, anchor, text)
