"""The config, as far as it is known."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from evalreport.metrics.record import ForecastKind

AS_GIVEN = "as you said"


class Setting(NamedTuple):
    value: Any
    why: str = ""


@dataclass
class Draft:
    name: str = ""  # of the dataset
    dataset: dict[str, Setting] = field(default_factory=dict)
    models: dict[str, dict[str, Any]] = field(default_factory=dict)
    offers: dict[str, Setting] = field(default_factory=dict)  # dataset keys that are written as comments
    kinds: frozenset[ForecastKind] = frozenset()
    has_points: bool = True  # whether every model has a point forecast or a median
    layout: str = ""
    remarks: list[str] = field(default_factory=list)
    median_outcome: float | None = None
    metric: str | None = None
    sections: dict[str, dict[str, Any]] = field(default_factory=dict)  # `costs` and `metrics`

    @property
    def has_distributions(self) -> bool:
        return "point" not in self.kinds

    def set(self, key: str, value: Any, why: str = "") -> None:
        """Nothing is set to an empty value, and a list of one is written as its item."""
        if value:
            self.dataset[key] = Setting(value[0] if isinstance(value, list) and len(value) == 1 else value, why)
