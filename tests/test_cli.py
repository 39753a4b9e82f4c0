import json
import os
import pty
import re
from contextlib import suppress

import jsonschema
import pytest

import evalreport
from evalreport.cli.commands import COMMANDS
from tests.audit.project import CONFIG, new_project, orders
from tests.support import cli

IMPORTED = "import atexit, sys; atexit.register(lambda: print(*sys.modules))"


@pytest.fixture
def project(tmp_path):
    return new_project(tmp_path)


def test_run_prints_the_verdict_and_where_the_files_are(project):
    out = project.succeed("run")
    assert "erratic" in out
    assert set(project.outputs()) == {"results.json", "metrics.csv", "report.html", "report.pdf"}
    assert all(f"Wrote reports/config/{name}" in out for name in project.outputs())


def test_out_and_format_choose_the_folder_and_the_documents(project):
    project.succeed("run", "--out", "a/b", "--format", "MD, json", "--format", "html")
    names = {path.name for path in (project.folder / "a/b").iterdir()}
    assert names == {"results.json", "metrics.csv", "summary.md", "report.html"}


def test_paths_in_the_config_and_the_ledger_are_beside_it_and_the_output_is_in_the_working_folder(
    project, tmp_path_factory
):
    elsewhere = tmp_path_factory.mktemp("elsewhere")
    assert cli("run", project.config, "--format", "json", cwd=elsewhere).code == 0
    assert (elsewhere / "reports/config/results.json").exists()
    assert len(project.entries()) == 1


@pytest.mark.parametrize(("models", "code"), [(["steady"], 0), (["spare"], 1), (["spare", "steady"], 1)])
def test_require_gates_on_qualifying_and_still_writes_the_report(project, models, code):
    project.edit({"models": ["steady", "spare"], "decision.target": 4})
    finished = project.cli("run", "--format", "md", *(f"--require={model}" for model in models))
    assert finished.code == code
    assert "summary.md" in project.outputs()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--require", "stedy"], "Did you mean 'steady'?"),
        (["--dataset", "order"], "Did you mean 'orders'?"),
        (["--format", "html,docx"], "'docx' is not a format"),
        (["--colour"], "--colour"),
    ],
)
def test_a_wrong_option_stops_before_anything_is_scored_or_recorded(project, options, cause):
    assert cause in project.refuse("run", *options, code=2)
    assert not project.ledger.exists()


def test_errors_go_to_standard_error_with_every_problem_and_their_exit_code(project):
    project.edit({"titel": "x", "decision.confidence": 7})
    finished = project.cli("run")
    assert (finished.code, finished.out, finished.err.count("error: config.yaml, line")) == (2, "", 2)
    assert cli("run", "absent.yaml", cwd=project.folder).code == 2
    project.edit({"titel": None, "decision.confidence": None}).save(orders().assign(steady="many"))
    assert "many" in project.refuse("run", code=3)


def test_control_characters_never_reach_the_terminal(project):
    project.edit({"decision.\x1b[2J": 1})
    assert "\x1b" not in project.refuse("check", code=2) + project.refuse("check", "--\x1b[2J", code=2)


def test_check_shows_no_score_and_writes_nothing(project):
    project.edit({"costs.large_errors": "disproportionate"})
    out = project.succeed("check")
    assert "orders: 60 cases, 2 models" in out
    assert "calls for choosing by RMSE" in out
    assert "steady" not in out
    assert {path.name for path in project.folder.iterdir()} == {"config.yaml", "orders.csv"}


def test_check_warns_of_a_change_that_would_stop_the_run(project):
    project.register()
    assert "would stop" not in project.succeed("check")
    assert 'was "mae", now "rmse"' in project.edit({"decision.primary_metric": "rmse"}).succeed("check")


def test_check_finds_an_undefined_primary_metric(project):
    project.edit({"decision.primary_metric": "mape"}).save(orders().assign(minutes=[0, *orders().minutes[1:]]))
    assert "undefined" in project.refuse("check", code=3)


def test_metrics_lists_the_catalogue_or_describes_one(tmp_path):
    assert "pinball" in cli("metrics", cwd=tmp_path).out
    assert "Formula" in cli("metrics", "RMSLE", cwd=tmp_path).out
    assert cli("metrics", "rmze", cwd=tmp_path).code == 2


