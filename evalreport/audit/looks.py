"""Which recorded runs saw the deciding outcomes, and what they scored that differs from today's inputs."""

from dataclasses import dataclass, field

from evalreport.audit.entries import Run
from evalreport.audit.ledger import Ledger
from evalreport.audit.scored import Scored
from evalreport.plan.canonical import CanonicalPlan
from evalreport.results.audit import ChangedColumn, ChangedOutcomes, ReplacedPredictions


@dataclass
class Looks:
    """The looks at a plan's deciding datasets, and how their inputs differed from the latest."""

    entries: list[Run] = field(default_factory=list)
    outcomes: list[ChangedOutcomes] = field(default_factory=list)
    columns: list[ChangedColumn] = field(default_factory=list)
    predictions: list[ReplacedPredictions] = field(default_factory=list)
    other_models: set[str] = field(default_factory=set)  # in only one of another config's look and this plan


def find_looks(ledger: Ledger, config: str | None, plan: CanonicalPlan, latest: Run | None = None) -> Looks:
    """`latest` is the run whose inputs count as current, where the ledger has others beside it."""
    runs = sorted(ledger.runs, key=lambda run: run is latest)
    scored = [Scored(run, name) for run in runs for name in run.inputs]
    looks, seen = Looks(), set()
    for name in plan.deciding:
        if named := [one for one in scored if one.run.config == config and one.name == name]:
            elsewhere = [one for one in scored if one.run.config != config or name not in one.run.inputs]
            seen |= _compare(ledger, named, _sharing_cases(named, elsewhere), looks)
    looks.entries = [run for run in runs if run.sha256 in seen]
    return looks


def _sharing_cases(named: list[Scored], candidates: list[Scored]) -> list[Scored]:
    versions = {one.origin: one for one in named}.values()
    distinct = {one.origin: one for one in candidates}
    sharing = {origin for origin, one in distinct.items() if any(map(one.shares_cases_with, versions))}
    return [one for one in candidates if one.origin in sharing]


def _compare(ledger: Ledger, named: list[Scored], others: list[Scored], looks: Looks) -> set[str]:
    """Adds one dataset's differences to `looks`, and gives the hashes of the runs that looked at it."""
    current = named[-1]
    beside = [Scored(current.run, name) for name in current.run.inputs]
    first = next(one.run for one in named if one.has_values_of(current))
    seen, compared = {one.run.sha256 for one in named}, list(named)
    for other in others:
        # Once today's inputs have been scored, studying a part of the cases or models cannot have shaped them.
        afterwards = ledger.precedes(first, other.run)
        if afterwards and not other.has_outcomes_of(current):
            continue
        seen.add(other.run.sha256)
        if any(map(other.has_values_of, beside)) or (afterwards and other.signatures <= current.signatures):
            continue
        compared.append(other)
        if other.has_outcomes_of(current):
            looks.other_models.update(_unshared(other, current), [] if afterwards else _unshared(current, other))
    _note_changes(compared, current, looks)
    return seen


def _unshared(one: Scored, other: Scored) -> list[str]:
    return [
        model
        for model, fingerprint in one.inputs.predictions.items()
        if model not in other.inputs.predictions and fingerprint.signature not in other.signatures
    ]


def _note_changes(compared: list[Scored], current: Scored, looks: Looks) -> None:
    dataset, changes = current.name, {one: one.changes_from(current) for one in compared}
    if edited := [one for one in compared if changes[one].outcomes]:
        looks.outcomes.append(ChangedOutcomes(dataset=dataset, versions=_versions(edited, None)))
    columns = {name for found in changes.values() if not found.outcomes for name in found.columns}
    looks.columns += [ChangedColumn(dataset=dataset, column=name) for name in sorted(columns)]
    # Predictions for other cases are bound to differ, which says nothing about the models.
    same_cases = [one for one in compared if not changes[one].outcomes or one.inputs.has_ids_of(current.inputs)]
    for model in sorted(current.inputs.predictions):
        if replaced := [one for one in same_cases if model in changes[one].models]:
            versions = _versions(replaced, model)
            looks.predictions.append(ReplacedPredictions(dataset=dataset, model=model, versions=versions))


def _versions(earlier: list[Scored], model: str | None) -> int:
    """Of a model's predictions, or else of the outcomes. The current version counts too."""
    distinct: list[Scored] = []
    for one in earlier:
        changes = map(one.changes_from, reversed(distinct))
        if all(found.outcomes if model is None else model in found.models for found in changes):
            distinct.append(one)
    return len(distinct) + 1
