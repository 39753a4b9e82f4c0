"""summary.md: page one, for a pull request."""

import re

from evalreport.report.view import Report
from evalreport.report.words.front import Front
from evalreport.report.words.standings import Standings
from evalreport.support.phrases import sentences, without_controls

_MARKUP = re.compile(r"[\\`*_\[\]<>|#~$&!{}]|:(?=\S)|(?<=www)\.|^[-+=]|(?<=^\d)[.)](?= )")


def summary(report: Report) -> str:
    front, standings = Front.of(report), Standings(report, 10)
    rows = [
        (
            sentences(report.name(m), report.role(m) and f"({report.role(m)})"),
            standings.score(m),
            sentences(*standings.gap(m)),
        )
        for m in standings.shown
    ]
    width = 3 if len(rows) > 1 else 2
    table = [_row(("Model", standings.score_heading, standings.gap_label)[:width]), "|:--" + "|--:" * (width - 1) + "|"]
    intervals = f"Brackets are {report.confidence} intervals." * any("(" in row[2] for row in rows)
    paragraphs = [
        f"## {_text(front.question)}",
        f"**{_text(front.headline)}**",
        *map(_text, front.paragraphs),
        "\n".join(table + [_row(row[:width]) for row in rows]),
        _text(sentences(f"{report.metric.label} is {report.metric.words.meaning}.", intervals, standings.omitted)),
        *(f"**{asked.question} {asked.short}** {_text(asked.text)}" for asked in front.questions),
        "\n".join(f"- {_text(caution)}" for caution in front.cautions),
        f"Made by evalreport {report.results['audit']['versions']['evalreport']}.",
    ]
    return "\n\n".join(filter(None, paragraphs)) + "\n"


def _row(cells: tuple[str, ...]) -> str:
    return f"| {' | '.join(map(_text, cells))} |"


def _text(text: str) -> str:
    escaped = _MARKUP.sub(r"\\\g<0>", " ".join(without_controls(text).split()))
    return escaped.replace("@", "@\N{WORD JOINER}")  # or a code host would notify whoever has that name
