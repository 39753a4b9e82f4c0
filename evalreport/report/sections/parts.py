"""Cells and lines that several sections share."""

from collections.abc import Sequence

from evalreport.report.blocks import Cell
from evalreport.report.charts import Line
from evalreport.report.digits import Digits
from evalreport.report.view import Json, Report


def model_cell(report: Report, model: str) -> Cell:
    name, role = report.name(model), report.role(model)
    return Cell(f"{name} ({role})" if role else name, colour=report.colour(model))


def estimate_cell(digits: Digits, estimate: Json, strong: bool = False) -> Cell:
    if estimate["value"] is None:
        return Cell("undefined")
    return Cell(digits(estimate["value"]), digits.span(estimate.get("low"), estimate.get("high")), strong)


def model_line(report: Report, model: str, y: Sequence[float | None]) -> Line:
    return Line(report.name(model), report.colour(model), y)
