"""Over generated configs: the body agrees with page one and with the decision, and prints nothing impossible."""

import functools
import re

import pytest

from evalreport.report.layout.blocks import Bullets, Figure, NumberHeader, TableBlock
from evalreport.report.sections import outline
from evalreport.report.sections.standings import chart
from evalreport.support.phrases import marked
from tests.report.generated import GARBLED, NUMBER, SEEDS, generated, numbers, prose

pytestmark = pytest.mark.parametrize("seed", SEEDS)
INTERVAL = re.compile(f"{NUMBER.pattern} to {NUMBER.pattern}")


@functools.cache
def chapters(seed):
    _, report, front = generated(seed)
    return {chapter.topic: chapter for chapter in outline.chapters(report, front, "Audit").values()}


def blocks(seed):
    return [block for chapter in chapters(seed).values() for block in chapter.blocks]


def columns(table):
    return zip(table.headers, zip(*table.rows, strict=True), strict=True)


def by_model(seed, table, header):
    """Empty if no header starts so."""
    ranking = generated(seed)[0]["decision"]["ranking"]
    found = (cells for own, cells in columns(table) if own.text.startswith(header))
    return next((dict(zip(ranking, cells, strict=True)) for cells in found), {})


def evidence(seed):
    chapter = chapters(seed).get("The evidence")
    return chapter.blocks[0] if chapter else TableBlock("", [], [])


def test_the_evidence_has_the_figures_of_page_one(seed):
    content, report, _ = generated(seed)
    first, table = chart(report, 10), evidence(seed)
    has_baseline = content["decision"]["baseline_test"] is not None
    gaps = by_model(seed, first, "Gain" if has_baseline else "Behind")
    intervals = dict(zip(content["decision"]["ranking"], (row[-1].note for row in first.rows), strict=True))
    for model, cell in by_model(seed, table, "Gain" if has_baseline else "Behind").items():
        if NUMBER.fullmatch(gaps[model].text):
            assert cell.text == gaps[model].text
        if intervals[model]:
            assert f"({cell.note})" == intervals[model]
    if report.main:
        assert [row[1].text for row in table.rows] == [row[1].text for row in first.rows]


def test_the_evidence_is_the_decision(seed):
    decision, table = generated(seed)[0]["decision"], evidence(seed)
    for model in decision["qualified"]:
        for header in ("Test", "Guardrails", "Target"):
            assert all(one.text in ("passes", "met") for one in [by_model(seed, table, header).get(model)] if one)
    baseline = (decision["baseline_test"] or {}).get("baseline")
    for model, cell in by_model(seed, table, "Standing").items():
        assert cell.text not in ("", "–")
        if model != baseline and cell.text.startswith("beaten"):
            assert model not in decision["too_close_to_call"]
        if model != baseline and cell.text == "not beaten":
            assert model in decision["too_close_to_call"]
    if table.rows and chapters(seed)["The evidence"].heading.endswith("by more than chance"):
        assert decision["status"] == "clear"
        assert "to call" not in " ".join(generated(seed)[2].paragraphs)


def test_the_body_counts_the_wins_as_page_one_does(seed):
    front = generated(seed)[2]
    said = re.search(r"It was ahead (.*?)\.", " ".join(front.paragraphs))
    headings = [chapter.heading for chapter in chapters(seed).values()]
    for tally in said[1].split(" and ") if said else ():
        assert any(" ahead of " in heading and heading.endswith(tally) for heading in headings), tally


def test_the_body_and_page_one_agree_on_the_other_metrics(seed):
    content, _, front = generated(seed)
    asked = front.questions[0]
    if asked.question != "Would another metric choose differently?":
        return
    chapter = chapters(seed)["What other metrics say"]
    assert chapter.heading.startswith("The same rule would decide otherwise") == (asked.short == "Yes.")
    for table in (block for block in chapter.blocks if isinstance(block, TableBlock)):
        starred = [row[0].text for row in table.rows if row[1].text.startswith("*")]
        chosen = [marked(model) for model in content["decision"]["qualified"][:1]]
        assert [name.partition(" (")[0] for name in starred] == chosen


def test_every_figure_lies_within_its_interval(seed):
    tables = [block for block in blocks(seed) if isinstance(block, TableBlock)]
    for cell in (cell for table in tables for row in table.rows for cell in row):
        if NUMBER.fullmatch(cell.text) and INTERVAL.fullmatch(cell.note):
            (value, step), (low, _), (high, _) = numbers(f"{cell.text} {cell.note}")
            assert low - step / 2 <= value <= high + step / 2, cell


def test_a_column_has_one_number_of_decimals(seed):
    """But for a figure that would otherwise be printed as 0."""
    for table in (block for block in blocks(seed) if isinstance(block, TableBlock)):
        if table.headers[0].text in ("Level", "Dataset"):  # whose rows have units of their own
            continue
        for header, cells in columns(table):
            figures = [cell.text.lstrip("+−") for cell in cells if NUMBER.fullmatch(cell.text.lstrip("+"))]
            if isinstance(header, NumberHeader) and figures:
                least = min(len(figure.partition(".")[2]) for figure in figures)
                longer = [figure for figure in figures if len(figure.partition(".")[2]) > least]
                assert all(float(figure) <= 10**-least / 2 for figure in longer), (table.caption, header, figures)


def texts(block):
    if isinstance(block, Bullets):
        return [item.text for item in block.items]
    if isinstance(block, TableBlock | Figure):
        return [block.caption, block.note]
    return [block.text]


def test_no_sentence_is_garbled(seed):
    headings = [chapter.heading for chapter in chapters(seed).values()]
    for text in (*headings, *(text for block in blocks(seed) for text in texts(block))):
        assert not GARBLED.search(prose(text)), text
