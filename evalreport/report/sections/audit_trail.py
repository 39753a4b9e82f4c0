"""The tables of the audit trail, cut to a length that can be read. results.json holds the rest."""

import shlex
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

from evalreport.metrics.catalogue import METRICS
from evalreport.plan.canonical import describe_change
from evalreport.results.audit import Audit, DeclarationEvent, RunEvent
from evalreport.results.evaluation import Evaluation
from evalreport.support.phrases import agree, count, listing, marked, shorten

_MOST_EVENTS, _MOST_CHANGES, _MOST_HASHES, _MOST_LETTERS = 20, 6, 14, 600
_KINDS = {"registered": "Registered", "amended": "Amended", "look": "Look", "development": "Development run"}
_PACKAGES = {"evalreport": "evalreport", "python": "Python", "numpy": "NumPy", "scipy": "SciPy", "pyarrow": "PyArrow"}


class TrailRow(NamedTuple):
    time: str
    kind: str
    text: str
    changes: list[str]


class Hash(NamedTuple):
    name: str
    value: str | None


@dataclass(frozen=True)
class Trail:
    heading: str
    findings: list[str]
    digest: str
    signatures: list[str]
    events: list[TrailRow]
    more_events: int
    values: list[Hash]
    files: list[Hash]
    more_hashes: int
    evidence: list[str]
    versions: str
    command: str | None


def build_trail(results: Evaluation, findings: list[str], signatures: list[str]) -> Trail:
    audit = results.audit
    events, more_events = _events(audit)
    inputs = sorted(audit.inputs.items(), key=lambda item: item[0] not in results.deciding)
    values = [
        Hash(f"{name}: {part}" if len(inputs) > 1 else part, fingerprint)
        for name, marks in inputs
        for part, fingerprint in (("Cases and outcomes", marks.outcomes), *marks.predictions.items())
    ]
    files = list(dict.fromkeys(Hash(file.path, file.sha256) for _, marks in inputs for file in marks.files))
    return Trail(
        heading=_heading(results),
        findings=findings,
        digest=audit.plan_digest,
        signatures=signatures,
        events=events,
        more_events=more_events,
        values=values[:_MOST_HASHES],
        files=files[:_MOST_HASHES],
        more_hashes=len(values[_MOST_HASHES:]) + len(files[_MOST_HASHES:]),
        evidence=_evidence(results),
        versions=", ".join(f"{name} {audit.versions[key]}" for key, name in _PACKAGES.items()),
        command=_command(results),
    )


def _heading(results: Evaluation) -> str:
    registration = results.registration
    causes = set(registration.causes)
    if registration.status == "unregistered":
        return "The plan was not registered" if results.audit.entry else "This run is not on record"
    if not causes:
        return "The plan was registered before any recorded look at the results"
    if causes & {"registered_after_look", "amended_after_look", "results_seen"}:
        return "The plan was settled after results were seen"
    if "several_plans" in causes:
        return "More than one plan was registered and run on these outcomes"
    if "order_unknown" in causes:
        return "The ledger cannot show that the plan came first"
    return "The plan was registered, but the inputs changed between runs"


def _events(audit: Audit) -> tuple[list[TrailRow], int]:
    """Like runs in a row share a line. If there are still too many, declarations and looks are the last to go."""

    def alike(event: RunEvent | DeclarationEvent) -> object:
        if isinstance(event, RunEvent) and not event.changes:
            return event.kind, event.config, event.digest, event.datasets, event.leader, event.tied
        return event.entry

    groups = [list(group) for _, group in groupby(audit.history, alike)]
    rank = {"registered": 0, "amended": 1, "look": 2, "development": 3}
    last = len(groups) - 1
    by_need = sorted(range(len(groups)), key=lambda at: (at != last, rank[groups[at][0].kind], min(at, last - at)))
    shown = [groups[at] for at in sorted(by_need[:_MOST_EVENTS])]
    return [_event(group, audit.config) for group in shown], len(audit.history) - sum(map(len, shown))


def _event(group: list[RunEvent | DeclarationEvent], config: str | None) -> TrailRow:
    event, kind = group[0], _KINDS[group[0].kind]
    metric = METRICS[event.primary_metric].term
    if isinstance(event, RunEvent):
        datasets = event.datasets
        named = f"the {agree(datasets, 'dataset', 'datasets')} {listing(map(marked, datasets))}"
        opened = named if len(datasets) <= 3 else f"{len(datasets)} datasets"
        under = "" if event.config == config else f" under {event.config}"
        leader = marked(shorten(event.leader, 60))
        sentences = [f"Scored {opened}{under}. {leader} {'tied for' if event.tied else 'ranked'} first by {metric}."]
        sentences += [f"{len(group):,} such runs, to {_moment(group[-1].time)}."] if len(group) > 1 else []
    else:
        reason = event.reason and shorten(event.reason, _MOST_LETTERS)
        seen = {False: "Declared not to have seen results.", True: "Declared to have seen results.", None: ""}
        stamp = event.timestamp
        sentences = [
            f"Reason: “{reason}”" if reason else f"Primary metric: {metric}.",
            f"By {shorten(event.by, 100)}." if event.by else "",
            *(f"The cases of {one.dataset} changed: {one.description}." for one in event.changed_cases),
            "It cannot change the decision." if event.harmless else "",
            seen[event.seen_results],
            f"Timestamp from {stamp.authority}: {_moment(stamp.time)}." if stamp else "",
        ]
    changes = [describe_change(change) for change in event.changes[:_MOST_CHANGES]]
    changes += [f"and {more:,} more"] if (more := len(event.changes) - len(changes)) else []
    return TrailRow(_moment(event.time), kind, " ".join(filter(None, sentences)), changes)


def _moment(time: str) -> str:
    return f"{time[:10]} {time[11:16]}"


def _evidence(results: Evaluation) -> list[str]:
    registration = results.registration
    if results.audit.entry is None:
        return ["The config was given as a Python mapping, which has no ledger. Nothing is known of earlier runs."]
    evidence = [
        "The ledger shows the order of what was done in this copy of the project. It can be deleted, its dates come "
        "from its user's clock, and it knows nothing of runs in another copy or another tool."
    ]
    if registration.digest:
        stamp = registration.timestamp
        which = "this plan" if stamp and stamp.covers_plan else "an earlier version of the plan, but not this one,"
        evidence += [
            _pinning(results),
            f"An RFC 3161 token from {stamp.authority}, once checked against that authority's certificate, shows "
            f"that {which} existed by {_moment(stamp.time)} UTC."
            if stamp
            else "There is no timestamp token, so no outside party dates the plan.",
            "None of this shows that nobody looked at results beforehand. That rests on the declaration.",
        ]
    return evidence


def _pinning(results: Evaluation) -> str:
    pinned = results.registration.pinned
    if set(results.deciding) - {one.dataset for one in pinned}:
        return "The cases were not pinned in advance, so nothing shows that the file holds all of them."
    outcomes = count(sum(one.cases for one in pinned), "outcome")
    return f"The {outcomes} in the file are those pinned on {max(one.time for one in pinned)[:10]}."


def _command(results: Evaluation) -> str | None:
    registration, config = results.registration, results.audit.config
    if config is None:
        return None
    path = f"./{config}" if config.startswith("-") else config
    lines = [f"evalreport verify {shlex.quote(path)} --results results.json"]
    lines += ["--tsa-cert authority.pem"] if registration.timestamp else []
    return " \\\n  ".join(lines)
