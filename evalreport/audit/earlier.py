"""The verdict under each other primary metric with which the deciding outcomes have been seen."""

from collections.abc import Sequence

from pydantic import JsonValue

from evalreport.audit.entries import Entry, Run
from evalreport.audit.status import PlanHistory
from evalreport.cases.model import Cases
from evalreport.comparison import decide
from evalreport.errors import ConfigError, DataError
from evalreport.metrics.catalogue import METRICS
from evalreport.plan.canonical import CanonicalPlan, digest
from evalreport.plan.load import plan_from_mapping
from evalreport.plan.model import Plan
from evalreport.results.audit import EarlierVerdict
from evalreport.results.verdict import VerdictSummary

_SIDES = ("over", "under")


def earlier_verdicts(history: PlanHistory, plan: Plan, cases: Sequence[Cases]) -> list[EarlierVerdict]:
    cases = [one for one in cases if one.dataset in plan.deciding]
    if len(cases) < len(plan.deciding):
        return []
    first: dict[str, Entry] = {}
    for entry in history.seen_under():
        first.setdefault(_metric_digest(entry.plan), entry)
    first.pop(_metric_digest(history.plan), None)
    found = []
    for entry in first.values():
        again = _decide_again(entry.plan, history.plan, plan, cases)
        recorded = entry.verdict.summary() if isinstance(entry, Run) else None
        found.append(
            EarlierVerdict(
                primary_metric=entry.plan.primary_metric,
                settings=_settings(entry.plan),
                entry=entry.sha256,
                config=entry.config,
                recomputed=again is not None,
                decision=again or recorded,
            )
        )
    return found


def _metric_digest(form: CanonicalPlan) -> str:
    """A new quantile, tolerance or price makes another metric just as a new name does."""
    return digest([form.primary_metric, _settings(form)])


def _is_priced(form: CanonicalPlan) -> bool:
    metric = METRICS.get(form.primary_metric)
    return metric is not None and "prices" in metric.needs


def _settings(form: CanonicalPlan) -> dict[str, JsonValue] | None:
    if _is_priced(form):
        return {side: form.at("costs", side) for side in _SIDES}
    parameters = form.at("metrics", form.primary_metric)
    return parameters if isinstance(parameters, dict) else None


def _decide_again(
    earlier: CanonicalPlan, current: CanonicalPlan, plan: Plan, cases: Sequence[Cases]
) -> VerdictSummary | None:
    """On today's cases, or None if they cannot be scored that way."""
    config = plan.model_dump(exclude_unset=True)
    if _is_priced(earlier):
        # Only the columns of today's prices were read.
        if any(earlier.at("costs", side, "column") != current.at("costs", side, "column") for side in _SIDES):
            return None
        config["costs"] = _settings(earlier)
    elif settings := _settings(earlier):
        config["metrics"] = {earlier.primary_metric: settings}
    # A margin and a target are in their metric's terms, so they go with it.
    config["decision"] |= {
        "primary_metric": earlier.primary_metric,
        "margin": earlier.at("decision", "margin") if plan.decision.baseline else "0",
        "target": earlier.at("decision", "target"),
    }
    try:
        return VerdictSummary.model_validate(decide(plan_from_mapping(config), cases).model_dump())
    except (ConfigError, DataError):
        return None
