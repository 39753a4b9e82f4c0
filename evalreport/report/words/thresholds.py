"""Sentences on the declared tests: the margin over the baseline, and the target."""

from functools import cached_property

from evalreport.report.view import DatasetView, Report, known
from evalreport.report.view.names import segment_phrase
from evalreport.report.words.digits import exact
from evalreport.report.words.gaps import GapFigures
from evalreport.results.base import Estimate
from evalreport.results.verdict import BaselineTest
from evalreport.support.phrases import agree, count

HOPELESS = -1000  # a gain in percent below this is against a score of about 0, and its size says nothing


class Margin:
    """Speaks of one verdict's baseline test, in percent wherever the margin was declared so or is 0."""

    def __init__(self, report: Report, test: BaselineTest, dataset: DatasetView | None) -> None:
        self.report, self.dataset, self.test = report, dataset, test
        self.is_stricter = report.is_stricter(self.test)
        self.amount = report.declared.margin_amount if test.margin != 0 else 0
        self._declared_in_percent = report.declared.margin_is_percent or self.amount == 0
        gains = [gain.percent.value for gain in test.models.values()]
        has_ratio = None not in gains and max(map(known, gains), default=0) > HOPELESS
        if report.metric.higher_is_better:
            # The first method took percentages of the score itself, which can be 0 or negative.
            has_ratio = has_ratio and report.results.method > 1 and self.amount != 0
        self.in_percent = dataset is None or (has_ratio and self._declared_in_percent)
        # The margin in the unit of the gains as they are shown.
        self.threshold = self.amount if self.in_percent else test.margin or 0
        self.percent_of = report.metric.words.loss_name if self.in_percent else ""
        self.baseline = "the naive forecast" if report.baseline_is_naive else report.name(self.test.baseline)

    def outcome(self, model: str) -> str:
        return self.test.models[model].outcome

    def gain(self, model: str) -> Estimate:
        test = self.test.models[model]
        return test.percent if self.in_percent else test

    def is_ahead(self, model: str) -> bool:
        return (self.test.models[model].value or 0) > 0

    def is_better(self, model: str) -> bool:
        return (self.gain(model).low or 0) > 0

    def may_pass(self, model: str) -> bool:
        return self.is_ahead(model) and self.outcome(model) != "falls_short"

    @property
    def declared(self) -> str:
        size = exact(abs(self.amount))
        return f"{size}%" if self._declared_in_percent else self._with_unit(size)

    @property
    def named(self) -> str:
        return f"the {self.declared} {'gain required' if self.amount > 0 else 'loss allowed'}"

    def aim(self, rival: str) -> tuple[str, str]:
        """The verb and the rest of what a model must do, as in "beat it by 2%"."""
        if self.amount < 0:
            return "come", f"within {self.declared} of {rival}"
        return "beat", f"{rival} by {self.declared}" if self.amount else rival

    @cached_property
    def figure(self) -> GapFigures:
        """As the chart, the table and the sentences all print a gain."""
        digits = None if self.in_percent else known(self.dataset).digits()
        return GapFigures([self.gain(model) for model in self.test.models], digits, self.threshold)

    def supported(self, model: str) -> str:
        """The margin of the declared kind, a gain or an allowance, at which a model that failed would pass."""
        low = self.gain(model).low
        if not low or self.outcome(model) == "passed" or (self.in_percent and low <= -100):
            return ""
        if low > 0:
            return f"It would pass with a margin of {self._size(low, -1)}."
        size = self._size(low, -1)
        return f"It would pass only if up to {size} worse were allowed (a margin of −{size})."

    def sentence(self, model: str) -> str:
        name, gain = self.report.name(model), self.gain(model)
        if gain.low is None and gain.high is None:
            return f"With no interval, {name} cannot be shown to pass against {self.baseline}."
        if gain.low == gain.high == 0:
            return f"{name} does exactly as well as {self.baseline}."
        verdict = self._against_margin(self.outcome(model))
        if self.outcome(model) == "not_shown" and gain.low is not None and gain.low > self.threshold:
            verdict = f", but a margin of {self.declared} is not shown, as the score that it is a share of is unsure"
        if self.amount < 0 and self.outcome(model) == "passed" and self.is_better(model):
            verdict = f", where even a {self.declared} loss was allowed"
        measure = self.percent_of and f" (by {self.percent_of})"
        return f"Allowing for chance, {name} is {self._range(gain)}{measure}{verdict}."

    def _range(self, gain: Estimate) -> str:
        low, high = gain.low, gain.high
        if self.in_percent and known(gain.value) < HOPELESS:
            return f"{'far worse' if (high or 0) < 0 else 'not shown to be better'} than {self.baseline}"
        if low is None:
            best = "not shown to be better" if high is None else f"at best {self._gain(high, 1)}"
            return f"{best} than {self.baseline}, with no bound on how much worse it could be"
        if high is None:
            return f"at {'least' if low > 0 else 'worst'} {self._gain(low, -1)} than {self.baseline}"
        if low > 0:
            return f"{self._between(low, -1, high)} better than {self.baseline}"
        if high < 0:
            return f"{self._between(high, 1, low)} worse than {self.baseline}"
        if self.amount < 0:  # the allowance that follows is about the worse end
            return f"at best {self._gain(high, 1)} than {self.baseline}, and at worst {self._gain(low, -1)}"
        return f"at worst {self._gain(low, -1)} than {self.baseline}, and at best {self._gain(high, 1)}"

    def _between(self, near: float, toward: int, far: float) -> str:
        start, end = self.figure(near, toward).lstrip("−"), self.figure(far, -toward).lstrip("−")
        if start == end:
            return self._with_unit(end)
        return f"{start}{'%' if self.in_percent else ''} to {self._with_unit(end)}"

    def _against_margin(self, outcome: str) -> str:
        if self.amount > 0:
            gain = self.named
            return {"passed": f", more than {gain}", "falls_short": f", short of {gain}"}.get(
                outcome, f", so {gain} is not shown"
            )
        if self.amount < 0:
            loss = self.named
            return {"passed": f", within {loss}", "falls_short": f", beyond {loss}"}.get(
                outcome, f", so it may exceed {loss}"
            )
        return ""

    def _gain(self, value: float, toward: int) -> str:
        return f"{self._size(value, toward)} {'better' if value > 0 else 'worse'}" if value else "no different"

    def _size(self, value: float, toward: int) -> str:
        return self._with_unit(self.figure(value, toward).lstrip("−"))

    def _with_unit(self, number: str) -> str:
        return f"{number}%" if self.in_percent or self.dataset is None else self.dataset.with_unit(number, gap=True)


