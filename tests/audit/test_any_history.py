"""Whatever two people do in two clones, a rule that was chosen after a look never comes out as `registered`."""

import shutil
import tempfile
from dataclasses import dataclass
from pathlib import Path

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, rule

import evalreport
from tests.audit.project import Project, new_project, orders

NAMES = ("config.yaml", "other.yaml")
EDITS = [
    {"decision.target": 1},
    {"decision.target": 9},
    {"decision.primary_metric": "rmse"},
    {"decision.rationale": "In other words."},
    {"datasets.orders.segments": "city"},
]
rarely = st.sampled_from([False, False, False, True])
clones, names = st.sampled_from([0, 0, 1]), st.sampled_from([NAMES[0], *NAMES])


@dataclass(frozen=True, eq=False)
class Event:
    kind: str
    config: str
    rule: tuple
    known: frozenset  # the events in its clone at the time


class TwoClones(RuleBasedStateMachine):
    """The oracle keeps its own account of who knew what, and reads nothing from the ledger."""

    @initialize(unregistered=rarely, looker=st.sampled_from([1, 1, 0, None]))
    def start(self, unregistered, looker):
        self.root = Path(tempfile.mkdtemp())
        self.projects, self.events, self.rows = {}, [set(), set()], [60, 60]
        for clone in (0, 1):
            (folder := self.root / str(clone)).mkdir()
            new_project(folder)
            self.projects |= {(clone, name): Project(folder, name) for name in NAMES}
        if not unregistered:
            self.declare(0, NAMES[0], "register")
            self.merge(1)
        if looker is not None:
            self.run(looker, NAMES[0])

    def teardown(self):
        """Every history ends with a merge and a report."""
        if not hasattr(self, "root"):
            return
        try:
            self.merge(0)
            self.declare(0, NAMES[0], "amend")
            self.run(0, NAMES[0])
        finally:
            shutil.rmtree(self.root)

    def record(self, kind, clone, name):
        decision = self.projects[clone, name].settings["decision"]
        in_force = decision["primary_metric"], decision.get("target"), self.rows[clone]
        self.events[clone].add(Event(kind, name, in_force, frozenset(self.events[clone])))
        return in_force

    @rule(clone=clones, name=names, edit=st.sampled_from(EDITS), quietly=rarely)
    def edit(self, clone, name, edit, quietly):
        self.projects[clone, name].edit(edit)
        if not quietly:
            self.declare(clone, name, "amend")

    @rule(clone=clones, quietly=rarely)
    def drop_a_row(self, clone, quietly):
        self.rows[clone] -= 1
        self.projects[clone, NAMES[0]].save(orders()[: self.rows[clone]])
        if not quietly:
            self.declare(clone, NAMES[0], "amend")

    @rule(clone=clones, name=names, command=st.sampled_from(["register", "amend"]))
    def declare(self, clone, name, command):
        reason = ("--reason", "Second thoughts.") if command == "amend" else ()
        finished = self.projects[clone, name].cli(command, "--seen-results", "no", "--format", "none", *reason)
        assert finished.code in (0, 2, 4), finished.err
        if finished.code == 0:
            self.record("declaration", clone, name)

    @rule(into=clones)
    def merge(self, into):
        """Entries are files with names of their own, so git's merge is the union of the folders."""
        ours, theirs = (self.projects[clone, NAMES[0]].ledger for clone in (into, 1 - into))
        if theirs.exists():
            shutil.copytree(theirs, ours, dirs_exist_ok=True)
        self.events[into] |= self.events[1 - into]

    @rule(clone=clones, name=names)
    def run(self, clone, name):
        try:
            status = evalreport.evaluate(self.projects[clone, name].config).data["registration"]["status"]
        except evalreport.AuditError:
            return
        in_force, events = self.record("look", clone, name), self.events[clone]
        if status != "registered":
            return
        looks = [event for event in events if event.kind == "look"]
        declared = [event for event in events if (event.kind, event.config) == ("declaration", name)]
        in_advance = [event for event in declared if all(event in look.known for look in looks)]
        latest = [event for event in in_advance if not any(event in later.known for later in in_advance)]
        assert in_force in {event.rule for event in latest}


TwoClones.TestCase.settings = settings(
    max_examples=50, stateful_step_count=6, deadline=None, derandomize=True, suppress_health_check=list(HealthCheck)
)
test_no_rule_chosen_after_a_look_is_registered = TwoClones.TestCase


def test_git_merges_a_look_and_another_rule_into_an_unknown_order(project):
    project.register()
    project.commit()
    project.git("switch", "--create", "late")
    project.amend({"decision.target": 9})
    project.commit()
    project.git("switch", "main")
    project.run()
    project.commit()
    project.git("merge", "late", "--no-edit")
    assert project.status() == ("after_results", "order_unknown")
