"""What each format marks as furniture or quotation, and where it says that a passage lies."""

import io
import zipfile

import docx
import pytest
from docx.oxml import OxmlElement
from docx.shared import Inches
from hypothesis import given
from hypothesis import strategies as st
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import PageBreak, Paragraph, Table

from tests.stream.readers import forms
from textseam.stream.readers import Document, Failure, Source

BODY = (
    "The harbour was built when the town still lived by the herring and by little else. "
    "Nobody expected that its walls would stand for long against the winter sea, but they did, "
    "and the boats that they sheltered went out from there for another hundred years."
)
QUOTED = (
    "We have laid the last stone and can do no more, and what the sea will make of it is not for "
    "us to say. Let those who come after us judge the work, and mend it where they must."
)
CELL = "The catch fell in this year."


def read(content, format):
    content = content.encode() if isinstance(content, str) else content
    return Source("essay", format=format, content=content).read()


def of_kind(document, kind):
    pairs = zip(document.sentences, document.kinds, strict=True)
    return " ".join("".join(sentence for sentence, own in pairs if own == kind).split())


def place(document, words):
    return document.locate(start := document.text.index(words), start + len(words))


def test_markdown_marks_its_furniture_and_keeps_its_line_numbers():
    document = read(
        f"---\ntitle: A harbour.\n---\n# Why build it?\n\n{BODY}[^1]\n\n> {QUOTED}\n\n"
        f"| Year | Note |\n|---|---|\n| 1841 | {CELL} |\n\n```\nIt is code.\n```\n\n"
        f"    An [indented](https://example.org) paragraph is **prose**.\n\n[^1]: It is a note.\n",
        "markdown",
    )
    assert of_kind(document, "prose") == f"{BODY} An indented paragraph is prose."
    assert of_kind(document, "quotation") == QUOTED
    assert (place(document, "Nobody"), place(document, "An indented")) == ("line 6", "line 18")


def test_html_gives_the_text_that_a_browser_shows():
    document = read(
        f"<title>Not shown.</title><nav>Go to the home page.</nav><h1>Why build it?</h1>\n"
        f"<p>{BODY}<sup><a href=#n>1</a></sup><script>'Not shown.'</script><!-- Not shown. -->\n"
        f"<blockquote><p>{QUOTED}</blockquote><table><tr><td>{CELL}</table><pre>It is code.</pre>\n"
        "<div hidden>Not shown.</div><div>It <del>never </del>held 9 m<sup>2</sup> &amp; "
        "more.</div></body></html>\nSo it ends.",
        "html",
    )
    assert of_kind(document, "prose") == f"{BODY} It held 9 m2 & more. So it ends."
    assert of_kind(document, "quotation") == QUOTED
    assert "Not shown" not in document.text
    assert place(document, "We have") == "line 3"


@pytest.mark.parametrize("opening", ["<table><tr><td>", "<pre>", "<blockquote>", "<h1>"])
def test_markup_around_a_whole_essay_does_not_hide_it(opening):
    assert set(read(opening + f"{BODY}\n\n" * 20, "html").kinds) == {"prose"}


def test_html_that_is_nested_past_the_parser_is_refused_and_not_cut_short():
    result = read("<div>" * 5_000 + BODY, "html")
    assert "nested" in result.reason if isinstance(result, Failure) else BODY in result.text


def test_docx_marks_styles_tables_and_indented_quotations():
    file = docx.Document()
    file.sections[0].header.paragraphs[0].text = "Not shown."
    file.add_heading("Why build it?")
    file.add_paragraph(BODY).add_run(" Not shown.").font.hidden = True
    file.add_paragraph(QUOTED, "Quote")
    file.add_paragraph(QUOTED).paragraph_format.left_indent = Inches(0.5)
    file.add_table(1, 1).cell(0, 0).text = CELL
    file.add_paragraph(BODY, "List Bullet 2")
    file.add_paragraph(BODY)
    document = read(forms.saved(file), "docx")
    assert of_kind(document, "prose") == f"{BODY} {BODY} {BODY}"
    assert of_kind(document, "quotation") == f"{QUOTED} {QUOTED}"
    assert "Not shown" not in document.text
    assert place(document, "We have") == "paragraph 3"


