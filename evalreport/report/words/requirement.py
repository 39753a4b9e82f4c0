"""Why `--require` passed or failed."""

from evalreport.report.view import Report
from evalreport.report.words import certainty
from evalreport.report.words.guardrails import breaches
from evalreport.report.words.thresholds import target_sentence
from evalreport.report.words.verdict import VerdictWords
from evalreport.support.phrases import sentences, shorten

_MOST_BREACHES = 5


def requirement(report: Report, model: str) -> str:
    """It opens with the model as the command named it, which a script may look for."""
    decision, name = VerdictWords(report, report.verdict, report.main), shorten(model, 200)
    if model in decision.qualified:
        guardrails = "It passes every guardrail." if report.verdict.guardrails else ""
        return sentences(f"{name} qualifies.", decision.tests(model) or decision.rivals(), guardrails)
    broken = f"It fails a guardrail. {breaches(report, model, _MOST_BREACHES)}" if model in decision.ruled_out else ""
    return sentences(f"{name} does not qualify.", _failed_test(decision, model), broken)


def _failed_test(decision: VerdictWords, model: str) -> str:
    report, verdict, margin = decision.report, decision.verdict, decision.margin
    if model == report.baseline:
        return "It is the baseline, which the other models are tested against."
    if report.candidate not in (None, model):
        return f"Only the candidate, {report.name(decision.subject)}, was on trial."
    if verdict.shortfalls:
        return certainty.too_few(report, verdict, report.main)
    if margin or verdict.target:
        failed = []
        if margin and margin.outcome(model) != "passed":
            failed += [margin.sentence(model), margin.supported(model)]
        if report.main and verdict.target and verdict.target[model] != "met":
            failed.append(target_sentence(report.main, model))
        return sentences(*failed)
    if model in decision.ruled_out:
        return ""
    if verdict.status == "single_model":
        return "It is the only model and there is no target, so it has no test to pass."
    return sentences(
        "With no baseline and no target, only a clear leader qualifies.", decision.tie(), decision.rivals()
    )
