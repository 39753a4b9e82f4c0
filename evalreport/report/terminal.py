"""What the commands print: the verdict, the gate's reason, and the metrics in words."""

import textwrap
from collections.abc import Sequence

from rich.cells import cell_len

from evalreport.errors import ConfigError, Problem
from evalreport.metrics.catalogue import METRICS
from evalreport.metrics.record import Metric
from evalreport.plan.rules import nearest
from evalreport.report.view import Report
from evalreport.report.words import requirement as gate
from evalreport.report.words.front import Front
from evalreport.report.words.leaderboard import Leaderboard
from evalreport.results.evaluation import ResultsFile
from evalreport.support.phrases import isolated, sentences, with_names, without_controls

_WIDTH = 100
_NUMBER_COLUMNS = (1, 2)


def summary(results: ResultsFile) -> str:
    report = Report(results.evaluation)
    front, standings = Front.of(report), Leaderboard(report, 10)
    rows = [("", standings.score_heading, standings.gap_label if len(standings.shown) > 1 else "", "", "")]
    rows += [
        (standings.title(model), standings.score(model), *standings.gap(model), standings.remark(model))
        for model in standings.shown
    ]
    paragraphs = [
        _wrap(front.question),
        "\n".join(map(_wrap, (front.headline, *front.paragraphs))),
        *(_wrap(f"{catch.lead} {catch.text}") for catch in front.catches),
        "\n".join(filter(None, [_table(rows), _wrap(sentences(standings.definition, standings.key, standings.note))])),
        "\n".join(_wrap(f"{asked.question} {asked.short} {asked.text}") for asked in front.questions),
        _wrap(front.pointer),
    ]
    return "\n\n".join(filter(None, paragraphs))


def requirement(results: ResultsFile, model: str) -> str:
    return _plain(gate.requirement(Report(results.evaluation), model))


def metric_help(name: str | None) -> str:
    if name is None:
        width = max(map(len, METRICS)) + 2
        lines = [
            _wrap(f"{metric.key:<{width}}{metric.words.name}; fits when {metric.words.fits}", " " if width else "")
            for metric in METRICS.values()
        ]
        return "\n".join([*lines, "", "`evalreport metrics NAME` describes one in full."])
    if name.lower() not in METRICS:
        raise ConfigError(Problem(f"there is no metric {name!r}", remedy=nearest(name, METRICS)))
    metric = METRICS[name.lower()]
    formula = f"Formula: {metric.words.formula}, where y is the actual, p the prediction and e = y − p."
    return "\n\n".join(map(_wrap, (f"{metric.key}: {metric.words.name}", describe(metric), formula)))


def describe(metric: Metric) -> str:
    words = metric.words
    return sentences(
        f"It is {words.meaning}.",
        f"It ranks models as {METRICS[metric.ranks_as].term} does." if metric.ranks_as else "",
        f"{'Higher' if metric.higher_is_better else 'Lower'} is better." if metric.ranks else "",
        f"It fits when {words.fits}, and it rewards {words.rewards}.",
        words.caution,
        words.undefined and f"It is undefined when {words.undefined}.",
    )


def _wrap(text: str, indent: str = "") -> str:
    return textwrap.fill(_plain(text), _WIDTH, subsequent_indent=indent, break_on_hyphens=False, break_long_words=False)


def _plain(text: str) -> str:
    return with_names(text, lambda name: f"“{isolated(name)}”", without_controls)


def _table(rows: Sequence[tuple[str, ...]]) -> str:
    """Rich's own tables take longer to import than the page takes to draw."""
    texts = [[with_names(cell, isolated, without_controls) for cell in row] for row in rows]
    widths = [max(map(cell_len, column)) for column in zip(*texts, strict=True)]

    def padded(text: str, column: int) -> str:
        room = " " * (widths[column] - cell_len(text))
        return room + text if column in _NUMBER_COLUMNS else text + room

    lines = ("  ".join(padded(text, column) for column, text in enumerate(row)) for row in texts)
    return "\n".join(f"  {line}".rstrip() for line in lines)
