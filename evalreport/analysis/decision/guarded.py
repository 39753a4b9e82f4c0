"""The verdict, with the guardrails among its criteria."""

from collections.abc import Sequence

import numpy as np

from evalreport.analysis.decision.criteria import Criterion
from evalreport.analysis.decision.evidence import Evidence
from evalreport.analysis.decision.verdict import verdict
from evalreport.analysis.ranking import best_first
from evalreport.plan.model import Decision
from evalreport.results.guardrails import GuardedVerdict, GuardrailResult


def guarded_verdict(
    evidence: Evidence, models: Sequence[str], decision: Decision, guardrails: Sequence[GuardrailResult]
) -> GuardedVerdict:
    unguarded = verdict(evidence, models, decision)
    failed = {model for guardrail in guardrails for model in guardrail.failed}
    found = unguarded
    if failed:
        allowed = frozenset(models) - failed
        criteria = [Criterion(allowed, shows_merit=False)]
        if decision.baseline is None and decision.target is None:
            criteria.append(_clear_lead_among(allowed, evidence, models, decision))
        found = verdict(evidence, models, decision, criteria)
    stopped = [model for model in unguarded.qualified if model in failed]
    return GuardedVerdict(**dict(found), guardrails=list(guardrails), stopped=stopped)


def _clear_lead_among(
    allowed: frozenset[str], evidence: Evidence, models: Sequence[str], decision: Decision
) -> Criterion:
    """A model that a guardrail has ruled out stands in nobody's way."""
    order = np.array([model for model in best_first(evidence.losses, models) if models[model] in allowed], np.intp)
    if not order.size or evidence.shortfalls:
        return Criterion(frozenset())
    rivals = order[1:]
    is_clear = (
        not rivals.size
        or (evidence.gaps(np.full_like(rivals, order[0]), rivals).bounds(decision.confidence)[0] > 0).all()
    )
    return Criterion(frozenset([models[order[0]]] if is_clear else []))
