"""Page one's chart, and the bounds that the tables print."""

import numpy as np
import pytest

from evalreport.metrics.catalogue import METRICS
from evalreport.report.sections.parts import telling_bounds
from evalreport.report.sections.standings import chart
from evalreport.report.view import Report
from evalreport.results.base import Estimate
from evalreport.results.evaluation import ResultsFile
from tests.report.test_catches import UNBIASED
from tests.report.test_sentences import ACTUAL, CLEAR, misses, scored


def report_of(models, **decision):
    return Report(ResultsFile(scored(models, decision=decision).data).evaluation)


def shapes(row):
    return {mark.shape: mark for cell in row for mark in cell.marks}


@pytest.mark.parametrize(("baseline", "is_better"), [("old", True), ("new", False), (None, False)])
def test_better_is_to_the_right_of_the_line_that_the_words_stand_on(baseline, is_better):
    table = chart(report_of(CLEAR, baseline=baseline), 10)
    (zero,) = next(header.marks for header in table.headers if header.has_sides)
    (marks,) = (shapes(row) for row in table.rows if "dot" in shapes(row))
    assert marks["rule"] == zero
    assert 25 < zero.start < 75
    assert (marks["dot"].start > zero.start) is is_better


@pytest.mark.parametrize(("margin", "passes"), [("5%", True), ("60%", False), ("-5%", True)])
def test_a_line_lies_in_the_shading_only_if_it_passes(margin, passes):
    marks = shapes(chart(report_of(CLEAR, baseline="old", margin=margin), 10).rows[0])
    assert (marks["passing"].start < marks["line"].start) is passes
    assert marks["passing"].end > max(marks["line"].end, marks["passing"].start)


def test_a_model_off_the_chart_has_an_arrow_that_is_explained_and_no_dot():
    table = chart(report_of(CLEAR | {"poor": misses(40, 2)}, baseline="old"), 10)
    assert "more-left" in shapes(table.rows[-1])
    assert "dot" not in shapes(table.rows[-1])
    assert "An arrow" in table.note
    assert "An arrow" not in chart(report_of(CLEAR, baseline="old"), 10).note


def test_a_leader_that_has_not_passed_the_baseline_is_not_bold():
    report = report_of({"old": misses(10), "new": misses(9.9)}, baseline="old", margin="5%")
    assert report.verdict.leader == "new"
    assert not any(row[1].strong for row in chart(report, 10).rows)


def test_a_model_that_fails_a_guardrail_is_never_the_bold_one():
    table = chart(report_of({"old": misses(60, 5), "low": 0.98 * ACTUAL}, baseline="old", **UNBIASED), 10)
    assert [(row[0].note, row[1].strong) for row in table.rows] == [("fails a guardrail", False), ("", True)]


@pytest.mark.parametrize(
    ("key", "score", "printed"),
    [
        ("rmse", (5, 0, 20), (None, 20)),
        ("rmse", (0, 0, 20), (0, 20)),
        ("r2", (0.5, -4, 1), (-4, None)),
        ("median_ae", (5, 0, 20), (0, 20)),
        ("bias_percent", (1, -231, 204), (None, 204)),
        ("bias_percent", (1, -99, 204), (-99, 204)),
        ("bias_percent", (-150, -231, -90), (-231, -90)),
        ("bias", (1, -np.mean(ACTUAL) - 1, 204), (None, 204)),
    ],
)
def test_a_bound_that_cannot_be_is_not_printed(key, score, printed):
    value, low, high = score
    assert telling_bounds(report_of(CLEAR).main, METRICS[key], Estimate(value=value, low=low, high=high)) == printed
