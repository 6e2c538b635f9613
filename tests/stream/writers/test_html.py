"""The pages in a real browser. Findings are given, so nothing here depends on the model's."""

import base64
from itertools import accumulate

import numpy as np
import pypdfium2
import pytest
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.wait import WebDriverWait

from textseam.operators.model import Findings, Point
from textseam.schemas.events import Reasons, Section, Signal
from textseam.stream.readers import Document, Failure, read_documents
from textseam.stream.runner import RunName
from textseam.stream.samples import ESSAY
from textseam.stream.writers.html import Result, write_index, write_page

TEXT = ESSAY.read_text(encoding="utf-8")
MARKUP = (
    '</title></script><img src=x onerror="window.ran=1"><script>window.ran=1</script>{{7*7}}&lt;'
)


def write(folder, name, document, model, spans=((30, 40),), score=0.9):
    offsets = [0, *accumulate(map(len, document.sentences))]
    reasons = Reasons(
        own_words=[MARKUP], missing_habits=[MARKUP], signals=[Signal(name=MARKUP, shift=-2)]
    )
    sections = [
        Section(
            start=offsets[a], end=offsets[b], start_seq=a, end_seq=b, score=score, reasons=reasons
        )
        for a, b in spans
    ]
    values = np.linspace(0, 1, len(document.sentences), dtype=np.float32)
    values[1] = np.nan
    timeline = {"score": values, "likelihood": 1 - values}
    run = RunName(document.doc_id, "1", model.name)
    report = run.report(Findings("anomalous" if spans else "clean", sections), len(values))
    divisions = [run.division(Point(a, offsets[a], 0.8)) for a, _ in spans]
    return write_page(folder, name, Result(document, report, divisions, timeline, 0.05), model)


def show(browser, path, width=1280):
    metrics = {"width": width, "height": 800, "deviceScaleFactor": 1, "mobile": False}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)
    browser.get(path.as_uri())


def texts(browser, selector):
    script = "return [...document.querySelectorAll(arguments[0])].map((e) => e.textContent)"
    return browser.execute_script(script, selector)


def wait_to_see(browser, element_id):
    """Until the element starts inside the window, and below the timeline."""
    script = """const top = document.getElementById(arguments[0]).getBoundingClientRect().top;
        return top >= timeline.getBoundingClientRect().bottom && top < innerHeight"""
    WebDriverWait(browser, 30, 0.05).until(lambda _: browser.execute_script(script, element_id))


def press(browser, *keys):
    ActionChains(browser).send_keys(*keys).perform()


@pytest.fixture
def essay(tmp_path, model):
    document = Document.from_text("essay.txt", TEXT)
    write(tmp_path, "essay", document, model, [(30, 40), (55, 60)])
    return document


def test_the_page_holds_the_whole_text_with_its_sections_marked(browser, tmp_path, essay):
    show(browser, tmp_path / "essay.html")
    assert texts(browser, "#text") == [TEXT]
    assert texts(browser, "mark") == essay.sentences[30:40] + essay.sentences[55:60]
    assert len(texts(browser, ".card .maps svg")) == 4
    assert browser.execute_script("return performance.getEntriesByType('resource')") == []
    assert browser.get_log("browser") == []


def test_markup_in_a_text_or_a_name_stays_text(browser, tmp_path, model):
    document = Document.from_text(MARKUP, TEXT.replace(" the ", f" the {MARKUP} "))
    write_index(tmp_path, [write(tmp_path, "a #1?", document, model), Failure(MARKUP, MARKUP)])
    show(browser, tmp_path / "index.html")
    assert texts(browser, "td a") + texts(browser, "li") == [MARKUP, f"{MARKUP}: {MARKUP}"]
    assert texts(browser, "img") == []
    browser.find_element("css selector", "td a").click()
    assert texts(browser, "h1, .words li, dt") == [MARKUP] * 4
    assert browser.title.startswith(MARKUP)
    assert texts(browser, "#text") == [document.text]
    assert texts(browser, "img") == []
    assert browser.execute_script("return window.ran") is None


