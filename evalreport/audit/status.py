"""What the ledger says of a plan: its status, and the causes of it."""

from itertools import pairwise

from evalreport.audit.entries import Declaration, Entry, Run
from evalreport.audit.ledger import Ledger
from evalreport.audit.looks import by_first_rules, find_looks
from evalreport.plan.canonical import CanonicalPlan
from evalreport.plan.decisive import Decisive
from evalreport.results.audit import (
    RegistrationStatus,
)


class PlanHistory:
    """A config's declarations, the looks at its deciding data, and the status that follows from their order."""

    def __init__(self, ledger: Ledger, config: str | None, plan: CanonicalPlan, run: Run | None = None) -> None:
        self.ledger, self.config, self.plan = ledger, config, plan
        self.declarations = ledger.declarations(config)
        self.looks = find_looks(ledger, config, plan, run)
        self._looked = {look.sha256 for look in self.looks.entries}
        self.harmless = {one.sha256 for one in self.declarations if not by_first_rules(run) and self._is_harmless(one)}
        self._binding = [entry for entry in self.declarations if entry.sha256 not in self.harmless]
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

    @property
    def findings(self) -> tuple[list[str], set[str | None], set[str]]:
        """What other configs' runs can change in a report."""
        return self.causes, set(self.looks.rivals), set(self.looks.reviews)

    def is_look(self, entry: Entry) -> bool:
        return entry.sha256 in self._looked

    def seen_under(self) -> list[Entry]:
        """The entries under whose plans results were seen, by the ledger or by the user's word. Oldest first."""
        admitted = {entry.sha256 for entry in self._admissions}
        replaced = {before.sha256 for before, after in pairwise(self.declarations) if after.sha256 in admitted}
        seen = (self._looked - self.looks.later) | replaced
        return [entry for entry in self.ledger.entries if entry.sha256 in seen]

    def _is_harmless(self, declaration: Declaration) -> bool:
        """Whether it amends neither the cases nor anything else that can change the decision."""
        replaced, form = self.ledger.replaced_by(declaration), Decisive(declaration.plan).form
        kept = (
            Decisive(one.plan).form.root == form.root and not one.changes_to(declaration.pinned) for one in replaced
        )
        return bool(replaced) and all(kept)

    def _admits_seeing(self, declaration: Declaration) -> bool:
        """A declaration is about its own plan's deciding data, and lapses once runs show that to be other data."""
        if declaration.seen_results is False:
            return False
        if declaration.sha256 in self.harmless:  # what was seen by then can have shaped only a later rule
            is_last = all(self.ledger.precedes(entry, declaration) for entry in self._binding)
            if is_last or not declaration.seen_results:
                return False
        then = set(declaration.plan.deciding)
        other_data = {name for run in self.ledger.runs_of(self.config) if not self.is_look(run) for name in run.inputs}
        return bool(then & set(self.plan.deciding)) or not then <= other_data

    def _causes(self) -> list[str]:
        found = set()
        for declaration in self._binding:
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
            "several_plans": self.looks.rivals,
        }
        return sorted(found | {cause for cause, holds in facts.items() if holds})
