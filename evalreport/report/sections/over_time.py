"""Forecasts against outcomes over time, and the error and the bias by period and by lead time."""

from collections.abc import Sequence

from evalreport.plan.breakdowns import LEAD_TIME
from evalreport.report.layout.blocks import Block, Chapter, Key, Panel, figures, paragraph
from evalreport.report.layout.charts import INK, Area, Line, Plot
from evalreport.report.sections.parts import Lean, foremost, in_focus, left_out, model_keys, model_lines, rivals, where
from evalreport.report.view import DatasetView, known
from evalreport.report.view.names import segment_value
from evalreport.report.view.units import titled
from evalreport.report.words.dates import axis_labels, axis_places, when
from evalreport.report.words.digits import exact
from evalreport.report.words.size import wins
from evalreport.results.forecasts import Trace
from evalreport.results.sensitivity import Segment, Stretch
from evalreport.support.phrases import count, sentences, shorten

_FEW_POINTS = 16  # beyond which more than three lines are a tangle


def section(dataset: DatasetView) -> Chapter | None:
    timeline, traces = dataset.scoring.timeline, dataset.scoring.traces
    stretches = timeline.stretches if timeline and timeline.periods > 1 else []
    leads = {} if dataset.level else dataset.result.segments.get(LEAD_TIME, {})
    leads = leads if len(leads) > 1 else {}
    if not (traces or stretches or leads):
        return None
    noun = dataset.period if timeline and len(stretches) == timeline.periods else "time span"
    blocks = paragraph(_course(dataset, stretches, noun))
    if traces:
        titles = [_title(dataset, trace) for trace in traces]
        caption = f"Forecasts against outcomes{where(dataset)}"
        blocks += against_outcomes(caption, [(dataset, trace) for trace in traces], titles)
    if stretches:
        ticks = _time_axis(dataset, [stretch.start for stretch in stretches])
        blocks += _error_and_bias(dataset, noun, stretches, ticks, _what_a_point_is(dataset, stretches, noun))
    if leads:
        blocks += paragraph(_by_lead_time(dataset, leads))
        note = "The lead time is how far ahead a forecast looked."
        blocks += _error_and_bias(
            dataset, "lead time", list(leads.values()), _ticks(range(len(leads)), list(leads)), note
        )
    return Chapter("Over time", _finding(dataset, stretches, noun, leads), blocks)


def _title(dataset: DatasetView, trace: Trace) -> str:
    if trace.series is not None:
        return dataset.titled(segment_value(trace.series))
    return dataset.titled("All cases" if max(trace.cases) == 1 else "All cases, on average")


def against_outcomes(caption: str, traces: Sequence[tuple[DatasetView, Trace]], titles: Sequence[str]) -> list[Block]:
    report, first = traces[0][0].report, traces[0][1]
    drawn = [m for m in rivals(report, report.verdict) if any(m in (*t.predictions, *t.bands) for _, t in traces)]
    banded = [model for model in drawn if model in first.bands][:1]
    panels = []
    for (dataset, trace), title in zip(traces, titles, strict=True):
        ticks = _time_axis(dataset, trace.starts)
        x = list(ticks)
        curves = {model: trace.predictions[model] for model in drawn if model in trace.predictions}
        bands = {model: trace.bands[model] for model in banded if model in trace.bands}
        areas = [Area(report.colour(model), x, band.low, band.high) for model, band in bands.items()]
        lines = [Line(INK, x, trace.actual), *model_lines(report, x, curves)]
        panels.append(Panel(title, Plot(lines, ticks=ticks, areas=areas)))
    keys = [Key("Outcome", INK), *model_keys(report, (model for model in drawn if model in first.predictions))]
    for model in banded:
        label = f"{exact(first.bands[model].interval)}% range of {report.name(model)}"
        keys.append(Key(label, report.colour(model), "area"))
    return figures(caption, panels, keys, _how_drawn(traces, has_band=bool(banded)))


def _how_drawn(traces: Sequence[tuple[DatasetView, Trace]], has_band: bool) -> str:
    dataset, first = traces[0]
    is_one_dataset = all(other is dataset for other, _ in traces)
    pooled = is_one_dataset and first.periods_per_point >= 1.5
    return sentences(
        f"A point is the average of about {count(round(first.periods_per_point), dataset.step)}."
        if pooled and not dataset.level
        else "",
        "Some points are the average of neighbouring times."
        if is_one_dataset and 1 < first.periods_per_point < 1.5
        else "",
        "A date's forecast is the average of those made for it at every origin."
        if dataset.result.declared.origin
        else "",
        "The band is the average of the cases' own ranges, not a range for their average."
        if has_band and max(first.cases) > 1
        else "",
        f"The single {dataset.groups} are the largest." if any(trace.series for _, trace in traces) else "",
        "Averages hide misses that cancel out." if max(first.cases) > 1 and not has_band else "",
    )


