"""The ledger under git, under edits, and under runs that repeat, die or race."""

import hashlib
import json
import signal
from itertools import pairwise

import pytest

import evalreport
from evalreport import comparison
from tests.audit.project import Project, new_project, orders


def on_two_branches(project, ours, theirs):
    project.commit()
    project.git("switch", "--create", "theirs")
    theirs()
    project.commit()
    project.git("switch", "main")
    ours()
    project.commit()
    project.git("merge", "theirs", "--no-edit")


def test_two_branches_that_each_ran_merge_into_a_valid_ledger(project):
    def run_with_a_title():
        project.edit({"title": "Theirs"}).run()
        project.edit({"title": None})

    project.register()
    on_two_branches(project, project.run, run_with_a_title)
    assert "intact, with 3 entries" in project.succeed("verify")
    results = project.run()
    assert results["registration"]["status"] == "registered"
    assert sorted(len(entry["parents"]) for entry in project.entries().values()) == [0, 1, 1, 2]
    assert project.run() == results


def test_a_look_merged_from_a_branch_without_the_registration_takes_the_status_away(project):
    def register_and_run():
        project.register()
        assert project.status() == ("registered",)

    on_two_branches(project, register_and_run, lambda: project.copy("explore.yaml").run())
    assert "branch merged since" in project.refuse("verify", "--results", project.out / "results.json")
    assert project.status() == ("after_results", "order_unknown")
    project.succeed("verify", "--results", project.out / "results.json")


def test_branches_that_declared_different_plans_need_an_amendment_after_the_merge(project):
    def register_another():
        project.edit({"decision.primary_metric": "rmse"}).register()
        project.edit({"decision.primary_metric": "mae"})

    on_two_branches(project, project.register, register_another)
    assert "different plans" in project.refuse("run")
    project.amend({})
    assert project.status() == ("registered",)


@pytest.mark.parametrize("kind", ["registered", "run"])
@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda text: text.replace('"mae"', '"rmse"'), "was edited"),
        (lambda text: text.replace('"time": "2', '"time": "1'), "was edited"),
        (lambda text: text[: len(text) // 2], "not a whole ledger entry"),
        (lambda text: "[]", "not a whole ledger entry"),
        (lambda text: text.replace('"format": 2', '"format": 3'), "Upgrade"),
    ],
)
def test_an_edited_entry_stops_every_command_that_reads_the_ledger(project, kind, damage, cause):
    project.register()
    project.run()
    path = project.entry(kind)
    path.write_text(damage(path.read_text()))
    for command in (["verify"], ["run"], ["amend", "--reason", "x"], ["register", "--seen-results", "no"]):
        message = project.refuse(*command)
        assert cause in message
        assert path.name in message
        assert message.count("error:") == 1


def test_an_edited_entry_with_a_new_hash_leaves_its_child_an_orphan(project):
    project.register(seen="yes")
    project.run()
    path = project.entry("registered")
    entry = json.loads(path.read_text()) | {"seen_results": False}
    old = entry.pop("sha256")
    new = hashlib.sha256(json.dumps(entry, sort_keys=True, separators=(",", ":")).encode()).hexdigest()
    path.unlink()
    path.with_name(path.name.replace(old[:12], new[:12])).write_text(json.dumps(entry | {"sha256": new}))
    assert f"{old[:12]}, is missing" in project.refuse("verify", "--plan-only")


def test_a_removed_entry_is_caught(project):
    project.run()
    project.register()
    project.entry("run").unlink()
    assert "is missing" in project.refuse("verify", "--plan-only")
    assert "is missing" in project.refuse("run")


@pytest.mark.parametrize("options", [(), ("--plan-only",)])
def test_a_removed_newest_entry_is_caught_when_its_results_are_given(project, options):
    project.register()
    project.run()
    project.entry("run").unlink()
    assert "missing from the ledger" in project.refuse("verify", "--results", project.out / "results.json", *options)


def test_what_file_managers_and_formatters_do_to_the_folder_is_harmless(project):
    project.register()
    path = project.entry("registered")
    path.write_text(json.dumps(json.loads(path.read_text()), indent=4), encoding="utf-8-sig")
    path.with_stem(f"{path.stem} (copy)").write_bytes(path.read_bytes())
    for name in (".DS_Store", f"._{path.name}", "README.md"):
        (project.ledger / name).write_bytes(b"\0")
    assert "with 1 entry" in project.succeed("verify", "--plan-only")


def test_a_repeated_run_adds_no_entry_and_gives_identical_bytes_in_every_output(project):
    project.register()
    project.run(formats="html,pdf,md")
    entries, first = project.entries(), project.outputs()
    for path in project.out.iterdir():
        path.unlink()
    again = project.spawn("run", project.name, "--format", "html,pdf,md")
    assert (again.communicate()[1], again.returncode) == ("", 0)
    assert set(first) == {"results.json", "metrics.csv", "report.html", "report.pdf", "summary.md"}
    assert project.outputs() == first
    assert project.entries() == entries


def test_several_runs_at_once_leave_one_chain_of_entries_and_whole_outputs(project):
    project.register()
    other = project.copy("other.yaml", {"decision.primary_metric": "rmse"})
    names = [project.name, other.name, project.name, other.name]
    runs = [project.spawn("run", name, "--format", "md", "--out", project.out) for name in names]
    assert [(run.communicate()[1], run.returncode) for run in runs] == [("", 0)] * 4

    # Whoever comes first, each run sees all before it, and is recorded again only after the other config's.
    after = {tuple(entry["parents"]): entry for entry in project.entries().values()}
    chain = [after[()]]
    while following := after.get((chain[-1]["sha256"],)):
        chain.append(following)
    configs = [entry["config"] for entry in chain[1:]]
    assert len(chain) == len(project.entries()) and set(configs) == {project.name, other.name}
    assert all(earlier != later for earlier, later in pairwise(configs))

    left = project.outputs()
    evalreport.Results(json.loads(left["results.json"])).write(project.out, "md")
    assert project.outputs() == left


