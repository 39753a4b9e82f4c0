"""What is amiss with the favoured model: at another level, in total, of late, in its ranges, or in part of the data."""

from collections.abc import Iterator

from evalreport.metrics.of_points import BIAS, BIAS_PERCENT, MAE
from evalreport.report.view import DatasetView, known
from evalreport.report.view.names import segment_phrase
from evalreport.report.words.catch import Bearing, Catch
from evalreport.report.words.dates import when
from evalreport.report.words.digits import PERCENT, exact
from evalreport.report.words.metrics import reading_of
from evalreport.report.words.size import compared, error_ratio, too_high_or_low
from evalreport.report.words.thresholds import segments_off_target
from evalreport.report.words.verdict import VerdictWords
from evalreport.results.base import Score
from evalreport.results.verdict import Verdict
from evalreport.support.phrases import agree, capital, count, sentences

_LARGE_BIAS = 5  # percent of the total outcome
_LARGE_SEGMENT, _LARGE_SEGMENT_BIAS = 100, 25  # cases, and percent of their total outcome
_MUCH_WORSE = 2  # times the usual error; in a period of a few cases, one more
_FEW_CASES = 5
_USUAL_RANGES = (95, 90, 80, 50)
_RANGE_OFF, _RANGE_FAR_OFF = 3, 10  # percentage points: where that is shown, and where it is not


def model_catches(decision: VerdictWords, dataset: DatasetView) -> list[Catch]:
    model, as_given = decision.favoured, dataset.at(None)
    found = [
        _other_level(dataset, model),
        None if _fails_on_bias(decision, model) else _bias(as_given, model),
        _newest_period(dataset, model),
        _ranges(as_given, model),
        *_overrides(as_given),
        _off_target(dataset, model),
        _segment(as_given, model),
        _segment_bias(decision, as_given, model),
        _fragile_lead(decision, dataset),
    ]
    return [catch for catch in found if catch]


def single_cases(dataset: DatasetView) -> str:
    declared = dataset.result.declared
    return f"single {dataset.at(None).groups}" if declared.time and declared.group else "single cases"


def _other_level(dataset: DatasetView, model: str) -> Catch | None:
    """Where a model that the favoured one matches or beats at the deciding level is better at another."""
    report = dataset.report
    behind = [other for other in dataset.ranking if other != model and not report.breaks_guardrail(other)]
    behind = [other for other in behind if not _is_better(dataset, other, model)]
    losses = []
    for view in (dataset.at(None), *dataset.levels):
        rivals = [other for other in view.ranking if other in behind and _is_better(view, other, model)]
        if rivals:
            losses.append((view, report.baseline if report.baseline in rivals else rivals[0]))
    if not losses:
        return None
    view, rival = max(
        losses, key=lambda loss: (shown_better(loss[0].verdict, loss[1], model), loss[1] == report.baseline)
    )
    shown = shown_better(view.verdict, rival, model)
    place = view.added_up or f"for {single_cases(view)}"
    cause = _bias_as_cause(view, model, rival)
    doubt = "" if shown else " Their difference there could be chance."
    others = len(losses) - 1
    text = sentences(
        f"{capital(place)}, the error of {report.name(model)} is {compared(error_ratio(view, model, rival))} that of "
        f"{report.name(rival)}{cause}.{doubt}",
        f"{report.name(model)} also loses the lead in {count(others, 'other kind')} of total."
        if others and not dataset.sums
        else "",
    )
    use = "totals" if view.sums else single_cases(view)
    lead = f"Not for {use}." if shown or cause else f"Perhaps not for {use}."
    return Catch("level_bias" if cause else "level", Bearing.REVERSES, lead, text)


def _is_better(dataset: DatasetView, model: str, rival: str) -> bool:
    ranks = dataset.sensitivity.ranks[dataset.metric.key]
    return ranks[model] < ranks[rival]


def shown_better(verdict: Verdict, model: str, other: str) -> bool:
    """By the one interval that the decision used for the pair: with the baseline, that of its test."""
    if (test := verdict.baseline_test) and test.baseline == other:
        return (test.models[model].low or 0) > 0
    if test and test.baseline == model:
        return (test.models[other].high or 0) < 0
    return model == verdict.leader and (verdict.gaps[other].low or 0) > 0


def _bias_as_cause(dataset: DatasetView, model: str, rival: str) -> str:
    """Misses that lean one way add up, where others cancel. That is the cause if they are most of the error."""
    own, theirs = dataset.bias(model), dataset.bias(rival)
    if not (dataset.sums and own and theirs and own.value and theirs.value is not None):
        return ""
    is_cause = _is_mostly_bias(dataset, model) and abs(own.value) > abs(theirs.value)
    return f", because {dataset.report.name(model)} runs {too_high_or_low(own.value)}" if is_cause else ""


