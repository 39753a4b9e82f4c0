"""The results as sentences need them: names, units, digits and colours."""

import math
from collections.abc import Iterable
from functools import cached_property
from typing import Any, TypeAlias

from evalreport.metrics.catalogue import METRICS
from evalreport.report.digits import Digits, exact, level
from evalreport.support.phrases import listing, plural_of_column, short_names, shorten

Json: TypeAlias = dict[str, Any]

# Okabe and Ito's colour-blind-safe set, with a darker yellow, and indigo from Paul Tol's.
PALETTE = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#332288")
BASELINE_COLOUR = "#3d4147"
OTHER_COLOUR = "#a3a9b1"
_LONGEST_NAME = 44
_PERIODS = ("minute", "hour", "day", "week", "month", "quarter", "year")


class Report:
    def __init__(self, results: Json) -> None:
        self.results = results
        self.metric = METRICS[results["primary_metric"]]
        self.declared: Json = results["declared"]["decision"]
        self.costs: Json = results["declared"]["costs"] or {}
        self.verdict: Json = results["decision"]
        self.baseline: str | None = self.declared["baseline"]
        self.candidate: str | None = self.declared["candidate"]
        self.confidence = level(self.declared["confidence"])
        self.datasets = {name: Dataset(self, name) for name in results["datasets"]}
        self.deciding = [self.datasets[name] for name in results["deciding"]]
        # The one dataset that decides, or None for a verdict across datasets.
        self.main = self.deciding[0] if len(self.deciding) == 1 else None
        self._names = short_names(results["models"], _LONGEST_NAME)

    def name(self, model: str) -> str:
        return self._names[model]

    def names(self, models: Iterable[str], most: int = 3, last: str = "and") -> str:
        names = [self.name(model) for model in models]
        return listing(names, 2 if sum(map(len, names[:most])) > 90 else most, last)

    def shortened(self, message: str) -> str:
        """A message from the results, with long model names cut as everywhere else."""
        for model in sorted(self._names, key=len, reverse=True):
            message = message.replace(model, self._names[model])
        return message

    def is_stricter(self, test: Json) -> bool:
        """Whether a test's level was raised because several models were tried."""
        return not math.isclose(test["level"], self.declared["confidence"])

    def role(self, model: str) -> str:
        if model == self.baseline:
            return "naive baseline" if self.baseline_is_naive else "baseline"
        return "candidate" if model == self.candidate else ""

    @property
    def baseline_is_naive(self) -> bool:
        return self.baseline is not None and self.results["models"][self.baseline]["naive"] is not None

    def colour(self, model: str) -> str:
        return BASELINE_COLOUR if model == self.baseline else self._colours.get(model, OTHER_COLOUR)

    @cached_property
    def _colours(self) -> dict[str, str]:
        charted = [model for dataset in self.deciding for model in dataset.charted]
        wanted = dict.fromkeys([self.verdict["leader"], *charted, *self.verdict["ranking"]])
        return dict(zip((model for model in wanted if model != self.baseline), PALETTE, strict=False))


class Dataset:
    def __init__(self, report: Report, name: str) -> None:
        self.report, self.key, self.name = report, name, shorten(name, _LONGEST_NAME)
        self.data: Json = report.results["datasets"][name]
        self.cases: int = self.data["cases"]
        self.verdict: Json = self.data["verdict"]
        self.sensitivity: Json = self.data["sensitivity"]
        self.leader: str = self.verdict["leader"]
        self.ranking: list[str] = self.verdict["ranking"]
        self.metrics: list[str] = list(self.data["scores"][self.leader])
        self.featured: list[str] = list(self.data["misses"]["models"])
        self.outcome: str = self.data["outcome"]["name"] or "the outcome"
        time = (self.data["declared"]["time"] or "").lower()
        self.period = "origin" if self.data["declared"]["origin"] else time if time in _PERIODS else "period"
        self.groups = plural_of_column(self.data["declared"]["group"])
        self._digits: dict[str, Digits] = {}

    @property
    def charted(self) -> list[str]:
        """The featured models, and those that take the lead at some crossover."""
        changes = self.sensitivity["power_crossovers"] + self.sensitivity["cost_ratio_crossovers"]
        takers = [change[side] for change in changes for side in ("before", "after")]
        return list(dict.fromkeys(self.featured + takers))[: len(PALETTE)]

    @property
    def notices(self) -> list[Json]:
        return [notice for notice in self.report.results["notices"] if notice["dataset"] == self.key]

    def entry(self, model: str, key: str = "") -> Json:
        return self.data["scores"][model][key or self.report.metric.key]

    def value(self, model: str, key: str = "") -> Any:
        return self.entry(model, key)["value"]

    def digits(self, key: str = "") -> Digits:
        key = key or self.report.metric.key
        if key not in self._digits:
            values = [self.value(model, "mae" if key == "bias" else key) for model in self.ranking]
            if key == self.report.metric.key and self.verdict["target_test"]:
                values.append(self.verdict["target_test"]["target"])
            self._digits[key] = Digits.for_values(values, key != "bias", size=0.1 if key == "r2" else 0)
        return self._digits[key]

    def unit(self, key: str = "", gap: bool = False) -> str:
        outcome = shorten(self.data["outcome"]["unit"] or "", 30)
        return {
            "outcome": outcome,
            "squared": outcome and (f"{outcome}²" if outcome.isalpha() else f"({outcome})²"),
            "percent": "percentage points" if gap else "%",
            "currency": shorten(self.report.costs.get("currency") or "", 30),
            "none": "",
        }[METRICS[key or self.report.metric.key].unit]

    def with_unit(self, number: str, key: str = "", gap: bool = False) -> str:
        unit = self.unit(key, gap)
        return f"{number}{unit}" if unit in ("", "%") else f"{number} {unit}"

    def figure(self, model: str, key: str = "") -> str:
        return self.digits(key)(self.value(model, key))

    def score(self, model: str, key: str = "") -> str:
        return self.with_unit(self.figure(model, key), key)

    def reading(self, model: str) -> str:
        """Such as "misses by 80.0 MPa on average"."""
        key, setting = self.report.metric.key, ""
        if key == "within":
            setting = self.with_unit(exact(self.report.results["declared"]["metrics"][key]["tolerance"]), "mae")
        elif key == "pinball":
            quantile = self.report.results["declared"]["metrics"][key]["quantile"]
            setting = f"{quantile / (1 - quantile):.3g}"
        return self.report.metric.words.reading.format(score=self.score(model), setting=setting)

    def amount(self, value: float) -> str:
        """Some other quantity in the outcome's unit."""
        return self.with_unit(self.digits("bias").showing_sign(value)(value), "bias")

    def label(self, key: str = "") -> str:
        """Such as "MAE (minutes)"."""
        key = key or self.report.metric.key
        return self.titled(METRICS[key].label, key)

    def titled(self, text: str, key: str = "mae") -> str:
        """With a metric's unit in brackets; by default, the outcome's."""
        return f"{text} ({unit})" if (unit := self.unit(key)) else text
