"""Records who accepted or rejected a run's results."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from evalreport.audit.claim import Claim
from evalreport.audit.declarations import require_declared
from evalreport.audit.entries import Run, Signature
from evalreport.audit.keys import signatures_of
from evalreport.audit.ledger import Ledger, open_ledger
from evalreport.audit.status import PlanHistory
from evalreport.audit.verification import Verification
from evalreport.errors import AuditError, Problem
from evalreport.plan.canonical import canonical_plan
from evalreport.plan.model import Plan
from evalreport.results.evaluation import ResultsFile

_RUN_AGAIN = "Run it again, read the report, and sign that."


@dataclass(frozen=True)
class Signer:
    by: str
    role: str
    decision: Literal["approve", "reject"]
    conditions: str | None


@dataclass(frozen=True)
class Signed:
    run: Run
    path: Path
    results: ResultsFile | None  # those that were put forward, with every signature


def sign(config: Path, plan: Plan, claim: Claim | None, signer: Signer) -> Signed:
    """`claim` is what the signer has before them. It must be the plan's latest run on the deciding data."""
    checks = Verification(config, plan)
    require_declared(checks.ledger, config, plan)
    run = _latest_decision(checks.ledger, config, plan)
    if claim:
        if claim.entry != run.sha256:
            message = f"these are not the results of the latest run on the deciding data, that of {run.time}"
            raise AuditError(Problem(message, str(claim.path), f"Give that run's folder with --out. Or: {_RUN_AGAIN}"))
        checks.check_hash(claim, run)
    draft = Signature(config=config.name, plan=run.plan, digest=run.digest, run=run.sha256, **vars(signer))
    with open_ledger(config) as ledger:
        if PlanHistory.of(ledger, run).causes != PlanHistory.of(ledger.up_to(run), run).causes:
            raise AuditError(Problem("the status has changed since these results were made", str(config), _RUN_AGAIN))
        entry = ledger.sealed(draft)
        path = ledger.save(entry)
    results = claim.with_signatures(signatures_of(ledger.plus(entry), run)) if claim else None
    return Signed(run, path, results)


def _latest_decision(ledger: Ledger, config: Path, plan: Plan) -> Run:
    digest = canonical_plan(plan).digest
    for run in reversed(ledger.runs_of(config.name)):
        if run.digest == digest and run.inputs.keys() >= set(plan.deciding):
            return run
    remedy = "Run it first. A plan is signed on paper, as `evalreport plan` prints it."
    raise AuditError(Problem("no run of this plan on the deciding data is on record", str(config), remedy))
