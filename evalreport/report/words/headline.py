"""The question, and its answer in one line."""

from evalreport.report.view import Report, known
from evalreport.report.words.metrics import reading
from evalreport.report.words.thresholds import Margin, target_amount
from evalreport.report.words.verdict import VerdictWords
from evalreport.support.phrases import agree, isolated, listing, shorten

_LONGEST_QUESTION = 240


def question(report: Report) -> str:
    if asked := " ".join((report.declared.question or "").split()):
        return asked if len(asked) <= _LONGEST_QUESTION else f"{asked[: _LONGEST_QUESTION - 1]}…"
    outcome = isolated(shorten(report.main.outcome, 80)) if report.main else "the outcomes"
    if report.verdict.status == "single_model":
        return f"How well does {report.name(report.verdict.leader)} predict {outcome}?"
    return f"Which model should predict {outcome}?"


def headline(decision: VerdictWords, use: str) -> str:
    """`use` limits a recommendation to one level, as in " for single series"."""
    report, name = decision.report, decision.report.name(decision.subject)
    if not report.results.is_final:
        return _interim(decision, name)
    if decision.status == "single_model":
        return _alone(decision, name)
    if decision.qualified:
        return _chosen(decision, name, use)
    if decision.status == "too_few":
        return f"Undecided: {_ahead(decision)}, but there is too little data for a verdict."
    if decision.keeps_baseline and decision.margin:
        return _kept(decision, decision.margin, use)
    return _none_chosen(decision, name)


def _ahead(decision: VerdictWords) -> str:
    return f"{decision.report.names(decision.best)} {agree(decision.best, 'is ahead', 'tie')}"


def _interim(decision: VerdictWords, name: str) -> str:
    """A run that left deciding data unopened recommends nothing."""
    report = decision.report
    finding = f"{name} was scored" if decision.status == "single_model" else _ahead(decision)
    opened = listing(dataset.name for dataset in report.deciding)
    declared = known(report.declared.dataset)
    decides = "every dataset" if declared.lower() == "all" else shorten(declared, 44)
    return f"On {opened}, {finding}. This is no decision: that needs {decides}."


def _alone(decision: VerdictWords, name: str) -> str:
    if decision.ruled_out:
        return f"{name} fails a guardrail."
    if decision.dataset is None:
        return f"{name} is the only model, so nothing is ranked."
    if outcomes := decision.verdict.target:
        verb = {"met": "meets", "missed": "misses", "not_shown": "is not shown to meet"}[outcomes[decision.subject]]
        return f"{name} {verb} the target of {target_amount(decision.dataset)}."
    level = decision.dataset.added_up
    return f"{name} {reading(decision.dataset, decision.subject)}{level and f', {level}'}."


def _chosen(decision: VerdictWords, name: str, use: str) -> str:
    report, margin, dataset = decision.report, decision.margin, decision.dataset
    equals = [model for model in decision.qualified if model in decision.best]
    tie = ""
    if len(equals) > 1:
        name, tie = report.names(equals, last="or"), ": they tie"
    if margin is None:
        target = f": it meets the target of {target_amount(dataset)}" if dataset and decision.verdict.target else ""
        return f"Use {name}{use}{tie or target}."
    if not margin.is_better(decision.subject):
        if report.baseline_is_naive:
            return f"{name} is within the allowed margin of the naive forecast{use}."
        return f"{name} can stand in for {margin.baseline}{use}."
    if report.baseline_is_naive:
        return f"Use {name}{use}{tie or ': it beats the naive forecast'}."
    return f"Replace {margin.baseline} with {name}{use}{tie}."


def _kept(decision: VerdictWords, margin: Margin, use: str) -> str:
    report = decision.report
    if report.baseline_is_naive:
        return _fails_baseline(decision, margin, "No", margin.baseline)
    return f"Keep {margin.baseline}{use}: {_fails_baseline(decision, margin, 'no other', 'it')}"


def _fails_baseline(decision: VerdictWords, margin: Margin, no: str, rival: str) -> str:
    ahead = [model for model in decision.on_trial if model in decision.ruled_out and margin.may_pass(model)]
    if stopped := decision.verdict.stopped or ahead:
        return _stopped(decision, stopped)
    outcomes = {margin.outcome(model) for model in decision.on_trial}
    if "passed" in outcomes and decision.dataset:  # within an allowance, so it is the target that fails
        return f"{no} model is shown to pass every test."
    verb, aim = margin.aim(rival)
    return _fails(decision, no, verb, aim, shown=outcomes == {"falls_short"})


def _stopped(decision: VerdictWords, stopped: list[str]) -> str:
    """Where the chart marks more models than these, it says why these are named."""
    report = decision.report
    names, fail = report.names(stopped, 2), agree(stopped, "fails", "fail")
    if decision.ruled_out <= set(stopped):
        return f"{names} {fail} a guardrail."
    merit = "would pass" if decision.verdict.stopped else agree(stopped, "is ahead", "are ahead")
    if decision.ruled_out == set(decision.verdict.ranking) - {report.baseline} and not report.baseline_is_naive:
        return "every other model fails a guardrail."
    return f"{names} {merit}, but {fail} a guardrail."


def _fails(decision: VerdictWords, no: str, verb: str, aim: str, shown: bool) -> str:
    if len(decision.on_trial) == 1:
        return f"{decision.report.name(decision.subject)} {'does not' if shown else 'is not shown to'} {verb} {aim}."
    return f"{no} model {f'{verb}s' if shown else f'is shown to {verb}'} {aim}."


def _none_chosen(decision: VerdictWords, name: str) -> str:
    report, verdict, margin, subject = decision.report, decision.verdict, decision.margin, decision.subject
    if decision.all_ruled_out:
        meanwhile = f", so {report.name(decision.default)} stays by default" if decision.default else ""
        return f"{'Neither' if len(verdict.ranking) == 2 else 'No'} model passes every guardrail{meanwhile}."
    if subject in decision.ruled_out:
        return f"No model qualifies: {name} fails a guardrail."
    if decision.dataset and verdict.target:
        target = f"the target of {target_amount(decision.dataset)}"
        if set(verdict.target.values()) == {"missed"}:
            closest = f"{report.names(decision.best)} {agree(decision.best, 'comes', 'come')} closest"
            return f"No model meets {target}; {closest}."
        if verdict.target[subject] == "missed":
            return f"No model qualifies: {name} misses {target}."
        if verdict.target[subject] == "not_shown" and (margin is None or margin.outcome(subject) == "passed"):
            return f"Undecided: {name} is not shown to meet {target}."
    if margin:
        return _short_of_baseline(decision, margin, name)
    if report.candidate and subject not in decision.best:
        if (verdict.gaps[subject].low or 0) > 0 and verdict.leader not in decision.ruled_out:
            return f"{name} is not the best model."
        return f"Undecided: {name} is not shown to be the best model."
    if subject not in decision.best:
        return f"Undecided: of the models that pass the guardrails, {name} is not shown to be the best."
    return f"Undecided: {_ahead(decision)}{'' if verdict.tied else ', but by too little to call'}."


def _short_of_baseline(decision: VerdictWords, margin: Margin, name: str) -> str:
    subject = decision.subject
    if margin.outcome(subject) == "not_shown" and margin.is_ahead(subject):
        verb, aim = margin.aim("it")
        return f"Undecided: {name} is ahead of {margin.baseline}, but not shown to {verb} {aim}."
    verb, aim = margin.aim(margin.baseline)
    shown = margin.outcome(subject) == "falls_short"
    return f"No model qualifies: {name} {'does not' if shown else 'is not shown to'} {verb} {aim}."
