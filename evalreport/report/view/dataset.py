"""One dataset at one level: its scores, and the nouns for its cases and periods."""

from functools import cached_property
from typing import TYPE_CHECKING

from evalreport.metrics.catalogue import METRICS
from evalreport.metrics.of_points import BIAS_PERCENT, MAE
from evalreport.metrics.record import Metric
from evalreport.plan.model import Decision
from evalreport.report.view.colours import PALETTE
from evalreport.report.view.names import LONGEST_NAME, by_name, column_name
from evalreport.report.view.nulls import known
from evalreport.report.view.precision import digits_for
from evalreport.report.view.units import quantity, titled, unit_of
from evalreport.report.words.digits import Digits
from evalreport.results.base import Score
from evalreport.results.dataset import LevelResult, Scoring
from evalreport.results.evaluation import Notice
from evalreport.results.guardrails import GuardedVerdict
from evalreport.results.sensitivity import PointSensitivity
from evalreport.support.phrases import isolated, listing, marked, plural_of_column, shorten

if TYPE_CHECKING:
    from evalreport.report.view.report import Report

_FEATURED = 5
_PERIODS = ("minute", "hour", "day", "week", "month", "quarter", "year")


class DatasetView:
    """A dataset's cases as given, or their sums at a level. A method's metric defaults to that of the verdict.

    `scoring` is of this level. `result` is always the whole dataset's, so its segments, misses and costs are those
    of the cases as given.
    """

    def __init__(self, report: "Report", name: str, level: str | None = None) -> None:
        self.report, self.key, self.name = report, name, marked(shorten(name, LONGEST_NAME))
        self.result = result = report.results.datasets[name]
        self.level = level
        self.sums: LevelResult | None = None if level is None else result.levels[level]
        self.scoring: Scoring = self.sums or result
        scoring = self.scoring
        self.cases = scoring.cases
        deciding = [report.results.datasets[other].outcome for other in report.results.deciding]
        self.verdict = (
            scoring.verdict if result.outcome in deciding else _for_another_outcome(scoring.verdict, report.declared)
        )
        self.leaders = by_name(scoring.sensitivity.leaders)
        self.sensitivity = scoring.sensitivity
        self.point = scoring.sensitivity if isinstance(scoring.sensitivity, PointSensitivity) else None
        self.leader = self.verdict.leader
        self.ranking = self.verdict.ranking
        self.metrics = {key: METRICS[key].at_size(scoring.actuals.median) for key in scoring.scores[self.leader]}
        self.metric = self.metrics[self.sums.metric if self.sums else report.results.primary_metric]
        self.featured = list(result.misses.models) if result.misses and not self.sums else self.ranking[:_FEATURED]
        self.outcome = result.outcome.name or "the outcome"
        self.outcome_unit = isolated(shorten(result.outcome.unit or "", 30))
        self.groups = plural_of_column(self._group_column)
        self.in_groups = "in" if self.groups in ("series", "groups") else "for"  # one is ahead for 3 patients
        self._digits: dict[str, Digits] = {}

    def at(self, level: str | None) -> "DatasetView":
        """The same dataset at a level, or with None its cases as given."""
        return self if level == self.level else DatasetView(self.report, self.key, level)

    @property
    def levels(self) -> list["DatasetView"]:
        return [self.at(level) for level in self.result.levels]

    @property
    def added_up(self) -> str:
        """Such as "added up by state", which no reader takes for a segment. Empty for the cases as given."""
        if self.sums is None:
            return ""
        over = {None: "", "horizon": "over all lead times"}.get(self.sums.over, f"over each {self.sums.over}")
        if self.sums.over and self.sums.by == [self.result.declared.group]:
            return f"added up {over}"
        by = f"by {listing(map(column_name, self.sums.by))}" if self.sums.by else "to one total"
        return f"added up {by} and {over}" if over else f"added up {by}"

    @property
    def _group_column(self) -> str | None:
        if self.sums is None:
            return self.result.declared.group
        return self.sums.by[0] if len(self.sums.by) == 1 else None

    @property
    def period(self) -> str:
        """The noun for the steps of time that the intervals count."""
        if self.result.declared.origin:
            return "origin"
        if self.sums and self.sums.over in _PERIODS:
            return self.sums.over
        return self.step

    @property
    def step(self) -> str:
        """The calendar's noun for one step. Where it has only numbers, the time column's name may tell."""
        calendar, column = self.result.calendar, (self.result.declared.time or "").lower()
        if calendar and calendar.period != "period":
            return calendar.period
        return column if column in _PERIODS else "period"

    @property
    def charted(self) -> list[str]:
        """The featured models, and those that take the lead at some crossover."""
        changes = self.point.power_crossovers + self.point.cost_ratio_crossovers if self.point else []
        takers = [model for change in changes for model in (change.before, change.after)]
        return list(dict.fromkeys(self.featured + takers))[: len(PALETTE)]

    @property
    def notices(self) -> list[Notice]:
        return [notice for notice in self.report.results.notices if notice.dataset == self.key]

    def entry(self, model: str, metric: Metric | None = None) -> Score:
        return self.scoring.scores[model][(metric or self.metric).key]

    def value(self, model: str, metric: Metric | None = None) -> float:
        """Of a score that is defined."""
        return known(self.entry(model, metric).value)

    def digits(self, metric: Metric | None = None) -> Digits:
        metric = metric or self.metric
        if metric.key not in self._digits:
            self._digits[metric.key] = digits_for(self, metric)
        return self._digits[metric.key]

    def error(self, score: float) -> float:
        """The part of a score that a percentage can be taken of. For R² it is the squared error."""
        return self.metric.limits[1] - score if self.metric.higher_is_better else score

    def bias(self, model: str) -> Score | None:
        """In percent of the outcomes' total, which has no meaning where they largely cancel."""
        actuals = self.scoring.actuals
        return self.scoring.scores[model].get(BIAS_PERCENT.key) if actuals.p01 >= -actuals.mean / 2 else None

    @cached_property
    def outcome_digits(self) -> Digits:
        """Enough to show a usual miss."""
        misses = [scores[MAE.key].value for scores in self.scoring.scores.values() if MAE.key in scores]
        return Digits.for_values(misses or [self.scoring.actuals.mean], apart=False)

    def unit(self, metric: Metric | None = None, gap: bool = False) -> str:
        currency = isolated(shorten(self.report.costs.currency or "", 30))
        return unit_of(metric or self.metric, self.outcome_unit, currency, gap)

    def with_unit(self, number: str, metric: Metric | None = None, gap: bool = False) -> str:
        return quantity(number, self.unit(metric, gap))

    def in_outcome_unit(self, number: str) -> str:
        return quantity(number, self.outcome_unit)

    def figure(self, model: str, metric: Metric | None = None) -> str:
        return self.digits(metric)(self.entry(model, metric).value)

    def score(self, model: str, metric: Metric | None = None) -> str:
        return self.with_unit(self.figure(model, metric), metric)

    def amount(self, value: float) -> str:
        """Some other quantity in the outcome's unit."""
        return self.in_outcome_unit(self.outcome_digits.showing_sign(value)(value))

    def label(self, metric: Metric | None = None) -> str:
        """Such as "MAE (minutes)"."""
        return titled((metric or self.metric).label, self.unit(metric))

    def titled(self, text: str) -> str:
        """With the outcome's unit in brackets."""
        return titled(text, self.outcome_unit)


def _for_another_outcome(verdict: GuardedVerdict, declared: Decision) -> GuardedVerdict:
    """Without the tests whose thresholds were set for the deciding outcome, and mean nothing for this one."""
    if declared.margin_amount and not declared.margin_is_percent:
        verdict = verdict.model_copy(update={"baseline_test": None, "qualified": []})
    if verdict.target_test:
        verdict = verdict.model_copy(update={"target": None, "target_test": None, "qualified": []})
    return verdict
