"""What a chart shows. `drawing.py` draws it."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

INK = "#1c2026"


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
    counts: bool = False  # so the ticks upward are whole numbers
