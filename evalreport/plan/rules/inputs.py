"""The rules for datasets and models."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from evalreport.plan.document import Location
from evalreport.plan.model import DISTRIBUTION_KEYS, Plan, Predictions
from evalreport.plan.rules.breach import Breach, nearest
from evalreport.plan.sources import PLACEHOLDER, is_own_file, source_of


def input_breaches(plan: Plan) -> Iterator[Breach]:
    for dataset in plan.datasets:
        yield from _dataset(plan, dataset)
        yield from _levels(plan, dataset)
        yield from _sources(plan, dataset)
    for model in plan.models:
        yield from _model(plan, model)
        yield from _fallback(plan, model)


def _dataset(plan: Plan, name: str) -> Iterator[Breach]:
    dataset, location = plan.datasets[name], ("datasets", name)
    needs = (
        ("horizon", dataset.horizon is not None, "time"),
        ("origin", dataset.origin is not None, "time"),
        ("average", dataset.average == "per_group", "group"),
        *(("dependence", True, axis) for axis in dataset.dependence or ()),
    )
    for setting, given, needed in needs:
        if given and getattr(dataset, needed) is None:
            yield Breach((*location, setting), f"this `{setting}` needs `{needed}`", f"Add `{needed}: COLUMN`.")
    if dataset.horizon is not None and dataset.origin is not None:
        yield Breach((*location, "horizon"), "`origin` takes the place of `horizon`", "Remove `horizon`.")
    placed = dataset.model_dump(include={"path", "where", "history", "attributes", "format"})
    yield from _placeholders(placed, location, ("dataset",))
    if dataset.attributes and not (dataset.id or dataset.group):
        yield Breach((*location, "attributes"), "`attributes` are joined on the id or the group", "Add `id: COLUMN`.")
    if dataset.predictions:
        yield from _one_distribution(dataset.predictions, (*location, "predictions"))
        yield from _placeholders(dataset.predictions.model_dump(), (*location, "predictions"), ("dataset", "model"))


def _levels(plan: Plan, name: str) -> Iterator[Breach]:
    dataset = plan.datasets[name]
    for level_name, level in dataset.levels.items():
        needed = "origin" if level.over == "horizon" else "time"
        if level.over and getattr(dataset, needed) is None:
            location = ("datasets", name, "levels", level_name, "over")
            yield Breach(location, f"`over: {level.over}` needs `{needed}`", f"Add `{needed}: COLUMN`.")


def _one_distribution(predictions: Predictions, location: Location) -> Iterator[Breach]:
    given = [name for name in DISTRIBUTION_KEYS if getattr(predictions, name)]
    if len(given) > 1:
        yield Breach(
            (*location, given[1]), f"`{given[0]}` and `{given[1]}` are two ways to give one thing", "Keep one."
        )


def _fallback(plan: Plan, name: str) -> Iterator[Breach]:
    fallback, location = plan.models[name].fallback, ("models", name, "fallback")
    if fallback is None:
        return
    if fallback not in plan.models:
        yield Breach(location, f"the fallback {fallback!r} is not among the models", nearest(fallback, plan.models))
    elif fallback == name:
        yield Breach(location, f"{name!r} is its own fallback", "Name another model.")
    elif plan.models[fallback].fallback:
        remedy = "Name a model that has a prediction for every case."
        yield Breach(location, f"the fallback {fallback!r} has a fallback of its own", remedy)


def _sources(plan: Plan, name: str) -> Iterator[Breach]:
    dataset, location = plan.datasets[name], ("datasets", name)
    seen: dict[Any, str] = {}
    for model, settings in plan.models.items():
        if settings.naive:
            if dataset.history is None and settings.naive != "zero":
                message = f"the naive model {model!r} needs the history of {name!r}"
                yield Breach(location, message, "Add `history: {path: FILE}`.")
            elif dataset.history and settings.naive == "seasonal" and "season" not in dataset.history.model_fields_set:
                yield Breach(
                    (*location, "history"), "a seasonal naive model needs `season`", "Add it, as in `season: 7`."
                )
            continue
        source = source_of(plan, name, model)
        if dataset.match == "position":
            if source.id != dataset.id:
                yield Breach(
                    (*location, "match"), "with `match: position` the predictions' `id` is unused", "Remove one."
                )
        elif not dataset.id and (source.where or not is_own_file(plan, name, source)):
            remedy = "Add `id: COLUMN`. If the rows have no ids and stand in the same order, add `match: position`."
            yield Breach(
                location, f"the predictions for {name!r} are in other rows or files, but it has no `id`", remedy
            )
        elif len(source.id) != len(dataset.id):
            message = f"the predictions have {len(source.id)} id columns and the outcomes {len(dataset.id)}"
            yield Breach(location, message, "List the same columns, in the same order.")
        yield from _distribution(plan, name, model)
        columns = [source.column, source.sd, *(column for _, column in source.quantiles)]
        if is_own_file(plan, name, source) and dataset.actual in columns and not source.where:
            yield Breach(("models", model), f"{model!r} reads the column of outcomes", "Name its own `column`.")
        if (source.quantiles or source.samples) and not source.column_is_given:
            source = replace(source, column="")
        reading = (source, settings.transform, settings.scale, settings.offset, settings.floor, settings.fallback)
        if (twin := seen.setdefault(reading, model)) != model:
            remedy = 'Put "{model}" in the predictions\' `path`, `column` or `where`, or give each model its own.'
            yield Breach((*location, "predictions"), f"{twin!r} and {model!r} read the very same predictions", remedy)


def _distribution(plan: Plan, name: str, model: str) -> Iterator[Breach]:
    dataset, settings, source = plan.datasets[name], plan.models[model], source_of(plan, name, model)
    if label := source.quantile_column or source.sample_column:
        location, key = ("datasets", name), "quantile_column" if source.quantile_column else "sample_column"
        if not dataset.id or dataset.match == "position":
            remedy = "Add `id` with the columns that name a case, and leave out `match: position`."
            yield Breach(location, f"with `{key}` a case has several rows, which only their id can join", remedy)
        elif label in (*source.id, source.column):
            remedy = "It tells one case's rows apart, so leave it out of `id`, and name the values as `column`."
            yield Breach(location, f"the `{key}` {label!r} is also an id column or the column of values", remedy)
    columns = [column for _, column in source.quantiles]
    if len(set(columns)) < len(columns):
        yield Breach(("models", model), f"two quantile levels of {model!r} read one column", "Give each its own.")
    if source.sd and settings.floor is not None and (settings.transform or dataset.transform):
        message = f"with both a `transform` and a `floor`, the `sd` of {model!r} has no distribution that can be scored"
        yield Breach(("models", model, "floor"), message, "Remove the `floor`, or give its `quantiles` or `samples`.")


def _model(plan: Plan, name: str) -> Iterator[Breach]:
    model, location = plan.models[name], ("models", name)
    yield from _placeholders(model.model_dump(include={*Predictions.model_fields}), location, ("dataset", "model"))
    yield from _one_distribution(model, location)
    if model.label and any(model.label == (one.label or other) for other, one in plan.models.items() if other != name):
        yield Breach((*location, "label"), f"two models would be called {model.label!r}", "Give each its own label.")
    if model.naive:
        for setting in (*Predictions.model_fields, "transform", "unit"):
            if getattr(model, setting) is not None:
                yield Breach((*location, setting), f"a naive model has no use for `{setting}`", "Remove it.")
    if model.scale == 0:
        yield Breach((*location, "scale"), "a scale of 0 erases the predictions", "For all zeros, use `naive: zero`.")
    for dataset, settings in plan.datasets.items():
        unit = plan.outcome_of(dataset).unit
        if model.unit and unit and model.unit != unit and not model.is_converted:
            message = f"{name!r} predicts in {model.unit}, but the outcome is in {unit}"
            yield Breach((*location, "unit"), message, "Add the `scale` that converts it, or `scale: 1`.")
        if model.transform and settings.transform:
            message = f"the `transform` of {dataset!r} already unlogs the predictions of {name!r}"
            yield Breach((*location, "transform"), message, "Remove the model's `transform`.")


def _placeholders(value: Any, location: Location, allowed: tuple[str, ...]) -> Iterator[Breach]:
    if isinstance(value, dict):
        for name, item in value.items():
            yield from _placeholders(item, (*location, name), allowed)
    elif isinstance(value, tuple):
        for item in value:
            yield from _placeholders(item, location, allowed)
    elif isinstance(value, str):
        for found in PLACEHOLDER.finditer(value):
            if found[1] not in allowed:
                choices = " and ".join(f"{{{name}}}" for name in allowed)
                yield Breach(location, f"{found[0]} cannot be filled in here", f"Only {choices} can.")
