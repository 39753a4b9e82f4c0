"""The line and density charts, as SVG with its text kept as text and the same bytes on every run."""

import io
import math
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from evalreport.report.layout.widths import length
from evalreport.support.phrases import short_names, shorten

_INK, _MUTED, _RULE = "#1c2026", "#565d66", "#d9dce0"
_WIDTH, _HEIGHT = 6.0, 2.2
_LONGEST_LABEL = 26
_DIGIT = 0.069  # inches
_STYLE: Any = {  # Matplotlib's type for its keys differs between releases
    **{key: value for key, value in matplotlib.rcParamsDefault.items() if key != "backend"},
    "svg.fonttype": "none",
    "svg.hashsalt": "evalreport",
    "text.parse_math": False,
    "path.simplify": False,
    "font.sans-serif": ["Arial", "Liberation Sans", "DejaVu Sans"],
    "font.size": 8.5,
    "text.color": _INK,
    "axes.labelcolor": _MUTED,
    "axes.edgecolor": _MUTED,
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "xtick.color": _MUTED,
    "ytick.color": _MUTED,
    "xtick.major.width": 0.6,
    "ytick.major.size": 0,
}


@dataclass(frozen=True)
class Line:
    label: str
    colour: str
    y: Sequence[float | None]
    dashed: bool = False


@dataclass(frozen=True)
class Lines:
    """Lines that share their x values and are labelled at their right ends."""

    x: Sequence[float]
    lines: Sequence[Line]
    x_label: str
    y_label: str
    ticks: Mapping[float, str] = field(default_factory=dict)
    flags: Mapping[float, str] = field(default_factory=dict)  # labelled vertical rules
    y_ticks: bool = True

    def svg(self) -> bytes:
        with _canvas(_HEIGHT) as (figure, output):
            labels = short_names((line.label for line in self.lines), _LONGEST_LABEL)
            label_room = min(0.075 + max(map(length, labels.values())) * _DIGIT / _WIDTH, 0.5)
            axes = figure.add_axes((0.095, 0.19, 0.905 - max(label_room, 0.11), 0.71))
            for line in reversed(self.lines):
                y = [math.nan if value is None else value for value in line.y]
                axes.plot(self.x, y, color=line.colour, linewidth=1.5, linestyle="--" if line.dashed else "-")
            axes.set_xlim(self.x[0], self.x[-1])
            if self.flags:  # room for their labels above the lines
                bottom, top = axes.get_ylim()
                axes.set_ylim(bottom, top + 0.12 * len(self.flags) * (top - bottom))
            self._frame(axes)
            self._flag(axes)
            self._label_ends(axes, labels)
        return output.getvalue()

    def _frame(self, axes: Axes) -> None:
        across = dict(self.ticks) or _ticks(*axes.get_xlim(), 6)
        upward = _ticks(*axes.get_ylim(), 5) if self.y_ticks else {}
        axes.set_xticks(list(across), list(across.values()))
        axes.set_yticks(list(upward), list(upward.values()))
        axes.spines.left.set_visible(False)
        axes.grid(axis="y", color=_RULE, linewidth=0.5)
        axes.figure.text(
            axes.get_position().intervalx.mean(), 0.025, shorten(self.x_label, 80), color=_MUTED, ha="center"
        )
        axes.figure.text(0.005, 0.95, shorten(self.y_label, 90), color=_MUTED)

    def _flag(self, axes: Axes) -> None:
        for place, (x, text) in enumerate(sorted(self.flags.items())):
            height = 0.97 - 0.09 * place
            axes.axvline(x, ymax=height, color=_MUTED, linewidth=0.7, linestyle=":")
            on_right = x < self.x[0] + 0.8 * (self.x[-1] - self.x[0])
            axes.text(
                x,
                height,
                f"\N{NO-BREAK SPACE}{text}\N{NO-BREAK SPACE}",
                transform=axes.get_xaxis_transform(),
                ha="left" if on_right else "right",
                va="top",
                color=_MUTED,
            )

    def _label_ends(self, axes: Axes, labels: Mapping[str, str]) -> None:
        bottom, top = axes.get_ylim()
        lasts = [next((value for value in reversed(line.y) if value is not None), bottom) for line in self.lines]
        ends = sorted(
            zip(((last - bottom) / (top - bottom) for last in lasts), self.lines, strict=True),
            key=lambda end: end[0],
        )
        for (end, line), place in zip(ends, _spaced([end for end, _ in ends], 0.098), strict=True):
            draw = partial(axes.plot, color=line.colour, transform=axes.transAxes, clip_on=False)
            draw([1.005, 1.04], [end, place], linewidth=0.5)
            draw([1.04, 1.065], [place, place], linewidth=3, solid_capstyle="butt")
            axes.text(1.078, place, labels[line.label], transform=axes.transAxes, va="center_baseline")


