"""The question, and its answer in one line."""

from evalreport.report.view import Report, known
from evalreport.report.words.thresholds import target_amount
from evalreport.report.words.verdict import VerdictWords
from evalreport.support.phrases import listing, shorten

_LONGEST_QUESTION = 240


def question(report: Report) -> str:
    if asked := " ".join((report.declared.question or "").split()):
        return asked if len(asked) <= _LONGEST_QUESTION else f"{asked[: _LONGEST_QUESTION - 1]}…"
    outcome = shorten(report.main.outcome, 80) if report.main else "the outcomes"
    if report.verdict.status == "single_model":
        return f"How well does {report.name(report.verdict.leader)} predict {outcome}?"
    return f"Which model should predict {outcome}?"


def headline(decision: VerdictWords) -> str:
    report, name = decision.report, decision.report.name(decision.subject)
    if not report.results.is_final:
        return _interim(decision, name)
    if decision.status == "single_model":
        return _alone(decision, name)
    if decision.qualified:
        return _chosen(decision, name)
    in_use = decision.margin.baseline if decision.margin and not report.baseline_is_naive else None
    if decision.status == "too_few":
        return f"{f'Keep {in_use} for now: there' if in_use else 'There'} is too little data for a verdict."
    return (
        f"Keep {in_use}: {_none_chosen(decision, name, 'no')}." if in_use else f"{_none_chosen(decision, name, 'No')}."
    )


def _interim(decision: VerdictWords, name: str) -> str:
    """A run that left deciding data unopened recommends nothing."""
    report = decision.report
    best = report.names([decision.verdict.leader, *decision.verdict.tied])
    finding = f"{best} {'tie' if decision.verdict.tied else 'leads'}"
    if decision.status == "single_model":
        finding = f"{name} was scored"
    opened = listing(dataset.name for dataset in report.deciding)
    declared = known(report.declared.dataset)
    decides = "every dataset" if declared.lower() == "all" else shorten(declared, 44)
    return f"On {opened}, {finding}. This is no decision: that needs {decides}."


def _alone(decision: VerdictWords, name: str) -> str:
    if decision.dataset is None:
        return f"{name} is the only model, so nothing is ranked."
    if outcomes := decision.verdict.target:
        verb = {"met": "meets", "missed": "misses", "not_shown": "is not shown to meet"}[outcomes[decision.subject]]
        return f"{name} {verb} the target of {target_amount(decision.dataset)}."
    return f"{name} {decision.dataset.reading(decision.subject)}."


def _chosen(decision: VerdictWords, name: str) -> str:
    margin, dataset, verdict = decision.margin, decision.dataset, decision.verdict
    equals = [model for model in decision.qualified if model in (verdict.leader, *verdict.tied)]
    if len(equals) > 1 and not decision.report.baseline_is_naive and (margin is None or margin.is_better(equals[0])):
        either = decision.report.names(equals, last="or")
        return f"Replace {margin.baseline} with {either}: they tie." if margin else f"Use {either}: they tie."
    if margin is None:
        if dataset and decision.verdict.target:
            return f"Use {name}: it meets the target of {target_amount(dataset)}."
        return f"Use {name}."
    better = margin.is_better(decision.subject)
    if decision.report.baseline_is_naive:
        return f"{name} {'beats' if better else 'is within the allowed margin of'} the naive forecast."
    return f"Replace {margin.baseline} with {name}." if better else f"{name} can stand in for {margin.baseline}."


def _none_chosen(decision: VerdictWords, name: str, no: str) -> str:
    """Why no model qualifies. `no` is that word as the sentence needs it."""
    margin, dataset, on_trial = decision.margin, decision.dataset, decision.on_trial
    naive = decision.report.baseline_is_naive
    nobody = f"{no} other model" if margin and not naive else f"{no} model"

    def fails(verb: str, aim: str, shown: bool) -> str:
        if len(on_trial) == 1:
            return f"{name} {'does not' if shown else 'is not shown to'} {verb} {aim}"
        return f"{nobody} {f'{verb}s' if shown else f'is shown to {verb}'} {aim}"

    if margin and all(margin.outcome(model) != "passed" for model in on_trial):
        shown = all(margin.outcome(model) == "falls_short" for model in on_trial)
        rival = margin.baseline if naive else "it"
        if margin.amount < 0:
            return fails("come", f"within {margin.declared} of {rival}", shown)
        return fails("beat", f"{rival} by {margin.declared}" if margin.amount else rival, shown)
    if dataset and decision.verdict.target:
        outcomes = [decision.verdict.target[model] for model in on_trial]
        if "met" in outcomes:
            return f"{nobody} is shown to pass both the margin and the target"
        return fails("meet", f"the target of {target_amount(dataset)}", set(outcomes) == {"missed"})
    if decision.report.candidate:
        return f"{name} is not {'the best model' if decision.status == 'clear' else 'shown to be the best model'}"
    return "There is no clear winner"
