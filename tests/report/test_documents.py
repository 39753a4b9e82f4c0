"""The finished files, read back with a PDF reader and a real browser."""

import base64
import csv
import io
import json
import re
import shutil
import sys
from html import unescape
from xml.etree import ElementTree

import pytest
from axe_playwright_python.sync_playwright import Axe
from markdown_it import MarkdownIt
from playwright.sync_api import sync_playwright
from pypdf import PdfReader

from evalreport.errors import OutputError
from evalreport.report.formats.pdf import typeset
from tests.report.gallery import FOREIGN, GALLERY, HOSTILE, simulated
from tests.support import run

FOOT, TEXT_HEIGHT = 21 / 25.4 * 72, 257 / 25.4 * 72  # in points
SPILLING = """[...document.querySelectorAll('.exhibit, tbody th, td')]
    .filter(box => box.scrollWidth > box.clientWidth + 1).map(box => box.innerText)"""
pytestmark = pytest.mark.xdist_group("documents")


@pytest.fixture(scope="module")
def output(tmp_path_factory):
    made = {}

    def folder(name):
        if name not in made:
            config = GALLERY[name](tmp_path_factory.mktemp(name))
            run(config, formats="html,pdf,md")
            made[name] = config.parent / "reports" / config.stem
        return made[name]

    return folder


@pytest.fixture(scope="module")
def browser():
    program = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    assert program, "the tests need Chromium on the PATH; `make test` installs it"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=["--disable-background-networking"])


def pages(folder):
    return [" ".join(page.extract_text().split()) for page in PdfReader(folder / "report.pdf").pages]


def results(folder):
    return json.loads((folder / "results.json").read_text(encoding="utf-8"))


@pytest.mark.parametrize("name", GALLERY)
def test_page_one_stands_alone_on_one_page(output, name):
    first, second, *_ = pages(output(name))
    assert "Was the metric fixed in advance?" in first
    assert re.search(r"Were all models scored on the same cases\?|Was every case scored\?", first)
    assert re.match(r"Contents|1\W*The evidence", second)


@pytest.mark.parametrize("name", GALLERY)
def test_the_page_requests_nothing_fits_a_phone_and_is_accessible(output, browser, name):
    page = browser.new_page(viewport={"width": 360, "height": 740})
    requests, complaints = [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("console", lambda message: complaints.append(message.text))
    page.on("pageerror", complaints.append)
    address = (output(name) / "report.html").as_uri()
    page.goto(address)
    assert [url for url in requests if not url.startswith("data:")] == [address]
    assert complaints == []
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    assert page.evaluate(SPILLING) == []
    assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0 && image.alt.length > 20)")
    assert page.evaluate("[...document.querySelectorAll('nav a')].every(link => document.querySelector(link.hash))")
    violations = Axe().run(page).response["violations"]
    assert [violation["id"] for violation in violations if violation["impact"] in ("serious", "critical")] == []
    page.close()


@pytest.mark.parametrize("name", GALLERY)
def test_no_page_is_a_third_empty(output, name):
    for page in PdfReader(output(name) / "report.pdf").pages:
        heights = []

        def note_height(text, page_matrix, text_matrix, *_, heights=heights):
            if text.strip():
                heights.append(text_matrix[5] * page_matrix[3] + page_matrix[5])

        page.extract_text(visitor_text=note_height)
        lowest = min(height for height in heights if height > FOOT)
        assert lowest - FOOT < TEXT_HEIGHT / 3


def test_on_a_wide_screen_the_contents_stay_in_view(output, browser):
    page = browser.new_page(viewport={"width": 1400, "height": 900})
    page.goto((output("flights") / "report.html").as_uri())
    page.locator("footer").scroll_into_view_if_needed()
    contents, text = (page.locator(part).bounding_box() for part in ("nav", ".front"))
    assert contents["y"] >= 0 <= contents["x"] < contents["x"] + contents["width"] < text["x"]
    page.close()


