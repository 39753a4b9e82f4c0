"""The verdict, with the guardrails among its criteria."""

from collections.abc import Sequence

import numpy as np

from evalreport.analysis.decision.criteria import Criterion, on_trial, qualifying, shown_ahead
from evalreport.analysis.decision.evidence import Evidence
from evalreport.analysis.decision.verdict import verdict
from evalreport.analysis.ranking import best_first
from evalreport.plan.model import Decision
from evalreport.results.guardrails import GuardedVerdict, GuardrailResult
from evalreport.results.sensitivity import Choice


def guarded_verdict(
    evidence: Evidence, models: Sequence[str], decision: Decision, guardrails: Sequence[GuardrailResult]
) -> GuardedVerdict:
    unguarded = verdict(evidence, models, decision)
    found, allowed = unguarded, _allowed(models, guardrails)
    if len(allowed) < len(models):
        criteria = [Criterion(allowed, shows_merit=False)]
        if decision.baseline is None and decision.target is None:
            criteria.append(_clear_lead_among(allowed, evidence, models, decision))
        found = verdict(evidence, models, decision, criteria)
    stopped = [model for model in unguarded.qualified if model not in allowed]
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


def choice_under(
    evidence: Evidence, models: Sequence[str], decision: Decision, guardrails: Sequence[GuardrailResult]
) -> Choice:
    """As the verdict would choose, at a fraction of its work. `decision` has no target."""
    order = best_first(evidence.losses, models)
    ranking, allowed = [models[model] for model in order], _allowed(models, guardrails)
    required = [Criterion(allowed, shows_merit=False)]
    if decision.candidate:
        required.append(on_trial(decision.candidate))
    if decision.baseline is None:
        required.append(_clear_lead_among(allowed, evidence, models, decision))
    else:
        required.append(shown_ahead(evidence, models, decision))
    qualified = qualifying(ranking, required, lead_is_clear=False)
    return Choice(leader=ranking[0], qualified=qualified, choice=qualified[0] if qualified else decision.baseline)


def _allowed(models: Sequence[str], guardrails: Sequence[GuardrailResult]) -> frozenset[str]:
    return frozenset(models).difference(*(guardrail.failed for guardrail in guardrails))
