"""Whether another metric would decide otherwise. Metrics that rank alike count as one."""

from evalreport.report.view import Report
from evalreport.report.words.answer import Answer
from evalreport.report.words.metrics import supposing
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
    first, *more = differing
    qualified = choices[first].qualified
    if qualified == [verdict.leader] and not (verdict.qualified or verdict.tied or report.baseline):
        outcome = f"the lead of {report.name(verdict.leader)} would be clear"
    elif qualified:
        outcome = f"{report.name(qualified[0])} would be chosen"
    elif report.baseline:
        outcome = f"no model would pass against {report.name(report.baseline)}"
    else:
        outcome = "there would be no clear winner"
    if verdict.choice and report.leaders[first] == [verdict.choice] and (qualified or report.baseline):
        # Without this, a reader would take it that another model scores better.
        instead = outcome if qualified else "no model would pass"
        outcome = f"{report.name(verdict.choice)} would have the best score, but {instead}"
    also = f"The choice also changes under {count(len(more), 'other metric')}." if more else ""
    return Answer(question, "Yes.", sentences(f"{_if(report, first)}, {outcome}.", also))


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
    return f"{count(number, 'other')} {agree(number, 'was', 'were')}"
