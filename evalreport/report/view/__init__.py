"""The results as sentences need them: names, units, digits and colours."""

from evalreport.report.view.dataset import DatasetView
from evalreport.report.view.nulls import known
from evalreport.report.view.report import Report

__all__ = ["DatasetView", "Report", "known"]
