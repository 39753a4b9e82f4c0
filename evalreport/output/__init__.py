"""The output folder: where a run's files may go, whose the files there are, and how they are replaced."""

from evalreport.output.destination import Destination, Sources
from evalreport.output.folder import Published, publish, publish_plan
from evalreport.output.names import DOCUMENTS, PLANS, RESULTS, default_folder, parse_formats, parse_plan_formats
from evalreport.output.ownership import attached_results

__all__ = [
    "DOCUMENTS",
    "PLANS",
    "RESULTS",
    "Destination",
    "Published",
    "Sources",
    "attached_results",
    "default_folder",
    "parse_formats",
    "parse_plan_formats",
    "publish",
    "publish_plan",
]
