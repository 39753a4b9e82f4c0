"""Cells and lines that several sections share."""

from collections.abc import Sequence

from evalreport.report.layout.blocks import Cell, Header, NumberHeader
from evalreport.report.layout.charts import Line
from evalreport.report.layout.widths import unmarked
from evalreport.report.view import DatasetView, Report
from evalreport.report.words.digits import Digits
from evalreport.results.base import Score


def model_cell(report: Report, model: str) -> Cell:
    name, role = report.name(model), report.role(model)
    return Cell(f"{name} ({role})" if role else name, colour=report.colour(model))


def estimate_cell(digits: Digits, estimate: Score, strong: bool = False) -> Cell:
    if estimate.value is None:
        return Cell("undefined")
    return Cell(digits(estimate.value), digits.span(estimate.low, estimate.high), strong)


def model_headers(dataset: DatasetView) -> list[Header]:
    report = dataset.report
    return [NumberHeader(report.name(model), colour=report.colour(model)) for model in dataset.featured]


def model_line(report: Report, model: str, y: Sequence[float | None]) -> Line:
    return Line(unmarked(report.name(model)), report.colour(model), y)
