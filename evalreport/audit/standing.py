"""Where a config's plan stands before a run."""

from dataclasses import dataclass
from pathlib import Path

from evalreport.audit.entries import Declaration
from evalreport.audit.ledger import read_ledger
from evalreport.audit.status import PlanHistory
from evalreport.plan.canonical import CanonicalPlan, canonical_plan
from evalreport.plan.model import Plan


@dataclass(frozen=True)
class Standing:
    plan: CanonicalPlan
    declaration: Declaration | None  # the latest, unless the plan is a draft
    history: PlanHistory  # up to that declaration, so that its document stays the same

    @classmethod
    def of(cls, config: Path, plan: Plan) -> "Standing":
        ledger, form = read_ledger(config), canonical_plan(plan)
        declared = ledger.declarations(config.name)
        if {entry.digest for entry in ledger.newest(declared)} != {form.digest}:
            return cls(form, None, PlanHistory(ledger, config.name, form))
        return cls(form, declared[-1], PlanHistory(ledger.up_to(declared[-1]), config.name, form))
