"""The results as sentences need them: names, units, digits and colours."""

import math
import re
from collections import Counter
from collections.abc import Iterable
from functools import cached_property
from typing import TypeVar

from evalreport.metrics.catalogue import METRICS
from evalreport.metrics.of_points import BIAS_PERCENT, MAE
from evalreport.metrics.record import Metric
from evalreport.plan.model import Costs, Decision
from evalreport.report.words.digits import Digits, exact, level
from evalreport.results.base import Score
from evalreport.results.dataset import LevelResult, Scoring
from evalreport.results.evaluation import AcrossDatasets, Evaluation, Notice
from evalreport.results.guardrails import GuardedVerdict
from evalreport.results.sensitivity import PointSensitivity
from evalreport.results.verdict import BaselineTest, TargetTest
from evalreport.support.phrases import count, isolated, listing, marked, plural_of_column, short_names, shorten

# Okabe and Ito's colour-blind-safe set, with a darker yellow, and indigo from Paul Tol's.
PALETTE = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#332288")
BASELINE_COLOUR = "#3d4147"
OTHER_COLOUR = "#a3a9b1"
_LONGEST_NAME = 44
_FEATURED = 5
_PERIODS = ("minute", "hour", "day", "week", "month", "quarter", "year")

T = TypeVar("T")


def known(value: T | None) -> T:
    """For a field that may be null elsewhere, but not where it is read: the leader's own score, say."""
    assert value is not None
    return value


class Report:
    def __init__(self, results: Evaluation) -> None:
        self.results = results
        self.declared = results.declared.decision
        self.costs = results.declared.costs or Costs.model_construct()
        self.verdict = results.decision
        self.baseline = self.declared.baseline
        self.candidate = self.declared.candidate
        self.confidence = level(self.declared.confidence)
        self.datasets = {name: DatasetView(self, name) for name in results.datasets}
        self.deciding = [self.datasets[name].at(self.declared.level) for name in results.deciding]
        # The one dataset that decides, at the level that decides, or None for a verdict across datasets.
        self.main = self.deciding[0] if len(self.deciding) == 1 else None
        median_outcome = min(abs(dataset.scoring.actuals.median) for dataset in self.deciding)
        scored = [key for dataset in self.datasets.values() for key in dataset.metrics]
        self.metrics = {key: METRICS[key].at_size(median_outcome) for key in (*METRICS, *scored)}
        self.metric = self.metrics[results.primary_metric]
        self.version = results.audit.versions["evalreport"]
        self._names = _names_of(results)

    @property
    def across(self) -> AcrossDatasets:
        """Only where there is no `main` dataset."""
        return known(self.results.across)

    @property
    def leaders(self) -> dict[str, list[str]]:
        """By metric, on the data that decides."""
        return self.main.leaders if self.main else _by_name(self.across.leaders)

    def name(self, model: str) -> str:
        """The model's label, marked as a name. The ledger may know models that this run lacks."""
        return marked(self._names.get(model) or shorten(model, _LONGEST_NAME))

    def is_shortened(self, model: str) -> bool:
        return len(self.results.models[model].label or model) > _LONGEST_NAME

    def names(self, models: Iterable[str], most: int = 3, last: str = "and") -> str:
        names = [self.name(model) for model in models]
        return listing(names, 2 if sum(map(len, names[:most])) > 90 else most, last)

    def shortened(self, message: str) -> str:
        """A message from the results, with long model names cut as everywhere else."""
        long = sorted((model for model in self._names if len(model) > _LONGEST_NAME), key=len, reverse=True)
        if not long:
            return message
        return re.sub("|".join(map(re.escape, long)), lambda found: self.name(found[0]), message)

    def is_stricter(self, test: BaselineTest | TargetTest) -> bool:
        """Whether a test's level was raised because several models were tried."""
        return not math.isclose(test.level, self.declared.confidence)

    def breaks_guardrail(self, model: str) -> bool:
        return any(model in guardrail.failed for guardrail in self.verdict.guardrails)

    def role(self, model: str) -> str:
        if model == self.baseline:
            return "naive baseline" if self.baseline_is_naive else "baseline"
        return "candidate" if model == self.candidate else ""

    @property
    def baseline_is_naive(self) -> bool:
        return self.baseline is not None and self.results.models[self.baseline].naive is not None

    def colour(self, model: str) -> str:
        return BASELINE_COLOUR if model == self.baseline else self._colours.get(model, OTHER_COLOUR)

    @cached_property
    def _colours(self) -> dict[str, str]:
        charted = [model for dataset in self.deciding for model in dataset.charted]
        wanted = dict.fromkeys([self.verdict.leader, *charted, *self.verdict.ranking])
        return dict(zip((model for model in wanted if model != self.baseline), PALETTE, strict=False))


