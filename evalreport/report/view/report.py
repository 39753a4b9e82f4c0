"""The whole evaluation: its verdict, its datasets and its models."""

import math
import re
from collections.abc import Iterable
from functools import cached_property

from evalreport.metrics.catalogue import METRICS
from evalreport.plan.model import Costs
from evalreport.report.view.colours import OTHER_COLOUR, colours_of
from evalreport.report.view.dataset import DatasetView
from evalreport.report.view.names import LONGEST_NAME, by_name, model_names
from evalreport.report.view.nulls import known
from evalreport.report.words.digits import level
from evalreport.results.evaluation import AcrossDatasets, Evaluation
from evalreport.results.verdict import BaselineTest, TargetTest
from evalreport.support.phrases import listing, marked, shorten, unmarked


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
        self._names = model_names(results)

    @property
    def across(self) -> AcrossDatasets:
        """Only where there is no `main` dataset."""
        return known(self.results.across)

    @property
    def leaders(self) -> dict[str, list[str]]:
        """By metric, on the data that decides."""
        return self.main.leaders if self.main else by_name(self.across.leaders)

    def name(self, model: str) -> str:
        """The model's label, marked as a name. The ledger may know models that this run lacks."""
        return marked(self._names.get(model) or shorten(model, LONGEST_NAME))

    def is_shortened(self, model: str) -> bool:
        return len(self.results.models[model].label or model) > LONGEST_NAME

    def names(self, models: Iterable[str], most: int = 3, last: str = "and") -> str:
        names = [self.name(model) for model in models]
        return listing(names, 2 if sum(map(len, names[:most])) > 90 else most, last)

    def shortened(self, message: str) -> str:
        """A message from the results, with long model names cut as everywhere else."""
        long = sorted((model for model in self._names if len(model) > LONGEST_NAME), key=len, reverse=True)
        if not long:
            return message
        return re.sub("|".join(map(re.escape, long)), lambda found: self.name(found[0]), message)

    def quoted(self, message: str, model: str | None) -> str:
        """A message from the results about one model and its fallback, with their names set apart."""
        declared = self.results.models.get(model or "")
        models = [model, declared.fallback if declared else None]
        return self._with_names_set_apart(message, [one for one in models if one])

    def _with_names_set_apart(self, message: str, models: list[str]) -> str:
        """A name that occurs twice may be a plain word, and is left alone."""
        if not models:
            return self.shortened(message)
        model, *others = models
        pieces = re.split(rf"(?<![\w-]){re.escape(model)}(?![\w-])", message)
        if len(pieces) != 2:
            return self.shortened(message)
        return self.name(model).join(self._with_names_set_apart(piece, others) for piece in pieces)

    def is_stricter(self, test: BaselineTest | TargetTest) -> bool:
        """Whether a test's level was raised because several models were tried."""
        return not math.isclose(test.level, self.declared.confidence)

    def breaks_guardrail(self, model: str) -> bool:
        return any(model in guardrail.failed for guardrail in self.verdict.guardrails)

    def role(self, model: str) -> str:
        if model == self.baseline:
            return "naive baseline" if self.baseline_is_naive else "baseline"
        return "candidate" if model == self.candidate else ""

    def name_and_role(self, model: str) -> str:
        """A name that ends in its role needs it only once."""
        name, role = self.name(model), self.role(model)
        return name if unmarked(name).lower().endswith(role) else f"{name} ({role})"

    @property
    def baseline_is_naive(self) -> bool:
        return self.baseline is not None and self.results.models[self.baseline].naive is not None

    def colour(self, model: str) -> str:
        return self._colours.get(model, OTHER_COLOUR)

    @cached_property
    def _colours(self) -> dict[str, str]:
        charted = [model for dataset in self.deciding for model in dataset.charted]
        return colours_of([self.verdict.leader, *charted, *self.verdict.ranking], self.baseline)
