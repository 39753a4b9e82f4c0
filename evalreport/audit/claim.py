"""A results file that is put forward for checking. It may have been edited in any way, so it stays JSON."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import JsonValue

from evalreport.errors import AuditError, ConfigError, Problem
from evalreport.output import attached_results
from evalreport.plan.canonical import digest
from evalreport.results.audit import SignOff
from evalreport.results.evaluation import ResultsFile

_FROM_LEDGER = ("registration", "audit", "plan")


@dataclass(frozen=True)
class Claim:
    path: Path
    results: dict[str, JsonValue]
    entry: str | None  # the run that it says it comes from

    @classmethod
    def read(cls, path: Path) -> "Claim":
        try:
            content = path.read_bytes()
        except OSError as error:
            raise ConfigError(Problem(f"the results cannot be read: {error.strerror}", str(path))) from None
        try:
            is_pdf = content.startswith(b"%PDF")
            results = json.loads((attached_results(content) or b"") if is_pdf else content)
            digest(results)  # refuses NaN
            if isinstance(entry := results["audit"]["entry"], str | None):
                return cls(path, results, entry)
        except (ValueError, KeyError, TypeError, RecursionError):
            pass
        remedy = "Give the results.json or the report.pdf, as the run wrote it."
        raise AuditError(Problem("this file holds no whole results of evalreport", str(path), remedy))

    @property
    def comparison(self) -> dict[str, JsonValue]:
        return {key: value for key, value in self.results.items() if key not in _FROM_LEDGER}

    @property
    def signatures(self) -> list[JsonValue]:
        audit = self.results["audit"]
        listed = audit.get("signatures") if isinstance(audit, dict) else None
        return listed if isinstance(listed, list) else []

    def with_signatures(self, signatures: list[SignOff]) -> ResultsFile:
        content: dict[str, Any] = self.results
        listed = [one.model_dump(mode="json") for one in signatures]
        return ResultsFile(content | {"audit": content["audit"] | {"signatures": listed}})

    @property
    def caveat(self) -> str:
        is_pdf = self.path.suffix.lower() == ".pdf"
        return " That is its attached results.json; the printed pages are not compared." if is_pdf else ""
