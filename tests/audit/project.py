"""A small project on disk, and the commands that its owner types."""

import copy
import json
import random
import subprocess
import sys

import pandas as pd

from evalreport.report.words.dates import day
from evalreport.report.words.registration import fixed_in_advance
from evalreport.results.evaluation import ResultsFile
from evalreport.support.phrases import unmarked
from tests.support import cli, run, write_config

CONFIG = {
    "decision": {"primary_metric": "mae", "rationale": "Every minute costs the same."},
    "datasets": {"orders": {"path": "orders.csv", "id": "order", "actual": "minutes"}},
    "models": ["steady", "erratic"],
}


def orders(seed=0, cases=60):
    """`erratic` is usually closer and sometimes far off, so it leads on MAE and `steady` on RMSE."""
    draw = random.Random(seed).random
    minutes = [round(40 + 50 * draw(), 2) for _ in range(cases)]
    return pd.DataFrame(
        {
            "order": [f"o{number}" for number in range(cases)],
            "minutes": minutes,
            "steady": [round(y + (-1) ** n * (3 + draw()), 2) for n, y in enumerate(minutes)],
            "erratic": [round(y + (25 if n % 20 == 7 else 0) + draw(), 2) for n, y in enumerate(minutes)],
            "spare": [round(y + 9 * draw(), 2) for y in minutes],
            "city": [("Leeds", "York", "Hull")[number % 3] for number in range(cases)],
            "value": [1 + number % 4 for number in range(cases)],
        }
    )


def edited(config, changes):
    """A copy with new values at dotted keys. None removes the key."""
    config = copy.deepcopy(config)
    for key, value in changes.items():
        *parents, last = key.split(".")
        section = config
        for parent in parents:
            section = section.setdefault(parent, {})
        if value is None:
            section.pop(last)
        else:
            section[last] = value
    return config


def changed(record, changes):
    return record.model_validate(edited(record.model_dump(), changes))


def answer(results):
    """Page one's, to whether the metric was fixed in advance."""
    found = fixed_in_advance(ResultsFile(results).evaluation)
    today = day(results["audit"]["time"]) if results["audit"]["time"] else "never"
    return unmarked(f"{found.short} {found.text}").replace(today, "TODAY")


class Project:
    def __init__(self, folder, name="config.yaml", settings=CONFIG):
        self.folder, self.name, self.settings = folder, name, settings
        self.ledger = folder / "evalreport-ledger"
        self.out = folder / "reports" / name.removesuffix(".yaml")
        self.edit({})

    def edit(self, changes):
        self.settings = edited(self.settings, changes)
        self.config = write_config(self.folder, self.settings, self.name)
        return self

    def copy(self, name, changes=None):
        return Project(self.folder, name, edited(self.settings, changes or {}))

    def save(self, frame, name="orders.csv"):
        frame.to_csv(self.folder / name, index=False)
        return self

    def cli(self, command, *options):
        return cli(command, self.name, *options, cwd=self.folder)

    def succeed(self, command, *options):
        finished = self.cli(command, *options)
        assert finished.code == 0, finished.err
        return finished.out

    def refuse(self, command, *options, code=4):
        finished = self.cli(command, *options)
        assert finished.code == code, finished.out + finished.err
        return finished.err

    def register_unpinned(self, name="orders.csv"):
        """Before the outcomes exist."""
        away = (self.folder / name).rename(self.folder / "away")
        self.register()
        away.rename(self.folder / name)

    def register(self, *options, seen="no"):
        return (
            self.succeed("register", "--format", "none", "--seen-results", seen, *options)
            .split("Digest: ")[1]
            .split()[0]
        )

    def amend(self, changes, *options, seen="no"):
        declaration = ("--seen-results", seen) if seen else ()
        return self.edit(changes).succeed(
            "amend", "--format", "none", "--reason", "The vouchers changed.", *declaration, *options
        )

    def run(self, *options, formats="json"):
        return run(self.config, *options, formats=formats)

    def status(self, *options):
        registration = self.run(*options)["registration"]
        return registration["status"], *registration["causes"]

    def entries(self):
        return {path: json.loads(path.read_bytes()) for path in sorted(self.ledger.glob("*.json"))}

    def entry(self, kind):
        (path,) = (path for path, entry in self.entries().items() if entry["kind"] == kind)
        return path

    def outputs(self):
        return {path.name: path.read_bytes() for path in self.out.iterdir() if not path.name.startswith(".")}

    def spawn(self, *arguments, prelude="", **options):
        """The command in a process of its own, after some Python that sets the scene."""
        program = f"{prelude}\nimport sys\nfrom evalreport.cli import main\nsys.exit(main())"
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "stdin": subprocess.DEVNULL}
        return subprocess.Popen(
            [sys.executable, "-c", program, *arguments], cwd=self.folder, text=True, **pipes | options
        )

    def git(self, *arguments):
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"]
        subprocess.run(["git", *identity, *arguments], cwd=self.folder, check=True, capture_output=True)

    def commit(self):
        if not (self.folder / ".git").exists():
            self.git("init", "--initial-branch=main")
            (self.folder / ".gitignore").write_text("reports/\n")
        self.git("add", "--all")
        self.git("commit", "--message=Work")


def new_project(folder):
    return Project(folder).save(orders())
