"""The gap between the two models that the decision is between, in each segment, and their bias there."""

from typing import NamedTuple

from evalreport.analysis.sensitivity.segments import LEAST_SHOWN
from evalreport.plan.breakdowns import LEAD_TIME
from evalreport.report.layout.blocks import (
    Block,
    Cell,
    Chapter,
    GainRuler,
    Header,
    NumberHeader,
    TableBlock,
    paragraph,
)
from evalreport.report.sections.parts import Lean, bounds, interval_marks, model_headers, rivals, where
from evalreport.report.view import DatasetView
from evalreport.report.view.names import segment_phrase, segment_value
from evalreport.report.words.size import wins
from evalreport.results.base import Estimate
from evalreport.results.sensitivity import Segment
from evalreport.support.phrases import agree, count, listing, marked, sentences, shorten

_MOST_ROWS = 24
_STRONG_LEAN = 10  # percent


class Row(NamedTuple):
    column: str
    value: str
    segment: Segment

    @property
    def phrase(self) -> str:
        return segment_phrase(self.column, self.value)


def first_column(rows: list[Row]) -> tuple[Header, list[Cell]]:
    """A value comes with its column's name, which is in the header if there is only one."""
    if len({row.column for row in rows}) == 1:
        return Header(shorten(rows[0].column, 24)), [Cell(segment_value(row.value)) for row in rows]
    return Header("Segment"), [Cell(f"{shorten(row.column, 24)}: {segment_value(row.value)}") for row in rows]


def in_each(rows: list[Row]) -> str:
    """For a caption, which names the column because a phone shows no header."""
    columns = {row.column for row in rows}
    return f"in each segment of {marked(shorten(columns.pop(), 24))}" if len(columns) == 1 else "in each segment"


def every_segment(dataset: DatasetView) -> list[Row]:
    by_column = dataset.result.segments.items()
    return [Row(column, value, segment) for column, segments in by_column for value, segment in segments.items()]


def listed(dataset: DatasetView) -> list[Row]:
    """In their natural order. Where they don't all fit: those with a reversal or a strong bias, then the largest."""
    rows = [row for row in every_segment(dataset) if row.column != LEAD_TIME or row.segment.beat_leader]
    notable = _most_biased(dataset, rows)
    by_need = sorted(rows, key=lambda row: (row is not notable, not row.segment.beat_leader, -row.segment.cases))
    kept = {(row.column, row.value) for row in by_need[:_MOST_ROWS]}
    return [row for row in rows if (row.column, row.value) in kept]


def section(dataset: DatasetView) -> Chapter | None:
    rows, withheld = listed(dataset), _withheld(dataset)
    if not rows:
        return Chapter("Segments", "Every segment is too small to show", paragraph(withheld)) if withheld else None
    text = paragraph(reversals(dataset), _without_one(dataset), strongest_lean(dataset))
    blocks: list[Block] = [*text, _table(dataset, rows, withheld)]
    return Chapter("Segments", _finding(dataset), blocks)


def _pair(dataset: DatasetView) -> list[str]:
    """The results hold only the leader's gaps."""
    pair = rivals(dataset.report, dataset.verdict)
    return pair if dataset.leader in pair else [dataset.leader, pair[1]]


def _gain(dataset: DatasetView, segment: Segment) -> Estimate | None:
    """Of the first of the pair over the second."""
    first, *others = _pair(dataset)
    if first == dataset.leader:
        return segment.gaps.get(others[0]) if others else None
    if (gap := segment.gaps.get(first)) is None:
        return None
    value, low, high = (None if figure is None else -figure for figure in (gap.value, gap.high, gap.low))
    return Estimate(value=value, low=low, high=high)


def _which(dataset: DatasetView) -> str:
    """A claim about the segments covers only those that the results hold."""
    return f" of {LEAST_SHOWN} cases or more" if any(dataset.result.small_segments.values()) else ""


def _finding(dataset: DatasetView) -> str:
    report, pair, term = dataset.report, _pair(dataset), dataset.metric.term
    rows = [row for row in every_segment(dataset) if row.column != LEAD_TIME] or every_segment(dataset)
    scores = [[row.segment.scores[model].value for model in pair] for row in rows]
    known = [[value for value in values if value is not None] for values in scores if None not in values]
    if not known:
        return f"{dataset.metric.label} is undefined in every segment{_which(dataset)}"
    if len(pair) == 1:
        least, most = min(known)[0], max(known)[0]
        span = dataset.digits().span(least, most) if least < most else dataset.digits()(least)
        return f"By segment, the {term} of {report.name(pair[0])} is {dataset.with_unit(span)}"
    sign = -1 if dataset.metric.higher_is_better else 1
    ahead = sum(sign * (theirs - ours) > 1e-9 * abs(theirs) for ours, theirs in known)
    defined = f" where {term} is defined" if len(known) < len(rows) else ""
    tally = f"{wins(ahead, len(known), 'segment')}{_which(dataset)}{defined}"
    return f"{report.name(pair[0])} is ahead of {report.name(pair[1])} in {tally}"


