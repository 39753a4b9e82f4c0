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
clones, names = st.sampled_from([0, 0, 1]), st.sampled_from([NAMES[0], *NAMES])


@dataclass(frozen=True, eq=False)
class Event:
    kind: str
    config: str
    rule: tuple
    known: frozenset  # the events in its clone at the time


class TwoClones(RuleBasedStateMachine):
    """The oracle keeps its own account of who knew what, and reads nothing from the ledger."""

    @initialize(registered=st.booleans())
    def start(self, registered):
        self.root = Path(tempfile.mkdtemp())
        self.projects, self.events, self.rows = {}, [set(), set()], [60, 60]
        for clone in (0, 1):
            (folder := self.root / str(clone)).mkdir()
            new_project(folder)
            self.projects |= {(clone, name): Project(folder, name) for name in NAMES}
        if registered:
            self.declare(0, NAMES[0], "register")
            self.merge(1)

    def teardown(self):
        shutil.rmtree(getattr(self, "root", ""), ignore_errors=True)

    def record(self, kind, clone, name):
        decision = self.projects[clone, name].settings["decision"]
        in_force = decision["primary_metric"], decision.get("target"), self.rows[clone]
        self.events[clone].add(Event(kind, name, in_force, frozenset(self.events[clone])))
        return in_force

    @rule(clone=clones, name=names, edit=st.sampled_from(EDITS), amend=st.booleans())
    def edit(self, clone, name, edit, amend):
        self.projects[clone, name].edit(edit)
        if amend:
            self.declare(clone, name, "amend")

    @rule(clone=clones)
    def drop_a_row(self, clone):
        self.rows[clone] -= 1
        self.projects[clone, NAMES[0]].save(orders()[: self.rows[clone]])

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
    max_examples=25, stateful_step_count=14, deadline=None, derandomize=True, suppress_health_check=list(HealthCheck)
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
