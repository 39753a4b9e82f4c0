"""Guesses, tries the guess on the data, asks about costs, and writes the config."""

import os
import shlex
from argparse import Namespace
from dataclasses import fields, replace
from pathlib import Path

import numpy as np

from evalreport.cases.load import load_cases
from evalreport.cases.model import Cases
from evalreport.cli.console import progress, say
from evalreport.errors import ConfigError, DataError, EvalreportError, OutputError, Problem
from evalreport.output.destination import require_outside_ledger
from evalreport.plan.load import plan_from_mapping
from evalreport.plan.model import Plan
from evalreport.starter.config_text import config_text, inline
from evalreport.starter.dialogue.asking import choose, undecided
from evalreport.starter.dialogue.interview import interview
from evalreport.starter.draft import Draft
from evalreport.starter.guessing.guess import guess
from evalreport.starter.guessing.opening import open_files
from evalreport.starter.guessing.roles import AS_GIVEN
from evalreport.starter.options import Given
from evalreport.support.phrases import count
from evalreport.tables.wording import listing, quoted

_ONLY_COMMON = f"{AS_GIVEN}: only the cases that the outcomes and every model have"


def start(arguments: Namespace) -> None:
    """Faults in the data are raised once the config is written, since their remedies are often keys to add to it."""
    given = Given(**{field.name: getattr(arguments, field.name) for field in fields(Given)})
    if os.path.lexists(given.out):
        raise _exists(given.out)
    require_outside_ledger(given.out.parent)
    draft = guess(open_files(given), given)
    draft.set("absent", given.absent, AS_GIVEN)
    if given.missing == "common":
        draft.set("missing", "common", _ONLY_COMMON)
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
        return _try_out(draft, replace(given, missing="error")) if _settle_gaps(draft, common, faults) else faults
    return None


def _load(draft: Draft, plan: Plan, folder: Path) -> Cases:
    with progress() as step:
        (cases,) = load_cases(plan, [draft.name], folder, progress=step)
    draft.median_outcome = float(np.median(cases.sample.actual))
    return cases


def _plan(draft: Draft, **overrides: str) -> Plan:
    """The metric is only there to make the plan whole."""
    dataset = {key: setting.value for key, setting in draft.dataset.items()} | overrides
    config = {"decision": {"primary_metric": "mae"}, "datasets": {draft.name: dataset}, "models": draft.models}
    try:
        return plan_from_mapping(config)
    except ConfigError as error:
        remedy = "Check the options given, or rename the file, column or model."
        refused = (Problem(f"no config can say this: {problem.message}", "", remedy) for problem in error.problems)
        raise ConfigError(*refused) from None


def _settle_gaps(draft: Draft, common: Cases, faults: DataError) -> bool:
    """Leaving cases out changes the comparison, so it is never a guess. False if the files are to be mended."""
    answers = {
        "--missing common": "Score only the cases that all have",
        "--missing error": "List the gaps and mend the files",
    }
    if holes := [problem for problem in faults.problems if "absent: zero" in problem.remedy]:
        question = f"In {holes[0].where or 'the files'}, {holes[0].message}."
        answers = {"--absent zero": "Count an outcome that has no row as 0", **answers}
    else:
        question = " ".join([f"{count(common.excluded, 'case')} cannot be scored for every model.", *_gaps(common)])
    position = choose(question, list(answers.values()))
    if position is None:
        choices = [f"{option} to {answer[0].lower()}{answer[1:]}" for option, answer in answers.items()]
        raise undecided(question, f"Give {', or '.join(choices)}.")
    chosen = list(answers)[position]
    if chosen == "--absent zero":
        draft.set("absent", "zero", AS_GIVEN)
    elif chosen == "--missing common":
        draft.set("missing", "common", _ONLY_COMMON)
    return chosen != "--missing error"


def _gaps(cases: Cases) -> list[str]:
    lacking = [f"{quoted(model)} lacks {own.missing:,}" for model, own in cases.coverage.items() if own.missing]
    return [f"{listing(lacking, len(lacking))}."] if lacking else ["Their outcomes are blank."]


def _describe(draft: Draft) -> None:
    say(f"Found {count(len(draft.models), 'model')}, as {draft.layout}.")
    say(f"  models: {listing(map(inline, draft.models), len(draft.models), 12)}")
    for key, (value, why) in draft.dataset.items():
        say(f"  {key}: {inline(value)}" + (f"  ({why})" if why else ""))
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
