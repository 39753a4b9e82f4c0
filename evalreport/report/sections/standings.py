"""Page one's chart: each model's score, and its gain over the baseline or else its gap to the leader."""

from evalreport.report.layout.blocks import Cell, GainRuler, Header, Mark, NumberHeader, PlotHeader, Ruler, TableBlock
from evalreport.report.view import Report, known
from evalreport.report.words.digits import exact
from evalreport.report.words.leaderboard import Leaderboard
from evalreport.results.base import Estimate
from evalreport.support.phrases import capital, sentences

_MOST_PERCENT = 100  # a model that is further behind must not squeeze the others into a corner


def chart(report: Report, most: int) -> TableBlock:
    board = Leaderboard(report, most)
    scores, gaps = _ScorePlot(board), _GapPlot(board)
    has_gaps = len(board.shown) > 1
    # With a baseline the decision lies in the gains, so they get the width.
    has_bars = board.margin is None or scores.target is not None

    # Bold draws the eye, so a model that is ruled out, or has not passed the baseline, never has it.
    allowed = [model for model in report.verdict.ranking if not report.breaks_guardrail(model)]
    if report.baseline:
        kept = [model for model in allowed[:1] if model == report.baseline]
        allowed = [model for model in allowed if model in report.verdict.qualified] or kept
    best = [report.verdict.leader, *report.verdict.tied]
    bold = [model for model in allowed if model in best] or allowed[:1]

    rows = []
    for model in board.shown:
        row = [
            Cell(board.title(model), board.remark(model), colour=report.colour(model), warns=True),
            Cell(board.score(model), strong=model in bold),
        ]
        if has_bars:
            row.append(Cell(marks=scores.marks(model)))
        size, span = board.gap(model)
        if has_gaps:
            row += [Cell(marks=gaps.marks(model)), Cell(size)]
        if board.has_intervals:
            row.append(Cell(note=span))
        rows.append(row)

    metric = report.metric
    direction = "higher is better" if metric.higher_is_better and report.main else "lower is better"
    headers = [Header("Model"), NumberHeader(board.score_label, board.score_unit)]
    if has_bars:
        headers.append(PlotHeader(note=direction))
    if has_gaps:
        headers += [gaps.ruler.header, NumberHeader(board.gap_label)]
    if board.has_intervals:
        headers.append(NumberHeader(note=f"{board.level} interval"))
    note = sentences(
        board.definition,
        "" if report.main else "It is combined over the datasets by its geometric mean.",
        "" if scores.target is None else f"The dotted line on the bars is the target, {exact(scores.target)}.",
        _how_to_read(board),
        "An arrow runs off the chart." if has_gaps and gaps.has_arrows else "",
        board.note,
    )
    return TableBlock(_caption(board), headers, rows, note, "standings")


def _caption(board: Leaderboard) -> str:
    report = board.report
    what = f"Gain over {board.margin.baseline}" if board.margin else capital(report.metric.words.name)
    level = report.deciding[0].added_up
    return f"{what}{level and f', {level}'}, best model first" if len(board.shown) > 1 else what


def _how_to_read(board: Leaderboard) -> str:
    if not board.has_intervals:
        return ""
    if board.margin is None:
        is_all_tied = len(board.report.verdict.tied) == len(board.estimates)
        return "" if is_all_tied else "A line that crosses the upright one shows no clear gap."
    if not board.margin.amount:
        return "To pass, a line must lie wholly right of the upright one."
    return f"To pass, a line must lie wholly in the shading, which starts at {board.margin.named}."


class _ScorePlot:
    def __init__(self, board: Leaderboard) -> None:
        test, self._board = board.report.verdict.target_test, board
        self.target = test.target if test else None
        self._ruler = Ruler(self.target, *(board.values[model] for model in board.shown))

    def marks(self, model: str) -> list[Mark]:
        board, ruler = self._board, self._ruler
        marks = [ruler.mark("bar", 0, board.values[model], board.report.colour(model))]
        if any(board.values[other] < 0 for other in board.shown):
            marks.append(ruler.mark("rule", 0))
        if self.target is not None:
            marks.append(ruler.mark("goal", self.target))
        return marks


class _GapPlot:
    """Better is always to the right, so a gap behind the leader is drawn to the left."""

    def __init__(self, board: Leaderboard) -> None:
        self._board, margin = board, board.margin
        self._margin = margin.threshold if margin and margin.amount else None
        shown = {model: gap for model, gap in board.estimates.items() if model in board.shown}
        self._gains = {model: gap if margin else _negated(gap) for model, gap in shown.items()}
        values = [value for gain in self._gains.values() for value in (gain.value, gain.low, gain.high)]
        present = [value for value in (0.0, self._margin, *values) if value is not None]
        least = min(present)
        if margin and margin.in_percent:
            least = max(least, min(-_MOST_PERCENT, margin.threshold))
        # The shading has no upper limit, so it reaches past every line.
        most = max(present) if self._margin is None else max(present) + (max(present) - least) / 12
        self.ruler = GainRuler(least, most)

    @property
    def has_arrows(self) -> bool:
        return any(mark.shape.startswith("more") for model in self._gains for mark in self.marks(model))

    def marks(self, model: str) -> list[Mark]:
        ruler, colour = self.ruler, self._board.report.colour(model)
        marks = [] if self._margin is None else [ruler.mark("passing", self._margin, ruler.most)]
        marks.append(ruler.mark("rule", 0))
        if (gain := self._gains.get(model)) is None:
            return marks
        value, has_line = known(gain.value), gain.low != gain.high
        low = ruler.least if gain.low is None else max(gain.low, ruler.least)
        if has_line:
            high = ruler.most if gain.high is None else max(gain.high, ruler.least)
            marks.append(ruler.mark("line", low, high, colour))
            if gain.high is None:
                marks.append(ruler.mark("more-right", high, colour=colour))
        if value < ruler.least or (has_line and low != gain.low):
            marks.append(ruler.mark("more-left", ruler.least, colour=colour))
        return marks if value < ruler.least else [*marks, ruler.mark("dot", value, colour=colour)]


def _negated(gap: Estimate) -> Estimate:
    return Estimate(value=gap.value and -gap.value, low=gap.high and -gap.high, high=gap.low and -gap.low)
