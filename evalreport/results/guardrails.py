"""Who passed each guardrail, and by what figure."""

from pydantic import Field

from evalreport.plan.guardrails import Guardrail
from evalreport.results.base import Number, Record
from evalreport.results.verdict import Verdict


class GuardrailCheck(Record):
    """One model, where it did worst. With `worse_by_at_most`, the figures are how much worse it is."""

    passed: bool
    value: Number
    low: Number = None  # the interval, where the evidence asked for one
    high: Number = None
    dataset: str | None = None  # in a verdict across datasets
    segment: str | None = None  # null without `by`, and for one that may not be named
    failing_segments: int = 0
    reason: str | None = None  # why the value is undefined, which never passes


class GuardrailResult(Record):
    guardrail: Guardrail
    segments: int  # in how many it had to hold
    level: float | None  # of the intervals
    failed: list[str]
    checks: dict[str, GuardrailCheck]  # by model


class GuardedVerdict(Verdict):
    guardrails: list[GuardrailResult] = Field(default_factory=list)  # in the config's order
    stopped: list[str] = Field(default_factory=list)  # the models that would qualify but for a guardrail, best first
