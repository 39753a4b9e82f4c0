"""Each guardrail in words, and each model's result."""

from evalreport.metrics.catalogue import METRICS
from evalreport.plan.guardrails import Guardrail
from evalreport.report.layout.blocks import Block, Cell, Chapter, Header, TableBlock, Text
from evalreport.report.sections.parts import bounds, foremost, left_out, model_cell
from evalreport.report.view import DatasetView, Report
from evalreport.report.view.names import segment_phrase
from evalreport.report.words.digits import Digits, exact, level
from evalreport.report.words.guardrails import check_digits
from evalreport.results.guardrails import GuardrailCheck, GuardrailResult
from evalreport.support.phrases import agree, count, marked, sentences, shorten

_PER_TABLE = 3
_EVIDENCE = {
    "observed": "The measured value decides.",
    "shown": "A model passes only if its whole interval is within the limit.",
    "not_refuted": "A model fails only if its whole interval is beyond the limit.",
}


def section(report: Report) -> Chapter:
    verdict = report.verdict
    numbered = list(enumerate(verdict.guardrails, 1))
    blocks: list[Block] = [Text(_in_words(report, result), f"Guardrail {number}.") for number, result in numbered]
    models = list(dict.fromkeys([*foremost(report, verdict), *verdict.stopped[:3]]))
    for start in range(0, len(numbered), _PER_TABLE):
        some = numbered[start : start + _PER_TABLE]
        headers = [Header("Model"), *(Header(f"Guardrail {number}", _subject(one.guardrail)) for number, one in some)]
        rows = [[model_cell(report, model), *(_cell(report, result, model) for _, result in some)] for model in models]
        worst = "Each figure is where the model did worst." if any(one.segments > 1 for _, one in some) else ""
        note = sentences(worst, left_out(models, verdict))
        blocks.append(
            TableBlock("Each model against the guardrails" + (", continued" if start else ""), headers, rows, note)
        )
    return Chapter("Guardrails", _finding(report), blocks)


def _finding(report: Report) -> str:
    verdict = report.verdict
    failing = [model for model in verdict.ranking if any(model in one.failed for one in verdict.guardrails)]
    which = agree(verdict.guardrails, "the guardrail", "a guardrail")
    if verdict.stopped:
        return f"{report.names(verdict.stopped)} would qualify, but {agree(verdict.stopped, 'fails', 'fail')} {which}"
    if failing:
        return f"{report.names(failing)} {agree(failing, 'fails', 'fail')} {which}"
    who = agree(verdict.ranking, report.name(verdict.leader), "Every model")
    return f"{who} passes {agree(verdict.guardrails, 'the guardrail', 'all the guardrails')}"


def _subject(guardrail: Guardrail) -> str:
    if guardrail.fact:
        return f"{shorten(guardrail.fact, 30)}, as declared"
    return METRICS[str(guardrail.metric)].label


def _dataset(report: Report, guardrail: Guardrail, name: str | None = None) -> DatasetView:
    return (report.datasets[name] if name else report.deciding[0]).at(guardrail.level)


def _with_unit(report: Report, guardrail: Guardrail, number: str, dataset: str | None = None) -> str:
    if guardrail.allowance and guardrail.allowance.is_percent:
        return f"{number}%"
    if guardrail.metric is None:
        return number
    is_gap = guardrail.allowance is not None
    return _dataset(report, guardrail, dataset).with_unit(number, METRICS[guardrail.metric], is_gap)


def _in_words(report: Report, result: GuardrailResult) -> str:
    guardrail = result.guardrail
    least, most = (
        _with_unit(report, guardrail, exact(abs(end) if guardrail.allowance else end)) for end in guardrail.allowed
    )
    if guardrail.allowance:
        amount, baseline = guardrail.allowance.amount, report.name(str(report.baseline))
        limit = f"at most {most} worse" if amount > 0 else f"at least {most} better" if amount else "no worse"
        limit += f" than that of {baseline}"
    elif guardrail.between:
        limit = f"between {least} and {most}"
    else:
        limit = f"at least {least}" if guardrail.at_most is None else f"at most {most}"
    if guardrail.fact:
        return f"The fact {marked(shorten(guardrail.fact, 40))} must be {limit}. It is declared, not measured."
    sums = f", once forecasts and outcomes are {_dataset(report, guardrail).added_up}" if guardrail.level else ""
    each = f", in every segment of {shorten(guardrail.by, 40)}" if guardrail.by else ""
    everywhere = "" if report.main else ", in each dataset"
    intervals = f"Its intervals are at {level(result.level)}." if result.level else ""
    rule = f"{_subject(guardrail)} must be {limit}{each}{sums}{everywhere}."
    return sentences(rule, _EVIDENCE[guardrail.evidence], intervals)


def _cell(report: Report, result: GuardrailResult, model: str) -> Cell:
    guardrail, check = result.guardrail, result.checks[model]
    outcome = "passes" if check.passed else "fails"
    if check.value is None:
        return Cell(f"{outcome}: undefined", report.shortened(check.reason or ""), strong=not check.passed)
    if guardrail.allowance and model == report.baseline:
        return Cell(f"{outcome}: it is the baseline")
    digits = check_digits(_dataset(report, guardrail, check.dataset), guardrail, check.value)
    if guardrail.allowance:
        size = _with_unit(report, guardrail, digits(abs(check.value)), check.dataset)
        figure = f"{size} {'worse' if check.value > 0 else 'better'}" if check.value else "the same"
    else:
        number = exact(check.value) if guardrail.fact else digits(check.value)
        figure = _with_unit(report, guardrail, number, check.dataset)
    notes = [f"in {report.datasets[check.dataset].name}"] if check.dataset else []
    if guardrail.by and check.segment is not None:
        notes.append(f"where {segment_phrase(guardrail.by, check.segment)}")
    if span := _interval(guardrail, digits, check):
        notes.append(f"interval {span}")
    if result.segments > 1 and check.failing_segments:
        notes.append(
            f"fails in {check.failing_segments:,} of {count(result.segments, 'segment' if guardrail.by else 'dataset')}"
        )
    return Cell(f"{outcome}: {figure}", "; ".join(notes), strong=not check.passed)


def _interval(guardrail: Guardrail, digits: Digits, check: GuardrailCheck) -> str:
    if guardrail.allowance is None or check.low is None or check.high is None:
        return bounds(digits, check.low, check.high)
    sign = "%" if guardrail.allowance.is_percent else ""
    ends = (f"{digits(abs(end))}{sign} {'worse' if end > 0 else 'better'}" for end in (check.low, check.high))
    return " to ".join(ends)
