"""Names what differs between two plans, and what another plan decided."""

from collections.abc import Callable, Iterable

from evalreport.metrics.catalogue import METRICS
from evalreport.results.audit import OtherDecision, PlanChange
from evalreport.results.verdict import VerdictSummary
from evalreport.support.phrases import count, listing

Namer = Callable[[str], str]

_OF_THE_DECISION = {"primary_metric": "metric", "dataset": "deciding dataset", "confidence": "confidence level"}
_OF_A_DATASET = {
    "actual": "column of outcomes",
    "id": "id columns",
    "where": "filter on the cases",
    "predictions": "choice of predictions",
    "missing": "rule for missing cases",
    "absent": "rule for absent outcomes",
    "match": "way of matching cases",
    "time": "time column",
    "origin": "origin column",
    "group": "groups",
    "dependence": "dependence allowed for",
    "weight": "weights",
    "average": "way of averaging",
    "levels": "levels of aggregation",
    "format": "codes for blanks",
}
_STATED_IN_A_RULE = ("primary_metric", "baseline", "margin", "target")


def changed_parts(changes: Iterable[PlanChange], name: Namer) -> list[str]:
    """Those of the decision come first, and the metric before all."""
    ordered = sorted(changes, key=lambda one: (one.key[-1] != "primary_metric", one.key[0] != "decision"))
    return list(dict.fromkeys(_part(change, name) for change in ordered))


def _part(change: PlanChange, name: Namer) -> str:
    match change.key:
        case ["decision", key, *_]:
            return f"the {_OF_THE_DECISION.get(key, key)}"
        case ["datasets" | "models" as section, entry]:
            return f"the {section.removesuffix('s')} {name(entry)} ({'added' if change.before is None else 'removed'})"
        case ["datasets", _, key, *_]:
            return f"the {_OF_A_DATASET.get(key, key)}"
        case ["models", model, key, *_]:
            return f"the {'filter' if key == 'where' else key.replace('_', ' ')} of {name(model)}"
        case ["metrics", metric, parameter]:
            return f"the {parameter} of {METRICS[metric].term}"
        case ["metrics", *_]:
            return "the metrics' settings"
    return f"the {change.key[0]}"


def rule_of(other: OtherDecision, name: Namer, most: int) -> str:
    """Follows "by". It ends with up to `most` further ways in which it differs from this plan."""
    rule = other.rule
    terms = []
    if baseline := rule.get("baseline"):
        margin = "no margin" if rule["margin"] == "0" else f"a margin of {rule['margin']}"
        terms.append(f"{margin} over {name(str(baseline))}")
    if isinstance(target := rule.get("target"), float):
        terms.append(f"a target of {target:g}")
    if isinstance(guardrails := rule.get("guardrails"), list):
        terms.append(count(len(guardrails), "guardrail"))
    text = METRICS[str(rule["primary_metric"])].term + (f" with {listing(terms)}" if terms else "")
    unstated = [
        change
        for change in other.differences
        if change.key[-1] not in (*_STATED_IN_A_RULE, "dataset") and change.key[:-1] != ["datasets"]
    ]
    if most and unstated:
        text += f", differing in {listing(changed_parts(unstated, name), max(most, 2))}"
    return text


def outcome_of(decision: VerdictSummary, name: Namer) -> str:
    if decision.qualified:
        return f"chose {name(decision.qualified[0])}"
    return f"did not replace {name(decision.choice)}" if decision.choice else "chose no model"
