"""Guesses, tries the guess on the data, asks about costs, and writes the config."""

import os
import shlex
from argparse import Namespace
from dataclasses import fields
from pathlib import Path

from evalreport.cases.load import load_cases
from evalreport.cases.model import Cases
from evalreport.cli.console import progress, say
from evalreport.errors import ConfigError, DataError, OutputError, Problem
from evalreport.plan.load import plan_from_mapping
from evalreport.plan.model import Format
from evalreport.starter.asking import choose, undecided
from evalreport.starter.columns import File
from evalreport.starter.config_text import config_text, inline
from evalreport.starter.draft import Draft
from evalreport.starter.guess import guess
from evalreport.starter.interview import interview
from evalreport.starter.options import Given
from evalreport.support.phrases import count
from evalreport.tables.wording import listing, quoted


def start(arguments: Namespace) -> None:
    """Faults in the data are raised once the config is written, since their remedies are often keys to add to it."""
    given = Given(**{field.name: getattr(arguments, field.name) for field in fields(Given)})
    if os.path.lexists(given.out):
        raise _exists(given.out)
    draft, faults = guess(_open(given), given), None
    try:
        _settle_missing(draft, _load(draft, given.out.parent), given)
    except DataError as error:
        faults = error
    _describe(draft)
    interview(draft)
    _write(given.out, config_text(draft))
    say(f"\nWrote {given.out}. No score was computed.")
    steps = "mend the faults below, then " if faults else ""
    steps += "" if draft.metric else "choose `primary_metric` in it, then "
    say(f"Next, {steps}run: evalreport check {shlex.quote(str(given.out))}")
    if faults:
        raise faults


def _open(given: Given) -> list[File]:
    written = Format.model_construct(encoding=given.encoding or None, sheet=given.sheet or None)
    paths = {path.resolve(): path for path in (*given.files, given.outcomes, given.history) if path}
    files: list[File] = []
    problems: list[Problem] = []
    for path in paths.values():
        try:
            files.append(File(path, written))
        except DataError as error:
            problems += map(_before_any_config, error.problems)
    if problems:
        raise DataError(*problems)
    return files


def _before_any_config(problem: Problem) -> Problem:
    remedy = problem.remedy.replace("Paths start from the config's folder.", "").strip()
    for option in ("encoding", "sheet"):
        if option in remedy and "format" in remedy:
            remedy += f" For `init`, give it as --{option}."
    return Problem(problem.message, problem.where, remedy)


def _load(draft: Draft, folder: Path) -> Cases:
    """As `check` would. The metric is only there to make the plan whole."""
    dataset = {key: setting.value for key, setting in draft.dataset.items()} | {"missing": "common"}
    config = {"decision": {"primary_metric": "mae"}, "datasets": {draft.name: dataset}, "models": draft.models}
    try:
        plan = plan_from_mapping(config)
    except ConfigError as error:
        remedy = "Check the options given, or rename the file, column or model."
        refused = (Problem(f"no config can say this: {problem.message}", "", remedy) for problem in error.problems)
        raise ConfigError(*refused) from None
    # The config's folder may not exist yet, and `..` cannot be followed out of a folder that does not.
    _make_folder(folder)
    with progress() as step:
        return load_cases(plan, [draft.name], folder, progress=step)[0]


def _settle_missing(draft: Draft, cases: Cases, given: Given) -> None:
    """Leaving cases out changes the comparison, so it is never a guess."""
    missing = given.missing
    if cases.excluded and not missing:
        question = " ".join([f"{count(cases.excluded, 'case')} cannot be scored for every model.", *_gaps(cases)])
        answers = {
            "common": "Score only the cases that all have; the report will say so",
            "error": "I will complete the files",
        }
        position = choose(question, list(answers.values()))
        if position is None:
            remedy = (
                "Give --missing common to score only the cases that all have, or --missing error to mend the files."
            )
            raise undecided(question, remedy)
        missing = list(answers)[position]
    if missing == "common":
        draft.set("missing", missing, "as you said: only the cases that the outcomes and every model have")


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
