"""What the ledger says of a run."""

from typing import Literal, TypeAlias

from pydantic import Field, JsonValue

from evalreport.plan.canonical import PlanChange as PlanChange
from evalreport.results.base import Record
from evalreport.results.verdict import VerdictSummary

RegistrationStatus: TypeAlias = Literal["unregistered", "registered", "after_results"]


class Timestamp(Record):
    time: str
    authority: str


class LatestTimestamp(Timestamp):
    covers_plan: bool


class ChangedOutcomes(Record):
    dataset: str
    versions: int


class ChangedColumn(Record):
    dataset: str
    column: str


class ReplacedPredictions(Record):
    dataset: str
    model: str
    versions: int


class EarlierVerdict(Record):
    """The decision under another primary metric with which the deciding outcomes have been seen."""

    primary_metric: str
    settings: dict[str, JsonValue] | None
    entry: str
    config: str | None
    recomputed: bool
    decision: VerdictSummary | None


class OtherDecision(Record):
    """What a run under another plan decided, as it was then scored."""

    entry: str
    config: str | None
    datasets: list[str]
    rule: dict[str, JsonValue]  # that plan's `decision`, less its prose
    differences: list[PlanChange]  # from that plan to this one, in what can change a decision
    decision: VerdictSummary


class Review(Record):
    """A later run under another config, on the same outcomes."""

    entry: str
    config: str | None
    models: list[str]  # those that this plan lacks
    leader: str


class PinnedCases(Record):
    dataset: str
    cases: int
    sha256: str
    time: str  # since when


class ChangedCases(Record):
    """How an amendment found the outcomes, against those pinned before."""

    dataset: str
    part: Literal["cases", "outcomes", "weights"]
    before: int
    after: int

    @property
    def description(self) -> str:
        if self.before != self.after:
            return f"{self.after:,} have an outcome, where {self.before:,} had"
        return "some have other ids" if self.part == "cases" else f"some have other {self.part}"


class Registration(Record):
    status: RegistrationStatus
    digest: str | None
    time: str | None
    by: str | None
    amendments: int
    timestamp: LatestTimestamp | None
    causes: list[str]
    plan_changes: list[PlanChange]
    changed_outcomes: list[ChangedOutcomes]
    changed_columns: list[ChangedColumn]
    replaced_predictions: list[ReplacedPredictions]
    other_models: list[str]
    other_configs: list[str]
    earlier_datasets: list[str]
    earlier_verdicts: list[EarlierVerdict]
    method: int | None = None  # that was current when the plan was registered
    pinned: list[PinnedCases] = Field(default_factory=list)
    rival_plans: list[OtherDecision] = Field(default_factory=list)
    earlier_decisions: list[OtherDecision] = Field(default_factory=list)
    reviews: list[Review] = Field(default_factory=list)


class FileRead(Record):
    path: str
    sha256: str | None  # null for a data frame


class ScoredInputs(Record):
    cases: int
    outcomes: str
    predictions: dict[str, str]
    files: list[FileRead]


class Event(Record):
    entry: str
    time: str
    config: str | None
    digest: str
    primary_metric: str
    changes: list[PlanChange]


class RunEvent(Event):
    kind: Literal["look", "development"]
    datasets: list[str]
    leader: str
    tied: list[str]


class DeclarationEvent(Event):
    kind: Literal["registered", "amended"]
    seen_results: bool | None
    by: str | None
    reason: str | None
    timestamp: Timestamp | None
    changed_cases: list[ChangedCases] = Field(default_factory=list)
    harmless: bool = False  # an amendment that cannot change the decision


class SignOff(Record):
    """Someone's word that they accept or reject these results. Nothing proves who typed it."""

    entry: str
    time: str
    by: str
    role: str
    decision: Literal["approve", "reject"]
    conditions: str | None


class Audit(Record):
    time: str | None
    entry: str | None
    config: str | None
    plan_digest: str
    versions: dict[str, str]
    is_look: bool
    inputs: dict[str, ScoredInputs]
    history: list[RunEvent | DeclarationEvent]
    signatures: list[SignOff] = Field(default_factory=list)
