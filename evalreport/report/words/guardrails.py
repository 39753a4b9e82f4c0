"""Sentences on the guardrails that a model breaks."""

from collections.abc import Iterator

from evalreport.metrics.catalogue import METRICS
from evalreport.metrics.of_points import BIAS_PERCENT
from evalreport.plan.guardrails import Guardrail
from evalreport.report.view import DatasetView, Report, known
from evalreport.report.view.names import column_name, segment_phrase
from evalreport.report.words.catch import Bearing, Catch
from evalreport.report.words.digits import PERCENT, Digits, exact, opening
from evalreport.report.words.size import too_high_or_low
from evalreport.report.words.verdict import VerdictWords
from evalreport.results.guardrails import GuardrailCheck, GuardrailResult
from evalreport.support.phrases import agree, capital, count, marked, out_of, sentences, shorten


def guardrail_catches(decision: VerdictWords) -> Iterator[Catch]:
    report, verdict, baseline = decision.report, decision.verdict, decision.report.baseline
    if verdict.stopped and not decision.is_stopped:
        first = verdict.stopped[0]
        changed = not verdict.qualified or verdict.ranking.index(first) < verdict.ranking.index(verdict.qualified[0])
        lead = "A guardrail changed the choice." if changed else "A guardrail rules out a runner-up."
        bearing = Bearing.DECIDES if changed else Bearing.QUALIFIES
        yield Catch("guardrail", bearing, lead, _why_stopped(report))
    for model in dict.fromkeys([decision.subject, verdict.leader]):
        if model in decision.ruled_out and model not in (*verdict.stopped, baseline):
            yield Catch("guardrail", Bearing.REVERSES, "A guardrail is not met.", breaches(report, model))
    if baseline and baseline in decision.ruled_out and baseline not in verdict.stopped:
        bearing = Bearing.BACKGROUND if verdict.qualified else Bearing.DECIDES
        yield Catch("baseline_guardrail", bearing, "The baseline fails a guardrail.", breaches(report, baseline))


def what_stopped_it(decision: VerdictWords) -> str:
    """Follows the gain of the model that would have been chosen, lest the opening argue for it."""
    report = decision.report
    return f"But a guardrail rules out {report.name(decision.subject)}. {_why_stopped(report)}"


def _why_stopped(report: Report) -> str:
    first = report.verdict.stopped[0]
    others = [
        one for one in report.verdict.ranking if report.breaks_guardrail(one) and one not in (first, report.baseline)
    ]
    who = report.names(others) if len(others) <= 2 else f"{opening(len(others))} other models"
    also = f"{who} {agree(others, 'is', 'are')} ruled out too." if others else ""
    return sentences(breaches(report, first), also)


def breaches(report: Report, model: str, most: int = 1) -> str:
    broken = [result for result in report.verdict.guardrails if model in result.failed]
    more = f"It fails {count(len(broken) - most, 'other guardrail')} too." if broken[most:] else ""
    return sentences(*(_breach(report, result, model) for result in broken[:most]), more)


def _breach(report: Report, result: GuardrailResult, model: str) -> str:
    guardrail, check, name = result.guardrail, result.checks[model], report.name(model)
    dataset = report.datasets[check.dataset or report.results.deciding[0]].at(guardrail.level)
    what = METRICS[guardrail.metric].term if guardrail.metric else marked(shorten(known(guardrail.fact), 40))
    place = _place(dataset, guardrail, check)
    if check.value is None:
        why = report.shortened(known(check.reason))
        return capital(f"{place}the {what} of {name} cannot be checked: {why}.")
    least, most = guardrail.allowed
    size = check_digits(dataset, guardrail, check.value)(check.value)
    if guardrail.allowance:
        if guardrail.metric and guardrail.allowance.is_percent:
            what = METRICS[guardrail.metric].words.loss_name or what
        amount = _amount(dataset, guardrail, size.lstrip("−"))
        compared = f"{amount} {'worse' if check.value > 0 else 'better'} than" if check.value else "the same as"
        found = f"the {what} of {name} is {compared} that of {report.name(known(report.baseline))}"
    elif guardrail.fact:
        found = f"the declared {what} of {name} is {exact(check.value)}"
    elif guardrail.metric == BIAS_PERCENT.key:
        found = f"{name} runs {too_high_or_low(check.value, size)} in total"
    else:
        found = f"the {what} of {name} is {_amount(dataset, guardrail, size)}"
    limit = _limit(dataset, guardrail)
    unproven = (
        ", and that is not shown to hold" if guardrail.evidence == "shown" and least <= check.value <= most else ""
    )
    spread = (
        f"It fails in {out_of(check.failing_segments, result.segments, 'segment')}."
        if guardrail.by and check.failing_segments > 1
        else ""
    )
    return sentences(capital(f"{place}{found}; {limit}{unproven}."), spread, _gloss(report, guardrail))


def check_digits(dataset: DatasetView, guardrail: Guardrail, value: float) -> Digits:
    """The metric's usual digits, unless they would print a value as the limit that it is not."""
    digits = PERCENT
    if guardrail.metric in dataset.metrics and not (guardrail.allowance and guardrail.allowance.is_percent):
        digits = dataset.digits(dataset.metrics[guardrail.metric])
    least, most = guardrail.allowed
    return digits.apart(value, least if abs(value - least) < abs(value - most) else most)


def _gloss(report: Report, guardrail: Guardrail) -> str:
    """The chart explains the primary metric, and a bias is told in plain words."""
    if guardrail.metric in (None, report.metric.key, BIAS_PERCENT.key):
        return ""
    metric = METRICS[known(guardrail.metric)]
    return f"{metric.label} is {metric.words.meaning}."


def _place(dataset: DatasetView, guardrail: Guardrail, check: GuardrailCheck) -> str:
    parts = [f"in the dataset {dataset.name}" if check.dataset else "", dataset.added_up]
    if guardrail.by and check.segment is not None:
        parts.append(f"where {segment_phrase(guardrail.by, check.segment)}")
    elif guardrail.by:
        parts.append(f"for one value of {column_name(guardrail.by)}")
    return "".join(f"{part}, " for part in parts if part)


def _limit(dataset: DatasetView, guardrail: Guardrail) -> str:
    def amount(value: float) -> str:
        return _amount(dataset, guardrail, exact(value))

    least, most = guardrail.allowed
    if guardrail.allowance and most == 0:
        return "it must be no worse"
    if guardrail.allowance:
        return f"it must be at most {amount(most)} worse" if most > 0 else f"it must be at least {amount(-most)} better"
    if guardrail.between and least == -most:
        return f"the limit is {amount(most)} either way"
    if guardrail.between:
        return f"the limits are {amount(least)} and {amount(most)}"
    return (
        f"it must be at most {amount(most)}" if guardrail.at_least is None else f"it must be at least {amount(least)}"
    )


def _amount(dataset: DatasetView, guardrail: Guardrail, number: str) -> str:
    allowance = guardrail.allowance
    if allowance and allowance.is_percent:
        return f"{number}%"
    return dataset.with_unit(number, METRICS[guardrail.metric], gap=bool(allowance)) if guardrail.metric else number
