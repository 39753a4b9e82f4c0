"""What each command does, and what it prints. Each imports what it needs, once the config is known to be sound."""

import json
from argparse import Namespace
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import chain
from typing import TYPE_CHECKING

from evalreport import output, pipeline
from evalreport.cli.console import progress, say
from evalreport.cli.declaring import amend, plan, power, register, sign
from evalreport.cli.notes import object_to_metric, say_published
from evalreport.errors import AuditError, ConfigError, DataError, Problem
from evalreport.plan.model import Plan
from evalreport.plan.rules import nearest
from evalreport.support.phrases import count

if TYPE_CHECKING:
    from evalreport.cases.model import Cases


def init(arguments: Namespace) -> int:
    from evalreport.starter.command import start

    start(arguments)
    return 0


def run(arguments: Namespace) -> int:
    formats = output.parse_formats(",".join(arguments.format or ["html,pdf"]))
    config = pipeline.open_config(arguments.config)
    required, models = arguments.require or [], config.plan.models
    if unknown := [name for name in required if name not in models]:
        raise ConfigError(*(Problem(f"there is no model {n!r}", "--require", nearest(n, models)) for n in unknown))
    folder = arguments.out or output.default_folder(arguments.config)
    destination = output.Destination(folder, formats, output.Sources.of(config))
    destination.require_free()
    with progress() as step:
        with pipeline.on_cluster(config, arguments.cluster) as config:
            results = pipeline.run(config, arguments.dataset, progress=step)
        step("Writing the report")
        published = output.publish(results, destination)

    from evalreport.report import terminal

    say(terminal.summary(results).rstrip("\n") + "\n")
    say_published(published)
    for model in required:
        say(f"\n{terminal.requirement(results, model)}")
    if published.failure:
        raise published.failure
    return 0 if set(required) <= set(results.evaluation.decision.qualified) else 1


def check(arguments: Namespace) -> int:
    with pipeline.on_cluster(pipeline.open_config(arguments.config), arguments.cluster) as config:
        _check(config, arguments.dataset)
    return 0


def _check(config: pipeline.Config, dataset: str | None) -> None:
    try:
        with progress() as step:
            datasets = pipeline.check(config, dataset, step)
    except DataError:
        _say_if_audit_stops(config, dataset, [], "The")
        raise
    for cases in datasets:
        excluded = f", {cases.excluded:,} excluded" if cases.excluded else ""
        say(f"{cases.dataset}: {count(cases.size, 'case')}{excluded}, {count(len(config.plan.models), 'model')}")
        if cases.calendar:
            say(f"  The calendar is {cases.calendar.description}.")
        if cases.season:
            period = cases.calendar.period if cases.calendar else "period"
            say(f"  MASE and seasonal naive models use a season of {count(cases.season, period)}.")
        for note in (*cases.exclusions, *cases.adjustments, *cases.notices):
            say(f"  {note.message}")
    if config.plan.costs:
        object_to_metric(config.plan, _median_outcome(config.plan, datasets))
    say("The config and the data are in order. No score was computed and nothing was recorded.")
    _say_if_audit_stops(config, dataset, datasets, "But the")


def _say_if_audit_stops(config: pipeline.Config, dataset: str | None, loaded: Sequence["Cases"], lead: str) -> None:
    try:
        pipeline.require_as_declared(config, dataset, loaded)
    except AuditError as error:
        say(f"{lead} audit would stop a run. {error}")


def verify(arguments: Namespace) -> int:
    config = pipeline.open_config(arguments.config)
    from evalreport.audit.claim import Claim
    from evalreport.audit.verification import Verification

    claim = Claim.read(arguments.results) if arguments.results else None
    checks = Verification(arguments.config, config.plan)
    for line in chain(checks.check_plan(arguments.expect), checks.check_timestamps(arguments.tsa_cert)):
        say(line)

    def load(plan: Plan, names: list[str]) -> Sequence["Cases"]:
        with progress() as step:
            return pipeline.load(replace(config, plan=plan), names, None, step)

    with pipeline.on_cluster(config, None if arguments.plan_only else arguments.cluster) as config:
        for line in checks.check_without_data(claim) if arguments.plan_only else checks.recompute(claim, load):
            say(line)
    say("Verified.")
    return 0


def metrics(arguments: Namespace) -> int:
    from evalreport.report import terminal

    say(terminal.metric_help(arguments.name).rstrip("\n"))
    return 0


def schema(arguments: Namespace) -> int:
    draft = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    if arguments.results:
        from evalreport.results.evaluation import Evaluation

        described = Evaluation.model_json_schema(mode="serialization") | {"title": "evalreport results"}
    else:
        described = Plan.model_json_schema() | {"title": "evalreport config"}
    say(json.dumps(draft | described, indent=2))
    return 0


def _median_outcome(plan: Plan, datasets: Sequence["Cases"]) -> float:
    """The smallest among the datasets that decide, as in a run."""
    from evalreport.analysis.diagnostics.outcomes import median_outcome

    deciding = [cases for cases in datasets if cases.dataset in plan.deciding] or datasets
    return min(abs(median_outcome(cases.samples())) for cases in deciding)


COMMANDS: dict[str, Callable[[Namespace], int]] = {
    command.__name__: command
    for command in (init, run, check, plan, power, register, amend, sign, verify, metrics, schema)
}
