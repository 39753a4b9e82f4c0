"""The whole of results.json."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from pydantic import Field, JsonValue, ValidationError

from evalreport.errors import ConfigError, Problem
from evalreport.plan.model import Costs, Decision, MetricSettings
from evalreport.results.audit import Audit, Registration
from evalreport.results.base import Number, Record
from evalreport.results.dataset import DatasetResult, Remark
from evalreport.results.guardrails import GuardedVerdict

FORMAT = 1
# Raised by any change that can alter a verdict on the same plan and cases.
METHOD = 2


class Declared(Record):
    decision: Decision
    costs: Costs | None
    metrics: MetricSettings | None


class DeclaredModel(Record):
    description: str | None
    naive: str | None
    unit: str | None
    label: str | None = None
    fallback: str | None = None
    facts: dict[str, str] = Field(default_factory=dict)  # declared, not measured


class Notice(Remark):
    dataset: str


class RankingWithout(Record):
    ranking: list[str]
    leaders: list[str]


class AcrossDatasets(Record):
    relative: dict[str, Number]  # each model's geometric mean, over the best one's
    without: dict[str, RankingWithout]  # by the dataset left out
    leaders: dict[str, list[str]]  # by metric


class MetricChoice(Record):
    """Whether the primary metric fits the declared costs."""

    suggested: list[str] = Field(default_factory=list)
    consistent: bool | None = None
    because: str | None = None
    objection: str | None = None
    would_lead: list[str] | None = None


class Comparison(Record):
    """All that follows from the plan and the cases alone."""

    format: int = FORMAT
    method: int = 1
    title: str | None
    primary_metric: str
    decision: GuardedVerdict
    deciding: list[str]
    is_final: bool
    across: AcrossDatasets | None
    metric_choice: MetricChoice
    notices: list[Notice]
    declared: Declared
    models: dict[str, DeclaredModel]
    datasets: dict[str, DatasetResult]


class Evaluation(Comparison):
    """The results of one run of evalreport."""

    registration: Registration
    audit: Audit
    plan: dict[str, JsonValue]


@dataclass(frozen=True)
class ResultsFile:
    """The results just as their release wrote them, which is what the ledger hashed."""

    content: dict[str, Any]

    @cached_property
    def evaluation(self) -> Evaluation:
        written = self.content.get("format")
        if isinstance(written, int) and written > FORMAT:
            message = f"these results have format {written}, and this release reads up to format {FORMAT}"
            raise ConfigError(Problem(message, remedy="Upgrade evalreport."))
        try:
            return Evaluation.model_validate(self.content)
        except ValidationError as error:
            first = error.errors()[0]
            message = f"these are not whole results of evalreport: {'.'.join(map(str, first['loc']))}: {first['msg']}"
            raise ConfigError(Problem(message, remedy="Give the content of a results.json.")) from None