def reversals(dataset: DatasetView) -> str:
    report, rows, leader = dataset.report, every_segment(dataset), dataset.report.name(dataset.leader)
    if len(dataset.ranking) == 1 or dataset.verdict.tied:
        return ""
    beaten = [
        f"by {report.names(row.segment.beat_leader, 2)} where {row.phrase}" for row in rows if row.segment.beat_leader
    ]
    if beaten:
        more = f", and in {count(len(beaten) - 3, 'more segment')}" if beaten[3:] else ""
        return f"{leader}, the leader overall, is shown to be beaten {listing(beaten[:3])}{more}."
    if all(row.segment.scores[dataset.leader].low is None for row in rows):
        return "The segments have too little data to tell a real change of leader from chance."
    return f"In no segment{_which(dataset)} is any model shown to beat {leader}, allowing for the many comparisons."


def _without_one(dataset: DatasetView) -> str:
    for row in every_segment(dataset):
        ahead = sorted(row.segment.leaders_without or ())
        if ahead and dataset.leader not in ahead and not dataset.verdict.tied:
            return (
                f"Leaving out the cases where {row.phrase} would put {dataset.report.names(ahead, 2)} first overall. "
                f"They are {row.segment.cases:,} of the {count(dataset.cases, 'case')}."
            )
    return ""


def _most_biased(dataset: DatasetView, rows: list[Row]) -> Row | None:
    """Where the bias is strong, and unlike the model's bias overall."""
    lean, model = Lean(dataset), rivals(dataset.report, dataset.verdict)[0]
    if not lean.in_percent:
        return None
    sizes = [(bias, row) for row in rows if (bias := lean.within(row.segment, model)) is not None]
    bias, row = max(sizes, key=lambda size: abs(size[0]), default=(0, None))
    return row if min(abs(bias), abs(bias - (lean.overall(model) or 0))) >= _STRONG_LEAN else None


def strongest_lean(dataset: DatasetView) -> str:
    if (row := _most_biased(dataset, every_segment(dataset))) is None:
        return ""
    lean, model = Lean(dataset), rivals(dataset.report, dataset.verdict)[0]
    bias, score = lean.within(row.segment, model) or 0, row.segment.scores[model].value
    said = f"Where {row.phrase}, the predictions of {dataset.report.name(model)} are {lean.in_words(bias)} in total."
    if score is not None and not dataset.metric.higher_is_better and score < dataset.value(model):
        return f"{said} So the low {dataset.metric.term} there does not mean that the segment is well served."
    return said


def _withheld(dataset: DatasetView) -> str:
    if not (segments := sum(dataset.result.small_segments.values())):
        return ""
    return (
        f"{count(segments, 'segment')} of under {LEAST_SHOWN} cases {agree(segments, 'is', 'are')} withheld, though "
        f"counted in every overall score; “name_cases: true” in the config shows {agree(segments, 'it', 'them')}."
    )


def _table(dataset: DatasetView, rows: list[Row], withheld: str) -> TableBlock:
    report, lean, digits, pair = dataset.report, Lean(dataset), dataset.digits(), _pair(dataset)
    subject = rivals(report, dataset.verdict)[0]
    models = list(dict.fromkeys([subject, *pair]))
    gains = [_gain(dataset, row.segment) for row in rows]
    ruler = GainRuler(*(figure for gain in gains if gain for figure in (gain.value, gain.low, gain.high)))
    leaning = [m for m in models[:2] if any(lean.within(row.segment, m) is not None for row in rows)]

    header, names = first_column(rows)
    headers = [header, NumberHeader("Cases"), *model_headers(report, models)]
    table = [[name, Cell(f"{row.segment.cases:,}")] for name, row in zip(names, rows, strict=True)]
    for cells, row in zip(table, rows, strict=True):
        scores = [row.segment.scores[model].value for model in models]
        cells += [Cell(digits.showing_sign(score)(score)) for score in scores]
    if any(gains):
        headers += [ruler.header, NumberHeader("Gain", dataset.unit(gap=True))]
        for cells, gain in zip(table, gains, strict=True):
            size = (
                Cell(digits.showing_sign(gain.value)(gain.value), bounds(digits, gain.low, gain.high))
                if gain
                else Cell("–")
            )
            cells += [Cell(marks=interval_marks(ruler, gain, report.colour(pair[0]))), size]
    for model in leaning:
        headers.append(NumberHeader(f"Bias{lean.unit and f' ({lean.unit})'}", report.name(model)))
        for cells, row in zip(table, rows, strict=True):
            bias = lean.within(row.segment, model)
            cells.append(Cell(lean.signed(bias), strong=lean.in_percent and abs(bias or 0) >= _STRONG_LEAN))

    total = sum(row.column != LEAD_TIME or bool(row.segment.beat_leader) for row in every_segment(dataset))
    note = sentences(
        "A segment groups the errors of its cases; it does not add up their forecasts."
        if dataset.result.levels or (dataset.result.declared.time and dataset.result.declared.group)
        else "",
        f"The gain is the difference in score, in favour of {report.name(pair[0])} over {report.name(pair[-1])}. Small "
        f"figures are {report.confidence} intervals. Each stands alone, so a few may miss by chance."
        if any(gains)
        else "",
        "A bias above 0 is too high." if leaning else "",
        f"Biases of {_STRONG_LEAN}% or more are in bold." if any(cell.strong for row in table for cell in row) else "",
        *dict.fromkeys(f"Undefined: {why}." for row in rows if (why := row.segment.scores[subject].reason)),
        f"{len(rows)} of the {total:,} segments are shown; results.json has all." if len(rows) < total else "",
        withheld,
    )
    return TableBlock(f"{dataset.label()} {in_each(rows)}{where(dataset)}", headers, table, note)
