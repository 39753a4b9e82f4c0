"""The primary metric by segment and over time."""

from collections import Counter
from collections.abc import Mapping, Sequence

from evalreport.analysis.sensitivity.segments import LEAST_SHOWN
from evalreport.report.layout.blocks import Block, Cell, Figure, Header, Heading, NumberHeader, TableBlock, Text
from evalreport.report.layout.charts import Lines
from evalreport.report.sections.parts import estimate_cell, model_headers, model_line
from evalreport.report.view import DatasetView, known
from evalreport.report.words.digits import Digits, percent
from evalreport.report.words.findings import segment_name
from evalreport.results.base import Estimate, Score
from evalreport.results.sensitivity import Segment, Stretch
from evalreport.support.phrases import agree, capital, count, listing, out_of, sentences, shorten

_MOST_SEGMENTS = 24
_FEW_PERIODS = 16


def by_segment(dataset: DatasetView) -> list[Block]:
    blocks: list[Block] = []
    for column, segments in dataset.result.segments.items():
        withheld, name = dataset.result.small_segments.get(column, 0), shorten(column, 40)
        # A claim about the segments covers only those that the results hold.
        which = f" of {LEAST_SHOWN} cases or more" if withheld else ""
        if segments:
            blocks += _column(dataset, name, segments, which)
        else:
            blocks.append(Heading(f"Split by {name}, every segment is too small to show"))
        if withheld:
            blocks.append(Text(_withheld(withheld)))
    return blocks


def _withheld(segments: int) -> str:
    return (
        f"{count(segments, 'segment')} of under {LEAST_SHOWN} cases {agree(segments, 'is', 'are')} withheld, though "
        f"counted in every overall score; “name_cases: true” in the config shows {agree(segments, 'it', 'them')}."
    )


def _column(dataset: DatasetView, column: str, segments: dict[str, Segment], which: str) -> list[Block]:
    report, leader = dataset.report, dataset.report.name(dataset.leader)
    # Where they don't all fit: those with a real reversal, then the largest.
    kept = set(sorted(segments, key=lambda n: (not segments[n].beat_leader, -segments[n].cases))[:_MOST_SEGMENTS])
    several = len(dataset.ranking) > 1
    has_shares = any(segment.share_of_gap is not None for segment in segments.values())
    shown = {name: segment for name, segment in segments.items() if name in kept}
    rows = [
        [Cell(segment_name(name)), *scores]
        for name, scores in zip(shown, _score_rows(dataset, list(shown.values())), strict=True)
    ]
    headers = [Header(column), *_score_headers(dataset)]
    if has_shares:
        headers.append(NumberHeader("Share of gap"))
        for row, segment in zip(rows, shown.values(), strict=True):
            row.append(Cell(_share(segment.share_of_gap)))
    note = sentences(
        f"{len(rows)} of the {len(segments):,} segments{which} are shown; results.json has all."
        if len(rows) < len(segments)
        else "",
        f"Small figures are {report.confidence} intervals." if any(cell.note for row in rows for cell in row) else "",
        "A segment with too little data has no interval." if len({bool(row[2].note) for row in rows}) > 1 else "",
        *dict.fromkeys(f"Undefined: {why}." for s in shown.values() if (why := s.scores[dataset.leader].reason)),
        f"“Share of gap” is the part of the lead of {leader} over {report.name(dataset.ranking[1])} that comes from a "
        "segment; a negative one works against it."
        if has_shares
        else "",
    )
    table = TableBlock(f"{dataset.label()} by {column}", headers, rows, note)
    if not several:
        return [Heading(_range_heading(dataset, column, segments, which)), table]
    led = sum(dataset.leader in segment.leaders for segment in segments.values())
    defined = sum(bool(segment.leaders) for segment in segments.values())
    if not defined:
        return [Heading(f"Split by {column}, {report.metric.term} is undefined in every segment{which}"), table]
    where = f" where {report.metric.term} is defined" if defined < len(segments) else ""
    heading = f"Split by {column}, {leader} leads in {out_of(led, defined, 'segment')}{which}{where}"
    return [
        Heading(heading),
        Text(sentences(_reversals(dataset, segments, led == defined, which), _left_out(dataset, segments, which))),
        table,
    ]


def _share(share: float | None) -> str:
    if share is None:
        return "–"
    return percent(share) if abs(share) > 5e-5 else "0%"


def _range_heading(dataset: DatasetView, column: str, segments: dict[str, Segment], which: str) -> str:
    values = [value for s in segments.values() if (value := s.scores[dataset.leader].value) is not None]
    if len(set(values)) < 2:
        return f"The score by {column}"
    span = Digits.for_values([min(values), max(values)]).span(min(values), max(values))
    return f"Split by {column}, the score runs from {dataset.with_unit(span)}" + (which and f" in segments{which}")


def _reversals(dataset: DatasetView, segments: dict[str, Segment], leads_all: bool, which: str) -> str:
    report, leader = dataset.report, dataset.report.name(dataset.leader)
    shown = [
        f"{segment_name(name)} (by {report.names(segment.beat_leader, 2)})"
        for name, segment in segments.items()
        if segment.beat_leader
    ]
    allowance = "allowing for the number of comparisons"
    if shown:
        return f"{leader} is shown to be beaten in {listing(shown)}, {allowance}."
    if leads_all:
        return ""
    if all(segment.scores[dataset.leader].low is None for segment in segments.values()):
        return "The segments have too little data to tell a real change of leader from chance."
    return f"In no segment{which} is a rival shown to beat {leader}, {allowance}."


