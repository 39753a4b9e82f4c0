"""A signature belongs to the very results that were signed."""

import json
import shutil

import pytest

from tests.audit.project import edited, orders

APPROVE = ("--by", "<Risk> office", "--role", "Reviewer", "--decision", "approve", "--conditions", "Review in March.")


@pytest.fixture
def done(project):
    project.register()
    project.run(formats="html")
    return project


def test_the_report_prints_it_and_verifies_before_and_after(done):
    unsigned = shutil.copy(done.out / "results.json", done.folder / "unsigned.json")
    done.succeed("sign", *APPROVE)
    page = (done.out / "report.html").read_text(encoding="utf-8")
    assert all(part in page for part in ("Approved by", "&lt;Risk&gt;", "Review in March.", "not a proof of identity"))
    signed = done.outputs()
    done.run(formats="html")
    assert (done.outputs(), len(done.entries())) == (signed, 3)
    for options in ((), ("--results", unsigned), ("--results", done.out / "results.json", "--plan-only")):
        assert "Signed: approve, by <Risk> office" in done.succeed("verify", *options)


def test_it_outlives_a_review_but_not_other_results(done):
    done.succeed("sign", *APPROVE)
    done.copy("validator.yaml", {"models": ["spare"]}).run()
    assert len(done.run()["audit"]["signatures"]) == 1
    assert done.save(orders().assign(steady=orders().spare)).run()["audit"]["signatures"] == []
    assert done.save(orders()).run()["audit"]["signatures"] == []  # the same scores, but no longer `registered`


def test_a_rejection_turned_into_an_approval_fails_verify(done):
    done.succeed("sign", "--by", "Risk", "--role", "Reviewer", "--decision", "reject")
    path = done.out / "results.json"
    results = json.loads(path.read_bytes())
    results["audit"]["signatures"][0]["decision"] = "approve"
    path.write_text(json.dumps(results))
    assert "audit.signatures" in done.refuse("verify", "--results", path)


def test_edited_or_older_results_cannot_be_signed(done):
    path = done.out / "results.json"
    original = path.read_bytes()
    path.write_text(json.dumps(edited(json.loads(original), {"decision.leader": "steady"})))
    assert "do not match the hash" in done.refuse("sign", *APPROVE)
    path.write_bytes(original)
    done.edit({"title": "Second"}).run("--out", "elsewhere")
    assert "not the results of the latest run" in done.refuse("sign", *APPROVE)
    done.succeed("sign", *APPROVE, "--out", "elsewhere")


def test_there_must_be_a_run_whose_status_still_holds(project):
    rival = project.copy("rival.yaml", {"decision.target": 1})
    project.register()
    rival.register()
    assert "no run of this plan" in project.refuse("sign", *APPROVE)
    project.run()
    rival.run()
    assert "the status has changed" in project.refuse("sign", *APPROVE)
