"""The output folder: where a run's files may go, whose the files there are, and how they are replaced."""

from evalreport.output.destination import Destination, Sources
from evalreport.output.folder import publish
from evalreport.output.names import RESULTS, default_folder, parse_formats
from evalreport.output.ownership import attached_results

__all__ = ["RESULTS", "Destination", "Sources", "attached_results", "default_folder", "parse_formats", "publish"]
