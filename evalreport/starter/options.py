"""The options of `init`, each of which answers a question that the files may leave open."""

from argparse import ArgumentParser, ArgumentTypeError
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Given:
    """The command's options. `none` as a column says that there is no such column."""

    files: list[Path]
    out: Path
    outcomes: Path | None
    history: Path | None
    attributes: Path | None
    where: list[tuple[str, str]] | None
    interval: float | None
    levels: str | None
    fallback: str | None
    actual: str | None
    model: list[str] | None
    model_column: str | None
    id: list[str] | None
    time: str | None
    group: str | None
    match: str | None
    missing: str | None
    absent: str | None
    encoding: str | None
    sheet: str | None


def _condition(text: str) -> tuple[str, str]:
    column, _, value = text.partition("=")
    if not column or not value.strip("."):
        raise ArgumentTypeError("write a column and a value, as in target=deaths")
    return column, value


def _percentage(text: str) -> float:
    with suppress(ValueError):
        if 1 <= (percent := float(text.removesuffix("%"))) < 100:
            return percent
    raise ArgumentTypeError("write a percentage under 100, such as 80")


def add_options(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("files", nargs="+", type=Path, metavar="FILE", help="files, folders or patterns of outcomes and predictions")
    add("--out", type=Path, default=Path("config.yaml"), metavar="FILE", help="the new config (default: config.yaml)")
    add = parser.add_argument_group("to settle or correct a guess").add_argument
    add("--outcomes", type=Path, metavar="FILE", help="the file of outcomes")
    add("--history", type=Path, metavar="FILE", help="the file of past outcomes, for MASE and naive models")
    add("--attributes", type=Path, metavar="FILE", help="a file with a row for each series, for segments and levels")
    add("--where", action="append", type=_condition, metavar="COLUMN=VALUE", help="keep these rows: A, A,B or FROM..TO")
    add("--actual", metavar="COLUMN", help="the column of outcomes")
    add("--model", action="append", metavar="COLUMN", help="a column of predictions; repeat it for each")
    add("--model-column", metavar="COLUMN", help="in a long table, the column that names the model, or none")
    add("--id", action="append", metavar="COLUMN", help="a column that identifies a case; repeat it for each")
    add("--time", metavar="COLUMN", help="the time that each prediction is for, or none")
    add("--group", metavar="COLUMN", help="the series, store or patient, or none")
    add("--match", type=str.lower, choices=("id", "position"), help="position: no ids, and rows in the same order")
    add("--missing", type=str.lower, choices=("error", "common"), help="common: score only the cases that all have")
    add("--fallback", metavar="MODEL", help="the model whose forecasts fill the gaps of the others")
    add("--absent", type=str.lower, choices=("zero",), help="zero: a forecast with no row of outcomes had 0")
    add("--interval", type=_percentage, metavar="PERCENT", help="the interval that lower and upper columns bound")
    add("--levels", type=str.lower, choices=("yes", "no"), help="whether to score sums too, such as the total")
    add("--encoding", metavar="NAME", help="the files' text encoding (default: UTF-8)")
    add("--sheet", metavar="NAME", help="the workbooks' sheet")
