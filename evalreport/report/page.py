"""The report as one HTML page, from which the PDF is typeset too."""

import base64
from dataclasses import replace

from jinja2 import Environment, PackageLoader, StrictUndefined

from evalreport.report import audit_words
from evalreport.report.blocks import Section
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
from evalreport.report.widths import layout, pieces
from evalreport.report.words.front import Front
from evalreport.support.phrases import shorten, without_controls

_DETAILED_DATASETS = 12


def html(report: Report) -> str:
    results, trail = report.results, audit_words.trail(report.results)
    detailed = list(dict.fromkeys([*report.deciding, *report.datasets.values()]))[:_DETAILED_DATASETS]
    several = len(report.datasets) > 1
    sections = [overview.section(report, len(detailed))] if several else []
    sections.append(metric.section(report))
    contents = [(number, section.topic) for number, section in enumerate(sections, 1)]
    for dataset in detailed:
        own = [replace(one, topic=f"{dataset.name}: {one.topic}") if several else one for one in _sections_of(dataset)]
        entries = [dataset.name] if len(detailed) > 2 else [section.topic for section in own]
        contents += enumerate(entries, len(sections) + 1)
        sections += own
    audit = Section("Audit trail", trail.heading, template="sections/audit.html.j2")
    for closing in (audit, limits.section(report), appendix.section(report)):
        sections.append(closing)
        contents.append((len(sections), closing.topic))

    long_names = max(len(report.name(model)) for model in report.verdict["ranking"][:10]) > 28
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
        title=shorten(results["title"] or "Model evaluation", 110),
        time=results["audit"]["time"],
        date=results["audit"]["time"] and audit_words.day(results["audit"]["time"]),
        version=results["audit"]["versions"]["evalreport"],
        front=Front.of(report),
        chart=standings.chart(report, 6 if long_names else 10),
        contents=contents,
        sections=sections,
        trail=trail,
    )
    return without_controls(page)


def _sections_of(dataset: Dataset) -> list[Section]:
    return [
        scores.section(dataset),
        *([ranking.section(dataset)] if len(dataset.ranking) > 1 else []),
        *([costs.section(dataset)] if "cost" in dataset.sensitivity["leaders"] else []),
        misses.section(dataset),
        cases.section(dataset),
    ]
