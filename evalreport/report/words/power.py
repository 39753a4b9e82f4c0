"""The advice of `power`, for the terminal."""

import math

from evalreport.analysis.power import RANGE, Advice, Size
from evalreport.plan.allowance import Allowance
from evalreport.plan.model import Plan
from evalreport.report.plan_document.terms import Terms
from evalreport.report.words.digits import rough
from evalreport.support.phrases import count, listing, sentences


def advice_lines(plan: Plan, dataset: str, gain: Allowance, advice: Advice) -> list[str]:
    terms, decision = Terms(plan), plan.decision
    model, rival = terms.model(advice.model), terms.model(advice.rival)
    supposed = f"{terms.allowance(gain, plan.metric)} {'worse' if gain.amount < 0 else 'better'}"
    margin = f" against a margin of {decision.margin}" if decision.margin_amount else ""
    pilot = listing(count(size.pilot, size.unit) for size in advice.sizes)
    lines = [
        f"Suppose that {model} is truly {supposed} than {rival} on {plan.metric.term}.",
        f"The plan tests that{margin} with a {100 * advice.level:.4g}% interval.",
        "",
        f"For an 80% chance of a decision, collect {' and '.join(map(_size, advice.sizes))}.",
        "",
        f"The brackets are an {100 * RANGE:g}% range, since the pilot has only {pilot}.",
    ]
    return lines + list(filter(None, [_like_the_pilot(plan, dataset, advice), _not_counted(plan)]))


def _size(size: Size) -> str:
    def shown(number: float, toward: int = 1) -> str:
        return f"{number:.0f}" if number < 100 else rough(number, 3 if number < 1000 else 2, toward)

    if math.isinf(size.likely):
        return f"more than {shown(1e7 * size.pilot)} {size.unit}s"
    high = "or more" if math.isinf(size.high) else f"to {shown(size.high)}"
    return f"about {shown(size.likely)} {size.unit}s ({shown(size.low, -1)} {high})"


def _like_the_pilot(plan: Plan, dataset: str, advice: Advice) -> str:
    settings, units = plan.datasets[dataset], [size.unit for size in advice.sizes]
    columns = {"period": settings.origin or settings.time, "group": settings.group}
    if level := plan.decision.level:
        meanings = [f"The counts are at the level {level}."]
    else:
        meanings = [f"A {unit} is one value of {columns[unit]}." for unit in units if unit in columns]
    if len(units) > 1:
        return sentences(*meanings, "Both are scaled alike, and more of one may not make up for less of the other.")
    return sentences(*meanings, f"New {units[0]}s must be like the pilot's.")


def _not_counted(plan: Plan) -> str:
    decision = plan.decision
    others = {
        "the guardrails": bool(decision.guardrails),
        "the target": decision.target is not None,
        "the other models, which it must beat too": decision.baseline is None and len(plan.models) > 2,
        "the other deciding datasets": len(plan.deciding) > 1,
    }
    ignored = [name for name, applies in others.items() if applies]
    return f"Not counted: {listing(ignored)}." if ignored else ""
