"""Cuts columns of numbers into bins: at the declared edges, or into fifths where the values are too many to read."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from evalreport.cases.alignment.outcomes import Outcomes
from evalreport.cases.segments.order import MAX_SEGMENT_VALUES, natural_order
from evalreport.errors import Problem
from evalreport.plan.model import Plan
from evalreport.sample import Floats, Ints, Labels
from evalreport.support import overall
from evalreport.tables.arrays import Column, matches, pick
from evalreport.tables.parsing.numbers import USUAL_BLANKS, read_numbers
from evalreport.tables.parsing.text import Categories
from evalreport.tables.table import Table, rows_at
from evalreport.tables.wording import quoted

_MOST_UNCUT = 20
_MOST_WORDS = 5  # among the numbers, such as "unknown"
_FEWEST_SHARING = 5  # cases with one value, before it may stand as an edge
_FEW_CASES = 10
_LEEWAY = 0.02  # the share of the cases by which an edge may move to reach a round number

_MEASURES = re.compile(
    r"\b(age|amount|area|balance|cost|count|days|distance|duration|height|hours|income|length|minutes|months|price|"
    r"qty|quantity|revenue|salary|sales|score|size|sqft|temp|temperature|tenure|units|volume|weeks|weight|years)\b"
)
_CODES = re.compile(
    r"\b(id|no|nr|nbr|number|code|key|zip|zipcode|postcode|fips|sku|item|product|store|shop|branch|site|plant|dept|"
    r"department|region|district|county|zone|class|category|cluster|fold|year|month|week|day|hour|period|date|"
    r"horizon|lead|step)\b(?! of)"
)


@dataclass(frozen=True)
class Bins:
    labels: Labels  # for every case. The last name is empty, for blanks
    is_declared: bool


def bins_of(plan: Plan, name: str, table: Table, outcomes: Outcomes, problems: list[Problem]) -> dict[str, Bins]:
    """For each segment column that is cut. One that is not must keep to the limit."""
    dataset, cut = plan.datasets[name], {}
    for column in dataset.segment_columns:
        found, edges = outcomes.segments[column], dataset.bins.get(column)
        sizes = np.bincount(found.codes, minlength=len(found.names))
        used = overall.distinct((column, "values"), np.flatnonzero(sizes))
        if edges:
            problems += table.faulty(column, table.numbers(column).faults, outcomes.roster.selected)
            cut[column] = Bins(_binned(found, used, _values(table, column, outcomes), edges), is_declared=True)
        elif edges is None and _may_be_cut(plan, name, column, pick(found.names, used)):
            values, sizes = _values(table, column, outcomes), overall.total((column, "sizes"), sizes)
            is_guarded = any(guardrail.by == column for guardrail in plan.decision.guardrails)
            if _is_measure(column, values[used], sizes[used], is_guarded):
                cut[column] = Bins(_binned(found, used, values, fifths(values[used], sizes[used])), is_declared=False)
        if column not in cut and len(used) > MAX_SEGMENT_VALUES:
            message = (
                f"the segment column {quoted(column)} has {len(used):,} values, and the limit is {MAX_SEGMENT_VALUES:,}"
            )
            problems.append(Problem(message, table.place, "Use a coarser column, give `bins`, or make it the `group`."))
    return cut


def _may_be_cut(plan: Plan, name: str, column: str, cells: Column) -> bool:
    dataset = plan.datasets[name]
    summed_by = [by for level in dataset.levels.values() for by in level.by or ()]
    if len(cells) <= _MOST_UNCUT or column in (*dataset.id, dataset.group, dataset.time, dataset.origin, *summed_by):
        return False
    return bool(matches(cells, r"^\W*\d").mean() > 0.5 and not matches(cells, r"^0\d").any())


def _values(table: Table, column: str, outcomes: Outcomes) -> Floats:
    """The number that each of the column's distinct cells stands for."""
    found = outcomes.segments[column]
    values = np.full(len(found.names), np.nan)
    in_table = np.arange(len(outcomes))
    if outcomes.added is not None:
        values = read_numbers(found.names, table.holder(column).written).values.copy()
        in_table = np.flatnonzero(~outcomes.added)
    values[found.codes[in_table]] = table.numbers(column).values[rows_at(outcomes.roster.rows, in_table)]
    return overall.elementwise((column, "numbers"), values, np.fmax)


