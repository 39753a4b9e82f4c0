"""The rules for guardrails, each of which must be able to pass and to fail."""

import math
from collections.abc import Iterator

from evalreport.metrics.catalogue import METRICS
from evalreport.plan.breakdowns import LEAD_TIME
from evalreport.plan.document import Location
from evalreport.plan.guardrails import Guardrail
from evalreport.plan.model import Plan
from evalreport.plan.rules.breach import Breach, nearest
from evalreport.plan.rules.decision import unknown_level, unmet_needs


def guardrail_breaches(plan: Plan) -> Iterator[Breach]:
    for number, guardrail in enumerate(plan.decision.guardrails):
        location = ("decision", "guardrails", number)
        if guardrail.allowance and plan.decision.baseline is None:
            remedy = "Add `baseline` under `decision`, or give a limit such as `at_most`."
            yield Breach(location, "`worse_by_at_most` needs a baseline", remedy)
        yield from _fact(plan, guardrail.fact, location) if guardrail.fact else _measured(plan, guardrail, location)


def _fact(plan: Plan, fact: str, location: Location) -> Iterator[Breach]:
    declared = {name for model in plan.models.values() for name in model.facts}
    if fact not in declared:
        remedy = nearest(fact, sorted(declared)) if declared else f"Give each model `facts: {{{fact}: NUMBER}}`."
        yield Breach((*location, "fact"), f"no model declares the fact {fact!r}", remedy)
    for name, model in plan.models.items():
        if fact in model.facts and not math.isfinite(model.fact(fact)):
            message = f"a guardrail compares {fact!r}, but for {name!r} it is {model.facts[fact]!r}"
            yield Breach(("models", name, "facts", fact), message, "Write a plain number, without its unit.")


def _measured(plan: Plan, guardrail: Guardrail, location: Location) -> Iterator[Breach]:
    key = str(guardrail.metric)
    if (metric := METRICS.find(key)) is None:
        yield Breach((*location, "metric"), f"there is no metric {key!r}", nearest(key, METRICS))
        return
    yield from unmet_needs(plan, metric, guardrail.level, (*location, "metric"))
    yield from unknown_level(plan, guardrail.level, (*location, "level"))
    if guardrail.allowance and metric.aim is not None:
        remedy = f"It is best at {metric.aim:g}, so give its range with `between`."
        yield Breach(location, f"{metric.term} can be worse in either direction", remedy)
    if metric.is_share and not guardrail.allowance and any(0 < limit < 1 for limit in guardrail.allowed):
        yield Breach(location, f"a limit for `{metric.key}` is a percentage", "For 80% of cases, write 80.")
    for name in plan.datasets if guardrail.by else ():
        dataset = plan.datasets[name]
        if guardrail.level:
            level = dataset.levels.get(guardrail.level)
            columns = [dataset.group] if level is None or level.by is None else list(level.by)
        else:
            columns = [*dataset.segment_columns, dataset.group, LEAD_TIME if dataset.origin else None]
        known = [column for column in columns if column]
        if guardrail.by not in known:
            remedy = nearest(str(guardrail.by), known) if known else "Add it to the dataset's `segments`."
            yield Breach((*location, "by"), f"the dataset {name!r} has no segments by {guardrail.by!r}", remedy)
