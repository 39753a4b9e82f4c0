import contextlib
import re
import shlex

import pytest

from evalreport.audit.ledger import FOLDER
from tests.support import ROOT, cli


def page(name):
    return (ROOT / "docs" / name).read_text(encoding="utf-8")


@pytest.mark.parametrize("name", ["audit.md", "commands.md"])
def test_the_examples_run(project, name):
    for language, code in re.findall(r"```(\w+)\n(.*?)```", page(name), re.DOTALL):
        if language == "python":
            with contextlib.chdir(project.folder):
                exec(code, {})
        else:
            # `init` starts from files alone, so the tutorial's test runs it.
            for line in (line for line in code.strip().splitlines() if not line.startswith("evalreport init")):
                finished = cli(*shlex.split(line)[1:], cwd=project.folder)
                assert finished.code == 0, finished.err
    assert (project.folder / FOLDER).exists()


def test_every_key_of_the_ledger_and_of_the_audits_results_is_documented(project):
    project.register()
    results = project.run()
    parts = [results["registration"], results["audit"], *results["audit"]["history"], *project.entries().values()]
    assert [key for part in parts for key in part if f"`{key}`" not in page("audit.md")] == []
