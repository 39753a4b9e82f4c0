"""The report as one HTML page, from which the PDF is typeset too."""

import base64

from jinja2 import Environment, PackageLoader, StrictUndefined

from evalreport.report import audit_words
from evalreport.report.blocks import Section
from evalreport.report.phrases import plain, shorten
from evalreport.report.sections import (
    appendix,
    cases,
    costs,
    limits,
    metric,
    misses,
    overview,
    ranking,
    scores,
    standings,
)
from evalreport.report.view import Dataset, Report
from evalreport.report.widths import layout
from evalreport.report.words.front import Front

_DETAILED_DATASETS = 12


def html(report: Report) -> str:
    results, trail = report.results, audit_words.trail(report.results)
    detailed = list(dict.fromkeys([*report.deciding, *report.datasets.values()]))[:_DETAILED_DATASETS]
    several = len(report.datasets) > 1
    sections = [overview.section(report, len(detailed))] if several else []
    sections.append(metric.section(report))
    for dataset in detailed:
        for section in _sections_of(dataset):
            topic = f"{dataset.name}: {section.topic}" if several else section.topic
            sections.append(Section(topic, section.heading, section.blocks))
    audit = Section("Audit trail", trail.heading, template="sections/audit.html.j2")
    sections += [audit, limits.section(report), appendix.section(report)]

    long_names = max(len(report.name(model)) for model in report.verdict["ranking"][:10]) > 28
    environment = Environment(
        loader=PackageLoader("evalreport_templates", "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["layout"] = layout
    environment.filters["base64"] = lambda content: base64.b64encode(content).decode()
    page = environment.get_template("report.html.j2").render(
        title=shorten(results["title"] or "Model evaluation", 110),
        time=results["audit"]["time"],
        date=results["audit"]["time"] and audit_words.day(results["audit"]["time"]),
        version=results["audit"]["versions"]["evalreport"],
        front=Front.of(report),
        chart=standings.chart(report, 6 if long_names else 9),
        sections=sections,
        trail=trail,
    )
    return plain(page)


def _sections_of(dataset: Dataset) -> list[Section]:
    return [
        scores.section(dataset),
        *([ranking.section(dataset)] if len(dataset.ranking) > 1 else []),
        *([costs.section(dataset)] if "cost" in dataset.sensitivity["leaders"] else []),
        misses.section(dataset),
        cases.section(dataset),
    ]
