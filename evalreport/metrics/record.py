"""The shape of a metric. The config, scores, intervals, sensitivity, help and the report all come from it.

A config is checked against the catalogue, so nothing that the catalogue imports may import NumPy at its top.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from math import inf, nan
from typing import TYPE_CHECKING, Literal, TypeAlias

if TYPE_CHECKING:
    from evalreport.metrics.batch import Batch
    from evalreport.plan.model import Costs
    from evalreport.sample import Flags, Floats

# The prediction that does best under a metric. Declared costs call for one of these, and so for its metrics.
Rewarded: TypeAlias = Literal["median", "mean", "ratio", "declared quantile", "cheapest", "distribution", "other"]
Requirement: TypeAlias = Literal["history", "prices", "distributions", "paired levels"]
ForecastKind: TypeAlias = Literal["point", "quantiles", "samples", "normal"]
# What of a forecast is scored. The best guess is the quantile that suits, or a point model's point.
Read: TypeAlias = Literal["point", "best guess", "quantiles", "draws"]


@dataclass(frozen=True)
class MetricText:
    name: str
    formula: str
    meaning: str  # follows "It is"
    rewards: str  # follows "It rewards"
    caution: str  # a sentence: what it ignores, or where it misleads
    fits: str  # follows "It fits when"
    reading: str  # follows a model's name; {score} and the parameter's {setting} carry their units
    stance: str  # follows "if", as in "if large misses count extra"
    undefined: str = ""  # follows "It is undefined when"
    remedy: str = "Choose a metric that suits this data; `evalreport metrics` describes them."
    loss_name: str = ""  # where higher is better: what a ratio between two models is a ratio of


@dataclass(frozen=True)
class Parameter:
    """A number under `metrics` in the config, which also turns its metric on."""

    name: str
    description: str
    example: float
    allows: Callable[[float], bool]
    allowed: str  # follows "It must be"
    in_outcome_unit: bool = False
    as_read: Callable[[float], str] | None = None  # the {setting} of the reading, where it is not the number itself


@dataclass(frozen=True)
class Restriction:
    """One way for a metric to be undefined."""

    offends: Callable[[Batch], Flags]  # for each case, or for each model and case
    reason: Callable[[Offence], str]
    only_if_all: bool = False
    of_groups: bool = False  # it is whole groups that offend


@dataclass(frozen=True)
class Offence:
    model: str
    cases: int
    groups: int | None  # for a restriction of groups


@dataclass(frozen=True)
class SmallOutcomes:
    """Under this median outcome the metric is another thing: it has other words, and no costs call for it."""

    below: float
    words: MetricText


@dataclass(frozen=True)
class Settings:
    """What the plan declares about scoring one dataset."""

    parameters: Mapping[str, float] = field(default_factory=dict)  # by metric
    costs: Costs | None = None  # only where both directions have a price
    available: frozenset[Requirement] = frozenset()
    declared_quantile: float | None = None
    intervals: tuple[float, ...] = ()  # the percentages that the central ranges of the forecasts aim to hold
    parameter: float = nan  # of the metric being scored


def _the_mean(mean_loss: Floats) -> Floats:
    return mean_loss


@dataclass(frozen=True)
class Metric:
    key: str
    label: str
    words: MetricText
    loss: Callable[[Batch], Floats]  # for each model and case; for a metric that ranks, less is better
    score: Callable[..., Floats] = _the_mean  # from the mean loss, then the mean of each reference
    references: Callable[[Batch], tuple[Floats, ...]] | None = None  # columns made from the actuals alone
    quantile: float | None = None  # the score is this quantile of the loss, not its mean
    root_per_run: bool = False  # the score is the mean, over each series and origin, of the root of its mean loss
    is_slow: bool = False  # its losses take longer to compute again than to keep
    reads: Read = "point"
    degree: int = 1  # the loss grows as this power of the miss
    rewards: Rewarded = "other"
    ranks_as: str | None = None  # the key of a metric that always gives the same ranking
    parameter: Parameter | None = None
    needs: tuple[Requirement, ...] = ()
    restrictions: tuple[Restriction, ...] = ()
    unit: Literal["outcome", "squared", "percent", "currency", "none"] = "outcome"
    limits: tuple[float, float] = (0, inf)
    higher_is_better: bool = False
    is_share: bool = False  # the loss is 0 or 1
    ranks: bool = True
    aim: float | None = None  # the best score, where scores on either side of it are worse
    specialist: bool = False  # it suits the costs that call for what it rewards, but is never put forward
    interval: float | None = None  # the central range that it describes, in percent
    usual_size: float = 0  # digits are shown as for a score at least this large
    on_small_outcomes: SmallOutcomes | None = None

    @property
    def term(self) -> str:
        """The label as it stands inside a sentence."""
        return self.label.lower() if self.label[1:].islower() else self.label

    @property
    def family(self) -> str:
        return self.ranks_as or self.key

    @property
    def is_signed(self) -> bool:
        """Whether 0 is best, with worse scores on either side."""
        return self.limits == (-inf, inf)

    @property
    def is_additive(self) -> bool:
        """Whether the score of any of the cases follows from the sum of their losses."""
        return self.quantile is None and not self.root_per_run

    @property
    def is_the_mean(self) -> bool:
        """Whether the score is the mean loss itself, or the quantile itself."""
        return self.score is _the_mean

    def applies(self, settings: Settings) -> bool:
        is_set = self.parameter is None or self.key in settings.parameters
        has_interval = self.interval is None or self.interval in settings.intervals
        return is_set and has_interval and settings.available.issuperset(self.needs)

    def at_size(self, median_outcome: float | None) -> Metric:
        """The metric as it behaves on outcomes of this size."""
        small = self.on_small_outcomes
        if small is None or median_outcome is None or abs(median_outcome) >= small.below:
            return self
        return replace(self, words=small.words, rewards="other")


class Catalogue(dict[str, Metric]):
    """The metrics by key. Those of a central range are made on demand, since forecasts may have any range."""

    def __init__(self, metrics: Iterable[Metric], of_intervals: Mapping[str, Callable[[float], Metric]]) -> None:
        super().__init__((metric.key, metric) for metric in metrics)
        self._of_intervals = of_intervals

    def __missing__(self, key: str) -> Metric:
        if (metric := self.find(key)) is None:
            raise KeyError(key)
        return metric

    def find(self, key: str) -> Metric | None:
        family, _, percent = key.rpartition("_")
        if key not in self and family in self._of_intervals and re.fullmatch(r"[1-9]\d?(\.\d*[1-9])?", percent):
            return self._of_intervals[family](float(percent))
        return self.get(key)

    def applying(self, settings: Settings) -> list[Metric]:
        general = [metric for metric in self.values() if metric.interval is None and metric.applies(settings)]
        return general + [make(percent) for make in self._of_intervals.values() for percent in settings.intervals]