def test_docx_gives_pages_where_word_recorded_them():
    file = docx.Document()
    paragraph = file.add_paragraph("It starts on one page ")
    paragraph.add_run()._r.append(OxmlElement("w:lastRenderedPageBreak"))
    paragraph.add_run("and ends on the next.")
    file.add_paragraph(BODY)
    document = read(forms.saved(file), "docx")
    assert (place(document, "page and"), place(document, BODY)) == ("pages 1–2", "page 2")


def test_docx_never_reads_another_file_through_an_entity(tmp_path):
    (tmp_path / "private").write_text("Private words.")
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr(
            "word/document.xml",
            f'<!DOCTYPE d [<!ENTITY e SYSTEM "{(tmp_path / "private").as_uri()}">]>'
            "<d><p><r><t>Public words. &e;</t></r></p></d>",
        )
    assert read(file.getvalue(), "docx").text.strip() == "Public words."


def test_pdf_marks_headings_tables_and_indented_quotations():
    body = forms.style(spaceAfter=10, spaceBefore=10)
    flowables = [
        Paragraph("Why build it?", forms.style(fontSize=18, leading=24)),
        Paragraph(BODY + "<super><font size=8>1</font></super> It was enough.", body),
        Paragraph(QUOTED, forms.style(leftIndent=36, rightIndent=36)),
        Paragraph(BODY, body),
        Table([["Year", "Boats", "Catch"], ["1841", "12", "340"], ["1842", "14", "290"]]),
        Paragraph(BODY, body),
        PageBreak(),
        Paragraph(BODY, body),
    ]
    document = read(forms.typeset(flowables), "pdf")
    assert of_kind(document, "prose") == f"{BODY} It was enough. {BODY} {BODY} {BODY}"
    assert of_kind(document, "quotation") == QUOTED
    assert "Bees" not in document.text
    assert "Page" not in document.text


def test_pdf_keeps_a_sentence_whole_across_a_page_and_its_footnote():
    canvas = Canvas(file := io.BytesIO())
    canvas.drawString(
        72, 700, "The town was well known for a harbour that its people built in a well-"
    )
    canvas.drawString(72, 685, "known bay, and nobody who saw it then expected that it would with-")
    canvas.setFontSize(9)
    canvas.drawString(72, 90, "1 The parish records say otherwise.")
    forms.running_heads(canvas)
    canvas.showPage()
    canvas.drawString(72, 700, "stand the sea.")
    forms.running_heads(canvas)
    canvas.save()
    document = read(file.getvalue(), "pdf")
    assert document.sentences[0].strip() == (
        "The town was well known for a harbour that its people built in a well-known bay, and "
        "nobody who saw it then expected that it would withstand the sea."
    )
    assert of_kind(document, "other") == "1 The parish records say otherwise."
    assert place(document, "withstand") == "pages 1–2"


def test_pdf_says_how_many_pages_gave_no_text():
    canvas = Canvas(file := io.BytesIO())
    canvas.drawString(72, 700, CELL)
    for _ in range(3):
        canvas.showPage()
    canvas.save()
    assert read(file.getvalue(), "pdf").unread == "2 of 3 pages with no text"


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_plain_text_keeps_its_line_ends_and_counts_them(line_end):
    text = line_end.join(["One line.", "", "Café and", "more.", "", "Last."])
    document = read(text.encode("utf-8-sig"), "text")
    assert document.text == text
    assert place(document, f"Café and{line_end}more.{line_end}") == "lines 3–4"


SAMPLES = {
    "docx": forms.word([BODY]),
    "pdf": forms.pdf([BODY] * 3),
    "html": forms.web_page([BODY]).encode(),
    "markdown": f"# Title\n\n> {BODY}\n\n- [a](b)\n".encode(),
}


@pytest.mark.parametrize("format", SAMPLES)
@given(at=st.floats(0, 1), lost=st.integers(0, 200), added=st.binary(max_size=20))
def test_a_damaged_file_gives_a_document_or_a_failure(format, at, lost, added):
    cut = int(at * len(SAMPLES[format]))
    result = read(SAMPLES[format][:cut] + added + SAMPLES[format][cut + lost :], format)
    if isinstance(result, Document):
        assert "".join(result.sentences) == result.text
        assert len(result.kinds) == len(result.sentences)
    else:
        assert "could not be read" not in result.reason