# Imports once, then forks a run for each step that touches the disk and kills it just before that step.
KILLER = """
import json, os, shutil, signal, sys
from evalreport.cli import main
import evalreport.cases.load, evalreport.comparison, evalreport.report.terminal

for step in range(1, 100):
    shutil.copytree(".", f"../killed-{step}")
    if (child := os.fork()) == 0:
        os.chdir(f"../killed-{step}")
        def die(event, arguments, taken=[]):
            writes = event == "open" and "w" in str(arguments[1])
            if (writes or event in ("os.rename", "os.remove", "os.rmdir")) and "pycache" not in str(arguments):
                taken.append(event)
                if len(taken) == step:
                    os.kill(os.getpid(), signal.SIGKILL)
        sys.addaudithook(die)
        os._exit(main())
    print("ended", os.waitstatus_to_exitcode(status := os.waitpid(child, 0)[1]), flush=True)
    if not os.WIFSIGNALED(status):
        sys.exit()
"""


def test_a_run_killed_at_any_point_leaves_a_valid_ledger_and_the_files_of_one_run(tmp_path):
    (tmp_path / "start").mkdir()
    project = new_project(tmp_path / "start")
    project.run(formats="md")
    old = project.outputs()
    project.edit({"decision.primary_metric": "rmse", "decision.target": 4}).save(orders(seed=2))
    out, err = project.spawn("run", project.name, "--format", "md", prelude=KILLER).communicate()
    endings = [int(line.split()[1]) for line in out.splitlines() if line.startswith("ended")]
    assert len(endings) > 10, err
    assert endings == [-signal.SIGKILL] * (len(endings) - 1) + [0]
    for step in range(1, len(endings)):
        killed = Project(tmp_path / f"killed-{step}", settings=project.settings)
        left, recorded = killed.outputs(), len(killed.entries())
        killed.run(formats="md")
        assert "results.json" in left
        assert left.items() <= old.items() or (left.items() <= killed.outputs().items() and recorded == 2)
        assert "intact, with 2 entries" in killed.succeed("verify", "--plan-only")
        assert not [*killed.out.glob(".*"), *killed.ledger.glob(".*")]


@pytest.mark.parametrize(("most_bytes", "cause", "entries"), [(500, "ledger", 1), (9000, "output", 2)])
def test_a_full_disk_leaves_a_valid_ledger_and_the_earlier_output_and_shows_nothing(
    project, most_bytes, cause, entries
):
    project.run(formats="md")
    before = project.outputs()
    project.edit({"decision.primary_metric": "rmse"})
    limit = f"import resource, sys; sys.dont_write_bytecode = True; resource.setrlimit(1, ({most_bytes}, {most_bytes}))"
    run = project.spawn("run", project.name, "--format", "md", prelude=limit)
    out, err = run.communicate()
    assert (run.returncode, out) == (5, "")
    assert f"the {cause} cannot be written" in err
    assert (project.outputs(), len(project.entries())) == (before, entries)
    assert not [*project.out.glob(".*"), *project.ledger.glob(".*")]
    assert project.status() == ("unregistered",)


def while_scoring(monkeypatch, happening):
    compare = comparison.compare
    monkeypatch.setattr(comparison, "compare", lambda *arguments: (happening(), compare(*arguments))[1])


def test_the_hash_recorded_for_a_file_is_of_the_bytes_that_were_scored(project, monkeypatch):
    scored = hashlib.sha256((project.folder / "orders.csv").read_bytes()).hexdigest()
    while_scoring(monkeypatch, lambda: project.save(orders(seed=4)))
    assert project.run()["audit"]["inputs"]["orders"]["files"] == [{"path": "orders.csv", "sha256": scored}]


def test_a_plan_registered_while_another_is_being_scored_stops_that_run(project, monkeypatch):
    while_scoring(monkeypatch, lambda: project.edit({"decision.primary_metric": "rmse"}).register())
    assert "differs from the registered one" in project.refuse("run")
    assert not project.out.exists()


@pytest.mark.parametrize("relative", [True, False])
def test_no_path_outside_the_folder_and_no_case_reaches_the_ledger_or_the_results(tmp_path, relative):
    (tmp_path / "secret").mkdir()
    (tmp_path / "study").mkdir()
    away = "../secret" if relative else tmp_path / "secret"
    table = orders().assign(order=lambda table: "patient-" + table.order, minutes=lambda table: table.minutes + 1 / 512)
    project = Project(tmp_path / "study").save(table, f"{away}/orders.csv").save(table[1:], f"{away}/predictions.csv")
    project.edit(
        {
            "datasets.orders.path": f"{away}/orders.csv",
            "datasets.orders.predictions.path": f"{away}/predictions.csv",
            "datasets.orders.missing": "common",
        }
    )
    project.name = str(project.config)
    project.register()
    project.succeed("run", "--format", "md")
    project.succeed("verify")
    ledger = "".join(path.read_text() for path in project.entries())
    for text in (ledger, *(content.decode() for content in project.outputs().values())):
        assert [word for word in ("secret", tmp_path.name, "patient-") if word in text] == []
    assert [value for value in table.minutes if f"{value:.9f}"[:8] in ledger] == []
    source = json.loads(project.entry("run").read_text())["inputs"]["orders"]["source"]
    assert source["sha256"] == hashlib.sha256((tmp_path / "secret/orders.csv").read_bytes()).hexdigest()
