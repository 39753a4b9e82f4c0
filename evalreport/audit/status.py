"""What the ledger says of a plan: its status, and the `registration`, `audit` and `plan` keys of the results."""

from collections.abc import Iterator
from itertools import pairwise

from pydantic import JsonValue

from evalreport.audit.entries import Declaration, Entry, Fingerprint, Run
from evalreport.audit.ledger import Ledger
from evalreport.audit.looks import find_looks
from evalreport.plan.canonical import CanonicalPlan, PlanChange
from evalreport.results.audit import (
    Audit,
    DeclarationEvent,
    Event,
    LatestTimestamp,
    Registration,
    RegistrationStatus,
    RunEvent,
    ScoredInputs,
)

_TEST = [["decision", key] for key in ("primary_metric", "baseline", "margin", "target", "candidate", "confidence")]


class PlanHistory:
    """A config's declarations, the looks at its deciding data, and the status that follows from their order."""

    def __init__(self, ledger: Ledger, config: str | None, plan: CanonicalPlan, run: Run | None = None) -> None:
        self.ledger, self.config, self.plan = ledger, config, plan
        self.declarations = ledger.declarations(config)
        self.looks = find_looks(ledger, config, plan, run)
        self._looked = {look.sha256 for look in self.looks.entries}
        self._admissions = [entry for entry in self.declarations if self._admits_seeing(entry)]
        self.causes = self._causes() if self.declarations else []

    @classmethod
    def of(cls, ledger: Ledger, run: Run) -> "PlanHistory":
        return cls(ledger, run.config, run.plan, run)

    @property
    def status(self) -> RegistrationStatus:
        if not self.declarations:
            return "unregistered"
        return "after_results" if self.causes else "registered"

    def is_look(self, entry: Entry) -> bool:
        return entry.sha256 in self._looked

    def seen_under(self) -> list[Entry]:
        """The entries under whose plans results were seen, by the ledger or by the user's word. Oldest first."""
        admitted = {entry.sha256 for entry in self._admissions}
        replaced = {before.sha256 for before, after in pairwise(self.declarations) if after.sha256 in admitted}
        return [entry for entry in self.ledger.entries if self.is_look(entry) or entry.sha256 in replaced]

    def _admits_seeing(self, declaration: Declaration) -> bool:
        """A declaration is about its own plan's deciding data, and lapses once runs show that to be other data."""
        if declaration.seen_results is False:
            return False
        then = set(declaration.plan.deciding)
        other_data = {name for run in self.ledger.runs_of(self.config) if not self.is_look(run) for name in run.inputs}
        return bool(then & set(self.plan.deciding)) or not then <= other_data

    def _causes(self) -> list[str]:
        found = set()
        for declaration in self.declarations:
            for look in self.looks.entries:
                if self.ledger.precedes(look, declaration):
                    found.add(f"{declaration.kind}_after_look")
                elif not self.ledger.precedes(declaration, look):
                    found.add("order_unknown")
        facts = {
            "results_seen": any(entry.seen_results or not found for entry in self._admissions),
            "outcomes_changed": self.looks.outcomes,
            "columns_changed": self.looks.columns,
            "predictions_replaced": self.looks.predictions,
            "other_models": self.looks.other_models,
        }
        return sorted(found | {cause for cause, holds in facts.items() if holds})


def audit_keys(ledger: Ledger, run: Run) -> dict[str, JsonValue]:
    """From the run's entry and those before it alone, so that they come out the same however the ledger grows."""
    history = PlanHistory.of(ledger.up_to(run), run)
    records = {"registration": _registration(history, run), "audit": _audit(history, run), "plan": run.plan}
    return {key: record.model_dump(mode="json") for key, record in records.items()}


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
    )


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
        if not is_own and not history.is_look(entry):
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
        else:
            yield DeclarationEvent.model_validate(entry.model_dump() | dict(event))
        if is_own:
            before = entry.plan
