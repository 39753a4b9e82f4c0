"""The leading models with their scores, and their gains over the baseline or else their gaps to the leader."""

from evalreport.report.view import Report, known
from evalreport.report.words.digits import Digits, level
from evalreport.report.words.gaps import GapFigures
from evalreport.report.words.metrics import season_note
from evalreport.report.words.thresholds import HOPELESS
from evalreport.report.words.verdict import VerdictWords
from evalreport.results.base import Estimate
from evalreport.support.phrases import listing, sentences


class Leaderboard:
    def __init__(self, report: Report, most: int) -> None:
        self.report, dataset, ranking = report, report.main, report.verdict.ranking
        decision = VerdictWords(report, report.verdict, dataset)
        named = {ranking[0], decision.subject, decision.rival} - {None}
        by_interest = sorted(ranking, key=lambda model: model not in report.verdict.contenders)
        others = [model for model in by_interest if model not in named][: most - len(named)]
        self.shown: list[str] = [model for model in ranking if model in named or model in others]
        if dataset:
            self.values = {model: dataset.value(model) for model in ranking}
            self._digits, self.score_label, self.score_unit = dataset.digits(), report.metric.label, dataset.unit()
            unit = "points" if dataset.unit() == "%" else ""
        else:
            self.values = {model: 100 * known(ratio) for model, ratio in report.across.relative.items()}
            self._digits = Digits.for_values(self.values.values(), size=99)
            self.score_label, self.score_unit, unit = "Error", "best = 100", "%"

        self.margin = margin = decision.margin
        self.estimates: dict[str, Estimate] = dict(report.verdict.gaps)
        self.level = report.confidence
        if margin:
            self.estimates = {model: margin.gain(model) for model in margin.test.models}
            self.level, unit = level(margin.test.level), "%" if margin.in_percent else unit
        self.gap_label = sentences("Gain" if margin else "Behind", unit and f"({unit})")
        self.figure = margin.figure if margin else GapFigures.to_leader(report.verdict, dataset)
        # Models that are alike on every case have an interval of no length, which is not worth printing.
        self.has_intervals = any(gap.low != gap.high for gap in self.estimates.values())

    @property
    def score_heading(self) -> str:
        return sentences(self.score_label, self.score_unit and f"({self.score_unit})")

    @property
    def definition(self) -> str:
        """Of the metric, unless the sentence that gives the scores has explained it."""
        metric = self.report.metric
        is_explained = self.report.main and f"({metric.term}, " in metric.words.reading
        return "" if is_explained else f"{metric.label} is {metric.words.meaning}."

    @property
    def note(self) -> str:
        report, margin, models = self.report, self.margin, len(self.values)
        wider = margin and margin.is_stricter and self.has_intervals
        return sentences(
            f"Intervals are at {self.level}, not {report.confidence}, as {models - 1} models face the baseline."
            if wider
            else "",
            f"Percentages are of the {margin.percent_of}." if margin and margin.percent_of else "",
            "Gaps are worked out before rounding." if self._seems_miscounted else "",
            *_seasons(report),
            f"{len(self.shown)} of the {models} models are shown." if len(self.shown) < models else "",
            "Long names are shortened." if any(map(report.is_shortened, self.shown)) else "",
        )

    @property
    def _seems_miscounted(self) -> bool:
        """Whether subtracting two printed scores gives another figure than the printed gap."""
        margin, digits = self.margin, self._digits
        if self.report.main is None or (margin and margin.in_percent) or digits.scientific:
            return False
        reference = self.values[margin.test.baseline if margin else self.report.verdict.leader]
        return any(
            digits(abs(round(self.values[model], digits.decimals) - round(reference, digits.decimals)))
            != digits(abs(self.values[model] - reference))
            for model in self.shown
        )

    @property
    def key(self) -> str:
        """For the formats that have no chart."""
        intervals = f"Brackets are {self.level} intervals." if self.has_intervals else ""
        if self.margin is None:
            return intervals
        if self.margin.is_stricter and intervals:
            intervals = ""
        return sentences(f"Gains are over {self.margin.baseline}.", intervals)

    def score(self, model: str) -> str:
        return self._digits(self.values[model])

    def title(self, model: str) -> str:
        return self.report.name_and_role(model)

    def remark(self, model: str) -> str:
        return "fails a guardrail" if self.report.breaks_guardrail(model) else ""

    def gap(self, model: str) -> tuple[str, str]:
        """Its size, and its interval in brackets."""
        gap = self.estimates.get(model)
        if gap is None:
            if self.margin or len(self.values) == 1:
                return "", ""
            return "ties" if self.report.verdict.tied else "leads", ""
        if self.margin and self.margin.in_percent and known(gap.value) < HOPELESS:
            return "far worse", ""
        size = "ties" if self.margin is None and model in self.report.verdict.tied else self.figure(known(gap.value))
        return size, "" if gap.low == gap.high else f"({self.figure.span(gap)})"


def _seasons(report: Report) -> list[str]:
    notes = {dataset.name: season_note(dataset, report.metric) for dataset in report.deciding}
    if len(set(notes.values())) == 1:
        return [notes.popitem()[1]]
    seasons = (f"{dataset.result.season} in {dataset.name}" for dataset in report.deciding)
    return [f"The season of {report.metric.term} is {listing(seasons)}."]
