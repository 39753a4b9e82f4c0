"""The errors that users see. Each carries every problem found, and its exit code."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Problem:
    """What is wrong, where (a file with its line or row), and what to do about it."""

    message: str
    where: str = ""
    remedy: str = ""

    def __str__(self) -> str:
        text = f"{self.where}: {self.message}" if self.where else self.message
        return f"{text}\n  {self.remedy}" if self.remedy else text


class EvalreportError(Exception):
    exit_code: int

    def __init__(self, *problems: Problem) -> None:
        super().__init__(*problems)
        self.problems = tuple(dict.fromkeys(problems))

    def __str__(self) -> str:
        return "\n".join(map(str, self.problems))


class ConfigError(EvalreportError):
    """The command line or the config is wrong."""

    exit_code = 2


class DataError(EvalreportError):
    """The data is unreadable or misaligned, or the primary metric is undefined on it."""

    exit_code = 3


class AuditError(EvalreportError):
    """The plan changed without an amendment, the ledger is damaged, or verification found a mismatch."""

    exit_code = 4


class OutputError(EvalreportError):
    """The output cannot be made."""

    exit_code = 5