def target_amount(dataset: DatasetView) -> str:
    return dataset.with_unit(exact(known(dataset.verdict.target_test).target))


def target_sentence(dataset: DatasetView, model: str) -> str:
    test, name = known(dataset.verdict.target_test).models[model], dataset.report.name(model)
    target = f"the target of {target_amount(dataset)}"
    if test.low is None or test.high is None:
        if test.outcome == "met":
            return f"{name} meets {target} even allowing for chance."
        if test.outcome == "missed":
            return f"{name} misses {target} even allowing for chance."
        if test.low is not None or test.high is not None:
            return f"{name} is not shown to meet {target}: no bound can be given on how bad its score could be."
        return f"With no interval, {name} cannot be shown to meet {target}."
    span = dataset.with_unit(dataset.digits().span(test.low, test.high))
    if test.outcome == "not_shown":
        verb = "misses" if _is_off_target(dataset, dataset.value(model)) else "meets"
        return (
            f"{name} {verb} {target} on these cases, but by too little to rule out chance: its score could be {span}."
        )
    verb = "meets" if test.outcome == "met" else "misses"
    return f"{name} {verb} {target} even allowing for chance, which puts its score at {span}."


def segments_off_target(dataset: DatasetView, model: str) -> str:
    """Where a model that reaches the target overall does not."""
    if not dataset.verdict.target or _is_off_target(dataset, dataset.value(model)):
        return ""
    off = [
        f"{segment_phrase(column, name)} ({dataset.with_unit(dataset.digits()(value))})"
        for column, segments in dataset.result.segments.items()
        for name, segment in segments.items()
        if (value := segment.scores[model].value) is not None and _is_off_target(dataset, value)
    ]
    if not off:
        return ""
    more = f", and in {count(len(off) - 2, 'more segment')}" if off[2:] else ""
    return f"On these cases {dataset.report.name(model)} misses the target where {' and where '.join(off[:2])}{more}."


def _is_off_target(dataset: DatasetView, score: float) -> bool:
    target = known(dataset.verdict.target_test).target
    return score < target if dataset.report.metric.higher_is_better else score > target


def others_against_target(dataset: DatasetView, model: str) -> str:
    report, outcomes = dataset.report, known(dataset.verdict.target)
    verbs = {
        "met": ("meets it", "meet it"),
        "not_shown": ("is not shown to meet it", "are not shown to meet it"),
        "missed": ("misses it", "miss it"),
    }
    found = {key: [other for other in dataset.ranking if other != model and outcomes[other] == key] for key in verbs}
    parts = [f"{report.names(models, 2)} {agree(models, *verbs[key])}" for key, models in found.items() if models]
    return f"{'; '.join(parts)}." if parts else ""
