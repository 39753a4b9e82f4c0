"""The plan: what in a config can change a number or the verdict, in a form that does not depend on its spelling."""

import hashlib
import json
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from pydantic import BaseModel, ConfigDict, JsonValue, RootModel

from evalreport.plan.model import Plan
from evalreport.plan.roles import Role, role_of
from evalreport.plan.sources import fill
from evalreport.plan.values import Section


def canonical_json(value: Any) -> bytes:
    return json.dumps(value, sort_keys=True, separators=(",", ":"), allow_nan=False).encode("ascii")


def digest(value: Any) -> str:
    return hashlib.sha256(canonical_json(value)).hexdigest()


class PlanChange(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)

    key: list[str]
    before: JsonValue  # null for a key that is not set
    after: JsonValue


class CanonicalPlan(RootModel[dict[str, Any]]):
    """The JSON that is hashed. It may come from any release, so it is never checked against today's rules."""

    @cached_property
    def digest(self) -> str:
        return digest(self.root)

    @property
    def primary_metric(self) -> str:
        return str(self.at("decision", "primary_metric"))

    @property
    def deciding(self) -> list[str]:
        named, datasets = self.root["decision"]["dataset"], self.root["datasets"]
        return [named] if named in datasets else list(datasets)

    def filter_of(self, dataset: str) -> dict[str, list[str] | dict[str, str]]:
        return dict(self.root["datasets"][dataset].get("where", {}))

    def at(self, *key: str) -> JsonValue:
        """None for a key that is not set."""
        value: JsonValue = self.root
        for name in key:
            value = value.get(name) if isinstance(value, dict) else None
        return value

    def changes_to(self, later: "CanonicalPlan") -> list[PlanChange]:
        return list(_changes(self.root, later.root, []))


class Spelling(BaseModel):
    """The config as it was written, titles and order included, but with no path or format."""

    model_config = ConfigDict(frozen=True, defer_build=True)

    config: dict[str, JsonValue]
    datasets: list[str]
    models: list[str]

    @classmethod
    def of(cls, plan: Plan) -> "Spelling":
        return cls(config=_written(plan, storage=False), datasets=list(plan.datasets), models=list(plan.models))

    def applied_to(self, plan: Plan) -> Plan:
        """The same plan in this spelling, reading the files that the config names now."""
        config = _merged(self.config, _written(plan, storage=True))
        config["datasets"] = {name: config["datasets"][name] for name in self.datasets}
        config["models"] = {name: config["models"][name] for name in self.models}
        return Plan.model_validate(config)


def canonical_plan(plan: Plan) -> CanonicalPlan:
    form: dict[str, Any] = _as_json(plan)
    decision = form["decision"]
    decision["dataset"] = plan.deciding[0] if len(plan.deciding) == 1 else "all"
    for text in decision.keys() & {"question", "rationale"}:
        decision[text] = " ".join(decision[text].split())
    for name, dataset in form["datasets"].items():
        _settle_dataset(plan, name, dataset)
    for name, model in form["models"].items():
        _settle_model(name, model, form["datasets"])
        if facts := _guarded_facts(plan, name):
            model["facts"] = facts
    return CanonicalPlan(json.loads(canonical_json({key: value for key, value in form.items() if value})))


def _as_json(value: Any) -> Any:
    if isinstance(value, Section):
        return dict(_plan_fields(value))
    if isinstance(value, dict):
        return {name: _as_json(item) for name, item in value.items()}
    if isinstance(value, tuple):
        return [_as_json(item) for item in value]
    return value + 0.0 if isinstance(value, float) else value  # -0.0 is 0.0


def _plan_fields(section: Section) -> Iterator[tuple[str, Any]]:
    for name, field in type(section).model_fields.items():
        role, value = role_of(field), getattr(section, name)
        if role is Role.FILLED or (role is Role.PLAN and value != field.default):
            yield name, _as_json(value)
        elif role is Role.STORAGE and isinstance(value, Section) and (within := _as_json(value)):
            yield name, within  # such as a code for blanks, which decides what is scored


def _settle_dataset(plan: Plan, name: str, form: dict[str, Any]) -> None:
    dataset = plan.datasets[name]
    form["dependence"] = list(dataset.axes)
    # For a naive model, a horizon of 1 is not the same as none.
    if dataset.time and not dataset.origin and not any(model.naive for model in plan.models.values()):
        form.setdefault("horizon", 1)
    if dataset.history and dataset.time:
        form["history"].setdefault("time", dataset.time)
    if dataset.segments:
        form["segments"].sort(key=lambda segment: segment if isinstance(segment, str) else segment["column"])
    predictions = form.setdefault("predictions", {})
    predictions.setdefault("column", "{model}")
    if dataset.id:
        predictions.setdefault("id", list(dataset.id))
    _sort_filter(form)
    _sort_filter(predictions)


def _settle_model(name: str, form: dict[str, Any], datasets: dict[str, Any]) -> None:
    """Drops the settings that only repeat what the model would have without them."""
    _sort_filter(form)
    if form.get("scale") == 1:
        del form["scale"]
    shared = {dataset: settings["predictions"] for dataset, settings in datasets.items()}
    if "column" in form and all(
        fill(form["column"], dataset, name) == fill(own["column"], dataset, name) for dataset, own in shared.items()
    ):
        del form["column"]
    for key in form.keys() & {"id", "where"}:
        if all(form[key] == own.get(key) for own in shared.values()):
            del form[key]


def _guarded_facts(plan: Plan, name: str) -> dict[str, float]:
    """A fact is only a label until a guardrail holds it to a limit."""
    model, guarded = plan.models[name], {guardrail.fact for guardrail in plan.decision.guardrails}
    return {fact: model.fact(fact) for fact in model.facts if fact in guarded}


def _sort_filter(form: dict[str, Any]) -> None:
    for column, allowed in form.get("where", {}).items():
        if not isinstance(allowed, dict):  # a range has no order to settle
            form["where"][column] = sorted(set(allowed))


def _changes(before: JsonValue, after: JsonValue, path: list[str]) -> Iterator[PlanChange]:
    if isinstance(before, dict) and isinstance(after, dict):
        for key in sorted(before.keys() | after.keys()):
            yield from _changes(before.get(key), after.get(key), [*path, key])
    elif before != after:
        yield PlanChange(key=path, before=before, after=after)


def describe_change(change: PlanChange, width: int = 120) -> str:
    key = ".".join(change.key)
    if len(change.key) == 2 and change.key[0] in ("models", "datasets"):
        return f"{key}: {'added' if change.before is None else 'removed'}"

    def shown(value: JsonValue) -> str:
        text = "not set" if value is None else json.dumps(value, ensure_ascii=False)
        return text if len(text) <= width else f"{text[:width]}…"

    return f"{key}: was {shown(change.before)}, now {shown(change.after)}"


def _written(section: Section, *, storage: bool) -> dict[str, Any]:
    """Either the storage keys that the config sets, or all the others."""
    written = {}
    for name, value in section.model_dump(mode="json", exclude_unset=True).items():
        held = getattr(section, name)
        if name in ("datasets", "models"):
            written[name] = {key: _written(item, storage=storage) for key, item in held.items()}
        elif name in ("predictions", "history", "attributes"):
            written[name] = _written(held, storage=storage)
        elif (role_of(type(section).model_fields[name]) is Role.STORAGE) == storage:
            written[name] = value
    return written


def _merged(first: dict[str, Any], second: dict[str, Any]) -> dict[str, Any]:
    return first | {key: _merged(first[key], value) if key in first else value for key, value in second.items()}
