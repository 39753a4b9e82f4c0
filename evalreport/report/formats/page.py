"""The report as one HTML page, from which the PDF is typeset too."""

import base64
import re

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from evalreport.report.layout.charts import Plot
from evalreport.report.layout.drawing import svg
from evalreport.report.layout.widths import layout, pieces
from evalreport.report.sections import outline, standings
from evalreport.report.view import Report
from evalreport.report.view.names import reads_as_prose
from evalreport.report.words import registration
from evalreport.report.words.dates import day
from evalreport.report.words.front import Front
from evalreport.support.phrases import shorten, unmarked, without_controls

_LONGEST_WHOLE = 24  # a longer name may be broken at a hyphen
_NAME = re.compile("\u2068((?:[^<\u2068\u2069]|<wbr>)*)\u2069")
_DAY = r"\(?\d{1,2} [A-Z][a-z]{2,8}(?= \d{4})"
_RATE = r"[A-Za-z]{1,8}/[A-Za-z]{1,8}[.,:]?(?!\S)"
_SHORT_END = r"[\w%.,−]{1,12} [\w%.,−]{1,9}$"
_IN_THE_BODY = re.compile(f"\u2068[^\u2069]*\u2069|(?<= )({_DAY}|{_RATE})")  # a name is passed over
_ON_PAGE_ONE = re.compile(f"\u2068[^\u2069]*\u2069|(?<= )({_DAY}|{_RATE}|{_SHORT_END})")
_TAG_WITH_A_NAME = re.compile("<[^<>\u2068]*\u2068[^<>]*>")


def html(report: Report) -> str:
    results, trail = report.results, registration.trail(report.results)
    front = Front.of(report)
    chapters = outline.chapters(report, front, trail.heading)
    long_names = max(len(report.name(model)) for model in report.verdict.ranking[:10]) > 28
    return fill(
        "report.html.j2",
        title=shorten(results.title or "Model evaluation", 110),
        time=results.audit.time,
        date=results.audit.time and day(results.audit.time),
        version=report.version,
        front=front,
        chart=standings.chart(report, 6 if long_names else 10),
        sections=chapters,
        trail=trail,
    )


def fill(template: str, **values: object) -> str:
    """A template that extends document.html.j2, with each isolated name in an element of its own."""
    environment = Environment(
        loader=PackageLoader("evalreport_templates", "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        optimized=False,  # folding constants gains nothing in one rendering
    )
    environment.filters.update(layout=layout, pieces=pieces, image=_image, unbroken=_unbroken)
    page = environment.get_template(template).render(values)
    page = _TAG_WITH_A_NAME.sub(lambda tag: unmarked(tag[0]), page)
    return without_controls(_NAME.sub(lambda name: _set_apart(name[1]), page))


def _unbroken(text: str, on_page_one: bool = False) -> str:
    """Keeps whole a day and its month, a unit such as EUR/MWh, and on page one a paragraph's last two words.

    A no-break space would spoil the PDF's text for searching.
    """
    page, done = Markup(), 0
    for found in (_ON_PAGE_ONE if on_page_one else _IN_THE_BODY).finditer(text):
        if found[1]:
            page += Markup('{}<span class="unbroken">{}</span>').format(text[done : found.start()], found[1])
            done = found.end()
    return page + text[done:]


def _set_apart(name: str) -> str:
    """`name` is already escaped."""
    if reads_as_prose(name):
        return f'<bdi class="word">{name}</bdi>'
    return f'<bdi class="whole">{name}</bdi>' if "-" in name and len(name) <= _LONGEST_WHOLE else f"<bdi>{name}</bdi>"


def _image(plot: Plot, wide: bool) -> str:
    return f"data:image/svg+xml;base64,{base64.b64encode(svg(plot, wide).encode()).decode()}"
