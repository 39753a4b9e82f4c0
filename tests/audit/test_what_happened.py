"""Rival plans, reviews, harmless amendments and earlier datasets, each with its status and its words."""

import pytest

from tests.audit.project import answer, orders

REGISTERED, AMENDED_LATE = ("registered",), ("after_results", "amended_after_look")
BY_CITY = {"metric": "mae", "by": "city", "at_most": 50}


@pytest.fixture
def gated(project):
    return project.save(orders(cases=200)).edit({"decision.baseline": "steady", "decision.margin": "2%"})


def test_two_plans_that_are_both_run_each_give_the_others_rule_and_decision(gated):
    strict = gated.copy("strict.yaml", {"decision.margin": "90%"})
    gated.register()
    strict.register()
    strict.run()
    results = gated.run()
    assert results["registration"]["causes"] == ["several_plans"]
    assert answer(results).startswith(
        "No. 2 plans were registered and run on these outcomes. "
        "The plan in strict.yaml, by MAE with a margin of 90% over steady, did not replace steady."
    )
    assert "now after_results (several plans)" in strict.succeed("verify")
    assert "config.yaml, by MAE with a margin of 2% over steady, chose erratic." in answer(strict.run())


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"datasets.orders.weight": "value"}, "differing in the weights"),
        ({"decision.confidence": 0.8}, "differing in the confidence level"),
    ],
)
def test_a_rival_that_differs_outside_the_margin_says_in_what(gated, change, words):
    rival = gated.copy("rival.yaml", change)
    gated.register()
    rival.register()
    rival.run()
    assert words in answer(gated.run())


def test_the_same_rule_in_other_words_is_no_rival(gated):
    twin = gated.copy("twin.yaml", {"decision.rationale": "Reworded.", "datasets.orders.segments": "city"})
    gated.register()
    twin.register()
    twin.run()
    assert gated.status() == REGISTERED


@pytest.mark.parametrize("registers", [False, True])
def test_a_validators_model_afterwards_is_a_review(gated, registers):
    gated.register()
    gated.run()
    validator = gated.copy("validator.yaml", {"models": ["steady", "spare"], "decision.primary_metric": "rmse"})
    if registers:
        validator.register()
    assert validator.status()[0] != "registered"
    verified = gated.succeed("verify")
    assert ("Review: validator.yaml" in verified, "after_results" in verified) == (True, False)
    results = gated.run(formats="html")
    (review,) = results["registration"]["reviews"]
    assert (results["registration"]["status"], review["models"]) == ("registered", ["spare"])
    assert results["registration"]["earlier_verdicts"] == []
    assert "1 later review" in answer(results)
    assert "a review under" in (gated.out / "report.html").read_text(encoding="utf-8")
    gated.succeed("verify")


@pytest.mark.parametrize(
    ("change", "seen", "words"),
    [
        ({"datasets.orders.segments": "city"}, "yes", "the segments"),
        ({"decision.rationale": "In other words."}, None, "the rationale"),
        ({"costs": {"over": 1, "under": 1}}, "no", "the costs"),
        ({"metrics.pinball.quantile": 0.9}, None, "the metrics' settings"),
    ],
)
def test_an_amendment_that_cannot_change_the_decision_is_only_listed(gated, change, seen, words):
    gated.register()
    before = gated.run()["decision"]
    assert "after_results" not in gated.amend(change, seen=seen)
    results = gated.run()
    assert (results["registration"]["status"], results["decision"]) == ("registered", before)
    assert f"A later amendment ({words}) cannot change the decision." in answer(results)
    gated.succeed("verify")


@pytest.mark.parametrize(("by", "is_harmless"), [("city", True), ("value", False)])
def test_new_bins_are_harmless_unless_a_guardrail_uses_them(gated, by, is_harmless):
    segments = "datasets.orders.segments"
    gated.edit({segments: ["city", {"column": "value", "bins": [2]}], "decision.guardrails": [BY_CITY | {"by": by}]})
    gated.register()
    gated.run()
    gated.amend({segments: ["city", {"column": "value", "bins": [3]}]})
    assert gated.status() == (REGISTERED if is_harmless else (*AMENDED_LATE, "columns_changed"))


@pytest.mark.parametrize(
    ("start", "change", "words"),
    [
        ({}, {"datasets.orders.group": "city"}, "the dependence allowed for and the groups"),
        ({}, {"models": ["steady", "erratic", "spare"]}, "the model spare (added)"),
        ({"datasets.orders.segments": "city"}, {"decision.guardrails": [BY_CITY]}, "the guardrails"),
        ({"decision.primary_metric": "cost", "costs": {"over": 1, "under": 1}}, {"costs.over": 2}, "the costs"),
    ],
)
def test_any_other_amendment_after_a_look_is_named(gated, start, change, words):
    gated.edit(start).register()
    gated.run()
    gated.amend(change)
    results = gated.run()
    assert results["registration"]["causes"] == ["amended_after_look"]
    assert f"Changed since then: {words}." in answer(results)


def test_results_admitted_in_a_harmless_amendment_count_against_a_later_rule(gated):
    gated.register()
    gated.amend({"decision.rationale": "In other words."}, seen="yes")
    gated.amend({"decision.margin": "1%"}, seen="no")
    assert gated.status() == ("after_results", "results_seen")


def test_an_earlier_run_on_another_dataset_is_given_with_its_rule_and_decision(gated):
    gated.edit({"decision.margin": "90%"}).register()
    gated.run()
    spring = {"spring": {"path": "spring.csv", "actual": "minutes"}}
    gated.save(orders(seed=1), "spring.csv").amend({"datasets": spring, "decision.margin": "1%"})
    results = gated.run()
    assert results["registration"]["status"] == "registered"
    assert "An earlier run on orders, by MAE with a margin of 90% over steady, did not replace steady." in answer(
        results
    )
