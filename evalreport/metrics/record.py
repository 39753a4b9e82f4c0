"""The shape of a metric. Scores, intervals, sensitivity, help and the glossary all come from it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import inf
from typing import Literal, TypeAlias

from evalreport.metrics.batch import Batch, Settings
from evalreport.sample import Floats, Sample

# Why the metric is undefined, and on how many cases.
Undefined: TypeAlias = tuple[str, int]
Domain: TypeAlias = Callable[[Sample, Sequence[str]], list[Undefined | None]]


@dataclass(frozen=True)
class Words:
    name: str
    formula: str
    meaning: str  # follows "It is"
    rewards: str  # follows "It rewards"
    caution: str  # a sentence: what it ignores, or where it misleads
    fits: str  # follows "It fits when"
    reading: str  # follows a model's name; {score} and the metric's {setting} carry their units
    stance: str  # follows "if", as in "if large misses count extra"
    undefined: str = ""  # follows "It is undefined when"


def _the_mean(mean_loss: Floats) -> Floats:
    return mean_loss


@dataclass(frozen=True)
class Metric:
    key: str
    label: str
    words: Words
    loss: Callable[[Batch], Floats]  # for each case; for a metric that ranks, less is better
    score: Callable[..., Floats] = _the_mean  # from the mean loss, then the mean of each reference
    references: Callable[[Floats], tuple[Floats, ...]] | None = None  # columns made from the actuals alone
    centred: bool = False  # the references take actuals less their mean, which keeps their precision
    quantile: float | None = None  # the score is this quantile of the loss, not its mean
    unit: Literal["outcome", "squared", "percent", "currency", "none"] = "outcome"
    limits: tuple[float, float] = (0, inf)
    higher_is_better: bool = False
    is_share: bool = False  # the loss is 0 or 1
    ranks: bool = True
    applies: Callable[[Settings], bool] = lambda settings: True
    domain: Domain | None = None

    @property
    def term(self) -> str:
        """The label as it stands inside a sentence."""
        return self.label.lower() if self.label[1:].islower() else self.label
