"""What a ledger entry holds. A field that an earlier format lacks needs a default, so that its entries still open."""

from typing import Literal

from pydantic import ConfigDict, Field, JsonValue, model_validator

from evalreport.plan.canonical import CanonicalPlan, Spelling
from evalreport.results.audit import EarlierVerdict, FileRead, Timestamp
from evalreport.results.base import Record
from evalreport.results.verdict import VerdictSummary

FORMAT = 2


class Fingerprint(Record):
    """Of one column. fingerprints.py says how each mark is taken."""

    signature: str | None = None  # a sum that ties each value to its case's outcome
    by_id: str | None = None  # a sum that ties each value to its case's id
    sha256: str | None = None  # of the values in the order of their ids, or else of the file

    def matches(self, other: "Fingerprint", same_ids: bool) -> bool:
        """By the strongest mark that both have."""
        if same_ids and self.sha256 and other.sha256:
            return self.sha256 == other.sha256
        if same_ids and self.by_id and other.by_id:
            return self.by_id == other.by_id
        return self.signature is not None and self.signature == other.signature


class OutcomesFile(Record):
    sha256: str | None
    sheet: str | None


class Inputs(Record):
    """What a run scored on one dataset."""

    cases: int
    excluded: int
    ids: Fingerprint | None
    outcomes: Fingerprint
    predictions: dict[str, Fingerprint]
    columns: dict[str, Fingerprint]
    sketch: str
    source: OutcomesFile
    files: list[FileRead]

    @model_validator(mode="before")
    @classmethod
    def _from_format_1(cls, content: JsonValue) -> JsonValue:
        """It gave the ids as a bare SHA-256, and each column as a bare signature."""
        if not isinstance(content, dict) or not isinstance(columns := content["columns"], dict):
            return content
        ids = content["ids"]
        return content | {
            "ids": {"sha256": ids} if isinstance(ids, str) else ids,
            "columns": {name: {"signature": mark} if isinstance(mark, str) else mark for name, mark in columns.items()},
        }

    def has_ids_of(self, other: "Inputs") -> bool:
        return self.ids is not None and other.ids is not None and self.ids.matches(other.ids, same_ids=True)


class Token(Timestamp):
    response: str  # in base64, as the authority sent it


class RecordedVerdict(VerdictSummary):
    """Its evidence is kept as written, since the shape of that goes with the method."""

    model_config = ConfigDict(extra="allow")

    def summary(self) -> VerdictSummary:
        return VerdictSummary.model_validate(self.model_dump())


class Entry(Record):
    format: int = FORMAT
    kind: str
    config: str | None
    plan: CanonicalPlan
    digest: str
    # The ledger fills these in when it seals a draft.
    time: str = ""
    parents: list[str] = Field(default_factory=list)
    sha256: str = ""


class Declaration(Entry):
    kind: Literal["registered", "amended"]
    seen_results: bool | None
    by: str | None
    reason: str | None
    timestamp: Token | None


class Run(Entry):
    kind: Literal["run"] = "run"
    method: int = 1
    wording: Spelling
    inputs: dict[str, Inputs]
    verdict: RecordedVerdict
    earlier_verdicts: list[EarlierVerdict] = Field(default_factory=list)
    results_sha256: str
    versions: dict[str, str]


def entry_from(content: dict[str, JsonValue]) -> Entry:
    return Run.model_validate(content) if content["kind"] == "run" else Declaration.model_validate(content)
