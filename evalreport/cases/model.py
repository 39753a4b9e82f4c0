"""One dataset after alignment: its arrays, in one part or several, and the account of how they came about."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from evalreport.cases.alignment.keys import spelled
from evalreport.sample import Floats, Ints, Sample
from evalreport.support.parts import Parts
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
class LevelAccount:
    by: Sequence[str]
    notes: Sequence[Note]  # what the sums lack, and which were left out
    adds_nothing: bool = False  # each sum is one of the very cases


@dataclass(frozen=True, kw_only=True)
class Account:
    """Of the whole dataset, in every part alike."""

    dataset: str
    size: int  # how many cases are scored
    coverage: Mapping[str, Coverage]
    files: Sequence[InputFile]  # the outcomes' comes first
    excluded: int = 0  # every case that `where` kept but that was not scored, holes among the outcomes too
    incomplete: int = 0  # those of them that lack a prediction
    calendar: CalendarFound | None = None  # with a `time`
    season: int | None = None  # the lag of MASE's scale and of seasonal naive models, with a `history`
    exclusions: Sequence[Note] = ()  # why; their counts add up to `excluded`
    adjustments: Sequence[Note] = ()  # floor, scale, transform, naive models
    notices: Sequence[Note] = ()
    levels: Mapping[str, LevelAccount] = field(default_factory=dict)


@dataclass(frozen=True)
class CasesPart:
    """The cases stand in an order that depends on their ids alone, or in the file's order without ids."""

    account: Account
    sample: Sample
    ids: Column | None  # normalised, as binary keys
    data_rows: Ints | None  # without ids, unless they are the cases' positions
    incomplete: Excluded
    # Point forecasts only, with the columns of `by` as segments. A level's sums may all lie in other parts.
    levels: Mapping[str, Sample] = field(default_factory=dict)

    def describe(self, place: int) -> str:
        """Empty for a case of another part."""
        cases = [place] if self.sample.places is None else np.flatnonzero(self.sample.places == place).tolist()
        if not cases:
            return ""
        if self.ids is not None:
            return spelled(self.ids, cases[0])
        # Not its line, which a title row or another file format would change, and the results with it.
        return f"data row {1 + (cases[0] if self.data_rows is None else int(self.data_rows[cases[0]]))}"


@dataclass(frozen=True, kw_only=True)
class Cases(Account):
    parts: Parts[CasesPart]

    @classmethod
    def of(cls, parts: Parts[CasesPart]) -> "Cases":
        return cls(**vars(parts.shared(lambda part: part.account)), parts=parts)

    def samples(self, level: str | None = None) -> Parts[Sample]:
        if level is None:
            return self.parts.map(lambda part: part.sample)
        return self.parts.filter(lambda part: level in part.levels).map(lambda part: part.levels[level])

    def describe(self, place: int) -> str:
        """A case's id, or its data row where there are no ids."""
        return self.parts.merged(lambda part: part.describe(place))
