"""From scores and intervals to a verdict: who leads, how surely, and who qualifies."""

from collections.abc import Sequence

import numpy as np

from evalreport.analysis.decision import criteria
from evalreport.analysis.decision.criteria import Criterion
from evalreport.analysis.decision.data_needed import DataNeeded, data_needed
from evalreport.analysis.decision.evidence import Evidence, OverBaseline
from evalreport.analysis.inference.intervals import Interval, estimates, level_for
from evalreport.analysis.ranking import best_first, leaders
from evalreport.plan.model import Decision
from evalreport.results.verdict import BaselineTest, Range, Status, Verdict
from evalreport.sample import Flags, Ints

_PAIRS_AT_ONCE = 2000
_NOBODY = Criterion(frozenset())


def verdict(evidence: Evidence, models: Sequence[str], decision: Decision, extra: Sequence[Criterion] = ()) -> Verdict:
    """To qualify, a model must pass the decision's own criteria and the `extra` ones."""
    order = best_first(evidence.losses, models)
    ranking = [models[model] for model in order]
    rivals = order[1:]
    baseline = None if decision.baseline is None else models.index(decision.baseline)
    gaps = evidence.gaps(np.full_like(rivals, order[0]), rivals, baseline)
    low, high = gaps.bounds(decision.confidence)

    required = list(extra)
    over_baseline = baseline_test = None
    if decision.candidate:
        required.append(criteria.on_trial(decision.candidate))
    if baseline is not None:
        over_baseline = evidence.over_baseline(order[order != baseline], baseline, decision)
        baseline_test = criteria.against_baseline(over_baseline, ranking, decision)
        required.append(criteria.beats_baseline(baseline_test))
    if target_test := criteria.against_target(evidence, models, decision):
        required.append(criteria.meets_target(target_test))

    status: Status = "single_model" if len(models) == 1 else "too_few"
    contenders, close = order, np.zeros(len(rivals), dtype=bool)
    if len(models) > 1 and not evidence.shortfalls:
        close = ~(low > 0)
        if close.any():
            standing = _not_ruled_out(evidence, order, gaps, decision.confidence)
            standing &= ~np.isin(ranking, _beaten_in(baseline_test))
            contenders, close = order[standing], close & standing[1:]
        status, contenders = ("too_close", contenders) if close.any() else ("clear", order[:1])
    qualified = criteria.qualifying(ranking, required, lead_is_clear=status == "clear")

    challenger = _undecided_challenger(baseline_test, decision)
    if challenger and baseline_test and over_baseline:
        needed = _needed_to_pass(challenger, baseline_test, over_baseline)
    else:
        needed = data_needed(gaps, close, decision.confidence)
    groups_alone = evidence.on_these_periods()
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
        data_needed=needed.middle if needed else None,
        data_needed_range=Range(low=needed.low, high=needed.high) if needed else None,
        data_needed_for=challenger if needed else None,
        shortfalls=list(evidence.shortfalls),
        baseline_test=baseline_test,
        target_test=target_test,
        on_these_periods=verdict(groups_alone, models, decision, [_NOBODY]) if groups_alone else None,
    )


def _not_ruled_out(evidence: Evidence, order: Ints, leader_gaps: Interval, confidence: float) -> Flags:
    """The models that no rival beats. The leader rules out most, so few other pairs need a pass over the cases."""
    level = level_for(confidence, len(order) - 1)
    standing = np.append(True, ~(leader_gaps.bounds(level)[0] > 0))
    ahead, behind = np.triu_indices(len(order), 1)
    untested = ahead > 0
    while (pairs := np.flatnonzero(untested & standing[behind])[:_PAIRS_AT_ONCE]).size:
        beaten = evidence.gaps(order[ahead[pairs]], order[behind[pairs]]).bounds(level)[0] > 0
        standing[behind[pairs[beaten]]] = False
        untested[pairs] = False
    return standing


def _beaten_in(test: BaselineTest | None) -> list[str]:
    """With a candidate the test is at a looser level than other pairs are, so it can show more."""
    if test is None:
        return []
    beaten = [model for model, gap in test.models.items() if gap.high is not None and gap.high < 0]
    if any(gap.low is not None and gap.low > 0 for gap in test.models.values()):
        beaten.append(test.baseline)
    return beaten


def _undecided_challenger(test: BaselineTest | None, decision: Decision) -> str | None:
    """The best model that may yet pass the baseline test, while none has."""
    if test is None:
        return None
    outcomes = {model: gap.outcome for model, gap in test.models.items() if decision.candidate in (None, model)}
    if "passed" in outcomes.values():
        return None
    return next((model for model, outcome in outcomes.items() if outcome == "not_shown"), None)


def _needed_to_pass(challenger: str, test: BaselineTest, over_baseline: OverBaseline) -> DataNeeded | None:
    chosen = np.array([model == challenger for model in test.models])
    return data_needed(over_baseline.excess, chosen, test.level) if over_baseline.excess else None
