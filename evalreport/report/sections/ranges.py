"""Forecasts that are distributions: whether their ranges can be trusted, and why one scores better."""

from itertools import groupby

from evalreport.metrics.catalogue import METRICS
from evalreport.metrics.of_distributions import LOG_WIS, WIS, WIS_OVER, WIS_SPREAD, WIS_UNDER, coverage, width
from evalreport.metrics.of_points import MAE
from evalreport.report.layout.blocks import (
    Block,
    Cell,
    Chapter,
    Figure,
    Header,
    Heading,
    NumberHeader,
    Panel,
    PlotHeader,
    Ruler,
    TableBlock,
    paragraph,
)
from evalreport.report.layout.charts import INK, Line, Plot
from evalreport.report.sections.parts import (
    foremost,
    model_cell,
    model_keys,
    model_lines,
    rivals,
    score_cell,
    where,
)
from evalreport.report.view import DatasetView
from evalreport.report.words.digits import exact
from evalreport.results.forecasts import Ranges
from evalreport.support.phrases import agree, count, listing

_USUAL_RANGES = (50, 80, 95)
_FAR_OFF = 10  # percentage points
_CHARGES = {WIS_SPREAD.key: "the width of its ranges", WIS_OVER.key: "being too high", WIS_UNDER.key: "being too low"}


def section(dataset: DatasetView) -> Chapter | None:
    if (ranges := dataset.result.ranges) is None:
        return None
    report = dataset.report
    by_interest = dict.fromkeys([*rivals(report, dataset.verdict), *dataset.ranking])
    subject = next(model for model in by_interest if model in ranges.models)
    models = [
        m for m in dataset.ranking if m == subject or (m in ranges.models and m in foremost(report, dataset.verdict, 5))
    ]
    nearest = (min(ranges.intervals, key=lambda held: abs(held - usual), default=None) for usual in _USUAL_RANGES)
    shown = list(dict.fromkeys(filter(None, nearest)))

    heading = f"The quantiles of {report.name(subject)} against the outcomes"
    blocks: list[Block] = []
    if shown:
        held = dataset.score(subject, coverage(shown[-1]))
        heading = f"The {exact(shown[-1])}% range of {report.name(subject)} holds {held} of the outcomes"
        blocks += [
            *paragraph(_trust(dataset, subject, shown), _furthest(dataset, subject, shown)),
            _coverage_table(dataset, models, shown),
        ]
    if len(ranges.levels) > 1:
        blocks.append(_promised_against_held(dataset, ranges, models))
    blocks += _parts(dataset, models, subject)
    blocks += paragraph(_leaders_by_level(dataset, ranges), _other_scales(dataset))
    blocks += paragraph(*_scored_levels(ranges), _crossed(dataset, ranges))
    return Chapter("Can the ranges be trusted?", heading, blocks)


def _trust(dataset: DatasetView, model: str, shown: list[float]) -> str:
    widest = coverage(shown[-1])
    held, promised = dataset.entry(model, widest), shown[-1]
    promise = f"An honest {exact(promised)}% range holds {exact(promised)}% of the outcomes."
    if held.low is None or held.high is None:
        return f"{promise} There is too little data to say whether this one would in the long run."
    digits = dataset.digits(widest)
    start = "up" if held.low == 0 else f"{digits(held.low)}%"
    span = f"Allowing for chance, this one holds {start} to {digits(held.high)}%"
    if held.high < promised:
        return f"{promise} {span}, so it is too narrow or misplaced: expect more surprises than it promises."
    if held.low > promised:
        return f"{promise} {span}, so it is more cautious than it needs to be."
    if held.value is not None and abs(held.value - promised) >= _FAR_OFF:
        looks = "narrow" if held.value < promised else "wide"
        return f"{promise} {span}. So it looks too {looks}, but there is too little data to be sure."
    return f"{promise} {span}, so it is not shown to be too narrow or too wide."


def _furthest(dataset: DatasetView, model: str, shown: list[float]) -> str:
    """The widest range can look honest while a narrower one is far off."""
    held = {promised: dataset.entry(model, coverage(promised)).value for promised in shown}
    off = {promised: abs(share - promised) for promised, share in held.items() if share is not None}
    worst = max(off, key=lambda promised: off[promised], default=shown[-1])
    if worst == shown[-1] or off[worst] < _FAR_OFF:
        return ""
    return f"Its {exact(worst)}% range is further from its promise, and holds {dataset.score(model, coverage(worst))}."


def _coverage_table(dataset: DatasetView, models: list[str], shown: list[float]) -> TableBlock:
    report, metrics = dataset.report, [*map(coverage, shown), width(shown[-1])]
    headers = [Header("Model"), *(NumberHeader(metric.label, dataset.unit(metric)) for metric in metrics)]
    rows = [[model_cell(report, model), *(score_cell(dataset, model, one) for one in metrics)] for model in models]
    has_intervals = any(cell.note for row in rows for cell in row)
    note = f"Small figures are {report.confidence} intervals." if has_intervals else ""
    return TableBlock(f"The share of outcomes inside each range{where(dataset)}", headers, rows, note)


