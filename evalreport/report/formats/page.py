"""The report as one HTML page, from which the PDF is typeset too."""

import base64

from jinja2 import Environment, PackageLoader, StrictUndefined

from evalreport.report.layout.widths import layout, pieces
from evalreport.report.sections import outline, standings
from evalreport.report.view import Report
from evalreport.report.words import registration
from evalreport.report.words.front import Front
from evalreport.support.phrases import shorten, without_controls


def html(report: Report) -> str:
    results, trail = report.results, registration.trail(report.results)
    chapters, contents = outline.chapters(report, trail.heading)
    long_names = max(len(report.name(model)) for model in report.verdict.ranking[:10]) > 28
    environment = Environment(
        loader=PackageLoader("evalreport_templates", "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(layout=layout, pieces=pieces)
    environment.filters["base64"] = lambda content: base64.b64encode(content).decode()
    page = environment.get_template("report.html.j2").render(
        title=shorten(results.title or "Model evaluation", 110),
        time=results.audit.time,
        date=results.audit.time and registration.day(results.audit.time),
        version=report.version,
        front=Front.of(report),
        chart=standings.chart(report, 6 if long_names else 10),
        contents=contents,
        sections=chapters,
        trail=trail,
    )
    return without_controls(page)