class DatasetView:
    """A dataset's cases as given, or their sums at a level. A method's metric defaults to that of the verdict.

    `scoring` is of this level. `result` is always the whole dataset's, so its segments, misses and costs are those
    of the cases as given.
    """

    def __init__(self, report: Report, name: str, level: str | None = None) -> None:
        self.report, self.key, self.name = report, name, shorten(name, _LONGEST_NAME)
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
        self.leaders = _by_name(scoring.sensitivity.leaders)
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
        if calendar and calendar.description != "numbered periods":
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

    def why_undefined(self, metric: Metric) -> list[str]:
        reasons = (self.entry(model, metric).reason for model in self.ranking)
        return list(dict.fromkeys(filter(None, reasons)))

    def digits(self, metric: Metric | None = None) -> Digits:
        metric = metric or self.metric
        if metric.is_signed and metric.unit == "outcome":
            return self.outcome_digits
        if metric.key not in self._digits:
            # Scores of a like size get the same decimals in every dataset.
            own = self._own_digits(metric)
            others = [
                other._own_digits(metric) for other in self.report.datasets.values() if metric.key in other.metrics
            ]
            alike = [one for one in others if one.scientific == own.scientific and one.decimals == own.decimals + 1]
            self._digits[metric.key] = alike[0] if alike and not self.sums else own
        return self._digits[metric.key]

    def _own_digits(self, metric: Metric) -> Digits:
        values = [self.entry(model, metric).value for model in self.ranking]
        if metric.is_share:  # it is 100 less something, which leaves a trace where it is 0
            values = [value and round(value, 10) for value in values]
        if metric == self.metric and self.verdict.target_test:
            values.append(self.verdict.target_test.target)
        return Digits.for_values(values, size=metric.usual_size)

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
        outcome = self.outcome_unit
        return {
            "outcome": outcome,
            "squared": outcome and (f"{outcome}²" if outcome.isalpha() else f"({outcome})²"),
            "percent": "percentage points" if gap else "%",
            "currency": isolated(shorten(self.report.costs.currency or "", 30)),
            "none": "",
        }[(metric or self.metric).unit]

    def with_unit(self, number: str, metric: Metric | None = None, gap: bool = False) -> str:
        return _quantity(number, self.unit(metric, gap))

    def in_outcome_unit(self, number: str) -> str:
        return _quantity(number, self.outcome_unit)

    def figure(self, model: str, metric: Metric | None = None) -> str:
        return self.digits(metric)(self.entry(model, metric).value)

    def score(self, model: str, metric: Metric | None = None) -> str:
        return self.with_unit(self.figure(model, metric), metric)

    def setting(self, metric: Metric, as_read: bool = False) -> str:
        """The declared value of a metric's parameter, if it has one."""
        if (parameter := metric.parameter) is None:
            return ""
        value = known(self.report.results.declared.metrics)[metric.key][parameter.name]
        if as_read and parameter.as_read:
            return parameter.as_read(value)
        return self.in_outcome_unit(exact(value)) if parameter.in_outcome_unit else exact(value)

    def season_of(self, metric: Metric) -> int | None:
        """For a metric that the history scales."""
        return self.result.season if "history" in metric.needs else None

    def season_note(self, metric: Metric) -> str:
        if (season := self.season_of(metric)) is None:
            return ""
        if season == 1:
            return f"{metric.label} uses no season here: its scale is the past change from one {self.step} to the next."
        return f"{metric.label} uses a season of {count(season, self.step)}."

    def term(self, metric: Metric) -> str:
        """Such as "MASE at season 12"."""
        season = self.season_of(metric)
        return f"{metric.term} at season {season}" if season else metric.term

    def reading(self, model: str) -> str:
        """Such as "misses by 80.0 MPa on average"."""
        setting = self.setting(self.metric, as_read=True)
        return self.metric.words.reading.format(score=self.score(model), setting=setting)

    def amount(self, value: float) -> str:
        """Some other quantity in the outcome's unit."""
        return self.in_outcome_unit(self.outcome_digits.showing_sign(value)(value))

    def label(self, metric: Metric | None = None) -> str:
        """Such as "MAE (minutes)"."""
        return _titled((metric or self.metric).label, self.unit(metric))

    def titled(self, text: str) -> str:
        """With the outcome's unit in brackets."""
        return _titled(text, self.outcome_unit)


def column_name(column: str) -> str:
    return isolated(shorten(column, 30))


def segment_value(value: str) -> str:
    """For a table whose heading gives the column."""
    return marked(shorten(value, 40) or "(blank)")


def segment_phrase(column: str, value: str) -> str:
    """Such as "region is North", to follow "where"."""
    return f"{column_name(column)} is {segment_value(value)}"


def _names_of(results: Evaluation) -> dict[str, str]:
    """Models that share a label are told apart by their keys."""
    labels = {key: model.label or key for key, model in results.models.items()}
    uses = Counter(labels.values())
    full = {key: label if uses[label] == 1 or label == key else f"{label} ({key})" for key, label in labels.items()}
    short = short_names(full.values(), _LONGEST_NAME)
    return {key: short[name] for key, name in full.items()}


def _by_name(leaders: dict[str, list[str]]) -> dict[str, list[str]]:
    """The order of the config's models is no part of the plan, so it must not show in a tie."""
    return {key: sorted(tied) for key, tied in leaders.items()}


def _for_another_outcome(verdict: GuardedVerdict, declared: Decision) -> GuardedVerdict:
    """Without the tests whose thresholds were set for the deciding outcome, and mean nothing for this one."""
    if declared.margin_amount and not declared.margin_is_percent:
        verdict = verdict.model_copy(update={"baseline_test": None, "qualified": []})
    if verdict.target_test:
        verdict = verdict.model_copy(update={"target": None, "target_test": None, "qualified": []})
    return verdict


def _quantity(number: str, unit: str) -> str:
    return f"{number}{unit}" if unit in ("", "%") else f"{number} {unit}"


def _titled(text: str, unit: str) -> str:
    return f"{text} ({unit})" if unit else text
