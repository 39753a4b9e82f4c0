"""The leading models with their scores and gaps, as text for page one, the terminal and the summary."""

from evalreport.report.view import Report, known
from evalreport.report.words.digits import Digits
from evalreport.support.phrases import listing, sentences


class Leaderboard:
    def __init__(self, report: Report, most: int) -> None:
        self.report, dataset, ranking = report, report.main, report.verdict.ranking
        named = {ranking[0], report.baseline, report.candidate, report.verdict.choice} - {None}
        by_interest = sorted(ranking, key=lambda model: model not in report.verdict.contenders)
        others = [model for model in by_interest if model not in named][: most - len(named)]
        self.shown: list[str] = [model for model in ranking if model in named or model in others]
        hidden = len(ranking) - len(self.shown)
        self.note = sentences(
            *_seasons(report),
            f"{len(self.shown)} of the {len(ranking)} models are shown." if hidden else "",
            "Long names are shortened." if any(report.is_shortened(model) for model in self.shown) else "",
        )
        if dataset:
            self.values = {model: dataset.value(model) for model in ranking}
            self._digits, self.score_label, self.score_unit = dataset.digits(), report.metric.label, dataset.unit()
            self.gap_label = "Gap (points)" if dataset.unit() == "%" else "Gap"
        else:
            self.values = {model: 100 * known(ratio) for model, ratio in report.across.relative.items()}
            self._digits = Digits.for_values([99.9, *self.values.values()])
            self.score_label, self.score_unit, self.gap_label = "Error", "best = 100", "Gap (%)"

    @property
    def score_heading(self) -> str:
        return sentences(self.score_label, self.score_unit and f"({self.score_unit})")

    def score(self, model: str) -> str:
        return self._digits(self.values[model])

    def gap(self, model: str) -> tuple[str, str]:
        """The gap to the leader, and its interval in brackets."""
        gap = self.report.verdict.gaps.get(model)
        if gap is None:
            return "ties" if self.report.verdict.tied else "leads" if len(self.values) > 1 else "", ""
        span = self._digits.span(gap.low, gap.high)
        return self._digits.showing_sign(gap.value)(gap.value), span and f"({span})"


def _seasons(report: Report) -> list[str]:
    notes = {dataset.name: dataset.season_note(report.metric) for dataset in report.deciding}
    if len(set(notes.values())) == 1:
        return [notes.popitem()[1]]
    seasons = (f"{dataset.result.season} in {dataset.name}" for dataset in report.deciding)
    return [f"The season of {report.metric.term} is {listing(seasons)}."]