@pytest.mark.parametrize("width", [1280, 360])
def test_a_click_on_the_timeline_scrolls_the_text(browser, tmp_path, essay, width):
    show(browser, tmp_path / "essay.html", width)
    slider = browser.find_element("id", "position")
    ActionChains(browser).move_to_element(slider).click().perform()
    seq = int(slider.get_property("value"))
    assert abs(seq - len(essay.sentences) / 2) <= 1
    wait_to_see(browser, f"s{seq}")
    assert browser.execute_script("return document.documentElement.scrollWidth") <= width


def test_the_keyboard_reaches_the_timeline_and_each_section(browser, tmp_path, essay):
    show(browser, tmp_path / "essay.html")
    press(browser, Keys.TAB * 3, Keys.ARROW_RIGHT)
    assert texts(browser, "#reading")[0].endswith("not judged")
    press(browser, Keys.END)
    assert texts(browser, "#reading")[0].endswith("score 1.00 · likelihood 0.00")
    wait_to_see(browser, f"s{len(essay.sentences) - 1}")
    press(browser, Keys.TAB * 2)
    for seq in (30, 55):
        press(browser, Keys.ENTER)
        assert texts(browser, ".current") == [essay.sentences[seq]]
        wait_to_see(browser, f"s{seq}")


def test_labelled_cases_are_underlined_to_the_character(browser, tmp_path, model):
    (tmp_path / "pan.txt").write_bytes(TEXT.encode("utf-8-sig"))
    (tmp_path / "pan.xml").write_text(
        '<document><feature name="plagiarism" this_offset="1000" this_length="700"/></document>'
    )
    (document,) = read_documents([tmp_path / "pan.txt"])
    write(tmp_path, "pan", document, model)
    show(browser, tmp_path / "pan.html")
    assert "".join(texts(browser, "u")) == TEXT[1000:1700]
    assert len(texts(browser, ".lane.truth rect")) == 1


def test_the_index_sorts_by_keyboard(browser, tmp_path, model):
    scores = {"b10": 0.7, "b9": 0.95, "a": 0.8}
    rows = [
        write(tmp_path, name, Document.from_text(name, TEXT), model, score=score)
        for name, score in scores.items()
    ]
    show(browser, write_index(tmp_path, rows))
    assert texts(browser, "td a") == ["b9", "a", "b10"]
    press(browser, Keys.TAB, Keys.ENTER)
    assert texts(browser, "td a") == ["a", "b9", "b10"]
    press(browser, Keys.TAB * 2, Keys.ENTER * 2)
    assert texts(browser, "td a") == ["b10", "a", "b9"]


def test_print_holds_every_section_and_the_end_of_the_text(browser, tmp_path, model):
    document = Document.from_text("long", f"{TEXT}\n" * 4 + "It ends here.")
    write(tmp_path, "long", document, model, [(seq, seq + 5) for seq in range(10, 70, 10)])
    show(browser, tmp_path / "long.html")
    pages = pypdfium2.PdfDocument(base64.b64decode(browser.print_page()))
    printed = " ".join(page.get_textpage().get_text_range() for page in pages)
    assert printed.count("Rest of the document") == 6
    assert "It ends here." in printed
    assert "Next section" not in printed


def test_a_book_of_two_million_characters_scrolls_to_its_sections(browser, tmp_path, model):
    document = Document.from_text("book", f"{TEXT}\n" * (2_000_000 // len(TEXT) + 1))
    starts = range(100, len(document.sentences) - 20, 400)
    write(tmp_path, "book", document, model, [(seq, seq + 12) for seq in starts])
    assert (tmp_path / "book.html").stat().st_size < 2 * len(document.text)
    show(browser, tmp_path / "book.html")
    for seq in (starts[-1], starts[-2]):
        browser.find_element("id", "previous").click()
        wait_to_see(browser, f"s{seq}")
