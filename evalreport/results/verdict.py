"""Who leads, how surely, and who passes the declared tests."""

from typing import Literal, TypeAlias

from pydantic import Field

from evalreport.results.base import Estimate, Number, Record

Status: TypeAlias = Literal["clear", "too_close", "too_few", "single_model"]
TargetOutcome: TypeAlias = Literal["met", "missed", "not_shown"]
BaselineOutcome: TypeAlias = Literal["passed", "falls_short", "not_shown"]


class Shortfall(Record):
    """Something of which there is too little for an interval."""

    of: Literal["cases", "effective_cases", "effective_groups", "periods", "datasets"]
    have: int | float
    need: int
    dataset: str | None = Field(default=None, exclude_if=lambda name: name is None)  # in a verdict across datasets


class GapOverBaseline(Estimate):
    """By how much a model beats the baseline."""

    percent: Estimate  # of the baseline's error: for R² its squared error, for `within` its share outside
    outcome: BaselineOutcome


class BaselineTest(Record):
    baseline: str
    level: float
    margin: Number  # in the unit of the gaps
    models: dict[str, GapOverBaseline]


class BoundsAgainstTarget(Record):
    low: Number
    high: Number
    outcome: TargetOutcome


class TargetTest(Record):
    target: float
    level: float
    models: dict[str, BoundsAgainstTarget]


class Range(Record):
    low: float
    high: Number  # null where no amount may be enough


class VerdictSummary(Record):
    """What was decided, without the evidence."""

    status: Status
    leader: str
    tied: list[str]
    contenders: list[str]
    qualified: list[str]
    choice: str | None
    action: Literal["adopt", "keep"] | None
    target: dict[str, TargetOutcome] | None


class Verdict(VerdictSummary):
    ranking: list[str]
    gaps: dict[str, Estimate]  # by how much the leader beats each rival
    too_close_to_call: list[str]
    data_needed: Number  # the multiple of today's data that gives an 80% chance of settling the call
    data_needed_range: Range | None = None
    data_needed_for: str | None = None  # the challenger, where the call is its baseline test and not the lead
    shortfalls: list[Shortfall]
    baseline_test: BaselineTest | None
    target_test: TargetTest | None
    on_these_periods: "Verdict | None" = None  # over the groups alone, where only the periods are too few
