"""What several commands have to say."""

from evalreport.cli.console import say
from evalreport.output import PLANS, Published
from evalreport.plan.model import Plan


def object_to_metric(plan: Plan, median_outcome: float | None = None) -> None:
    from evalreport.plan.metric_choice import objection

    if sentence := objection(plan, median_outcome):
        say(f"Note: {sentence}")


def say_published(published: Published) -> None:
    for path in published.written:
        say(f"Wrote {path}")
    for path in published.removed:
        say(f"Removed {path}, which showed {'another plan' if path.name in PLANS.values() else 'earlier results'}")
    for path in published.kept:
        say(f"Kept the earlier {path.name} as {path}, in case it was edited")
    for path in published.outdated:
        what = "this plan" if path.name in PLANS.values() else "these results"
        say(f"Left {path} alone, as a file of your own. It does not show {what}")
