"""One dataset after alignment: its arrays, and the account of how they came about."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from evalreport.sample import Floats, Sample
from evalreport.tables.arrays import Column


@dataclass(frozen=True)
class Coverage:
    """How one model's rows met the dataset's cases, before any case was excluded."""

    matched: int
    missing: int
    extra: int
    filled: int = 0  # from its fallback


@dataclass(frozen=True)
class Note:
    """Something the report must say. `message` is a whole sentence that reveals no score.

    It names no id, group or value, unless the plan has `name_cases`.
    """

    code: str
    message: str
    model: str | None = None
    cases: int | None = None


@dataclass(frozen=True)
class InputFile:
    path: str  # as the config spells it, placeholders filled in; only the file's name outside the config's folder
    sha256: str | None  # of the very bytes that were parsed; None for a data frame


@dataclass(frozen=True)
class Excluded:
    """Cases that have an outcome but lack some model's prediction, which is NaN here."""

    actual: Floats
    predictions: Floats


@dataclass(frozen=True)
class CalendarFound:
    """What the dataset's times turned out to be."""

    description: str  # follows "The calendar is", as in "weekly, on Mondays"
    period: str  # the noun for one step, such as "week"


@dataclass(frozen=True)
class SummedCases:
    """The cases at one level of aggregation. They have point forecasts only."""

    sample: Sample  # its segments are the columns of `by`
    by: Sequence[str]
    notes: Sequence[Note]  # what the sums lack, and which were left out


@dataclass(frozen=True)
class Cases:
    """The cases stand in an order that depends on their ids alone, or in the file's order without ids."""

    dataset: str
    sample: Sample
    describe: Callable[[int], str]  # a case's position to its id, or to its data row where there are no ids
    ids: Column | None  # the scored cases' normalised ids, as binary keys
    coverage: Mapping[str, Coverage]
    files: Sequence[InputFile]  # the outcomes' comes first
    excluded: int = 0  # every case that `where` kept but that was not scored, holes among the outcomes too
    calendar: CalendarFound | None = None  # with a `time`
    season: int | None = None  # the lag of MASE's scale and of seasonal naive models, with a `history`
    incomplete: Excluded | None = None
    exclusions: Sequence[Note] = field(default_factory=tuple)  # why; their counts add up to `excluded`
    adjustments: Sequence[Note] = field(default_factory=tuple)  # floor, scale, transform, naive models
    notices: Sequence[Note] = field(default_factory=tuple)
    levels: Mapping[str, SummedCases] = field(default_factory=dict)