NUMBER = r"−?\d[\d,]*\.?\d*"


def misprinted(pdf, dataset):
    """The scores and gaps that stand in no table row that starts with their own model's name."""
    text = " ".join(" ".join(page.extract_text().split()) for page in PdfReader(pdf).pages)
    names = "|".join(map(re.escape, sorted(dataset["scores"], key=len, reverse=True)))
    rows = {model: [] for model in dataset["scores"]}
    words = "to|or more|or less|undefined|not shown|falls short|passes"
    for model, cells in re.findall(rf"\b({names})(?: \(baseline\))?((?: ?(?:{NUMBER}|{words}))+)", text):
        figures = re.findall(NUMBER, cells)
        rows[model].append([(float(f.replace(",", "").replace("−", "-")), len(f.partition(".")[2])) for f in figures])

    def is_in(row, estimate, outward):
        """An estimate and its bounds are printed one after another. A gap's bounds are rounded outward."""
        offsets = {"value": 0, "low": -0.5 if outward else 0, "high": 0.5 if outward else 0}
        figures = [(estimate[key], offset) for key, offset in offsets.items() if estimate.get(key) is not None]
        return any(
            all(
                abs((shown - figure) * 10**decimals - offset) <= 0.5001
                for (figure, offset), (shown, decimals) in zip(figures, row[start:], strict=False)
            )
            for start in range(len(row) - len(figures) + 1)
        )

    scores = {(model, key): score for model, own in dataset["scores"].items() for key, score in own.items()}
    test = dataset["verdict"]["baseline_test"]
    gaps = {(model, "gain"): gain["percent"] for model, gain in test["models"].items()}
    gaps |= {(model, "gap"): gap for model, gap in dataset["verdict"]["gaps"].items() if model != test["baseline"]}
    return [
        (model, key)
        for (model, key), one in (scores | gaps).items()
        if not any(is_in(row, one, outward=(model, key) in gaps) for row in rows[model])
    ]


def test_the_pdf_prints_every_score_gap_and_bound_in_its_own_models_row(output):
    folder = output("flights")
    assert misprinted(folder / "report.pdf", results(folder)["datasets"]["flights"]) == []


def test_a_pdf_with_two_names_swapped_is_caught(output):
    folder = output("flights")
    dataset = results(folder)["datasets"]["flights"]
    first, second = dataset["verdict"]["ranking"][:2]
    page = (folder / "report.html").read_text(encoding="utf-8")
    swapped = re.sub(rf"(?<=>)({first}|{second})(?=<| \()", lambda name: second if name[0] == first else first, page)
    caught = misprinted(io.BytesIO(typeset(swapped, {}, None)), dataset)
    assert {model for model, _ in caught} == {first, second}


def test_no_word_is_stranded_on_a_line_before_a_name():
    """At some of these widths the words before the name just fit, but for their last space."""
    text = "one two three four five six seven eight nine ten <bdi>name</bdi> and more"
    paragraphs = "".join(f'<p style="font: 16px Arial; width: {width}px">{text}</p>' for width in range(280, 380))
    lines = [
        line
        for page in PdfReader(io.BytesIO(typeset(paragraphs, {}, None))).pages
        for line in page.extract_text().splitlines()
    ]
    assert sum(line.startswith("one two three") for line in lines) == 100


@pytest.mark.parametrize("name", ["flights", "tie"])
def test_a_figure_stays_on_the_page_of_its_caption(output, name):
    html = (output(name) / "report.html").read_text(encoding="utf-8")
    figures = re.findall('<figure>.*?"caption">(.*?)</span>(.*?)</figure>', html, re.DOTALL)
    assert figures
    for caption, rest in figures:
        (text,) = (text for text in pages(output(name)) if caption in text)
        assert all(unescape(words) in text for words in re.findall("<p[^>]*>([^<]*)</p>", rest))


