"""Saves paragraphs in each of the forms that the readers promise to read alike."""

import html
import io
import json
import re
import textwrap
import unicodedata

import docx
from docx.oxml import OxmlElement
from reportlab.lib.styles import ParagraphStyle
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import Paragraph, SimpleDocTemplate

LONG_WORD = re.compile(r"(?<=[a-z]{4})(?=[a-z]{4})")


def plain(paragraphs):
    return "\n\n".join(paragraphs) + "\n"


def wrapped(paragraphs):
    return plain(textwrap.fill(paragraph, 66) for paragraph in paragraphs)


def curly(paragraphs):
    text = re.sub(r'"(?=\w)', "“", plain(paragraphs))
    return text.replace('"', "”").replace("'", "’")


def web_page(paragraphs):
    body = "\n".join(
        f"<p>{html.escape(textwrap.fill(p, break_on_hyphens=False))}" for p in paragraphs
    )
    return f"<!doctype html><title>Essay</title><style>p {{ margin: 1em }}</style>\n{body}"


def saved(document):
    document.save(file := io.BytesIO())
    return file.getvalue()


def word(paragraphs):
    document = docx.Document()
    for paragraph in paragraphs:
        document.add_paragraph(paragraph)
    return saved(document)


def track(run, change):
    """Put a run inside a tracked change, such as `w:ins`."""
    run._r.addprevious(wrapper := OxmlElement(change))
    wrapper.append(run._r)


def word_with_changes(paragraphs):
    document = docx.Document()
    for text in paragraphs:
        paragraph = document.add_paragraph(text[:30])
        track(paragraph.add_run("words that were deleted. "), "w:del")
        track(paragraph.add_run("words that were moved. "), "w:moveFrom")
        track(paragraph.add_run(text[30:]), "w:ins")
    return saved(document)


def running_heads(canvas, _=None):
    canvas.setFont("Times-Roman", 11)
    canvas.drawString(72, 805, "A Year with the Bees")
    canvas.drawCentredString(298, 36, f"Page {canvas.getPageNumber()}")


def typeset(flowables):
    file = io.BytesIO()
    SimpleDocTemplate(file).build(flowables, onFirstPage=running_heads, onLaterPages=running_heads)
    return file.getvalue()


def style(**settings):
    return ParagraphStyle(
        "", **{"fontName": "Times-Roman", "fontSize": 12, "leading": 15} | settings
    )


def pdf(paragraphs, **settings):
    return typeset([Paragraph(html.escape(text), style(**settings)) for text in paragraphs])


def hyphenated_pdf(paragraphs):
    """Lines are filled to a count of characters, and break inside a word wherever they can."""
    canvas = Canvas(file := io.BytesIO())
    y = 760
    for paragraph in paragraphs:
        breakable = LONG_WORD.sub("\u00ad", paragraph) + " "
        for line in re.findall(r".{1,80}[ \u00ad-]", breakable):
            if y < 80:
                running_heads(canvas)
                canvas.showPage()
                y = 760
            canvas.setFont("Times-Roman", 12)
            canvas.drawString(72, y, re.sub("\u00ad$", "-", line).replace("\u00ad", "").strip())
            y -= 18
        y -= 12
    running_heads(canvas)
    canvas.save()
    return file.getvalue()


def _text(change):
    return lambda paragraphs: change(plain(paragraphs)).encode()


FORMS = {
    "utf-8.txt": _text(str),
    "utf-8-mark.txt": lambda p: plain(p).encode("utf-8-sig"),
    "utf-16.txt": lambda p: curly(p).encode("utf-16"),
    "utf-16-big-endian.txt": lambda p: ("\ufeff" + curly(p)).encode("utf-16-be"),
    "windows-1252.txt": lambda p: curly(p).encode("cp1252"),
    "crlf.txt": lambda p: wrapped(p).replace("\n", "\r\n").encode(),
    "cr.txt": lambda p: wrapped(p).replace("\n", "\r").encode(),
    "wrapped.txt": lambda p: wrapped(p).encode(),
    "curly.txt": lambda p: curly(p).encode(),
    "ligatures.txt": _text(lambda t: t.replace("fi", "ﬁ").replace("fl", "ﬂ").replace("ff", "ﬀ")),
    "soft-hyphens.txt": _text(lambda t: LONG_WORD.sub("\u00ad", t)),
    "no-break-spaces.txt": _text(
        lambda t: t.replace(" the ", " the\u00a0").replace(". ", ".\u00a0")
    ),
    "zero-width-spaces.txt": _text(lambda t: t.replace("e", "e\u200b").replace(".", ".\u200b")),
    "decomposed.txt": _text(lambda t: unicodedata.normalize("NFD", t)),
    "look-alikes.txt": _text(lambda t: t.translate(str.maketrans("aeopcTA", "аеорсТΑ"))),
    "essay.md": lambda p: plain(p).replace(" the ", " *the* ").encode(),
    "essay.html": lambda p: web_page(p).replace(" the ", " <b>t</b>he ").encode(),
    "essay.docx": word,
    "tracked.docx": word_with_changes,
    "spaced.pdf": lambda p: pdf(p, spaceAfter=10),
    "indented.pdf": lambda p: pdf(p, firstLineIndent=36, leading=24),
    "justified.pdf": lambda p: pdf(p, firstLineIndent=18, alignment=4),
    "hyphenated.pdf": hyphenated_pdf,
    "essay.jsonl": lambda p: json.dumps({"id": "essay", "text": plain(p)}).encode(),
}
