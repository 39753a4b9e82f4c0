"""The rules that span several keys. They see to it that no key is accepted and then ignored."""

from collections.abc import Iterator

from evalreport.plan.model import Plan
from evalreport.plan.rules.breach import Breach, nearest
from evalreport.plan.rules.decision import decision_breaches
from evalreport.plan.rules.guardrails import guardrail_breaches
from evalreport.plan.rules.inputs import input_breaches

__all__ = ["breaches", "nearest"]


def breaches(plan: Plan) -> Iterator[Breach]:
    yield from decision_breaches(plan)
    yield from guardrail_breaches(plan)
    yield from input_breaches(plan)