def test_a_character_that_no_font_has_is_spelled_out_in_the_pdf(tmp_path):
    config = simulated(["a\u0378", "b"])(tmp_path)  # Unicode has not assigned it
    run(config, formats="pdf")
    folder = config.parent / "reports" / config.stem
    text = " ".join(pages(folder))
    assert "a[U+0378]" in text
    assert "printed as its Unicode number" in text
    assert "\u0378" not in text


def test_on_macos_a_missing_pango_names_the_library_path(monkeypatch):
    class NoPango:
        def find_spec(self, name, *_):
            if name == "weasyprint":
                raise OSError("cannot load library 'libgobject-2.0-0'")

    monkeypatch.delitem(sys.modules, "weasyprint", raising=False)
    monkeypatch.setattr(sys, "meta_path", [NoPango(), *sys.meta_path])
    monkeypatch.setattr(sys, "platform", "darwin")
    with pytest.raises(OutputError, match="DYLD_FALLBACK_LIBRARY_PATH"):
        typeset("", {}, None)


def test_the_pdf_has_bookmarks_page_numbers_and_its_attachments(output):
    folder = output("flights")
    reader, texts = PdfReader(folder / "report.pdf"), pages(folder)
    assert reader.attachments["results.json"] == [(folder / "results.json").read_bytes()]
    assert json.loads(reader.attachments["plan.json"][0]) == results(folder)["plan"]
    assert reader.outline[0].title == "Which model should set the time planned for each flight?"
    assert reader.xmp_metadata.pdfaid_part == "3"
    assert all(f"Page {number} of {len(texts)}" in text for number, text in enumerate(texts, 1))


def test_chinese_and_russian_names_are_text_in_the_pdf(output):
    first = pages(output("foreign"))[0].replace(" ", "")
    assert all(name.replace(" ", "") in first for name in FOREIGN)


def test_markup_in_names_stays_text_in_the_page_and_its_charts(output, browser):
    folder = output("hostile")
    page = browser.new_page()
    page.goto((folder / "report.html").as_uri())
    text = page.inner_text("body")
    assert all(name in text for name in (*HOSTILE, '<img src="file:///etc/hostname">', "<b>$"))
    assert page.evaluate("document.querySelectorAll('script, img:not([src^=data]), a:not([href^=\"#\"])').length") == 0
    page.close()
    charts = re.findall(r'base64,([^"]+)"', (folder / "report.html").read_text(encoding="utf-8"))
    labels = {label for chart in charts for label in ElementTree.fromstring(base64.b64decode(chart)).itertext()}
    assert "Average prediction (<b>$)" in labels


def test_markup_in_names_stays_text_in_the_pdf(output):
    text = "".join(pages(output("hostile"))).replace(" ", "")
    assert all(name.replace(" ", "") in text for name in (*HOSTILE, '<img src="file:///etc/hostname">'))


def test_markup_in_names_stays_text_in_the_summary(output):
    tokens = MarkdownIt().enable("table").parse((output("hostile") / "summary.md").read_text(encoding="utf-8"))
    inline = [child for token in tokens for child in token.children or ()]
    assert {child.type for child in inline} == {"text", "strong_open", "strong_close", "em_open", "em_close"}
    text = "".join(child.content for child in inline)
    assert all(name in text for name in HOSTILE[:-1])
    assert "@team" not in text


def test_the_csv_holds_every_score_and_no_cell_that_a_spreadsheet_would_run(output):
    folder = output("hostile")
    with (folder / "metrics.csv").open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    assert {"'=1+1", "'@team"} <= {row["model"] for row in rows}
    found = {(row["model"].lstrip("'"), row["metric"]): float(row["value"]) if row["value"] else None for row in rows}
    scores = results(folder)["datasets"]["data"]["scores"]
    assert found == {(model, key): score["value"] for model, own in scores.items() for key, score in own.items()}