def _is_measure(column: str, values: Floats, sizes: Ints, is_guarded: bool) -> bool:
    """Whole numbers may be codes. A measure has rare values at its ends, where each store has many cases."""
    is_number = ~np.isnan(values)
    if np.count_nonzero(~is_number) > _MOST_WORDS or len(np.unique(values[is_number])) <= _MOST_UNCUT:
        return False
    if (values[is_number] % 1).any():
        return True
    words = re.sub(r"[\W_\d]+|(?<=[a-z])(?=[A-Z])", " ", column).lower().strip()
    if _MEASURES.search(words) and not _CODES.search(words.rpartition(" ")[2]):
        return True
    # To merge stores would let a guardrail pass a model that fails in one of them.
    if _CODES.search(words) or is_guarded:
        return False
    is_balanced = sizes.min() == sizes.max() > 1
    return bool(np.mean(sizes < _FEW_CASES) > 0.1 and not is_balanced)


def fifths(values: Floats, sizes: Ints) -> list[float]:
    """Round edges near the quintiles. None is the value of just a few cases, which it would give away."""
    order = np.argsort(values)[: np.count_nonzero(~np.isnan(values))]
    ascending, below = values[order], np.append(0, sizes[order].cumsum())
    size = int(below[-1])

    def value_at(rank: int) -> float:
        return float(ascending[below.searchsorted(rank, "right") - 1])

    def run_of(value: float) -> tuple[int, int]:
        return int(below[ascending.searchsorted(value, "left")]), int(below[ascending.searchsorted(value, "right")])

    leeway = int(_LEEWAY * size)
    edges = set()
    for target in (round(size * fifth / 5) for fifth in range(1, 5)):
        low, high = value_at(target - 1 - leeway), value_at(target + leeway)
        if low == high:  # a common value: the edge goes to the nearer end of its run
            inner_ends = [end for end in run_of(low) if 0 < end < size]
            target = min(inner_ends, key=lambda end: abs(end - target))
            low, high = value_at(target - 1), value_at(target)
        for edge in _round_numbers(low, high, value_at(target)):
            start, stop = run_of(edge)
            if not 0 < stop - start < _FEWEST_SHARING:
                edges.add(edge)
                break
    return sorted(edges)


def _round_numbers(low: float, high: float, aim: float) -> Iterator[float]:
    """Numbers near `aim`, above `low` and up to `high`, the roundest first."""
    largest = math.ceil(math.log10(max(abs(low), abs(high))))
    for power in range(largest, largest - 17, -1):
        for step in (10.0**power, 10.0**power / 2):
            near = (round((round(aim / step) + shift) * step, 1 - power) + 0.0 for shift in (0, -1, 1))
            yield from (edge for edge in near if low < edge <= high)


def _binned(found: Categories, used: Ints, values: Floats, edges: Sequence[float]) -> Labels:
    """A cell that is no number stays a segment of its own."""
    spelled = [np.format_float_positional(edge, trim="-") if abs(edge) < 10_000 else _large(edge) for edge in edges]
    between = [f"{low} to under {high}" for low, high in pairwise(spelled)]
    names = [f"under {spelled[0]}", *between, f"{spelled[-1]} and over"] if edges else ["all"]
    codes = np.searchsorted(edges, values, side="right").astype(np.int32)
    others = used[np.isnan(values[used])]
    cells = ["" if cell in USUAL_BLANKS else cell for cell in pick(found.names, others).to_pylist()]
    words = sorted({*cells, ""}, key=natural_order)
    position = {word: len(names) + at for at, word in enumerate(words)}
    codes[others] = [position[cell] for cell in cells]
    return Labels(codes[found.codes], [*names, *words])


def _large(edge: float) -> str:
    return f"{edge:,}".removesuffix(".0")
