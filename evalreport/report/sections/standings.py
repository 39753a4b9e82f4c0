"""Page one's chart: each model's score, and its gain over the baseline or else its gap to the leader."""

from evalreport.report.layout.blocks import Cell, Header, Mark, NumberHeader, PlotHeader, Ruler, TableBlock
from evalreport.report.sections.parts import WORSE_OR_BETTER
from evalreport.report.view import Report, known
from evalreport.report.words.digits import exact
from evalreport.report.words.leaderboard import Leaderboard
from evalreport.support.phrases import capital, sentences

_MOST_PERCENT = 100  # a model that is further behind must not squeeze the others into a corner


def chart(report: Report, most: int) -> TableBlock:
    board = Leaderboard(report, most)
    scores, gaps = _ScorePlot(board), _GapPlot(board)
    has_gaps = len(board.shown) > 1
    # With a baseline the decision lies in the gains, so they get the width.
    has_bars = board.margin is None or scores.target is not None

    rows = []
    for model in board.shown:
        is_best = model in (report.verdict.leader, *report.verdict.tied)
        row = [
            Cell(board.title(model), board.remark(model), colour=report.colour(model)),
            Cell(board.score(model), strong=is_best),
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
        headers += [
            PlotHeader(note=WORSE_OR_BETTER if board.margin else "behind the leader"),
            NumberHeader(board.gap_label),
        ]
    if board.has_intervals:
        headers.append(NumberHeader(note=f"{board.level} interval"))
    note = sentences(
        board.definition,
        "" if report.main else "It is combined over the datasets by its geometric mean.",
        "" if scores.target is None else f"The dotted line on the bars is the target, {exact(scores.target)}.",
        _how_to_read(board),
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
    return "To pass, a line must lie wholly right of the dotted margin."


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
    def __init__(self, board: Leaderboard) -> None:
        self._board, margin = board, board.margin
        self._margin = margin.threshold if margin and margin.amount else None
        gaps = [board.estimates[model] for model in board.shown if model in board.estimates]
        values = [0.0, self._margin, *(value for gap in gaps for value in (gap.value, gap.low, gap.high))]
        present = [value for value in values if value is not None]
        self._least, self._most = min(present), max(present)
        if margin and margin.in_percent:
            self._least = max(self._least, min(-_MOST_PERCENT, margin.threshold))
        self._ruler = Ruler(self._least, self._most)

    def marks(self, model: str) -> list[Mark]:
        ruler, colour = self._ruler, self._board.report.colour(model)
        marks = [ruler.mark("rule", 0)]
        if self._margin is not None:
            marks.append(ruler.mark("goal", self._margin))
        if (gap := self._board.estimates.get(model)) is None:
            return marks
        if gap.low != gap.high:
            low = self._least if gap.low is None else max(gap.low, self._least)
            high = self._most if gap.high is None else max(gap.high, self._least)
            marks.append(ruler.mark("line", low, high, colour))
            if low != gap.low:
                marks.append(ruler.mark("more-left", low, colour=colour))
            if gap.high is None:
                marks.append(ruler.mark("more-right", high, colour=colour))
        value = known(gap.value)
        return [*marks, ruler.mark("dot" if value >= self._least else "beyond", max(value, self._least), colour=colour)]
