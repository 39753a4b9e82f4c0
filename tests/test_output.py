import errno
import json
import os
import re
import threading

import pypdf
import pytest
from pypdf.annotations import Text

import evalreport
from evalreport.support import disk
from tests.audit.project import new_project, orders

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


NAMES = ["results.json", "metrics.csv", "report.html", "summary.md"]


def refused_everywhere(project, folder, cause):
    """By the command before anything is recorded, and from Python for fresh and for saved results."""
    entries = project.entries()
    assert cause in project.refuse("run", "--format", "html,md", "--out", folder, code=2)
    assert project.entries() == entries
    results = evalreport.evaluate(project.config)
    for one in (results, evalreport.Results(results.data)):
        with pytest.raises(evalreport.ConfigError, match=cause):
            one.write(project.folder / folder, "html,md")


@pytest.mark.parametrize("path", ["data/metrics.csv", "data", "data/*.csv", "./data/../data/metrics.csv"])
def test_the_output_never_lands_on_an_input(project, path):
    (project.folder / "data").mkdir()
    moved = (project.folder / "orders.csv").rename(project.folder / "data/metrics.csv")
    before = moved.read_bytes()
    refused_everywhere(project.edit({"datasets.orders.path": path}), "data", "would overwrite")
    assert moved.read_bytes() == before


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("link", [os.link, os.symlink])
def test_nor_on_an_input_behind_a_link(project, name, link):
    link(project.folder / "orders.csv", project.folder / name)
    refused_everywhere(project, ".", "would overwrite this input")


def test_nor_on_the_config_or_on_an_input_that_is_still_to_come(project):
    refused_everywhere(project.copy("results.json"), ".", "would overwrite")
    later = {"path": "later/metrics.csv", "actual": "minutes"}
    project.edit({"datasets.later": later, "decision.dataset": "later"})
    assert "this input" in project.refuse("run", "--dataset", "orders", "--out", "later", code=2)


@pytest.mark.parametrize("folder", ["evalreport-ledger", "evalreport-ledger/a/b", "a/../evalreport-ledger", "link"])
def test_the_output_never_goes_into_the_ledger(project, folder):
    project.run()
    (project.folder / "link").symlink_to(project.ledger)
    refused_everywhere(project, folder, "into the ledger")
    assert list(project.ledger.iterdir()) == list(project.entries())


@pytest.mark.parametrize("path", ["data", "data/*"])
@pytest.mark.parametrize("folder", ["data", "data/out"])
def test_output_among_the_parts_of_an_input_is_never_read_as_data(project, path, folder):
    (project.folder / "data").mkdir()
    project.save(orders()[:30], "data/a.csv").save(orders()[30:], "data/b.csv").edit({"datasets.orders.path": path})
    project.succeed("run", "--format", "html,md", "--out", folder)
    first = (project.folder / folder / "results.json").read_bytes()
    project.succeed("run", "--format", "html,md", "--out", folder)
    assert (project.folder / folder / "results.json").read_bytes() == first


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("edit", [lambda text: "Notes on evalreport 0.1", lambda text: text + "Seen by finance\n"])
def test_a_file_of_the_users_own_or_an_edited_one_is_not_replaced(project, name, edit):
    project.run(formats="html,md")
    (project.out / name).write_text(edit((project.out / name).read_text()))
    before = project.outputs()
    refused_everywhere(project.edit({"decision.primary_metric": "rmse"}), "reports/config", name)
    assert project.outputs() == before


def annotate(path, **options):
    writer = pypdf.PdfWriter(path, **options) if options else pypdf.PdfWriter(clone_from=path)
    writer.add_annotation(0, Text(rect=(9, 9, 90, 90), text="Agreed"))
    writer.write(path)


@pytest.mark.parametrize("options", [{}, {"incremental": True}])
def test_annotated_documents_are_not_removed(project, options):
    project.run(formats="pdf,md")
    annotate(project.out / "report.pdf", **options)
    summary = project.out / "summary.md"
    summary.write_text(summary.read_text().replace("\n\n", "\n\nAgreed.\n\n", 1))
    before = project.outputs()
    assert "report.pdf" in project.edit({"decision.primary_metric": "rmse"}).refuse("run", code=2)
    assert "Left reports/config/report.pdf alone" in project.succeed("run", "--format", "json")
    assert all(project.outputs()[name] == before[name] for name in ("report.pdf", "summary.md"))


def test_documents_from_before_there_were_seals_make_way_and_are_kept(project):
    project.run(formats="html,pdf,md")
    old = {name: re.sub(rb".*evalreport-sha256.*\n", b"", content) for name, content in project.outputs().items()}
    for name, content in old.items():
        (project.out / name).write_bytes(content)
    assert "Kept the earlier report.pdf" in project.edit({"decision.primary_metric": "rmse"}).succeed(
        "run", "--format", "html"
    )
    kept = {path.name: path.read_bytes() for path in (project.out / "_earlier-1").iterdir()}
    assert kept == {name: old[name] for name in ("report.html", "report.pdf", "summary.md")}
    assert not (project.out / "report.pdf").exists()


def test_where_folders_take_no_locks_runs_still_wait_and_leave_no_file(project, monkeypatch):
    monkeypatch.setattr(disk, "_FOLDERS_TAKE_LOCKS", False)
    project.run()
    assert not [*project.folder.rglob(".*"), *project.folder.rglob("*.lock")]
    results = evalreport.evaluate(project.config)
    writer = threading.Thread(target=results.write, args=(project.out, "md"))
    with disk.locked(project.out, sweep=False):
        writer.start()
        writer.join(0.3)
        assert "summary.md" not in project.outputs()
    writer.join()
    assert "summary.md" in project.outputs()


def test_the_scratch_folder_is_as_open_as_any_other(tmp_path):
    (tmp_path / "other").mkdir()
    with disk.staging(tmp_path) as scratch:
        assert scratch.stat().st_mode == (tmp_path / "other").stat().st_mode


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