def _promised_against_held(dataset: DatasetView, ranges: Ranges, models: list[str]) -> Figure:
    report, honest = dataset.report, Line(INK, [0, 100], [0, 100], "guide")
    levels = [100 * level for level in ranges.levels]
    below = model_lines(report, levels, {model: ranges.models[model].at_or_below for model in models})
    panels = [Panel("Outcomes at or below the quantile (%)", Plot([*below, honest], "The quantile's level (%)"))]
    note = "An honest forecast follows the diagonal. Quantiles above it are too high."
    if len(intervals := sorted(ranges.intervals)) > 1:
        held = {model: [dataset.entry(model, coverage(one)).value for one in intervals] for model in models}
        ends = [intervals[0], intervals[-1]]
        plot = Plot(
            [*model_lines(report, intervals, held), Line(INK, ends, ends, "guide")],
            "What the range promises to hold (%)",
        )
        panels.insert(0, Panel("Outcomes inside the range (%)", plot))
        note = f"{note} Ranges below it hold too little."
    return Figure(f"Promised against actual{where(dataset)}", panels, model_keys(report, models), note)


def _parts(dataset: DatasetView, models: list[str], subject: str) -> list[Block]:
    report, parts = dataset.report, (WIS_SPREAD, WIS_OVER, WIS_UNDER)
    if WIS_SPREAD.key not in dataset.metrics or dataset.entry(subject, WIS_SPREAD).value is None:
        return []
    ruler, rows = Ruler(*(dataset.value(model, WIS) for model in models)), []
    for model in models:
        colour, spread, total = report.colour(model), dataset.value(model, WIS_SPREAD), dataset.value(model, WIS)
        bar = Cell(marks=[ruler.mark("bar", 0, spread, colour), ruler.mark("faint", spread, total, colour)])
        charges = [Cell(dataset.digits(part)(dataset.value(model, part))) for part in parts]
        rows.append([model_cell(report, model), Cell(dataset.figure(model, WIS)), bar, *charges])
    headers = [Header("Model"), NumberHeader("WIS", dataset.unit(WIS)), PlotHeader(note="width, then misses")]
    headers += map(NumberHeader, ("Width", "Too high", "Too low"))
    largest = max(parts, key=lambda part: dataset.value(subject, part))
    text = "WIS charges a forecast for the width of its ranges, and for how far they lie above or below the outcome."
    rival = next(
        (model for model in [*rivals(report, dataset.verdict), *models] if model != subject and model in models), None
    )
    if rival:
        better, worse = sorted((subject, rival), key=lambda model: dataset.value(model, WIS))
        part = max(parts, key=lambda one: dataset.value(worse, one) - dataset.value(better, one))
        if dataset.figure(better, WIS) != dataset.figure(worse, WIS):
            text += (
                f" Against {report.name(better)}, the largest extra charge on {report.name(worse)} is for "
                f"{_CHARGES[part.key]}."
            )
    return [
        Heading(f"{report.name(subject)} is charged most for {_CHARGES[largest.key]}"),
        *paragraph(text),
        TableBlock(f"The three parts of WIS{where(dataset)}", headers, rows),
    ]


def _percent(level: float) -> str:
    return f"{100 * level:.4g}%"


def _leaders_by_level(dataset: DatasetView, ranges: Ranges) -> str:
    if len(ranges.models) == 1:
        return ""
    report = dataset.report
    spans: dict[str, list[str]] = {}
    for ahead, run in groupby(zip(ranges.leaders, ranges.levels, strict=True), key=lambda pair: sorted(pair[0])):
        first, *later = (_percent(level) for _, level in run)
        spans.setdefault(report.names(ahead, 2), []).append(f"from {first} to {later[-1]}" if later else f"at {first}")
    if len(spans) == 1:
        return f"At every quantile, the best score is that of {next(iter(spans))}."
    return (
        f"Quantile by quantile, the best is {'; '.join(f'{names} {listing(runs)}' for names, runs in spans.items())}."
    )


def _other_scales(dataset: DatasetView) -> str:
    report, said = dataset.report, []
    scales = {
        LOG_WIS.key: "On the log scale, where small outcomes count for more,",
        MAE.key: "By the point forecast alone (MAE),",
    }
    for key, opening in scales.items():
        if key != dataset.metric.key and len(dataset.ranking) > 1 and (ahead := dataset.leaders.get(key)):
            ending = "too" if dataset.leader in ahead else "instead"
            said.append(f"{opening} {report.names(ahead, 2)} {agree(ahead, 'leads', 'lead')} {ending}.")
    return " ".join(said)


def _scored_levels(ranges: Ranges) -> list[str]:
    said = []
    for key, (least, most) in ranges.scored_levels.items():
        which = (
            f"the {_percent(least)} quantile"
            if least == most
            else f"quantiles from {_percent(least)} to {_percent(most)}"
        )
        why = "the declared prices call for" if "prices" in METRICS[key].needs else "was declared"
        said.append(f"{METRICS[key].label} scores {which} of each distribution, as {why}.")
    return said


def _crossed(dataset: DatasetView, ranges: Ranges) -> str:
    crossed = [
        f"{count(own.crossed, 'case')} for {dataset.report.name(model)}"
        for model, own in ranges.models.items()
        if own.crossed
    ]
    if not crossed:
        return ""
    return f"Quantiles cross, a higher one lying below a lower, in {listing(crossed)}. They are scored as given."
