"""The rules for the decision, its metric and the costs."""

from collections.abc import Iterator

from evalreport.metrics.catalogue import METRICS
from evalreport.metrics.record import Metric
from evalreport.plan.document import Location
from evalreport.plan.model import Plan
from evalreport.plan.rules.breach import Breach, nearest
from evalreport.plan.sources import source_of


def decision_breaches(plan: Plan) -> Iterator[Breach]:
    yield from _decision(plan)
    yield from _target(plan)
    yield from unmet_needs(plan, plan.metric, plan.decision.level, ("decision", "primary_metric"))
    yield from unknown_level(plan, plan.decision.level, ("decision", "level"))
    yield from _metric_settings(plan)
    yield from _costs(plan)


def _decision(plan: Plan) -> Iterator[Breach]:
    decision = plan.decision
    for role, name in (("baseline", decision.baseline), ("candidate", decision.candidate)):
        if name is not None and name not in plan.models:
            yield Breach(("decision", role), f"the {role} {name!r} is not among the models", nearest(name, plan.models))
    if decision.candidate is not None and decision.candidate == decision.baseline:
        yield Breach(("decision", "candidate"), "the candidate is also the baseline", "Name the model on trial.")
    if decision.margin_amount and decision.baseline is None:
        yield Breach(("decision", "margin"), "a margin needs a baseline", "Add `baseline`, or remove `margin`.")
    if decision.margin_is_percent and decision.margin_amount >= 100:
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


def _target(plan: Plan) -> Iterator[Breach]:
    metric, target, location = plan.metric, plan.decision.target, ("decision", "target")
    best = metric.limits[1]
    if target is None:
        return
    if metric.is_share and not 1 < target <= best:
        yield Breach(location, f"a target for `{metric.key}` is a percentage", "For 80% of cases, write 80.")
    elif metric.higher_is_better and target > best:
        yield Breach(location, f"{metric.label} cannot exceed {best:g}", f"Write a target such as {0.8 * best:g}.")


def unmet_needs(plan: Plan, metric: Metric, level: str | None, location: Location) -> Iterator[Breach]:
    """What the config must have for this metric to be computed."""
    if metric.parameter and metric.key not in (plan.metrics or {}):
        example = f"{{{metric.key}: {{{metric.parameter.name}: {metric.parameter.example:g}}}}}"
        yield Breach(location, f"{metric.key} needs a setting", f"Add one like `metrics: {example}`.")
    if "prices" in metric.needs and not (plan.costs and plan.costs.priced):
        yield Breach(location, f"{metric.key} needs prices", "Add `over` and `under` under `costs`.")
    for name, dataset in plan.datasets.items():
        if "history" in metric.needs and dataset.history is None:
            message = f"{metric.label} needs the history of {name!r}"
            yield Breach(("datasets", name), message, "Add `history: {path: FILE}`.")
    if metric.reads not in ("quantiles", "draws"):
        return
    if level:
        message = f"quantiles do not add up, so {metric.term} has no value at the level {level!r}"
        yield Breach(location, message, "Choose a metric of the point forecast for it.")
    keys = "`samples`, `sample_column` or `sd`"
    keys = keys if metric.reads == "draws" else f"`quantiles`, `quantile_column`, {keys}"
    for name, model in plan.models.items():
        kinds = {"point"} if model.naive else {source_of(plan, dataset, name).kind for dataset in plan.datasets}
        if lacking := kinds & ({"point", "quantiles"} if metric.reads == "draws" else {"point"}):
            gives = "only a point forecast" if "point" in lacking else "only quantiles"
            remedy = f"Give it {keys}, leave it out, or choose another metric."
            yield Breach(("models", name), f"{name!r} gives {gives}, which {metric.term} cannot score", remedy)


def unknown_level(plan: Plan, level: str | None, location: Location) -> Iterator[Breach]:
    for name in plan.datasets if level else ():
        if level not in (levels := plan.datasets[name].levels):
            remedy = nearest(str(level), levels) if levels else "Declare it under the dataset's `levels`."
            yield Breach(location, f"the dataset {name!r} has no level {level!r}", remedy)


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