def test_the_schema_accepts_a_config_and_refuses_an_unknown_key(tmp_path):
    schema = json.loads(cli("schema", cwd=tmp_path).out)
    jsonschema.validate(CONFIG, schema)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(CONFIG | {"titel": "x"}, schema)


def test_the_version_and_each_commands_help_with_examples(tmp_path):
    assert cli("--version", cwd=tmp_path).out == f"evalreport {evalreport.__version__}\n"
    assert cli(cwd=tmp_path).code == 2
    for command in COMMANDS:
        assert f"examples:\n  evalreport {command}" in cli(command, "--help", cwd=tmp_path).out


@pytest.mark.parametrize(
    ("arguments", "needed", "spared"),
    [
        (["--help"], "argparse", {"numpy", "pydantic", "yaml"}),
        (["run", "orders.csv"], "pydantic", {"numpy", "jinja2"}),
        (["run", "config.yaml", "--format", "json"], "numpy", {"pandas", "jinja2", "weasyprint"}),
    ],
)
def test_a_command_imports_no_heavy_library_that_it_can_do_without(project, arguments, needed, spared):
    imported = set(project.spawn(*arguments, prelude=IMPORTED).communicate()[0].splitlines()[-1].split())
    assert needed in imported
    assert not spared & imported


def test_progress_shows_on_a_terminal_and_nowhere_else(project):
    impatient = "import evalreport.cli.console; evalreport.cli.console._PATIENCE = 0"
    assert project.spawn("check", project.name, prelude=impatient).communicate()[1] == ""
    screen, terminal = pty.openpty()
    run = project.spawn("check", project.name, prelude=impatient, stderr=terminal, env=os.environ | {"TERM": "xterm"})
    os.close(terminal)
    shown = b""
    with suppress(OSError):
        while part := os.read(screen, 4096):
            shown += part
    os.close(screen)
    assert "in order" in run.communicate()[0]
    assert shown.index(b"\x1b[?25l") < shown.index(b"\x1b[?25h")  # the cursor is hidden, then given back


def test_a_narrow_encoding_a_closed_pipe_or_an_interrupt_gives_no_traceback(project, monkeypatch):
    project.edit({"decision.question": "Какая модель?"})
    ascii_only = project.spawn("run", project.name, "--format", "json", env=os.environ | {"PYTHONIOENCODING": "ascii"})
    assert (ascii_only.communicate()[1], ascii_only.returncode) == ("", 0)

    reading, writing = os.pipe()
    os.close(reading)
    assert project.spawn("schema", stdout=writing).communicate()[1] == ""
    os.close(writing)

    def interrupt(*arguments):
        raise KeyboardInterrupt

    monkeypatch.setattr("evalreport.comparison.compare", interrupt)
    assert project.refuse("run", code=130) == "Interrupted.\n"


def test_an_unexpected_exception_is_not_mistaken_for_a_failed_gate(project, monkeypatch):
    monkeypatch.setattr("evalreport.pipeline.run", lambda *arguments, **options: 1 / 0)
    err = project.refuse("run", "--require", "steady", code=70)
    assert all(part in err for part in ("Traceback", "ZeroDivisionError", "failed unexpectedly"))


@pytest.mark.parametrize("encoding", ["cp1252", "cp437"])
def test_a_console_without_our_signs_gets_plain_ones(project, encoding):
    project.edit({"decision.primary_metric": "r2"}).save(orders().assign(steady=orders().minutes[::-1].to_numpy()))
    prelude = f"import sys; sys.stdout.reconfigure(encoding={encoding!r})"
    out, _ = project.spawn("run", project.name, "--format", "json", prelude=prelude, encoding=encoding).communicate()
    assert re.search(r" -\d\.\d", out)
    assert "\\" not in out


def test_check_objects_to_rmsle_on_small_outcomes_as_the_report_does(project):
    project.edit({"decision.primary_metric": "rmsle", "costs": {"measured_in": "ratios"}})
    assert "does not match" not in project.succeed("check")
    small = {name: orders()[name] / 2000 for name in ("minutes", "steady", "erratic")}
    assert project.save(orders().assign(**small)).run()["metric_choice"]["objection"] in project.succeed("check")
