"""Pins the deciding outcomes when a plan is declared, and holds later runs to them."""

import hashlib
import shlex
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from evalreport.audit.entries import Pin
from evalreport.audit.ledger import Ledger
from evalreport.cases.alignment.keys import fingerprint
from evalreport.cases.model import Cases
from evalreport.cases.pinning import known_outcomes
from evalreport.errors import AuditError, DataError, Problem
from evalreport.plan.canonical import digest
from evalreport.plan.model import Plan
from evalreport.plan.sources import format_of
from evalreport.sample import Floats

# Saving a file again can alter a number's last digits, so values are known by their first 9 or 10.
_NOISY_BITS = 20


def pin_of(plan: Plan, name: str, base: Path, frames: Mapping[Any, Any]) -> Pin:
    outcomes = known_outcomes(plan, name, base, frames)
    ids = None if outcomes.ids is None else fingerprint(outcomes.ids)
    return Pin(
        cases=len(outcomes.actual),
        ids=ids,
        outcomes=_sha256(outcomes.actual, ids or ""),
        weights=None if outcomes.weight is None else _sha256(outcomes.weight, ""),
        source=_source(plan, name, outcomes.file_sha256),
    )


def require_pinned(
    ledger: Ledger, config: Path, plan: Plan, names: Sequence[str], frames: Mapping[Any, Any], loaded: Sequence[Cases]
) -> None:
    """`loaded` spares reading again a file that is the very one that was pinned. It is empty if loading failed."""
    sources = {cases.dataset: _source(plan, cases.dataset, cases.files[0].sha256) for cases in loaded}
    problems = []
    for entry in ledger.newest(ledger.declarations(config.name)):
        for name, pin in entry.pinned.items():
            if name not in names or (pin.source and pin.source == sources.get(name)):
                continue
            try:
                change = pin.change_to(pin_of(plan, name, config.parent, frames), name)
            except DataError:
                if loaded:
                    raise
                continue  # loading has more to say of it
            if change:
                message = f"the cases differ from those pinned on {entry.time[:10]}: {change.description}"
                amend = f"evalreport amend {shlex.quote(str(config))} --reason TEXT"
                problems.append(Problem(message, f"dataset {name!r}", f"Restore them, or record why: {amend}"))
    if problems:
        raise AuditError(*problems)


def _sha256(values: Floats, prefix: str) -> str:
    bits = (np.where(np.isnan(values), np.inf, values) + 0.0).view(np.uint64)  # adding 0 makes -0.0 into 0.0
    rounded = (bits + (1 << (_NOISY_BITS - 1))) >> _NOISY_BITS
    return hashlib.sha256(prefix.encode() + rounded.astype("<u8").tobytes()).hexdigest()


def _source(plan: Plan, name: str, file_sha256: str | None) -> str | None:
    """Known where one file, read in one way, settles the outcomes."""
    dataset = plan.datasets[name]
    if file_sha256 is None or dataset.attributes:
        return None
    settings = dataset.model_dump(mode="json", include={"actual", "id", "where", "weight", "time", "origin"})
    return digest([file_sha256, settings, format_of(plan, name).model_dump(mode="json", exclude_none=True)])
