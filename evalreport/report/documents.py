"""Results to the bytes of each output file. Each format's libraries load only if it is asked for."""

from collections.abc import Collection
from dataclasses import dataclass

from evalreport.errors import OutputError
from evalreport.report.formats.data_files import as_json, scores_csv
from evalreport.results.evaluation import ResultsFile

FILES = {"html": "report.html", "pdf": "report.pdf", "md": "summary.md"}


@dataclass(frozen=True)
class Rendered:
    files: dict[str, bytes]
    failure: OutputError | None  # why the PDF is not among the files


def render(file: ResultsFile, formats: Collection[str]) -> Rendered:
    from evalreport.report.view import Report

    results = file.evaluation
    files = {"results.json": as_json(file.content), "metrics.csv": scores_csv(results)}
    report, failure = Report(results), None
    if "html" in formats or "pdf" in formats:
        from evalreport.report.formats.page import html

        page = html(report)
        if "html" in formats:
            files[FILES["html"]] = page.encode()
        if "pdf" in formats:
            from evalreport.report.formats.pdf import typeset

            attachments = {"results.json": files["results.json"], "plan.json": as_json(results.plan)}
            try:
                files[FILES["pdf"]] = typeset(page, attachments, results.audit.time)
            except OutputError as error:
                failure = error
    if "md" in formats:
        from evalreport.report.formats.markdown import summary

        files[FILES["md"]] = summary(report).encode()
    return Rendered(files, failure)
