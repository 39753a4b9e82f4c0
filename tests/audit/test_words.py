"""Page one's answer, and the audit trail, from real runs."""

import html
import re
import shlex

import pytest

import evalreport
from evalreport.report.words import registration
from evalreport.report.words.dates import day
from evalreport.results.evaluation import ResultsFile
from tests.audit.project import CONFIG, answer, edited, orders

LEDGER = "The evidence is a local ledger, which cannot show that nobody looked."
STAMP = {"time": "2026-03-01T09:00:00Z", "authority": "tsa.example"}


def fixed_in_advance(results):
    return registration.fixed_in_advance(ResultsFile(results).evaluation)


def trail(results):
    return registration.trail(ResultsFile(results).evaluation)


@pytest.fixture
def looked(project):
    project.register()
    project.run()
    return project


def test_dates_are_spelled_out():
    assert day("2026-03-01T23:59:59Z") == "1 March 2026"


def test_unregistered_is_exploratory(project):
    expected = "No. The plan was not registered, so treat this comparison as exploratory."
    assert answer(project.run()) == expected
    assert trail(project.run()).heading == "The plan was not registered"
    unrecorded = evalreport.evaluate(CONFIG, frames={"orders.csv": orders()}).data
    assert answer(unrecorded) == expected
    assert (trail(unrecorded).heading, trail(unrecorded).command) == ("This run is not on record", None)


@pytest.mark.parametrize(("name", "which"), [("config.yaml", "the earlier"), ("new.yaml", "another config's")])
def test_unregistered_says_what_changed_and_the_earlier_verdict(project, name, which):
    project.run()
    assert answer(project.copy(name, {"decision.primary_metric": "rmse"}).run()).endswith(
        f"Changed since results were seen: the metric. Under {which} metric, MAE, erratic leads, too narrowly to call."
    )


@pytest.mark.parametrize(
    ("count", "words"), [(0, ""), (1, " and amended once"), (2, " and amended twice"), (3, " and amended 3 times")]
)
def test_registered_counts_its_amendments_and_names_its_evidence(project, count, words):
    project.register()
    words += " (the target)" if count else ""
    for number in range(count):
        project.amend({"decision.target": number})
    assert answer(project.run()) == (
        f"Yes. The plan was registered on TODAY{words}, before any recorded run on the deciding data. {LEDGER}"
    )
    assert "before any recorded look" in trail(project.run()).heading


@pytest.mark.parametrize(
    ("covers", "words"), [(True, "token of 1 March 2026;"), (False, "token on an earlier version;")]
)
def test_a_timestamp_is_claimed_only_for_the_plan_that_it_covers(looked, covers, words):
    results = edited(looked.run(), {"registration.timestamp": STAMP | {"covers_plan": covers}})
    assert f"{words} neither shows that nobody looked." in answer(results)
    assert ("but not this one" in " ".join(trail(results).evidence)) is not covers


def test_a_development_run_says_so(project):
    project.edit({"datasets.holdout": {"path": "absent.csv", "actual": "minutes"}, "decision.dataset": "holdout"})
    project.register()
    assert "This is a development run" in answer(project.run("--dataset", "orders"))


def test_registering_late_or_having_seen_results_is_no(project):
    project.register(seen="yes")
    assert answer(project.run()).startswith("No. The plan was registered by someone who declared having seen results.")
    late = project.copy("late.yaml")
    late.register()
    assert answer(late.run()).startswith("No. The plan was registered only after the deciding data had been scored.")
    assert trail(late.run()).heading == "The plan was settled after results were seen"


def test_a_late_change_of_metric_is_no_and_of_anything_else_partly(looked):
    looked.amend({"decision.baseline": "steady", "decision.margin": "1%"})
    assert answer(looked.run()) == (
        "Partly. The plan was registered, then amended after results were seen. "
        f"Changed since then: the baseline and the margin. {LEDGER}"
    )
    looked.amend({"decision.primary_metric": "rmse"})
    assert answer(looked.run()).startswith(
        "No. The plan was amended after results were seen. Changed since then: the metric, the baseline "
        "and the margin. Under the earlier metric, MAE, the baseline would not be replaced."
    )


@pytest.mark.parametrize(
    ("columns", "words"),
    [
        ({"steady": orders().spare}, "the predictions of steady (2 versions scored)"),
        ({"minutes": orders().spare}, "the cases or outcomes"),
        ({"value": 1}, "the weights"),
    ],
)
def test_changed_inputs_are_named(project, columns, words):
    project.edit({"datasets.orders.weight": "value"}).register_unpinned()
    project.run()
    results = project.save(orders().assign(**columns)).run()
    assert answer(results).startswith(
        "Partly. The plan was registered in advance, but its inputs did not stay the same."
    )
    assert f"Changed since results were seen: {words}." in answer(results)
    assert "inputs changed" in trail(results).heading


