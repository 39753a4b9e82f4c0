"""The commands that put something on record before or after a run, and the plan's document."""

from argparse import Namespace
from collections.abc import Collection
from pathlib import Path
from typing import TYPE_CHECKING

from evalreport import output, pipeline
from evalreport.cli.console import ask_yes_or_no, progress, say
from evalreport.cli.notes import object_to_metric, say_published
from evalreport.errors import ConfigError, EvalreportError, OutputError, Problem
from evalreport.plan.allowance import Allowance, spelled_allowance
from evalreport.support.phrases import count

if TYPE_CHECKING:
    from evalreport.audit.declarations import DeclarationMade


def plan(arguments: Namespace) -> int:
    formats = output.parse_plan_formats(arguments.format)
    _write_plan(pipeline.open_config(arguments.config), arguments, formats)
    return 0


def register(arguments: Namespace) -> int:
    return _declare(arguments, None)


def amend(arguments: Namespace) -> int:
    return _declare(arguments, arguments.reason)


def power(arguments: Namespace) -> int:
    try:
        gain = Allowance.of(spelled_allowance(arguments.gain))
    except ValueError as error:
        raise ConfigError(Problem(str(error), "--gain")) from None
    config = pipeline.open_config(arguments.config)
    with progress() as step:
        advice, results = pipeline.power(config, arguments.dataset, gain, step)
    from evalreport.report.words.power import advice_lines

    say("\n".join(advice_lines(config.plan, arguments.dataset, gain, advice)))
    if results.evaluation.audit.is_look:
        say("This scored the deciding outcomes, so it is on record as a look.")
    else:
        say(f"It is on record as a development run on {arguments.dataset}.")
    return 0


def sign(arguments: Namespace) -> int:
    config = pipeline.open_config(arguments.config)
    if blank := [name for name in ("by", "role") if not getattr(arguments, name).strip()]:
        raise ConfigError(*(Problem("it is blank", f"--{name}") for name in blank))
    from evalreport.audit import signing
    from evalreport.audit.claim import Claim

    folder = _folder(arguments)
    formats = [kind for kind, name in output.DOCUMENTS.items() if (folder / name).exists()]
    destination = output.Destination(folder, formats, output.Sources.of(config))
    has_results = arguments.out or (folder / output.RESULTS).exists()
    claim = Claim.read(folder / output.RESULTS) if has_results else None
    signer = signing.Signer(arguments.by, arguments.role, arguments.decision, arguments.conditions or None)
    signed = signing.sign(arguments.config, config.plan, claim, signer)
    verb, choice = "approves" if signer.decision == "approve" else "rejects", signed.run.verdict.qualified[:1]
    say(f"{signer.by} {verb} the results of {signed.run.time}, which choose {choice[0] if choice else 'no new model'}.")
    say(f"That is a declaration, and not a proof of identity. Commit {signed.path}.")
    if signed.results is None:
        say(f"There is no report in {folder}. The next one with these results will print it.")
        return 0
    try:
        say_published(published := output.publish(signed.results, destination))
        if published.failure:
            raise published.failure
    except (ConfigError, OutputError) as error:
        say(f"The signature is on record, but the report may not show it until the next run. {error}")
    return 0


def _declare(arguments: Namespace, reason: str | None) -> int:
    formats = output.parse_plan_formats(arguments.format)
    config = pipeline.open_config(arguments.config)
    from evalreport.audit.declarations import declare

    # Said before the question, while there is still time to change the metric without an amendment.
    object_to_metric(config.plan)
    declared = declare(
        arguments.config,
        config.plan,
        reason=reason,
        seen_results=arguments.seen_results and arguments.seen_results == "yes",
        ask=lambda: ask_yes_or_no("Has anyone seen these models' scores on the deciding dataset, in any tool?"),
        by=arguments.by,
        timestamp_url=arguments.timestamp_url,
    )
    _say_declared(declared, arguments.config)
    try:
        _write_plan(config, arguments, formats)
    except EvalreportError as error:
        say(f"The plan is on record, but not all its documents were written. Use `evalreport plan`. {error}")
    return 0


def _say_declared(declared: "DeclarationMade", config: Path) -> None:
    from evalreport.audit.declarations import listed

    entry, history = declared.entry, declared.history
    say(f"{entry.kind.capitalize()} {config}, with {entry.plan.primary_metric} as the primary metric.")
    if declared.changes:
        say(f"Changes:{listed(declared.changes)}")
    for change in declared.changed_cases:
        say(f"The cases of {change.dataset} changed: {change.description}.")
    for name in entry.plan.deciding:
        if name not in declared.unread:
            say(f"Pinned {count(entry.pinned[name].cases, 'outcome')} of {name}. No prediction was opened.")
        elif name in entry.pinned:
            say(f"The outcomes of {name} stay pinned as before, since they cannot be read now.")
        else:
            cause = declared.unread[name]
            say(f"The outcomes of {name} are not pinned ({cause.where}: {cause.message}). `amend` can pin them later.")
    say(f"Digest: {entry.digest}")
    if stamp := entry.timestamp:
        say(f"Timestamp: {stamp.time}, from {stamp.authority}")
    if history.status == "after_results":
        seen = "A run has already scored the deciding dataset" if history.looks.entries else "Results were seen"
        say(f"{seen}, so the status is after_results and reports will say so.")
    elif entry.sha256 in history.harmless:
        say("This cannot change the decision, so the plan stays registered.")
    say(f"Commit {declared.path}, and hand the digest to a reviewer for `evalreport verify --expect`.")


def _write_plan(config: pipeline.Config, arguments: Namespace, formats: Collection[str]) -> None:
    from evalreport.audit.standing import Standing

    destination = output.Destination(_folder(arguments), formats, output.Sources.of(config))
    published = output.publish_plan(config.plan, Standing.of(arguments.config, config.plan), destination)
    say_published(published)
    if published.failure:
        raise published.failure


def _folder(arguments: Namespace) -> Path:
    return Path(arguments.out or output.default_folder(arguments.config))
