"""From scores and intervals to a verdict: who leads, how surely, and who qualifies."""

from collections.abc import Sequence

import numpy as np

from evalreport.analysis.decision import criteria
from evalreport.analysis.decision.criteria import Criterion
from evalreport.analysis.decision.evidence import Evidence
from evalreport.analysis.inference.intervals import Estimates, Interval, estimates, level_for
from evalreport.analysis.ranking import best_first, leaders
from evalreport.plan.model import Decision
from evalreport.results.verdict import Status, Verdict
from evalreport.sample import Flags, Ints

_PAIRS_AT_ONCE = 2000


def verdict(evidence: Evidence, models: Sequence[str], decision: Decision) -> Verdict:
    order = best_first(evidence.losses, models)
    ranking = [models[model] for model in order]
    leader, rivals = int(order[0]), order[1:]
    gaps = evidence.gaps(np.full_like(rivals, leader), rivals)
    low, high = gaps.bounds(decision.confidence)

    status: Status
    if len(models) == 1:
        status, contenders = "single_model", order
    elif evidence.shortfalls:
        status, contenders = "too_few", order
    elif (low > 0).all():
        status, contenders = "clear", order[:1]
    else:
        status, contenders = "too_close", _not_ruled_out(evidence, order, gaps, decision.confidence)
    close = ~(low > 0) & (status == "too_close")

    required: list[Criterion] = []
    if decision.candidate:
        required.append(criteria.on_trial(decision.candidate))
    if baseline_test := criteria.against_baseline(evidence, models, order, decision):
        required.append(criteria.beats_baseline(baseline_test))
    if target_test := criteria.against_target(evidence, models, decision):
        required.append(criteria.meets_target(target_test))
    qualified = criteria.qualifying(ranking, required, lead_is_clear=status == "clear")

    return Verdict(
        status=status,
        leader=ranking[0],
        tied=ranking[1 : len(leaders(evidence.losses))],
        contenders=[models[model] for model in contenders],
        qualified=qualified,
        choice=qualified[0] if qualified else decision.baseline,
        action=None if decision.baseline is None else "adopt" if qualified else "keep",
        target={model: test.outcome for model, test in target_test.models.items()} if target_test else None,
        ranking=ranking,
        gaps=dict(zip(ranking[1:], estimates(gaps.value, low, high), strict=True)),
        too_close_to_call=[models[model] for model in rivals[close]],
        data_needed=_data_needed(gaps, close, decision.confidence),
        shortfalls=list(evidence.shortfalls),
        baseline_test=baseline_test,
        target_test=target_test,
    )


def _not_ruled_out(evidence: Evidence, order: Ints, leader_gaps: Interval, confidence: float) -> Ints:
    """The models that no rival beats. The leader rules out most, so few other pairs need a pass over the cases."""
    level = level_for(confidence, len(order) - 1)
    standing = np.append(True, ~(leader_gaps.bounds(level)[0] > 0))
    ahead, behind = np.triu_indices(len(order), 1)
    untested = ahead > 0
    while (pairs := np.flatnonzero(untested & standing[behind])[:_PAIRS_AT_ONCE]).size:
        beaten = evidence.gaps(order[ahead[pairs]], order[behind[pairs]]).bounds(level)[0] > 0
        standing[behind[pairs[beaten]]] = False
        untested[pairs] = False
    return order[standing]


def _data_needed(gaps: Interval, close: Flags, confidence: float) -> float | None:
    if not close.any() or not isinstance(gaps, Estimates):
        return None
    return float(gaps.data_needed(confidence)[close].max())