def _ticks(places: Sequence[float], names: Sequence[str]) -> dict[float, str]:
    return {place: shorten(name, 19) for place, name in zip(places, names, strict=True)}


def _time_axis(dataset: DatasetView, starts: Sequence[str]) -> dict[float, str]:
    return _ticks(axis_places(starts), axis_labels(dataset, starts))


def _score(part: Stretch | Segment, model: str) -> float | None:
    return part.scores[model] if isinstance(part, Stretch) else part.scores[model].value


def _finding(dataset: DatasetView, stretches: list[Stretch], noun: str, leads: dict[str, Segment]) -> str:
    report, pair = dataset.report, rivals(dataset.report, dataset.verdict)
    parts: Sequence[Stretch | Segment] = stretches or list(leads.values())
    if len(pair) == 1 or not parts:
        return f"The forecasts of {report.name(pair[0])}, and how they turned out"
    sign = -1 if dataset.metric.higher_is_better else 1
    scores = [(_score(part, pair[0]), _score(part, pair[1])) for part in parts]
    defined = [(ours, theirs) for ours, theirs in scores if ours is not None and theirs is not None]
    if not defined:
        return f"The forecasts of {report.name(pair[0])}, and how they turned out"
    ahead = sum(sign * (theirs - ours) > 1e-9 * abs(theirs) for ours, theirs in defined)
    tally = wins(ahead, len(defined), noun if stretches else "lead time")
    return f"{report.name(pair[0])} was ahead of {report.name(pair[1])} in {tally}"


def _course(dataset: DatasetView, stretches: list[Stretch], noun: str) -> str:
    model = in_focus(dataset)
    scored = [(score, stretch) for stretch in stretches if (score := stretch.scores[model]) is not None]
    if len({score for score, _ in scored}) < 2:
        return ""
    pick = min if dataset.metric.higher_is_better else max
    worst, worst_at = pick(scored, key=lambda pair: pair[0])
    newest, last = scored[-1]

    def figure(score: float) -> str:
        return dataset.with_unit(dataset.digits()(score))

    overall = f"The {dataset.metric.term} of {dataset.report.name(model)} is {dataset.score(model)} overall."
    dates = when(dataset, worst_at.start, worst_at.to)
    if worst_at is last:
        return f"{overall} Its worst {noun} is the newest ({dates}), at {figure(worst)}."
    return f"{overall} It is {figure(worst)} in the worst {noun} ({dates}), and {figure(newest)} in the newest."


def _by_lead_time(dataset: DatasetView, leads: dict[str, Segment]) -> str:
    model = in_focus(dataset)
    scores = {lead: value for lead, segment in leads.items() if (value := segment.scores[model].value) is not None}
    if len(scores) < 2:
        return ""
    first, *_, last = scores
    near, far = (dataset.with_unit(dataset.digits()(scores[lead])) for lead in (first, last))
    return f"{dataset.report.name(model)} scores {near} at a lead time of {first}, and {far} at one of {last}."


def _what_a_point_is(dataset: DatasetView, stretches: list[Stretch], noun: str) -> str:
    if noun != dataset.period:
        periods = count(known(dataset.scoring.timeline).periods, dataset.period)
        return f"The {periods} are taken in {len(stretches)} time spans."
    return "An origin is the date at which forecasts were made." if noun == "origin" else ""


def _error_and_bias(
    dataset: DatasetView, by: str, parts: Sequence[Stretch | Segment], ticks: dict[float, str], note: str
) -> list[Block]:
    report, lean, x = dataset.report, Lean(dataset), list(ticks)
    models = foremost(report, dataset.verdict, 3 if len(parts) > _FEW_POINTS else 4)
    errors = {model: [_score(part, model) for part in parts] for model in models}
    biases = {model: [lean.within(part, model) for part in parts] for model in models}
    panels = []
    for title, curves in ((dataset.label(), errors), (f"{titled('Bias', lean.unit)}; above 0 is too high", biases)):
        if any(value is not None for curve in curves.values() for value in curve):
            with_zero = curves is biases or not dataset.metric.higher_is_better
            panels.append(Panel(title, Plot(model_lines(report, x, curves), ticks=ticks, with_zero=with_zero)))
    caption = f"Error{' and bias' if len(panels) > 1 else ''} by {by}{where(dataset)}"
    return figures(caption, panels, model_keys(report, models), sentences(note, left_out(models, dataset.verdict)))
