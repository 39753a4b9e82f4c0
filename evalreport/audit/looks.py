"""Which recorded runs saw the deciding outcomes, and what they scored that differs from today's inputs."""

from dataclasses import dataclass, field

from evalreport.audit.entries import Run
from evalreport.audit.ledger import Ledger
from evalreport.audit.scored import Scored
from evalreport.plan.canonical import CanonicalPlan
from evalreport.plan.decisive import Decisive
from evalreport.results.audit import ChangedColumn, ChangedOutcomes, ReplacedPredictions, Review


@dataclass
class Looks:
    """The looks at a plan's deciding datasets, and how their inputs differed from the latest."""

    entries: list[Run] = field(default_factory=list)
    outcomes: list[ChangedOutcomes] = field(default_factory=list)
    columns: list[ChangedColumn] = field(default_factory=list)
    predictions: list[ReplacedPredictions] = field(default_factory=list)
    other_models: set[str] = field(default_factory=set)  # in only one of another config's look and this plan
    rivals: dict[str | None, Run] = field(default_factory=dict)  # by config, the latest run of another registered rule
    later: set[str] = field(default_factory=set)  # other configs' looks that came too late to shape this result
    reviews: dict[str, Review] = field(default_factory=dict)  # those of them that scored something new


def by_first_rules(run: Run | None) -> bool:
    """The status in results of format 1 must still verify. It knew no rival plan, review or harmless amendment."""
    return run is not None and run.format == 1


def find_looks(ledger: Ledger, config: str | None, plan: CanonicalPlan, latest: Run | None = None) -> Looks:
    """`latest` is the run whose inputs count as current, where the ledger has others beside it."""
    runs = sorted(ledger.runs, key=lambda run: run is latest)
    scored = [Scored(run, name) for run in runs for name in run.inputs]
    looks, seen = Looks(), set()
    for name in plan.deciding:
        if named := [one for one in scored if one.run.config == config and one.name == name]:
            elsewhere = [one for one in scored if one.run.config != config or name not in one.run.inputs]
            seen |= _compare(ledger, named, _sharing_cases(named, elsewhere), looks, by_first_rules(latest))
    looks.entries = [run for run in runs if run.sha256 in seen]
    return looks


def _sharing_cases(named: list[Scored], candidates: list[Scored]) -> list[Scored]:
    versions = {one.origin: one for one in named}.values()
    distinct = {one.origin: one for one in candidates}
    sharing = {origin for origin, one in distinct.items() if any(map(one.shares_cases_with, versions))}
    return [one for one in candidates if one.origin in sharing]


def _compare(ledger: Ledger, named: list[Scored], others: list[Scored], looks: Looks, first_rules: bool) -> set[str]:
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
        is_known = any(map(other.has_values_of, beside)) or (afterwards and other.signatures <= current.signatures)
        is_elsewhere = not first_rules and other.run.config != current.run.config
        if is_elsewhere and _is_rival(ledger, other, current, first):
            looks.rivals[other.run.config] = other.run
        elif is_elsewhere and afterwards:
            looks.later.add(other.run.sha256)
            if not is_known:
                looks.reviews[other.run.sha256] = _review(other, current)
            continue
        if is_known:
            continue
        compared.append(other)
        if other.has_outcomes_of(current):
            looks.other_models.update(_unshared(other, current), [] if afterwards else _unshared(current, other))
    _note_changes(compared, current, looks, first_rules)
    return seen


def _is_rival(ledger: Ledger, other: Scored, current: Scored, first: Run) -> bool:
    """Whether it ran another rule that was declared before these results were known, so that either could be shown."""
    rule = Decisive(other.run.plan).rule
    if other.name not in other.run.plan.deciding or rule == Decisive(current.run.plan).rule:
        return False
    declared = ledger.declarations(other.run.config)
    return any(not ledger.precedes(first, entry) and Decisive(entry.plan).rule == rule for entry in declared)


def _review(other: Scored, current: Scored) -> Review:
    run = other.run
    return Review(entry=run.sha256, config=run.config, models=_unshared(other, current), leader=run.verdict.leader)


def _unshared(one: Scored, other: Scored) -> list[str]:
    return [
        model
        for model, fingerprint in one.inputs.predictions.items()
        if model not in other.inputs.predictions and fingerprint.signature not in other.signatures
    ]


def _note_changes(compared: list[Scored], current: Scored, looks: Looks, first_rules: bool) -> None:
    dataset, changes = current.name, {one: one.changes_from(current) for one in compared}
    if edited := [one for one in compared if changes[one].outcomes]:
        looks.outcomes.append(ChangedOutcomes(dataset=dataset, versions=_versions(edited, None)))

    def is_amended_aside(one: Scored, column: str) -> bool:
        """Such as new bins for a segment that decides nothing."""
        if first_rules or one.run.digest == current.run.digest or dataset not in current.run.plan.deciding:
            return False
        return Decisive(current.run.plan).ignores(dataset, column)

    unedited = [one for one in compared if not changes[one].outcomes]
    columns = {name for one in unedited for name in changes[one].columns if not is_amended_aside(one, name)}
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
