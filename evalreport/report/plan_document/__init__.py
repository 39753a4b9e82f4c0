"""The plan as a document to sign before any result exists. It shows no score."""

from collections.abc import Collection

from evalreport import __version__
from evalreport.audit.standing import Standing
from evalreport.errors import OutputError
from evalreport.plan.model import Plan
from evalreport.report.documents import Rendered
from evalreport.report.formats.data_files import as_json
from evalreport.report.formats.page import fill
from evalreport.report.plan_document import background, record, rule
from evalreport.report.plan_document.terms import Terms
from evalreport.report.words.dates import day
from evalreport.support.phrases import shorten


def render_plan(plan: Plan, standing: Standing, formats: Collection[str]) -> Rendered:
    """The files are keyed by format."""
    terms, time = Terms(plan), standing.declaration.time if standing.declaration else None
    page = fill(
        "plan.html.j2",
        title=f"{shorten(plan.title or 'Model evaluation', 100)}: the plan",
        time=time,
        date=day(time) if time else "Draft",
        version=__version__,
        question=rule.question(terms),
        headline=rule.headline(terms),
        status=record.status(standing),
        first_page=[rule.conditions(terms), rule.outcomes(terms), background.metric(terms)],
        second_page=[
            background.models(terms),
            background.data(terms, standing),
            record.section(standing, rule.headline(terms)),
        ],
        digest=standing.plan.digest,
    )
    files, failure = {"html": page.encode()} if "html" in formats else {}, None
    if "pdf" in formats:
        from evalreport.report.formats.pdf import typeset

        try:
            files["pdf"] = typeset(page, {"plan.json": as_json(standing.plan.root)}, time)
        except OutputError as error:
            failure = error
    return Rendered(files, failure)
