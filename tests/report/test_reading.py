"""Where a reader could stumble: names, ties, rounding, units of time, and the charts' axes."""

import re
from itertools import pairwise
from xml.etree import ElementTree

import numpy as np
import pytest

from evalreport.report.layout.charts import Line, Plot
from evalreport.report.layout.drawing import svg
from evalreport.report.layout.widths import length
from evalreport.report.words.dates import axis_places
from tests.report.test_sentences import ACTUAL, CASES, CLEAR, CLOSE, misses, page, scored, words

ROW = np.arange(CASES)


def test_a_name_that_reads_as_a_word_is_marked_for_quotes(tmp_path):
    results = scored({"a": misses(8), "forest": misses(10)})
    results.write(tmp_path, ["html", "md"])
    html, markdown = ((tmp_path / name).read_text(encoding="utf-8") for name in ("report.html", "summary.md"))
    assert 'Use <bdi class="word">a</bdi>.' in html
    assert "<bdi>forest</bdi>" in html
    assert "Use “a”." in markdown


def test_an_exact_tie_is_told_once_and_has_no_line_to_explain(tmp_path):
    first = page(scored({"one": misses(8), "two": 2 * ACTUAL - misses(8)}), tmp_path).partition("Contents")[0]
    assert len(re.findall(r" tie\b", first.partition("Would another")[0])) == 1
    assert "A line that" not in first


def test_the_baseline_that_stays_is_told_before_the_figures():
    assert "not shown to beat it. For now, old stays by default. new misses" in words(
        scored(CLOSE, decision={"baseline": "old"})
    )


def test_a_gap_that_is_not_the_difference_of_the_printed_scores_is_explained():
    note = "Gaps are worked out before rounding."
    assert note in words(scored({"old": misses(56.16, 1), "new": misses(55.04, -1)}))
    assert note not in words(scored(CLEAR))


def test_a_model_that_mostly_lost_was_ahead_in_only_so_many(tmp_path):
    models = {"old": misses(10), "new": np.where(ROW < 40, misses(9), misses(12))}
    results = scored(models, decision={"baseline": "old"}, columns={"week": ROW // 20}, dataset={"time": "week"})
    text = page(results, tmp_path)
    assert "It was ahead in only 2 of 10 weeks." in text
    assert "new was ahead of old in only 2 of 10 weeks" in text
    assert "Time is counted in numbered periods." in text


def test_the_evidence_names_the_baseline_among_the_unbeaten(tmp_path):
    text = page(scored(CLOSE | {"other": misses(9.7, 3)}, decision={"baseline": "old"}), tmp_path)
    assert "new has the best MAE, but its lead over old could be chance" in text


def test_rmsle_is_explained_where_its_score_is_given():
    assert "on a ratio scale (RMSLE, where 0.1 is roughly 10%)" in words(
        scored(CLEAR, decision={"primary_metric": "rmsle"})
    )


@pytest.mark.parametrize(
    ("labels", "steps"),
    [
        (["2022-10-22", "2022-11-05", "2022-11-12"], [0, 2, 3]),
        (["2022-10-22 23:00", "2022-10-23 01:00", "2022-10-23 02:00"], [0, 2, 3]),
        (["-1", "1", "2"], [0, 2, 3]),
        (["spring", "summer", "autumn"], [0, 1, 2]),
    ],
)
def test_a_gap_in_time_takes_room_on_the_axis(labels, steps):
    places = axis_places(labels)
    assert [place / places[-1] for place in places] == pytest.approx([step / steps[-1] for step in steps])


@pytest.mark.parametrize("wide", [False, True])
@pytest.mark.parametrize("days", [2, 5, 12, 28])
def test_the_dates_under_a_chart_stand_apart_and_within_it(days, wide):
    ticks = {day: f"{day} Nov 2022" for day in range(1, days + 1)}
    drawing = ElementTree.fromstring(svg(Plot([Line("#000", list(ticks), list(ticks))], ticks=ticks), wide))
    labels = [(float(one.get("x")), length(one.text) * 4.45 / 2) for one in drawing if "Nov" in (one.text or "")]
    edges = [(centre - half, centre + half) for centre, half in labels]
    assert len(edges) > 1
    assert all(after[0] - before[1] >= 12 for before, after in pairwise(edges))
    assert 0 <= edges[0][0] < edges[-1][1] <= float(drawing.get("viewBox").split()[2])


def test_a_loss_that_is_allowed_follows_the_worse_end():
    said = words(scored(CLOSE, decision={"baseline": "old", "margin": "-30%"}))
    assert re.search(r"at best \S+ better than old, and at worst \S+ worse, within the 30% loss allowed", said)
    assert "better than old, where even a 30% loss was allowed." in words(
        scored(CLEAR, decision={"baseline": "old", "margin": "-30%"})
    )


def test_the_model_that_another_metric_would_choose_comes_with_its_bias():
    spiky = np.where(ROW % 20 == 0, misses(900), misses(5))
    said = words(scored({"spiky": spiky, "low": ACTUAL - 110}, decision={"primary_metric": "mae"}))
    assert "(RMSE), low would be chosen, though it runs 5.5% too low." in said


def test_the_headline_agrees_with_the_chart_on_who_fails_a_guardrail():
    models = {"old": misses(60, 5), "low": 0.98 * ACTUAL, "high": 1.1 * ACTUAL}
    decision = {"baseline": "old", "guardrails": [{"metric": "bias_percent", "between": [-1, 1]}]}
    assert "Keep old: every other model fails a guardrail." in words(scored(models, decision=decision))
    said = words(scored(models | {"poor": misses(90)}, decision=decision))
    assert "Keep old: low would pass, but fails a guardrail." in said
    assert "high is ruled out too." in said


def test_a_name_that_ends_in_its_role_has_it_once():
    said = words(scored({"hub-baseline": misses(10), "new": misses(8)}, decision={"baseline": "hub-baseline"}))
    assert "(baseline)" not in said


def test_a_day_and_a_unit_stay_on_one_line_and_a_name_is_left_alone(tmp_path):
    days = np.datetime64("2020-03-01") + ROW // 10
    models = {"old": misses(10, 1), "of 2 May 2020": misses(8, -1)}
    options = {"columns": {"day": days.astype(str)}, "dataset": {"time": "day"}, "outcome": {"unit": "EUR/MWh"}}
    scored(models, **options).write(tmp_path, "html")
    html = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert '<span class="unbroken">20 March</span> 2020' in html
    assert '8.00 <span class="unbroken">EUR/MWh</span> on average' in html
    assert "<bdi>of 2 May 2020</bdi> misses" in html
