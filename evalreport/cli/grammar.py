"""The command line's grammar and exit codes. It imports nothing heavy, so that help comes at once."""

import argparse
import io
import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NoReturn

from evalreport import __version__
from evalreport.errors import EvalreportError
from evalreport.starter.options import add_options

_OVERVIEW = """\
examples:
  evalreport init outcomes.csv predictions/*.csv     write a config from your files
  evalreport check config.yaml                       is everything in order? Shows no score
  evalreport register config.yaml --seen-results no  fix the plan before looking
  evalreport run config.yaml                         compare the models and write the report
  evalreport plan config.yaml                        write the plan to sign, with no score
  evalreport verify config.yaml                      recompute a recorded run

the smallest config:
  decision: {primary_metric: mae}
  datasets:
    orders: {path: orders.csv, actual: minutes}
  models: [model_a, model_b]

exit codes:
  0 done                   2 the command or config is wrong   4 the audit fails
  1 --require was not met  3 the data is wrong                5 the output cannot be made
  70 a fault in evalreport itself
"""
_INTERNAL_FAULT = 70  # EX_SOFTWARE. Python's own 1 would tell a gate that the model failed


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        from evalreport.cli.console import complain

        complain(f"{self.prog}: {message}\nSee `{self.prog} --help`.")
        self.exit(2)


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(
        prog="evalreport",
        description="Choose between regression or forecast models, and defend the choice.",
        epilog=_OVERVIEW,
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    parser.add_argument("--version", action="version", version=f"evalreport {__version__}")
    commands = parser.add_subparsers(dest="command", title="commands", metavar="COMMAND")

    def command(name: str, purpose: str, *examples: str, config: bool = True) -> argparse.ArgumentParser:
        added = commands.add_parser(
            name,
            help=purpose.replace("%", "%%"),
            description=f"{purpose[0].upper()}{purpose[1:]}.",
            epilog="examples:\n" + "\n".join(f"  evalreport {name} {example}".rstrip() for example in examples),
            formatter_class=argparse.RawDescriptionHelpFormatter,
            allow_abbrev=False,
        )
        if config:
            added.add_argument("config", type=Path, metavar="CONFIG", help="the YAML config")
        return added

    examples = ("backtest.csv", "outcomes.csv predictions/*.csv --actual minutes --out delivery.yaml")
    add_options(command("init", "write a config from your files, and show no score", *examples, config=False))

    run = command(
        "run",
        "compare the models and write the report",
        "config.yaml",
        "config.yaml --dataset validation --format html",
        "config.yaml --format md --require boosted",
    )
    run.add_argument(
        "--format",
        action="append",
        metavar="LIST",
        help="the documents: html, pdf, md, or json for none (default: html,pdf)",
    )
    run.add_argument("--require", action="append", metavar="MODEL", help="exit with 1 unless this model qualifies")
    check = command("check", "check the config and the data, and show no score", "config.yaml")
    for opening in (run, check):
        opening.add_argument("--dataset", metavar="NAME", help="open only this dataset, such as the validation set")

    power = command(
        "power",
        "from a pilot, say how much data gives an 80% chance of a decision",
        "config.yaml --dataset validation --gain 5%",
    )
    power.add_argument("--dataset", required=True, metavar="NAME", help="the pilot; it is scored, and that is recorded")
    power.add_argument("--gain", required=True, help="the true gain to suppose: 5%%, or a number in the metric's unit")

    plan = command("plan", "write the plan as a document to sign, with no score", "config.yaml")
    register = command(
        "register",
        "record the plan before looking, and print its digest",
        "config.yaml --seen-results no --by 'Pricing team'",
    )
    amend = command(
        "amend",
        "record a change to a registered plan",
        "config.yaml --reason 'Vouchers now start at 15 minutes' --seen-results no",
    )
    amend.add_argument("--reason", required=True, metavar="TEXT", help="why the plan changed; the report quotes it")
    for declaring in (register, amend):
        declaring.add_argument(
            "--seen-results",
            type=str.lower,
            choices=("yes", "no"),
            help="whether anyone has seen scores on the deciding dataset, in any tool (asked on a terminal)",
        )
        declaring.add_argument("--by", metavar="NAME", help="who declares this")
        declaring.add_argument(
            "--timestamp-url", metavar="URL", help="an RFC 3161 authority to date the plan; it is sent only the digest"
        )

    sign = command(
        "sign",
        "record who approves or rejects the latest results, and print it in the report",
        "config.yaml --by NAME --role 'Head of model risk' --decision approve --conditions 'Review in March'",
    )
    sign.add_argument("--by", required=True, metavar="NAME", help="who signs")
    sign.add_argument("--role", required=True, metavar="TEXT", help="in what capacity")
    sign.add_argument("--decision", required=True, type=str.lower, choices=("approve", "reject"))
    sign.add_argument("--conditions", metavar="TEXT", help="the report quotes them")

    for writing in (run, plan, register, amend, sign):
        writing.add_argument(
            "--out", type=Path, metavar="DIR", help="the report's folder (default: reports/<config's stem>)"
        )
    for planning in (plan, register, amend):
        planning.add_argument(
            "--format", default="html,pdf", metavar="LIST", help="the plan's: html, pdf or none (default: html,pdf)"
        )

    verify = command(
        "verify",
        "check the ledger, the plan and the inputs, and recompute",
        "config.yaml --results reports/config/report.pdf",
        "config.yaml --plan-only --expect DIGEST --tsa-cert authority.pem",
    )
    verify.add_argument("--results", type=Path, metavar="FILE", help="the results.json or report.pdf to check")
    verify.add_argument("--expect", metavar="DIGEST", help="the plan's digest, as handed over beforehand")
    verify.add_argument("--tsa-cert", type=Path, metavar="FILE", help="the timestamp authority's root certificate")
    verify.add_argument("--plan-only", action="store_true", help="open no data")

    for loading in (run, check, verify):
        loading.add_argument(
            "--cluster",
            metavar="WHERE",
            help="for data beyond memory: `local` for worker processes here, or a Dask scheduler's address",
        )

    metrics = command("metrics", "describe the metrics", "", "rmsle", config=False)
    metrics.add_argument("name", nargs="?", metavar="NAME", help="one metric, in full")
    schema = command("schema", "print the config's JSON Schema, for editors", "> evalreport.schema.json", config=False)
    schema.add_argument("--results", action="store_true", help="print that of results.json instead")
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    parser = _parser()
    arguments = parser.parse_args(argv)
    if arguments.command is None:
        parser.print_help(sys.stderr)
        return 2
    try:
        return _dispatch(arguments)
    except KeyboardInterrupt:
        print("Interrupted.", file=sys.stderr)
        return 130
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except Exception:
        import traceback

        traceback.print_exc()
        print(
            f"error: evalreport {__version__} failed unexpectedly, which says nothing about the models", file=sys.stderr
        )
        print("  Please report it, with the lines above.", file=sys.stderr)
        return _INTERNAL_FAULT


def _dispatch(arguments: argparse.Namespace) -> int:
    from evalreport.cli.commands import COMMANDS
    from evalreport.cli.console import complain

    try:
        return COMMANDS[arguments.command](arguments)
    except EvalreportError as error:
        complain("\n".join(f"error: {problem}" for problem in error.problems))
        return error.exit_code
    except MemoryError:
        complain("error: there is not enough memory\n  Add `--cluster local`, or open one dataset with --dataset.")
        return 5
