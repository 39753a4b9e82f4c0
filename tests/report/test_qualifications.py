"""What the report must say beside its numbers, and what it must leave unsaid."""

import json
import re

import numpy as np
import pandas as pd
import pytest

from evalreport import evaluate
from evalreport.report.documents import render
from evalreport.results.evaluation import ResultsFile
from tests.report.test_sentences import ACTUAL, CASES, CLEAR, misses, page, scored, words
from tests.support import ROOT, evaluate_columns


def text_of(content):
    html = render(ResultsFile(content), ["html", "md"]).files["report.html"].decode()
    return " ".join(re.sub("<[^>]+>", " ", html.partition("<body>")[2]).split())


def two_datasets(decision, second, outcome=None):
    datasets = {name: {"path": f"{name}.csv", "actual": "y"} for name in ("main", "other")}
    datasets["other"]["outcome"] = outcome
    config = {"decision": {"primary_metric": "mae", **decision}, "datasets": datasets, "models": list(CLEAR)}
    frames = {"main.csv": pd.DataFrame({"y": ACTUAL, **CLEAR}), "other.csv": pd.DataFrame({"y": ACTUAL, **second})}
    return evaluate(config, frames)


def test_withheld_segments_are_counted_and_no_claim_covers_them(tmp_path):
    columns = {"ward": ["tiny"] * 2 + ["north", "south"] * 99, "patient": [f"p{row}" for row in range(CASES)]}
    options = {"columns": columns, "dataset": {"segments": list(columns)}}
    text = page(scored(CLEAR, **options), tmp_path)
    assert "new is ahead of old in both segments of 5 cases or more" in text
    assert "201 segments of under 5 cases are withheld" in text
    assert "“name_cases: true” in the config lists the largest misses" in text
    assert "tiny" not in text
    named = page(scored(CLEAR, name_cases=True, **options), tmp_path)
    assert "tiny" in named
    assert "withheld" not in named


@pytest.mark.parametrize("metric", ["mase", "mae"])
@pytest.mark.parametrize(("season", "said"), [(12, "a season of 12 months"), (1, "from one month to the next")])
def test_the_calendar_is_stated_and_mase_names_its_season(tmp_path, metric, season, said):
    months = pd.date_range("1990-01-01", periods=CASES + 40, freq="MS")
    dataset = {"path": "d.csv", "actual": "y", "time": "t", "history": {"path": "h.csv", "season": season}}
    frames = {
        "d.csv": pd.DataFrame({"t": months[40:], "y": ACTUAL, **CLEAR}),
        "h.csv": pd.DataFrame({"t": months[:40], "y": ACTUAL[:40]}),
    }
    results = evaluate(
        {"decision": {"primary_metric": metric}, "datasets": {"d": dataset}, "models": list(CLEAR)}, frames
    )
    text = page(results, tmp_path)
    assert "The calendar is month" in text
    assert said in text
    assert (said in words(results)) is (metric == "mase")


@pytest.mark.parametrize("metric", ["rmsle", "mae"])
def test_rmsle_is_no_percentage_on_small_outcomes(tmp_path, metric):
    def said(size):
        return page(evaluate_columns(ACTUAL * size, {m: p * size for m, p in CLEAR.items()}, metric), tmp_path)

    assert not re.search("roughly 10%|half the outcome is as bad|misses count as ratios", said(1e-5), re.IGNORECASE)
    assert re.search("roughly 10%|half the outcome is as bad", said(1), re.IGNORECASE)


@pytest.mark.parametrize("metric", ["mae", "r2"])
def test_a_perfect_score_across_datasets_says_what_stands_for_it(metric):
    decision = {"dataset": "all", "primary_metric": metric}
    said = words(two_datasets(decision, CLEAR | {"new": ACTUAL}))
    assert "a perfect score (new in other) counts as half of the next best" in said
    assert "perfect score" not in words(two_datasets(decision, CLEAR))


def test_a_target_and_a_margin_in_units_are_not_applied_to_another_outcome(tmp_path):
    def about_the_other(outcome):
        results = two_datasets({"dataset": "main", "baseline": "old", "margin": 1, "target": 9}, CLEAR, outcome)
        return page(results, tmp_path).rpartition("The dataset other")[2].partition("Audit trail")[0]

    assert re.search("Target 9 .* passes met", about_the_other(None))
    text = about_the_other({"name": "price"})
    assert "the margin and the target do not apply to it" in text
    assert not re.search("meets|required|passes|Target", text)


def test_the_order_of_tied_models_in_the_config_does_not_show(tmp_path):
    models = {"b": misses(5, 2), "a": misses(5, -2), "c": misses(6)}
    options = {"columns": {"site": np.arange(CASES) // 100}, "dataset": {"segments": "site"}}
    for order in ("bac", "abc"):
        text = page(scored({name: models[name] for name in order}, **options), tmp_path)
        assert "a and b tie" in text
        assert "b and a" not in text


@pytest.mark.parametrize("models", [CLEAR, {"new": CLEAR["new"]}])
def test_results_without_point_diagnostics_still_make_a_report(models):
    options = {"columns": {"site": np.arange(CASES) // 100}, "dataset": {"segments": "site"}}
    content = scored(models, metric="pinball", metrics={"pinball": {"quantile": 0.8}}, **options).data
    (dataset,) = content["datasets"].values()
    dataset["scores"] = {model: {"pinball": own["pinball"]} for model, own in dataset["scores"].items()}
    sensitivity = {key: dataset["sensitivity"][key] for key in ("cases_to_flip", "flip")}
    sensitivity |= {key: {"pinball": dataset["sensitivity"][key]["pinball"]} for key in ("leaders", "ranks")}
    dataset.update(sensitivity=sensitivity, misses=None, penalty=None)
    text = text_of(content)
    assert "Pinball loss (kg) in each segment" in text
    assert not re.search("MAE|Murphy|Where (it|the models) miss", text)


def test_results_of_format_1_render():
    content = json.loads((ROOT / "tests/audit/format1/results.json").read_text(encoding="utf-8"))
    text = text_of(content)
    assert content["audit"]["plan_digest"] in text
    assert not re.search("The calendar|season|withheld", text)
