"""summary.md: page one, for a pull request."""

import re
from collections.abc import Sequence

from evalreport.report.view import Report
from evalreport.report.view.names import reads_as_prose
from evalreport.report.words.front import Front
from evalreport.report.words.leaderboard import Leaderboard
from evalreport.report.words.registration import signatures
from evalreport.support.phrases import isolated, sentences, with_names, without_controls

_MARKUP = re.compile(r"[\\`*_\[\]<>|#~$&!{}]|:(?=\S)|(?<=www)\.|^[-+=]|(?<=^\d)[.)](?= )")


def summary(report: Report) -> str:
    front, standings = Front.of(report), Leaderboard(report, 10)
    rows = [
        (
            sentences(standings.title(m), standings.remark(m) and f"– {standings.remark(m)}"),
            standings.score(m),
            sentences(*standings.gap(m)),
        )
        for m in standings.shown
    ]
    headers = ["Model", standings.score_heading]
    if len(rows) > 1:
        headers.append(standings.gap_label)
    alignments = ["--:" for _ in headers[1:]]
    table = [_row(headers), f"|:--|{'|'.join(alignments)}|", *(_row(row[: len(headers)]) for row in rows)]
    paragraphs = [
        f"## {_text(front.question)}",
        f"**{_text(front.headline)}**",
        *map(_text, front.paragraphs),
        *(f"**{_text(catch.lead)}** {_text(catch.text)}" for catch in front.catches),
        "\n".join(table),
        _text(sentences(standings.definition, standings.key, standings.note)),
        *(f"**{asked.question} {asked.short}** {_text(asked.text)}" for asked in front.questions),
        _text(front.pointer),
        *map(_text, signatures(report.results)),
        f"Made by evalreport {report.version}.",
    ]
    return "\n\n".join(filter(None, paragraphs)) + "\n"


def _row(cells: Sequence[str]) -> str:
    return f"| {' | '.join(map(_text, cells))} |"


def _text(text: str) -> str:
    return with_names(" ".join(text.split()), _name, _escaped)


def _name(name: str) -> str:
    return f"“{name}”" if reads_as_prose(name) else f"*{isolated(_escaped(name))}*"


def _escaped(text: str) -> str:
    escaped = _MARKUP.sub(r"\\\g<0>", without_controls(text))
    return escaped.replace("@", "@\N{WORD JOINER}")  # or a code host would notify whoever has that name
