"""The rules that span several keys. They see to it that no key is accepted and then ignored."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from evalreport.metrics.catalogue import METRICS
from evalreport.plan.document import Location
from evalreport.plan.model import Plan, Predictions
from evalreport.plan.sources import PLACEHOLDER, is_own_file, source_of


class Breach(NamedTuple):
    location: Location
    message: str
    remedy: str


def breaches(plan: Plan) -> Iterator[Breach]:
    yield from _decision(plan)
    yield from _primary_metric(plan)
    yield from _metric_settings(plan)
    yield from _costs(plan)
    for dataset in plan.datasets:
        yield from _dataset(plan, dataset)
        yield from _sources(plan, dataset)
    for model in plan.models:
        yield from _model(plan, model)


def nearest(word: str, choices: Iterable[str]) -> str:
    """A remedy that names the closest choice, or lists them."""
    from difflib import get_close_matches

    by_lower = {choice.lower(): choice for choice in choices}
    if close := get_close_matches(word.lower()[:100], by_lower, n=1, cutoff=0.6):
        return f"Did you mean {by_lower[close[0]]!r}?"
    return f"The choices are: {', '.join(list(by_lower.values())[:30])}."


def _decision(plan: Plan) -> Iterator[Breach]:
    decision = plan.decision
    for role, name in (("baseline", decision.baseline), ("candidate", decision.candidate)):
        if name is not None and name not in plan.models:
            yield Breach(("decision", role), f"the {role} {name!r} is not among the models", nearest(name, plan.models))
    if decision.candidate is not None and decision.candidate == decision.baseline:
        yield Breach(("decision", "candidate"), "the candidate is also the baseline", "Name the model on trial.")
    if decision.margin_amount and decision.baseline is None:
        yield Breach(("decision", "margin"), "a margin needs a baseline", "Add `baseline`, or remove `margin`.")
    if decision.margin_is_percent and decision.margin_amount >= 100 and not plan.metric.higher_is_better:
        yield Breach(("decision", "margin"), "no error can fall by more than 100%", "Give a margin under 100%.")

    across = len(plan.datasets) > 1 and decision.dataset not in plan.datasets
    if decision.across and not across:
        remedy = "Remove it, or give several datasets and `dataset: all`."
        yield Breach(("decision", "across"), "`across` has no effect where one dataset decides", remedy)
    if decision.dataset is None:
        if across:
            remedy = "Add `dataset: NAME` under `decision`, or `dataset: all`."
            yield Breach(("decision",), "there are several datasets, and none is named to decide", remedy)
    elif decision.dataset not in plan.datasets and decision.dataset.lower() != "all":
        remedy = nearest(decision.dataset, [*plan.datasets, "all"])
        yield Breach(("decision", "dataset"), f"there is no dataset {decision.dataset!r}", remedy)
    elif decision.dataset == "all" and "all" in plan.datasets and len(plan.datasets) > 1:
        yield Breach(("datasets", "all"), "'all' could mean this dataset or every one", "Give it another name.")
    elif across:
        if decision.target is not None:
            remedy = "Name one dataset in `decision.dataset`, or remove the target."
            yield Breach(("decision", "target"), "a target has no meaning across datasets", remedy)
        if decision.margin_amount and not decision.margin_is_percent:
            remedy = "Write it as a percentage, such as 2%, or name one dataset in `decision.dataset`."
            yield Breach(("decision", "margin"), "a margin in units has no meaning across datasets", remedy)


def _primary_metric(plan: Plan) -> Iterator[Breach]:
    metric, location = plan.metric, ("decision", "primary_metric")
    if metric.parameter and metric.key not in (plan.metrics or {}):
        example = f"{{{metric.key}: {{{metric.parameter.name}: {metric.parameter.example:g}}}}}"
        yield Breach(location, f"{metric.key} needs a setting", f"Add one like `metrics: {example}`.")
    if (target := plan.decision.target) is not None:
        best = metric.limits[1]
        if metric.is_share and not 1 < target <= best:
            message = f"a target for `{metric.key}` is a percentage"
            yield Breach(("decision", "target"), message, "For 80% of cases, write 80.")
        elif metric.higher_is_better and target > best:
            remedy = f"Write a target such as {0.8 * best:g}."
            yield Breach(("decision", "target"), f"{metric.label} cannot exceed {best:g}", remedy)
    if "prices" in metric.needs and not (plan.costs and plan.costs.priced):
        yield Breach(location, f"{metric.key} needs prices", "Add `over` and `under` under `costs`.")
    for name, dataset in plan.datasets.items():
        if "history" in metric.needs and dataset.history is None:
            message = f"{metric.label} needs the history of {name!r}"
            yield Breach(("datasets", name), message, "Add `history: {path: FILE}`.")


def _metric_settings(plan: Plan) -> Iterator[Breach]:
    parameters = {metric.key: metric.parameter for metric in METRICS.values() if metric.parameter}
    for key, given in (plan.metrics or {}).items():
        if key not in parameters:
            yield Breach(("metrics", key), f"`metrics.{key}` is not a known key", nearest(key, parameters))
            continue
        parameter = parameters[key]
        for name, value in given.items():
            location, spelled = ("metrics", key, name), f"`metrics.{key}.{name}`"
            if name != parameter.name:
                yield Breach(location, f"{spelled} is not a known key", nearest(name, [parameter.name]))
            elif not parameter.allows(value):
                yield Breach(location, f"{spelled} is {value:g}", f"It must be {parameter.allowed}.")
        if parameter.name not in given:
            yield Breach(("metrics", key), f"`metrics.{key}.{parameter.name}` is required", parameter.description)


def _costs(plan: Plan) -> Iterator[Breach]:
    costs = plan.costs
    if costs is None or costs.priced:
        return
    for name in ("over", "under", "currency", "cases_per_year"):
        if getattr(costs, name) is not None:
            remedy = "Give both under `costs`; write 0 for a direction that costs nothing."
            yield Breach(("costs", name), f"`{name}` has no effect without both `over` and `under`", remedy)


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
    placed = dataset.model_dump(include={"path", "where", "history", "format"})
    yield from _placeholders(placed, location, ("dataset",))
    if dataset.predictions:
        yield from _placeholders(dataset.predictions.model_dump(), (*location, "predictions"), ("dataset", "model"))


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
        if is_own_file(plan, name, source) and source.column == dataset.actual and not source.where:
            yield Breach(("models", model), f"{model!r} reads the column of outcomes", "Name its own `column`.")
        reading = (source, settings.transform, settings.scale, settings.offset, settings.floor)
        if (twin := seen.setdefault(reading, model)) != model:
            remedy = 'Put "{model}" in the predictions\' `path`, `column` or `where`, or give each model its own.'
            yield Breach((*location, "predictions"), f"{twin!r} and {model!r} read the very same predictions", remedy)


def _model(plan: Plan, name: str) -> Iterator[Breach]:
    model, location = plan.models[name], ("models", name)
    yield from _placeholders(model.model_dump(include={*Predictions.model_fields}), location, ("dataset", "model"))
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
