"""The plan that people sign before the results, and its place in the report's folder."""

import html
import re
import sys

import pytest
from pypdf import PdfReader

from tests.audit.project import orders


def plan_text(project, *options):
    project.succeed("plan", "--format", "html", *options)
    page = (project.out / "plan.html").read_text(encoding="utf-8")
    return " ".join(html.unescape(re.sub("(?s)<style.*?</style>|<[^>]*>", "", page)).split())


def test_register_writes_two_pages_that_no_prediction_can_alter(project):
    project.edit({"decision.baseline": "steady", "decision.margin": "2%"})
    digest = project.register("--format", "html,pdf")
    pages = [page.extract_text() for page in PdfReader(project.out / "plan.pdf").pages]
    assert len(pages) == 2
    assert all(part in pages[1] for part in (digest, "more than 2% better", "Signature"))
    before = project.outputs()
    project.save(orders().assign(steady=0)).run()
    project.succeed("plan")
    assert before.items() <= project.outputs().items()


@pytest.mark.parametrize(
    ("settings", "parts"),
    [
        ({}, ["This is a draft.", "better than that of every other model", "No guardrails."]),
        (
            {"decision.baseline": "steady", "decision.margin": "-1%", "decision.candidate": "erratic"},
            ["We will switch to erratic if its MAE is shown to be less than 1% worse than that of steady."],
        ),
        (
            {"decision.target": 3, "outcome.unit": "minutes"},
            ["at most 3 minutes", "raised to 97.5% for the 2 models held to the target"],
        ),
        ({"decision.primary_metric": "r2", "decision.target": 0.8}, ["at least 0.8", "Higher is better."]),
        (
            {"decision.primary_metric": "r2", "decision.baseline": "steady", "decision.margin": "2%"},
            ["more than 2% (of the squared error) better"],
        ),
        (
            {"datasets.orders.levels.towns.by": "city", "decision.level": "towns"},
            ["outcomes and forecasts added up by city."],
        ),
        (
            {
                "decision.baseline": "steady",
                "datasets.orders.segments": "city",
                "models": {"steady": {"facts": {"ms": 3}}, "erratic": {"label": "<b>New</b>", "facts": {"ms": 9}}},
                "decision.guardrails": [
                    {"metric": "rmse", "by": "city", "worse_by_at_most": "2%", "evidence": "not_refuted"},
                    {"metric": "bias_percent", "between": [-3, 3], "evidence": "shown"},
                    {"fact": "ms", "at_most": 20},
                ],
            },
            [
                "For every value of city, its RMSE must be at most 2% worse than that of steady.",
                "between −3% and 3%",
                "Its ms must be at most 20.",
                "<b>New</b>. Declared, not measured: ms 9.",
            ],
        ),
        (
            {"costs": {"over": 1, "under": [{"per_unit": 2}, {"beyond": 5, "fee": 9}], "currency": "EUR"}},
            ["too high costs 1 EUR a unit", "plus a fee of 9 EUR beyond 5", "does not match the declared costs"],
        ),
        (
            {"datasets.orders.where": {"city": ["York", "Hull"], "value": {"from": 2}}},
            ["Only rows where city is York or Hull and value is from 2 count."],
        ),
    ],
)
def test_the_rule_is_given_in_words_with_no_data_and_nothing_recorded(project, settings, parts):
    (project.folder / "orders.csv").unlink()
    text = plan_text(project.edit(settings))
    assert [part for part in parts if part not in text] == []
    assert not project.ledger.exists()


def test_it_says_what_is_pinned_amended_or_late(project):
    project.register()
    assert "fingerprint of the 60 outcomes" in plan_text(project)
    assert "It differs from the registered plan." in plan_text(project.edit({"decision.target": 1}))
    project.edit({"decision.target": None}).run()
    project.amend({"decision.target": 2})
    assert all(part in plan_text(project) for part in ("Not fixed in advance.", "changing the target: “The vouchers"))


def test_a_run_removes_another_plans_document_but_never_an_edited_one(project):
    project.register("--format", "html")
    shown = project.out / "plan.html"
    edited = shown.read_bytes() + b"Signed"
    project.amend({"decision.target": 1}, "--out", "elsewhere")
    assert "which showed another plan" in project.succeed("run", "--format", "json")
    assert not shown.exists()
    shown.write_bytes(edited)
    assert "It does not show this plan" in project.succeed("run", "--format", "json")
    project.refuse("plan", "--format", "html", code=2)
    assert shown.read_bytes() == edited


def test_no_pango_and_no_folder_lose_no_registration(project, monkeypatch):
    class NoPango:
        def find_spec(self, name, *_):
            if name == "weasyprint":
                raise OSError("cannot load library")

    monkeypatch.delitem(sys.modules, "weasyprint", raising=False)
    monkeypatch.setattr(sys, "meta_path", [NoPango(), *sys.meta_path])
    assert "Pango" in project.succeed("register", "--seen-results", "no")
    assert set(project.outputs()) == {"plan.html"}
    project.refuse("plan", code=5)
    assert "is on record" in project.amend({"decision.target": 1}, "--format", "html", "--out", "orders.csv/within")
    assert len(project.entries()) == 2
