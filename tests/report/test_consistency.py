"""Over generated configs: page one agrees with the decision and with itself, and its numbers are the results'."""

import itertools
import re

import pytest

from evalreport.report import terminal
from evalreport.report.formats.markdown import summary
from evalreport.report.sections.standings import chart
from evalreport.results.evaluation import ResultsFile
from evalreport.support.phrases import marked, unmarked
from tests.report.generated import GARBLED, NUMBER, SEEDS, generated, numbers, prose

pytestmark = pytest.mark.parametrize("seed", SEEDS)


def test_the_headline_is_the_decision(seed):
    content, _, front = generated(seed)
    decision, declared, headline = content["decision"], content["declared"]["decision"], prose(front.headline)
    broken = {model for guardrail in decision["guardrails"] for model in guardrail["failed"]}
    recommends = re.match("Use |Replace |X can stand in|X meets the target", headline)
    assert bool(recommends) == bool(decision["qualified"])
    if recommends:
        assert marked(decision["qualified"][0]) in front.headline
    if headline.startswith("Replace"):
        assert decision["baseline_test"]["models"][decision["choice"]]["low"] > 0
    if headline.startswith("Keep"):
        baseline = declared["baseline"]
        assert front.headline.startswith(f"Keep {marked(baseline)}")
        assert baseline not in broken
        assert (decision["target"] or {}).get(baseline) != "missed"
        for model, gain in decision["baseline_test"]["models"].items():
            if model not in broken and declared["candidate"] in (None, model):
                assert gain["value"] <= 0 or gain["outcome"] == "falls_short"
    if "guardrail." in headline:
        assert broken
    if decision["stopped"] and not decision["qualified"]:
        stopped = marked(decision["stopped"][0])
        assert f"But a guardrail rules out {stopped}" in " ".join(front.paragraphs) or stopped in front.catches[0].text


def test_no_two_statements_disagree(seed):
    content, _, front = generated(seed)
    decision, text = content["decision"], " ".join(front.paragraphs)
    baseline = content["declared"]["decision"]["baseline"]
    for sentence in re.findall("(?:\u2068.*?\u2069|[^.]|\\.\\d)+", text):
        named = {model for model in content["models"] if marked(model) in sentence} - {decision["leader"]}
        if ("too close to" in sentence and "only" not in sentence) or "cannot rule out" in sentence:
            assert named <= set(decision["too_close_to_call"]) - {baseline}
        if sentence.strip().startswith("The lead of"):
            assert baseline not in named
            assert all(decision["gaps"][model]["low"] > 0 for model in named)
        if "also pass" in sentence:
            assert named <= set(decision["qualified"])
    if decision["status"] == "too_few":
        assert "Allowing for chance" not in text
    stays = decision["action"] == "keep" and not front.headline.startswith("Keep")
    assert f"{front.headline} {text}".count("stays by default") == int(stays)
    whole = prose(" ".join([front.headline, text, *(catch.text for catch in front.catches + front.further)]))
    assert not GARBLED.search(whole)
    assert not re.search(r"\. [a-z]", whole)


def test_a_comparison_has_the_one_interval_that_decided_and_it_is_possible(seed):
    content, report, front = generated(seed)
    decision, table = content["decision"], chart(report, 10)
    test = decision["baseline_test"]
    in_percent = any(header.text == "Gain (%)" for header in table.headers)
    for model, row in zip(decision["ranking"], table.rows, strict=True):
        found = (test["models"] if test else decision["gaps"]).get(model)
        if not found or not row[-1].note or "no bound" in row[-1].note:
            continue
        found = found["percent"] if in_percent else found
        (low, low_step), (high, high_step) = numbers(row[-1].note)
        assert low - 1e-9 <= found["low"] <= low + low_step
        assert high - high_step <= found["high"] <= high + 1e-9
        assert found["low"] <= found["value"] <= found["high"]
        assert not in_percent or high <= 100
        opening = f"Allowing for chance, {marked(model)} is "
        if opening in (text := " ".join(front.paragraphs)):
            said = itertools.islice(numbers(text.partition(opening)[2]), 2)
            assert {value for value, _ in said} == {abs(low), abs(high)}


def leaves(node):
    if isinstance(node, dict | list):
        for child in node.values() if isinstance(node, dict) else node:
            yield from leaves(child)
    elif isinstance(node, int | float):
        yield abs(node)
    elif isinstance(node, str) and NUMBER.fullmatch(number := node.strip("-%")):
        yield float(number)


def ratios(errors):
    for own, theirs in itertools.permutations(errors, 2):
        if theirs:
            yield from (own / theirs, 100 * abs(1 - own / theirs))


def test_every_number_is_in_the_results(seed):
    """Or is a rounding of one, a ratio of two models' errors, or a count of periods or datasets."""
    content, _, front = generated(seed)
    metric, decision = content["primary_metric"], content["decision"]
    best = {"r2": 1, "within": 100}.get(metric, 0)
    known = [*leaves([decision, content["declared"]]), 100 * content["declared"]["decision"]["confidence"], 0, 1]
    known += [len(content["datasets"]), *ratios((content["across"] or {"relative": {}})["relative"].values())]
    for dataset in content["datasets"].values():
        for scoring in (dataset, *dataset["levels"].values()):
            scores = [own[metric]["value"] for own in scoring["scores"].values()]
            known += leaves([[own[metric], own["bias_percent"]["value"]] for own in scoring["scores"].values()])
            known += [*ratios([abs(best - score) for score in scores]), *leaves([scoring["design"], scoring["cases"]])]
            known += leaves([scoring["sensitivity"]["cases_to_flip"]])
            if series := scoring["series"]:
                known += [series["ahead_in"], series["behind_in"]]
            if timeline := scoring["timeline"]:
                known += leaves([timeline["stretches"][-1][key] for key in ("to", "scores")])
                for own, theirs in itertools.permutations(content["models"], 2):
                    pairs = [(part["scores"][own], part["scores"][theirs]) for part in timeline["stretches"]]
                    known.append(sum(abs(best - first) < abs(best - second) for first, second in pairs if first))
        for segment in dataset["segments"]["region"].values():
            known += leaves([score["value"] for score in segment["scores"].values()])
    text = " ".join([front.headline, *front.paragraphs, *(catch.text for catch in front.catches)])
    text = re.sub(r"over 20 times|\b1\.1 (to|times)|R², where 1|\d+ other models", "", text)
    for value, step in numbers(text):
        assert any(abs(abs(value) - other) < step for other in known), (value, unmarked(text))


def test_the_gate_the_terminal_and_the_summary_say_the_same(seed):
    content, report, front = generated(seed)
    decision = content["decision"]

    def letters(text):
        return re.sub(r"[\W_]", "", unmarked(text))

    said = [front.headline, *front.paragraphs, *(catch.text for catch in front.catches)]
    for output in (terminal.summary(ResultsFile(content)), summary(report)):
        assert all(letters(part) in letters(output) for part in said)
    for model in content["models"]:
        opening = f"{model} qualifies. " if model in decision["qualified"] else f"{model} does not qualify. "
        reason = terminal.requirement(ResultsFile(content), model)
        assert reason.startswith(opening)
        assert ("fails a guardrail" in reason) == any(model in one["failed"] for one in decision["guardrails"])