def test_other_models_and_an_unknown_order_are_told(project):
    project.register()
    project.copy("explore.yaml", {"models": ["steady", "erratic", "spare"]}).run()
    assert "Another config scored a different set of models (spare)." in answer(project.run())
    merged = edited(project.run(), {"registration.causes": ["order_unknown"]})
    assert answer(merged).startswith("Not shown. The deciding data was scored on another branch")
    assert "cannot show" in trail(merged).heading


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"decision.status": "clear"}, "MAE, erratic clearly leads."),
        ({"decision.action": "adopt", "decision.qualified": ["erratic"]}, "MAE, erratic would be chosen."),
        ({"decision.status": "too_few", "decision.action": "keep"}, "MAE, erratic leads, on too little data."),
        ({"decision.status": "single_model"}, "MAE, erratic has no rival."),
        ({"decision.tied": ["steady"]}, "MAE, erratic ties for the lead."),
        ({"decision.action": "adopt", "decision.qualified": ["steady"]}, "MAE, steady would be chosen."),
        ({"decision.action": "keep", "decision.qualified": []}, "MAE, the baseline would not be replaced."),
        ({"decision.target": {"erratic": "missed"}, "decision.qualified": []}, "MAE, no model would qualify."),
        ({"config": "other.yaml"}, "Under another config's metric, MAE, erratic"),
        ({"recomputed": False}, "MAE, as then scored, erratic"),
        ({"primary_metric": "rmse"}, "RMSE with another setting, erratic"),
    ],
)
def test_each_kind_of_earlier_verdict(project, change, words):
    project.run()
    results = project.edit({"decision.primary_metric": "rmse"}).run()
    (earlier,) = results["registration"]["earlier_verdicts"]
    assert words in answer(edited(results, {"registration.earlier_verdicts": [edited(earlier, change)]}))


def test_an_earlier_metric_with_no_verdict_at_all_is_still_named(project):
    project.edit({"decision.primary_metric": "cost", "costs": {"over": {"column": "value"}, "under": 1}}).register()
    project.amend({"costs.over": 2}, seen="yes")
    assert "with other prices, cannot be computed on these inputs." in answer(project.run())


def test_everything_at_once_fits_on_page_one_and_the_trail_stays_short(project):
    names = [f"gradient boosted trees with many words in their name, number {number}" for number in range(30)]
    project.edit({"models": names, "datasets.orders.weight": "value"}).register()
    for turn, metric in enumerate(["mae", "rmse", "mape", "wape"]):
        project.save(orders().assign(value=orders().value + turn, **dict.fromkeys(names, orders().steady + turn)))
        project.amend({"decision.primary_metric": metric, "decision.target": turn, "decision.baseline": names[turn]})
        results = project.run()
    everything = {
        "registration.other_models": names,
        "registration.earlier_datasets": names,
        "registration.changed_outcomes": [{"dataset": "orders", "versions": 2}],
        "registration.timestamp": STAMP | {"covers_plan": True},
        "audit.history": results["audit"]["history"] * 200,
    }
    for case in (results, edited(results, everything)):
        text = fixed_in_advance(case).text
        assert len(text.split()) <= 60
        assert all(part in text for part in ("30 models' predictions", "4 versions", "MAE", "4 metrics", "ledger"))
    shown = trail(case)
    assert (len(shown.events), shown.more_events) == (20, 1780)
    assert (len(shown.values), shown.more_hashes) == (14, 17)


def test_the_report_shows_the_trail_as_text_and_its_command_works(project):
    odd = project.copy("-it's $(here) <b>.yaml")
    odd.name = f"./{odd.name}"
    odd.register("--by", "<i>Team</i>")
    odd.edit({"decision.primary_metric": "rmse"})
    odd.succeed("amend", "--reason", "<script>{{ 7 * 7 }}</script>", "--seen-results", "no")
    odd.succeed("run", "--format", "html", "--out", ".")
    page = (odd.folder / "report.html").read_text(encoding="utf-8")
    assert "<script>" not in page
    text = html.unescape(page)
    assert all(part in text for part in ("<script>{{ 7 * 7 }}</script>", "By <i>Team</i>", 'was "mae", now "rmse"'))
    assert not re.search("tamper|compliant", text, re.IGNORECASE)

    command = html.unescape(re.search("<pre>(evalreport verify.*?)</pre>", page, re.DOTALL)[1])
    _, verb, name, *options = shlex.split(command.replace("\\\n", ""))
    assert name == odd.name
    assert "--expect" not in options
    assert "Verified." in odd.succeed(verb, *options)
