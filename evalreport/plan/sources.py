"""Where each of a dataset's files and columns is, with defaults and placeholders filled in."""

import re
from dataclasses import dataclass
from typing import TypeAlias

from evalreport.metrics.record import ForecastKind
from evalreport.plan.model import DISTRIBUTION_KEYS, Format, Plan, Predictions
from evalreport.plan.values import Between, Filter

PLACEHOLDER = re.compile(r"\{(\w*)\}")

Condition: TypeAlias = tuple[str, tuple[str, ...] | Between]  # a column, and its allowed values or their range


@dataclass(frozen=True)
class Source:
    """One model's predictions on one dataset."""

    path: str
    column: str
    where: tuple[Condition, ...]
    id: tuple[str, ...]
    format: Format
    quantiles: tuple[tuple[float, str], ...] = ()  # each level and its column, ascending
    quantile_column: str | None = None
    samples: str | None = None
    sample_column: str | None = None
    sd: str | None = None
    column_is_given: bool = True  # otherwise a distribution in columns may come without a point forecast

    @property
    def kind(self) -> ForecastKind:
        return forecast_kind(self.quantiles or self.quantile_column, self.samples or self.sample_column, self.sd)


def forecast_kind(quantiles: object, samples: str | None, sd: str | None) -> ForecastKind:
    """From the keys that a model gives, whether its quantiles or samples lie in columns or in rows."""
    if quantiles:
        return "quantiles"
    if samples:
        return "samples"
    return "normal" if sd else "point"


def fill(text: str, dataset: str, model: str = "{model}") -> str:
    # One pass, so that a name which itself holds braces stays as it is.
    return PLACEHOLDER.sub(lambda found: {"dataset": dataset, "model": model}.get(found[1], found[0]), text)


def conditions_of(where: Filter, dataset: str, model: str = "{model}") -> tuple[Condition, ...]:
    conditions: list[Condition] = []
    for column, allowed in where.items():
        if isinstance(allowed, dict):
            low, high = (fill(end, dataset, model).strip() for end in (allowed.get("from", ""), allowed.get("to", "")))
            conditions.append((column, Between(low, high)))
        else:
            conditions.append((column, tuple(fill(value, dataset, model) for value in allowed)))
    return tuple(conditions)


def format_of(plan: Plan, dataset: str, *overrides: Format | None, model: str = "{model}") -> Format:
    """The dataset's format, overridden key by key."""
    settings = {}
    for layer in (plan.datasets[dataset].format, *overrides):
        settings.update(layer.model_dump(exclude_none=True) if layer else {})
    if "sheet" in settings:
        settings["sheet"] = fill(settings["sheet"], dataset, model)
    return Format.model_construct(**settings)


def source_of(plan: Plan, dataset: str, model: str) -> Source:
    data, own = plan.datasets[dataset], plan.models[model]
    shared = data.predictions or Predictions()
    where = own.where if own.where is not None else shared.where or {}
    # A model has one kind of distribution, so its own replaces the shared one whole.
    spread = own if any(getattr(own, name) for name in DISTRIBUTION_KEYS) else shared

    def filled(text: str | None) -> str | None:
        return text and fill(text, dataset, model)

    quantiles = sorted((spread.quantiles or {}).items())
    return Source(
        path=fill(own.path or shared.path or data.path, dataset, model),
        column=fill(own.column or shared.column or "{model}", dataset, model),
        where=conditions_of(where, dataset, model),
        id=own.id or shared.id or data.id,
        format=format_of(plan, dataset, shared.format, own.format, model=model),
        quantiles=tuple((level, fill(column, dataset, model)) for level, column in quantiles),
        quantile_column=filled(spread.quantile_column),
        samples=filled(spread.samples),
        sample_column=filled(spread.sample_column),
        sd=filled(spread.sd),
        column_is_given=bool(own.column or shared.column),
    )


def is_own_file(plan: Plan, dataset: str, source: Source) -> bool:
    """Whether the predictions stand in the same table as the outcomes."""
    same_sheet = source.format.sheet == format_of(plan, dataset).sheet
    return same_sheet and source.path == fill(plan.datasets[dataset].path, dataset)