@dataclass(frozen=True)
class Cloud:
    """Where one model's cases fall, as the share of them in each cell of a grid."""

    label: str
    colour: str
    x: Sequence[float]
    y: Sequence[float]
    shares: Sequence[float]


def clouds(panels: Sequence[Cloud], least: float, most: float, x_label: str, y_label: str) -> bytes:
    """Predicted against actual, side by side on one scale."""
    height, side = 2.45, 1.62
    labels, ticks = short_names((panel.label for panel in panels), 26), _ticks(least, most, 4)
    if sum(map(len, ticks.values())) > 16:
        ticks = dict(list(ticks.items())[::2])
    fullest = max(max(panel.shares) for panel in panels)
    with _canvas(height) as (figure, output):
        for place, panel in enumerate(panels):
            left = (0.6 + place * (side + 0.22)) / _WIDTH
            axes = figure.add_axes((left, 0.42 / height, side / _WIDTH, side / height))
            # A few sizes of dot, each drawn as one path, keep the file small.
            sizes = [math.ceil(4 * math.sqrt(share / fullest)) for share in panel.shares]
            for size in sorted(set(sizes)):
                points = [(x, y) for x, y, own in zip(panel.x, panel.y, sizes, strict=True) if own == size]
                xs = [end for x, _ in points for end in (x, x + (most - least) / 1000, math.nan)]
                ys = [end for _, y in points for end in (y, y, math.nan)]
                axes.plot(xs, ys, color=panel.colour, linewidth=0.9 + 0.65 * size, solid_capstyle="round", snap=False)
            axes.plot([least, most], [least, most], color=_INK, linewidth=0.5)
            axes.set(xlim=(least, most), ylim=(least, most))
            axes.set_xticks(list(ticks), list(ticks.values()))
            axes.set_yticks(*((list(ticks), list(ticks.values())) if place == 0 else ([], [])))
            figure.text(left, (0.48 + side) / height, labels[panel.label])
        figure.text(0.005, 0.95, shorten(y_label, 90), color=_MUTED)
        figure.text(
            (0.49 + len(panels) * (side + 0.22) / 2) / _WIDTH, 0.025, shorten(x_label, 60), color=_MUTED, ha="center"
        )
    return output.getvalue()


@contextmanager
def _canvas(height: float) -> Iterator[tuple[Figure, io.BytesIO]]:
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        # The reader's own fonts draw the text, so a glyph that Matplotlib's font lacks does no harm.
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        figure, output = Figure((_WIDTH, height), dpi=72), io.BytesIO()
        yield figure, output
        undated = dict.fromkeys(("Date", "Creator", "Format", "Type"))
        FigureCanvasSVG(figure).print_svg(output, metadata=undated)  # type: ignore[no-untyped-call]


def _ticks(low: float, high: float, most: int) -> dict[float, str]:
    places = [place for place in MaxNLocator(most, steps=[1, 2, 5, 10]).tick_values(low, high) if low <= place <= high]
    size = max(abs(low), abs(high))
    divisor, suffix = next(
        ((10.0**power, name) for power, name in ((9, "bn"), (6, "m"), (3, "k")) if size >= max(10.0**power, 1e5)),
        (1, ""),
    )
    style = "z,.8g" if 1e-4 < size < 1e12 else "z.3g"
    divisor, suffix = (divisor, suffix) if size < 1e12 else (1, "")
    texts = [f"{place / divisor:{style}}{suffix}" if abs(place) > 1e-9 * size else "0" for place in places]
    return {float(place): text.replace("-", "−") for place, text in zip(places, texts, strict=True)}


def _spaced(places: list[float], gap: float) -> list[float]:
    """Rising places in [0, 1], moved apart until their labels no longer overlap."""
    spaced: list[float] = []
    for place in places:
        spaced.append(max(place, spaced[-1] + gap) if spaced else place)
    ceiling = 1.0
    for index in reversed(range(len(spaced))):
        spaced[index] = min(spaced[index], ceiling)
        ceiling = spaced[index] - gap
    return spaced
