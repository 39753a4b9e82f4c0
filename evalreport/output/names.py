"""What a run's folder, files and formats are called."""

from collections.abc import Iterable
from pathlib import Path

from evalreport.errors import ConfigError, Problem

RESULTS = "results.json"
SCORES = "metrics.csv"
DOCUMENTS = {"html": "report.html", "pdf": "report.pdf", "md": "summary.md"}
EVERY_FILE = (RESULTS, SCORES, *DOCUMENTS.values())
PLANS = {"html": "plan.html", "pdf": "plan.pdf"}


def default_folder(config: Path) -> Path:
    return Path("reports", config.stem)


def parse_formats(formats: str | Iterable[str]) -> list[str]:
    """The documents to make. `json` names none, since results.json is always written."""
    return _chosen(formats, DOCUMENTS, "json")


def parse_plan_formats(formats: str) -> list[str]:
    return _chosen(formats, PLANS, "none")


def _chosen(formats: str | Iterable[str], documents: Iterable[str], nothing: str) -> list[str]:
    known = (*documents, nothing)
    names = [name.strip().lower() for name in (formats.split(",") if isinstance(formats, str) else formats)]
    remedy = f"Choose from {', '.join(known)}, with commas between them."
    if unknown := [name for name in names if name not in known]:
        raise ConfigError(*(Problem(f"{name!r} is not a format", remedy=remedy) for name in unknown))
    return [name for name in documents if name in names]
