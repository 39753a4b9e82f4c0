"""The package as users install it, away from the checkout. Only its dependencies come from this environment."""

import os
import shutil
import subprocess
import sys
import sysconfig
import venv

import pytest
from pypdf import PdfReader

from scripts.write_metric_catalogue import PAGE, with_catalogue
from tests.report.gallery import GALLERY
from tests.support import ROOT


def call(*command, cwd):
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    finished = subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True, check=False)
    assert finished.returncode == 0, finished.stderr
    return finished.stdout


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_copy_makes_both_documents_for_the_flagship(tmp_path, source):
    project, home = tmp_path / "project", tmp_path / "environment"
    for folder in ("evalreport", "templates"):
        shutil.copytree(ROOT / folder, project / folder, ignore=shutil.ignore_patterns("__pycache__"))
    for file in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / file, project)
    pip, offline = (sys.executable, "-m", "pip"), ("--no-deps", "--no-index", "--no-build-isolation")
    if source == "git":
        for step in (
            "init",
            "add .",
            "-c user.name=tests -c user.email=tests@example.org commit --no-gpg-sign -m copy",
        ):
            call("git", *step.split(), cwd=project)
        wanted = f"git+{project.as_uri()}"
    else:
        call(*pip, "wheel", *offline, "--wheel-dir", "wheels", project, cwd=tmp_path)
        wanted = next((tmp_path / "wheels").glob("*.whl"))

    venv.create(home)
    python = home / "bin" / "python"
    packages = call(python, "-c", "import sysconfig; print(sysconfig.get_path('purelib'))", cwd=tmp_path).strip()
    with open(f"{packages}/dependencies.pth", "w") as file:
        file.write(sysconfig.get_path("purelib"))
    call(python, "-m", "pip", "install", *offline, "--ignore-installed", wanted, cwd=tmp_path)
    shutil.rmtree(project)

    config = GALLERY["flights"](tmp_path / "work")
    where = call(python, "-c", "import evalreport, evalreport_templates as t; print(evalreport, t)", cwd=config.parent)
    assert where.count(packages) == 2
    call(home / "bin" / "evalreport", "run", config.name, cwd=config.parent)
    question = "Which model should set the time planned"
    assert question in (config.parent / "reports/flights/report.html").read_text(encoding="utf-8")
    assert question in PdfReader(config.parent / "reports/flights/report.pdf").pages[0].extract_text()


def test_the_catalogue_in_the_docs_is_the_one_in_the_code():
    page = PAGE.read_text(encoding="utf-8")
    assert with_catalogue(page) == page