def _fails_on_bias(decision: VerdictWords, model: str) -> bool:
    """Then the guardrail's own catch gives the number."""
    failed = [result.guardrail for result in decision.verdict.guardrails if model in result.failed]
    return bool(failed) and failed[0].metric == BIAS_PERCENT.key and not failed[0].by


def _bias(dataset: DatasetView, model: str) -> Catch | None:
    scores = dataset.scoring.scores[model]
    if BIAS.key not in scores or not (in_units := scores[BIAS.key].value):
        return None
    shown = _excludes(scores[BIAS.key], 0)
    if (percent := dataset.bias(model)) and percent.value is not None:
        if abs(percent.value) < (_LARGE_BIAS if shown else 2 * _LARGE_BIAS):
            return None
        found = f"In total, its predictions are {too_high_or_low(percent.value)}."
        is_grave = shown or abs(percent.value) >= 4 * _LARGE_BIAS
    elif shown and _is_mostly_bias(dataset, model):
        found = (
            f"On balance, its predictions are {dataset.amount(abs(in_units))} too {'high' if in_units > 0 else 'low'}."
        )
        is_grave = False
    else:
        return None
    intended = dataset.metric.rewards in ("declared quantile", "cheapest")
    text = sentences(
        found,
        "The metric may reward that, but they should not be added up." if intended else "",
        "" if shown else "That could be chance.",
    )
    lead = f"{dataset.report.name(model)} runs {'high' if in_units > 0 else 'low'}."
    return Catch("bias", Bearing.WEIGHS if is_grave else Bearing.QUALIFIES, lead, text)


def large_bias(dataset: DatasetView, model: str) -> str:
    """Such as "40.5% too low", where that would weigh against the model were it the favoured one."""
    found, bias = _bias(dataset, model), dataset.bias(model)
    return too_high_or_low(bias.value) if found and found.bearing == Bearing.WEIGHS and bias and bias.value else ""


def _is_mostly_bias(dataset: DatasetView, model: str) -> bool:
    scores = dataset.scoring.scores[model]
    return abs(scores[BIAS.key].value or 0) > known(scores[MAE.key].value) / 2


def _excludes(score: Score, value: float) -> bool:
    return (score.low is not None and score.low > value) or (score.high is not None and score.high < value)


