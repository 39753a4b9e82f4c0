"""What the ledger says of a run."""

from typing import Literal, TypeAlias

from pydantic import JsonValue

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


class Audit(Record):
    time: str | None
    entry: str | None
    config: str | None
    plan_digest: str
    versions: dict[str, str]
    is_look: bool
    inputs: dict[str, ScoredInputs]
    history: list[RunEvent | DeclarationEvent]
