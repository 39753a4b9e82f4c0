"""What a ledger entry holds. A field that an earlier format lacks needs a default, so that its entries still open."""

from typing import Literal

from pydantic import ConfigDict, Field, JsonValue, model_validator

from evalreport.plan.canonical import CanonicalPlan, Spelling
from evalreport.results.audit import ChangedCases, EarlierVerdict, FileRead, Timestamp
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


class Pin(Record):
    """A dataset's outcomes as they stood at a declaration. Each mark is a SHA-256."""

    cases: int
    ids: str | None
    outcomes: str
    weights: str | None
    source: str | None  # of the file and the way it was read

    def change_to(self, later: "Pin", dataset: str) -> ChangedCases | None:
        part: Literal["cases", "outcomes", "weights"]
        if (self.cases, self.ids) != (later.cases, later.ids):
            part = "cases"
        elif self.outcomes != later.outcomes:
            part = "outcomes"
        elif self.weights and later.weights and self.weights != later.weights:
            part = "weights"
        else:
            return None
        return ChangedCases(dataset=dataset, part=part, before=self.cases, after=later.cases)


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
    method: int = 1
    pinned: dict[str, Pin] = Field(default_factory=dict)

    def changes_to(self, pinned: dict[str, Pin]) -> list[ChangedCases]:
        changes = (pin.change_to(pinned[name], name) for name, pin in self.pinned.items() if name in pinned)
        return list(filter(None, changes))


class Run(Entry):
    kind: Literal["run"] = "run"
    method: int = 1
    wording: Spelling
    inputs: dict[str, Inputs]
    verdict: RecordedVerdict
    earlier_verdicts: list[EarlierVerdict] = Field(default_factory=list)
    results_sha256: str
    versions: dict[str, str]


class Signature(Entry):
    kind: Literal["signed"] = "signed"
    run: str
    by: str
    role: str
    decision: Literal["approve", "reject"]
    conditions: str | None


def entry_from(content: dict[str, JsonValue]) -> Entry:
    kinds: dict[str, type[Entry]] = {"run": Run, "signed": Signature}
    return kinds.get(str(content["kind"]), Declaration).model_validate(content)
