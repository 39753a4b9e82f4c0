"""Rewrites the catalogue at the end of docs/metrics.md from the metrics' records."""

from pathlib import Path

from evalreport.metrics.catalogue import METRICS
from evalreport.report.terminal import describe

PAGE = Path(__file__).parent.parent / "docs" / "metrics.md"


def with_catalogue(page: str) -> str:
    entries = [
        f"### `{key}`: {metric.words.name}\n\n`{metric.words.formula}`\n\n{describe(metric)}\n"
        for key, metric in METRICS.items()
    ]
    return "\n".join([page.partition("\n### ")[0], *entries])


if __name__ == "__main__":
    PAGE.write_text(with_catalogue(PAGE.read_text(encoding="utf-8")), encoding="utf-8")
