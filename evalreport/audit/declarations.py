"""Registering and amending a plan, and holding a run to what was declared."""

import shlex
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from evalreport.audit.entries import Declaration, Pin
from evalreport.audit.ledger import Ledger, open_ledger, read_ledger
from evalreport.audit.status import PlanHistory
from evalreport.audit.timestamp import request_token
from evalreport.errors import AuditError, ConfigError, DataError, Problem
from evalreport.plan.canonical import CanonicalPlan, PlanChange, canonical_plan, describe_change
from evalreport.plan.model import Plan
from evalreport.results.audit import ChangedCases
from evalreport.results.evaluation import METHOD


@dataclass(frozen=True)
class DeclarationMade:
    entry: Declaration
    path: Path
    changes: list[PlanChange]
    changed_cases: list[ChangedCases]
    unread: dict[str, Problem]  # why a deciding dataset's outcomes could not be read
    history: PlanHistory


def require_declared(ledger: Ledger, config: Path, plan: Plan) -> None:
    """Stops if the config is registered and its plan is not the one on record."""
    current, form = ledger.newest(ledger.declarations(config.name)), canonical_plan(plan)
    amend = f"evalreport amend {shlex.quote(str(config))} --reason TEXT"
    if len({entry.digest for entry in current}) > 1:
        message = f"merged branches declared different plans:{listed(current[0].plan.changes_to(current[-1].plan))}"
        raise AuditError(Problem(message, str(config), f"Put the one that holds in the config, and run: {amend}"))
    if current and current[0].digest != form.digest:
        message = f"the plan differs from the registered one:{listed(current[0].plan.changes_to(form))}"
        raise AuditError(Problem(message, str(config), f"Undo the change, or record it: {amend}"))


def listed(found: list[PlanChange]) -> str:
    return "".join(f"\n    {describe_change(change, 2000)}" for change in found)


def declare(
    config: Path,
    plan: Plan,
    *,
    reason: str | None,
    seen_results: bool | None,
    ask: Callable[[], bool | None],
    by: str | None,
    timestamp_url: str | None,
) -> DeclarationMade:
    """Registers the plan or, given a `reason`, amends it."""
    form, ledger = canonical_plan(plan), read_ledger(config)
    require_stage = _require_unregistered if reason is None else _require_registered
    require_stage(ledger, config)
    pinned, unread = _pins(ledger, config, plan, form)
    if reason is not None:
        _changes(ledger, config, form, pinned)
    if not form.at("decision", "rationale"):
        remedy = "Add `rationale` under `decision`: a sentence on why this metric fits what errors cost."
        raise ConfigError(Problem("`decision.rationale` is required to register", str(config), remedy))
    if reason is not None and not reason.strip():
        raise ConfigError(Problem("the reason is blank", "--reason", "Say why the plan changed."))
    if seen_results is None and (reason is None or not PlanHistory(ledger, config.name, form).looks.entries):
        seen_results = ask()
        if seen_results is None:
            remedy = "Add --seen-results no, or --seen-results yes. Scores from another tool count too."
            raise ConfigError(Problem("say whether anyone has seen results on the deciding dataset", remedy=remedy))
    draft = Declaration(
        kind="registered" if reason is None else "amended",
        config=config.name,
        plan=form,
        digest=form.digest,
        seen_results=seen_results,
        by=by or None,
        reason=reason,
        method=METHOD,
        pinned=pinned,
        timestamp=None if timestamp_url is None else request_token(timestamp_url, form),
    )
    with open_ledger(config) as ledger:
        # Someone else may have declared while we waited for an answer.
        require_stage(ledger, config)
        changes, changed_cases = ([], []) if reason is None else _changes(ledger, config, form, pinned)
        entry = ledger.sealed(draft)
        history = PlanHistory(ledger.plus(entry), config.name, form)
        return DeclarationMade(entry, ledger.save(entry), changes, changed_cases, unread, history)


def _pins(ledger: Ledger, config: Path, plan: Plan, form: CanonicalPlan) -> tuple[dict[str, Pin], dict[str, Problem]]:
    from evalreport.audit.pins import pin_of

    earlier = {name: pin for entry in ledger.declarations(config.name) for name, pin in entry.pinned.items()}
    pinned, unread = {}, {}
    for name in form.deciding:
        try:
            pinned[name] = pin_of(plan, name, config.parent, {})
        except (ConfigError, DataError) as error:
            unread[name] = error.problems[0]
            if name in earlier:  # or moving a file away would unpin it
                pinned[name] = earlier[name]
    return pinned, unread


def _require_unregistered(ledger: Ledger, config: Path) -> None:
    if declared := ledger.declarations(config.name):
        message = f"it is already registered, since {declared[0].time}, and its digest is {declared[-1].digest}"
        raise AuditError(Problem(message, str(config), "A change of plan is recorded with `evalreport amend`."))


def _require_registered(ledger: Ledger, config: Path) -> None:
    if not ledger.declarations(config.name):
        remedy = "An unregistered plan may change freely. To fix it, use `evalreport register`."
        raise AuditError(Problem("it is not registered, so there is nothing to amend", str(config), remedy))


def _changes(
    ledger: Ledger, config: Path, form: CanonicalPlan, pinned: dict[str, Pin]
) -> tuple[list[PlanChange], list[ChangedCases]]:
    """Of the plan and of the cases. Pinning outcomes that have only now arrived is an amendment too."""
    for entry in ledger.newest(ledger.declarations(config.name)):
        found = entry.plan.changes_to(form), entry.changes_to(pinned)
        if any(found) or pinned.keys() - entry.pinned.keys():
            return found
    remedy = "Edit the config first. Titles, descriptions, paths and formats need no amendment."
    raise ConfigError(Problem("the plan is the same as the one on record", str(config), remedy))
