"""Puts a run on record."""

import platform
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path

from evalreport.audit.declarations import require_declared
from evalreport.audit.earlier import earlier_verdicts
from evalreport.audit.entries import Inputs, Run, Signature
from evalreport.audit.keys import audit_keys
from evalreport.audit.ledger import Ledger, open_ledger
from evalreport.audit.status import PlanHistory
from evalreport.cases.model import Cases
from evalreport.plan.canonical import Spelling, canonical_plan, digest
from evalreport.plan.model import Plan
from evalreport.results.evaluation import Comparison, ResultsFile


def record_run(
    config: Path | None, plan: Plan, cases: Sequence[Cases], inputs: dict[str, Inputs], comparison: Comparison
) -> ResultsFile:
    form, content = canonical_plan(plan), comparison.model_dump(mode="json")
    draft = Run(
        config=config.name if config else None,
        plan=form,
        digest=form.digest,
        method=comparison.method,
        wording=Spelling.of(plan),
        inputs=inputs,
        verdict=content["decision"],
        results_sha256=digest(content),
        versions=_versions(),
    )
    if config is None:
        run = Ledger().sealed(draft)
        return ResultsFile(content | audit_keys(Ledger([run]), run))
    with open_ledger(config) as ledger:
        # The plan may have been registered or amended while the models were being scored.
        require_declared(ledger, config, plan)
        if repeated := _repeated(ledger, draft):
            return ResultsFile(content | audit_keys(ledger, repeated))
        run = ledger.sealed(draft)
        earlier = earlier_verdicts(PlanHistory.of(ledger.plus(run), run), plan, cases)
        run = ledger.sealed(draft.model_copy(update={"earlier_verdicts": earlier}))
        ledger.save(run)
        return ResultsFile(content | audit_keys(ledger.plus(run), run))


def _versions() -> dict[str, str]:
    packages = {name: import_module(name).__version__ for name in ("evalreport", "numpy", "pyarrow", "scipy")}
    return packages | {"python": platform.python_version()}


def _repeated(ledger: Ledger, draft: Run) -> Run | None:
    """The config's newest entry, if it is this same run and nothing recorded since belongs in its report."""
    newest = ledger.newest([entry for entry in ledger.of(draft.config) if not isinstance(entry, Signature)])
    from_ledger = {"time", "parents", "sha256", "earlier_verdicts"}
    if len(newest) != 1 or not isinstance(run := newest[0], Run):
        return None
    if run.model_dump(exclude=from_ledger) != draft.model_dump(exclude=from_ledger):
        return None
    return run if PlanHistory.of(ledger, run).findings == PlanHistory.of(ledger.up_to(run), run).findings else None
