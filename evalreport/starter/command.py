"""Guesses, tries the guess on the data, asks about costs, and writes the config."""

import os
import shlex
from argparse import Namespace
from contextlib import suppress
from dataclasses import fields, replace
from pathlib import Path

from evalreport.analysis.diagnostics.outcomes import median_outcome
from evalreport.cases.load import load_cases
from evalreport.cases.model import Cases
from evalreport.cli.console import progress, say
from evalreport.errors import ConfigError, DataError, EvalreportError, OutputError, Problem
from evalreport.output.destination import require_outside_ledger
from evalreport.plan.load import plan_from_mapping
from evalreport.plan.model import Plan
from evalreport.starter.config_text import config_text, inline
from evalreport.starter.dialogue.gaps import fill_gaps, require_model, score_only_common, settle_gaps
from evalreport.starter.dialogue.interview import interview
from evalreport.starter.draft import AS_GIVEN, Draft
from evalreport.starter.guessing.guess import guess
from evalreport.starter.guessing.opening import open_files
from evalreport.starter.options import Given
from evalreport.support.phrases import count
from evalreport.tables.wording import listing


def start(arguments: Namespace) -> None:
    """Faults in the data are raised once the config is written, since their remedies are often keys to add to it."""
    given = Given(**{field.name: getattr(arguments, field.name) for field in fields(Given)})
    if os.path.lexists(given.out):
        raise _exists(given.out)
    require_outside_ledger(given.out.parent)
    draft = guess(open_files(given), given)
    draft.set("absent", given.absent, AS_GIVEN)
    if given.missing == "common":
        score_only_common(draft)
    faults = _try_out(draft, given)
    _describe(draft)
    interview(draft)
    _write(given.out, config_text(draft))
    say(f"\nWrote {given.out}. No score was computed.")
    steps = "mend the faults below, then " if faults else ""
    steps += "" if draft.metric else "choose `primary_metric` in it, then "
    say(f"Next, {steps}run: evalreport check {shlex.quote(str(given.out))}")
    if faults:
        raise faults


def _try_out(draft: Draft, given: Given) -> EvalreportError | None:
    """Reads the data as `check` would, and gives the faults that remain once gaps are settled."""
    folder, plan = given.out.parent, _plan(draft)
    # The config's folder may not exist yet, and `..` cannot be followed out of a folder that does not.
    _make_folder(folder)
    if given.fallback:
        require_model(draft, given.fallback)
        with suppress(ConfigError, DataError):  # the same faults come up below
            fill_gaps(draft, _load(draft, _plan(draft, missing="common"), folder), given.fallback)
        plan = _plan(draft)
    try:
        _load(draft, plan, folder)
    except ConfigError as faults:
        return faults
    except DataError as faults:
        if given.missing:
            return faults
        try:
            common = _load(draft, _plan(draft, missing="common"), folder)
        except (ConfigError, DataError):
            return faults
        if not settle_gaps(draft, common, faults):
            return faults
        return _try_out(draft, replace(given, missing="error", fallback=None))
    return None


def _load(draft: Draft, plan: Plan, folder: Path) -> Cases:
    with progress() as step:
        (cases,) = load_cases(plan, [draft.name], folder, progress=step)
    draft.median_outcome = median_outcome(cases.samples())
    return cases


def _plan(draft: Draft, **overrides: str) -> Plan:
    """The metric is only there to make the plan whole."""
    dataset = {key: setting.value for key, setting in draft.dataset.items()} | overrides
    metric = "mae" if draft.has_points or not draft.has_distributions else "wis"
    config = {"decision": {"primary_metric": metric}, "datasets": {draft.name: dataset}, "models": draft.models}
    try:
        return plan_from_mapping(config)
    except ConfigError as error:
        remedy = "Check the options given, or rename the file, column or model."
        refused = (Problem(f"no config can say this: {problem.message}", "", remedy) for problem in error.problems)
        raise ConfigError(*refused) from None


def _describe(draft: Draft) -> None:
    say(f"Found {count(len(draft.models), 'model')}, as {draft.layout}.")
    say(f"  models: {listing(map(inline, draft.models), len(draft.models), 12)}")
    for key, (value, why) in draft.dataset.items():
        say(f"  {key}: {inline(value)}" + (f"  ({why})" if why else ""))
    for key in draft.offers:
        say(f"  {key}: offered in a comment")
    for remark in draft.remarks:
        say(remark)


def _make_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise OutputError(Problem(f"the folder cannot be made: {error.strerror}", str(folder))) from None


def _write(path: Path, text: str) -> None:
    created = False
    try:
        with path.open("x", encoding="utf-8") as file:
            created = True
            file.write(text)
    except FileExistsError:
        raise _exists(path) from None
    except OSError as error:
        if created:
            path.unlink()
        raise OutputError(Problem(f"the config cannot be written: {error.strerror}", str(path))) from None


def _exists(path: Path) -> ConfigError:
    return ConfigError(
        Problem("this file exists, and `init` never overwrites one", str(path), "Name another with --out.")
    )
