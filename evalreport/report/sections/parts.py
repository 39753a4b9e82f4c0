"""What several sections share: cells, lines, and the models that the decision is between."""

from collections.abc import Iterable, Mapping, Sequence

from evalreport.metrics.of_points import BIAS, BIAS_PERCENT
from evalreport.metrics.record import Metric
from evalreport.report.layout.blocks import Cell, Header, Key, Mark, NumberHeader, Ruler
from evalreport.report.layout.charts import Line
from evalreport.report.view import DatasetView, Report, known
from evalreport.report.words.catches import shown_better
from evalreport.report.words.digits import Digits
from evalreport.report.words.verdict import VerdictWords
from evalreport.results.base import Estimate, Score
from evalreport.results.guardrails import GuardedVerdict
from evalreport.results.sensitivity import Segment, Stretch
from evalreport.results.verdict import Verdict

_MOST_ROWS = 8


def rivals(report: Report, verdict: GuardedVerdict) -> list[str]:
    """The model that is chosen or comes nearest, and then the one that it is up against, if there is one."""
    decision = VerdictWords(report, verdict, report.main)
    return [decision.subject] if decision.rival is None else [decision.subject, decision.rival]


def in_focus(dataset: DatasetView) -> str:
    """The model that a reader comes away with, or the one whose failing a guardrail needs explaining."""
    decision = VerdictWords(dataset.report, dataset.verdict, dataset.report.main)
    return decision.subject if decision.is_stopped else decision.favoured


def foremost(report: Report, verdict: GuardedVerdict, most: int = _MOST_ROWS) -> list[str]:
    """The best few, in order, always with the leader and the two that the decision is between."""
    kept = list(dict.fromkeys([*rivals(report, verdict), *verdict.ranking]))[: max(most, 3)]
    return [model for model in verdict.ranking if model in kept]


def left_out(shown: Sequence[str], verdict: Verdict) -> str:
    total = len(verdict.ranking)
    return f"{len(shown)} of the {total:,} models are shown; results.json has all." if len(shown) < total else ""


def lead_in_words(verdict: Verdict) -> str:
    if verdict.tied:
        return "tied"
    if verdict.status in ("too_few", "single_model"):
        return "too little data" if verdict.shortfalls else "the only model"
    return "clear lead" if has_clear_lead(verdict) else "too close to call"


def has_clear_lead(verdict: Verdict) -> bool:
    """The baseline's test can be stricter than the comparison behind the status."""
    test, leader = verdict.baseline_test, verdict.leader
    if verdict.status != "clear" or test is None:
        return verdict.status == "clear"
    return shown_better(verdict, leader, verdict.ranking[1] if leader == test.baseline else test.baseline)


def scores_ranges(dataset: DatasetView) -> bool:
    """Then the finer points of a point forecast do not bear on the decision."""
    return dataset.metric.reads in ("quantiles", "draws")


def model_cell(report: Report, model: str) -> Cell:
    return Cell(report.name_and_role(model), colour=report.colour(model))


def model_headers(report: Report, models: Iterable[str], note: str = "") -> list[Header]:
    return [NumberHeader(report.name(model), note, colour=report.colour(model)) for model in models]


def bounds(digits: Digits, low: float | None, high: float | None) -> str:
    if low is not None and high is None:
        return f"{digits.showing_sign(low)(low)} or more"
    if low is None and high is not None:
        return f"{digits.showing_sign(high)(high)} or less"
    return digits.span(low, high)


def score_cell(dataset: DatasetView, model: str, metric: Metric, strong: bool = False) -> Cell:
    digits, score = dataset.digits(metric), dataset.entry(model, metric)
    if score.value is None:
        return Cell("undefined")
    low, high = telling_bounds(dataset, metric, score)
    # "0 or more" of an error, or "1.000 or less" of R², says nothing.
    is_empty = (low == 0 and high is None) or (low is None and digits(high) == digits(metric.limits[1]))
    has_interval = score.low is not None or score.high is not None
    span = "" if is_empty else bounds(digits, low, high)
    return Cell(digits(score.value), span or ("no bound" if has_interval else ""), strong)


def telling_bounds(dataset: DatasetView, metric: Metric, score: Score) -> tuple[float | None, float | None]:
    """Without an end that cannot be: a mean of 0 after more was seen, or a total below 0 where no outcome is."""
    low, high, value, actuals = score.low, score.high, known(score.value), dataset.scoring.actuals
    if metric.aim == 0:  # a bias
        nothing = -100 if metric.unit == "percent" else -actuals.mean
        return None if actuals.p01 >= 0 and low is not None and low < nothing < value else low, high
    if metric.quantile:
        return low, high
    least, most = metric.limits
    return None if low == least != value else low, None if high == most != value else high


def interval_marks(ruler: Ruler, gap: Estimate | None, colour: str) -> list[Mark]:
    marks = [ruler.mark("rule", 0)]
    if gap and gap.value is not None:
        if gap.low is not None and gap.high is not None:
            marks.append(ruler.mark("line", gap.low, gap.high, colour))
        marks.append(ruler.mark("dot", gap.value, colour=colour))
    return marks


def model_lines(report: Report, x: Sequence[float], curves: Mapping[str, Sequence[float | None]]) -> list[Line]:
    return [
        Line(report.colour(model), x, y, "dashed" if model == report.baseline else "solid")
        for model, y in curves.items()
    ]


def model_keys(report: Report, models: Iterable[str]) -> list[Key]:
    return [
        Key(report.name(model), report.colour(model), "dashed" if model == report.baseline else "solid")
        for model in models
    ]


def where(dataset: DatasetView) -> str:
    """Ends a caption, wherever a reader could take its cases for others."""
    place = f", in {dataset.name}" if len(dataset.report.datasets) > 1 else ""
    if dataset.level:
        return f"{place}, {dataset.added_up}"
    return f"{place}, with nothing added up" if dataset.result.levels else place


class Lean:
    """A dataset's bias, in percent unless the outcomes can be negative or are all 0."""

    def __init__(self, dataset: DatasetView) -> None:
        self._dataset, scores = dataset, dataset.scoring.scores.values()
        is_defined = any(BIAS_PERCENT.key in own and own[BIAS_PERCENT.key].value is not None for own in scores)
        self.in_percent = is_defined and dataset.scoring.actuals.p01 >= 0
        self.metric = BIAS_PERCENT if self.in_percent else BIAS
        self.unit = dataset.unit(self.metric)

    @property
    def digits(self) -> Digits:
        return self._dataset.digits(self.metric)

    def overall(self, model: str) -> float | None:
        score = self._dataset.scoring.scores[model].get(self.metric.key)
        return score.value if score else None

    def within(self, part: Segment | Stretch, model: str) -> float | None:
        return (part.bias_percent if self.in_percent else part.bias).get(model)

    def signed(self, value: float | None) -> str:
        text = self.digits(value)
        return f"+{text}" if value and value > 0 and text != self.digits(0) else text

    def in_words(self, value: float) -> str:
        """Such as "8.1% too low"."""
        if self.digits(value) == self.digits(0):
            return "neither too high nor too low"
        size = self._dataset.with_unit(self.digits(abs(value)), self.metric)
        return f"{size} too {'high' if value > 0 else 'low'}"
