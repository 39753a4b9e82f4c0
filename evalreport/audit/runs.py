"""Puts a run on record."""

import platform
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path

from evalreport.audit.declarations import require_declared
from evalreport.audit.earlier import earlier_verdicts
from evalreport.audit.ledger import Entry, Json, Ledger, open_ledger
from evalreport.audit.standing import Standing, audit_keys
from evalreport.cases.model import Cases
from evalreport.plan.canonical import canonical_plan, digest, wording
from evalreport.plan.model import Plan


def record_run(config: Path | None, plan: Plan, cases: Sequence[Cases], inputs: Json, comparison: Json) -> Json:
    """Gives the `registration`, `audit` and `plan` keys of the results."""
    form = canonical_plan(plan)
    content = {
        "kind": "run",
        "config": config and config.name,
        "plan": form,
        "digest": digest(form),
        "wording": wording(plan),
        "inputs": inputs,
        "verdict": comparison["decision"],
        "results_sha256": digest(comparison),
        "versions": versions(),
    }
    if config is None:
        entry = Ledger().draft(content | {"earlier_verdicts": []})
        return audit_keys(Ledger([entry]), entry)
    with open_ledger(config) as ledger:
        # The plan may have been registered or amended while the models were being scored.
        require_declared(ledger, config, plan)
        if repeated := _repeated(ledger, content):
            return audit_keys(ledger, repeated)
        entry = ledger.draft(content)
        earlier = earlier_verdicts(Standing.of(ledger.plus(entry), entry), plan, cases)
        entry = ledger.draft(content | {"earlier_verdicts": earlier})
        ledger.save(entry)
        return audit_keys(ledger.plus(entry), entry)


def versions() -> dict[str, str]:
    packages = {name: import_module(name).__version__ for name in ("evalreport", "numpy", "pyarrow", "scipy")}
    return packages | {"python": platform.python_version()}


def _repeated(ledger: Ledger, content: Json) -> Entry | None:
    """The config's newest entry, if it is this same run and nothing that has been recorded since alters its status."""
    newest = ledger.newest(ledger.of(content["config"]))
    if len(newest) != 1 or any(newest[0].get(key) != value for key, value in content.items()):
        return None
    run = newest[0]
    return run if Standing.of(ledger, run).causes == Standing.of(ledger.up_to(run), run).causes else None
