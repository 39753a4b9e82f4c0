"""Names and amounts, from the plan alone."""

from dataclasses import dataclass

from evalreport.metrics.record import Metric
from evalreport.plan.allowance import Allowance
from evalreport.plan.model import Plan
from evalreport.report.words.digits import exact
from evalreport.support.phrases import listing, marked, sentences, shorten


def named(name: str) -> str:
    return marked(shorten(name, 60))


@dataclass(frozen=True)
class Terms:
    plan: Plan

    @property
    def baseline(self) -> str:
        return self.model(self.plan.decision.baseline) if self.plan.decision.baseline else ""

    @property
    def unit(self) -> str | None:
        """Of the outcomes, unless the deciding datasets differ in it."""
        units = {self.plan.outcome_of(name).unit for name in self.plan.deciding}
        return units.pop() if len(units) == 1 else None

    def model(self, name: str) -> str:
        return named(self.plan.models[name].label or name)

    def amount(self, value: float, metric: Metric | None, is_gap: bool = False) -> str:
        if metric is None:
            return exact(value)
        if metric.unit == "percent":
            return f"{exact(value)} percentage points" if is_gap else f"{exact(value)}%"
        units = {
            "outcome": self.unit,
            "squared": self.unit and f"squared {self.unit}",
            "currency": self.plan.costs.currency if self.plan.costs else None,
        }
        return sentences(exact(value), units.get(metric.unit))

    def allowance(self, allowance: Allowance, metric: Metric | None) -> str:
        size = abs(allowance.amount)
        if not allowance.is_percent:
            return self.amount(size, metric, is_gap=True)
        loss = metric and metric.higher_is_better and metric.words.loss_name
        return f"{exact(size)}% (of the {loss})" if loss else f"{exact(size)}%"

    def setting(self, metric: Metric) -> str:
        if metric.parameter is None:
            return ""
        unit = self.unit if metric.parameter.in_outcome_unit else None
        return f"The {metric.parameter.name} is {sentences(exact(self.plan.parameters[metric.key]), unit)}."

    def added_up(self, level_name: str) -> str:
        """Follows "with outcomes and forecasts"."""
        dataset = self.plan.datasets[self.plan.deciding[0]]
        level = dataset.levels[level_name]
        columns = list(filter(None, [dataset.group])) if level.by is None else level.by
        by = f"by {listing(map(named, columns), 10)}" if columns else "to one total"
        over = {None: "", "horizon": "over each forecast's lead times"}.get(level.over, f"over each {level.over}")
        return sentences("added up", by, over)
