import errno
import json
import os

import pytest

from tests.audit.project import new_project

NO_PANGO = """
import sys
class NoPango:
    def find_spec(name, *arguments):
        if name == "weasyprint":
            raise OSError("cannot load library 'libpango-1.0-0'")
sys.meta_path.insert(0, NoPango)
"""


@pytest.fixture
def project(tmp_path):
    return new_project(tmp_path)


def test_an_older_document_stays_while_the_results_do_and_goes_when_they_change(project):
    project.run(formats="html,pdf,md")
    before = project.outputs()
    assert "Removed" not in project.succeed("run", "--format", "json")
    assert project.outputs() == before
    out = project.edit({"decision.primary_metric": "rmse"}).succeed("run", "--format", "json")
    assert all(f"Removed reports/config/{name}" in out for name in ("report.html", "report.pdf", "summary.md"))
    assert set(project.outputs()) == {"results.json", "metrics.csv"}


def test_the_users_own_files_stay_whatever_they_are_called(project):
    project.run()
    mine = dict.fromkeys(("summary.md", "report.pdf", "report.html", "notes.txt"), b"Notes on evalreport")
    for name, content in mine.items():
        (project.out / name).write_bytes(content)
    project.edit({"decision.primary_metric": "rmse"}).run()
    assert mine.items() <= project.outputs().items()


def test_the_output_never_lands_on_an_input(project):
    (project.folder / "orders.csv").rename(project.folder / "metrics.csv")
    project.edit({"datasets.orders.path": "metrics.csv"})
    assert "would overwrite" in project.refuse("run", "--out", project.folder, code=2)


@pytest.mark.parametrize("failure", [PermissionError(errno.EACCES, "In use by another program"), KeyboardInterrupt()])
@pytest.mark.parametrize("step", range(1, 6))
def test_a_failure_at_any_rename_leaves_the_earlier_output_whole(project, monkeypatch, failure, step):
    project.run(formats="html")
    before, replace, renames = project.outputs(), os.replace, []
    project.edit({"decision.primary_metric": "rmse", "decision.confidence": 0.9})

    def failing(source, target):
        if "reports" in str(target):
            renames.append(target)
            if len(renames) == step:
                raise failure
        replace(source, target)

    monkeypatch.setattr(os, "replace", failing)
    project.refuse("run", "--format", "md", code=5 if isinstance(failure, OSError) else 130)
    assert project.outputs() == before
    assert not list(project.out.glob(".*"))


def test_a_file_or_a_folder_in_the_way_is_reported_and_kept(project):
    assert "cannot be written" in project.refuse("run", "--format", "json", "--out", "orders.csv", code=5)
    (project.out / "summary.md/notes").mkdir(parents=True)
    assert "summary.md is a folder" in project.refuse("run", "--format", "md", code=5)
    assert [path.name for path in project.out.rglob("*")] == ["summary.md", "notes"]


def test_without_pango_everything_but_the_pdf_is_finished_and_an_older_pdf_goes(project):
    project.run(formats="pdf")
    project.edit({"decision.primary_metric": "rmse"})
    run = project.spawn("run", project.name, prelude=NO_PANGO)
    out, err = run.communicate()
    assert run.returncode == 5
    assert "Pango" in err
    assert "Removed reports/config/report.pdf" in out
    assert set(project.outputs()) == {"results.json", "metrics.csv", "report.html"}
    assert json.loads(project.outputs()["results.json"])["primary_metric"] == "rmse"
