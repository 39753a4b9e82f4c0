"""Which recorded runs saw the deciding outcomes, and what they scored that differs from today's inputs."""

from collections import defaultdict
from dataclasses import dataclass, field
from functools import cached_property

from evalreport.audit.ledger import Entry, Json, Ledger
from evalreport.plan.canonical import deciding

# Two sketches of unrelated cases have 0.06 marks in common on average, and five about once in 100 million.
_LEAST_SHARED = 5
_LEAST_SHARE = 1 / 8


@dataclass(frozen=True, eq=False)
class Scored:
    """One dataset as one run scored it."""

    run: Entry
    name: str

    @property
    def marks(self) -> Json:
        marks: Json = self.run["inputs"][self.name]
        return marks

    @cached_property
    def sketch(self) -> frozenset[str]:
        return frozenset(self.marks["sketch"].split())

    @cached_property
    def origin(self) -> tuple[str, ...]:
        """Equal for two datasets that no comparison of cases could tell apart."""
        settings = self.run["plan"]["datasets"][self.name]
        parts = (self.marks["source"], self.marks["excluded"], settings["actual"], settings.get("where"))
        return self.marks["outcomes"]["sha256"], *map(str, parts)

    @cached_property
    def values(self) -> tuple[str, frozenset[str]]:
        """The outcomes and the predictions, whatever their names and order."""
        predictions = self.marks["predictions"].values()
        return self.marks["outcomes"]["signature"], frozenset(marks["signature"] for marks in predictions)

    def shares_cases_with(self, other: "Scored") -> bool:
        enough = max(_LEAST_SHARED, _LEAST_SHARE * min(len(self.sketch), len(other.sketch)))
        same_outcomes = self.marks["outcomes"]["signature"] == other.marks["outcomes"]["signature"]
        return same_outcomes or len(self.sketch & other.sketch) >= enough or self._shares_rows_with(other)

    def _shares_rows_with(self, other: "Scored") -> bool:
        """The same column of the same file, where one `where` only narrows or widens the other."""
        source = self.marks["source"]
        if source["sha256"] is None or source != other.marks["source"]:
            return False
        # With `missing: common`, each may have kept a different part of the rows.
        if self.marks["excluded"] and other.marks["excluded"]:
            return False
        mine, theirs = (scored.run["plan"]["datasets"][scored.name] for scored in (self, other))
        wide, narrow = sorted((mine.get("where", {}), theirs.get("where", {})), key=len)
        nested = all(set(values) & set(narrow.get(column, ())) for column, values in wide.items())
        return nested and mine["actual"] == theirs["actual"]

    def version_of(self, marks: Json, current: "Scored") -> str:
        """Names a version of the outcomes or of a model's predictions. Only ids make the order of the cases count."""
        same_ids = self.marks["ids"] is not None and self.marks["ids"] == current.marks["ids"]
        return str(marks["sha256" if same_ids else "signature"])


@dataclass
class Looks:
    """The looks at a plan's deciding datasets, and how their inputs differed from the latest."""

    runs: list[Entry] = field(default_factory=list)
    outcomes: list[Json] = field(default_factory=list)  # dataset, versions
    columns: list[Json] = field(default_factory=list)  # dataset, column
    predictions: list[Json] = field(default_factory=list)  # dataset, model, versions
    other_models: list[str] = field(default_factory=list)  # in only one of another config's look and this plan


def find_looks(ledger: Ledger, config: str | None, plan: Json, latest: Entry | None = None) -> Looks:
    """`latest` is the run whose inputs count as current, where the ledger has others beside it."""
    runs = sorted((entry for entry in ledger.entries if entry["kind"] == "run"), key=lambda run: run is latest)
    scored = {run["sha256"]: {name: Scored(run, name) for name in run["inputs"]} for run in runs}
    looks, seen = Looks(), set()
    for name in deciding(plan):
        named, unnamed = [], list[Scored]()
        for run in runs:
            if run["config"] == config and name in run["inputs"]:
                named.append(scored[run["sha256"]][name])
            else:
                unnamed += scored[run["sha256"]].values()
        if named:
            beside = {one.values for one in scored[named[-1].run["sha256"]].values()}
            seen |= _compare(ledger, named, _sharing_cases(named, unnamed), beside, looks)
    looks.runs = [run for run in runs if run["sha256"] in seen]
    looks.other_models = sorted(set(looks.other_models))
    return looks


def _sharing_cases(named: list[Scored], candidates: list[Scored]) -> list[Scored]:
    versions = {one.origin: one for one in named}.values()
    distinct = {one.origin: one for one in candidates}
    sharing = {origin for origin, one in distinct.items() if any(map(one.shares_cases_with, versions))}
    return [one for one in candidates if one.origin in sharing]


def _compare(
    ledger: Ledger, named: list[Scored], others: list[Scored], beside: set[tuple[str, frozenset[str]]], looks: Looks
) -> set[str]:
    """Adds one dataset's differences to `looks`, and gives the hashes of the runs that looked at it."""
    current = named[-1]
    first = next(one.run for one in named if one.values == current.values)
    seen, compared = {one.run["sha256"] for one in named}, list(named)
    for other in others:
        # Once today's inputs have been scored, studying a part of the cases or models cannot have shaped them.
        afterwards = ledger.precedes(first, other.run)
        same_outcomes = other.values[0] == current.values[0]
        if afterwards and not same_outcomes:
            continue
        seen.add(other.run["sha256"])
        if other.values in beside or (afterwards and other.values[1] <= current.values[1]):
            continue
        compared.append(other)
        if same_outcomes:
            looks.other_models += _unshared(other, current) + ([] if afterwards else _unshared(current, other))
    _count_versions(compared, current, looks)
    return seen


def _unshared(one: Scored, other: Scored) -> list[str]:
    return [
        model
        for model, marks in one.marks["predictions"].items()
        if model not in other.marks["predictions"] and marks["signature"] not in other.values[1]
    ]


def _count_versions(compared: list[Scored], current: Scored, looks: Looks) -> None:
    def differing(one: Scored, marks: Json, now: Json) -> set[str]:
        return {one.version_of(marks, current)} - {one.version_of(now, current)}

    outcomes, columns, predictions = set[str](), set[str](), defaultdict[str, set[str]](set)
    for one in compared:
        changed = differing(one, one.marks["outcomes"], current.marks["outcomes"])
        outcomes |= changed
        if not changed:
            now = current.marks["columns"]
            columns |= {name for name, mark in one.marks["columns"].items() if now.get(name, mark) != mark}
        # Predictions for other cases are bound to differ, which says nothing about the models.
        if not changed or (one.marks["ids"] is not None and one.marks["ids"] == current.marks["ids"]):
            for model in one.marks["predictions"].keys() & current.marks["predictions"].keys():
                predictions[model] |= differing(
                    one, one.marks["predictions"][model], current.marks["predictions"][model]
                )
    dataset = {"dataset": current.name}
    looks.outcomes += [dataset | {"versions": len(outcomes) + 1}] if outcomes else []
    looks.columns += [dataset | {"column": name} for name in sorted(columns)]
    looks.predictions += [
        dataset | {"model": model, "versions": len(earlier) + 1}
        for model, earlier in sorted(predictions.items())
        if earlier
    ]