def _left_out(dataset: DatasetView, segments: dict[str, Segment], which: str) -> str:
    report = dataset.report
    without = {name: sorted(s.leaders_without) for name, s in segments.items() if s.leaders_without}
    changes = [
        f"without {segment_name(name)}, {report.names(ahead, 2)} would lead overall"
        for name, ahead in without.items()
        if dataset.leader not in ahead
    ]
    if changes:
        more = f"; leaving out any of {len(changes) - 3:,} more also changes the lead" if changes[3:] else ""
        return capital(f"{'; '.join(changes[:3])}{more}.")
    return f"{report.name(dataset.leader)} still leads with any one segment{which} left out." if without else ""


def _score_headers(dataset: DatasetView) -> list[Header]:
    headers = [NumberHeader("Cases"), *model_headers(dataset)]
    if len(dataset.featured) < len(dataset.ranking):
        headers.append(Header("Best of all"))
    return headers


def _score_rows(dataset: DatasetView, parts: Sequence[Segment | Stretch]) -> list[list[Cell]]:
    """Each part's cases and scores, with the decimals that the closest of them needs."""
    size = dataset.metric.usual_size or dataset.value(dataset.leader)
    scores = [{model: _score_in(part, model) for model in dataset.featured} for part in parts]
    needed = [Digits.for_values((score.value for score in own.values()), size=size) for own in scores]
    shared = Digits(max(digits.decimals for digits in needed))
    rows, several = [], len(dataset.ranking) > 1
    for part, own_scores, own_digits in zip(parts, scores, needed, strict=True):
        digits = own_digits if any(digits.scientific for digits in needed) else shared
        row = [estimate_cell(digits, score, several and model in part.leaders) for model, score in own_scores.items()]
        if len(dataset.featured) < len(dataset.ranking):
            row.append(Cell(dataset.report.names(sorted(part.leaders), 2) or "–"))
        rows.append([Cell(f"{part.cases:,}"), *row])
    return rows


def _score_in(part: Segment | Stretch, model: str) -> Score:
    return part.scores[model] if isinstance(part, Segment) else Estimate(value=part.scores[model], low=None, high=None)


def over_time(dataset: DatasetView) -> list[Block]:
    timeline, report = dataset.result.timeline, dataset.report
    if not timeline or timeline.periods == 1:
        return []
    stretches = timeline.stretches
    noun = dataset.period if len(stretches) == timeline.periods else "time span"
    if len(dataset.ranking) == 1:
        own = [stretch.scores[dataset.leader] for stretch in stretches]
        chart = _chart(dataset, stretches, {dataset.leader: own}, dataset.label())
        caption = f"{dataset.label()} in each {noun}"
        return [Heading("The score over time"), Figure(caption, chart, f"{caption}, from {stretches[0].start}.")]

    wins = Counter(model for stretch in stretches for model in sorted(stretch.leaders))
    others = [f"{report.name(model)} in {led}" for model, led in wins.most_common() if model != dataset.leader]
    text = sentences(
        f"The {timeline.periods:,} {dataset.period}s are taken in {len(stretches)} spans."
        if noun != dataset.period
        else "",
        f"Others lead too: {listing(others)}." if others else "No other model ever leads.",
        "A tie counts for each model in it." if any(len(stretch.leaders) > 1 for stretch in stretches) else "",
    )
    heading = f"Over time, {report.name(dataset.leader)} leads in {out_of(wins[dataset.leader], len(stretches), noun)}"
    blocks: list[Block] = [Heading(heading), Text(text)]
    if gaps := timeline.cumulative_gap:
        unit = dataset.unit(gap=True)
        y_label = f"Gap built up so far{f' ({unit})' if unit else ''}; rising means {report.name(dataset.leader)} gains"
        chart = _chart(dataset, stretches, {model: gaps[model] for model in dataset.featured if model in gaps}, y_label)
        caption = f"How each rival's gap to {report.name(dataset.leader)} builds up over time"
        blocks.append(Figure(caption, chart, f"{caption}. {heading}."))
    if not gaps or len(stretches) <= _FEW_PERIODS or dataset.verdict.shortfalls:
        blocks.append(_period_table(dataset, stretches, noun))
    return blocks


def _chart(
    dataset: DatasetView, stretches: list[Stretch], curves: Mapping[str, list[float | None]], y_label: str
) -> bytes:
    last = len(stretches) - 1
    ticks = {float(place): shorten(stretches[place].to, 19) for place in sorted({0, last // 2, last})}
    lines = [model_line(dataset.report, model, curve) for model, curve in curves.items()]
    column = dataset.result.declared.origin or known(dataset.result.declared.time)
    return Lines(range(len(stretches)), lines, column, y_label, ticks).svg()


def _period_table(dataset: DatasetView, stretches: list[Stretch], noun: str) -> TableBlock:
    rows = [
        [Cell(one.start, "" if one.start == one.to else f"to {one.to}"), *scores]
        for one, scores in zip(stretches, _score_rows(dataset, stretches), strict=True)
    ]
    headers = [Header(capital(noun)), *_score_headers(dataset)]
    caption = f"{dataset.label()} in each {noun}"
    return TableBlock(caption, headers, rows, "The best is in bold.")