def _newest_period(dataset: DatasetView, model: str) -> Catch | None:
    """Worse than any of the first three quarters of the time, and far worse than most of it."""
    stretches = dataset.scoring.timeline.stretches if dataset.scoring.timeline else []
    if len(stretches) < 3 or (score := (newest := stretches[-1]).scores[model]) is None:
        return None
    before = [stretch.scores[model] for stretch in stretches[: 3 * len(stretches) // 4]]
    errors = sorted(dataset.error(earlier) for earlier in before if earlier is not None)
    factor = _MUCH_WORSE + 1 if newest.cases < _FEW_CASES else _MUCH_WORSE
    if not errors or dataset.error(score) <= max(errors[-1], factor * errors[len(errors) // 2]):
        return None
    report, dates = dataset.report, when(dataset, newest.start, newest.to)
    place = (
        f"From the newest forecast origin ({dates})" if dataset.period == "origin" else f"In the newest data ({dates})"
    )
    reading = reading_of(dataset, dataset.with_unit(dataset.digits()(score)))
    better = "" if model in newest.leaders else f"{report.names(sorted(newest.leaders))} did best then."
    text = f"{place}, it {reading}, against {dataset.score(model)} over the whole test."
    return Catch(
        "newest_period", Bearing.WEIGHS, f"{report.name(model)} did much worse of late.", sentences(text, better)
    )


def _ranges(dataset: DatasetView, model: str) -> Catch | None:
    ranges = dataset.result.ranges
    if ranges is None or model not in ranges.models:
        return None
    for aim in [usual for usual in _USUAL_RANGES if usual in ranges.intervals] or ranges.intervals[-1:]:
        held = dataset.scoring.scores[model].get(f"coverage_{aim:g}")
        if held is None or held.value is None:
            continue
        shown = _excludes(held, aim)
        if abs(held.value - aim) < (_RANGE_OFF if shown else _RANGE_FAR_OFF):
            continue
        is_narrow = held.value < aim
        text = (
            f"The {exact(aim)}% range of {dataset.report.name(model)} held {'only ' if is_narrow else ''}"
            f"{PERCENT(held.value)}% of the outcomes{'' if shown else ', though that could be chance'}."
        )
        lead = f"The forecast ranges {'are' if shown else 'look'} too {'narrow' if is_narrow else 'wide'}."
        return Catch("ranges", Bearing.WEIGHS if is_narrow or shown else Bearing.QUALIFIES, lead, text)
    return None


def _overrides(dataset: DatasetView) -> Iterator[Catch]:
    report, added = dataset.report, dataset.result.value_added
    for model, made in added.overrides.items() if added else ():
        if made.gain is None or (made.gain.value or 0) >= 0:
            continue
        shown, digits = (made.gain.high or 0) < 0, dataset.digits().apart(made.score, made.fallback_score)
        text = (
            f"On the {count(made.cases, 'case')} where {report.name(model)} gave its own prediction, its "
            f"{dataset.metric.term} is {dataset.with_unit(digits(made.score))}, against "
            f"{dataset.with_unit(digits(made.fallback_score))} for {report.name(made.fallback)}"
            f"{'' if shown else ', though that could be chance'}."
        )
        lead = "The overrides hurt." if shown else "The overrides did not help."
        yield Catch("overrides", Bearing.WEIGHS if shown else Bearing.QUALIFIES, lead, text)


def _off_target(dataset: DatasetView, model: str) -> Catch | None:
    text = "" if dataset.sums else segments_off_target(dataset, model)
    return Catch("segment_target", Bearing.WEIGHS, "Not on target everywhere.", text) if text else None


def _segment(dataset: DatasetView, model: str) -> Catch | None:
    found = [
        (column, name, segment)
        for column, segments in dataset.result.segments.items()
        for name, segment in segments.items()
        if segment.beat_leader
    ]
    if not found:
        return None
    (column, name, segment), report = found[0], dataset.report
    rival, leader = segment.beat_leader[0], report.name(dataset.leader)
    values = [segment.scores[one].value for one in (rival, dataset.leader)]
    better, worse = map(dataset.digits().apart(*values), values)
    text = sentences(
        f"Where {segment_phrase(column, name)}, {report.name(rival)} is shown to beat {leader}: "
        f"{dataset.metric.term} {better} against {dataset.with_unit(worse)}.",
        f"{leader} is also beaten in {count(len(found) - 1, 'other segment')}." if found[1:] else "",
    )
    return Catch("segment", Bearing.WEIGHS if model == dataset.leader else Bearing.BACKGROUND, "Not everywhere.", text)


def _segment_bias(decision: VerdictWords, dataset: DatasetView, model: str) -> Catch | None:
    """A right total can hide a large segment that is far off."""
    overall = dataset.bias(model)
    is_told = any(
        one.guardrail.metric == BIAS_PERCENT.key and model in one.failed for one in decision.verdict.guardrails
    )
    if is_told or overall is None or overall.value is None:
        return None
    leaning = [
        (bias, column, name)
        for column, segments in dataset.result.segments.items()
        for name, segment in segments.items()
        if segment.cases >= _LARGE_SEGMENT and (bias := segment.bias_percent.get(model)) is not None
        if min(abs(bias), abs(bias - overall.value)) >= _LARGE_SEGMENT_BIAS
    ]
    if not leaning:
        return None
    bias, column, name = max(leaning, key=lambda found: abs(found[0]))
    lead = f"{dataset.report.name(model)} runs {'high' if bias > 0 else 'low'} in places."
    text = f"Where {segment_phrase(column, name)}, its predictions were {too_high_or_low(bias)} in total."
    # Without this, a reader would take it that the other model avoids the fault.
    other = decision.rival if model == decision.subject else decision.subject
    if other and (theirs := dataset.result.segments[column][name].bias_percent.get(other)):
        text += f" Those of {dataset.report.name(other)} were {too_high_or_low(theirs)}."
    return Catch("segment_bias", Bearing.QUALIFIES, lead, text)


def _fragile_lead(decision: VerdictWords, dataset: DatasetView) -> Catch | None:
    """Only a lead that the decision rests on. Equal models are about √n cases apart, so more would only alarm."""
    cases, flip, verdict = dataset.sensitivity.cases_to_flip, dataset.sensitivity.flip, decision.verdict
    if cases is None or flip is None or verdict.tied or verdict.leader not in verdict.qualified:
        return None
    if flip.rival != decision.rival or cases > dataset.cases**0.5 / 4:
        return None
    report = dataset.report
    text = (
        f"Without the {cases:,} of {count(dataset.cases, 'case')} that most {agree(cases, 'favours', 'favour')} "
        f"{report.name(verdict.leader)}, {report.name(flip.rival)} would be ahead."
    )
    return Catch("fragile", Bearing.WEIGHS, "A few cases make the lead.", text)
