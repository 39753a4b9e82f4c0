"""The `registration`, `audit` and `plan` keys of the results."""

from collections.abc import Iterator

from pydantic import JsonValue

from evalreport.audit.entries import Declaration, Entry, Fingerprint, Run, Signature
from evalreport.audit.ledger import Ledger
from evalreport.audit.status import PlanHistory
from evalreport.plan.canonical import PlanChange
from evalreport.plan.decisive import Decisive
from evalreport.results.audit import (
    Audit,
    DeclarationEvent,
    Event,
    LatestTimestamp,
    OtherDecision,
    PinnedCases,
    Registration,
    RunEvent,
    ScoredInputs,
    SignOff,
)

_TEST = [["decision", key] for key in ("primary_metric", "baseline", "margin", "target", "candidate", "confidence")]


def audit_keys(ledger: Ledger, run: Run) -> dict[str, JsonValue]:
    """But for the signatures, from the run's entry and those before it alone: the same however the ledger grows."""
    history = PlanHistory.of(ledger.up_to(run), run)
    audit = _audit(history, run).model_copy(update={"signatures": signatures_of(ledger, run)})
    records = {"registration": _registration(history, run), "audit": audit, "plan": run.plan}
    return {key: record.model_dump(mode="json") for key, record in records.items()}


def signatures_of(ledger: Ledger, run: Run) -> list[SignOff]:
    """Those given to this run, or to another with the same plan, results and status."""

    def shows_the_same(other: Entry) -> bool:
        if not isinstance(other, Run) or (other.digest, other.results_sha256) != (run.digest, run.results_sha256):
            return False
        theirs, ours = (PlanHistory.of(ledger.up_to(one), one) for one in (other, run))
        return (theirs.status, theirs.causes) == (ours.status, ours.causes)

    signed = [entry for entry in ledger.of(run.config) if isinstance(entry, Signature)]
    return [
        SignOff.model_validate(entry.model_dump() | {"entry": entry.sha256})
        for entry in signed
        if entry.run in ledger.by_hash and shows_the_same(ledger.by_hash[entry.run])
    ]


def _registration(history: PlanHistory, run: Run) -> Registration:
    declared, looks, latest = history.declarations, history.looks, None
    for entry in declared:
        if token := entry.timestamp:
            latest = LatestTimestamp(time=token.time, authority=token.authority, covers_plan=entry.digest == run.digest)
    return Registration(
        status=history.status,
        digest=run.digest if declared else None,
        time=declared[0].time if declared else None,
        by=declared[0].by if declared else None,
        amendments=sum(entry.kind == "amended" for entry in declared),
        timestamp=latest,
        causes=history.causes,
        plan_changes=_plan_changes(history),
        changed_outcomes=looks.outcomes,
        changed_columns=looks.columns,
        replaced_predictions=looks.predictions,
        other_models=sorted(looks.other_models),
        other_configs=sorted({look.config for look in looks.entries if look.config and look.config != run.config}),
        earlier_datasets=_earlier_datasets(history),
        earlier_verdicts=run.earlier_verdicts,
        method=declared[0].method if declared else None,
        pinned=list(_pinned_cases(history)),
        rival_plans=[_other_decision(rival, run) for rival in looks.rivals.values()],
        earlier_decisions=[_other_decision(earlier, run) for earlier in _decided_elsewhere(history)],
        reviews=list(looks.reviews.values()),
    )


def _pinned_cases(history: PlanHistory) -> Iterator[PinnedCases]:
    """Each deciding dataset that has been pinned as it is now since before any look."""
    declared = history.declarations
    for name, pin in declared[-1].pinned.items() if declared else ():
        since = declared[-1]
        for entry in reversed(declared):
            if name not in entry.pinned or entry.pinned[name].change_to(pin, name):
                break
            since = entry
        if all(history.ledger.precedes(since, look) for look in history.looks.entries):
            yield PinnedCases(dataset=name, cases=pin.cases, sha256=pin.outcomes, time=since.time)


def _other_decision(other: Run, run: Run) -> OtherDecision:
    theirs, ours = Decisive(other.plan).form, Decisive(run.plan).form
    return OtherDecision(
        entry=other.sha256,
        config=other.config,
        datasets=other.plan.deciding,
        rule=theirs.root["decision"],
        differences=theirs.changes_to(ours),
        decision=other.verdict.summary(),
    )


def _decided_elsewhere(history: PlanHistory) -> list[Run]:
    """For each set of datasets that once decided and no longer does, its latest run."""
    latest = {}
    for run in history.ledger.runs_of(history.config):
        deciding = frozenset(run.plan.deciding)
        if deciding <= run.inputs.keys() and not deciding <= set(history.plan.deciding):
            latest[deciding] = run
    return list(latest.values())


def _plan_changes(history: PlanHistory) -> list[PlanChange]:
    """Since results were first seen. Another config spells its data its own way, so only its test is compared."""
    seen, found = history.seen_under(), {}
    if seen and not (history.declarations and history.ledger.precedes(history.declarations[-1], seen[0])):
        for change in seen[0].plan.changes_to(history.plan):
            if change.key[0] in ("costs", "metrics") or change.key in _TEST:
                found[tuple(change.key)] = change
    own = next((entry.plan for entry in seen if entry.config == history.config), history.plan)
    found |= {tuple(change.key): change for change in own.changes_to(history.plan)}
    return [found[key] for key in sorted(found)]


def _earlier_datasets(history: PlanHistory) -> list[str]:
    """Those that decided an earlier run. A second hold-out is a second try, which readers should know."""
    runs = history.ledger.runs_of(history.config)
    decided = {name for run in runs for name in run.plan.deciding if name in run.inputs}
    return sorted(decided - set(history.plan.deciding))


def _audit(history: PlanHistory, run: Run) -> Audit:
    def shown(one: Fingerprint) -> str:
        return str(one.sha256 if run.format == 1 else one.by_id or one.signature)

    recorded = run.config is not None
    return Audit(
        time=run.time if recorded else None,
        entry=run.sha256 if recorded else None,
        config=run.config,
        plan_digest=run.digest,
        versions=run.versions,
        is_look=history.is_look(run),
        inputs={
            name: ScoredInputs(
                cases=inputs.cases,
                outcomes=shown(inputs.outcomes),
                predictions={model: shown(one) for model, one in inputs.predictions.items()},
                files=inputs.files,
            )
            for name, inputs in run.inputs.items()
        },
        history=list(_events(history)) if recorded else [],
    )


def _events(history: PlanHistory) -> Iterator[RunEvent | DeclarationEvent]:
    before = None
    for entry in history.ledger.entries:
        is_own = entry.config == history.config
        if isinstance(entry, Signature) or not (is_own or history.is_look(entry)):
            continue
        event = Event(
            entry=entry.sha256,
            time=entry.time,
            config=entry.config,
            digest=entry.digest,
            primary_metric=entry.plan.primary_metric,
            changes=before.changes_to(entry.plan) if is_own and before else [],
        )
        if isinstance(entry, Run):
            yield RunEvent(
                **dict(event),
                kind="look" if history.is_look(entry) else "development",
                datasets=list(entry.inputs),
                leader=entry.verdict.leader,
                tied=entry.verdict.tied,
            )
        elif isinstance(entry, Declaration):
            changed = [one for before in history.ledger.replaced_by(entry) for one in before.changes_to(entry.pinned)]
            effect = {"changed_cases": changed, "harmless": entry.sha256 in history.harmless}
            yield DeclarationEvent.model_validate(entry.model_dump() | dict(event) | effect)
        if is_own:
            before = entry.plan
