"""The part of a plan that can change the decision. A key that is not known to be idle counts as decisive."""

from copy import deepcopy
from typing import Any

from evalreport.metrics.catalogue import METRICS
from evalreport.plan.canonical import CanonicalPlan, canonical_json
from evalreport.plan.model import DISTRIBUTION_KEYS

_PRICES = ("over", "under")
_DESCRIBE_COSTS = ("large_errors", "measured_in", "cases_per_year")


class Decisive:
    def __init__(self, plan: CanonicalPlan) -> None:
        self._form = plan.root
        self._deciding = {name: plan.root["datasets"][name] for name in plan.deciding}
        decision = plan.root["decision"]
        guardrails = decision.get("guardrails", [])
        self._metrics = {plan.primary_metric, *(one["metric"] for one in guardrails if "metric" in one)}
        self._needs = {need for key in self._metrics if (metric := METRICS.find(key)) for need in metric.needs}
        self._levels = {one.get("level") for one in (decision, *guardrails)}
        self._segments = {one.get("by") for one in guardrails}
        for dataset in self._deciding.values():
            for level in self._levels & dataset.get("levels", {}).keys():
                self._segments.update(dataset["levels"][level].get("by", ()))
        sources = [*plan.root["models"].values(), *(one["predictions"] for one in self._deciding.values())]
        # Prices and metrics' settings can say which quantile of a distribution is read.
        self._has_distributions = any(key in source for source in sources for key in DISTRIBUTION_KEYS)

    @property
    def form(self) -> CanonicalPlan:
        form = deepcopy(self._form)
        form["decision"] = _without(form["decision"], "question", "rationale")
        form["datasets"] = {name: self._dataset(settings) for name, settings in self._deciding.items()}
        form["costs"] = _without(form.get("costs", {}), *_DESCRIBE_COSTS, *(() if self._uses_prices else _PRICES))
        settings = form.get("metrics", {})
        form["metrics"] = {key: settings[key] for key in settings if key in self._metrics or self._has_distributions}
        return CanonicalPlan(form)

    @property
    def rule(self) -> bytes:
        """Equal for two configs that decide alike, whatever they call their datasets."""
        form = self.form.root
        datasets = sorted(form["datasets"].values(), key=canonical_json)
        return canonical_json(form | {"decision": _without(form["decision"], "dataset"), "datasets": datasets})

    def ignores(self, dataset: str, column: str) -> bool:
        """Whether the decision is the same whatever this fingerprinted column holds."""
        if column.startswith("segments by "):
            return column.removeprefix("segments by ") not in self._segments
        if column.startswith("sums by "):
            return column.removeprefix("sums by ") not in self._levels
        if column.startswith("costs of "):
            return not self._uses_prices
        return column == "history" and not self._uses_history(self._deciding[dataset])

    @property
    def _uses_prices(self) -> bool:
        return "prices" in self._needs or self._has_distributions

    def _uses_history(self, dataset: dict[str, Any]) -> bool:
        has_naive = any("naive" in model for model in self._form["models"].values())
        return has_naive or "history" in self._needs or dataset.get("history", {}).get("flat") == "exclude"

    def _dataset(self, settings: dict[str, Any]) -> dict[str, Any]:
        # Attributes only supply columns, which other keys name and fingerprints watch.
        kept = _without(settings, "attributes", *(() if self._uses_history(settings) else ("history",)))
        kept["segments"] = [
            segment
            for segment in settings.get("segments", [])
            if (segment if isinstance(segment, str) else segment["column"]) in self._segments
        ]
        kept["levels"] = {name: level for name, level in settings.get("levels", {}).items() if name in self._levels}
        return kept


def _without(section: dict[str, Any], *keys: str) -> dict[str, Any]:
    return {key: value for key, value in section.items() if key not in keys}
