"""Where each of a dataset's files and columns is, with defaults and placeholders filled in."""

import re
from dataclasses import dataclass

from evalreport.plan.model import Format, Plan, Predictions

PLACEHOLDER = re.compile(r"\{(\w*)\}")


@dataclass(frozen=True)
class Source:
    """One model's predictions on one dataset."""

    path: str
    column: str
    where: tuple[tuple[str, tuple[str, ...]], ...]
    id: tuple[str, ...]
    format: Format


def fill(text: str, dataset: str, model: str = "{model}") -> str:
    # One pass, so that a name which itself holds braces stays as it is.
    return PLACEHOLDER.sub(lambda found: {"dataset": dataset, "model": model}.get(found[1], found[0]), text)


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
    return Source(
        path=fill(own.path or shared.path or data.path, dataset, model),
        column=fill(own.column or shared.column or "{model}", dataset, model),
        where=tuple((name, tuple(fill(value, dataset, model) for value in values)) for name, values in where.items()),
        id=own.id or shared.id or data.id,
        format=format_of(plan, dataset, shared.format, own.format, model=model),
    )


def is_own_file(plan: Plan, dataset: str, source: Source) -> bool:
    """Whether the predictions stand in the same table as the outcomes."""
    same_sheet = source.format.sheet == format_of(plan, dataset).sheet
    return same_sheet and source.path == fill(plan.datasets[dataset].path, dataset)
