"""The study's tables, and the target for each column."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from benchmarks.calibration import cells, trials


class Column(NamedTuple):
    heading: str
    least: float = 0
    most: float = 100

    def meets(self, rate: float) -> bool:
        return self.least <= round(rate, 1) <= self.most


COLUMNS = {
    "score": Column("Score covered", least=93),
    "gap": Column("Gap covered", least=93),
    "leaders_gaps": Column("Leader's gaps covered", least=93),
    "kept": Column("Best not ruled out", least=93),
    "clear_before": Column("False clear, blocks alone", most=6),
    "clear": Column("False clear", most=6),
    "adopt": Column("False adopt", most=3.5),
    "met": Column("False met", most=3.5),
    "met_unstated": Column("…with no limit stated", most=3.5),
    "adopt_percent": Column("False adopt, margin in %", most=3.5),
    "adopt_units": Column("False adopt, margin in units", most=3.5),
    "adopt_unstated": Column("…with no limit stated", most=3.5),
    "stated": Column("Limit stated"),
    "found_before": Column("Clear, blocks alone"),
    "found_after": Column("Clear"),
    "adopted_before": Column("Adopt, blocks alone"),
    "adopted_after": Column("Adopt"),
}


class Table(NamedTuple):
    title: str
    cells: Mapping[str, Any]
    trial: trials.Trial
    measures: str


_USUAL = "score gap clear adopt stated met met_unstated"
TABLES = {
    "independent": Table("Independent cases", cells.INDEPENDENT, trials.tie, _USUAL),
    "dependent": Table("Groups, series and panels", cells.DEPENDENT, trials.tie, _USUAL),
    "quantiles": Table("Quantile metrics", cells.QUANTILES, trials.tie, _USUAL),
    "many": Table(
        "Many models", cells.MANY_MODELS, trials.tie, "gap leaders_gaps kept clear adopt stated met met_unstated"
    ),
    "margins": Table("Margins", cells.MARGINS, trials.margin, "adopt_units adopt_percent adopt_unstated"),
    "persistent": Table(
        "Ties with long memory",
        cells.PERSISTENT,
        trials.persistent_tie,
        "score gap clear_before clear adopt stated met met_unstated",
    ),
    "hopeless": Table(
        "Hopeless rivals", cells.HOPELESS, trials.hopeless, "found_before found_after adopted_before adopted_after"
    ),
}


def markdown(table: Table, replications: int) -> Iterator[str]:
    """Line by line. A rate that misses its target is bold."""
    columns = {measure: COLUMNS[measure] for measure in table.measures.split()}
    yield f"| {table.title} | " + " | ".join(column.heading for column in columns.values()) + " |"
    yield "|---|" + "--:|" * len(columns)
    for name, cell in table.cells.items():
        rates = trials.rates(table.trial, name, cell, replications)
        texts = (
            f"{rates[measure]:.1f}" if column.meets(rates[measure]) else f"**{rates[measure]:.1f}**"
            for measure, column in columns.items()
        )
        yield f"| {name} | " + " | ".join(texts) + " |"
