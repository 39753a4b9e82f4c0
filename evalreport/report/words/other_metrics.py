"""Whether another metric would decide otherwise. Metrics that rank alike count as one."""

from evalreport.report.view import Report, known
from evalreport.report.words.answer import Answer
from evalreport.report.words.catches import large_bias
from evalreport.report.words.digits import opening
from evalreport.report.words.metrics import supposing
from evalreport.report.words.verdict import VerdictWords
from evalreport.results.sensitivity import Choice
from evalreport.support.phrases import agree, count, sentences


def another_metric(report: Report) -> Answer | None:
    families: dict[str, str] = {}
    for key in report.leaders:
        families.setdefault(report.metrics[key].family, key)
    others = [key for family, key in families.items() if family != report.metric.family]
    if report.verdict.status == "single_model" or not others:
        return None
    leading = {report.verdict.leader, *report.verdict.tied}
    overtaken = [key for key in others if not leading <= set(report.leaders[key])]
    choices = report.main.sensitivity.choices if report.main else {}
    if choices and rule_carries_over(report):
        return _by_decision(report, choices, overtaken)
    question = "Would another metric put another model ahead?"
    if not overtaken:
        return Answer(question, "No.", f"{_tried(len(others))} tried.")
    first, *more = overtaken
    ahead = report.leaders[first]
    text = f"{_if(report, first)}, {report.names(ahead)} {agree(ahead, 'leads', 'lead')}."
    changes = "The tie is also broken" if report.verdict.tied else "The lead also changes"
    return Answer(
        question, "Yes.", sentences(text, f"{changes} under {count(len(more), 'other metric')}." if more else "")
    )


def rule_carries_over(report: Report) -> bool:
    """A target and a margin in units belong to one metric. A model that fails without them would fail with them."""
    declared = report.declared
    margin_in_units = 0 if declared.margin_is_percent else declared.margin_amount
    if report.verdict.status == "too_few":
        return False
    if declared.target is None and not margin_in_units:
        return True
    return bool(report.baseline and report.verdict.qualified and margin_in_units >= 0)


def _by_decision(report: Report, choices: dict[str, Choice], overtaken: list[str]) -> Answer:
    question, verdict = "Would another metric choose differently?", report.verdict
    differing = [key for key, other in choices.items() if other.choice != verdict.choice]
    if not differing:
        return Answer(question, "No.", sentences(f"{_tried(len(choices))} tried.", _merely_ahead(report, overtaken)))
    # Confirming the model that is ahead anyway is the least of changes, so any other is told first.
    first, *more = sorted(differing, key=lambda key: _confirms_leader(report, choices[key]))
    if _confirms_leader(report, choices[first]):
        also = f"So it would under {count(len(more), 'other metric')}." if more else ""
        text = f"{_if(report, first)}, the lead of {report.name(verdict.leader)} would be clear."
        return Answer(question, "Only more firmly.", sentences(text, also))
    also = (
        f"{opening(len(more))} other {agree(more, 'metric also chooses', 'metrics also choose')} differently."
        if more
        else ""
    )
    return Answer(
        question, "Yes.", sentences(f"{_if(report, first)}, {_outcome(report, first, choices[first])}.", also)
    )


def _confirms_leader(report: Report, other: Choice) -> bool:
    verdict = report.verdict
    return other.qualified == [verdict.leader] and not (verdict.qualified or verdict.tied or report.baseline)


def _outcome(report: Report, key: str, other: Choice) -> str:
    """Where today's choice would have the best score and still lose, a reader needs to be told why."""
    choice = report.verdict.choice
    ahead = report.name(choice) if choice and report.baseline and report.leaders[key] == [choice] else ""
    if not other.qualified:
        if ahead and choice != report.baseline:
            return f"{report.name(known(report.baseline))} would stay, as the gain of {ahead} would not be shown"
        if report.baseline:
            return f"no model would pass against {report.name(report.baseline)}"
        return "there would be no clear winner"
    chosen = f"{report.name(other.qualified[0])} would be chosen"
    if ahead and choice == report.baseline:
        return f"{chosen}, as it would be within the loss allowed"
    if ahead:
        return f"{chosen}: {ahead} would lead, but with too wide an interval to pass"
    # Page one gives the bias of the model that it favours.
    is_favoured = other.qualified[0] == VerdictWords(report, report.verdict, report.main).favoured
    bias = "" if is_favoured else large_bias(known(report.main).at(None), other.qualified[0])
    return f"{chosen}, though it runs {bias}" if bias else chosen


def _merely_ahead(report: Report, overtaken: list[str]) -> str:
    """A metric that favours the model which is chosen or kept anyway is no news."""
    in_use = next(iter(report.verdict.qualified), report.baseline)
    for key in overtaken:
        if in_use not in (ahead := report.leaders[key]):
            found = f"{report.names(ahead)} {agree(ahead, 'leads', 'lead')}"
            return f"{_if(report, key)}, {found}, but the decision stands."
    return ""


def _if(report: Report, key: str) -> str:
    return supposing(report.main, report.metrics[key])


def _tried(number: int) -> str:
    return f"{opening(number)} {agree(number, 'other was', 'others were')}"
