"""The conditions that a model must meet to qualify, beside the primary metric."""

from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, model_validator

from evalreport.plan.allowance import Allowance, spelled_allowance
from evalreport.plan.roles import key
from evalreport.plan.values import Keyword, Name, Section

_LIMITS = ("at_most", "at_least", "between", "worse_by_at_most")


class Guardrail(Section):
    metric: Keyword[Name] | None = key("The metric that is held to the limit.")
    fact: Name | None = key("Or a fact that each model declares, such as its latency.")
    by: Name | None = key("The limit holds in every segment of this column, or in every group.")
    level: Name | None = key("The limit holds at this level of aggregation.")
    at_most: float | None = key("The highest value allowed.")
    at_least: float | None = key("The lowest value allowed.")
    between: tuple[float, float] | None = key("The lowest and the highest value allowed.")
    worse_by_at_most: Annotated[str, BeforeValidator(spelled_allowance, json_schema_input_type=str | float)] | None = (
        key("How much worse than the baseline a model may be: '2%' of its score, or a number.")
    )
    evidence: Keyword[Literal["observed", "shown", "not_refuted"]] = key(
        "Whether the value must be within the limit, its whole interval, or some of its interval.", "observed"
    )

    @model_validator(mode="after")
    def _is_one_condition(self) -> Self:
        if (self.metric is None) == (self.fact is None):
            raise ValueError("give either a `metric` or a `fact`")
        if sum(getattr(self, limit) is not None for limit in _LIMITS) != 1:
            raise ValueError("give one limit: `at_most`, `at_least`, `between` or `worse_by_at_most`")
        if self.between and self.between[0] > self.between[1]:
            raise ValueError("`between` takes the lower limit first")
        if self.fact and (self.by or self.level or self.evidence != "observed"):
            raise ValueError("a fact is declared and not measured, so it takes no `by`, `level` or `evidence`")
        return self

    @property
    def allowance(self) -> Allowance | None:
        return None if self.worse_by_at_most is None else Allowance.of(self.worse_by_at_most)

    @property
    def allowed(self) -> tuple[float, float]:
        """The range of the value or, with an allowance, of how much worse than the baseline it is."""
        most = self.allowance.amount if self.allowance else self.at_most
        least = self.at_least
        return self.between or (float("-inf") if least is None else least, float("inf") if most is None else most)
