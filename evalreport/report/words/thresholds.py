"""Sentences on the declared tests: the margin over the baseline, and the target."""

from math import inf

from evalreport.report.view import DatasetView, Report, known
from evalreport.report.words.digits import exact, rough
from evalreport.report.words.findings import segment_name
from evalreport.results.verdict import BaselineTest
from evalreport.support.phrases import agree, count, shorten


class Margin:
    """Speaks of one verdict's baseline test, in percent wherever the margin was declared so or is 0."""

    def __init__(self, report: Report, test: BaselineTest, dataset: DatasetView | None) -> None:
        self.report, self.dataset, self.test = report, dataset, test
        self.is_stricter = report.is_stricter(self.test)
        declared = report.declared.margin if self.test.margin != 0 else "0"
        self.amount = float(declared.removesuffix("%"))
        by_default = self.amount == 0 and not report.metric.higher_is_better
        has_ratio = all(test.percent.value is not None for test in self.test.models.values())
        self.in_percent = dataset is None or (has_ratio and (declared.endswith("%") or by_default))
        self.baseline = "the naive forecast" if report.baseline_is_naive else report.name(self.test.baseline)

    def outcome(self, model: str) -> str:
        return self.test.models[model].outcome

    def is_better(self, model: str) -> bool:
        return (self.test.models[model].low or 0) > 0

    @property
    def declared(self) -> str:
        return self._with_unit(exact(abs(self.amount)))

    def is_negotiable(self, model: str) -> bool:
        """Whether a margin of the same kind as the declared one, a gain or an allowance, would have passed."""
        return self.amount < 0 or self.is_better(model)

    def bounds(self, model: str) -> list[float | None]:
        test = self.test.models[model]
        gap = test.percent if self.in_percent else test
        return [gap.low, gap.high]

    def supported(self, model: str) -> str:
        """The margin at which a model that failed would pass."""
        low = self.bounds(model)[0]
        if low is None or self.outcome(model) == "passed" or (self.in_percent and low <= -100):
            return ""
        size = self._size(low, -1)
        # A bound of exactly 0 is not above a margin of 0.
        if low == 0:
            return "It would pass only with a negative margin."
        if low > 0:
            return f"It would pass with a margin of {size}."
        return f"It would pass only if up to {size} worse were allowed (a margin of −{size})."

    def sentence(self, model: str) -> str:
        name, test, (low, high) = self.report.name(model), self.test.models[model], self.bounds(model)
        chance = f"chance and for trying {len(self.test.models)} models" if self.is_stricter else "chance"
        if low is None and high is None:
            return f"With no interval, {name} cannot be shown to pass against {self.baseline}."
        low, high = -inf if low is None else low, inf if high is None else high
        if low == high == 0:
            return f"{name} does exactly as well as {self.baseline}."
        if test.outcome == "passed":
            shown = f"at least {self._gain(low, -1)}" if low > 0 else f"at most {self._gain(low, -1)}"
            needed = f", and {self.declared} was required" if self.amount > 0 else ""
            allowed = f", and up to {self.declared} worse was allowed" if self.amount < 0 else ""
            return f"Allowing for {chance}, {name} is {shown} than {self.baseline}{needed}{allowed}."
        if test.outcome == "not_shown":
            return f"{name} is not shown to be {self._aim()}: {self._range(low, high, chance)}."
        if high >= 0:
            at_best = self._gain(high, 1)
            return f"{name} is shown to fall short of the {self.declared} gain required: it is at most {at_best}."
        allowed = f", and only {self.declared} was allowed" if self.amount < 0 else ""
        return f"{name} is shown to be worse than {self.baseline}, by at least {self._size(high, 1)}{allowed}."

    def _aim(self) -> str:
        if self.amount > 0:
            return f"better than {self.baseline} by the {self.declared} required"
        if self.amount < 0:
            return f"within {self.declared} of {self.baseline}, nor shown to be outside it"
        return f"better than {self.baseline}, nor shown to be worse"

    def _range(self, low: float, high: float, chance: str) -> str:
        # No error falls by more than all of it, so such a bound says nothing.
        has_best = high < (100 if self.in_percent and not self.report.metric.higher_is_better else inf)
        if has_best and low > -inf:
            return f"allowing for {chance}, it could be from {self._gain(low, -1)} to {self._gain(high, 1)}"
        if has_best:
            return (
                f"allowing for {chance}, it is at best {self._gain(high, 1)}, and no bound can be given the other way"
            )
        if low <= (-100 if self.in_percent else -inf):
            return "the data is too little, or too uneven, to bound the difference"
        return f"allowing for {chance}, it could be as {'little' if low > 0 else 'much'} as {self._gain(low, -1)}"

    def _gain(self, value: float, toward: int) -> str:
        return f"{self._size(value, toward)} {'better' if value > 0 else 'worse'}"

    def _size(self, value: float, toward: int) -> str:
        # Two digits, unless they would round the bound to the wrong side of the margin.
        digits = next((n for n in range(2, 8) if abs(value - self.amount) > abs(value) * 10.0 ** (1 - n)), 8)
        return self._with_unit(rough(value, digits, toward).lstrip("−"))

    def _with_unit(self, number: str) -> str:
        return f"{number}%" if self.in_percent or self.dataset is None else self.dataset.with_unit(number, gap=True)


def target_amount(dataset: DatasetView) -> str:
    return dataset.with_unit(exact(known(dataset.verdict.target_test).target))


def target_sentence(dataset: DatasetView, model: str) -> str:
    test, name = known(dataset.verdict.target_test).models[model], dataset.report.name(model)
    target = f"the target of {target_amount(dataset)}"
    if test.low is None or test.high is None:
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
        f"{shorten(column, 30)} is {segment_name(name)} ({dataset.with_unit(dataset.digits()(value))})"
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
