"""What each command does, and what it prints. Each imports what it needs, once the config is known to be sound."""

import json
from argparse import Namespace
from collections.abc import Callable

from evalreport import output, pipeline
from evalreport.console import progress, say
from evalreport.errors import ConfigError, Problem
from evalreport.plan.model import Plan
from evalreport.plan.rules import nearest
from evalreport.report import terminal


def run(arguments: Namespace) -> int:
    formats = output.parse_formats(",".join(arguments.format or ["html,pdf"]))
    config = pipeline.open_config(arguments.config)
    required, models = arguments.require or [], config.plan.models
    if unknown := [name for name in required if name not in models]:
        raise ConfigError(*(Problem(f"there is no model {n!r}", "--require", nearest(n, models)) for n in unknown))
    with progress() as step:
        results = pipeline.run(config, arguments.dataset, progress=step)
        step("Writing the report")
        published = output.publish(results, arguments.out or output.default_folder(arguments.config), formats)

    say(terminal.summary(results).rstrip("\n") + "\n")
    for path in published.written:
        say(f"Wrote {path}")
    for path in published.removed:
        say(f"Removed {path}, which showed earlier results")
    for model in required:
        say(f"\n{terminal.requirement(results, model)}")
    if published.failure:
        raise published.failure
    return 0 if set(required) <= set(results["decision"]["qualified"]) else 1


def check(arguments: Namespace) -> int:
    config = pipeline.open_config(arguments.config)
    with progress() as step:
        datasets = pipeline.check(config, arguments.dataset, step)
    for cases in datasets:
        excluded = f", {cases.excluded:,} excluded" if cases.excluded else ""
        say(f"{cases.dataset}: {len(cases.sample):,} cases{excluded}, {len(config.plan.models):,} models")
        for note in (*cases.exclusions, *cases.adjustments, *cases.notices):
            say(f"  {note.message}")
    _object_to_metric(config.plan)
    say("The config and the data are in order. No score was computed and nothing was recorded.")
    return 0


def metrics(arguments: Namespace) -> int:
    say(terminal.metric_help(arguments.name).rstrip("\n"))
    return 0


def schema(arguments: Namespace) -> int:
    draft = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    say(json.dumps(draft | Plan.model_json_schema() | {"title": "evalreport config"}, indent=2))
    return 0


def _object_to_metric(plan: Plan) -> None:
    from evalreport.metrics.choice import objection

    if sentence := objection(plan):
        say(f"Note: {sentence}")


COMMANDS: dict[str, Callable[[Namespace], int]] = {
    command.__name__: command for command in (run, check, metrics, schema)
}
