"""The verdict under each other primary metric with which the deciding outcomes have been seen."""

from collections.abc import Sequence

from evalreport.audit.ledger import Entry, Json
from evalreport.audit.standing import Standing
from evalreport.cases.model import Cases
from evalreport.comparison import decide
from evalreport.errors import ConfigError, DataError
from evalreport.plan.canonical import digest
from evalreport.plan.load import plan_from_mapping
from evalreport.plan.model import Plan

_KEPT = ("status", "leader", "tied", "contenders", "qualified", "choice", "action", "target")


def earlier_verdicts(standing: Standing, plan: Plan, cases: Sequence[Cases]) -> list[Json]:
    cases = [one for one in cases if one.dataset in plan.deciding]
    if len(cases) < len(plan.deciding):
        return []
    first: dict[str, Entry] = {}
    for entry in standing.seen_under():
        first.setdefault(digest(_metric(entry["plan"])), entry)
    first.pop(digest(_metric(standing.plan)), None)
    found = []
    for entry in first.values():
        again = _decide_again(entry["plan"], standing.plan, plan, cases)
        verdict = again or entry.get("verdict")
        found.append(
            _metric(entry["plan"])
            | {
                "entry": entry["sha256"],
                "config": entry["config"],
                "recomputed": again is not None,
                "decision": verdict and {key: verdict[key] for key in _KEPT},
            }
        )
    return found


def _metric(form: Json) -> Json:
    """A new quantile, tolerance or price makes another metric just as a new name does."""
    key = form["decision"]["primary_metric"]
    prices = {side: form["costs"][side] for side in ("over", "under")} if key == "cost" else None
    return {"primary_metric": key, "settings": prices or form.get("metrics", {}).get(key)}


def _decide_again(earlier: Json, current: Json, plan: Plan, cases: Sequence[Cases]) -> Json | None:
    """On today's cases, or None if they cannot be scored that way."""
    config, (key, settings) = plan.model_dump(exclude_unset=True), _metric(earlier).values()
    if key == "cost":
        prices = current.get("costs", {})
        # Only the columns of today's prices were read.
        if any(
            price != prices.get(side) and (isinstance(price, dict) or isinstance(prices.get(side), dict))
            for side, price in settings.items()
        ):
            return None
        config["costs"] = settings
    elif settings:
        config["metrics"] = {key: settings}
    # A margin and a target are in their metric's terms, so they go with it.
    margin = earlier["decision"]["margin"] if plan.decision.baseline else "0"
    config["decision"] |= {"primary_metric": key, "margin": margin, "target": earlier["decision"].get("target")}
    try:
        return decide(plan_from_mapping(config), cases).model_dump(mode="json")
    except (ConfigError, DataError):
        return None
