"""The study's tables, and the target for each column."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import Any, NamedTuple

from benchmarks.calibration import cells, trials


class Column(NamedTuple):
    heading: str
    most: float = 100

    def meets(self, rate: float) -> bool:
        return round(rate, 1) <= self.most


COLUMNS = {
    "clear": Column("False clear", most=6),
    "adopt": Column("False adopt", most=3.5),
    "met": Column("False met", most=6),
    "found": Column("Found, 15% under"),
    "found_far": Column("30% under"),
    "unbounded": Column("No bound"),
    "limit": Column("Limit stated"),
    "adopt_percent": Column("False adopt, margin in %", most=3.5),
    "adopt_units": Column("False adopt, margin in units", most=3.5),
    "independent": Column("False clear, `independent`", most=6),
    "sampled": Column("False clear, `sampled`", most=6),
    "shown": Column("`shown` passes", most=5),
    **{f"refuted_{count}": Column(f"`not_refuted` fails, of {count}", most=5) for count in trials.SEGMENTS},
    "beaten": Column("Clear"),
}


class Table(NamedTuple):
    title: str
    cells: Mapping[str, Any]
    trial: trials.Trial
    measures: str


_TIES = "clear adopt met found found_far unbounded"
_GUARDRAILS = " ".join(["shown", *(f"refuted_{count}" for count in trials.SEGMENTS)])
TABLES = {
    "usual": Table("Exact ties", cells.USUAL, trials.tie, _TIES),
    "persistent": Table("Ties with long memory", cells.PERSISTENT, trials.tie, f"{_TIES} limit"),
    "held_out": Table("Ties, held out", cells.HELD_OUT, trials.tie, _TIES),
    "margins": Table("A gain of exactly the margin", cells.MARGINS, trials.margin, "adopt_percent adopt_units"),
    "across": Table("Ties on several datasets", cells.ACROSS, trials.across, "independent sampled"),
    "guardrails": Table("At a guardrail's limit", cells.GUARDRAILS, trials.guardrail, _GUARDRAILS),
    "hopeless": Table("A flat forecast of a trend", cells.HOPELESS, trials.hopeless, "beaten"),
}


def rates_of(key: str, replications: int, cell: str) -> trials.Outcome:
    """By name, since cells hold functions that cannot be sent to another process."""
    return trials.rates(TABLES[key].trial, cell, TABLES[key].cells[cell], replications)


def markdown(key: str, replications: int, each: Callable[..., Iterator[trials.Outcome]] = map) -> Iterator[str]:
    """Line by line. A rate that misses its target is bold. `each` maps a function over the cells."""
    table = TABLES[key]
    columns = {measure: COLUMNS[measure] for measure in table.measures.split()}
    yield f"| {table.title} | " + " | ".join(column.heading for column in columns.values()) + " |"
    yield "|---|" + "--:|" * len(columns)
    for name, rates in zip(table.cells, each(partial(rates_of, key, replications), table.cells), strict=True):
        texts = (
            f"{rates[measure]:.1f}" if column.meets(rates[measure]) else f"**{rates[measure]:.1f}**"
            for measure, column in columns.items()
        )
        yield f"| {name} | " + " | ".join(texts) + " |"
