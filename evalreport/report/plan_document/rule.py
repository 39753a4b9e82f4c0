"""The decision rule in words, and what follows from each outcome."""

from evalreport.analysis.inference.intervals import level_for
from evalreport.metrics.catalogue import METRICS
from evalreport.plan.allowance import Allowance
from evalreport.plan.guardrails import Guardrail
from evalreport.report.layout.blocks import Bullets, Chapter, Header, TableBlock, Text, cells
from evalreport.report.plan_document.terms import Terms, named
from evalreport.report.words.digits import exact
from evalreport.support.phrases import capital, listing, sentences

_EVIDENCE = {
    "observed": "The measured value counts, with no allowance for chance.",
    "shown": "Its whole interval must be within the limit.",
    "not_refuted": "It fails only where it is shown to be outside the limit.",
}


def question(terms: Terms) -> str:
    decision = terms.plan.decision
    if decision.question:
        return decision.question
    if decision.baseline:
        return f"Should {_subject(terms, 'another model')} replace {terms.baseline}?"
    return (
        "Which model should be used?" if decision.target is None else f"Is {_subject(terms, 'any model')} good enough?"
    )


def headline(terms: Terms) -> str:
    decision, tests = terms.plan.decision, []
    if decision.baseline:
        tests.append(_against_baseline(terms))
    if decision.target is not None:
        tests.append(_against_target(terms))
    if not tests and len(terms.plan.models) == 1:
        return "With one model and no target, the report will describe it and choose nothing."
    shown = " and ".join(tests) or "better than that of every other model"
    action = "switch to" if decision.baseline else "choose"
    guarded = ""
    if rails := decision.guardrails:
        guarded = f", and it passes {'the guardrail' if len(rails) == 1 else 'every guardrail'}"
    subject = _subject(terms, "another model" if decision.baseline else "a model")
    return f"We will {action} {subject} if its {terms.plan.metric.term} is shown to be {shown}{guarded}."


def conditions(terms: Terms) -> Chapter:
    plan, decision = terms.plan, terms.plan.decision
    items = [Text(_shown(terms), "“Shown”")]
    if decision.baseline and not decision.margin_amount:
        items.append(Text("Any gain that is shown counts, however small.", "No margin."))
    if decision.candidate:
        items.append(Text(f"Only {terms.model(decision.candidate)} can be chosen, however the rest do.", "Candidate."))
    if decision.level:
        items.append(
            Text(f"The scores are those of outcomes and forecasts {terms.added_up(decision.level)}.", "Level.")
        )
    if len(plan.deciding) > 1:
        items.append(Text(f"The evidence of all {len(plan.deciding)} datasets is combined.", "Datasets."))
    items += [Text(_guardrail(terms, guardrail), "Guardrail.") for guardrail in decision.guardrails]
    if not decision.guardrails:
        items.append(
            Text("No other metric, and no result for a part of the cases, can stop a model.", "No guardrails.")
        )
    return Chapter("", "The rule", [Bullets(items)])


def outcomes(terms: Terms) -> Chapter:
    decision = terms.plan.decision
    stays = f"{terms.baseline} stays" if decision.baseline else "No model is chosen"
    chosen = f"It replaces {terms.baseline}." if decision.baseline else "It is chosen."
    has_test = decision.baseline is not None or decision.target is not None
    if has_test and not decision.candidate and len(terms.plan.models) > (2 if decision.baseline else 1):
        chosen += f" If several do, the one with the best {terms.plan.metric.term} is chosen."
    rows = [(f"{_subject(terms, 'A model')} meets every condition", chosen)]
    if decision.guardrails:
        rows.append(("It does well enough, but breaks a guardrail", "It is ruled out, however good its score."))
    if decision.baseline and any(guardrail.allowance is None for guardrail in decision.guardrails):
        rows.append(
            (f"{terms.baseline} itself breaks a guardrail", "The report says so. That qualifies no other model.")
        )
    if has_test:
        everyone = "Every challenger" if decision.baseline else "Every model"
        rows.append((f"{_subject(terms, everyone)} is shown to fall short", f"{stays}."))
    rows.append(("The results could be chance", f"{stays} for now. The report says who is ahead, and by how much."))
    rows.append(("There is too little data for an interval", f"{stays} for now. The report says what is lacking."))
    table = TableBlock("", [Header("If"), Header("Then")], [cells(*row) for row in rows], style="prose")
    return Chapter("", "What happens in each outcome", [table])


def _subject(terms: Terms, otherwise: str) -> str:
    candidate = terms.plan.decision.candidate
    return terms.model(candidate) if candidate else otherwise


def _against_baseline(terms: Terms) -> str:
    margin = Allowance.of(terms.plan.decision.margin)
    size = terms.allowance(margin, terms.plan.metric)
    if margin.amount < 0:
        return f"less than {size} worse than that of {terms.baseline}"
    return sentences(f"more than {size}" if margin.amount else "", f"better than that of {terms.baseline}")


def _against_target(terms: Terms) -> str:
    metric, target = terms.plan.metric, terms.plan.decision.target
    assert target is not None
    return f"at {'least' if metric.higher_is_better else 'most'} {terms.amount(target, metric)}"


def _shown(terms: Terms) -> str:
    decision, models = terms.plan.decision, len(terms.plan.models)
    text = (
        "means more than a better score. The interval, which is the range that chance leaves open, must lie wholly "
        f"on the right side. Its level is {exact(100 * decision.confidence)}%"
    )
    tries = {
        "challengers": models - 1 if decision.baseline else 0,
        "models held to the target": 0 if decision.target is None else models,
    }
    raised = [
        f"to {100 * level_for(decision.confidence, number):.4g}% for the {number} {whom}"
        for whom, number in tries.items()
        if number > 1 and not decision.candidate
    ]
    return f"{text}, raised {listing(raised)}, since each is a chance to pass by luck." if raised else f"{text}."


def _guardrail(terms: Terms, guardrail: Guardrail) -> str:
    limit = _limit(terms, guardrail)
    if guardrail.fact:
        return f"Its {named(guardrail.fact)} must be {limit}. That is declared, not measured."
    places = [f"with outcomes and forecasts {terms.added_up(guardrail.level)}, "] if guardrail.level else []
    if guardrail.by:
        places.append(f"for every value of {named(guardrail.by)}, ")
    metric = METRICS[str(guardrail.metric)]
    meaning = "" if metric is terms.plan.metric else f"That is {metric.words.meaning}."
    condition = capital(f"{''.join(places)}its {metric.term} must be {limit}.")
    return sentences(condition, meaning, terms.setting(metric), _EVIDENCE[guardrail.evidence])


def _limit(terms: Terms, guardrail: Guardrail) -> str:
    metric = METRICS[guardrail.metric] if guardrail.metric else None
    least, most = guardrail.allowed
    if allowance := guardrail.allowance:
        size = terms.allowance(allowance, metric)
        compared = "no worse" if most == 0 else f"at most {size} worse" if most > 0 else f"at least {size} better"
        return f"{compared} than that of {terms.baseline}"
    if guardrail.between:
        return f"between {terms.amount(least, metric)} and {terms.amount(most, metric)}"
    if guardrail.at_least is None:
        return f"at most {terms.amount(most, metric)}"
    return f"at least {terms.amount(least, metric)}"
